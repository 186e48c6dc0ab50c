"""Opening, saving and closing studies, without ever losing unsaved work."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from shapescope.core.build.annotations.labelling import relabel
from shapescope.core.build.building import build
from shapescope.core.build.demo import demo_path, first_look, saved_demo, write_demo
from shapescope.core.build.importing.tables import add_table
from shapescope.core.build.items.linking import link_notes, relink
from shapescope.core.build.items.sources import Offer, offers, table_offers
from shapescope.core.build.query_sets.adding import looks_like_queries
from shapescope.core.media.pretrained import networks
from shapescope.core.model.study import Outcome, Study
from shapescope.core.model.table_options import TableOptions
from shapescope.core.progress import Progress
from shapescope.core.storage.folder import MANIFEST, StudyFolder, is_study
from shapescope.core.tables.contents import is_item_table
from shapescope.core.tables.formats.recognition import TABLE_SUFFIXES
from shapescope.core.tables.reading import is_table_file, read_table
from shapescope.core.tables.table import FeatureTable
from shapescope.core.wording import listed, plural

from ...model.editing.edits import Edit, with_caches_filled
from ...model.workbench import Workbench
from ...retrieve.query_input import is_example
from ...widgets import dialogs
from ..dialogs.import_dialog import ImportDialog
from ..status import Banner
from .building import DescriptorDialog, building, update
from .query_sets import QuerySets

_DEMO = "Synthetic demo"


class FileActions(QObject):
    opening = Signal(str)
    opened = Signal()
    closing = Signal()
    query_dropped = Signal(object)

    def __init__(self, window: QWidget, bench: Workbench, banner: Banner) -> None:
        super().__init__(window)
        self._window = window
        self._bench = bench
        self._banner = banner
        self._document = bench.document
        self.query_sets = QuerySets(window, bench, banner)
        self._file_warning: str | None = None  # what the banner last said of the study's files
        bench.saving.saved.connect(self._remember)
        bench.document.changed.connect(self._check_again)

    def _check_again(self) -> None:
        """Check the study's files again after an edit, if the banner still reports a problem."""
        if not self._banner.isHidden() and self._banner.text.text() == self._file_warning:
            self._check(self._bench.study)

    def recent(self) -> list[Path]:
        names = str(self._bench.settings.value("recent", "")).splitlines()
        return [Path(name) for name in names if is_study(Path(name))]

    def _remember(self) -> None:
        if folder := self._bench.saving.folder:
            paths = list(dict.fromkeys([folder.path, *self.recent()]))[:10]
            self._bench.settings.setValue("recent", "\n".join(map(str, paths)))

    def when_safe(self, action: Callable[[], Any]) -> None:
        """Run `action`, which drops the open study, once its work is saved or given up."""
        drafts = self._bench.drafts.unfinished()
        ask = partial(dialogs.ask, self._window)
        busy = "A job is still working on this study."
        if self._bench.edits.queue and not ask(busy, "Stop it and go on"):
            return
        unkept = f"The pruning of {listed(drafts)} was not kept as a space."
        if drafts and not ask(unkept, "Discard it"):
            return
        unsaved = f"{self._document.title} has unsaved changes."
        answer = self._bench.saving.modified and ask(unsaved, "Save", "Discard")
        if answer == "Save":
            self.save(then=action)
        elif answer is not None:
            action()

    def are_queries(self, path: Path) -> bool:
        study = self._bench.study
        return bool(study.spaces) and looks_like_queries(study, path) and not is_study(path)

    def open_paths(
        self, paths: Sequence[Path], *, labels: str | None = None, preview: bool = True
    ) -> None:
        """Open what was dropped or named: a study, a folder, tables, labels or queries."""
        path = paths[0].parent if paths[0].name == MANIFEST else paths[0]
        is_open, collection = bool(self._bench.study.spaces), self._bench.study.collection
        if len(paths) == 1 and self.are_queries(path):
            self.query_sets.add(path)
        elif is_open and len(paths) == 1 and path.is_file() and is_example(path, collection):
            self.query_dropped.emit(path)
        elif [collection.origin] == [each.resolve() for each in paths] and collection.table:
            update(self._window, self._bench)
        elif all(each.is_file() and is_table_file(each) for each in paths):
            if preview:
                self._preview(paths)
            else:
                self._open_table(path, labels)
        elif len(paths) > 1:
            self._banner.warn("Drop one folder, one file to query by, or any number of tables.")
        elif is_study(path):
            self.when_safe(partial(self._load, StudyFolder(path)))
        elif path.is_dir():
            built = partial(self._build, path.resolve(), labels=labels)
            looking = partial(offers, path)
            self._bench.tasks.run("open", looking, built, lane="files", title="Finding the items")
        elif is_open and path.suffix.lower() == ".cla":
            self.label(path)
        elif path.suffix.lower() in (".pt", ".pth", ".pkl", ".pickle"):
            self._preview(paths)  # which says how to convert it
        else:
            self._banner.warn(
                f"{path.name} is not a study, a folder or a table; open one of those first."
            )

    def _open_table(self, path: Path, labels: str | None) -> None:
        def done(table: FeatureTable) -> None:
            if is_item_table(table):
                self._build(path.resolve(), table_offers(table), labels=labels)
            else:
                self._start(path.stem, lambda study, p: add_table(study, table, progress=p))

        reading = partial(read_table, path, None)
        self._bench.tasks.run("open", reading, done, lane="files", title=f"Reading {path.name}")

    def _build(
        self,
        path: Path,
        found: Sequence[Offer],
        options: TableOptions | None = None,
        labels: str | None = None,
    ) -> None:
        """Start a study of one of the things `found` at `path`."""
        by_name = {str(offer): offer for offer in found}
        question = f"{path.name} holds more than one kind of item. Which is the collection?"
        if offer := by_name.get(dialogs.pick(self._window, question, list(by_name)) or ""):
            work = building(self._bench, path, labels=labels, offer=offer, options=options)
            title = path.name if path.is_dir() else path.stem
            self.when_safe(partial(self._start, title, work, self._offer_networks))

    def _offer_networks(self) -> None:
        medium = self._bench.study.collection.medium
        if medium and networks.can_run_networks():
            self._banner.tell(
                f"A pretrained network usually retrieves {plural(medium.name)} far better than "
                "the built-in descriptors.",
                {"Add networks…": lambda: DescriptorDialog(self._window, self._bench).open()},
            )

    def choose_folder(self, title: str) -> None:
        if path := dialogs.choose_folder(self._window, title):
            self.open_paths([path])

    def choose_tables(self) -> None:
        if paths := dialogs.choose_files(
            self._window, "Tables of vectors or texts", TABLE_SUFFIXES
        ):
            self._preview(paths)

    def _preview(self, paths: Sequence[Path]) -> None:
        def chosen(work: Edit, fresh: bool) -> None:
            if fresh:
                title = paths[0].stem if len(paths) == 1 else paths[0].resolve().parent.name
                self.when_safe(partial(self._start, title, work))
            else:
                self._bench.edits.run("Importing", work)

        dialog = ImportDialog(self._window, self._bench, paths)
        dialog.chosen.connect(chosen)
        dialog.built.connect(partial(self._build, paths[0].resolve()))
        dialog.open()

    def close(self, next_title: str = "") -> None:
        self.closing.emit()
        self._bench.tasks.cancel("open")
        self._banner.hide()
        self._bench.saving.start(None, None)
        self._document.start(Study(), next_title)

    def _start(self, title: str, work: Edit, then: Callable[[], Any] | None = None) -> None:
        self.close(title)
        self.opening.emit(f"Reading {title}…")
        self._bench.edits.run(f"Reading {title}", work, then)

    def _open(
        self,
        text: str,
        work: Callable[[Progress], Study],
        title: str,
        folder: StudyFolder | None = None,
        then: Callable[[], Any] = lambda: None,
    ) -> None:
        def done(study: Study) -> None:
            self._bench.saving.start(folder, study)
            self._document.start(study, title)
            self._remember()
            self.opened.emit()
            self._check(study)
            then()

        self.close()
        self.opening.emit(f"{text}…")
        self._bench.tasks.run(
            "open",
            lambda progress: with_caches_filled(work(progress)),
            done,
            lane="files",
            title=text,
        )

    def _load(self, folder: StudyFolder) -> None:
        self._open(f"Opening {folder.path.name}", folder.load, folder.path.stem, folder)

    def open_last(self) -> None:
        """Open the study that was saved or opened last, or else the demo."""
        if recent := self.recent():
            self.open_paths(recent[:1])
        else:
            self.open_demo()

    def open_demo(self) -> None:
        folder = StudyFolder(demo_path())
        opening = partial(self._open, "Preparing the synthetic demo", title=_DEMO)
        if is_study(folder.path):
            self.when_safe(partial(opening, partial(saved_demo, folder)))
        else:
            rest = partial(self._finish_demo, folder)
            self.when_safe(partial(opening, partial(first_look, folder), then=rest))

    def _finish_demo(self, folder: StudyFolder) -> None:
        """Build the rest of the demo after the first maps, so that it does not delay them."""
        analysis, first = self._bench.analysis, self._document.study
        ended = partial(analysis.set_provisional, False)

        def start() -> None:
            if analysis.finished:
                analysis.changed.disconnect(start)
                if self._document.study.collection.synthetic and self._document.title == _DEMO:
                    self._bench.edits.run("Building the rest of the demo", work, then, ended)

        def work(study: Study, progress: Progress) -> Outcome:
            whole = write_demo(folder, progress)
            if study is first:
                return Outcome(whole, [])
            return build(study, folder.path / "meshes", descriptors=["default"], progress=progress)

        def then() -> None:
            if len(self._bench.history.past) == 1:  # the user has changed nothing meanwhile
                self._bench.treat_as_just_opened()
            ended()

        analysis.set_provisional(True)
        self._bench.notes.post(["A first look, while more meshes and descriptors are made."])
        analysis.changed.connect(start)

    def _check(self, study: Study) -> None:
        collection = study.collection

        def work(progress: Progress) -> tuple[list[str], bool]:
            moved = collection.folder is not None and not collection.is_in(collection.folder)
            return link_notes(collection, progress=progress), moved

        def done(found: tuple[list[str], bool]) -> None:
            missing, moved = found
            damage = [f"The space '{s.name}' did not open: {s.cause}." for s in study.damaged]
            actions: dict[str, Callable[[], Any]] = {}
            if missing and moved:
                actions["Relink…"] = self.relink
            elif missing:
                actions["Update"] = partial(update, self._window, self._bench)
            if damage:
                actions["Remove damaged spaces"] = self.remove_damaged
            if notes := damage + missing:
                self._banner.tell(" ".join(notes), actions, "error" if damage else "notice")
                self._file_warning = self._banner.text.text()
            elif self._banner.text.text() == self._file_warning:
                self._banner.hide()

        self._bench.compute("links", work, done, lane="files")

    def remove_damaged(self) -> None:
        self._bench.history.apply("Removing", replace(self._document.study, damaged=()))

    def relink(self) -> None:
        if folder := dialogs.choose_folder(self._window, "Where the files are now"):
            notes = [f"Files are now read from {folder}."]
            self._bench.edits.run(
                "Relinking",
                lambda study, _: Outcome(relink(study, folder), notes),
                lambda: self._check(self._bench.study),
            )

    def label(self, source: str | Path) -> None:
        self._bench.edits.run("Labelling", lambda study, _: relabel(study, source))

    def choose_labels(self) -> None:
        suffixes = ".cla", ".csv", ".tsv", ".txt", ".xlsx"
        if path := dialogs.choose_file(self._window, "The label file", suffixes):
            self.label(path)

    def save(self, then: Callable[[], Any] | None = None) -> None:
        if self._bench.saving.folder:
            self._bench.saving.save(self._bench.saving.folder, then)
        else:
            self.save_as(then)

    def save_as(self, then: Callable[[], Any] | None = None) -> None:
        kinds = {".study": "Shapescope study"}
        path = dialogs.choose_target(self._window, self._document.title, kinds)
        if path is None:
            return
        question = f"{path.name} is a study already. Replace it?"
        if not is_study(path) or dialogs.ask(self._window, question, "Replace"):
            self._bench.saving.save(StudyFolder(path), then)

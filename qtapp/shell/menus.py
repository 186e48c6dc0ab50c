"""The menus and their shortcuts."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, Protocol

from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QLineEdit, QMenu, QMenuBar, QWidget

from shapescope.core.build.annotations.labelling import FOLDERS, NAMES, NO_LABELS
from shapescope.core.media.registry import MESH
from shapescope.core.model.study import FUSED, Outcome, Study
from shapescope.core.present.figures.sheets import can_regress
from shapescope.core.progress import Progress
from shapescope.core.search.word_search import find_text_encoder, read_vocabulary
from shapescope.core.transforms.fuse.fusing import refit_to_judgements
from shapescope.core.transforms.metric_change import regauge
from shapescope.core.transforms.refresh import remove
from shapescope.core.transforms.renaming import rename
from shapescope.core.wording import counted, listed

from ..model.workbench import Workbench
from ..retrieve.weights import WeightsDialog, fuse
from ..system_menu import add_entry
from ..theme import THEMES
from ..widgets import dialogs
from ..widgets.controls import column, form, menu_text
from ..widgets.metric_choices import metric_choices
from .actions.building import DescriptorDialog, WorkersDialog, update
from .actions.exports import Exports
from .actions.files import FileActions
from .actions.items import ItemActions
from .actions.last_view import VIEWS
from .actions.services import ServicesDialog
from .help import show_about, show_keys, show_log, show_scores
from .manual import CONTENTS, show_manual

# The first three are the figures of Schreck et al. No view shows the last two for every space.
_SHEETS = {
    "maps": "U-Matrices",
    "uniformity": "Uniformity against First Tier",
    "planes": "Component Planes",
    "histograms": "Histograms",
    "patterns": "Patterns of Planes",
    "atlas": "Atlases",
}


class TalkCommands(Protocol):
    def present(self, *, here: bool = False) -> None: ...
    def add_step(self) -> None: ...
    def toggle_filmstrip(self) -> None: ...


class Commands(NamedTuple):
    """What the menus can ask of the window and its parts."""

    files: FileActions
    exports: Exports
    items: ItemActions
    go: Callable[[str], None]
    talks: TalkCommands
    use_theme: Callable[[str], None]
    edit_filter: Callable[[], None]
    find_item: Callable[[], None]
    explain_selection: Callable[[], None]
    new_extractor: Callable[[], None]
    load_extractor: Callable[[], None]
    list_skipped: Callable[[], None]
    explain_view: Callable[[], None]


class Menus(QMenuBar):
    def __init__(self, window: QWidget, bench: Workbench, do: Commands) -> None:
        super().__init__(window)
        self._window = window
        self._bench = bench
        self._do = do
        self._conditions: dict[QAction, Callable[[], Any]] = {}
        self.named: dict[str, QAction] = {}
        self.adding = QMenu("&Add a Space", self)
        self.selection = QMenu("&Selection", self)
        self._file_menu(self.addMenu("&File"))
        self._edit_menu(self.addMenu("&Edit"))
        self._study_menu(self.addMenu("&Study"))
        self.space = self.addMenu("S&pace")
        self._space_menu(self.space)
        self._view_menu(self.addMenu("&View"))
        self._help_menu(self.addMenu("&Help"))
        for signal in (
            bench.document.changed,
            bench.document.judged,
            bench.history.stepped,
            bench.analysis.changed,
            bench.selection.space_changed,
            bench.selection.rows_changed,
            bench.drafts.changed,
            bench.questions.changed,
        ):
            signal.connect(self.enable)
        self.enable()

    def _add(
        self,
        menu: QMenu,
        text: str,
        act: Callable[[], Any],
        keys: Any = "",
        when: Callable[[], Any] | None = None,
    ) -> QAction:
        """By default an action needs an open study."""
        action = menu.addAction(text)
        action.triggered.connect(lambda: act())
        action.setShortcut(QKeySequence(keys))
        self._window.addAction(action)  # shortcuts also work while the menu bar is hidden
        self._conditions[action] = when or self._is_open
        self.named[text.replace("&", "")] = action
        return action

    def _is_open(self) -> bool:
        return bool(self._bench.study.spaces)

    def _is_judged(self) -> bool:
        return bool(self._bench.study.judgements)

    def enable(self) -> None:
        for action, condition in self._conditions.items():
            action.setEnabled(bool(condition()))
        history = self._bench.history
        for verb, steps in (("Undo", history.past), ("Redo", history.future)):
            title = menu_text(steps[-1].title) if steps else ""
            self.named[verb].setText(f"&{verb} {title}".strip())

    def _file_menu(self, menu: QMenu) -> None:
        files = self._do.files
        exports = self._do.exports
        bench = self._bench
        always = partial(self._add, when=lambda: True)
        choose = partial(files.choose_folder, "A study, or a folder of items")
        always(menu, "&Open Study or Folder…", choose, QKeySequence.StandardKey.Open)
        recent = menu.addMenu("Open &Recent")
        recent.aboutToShow.connect(partial(self._list_recent, recent))
        always(menu, "Open the &Demo", files.open_demo)
        menu.addAction(always(self.adding, "&Import Tables…", files.choose_tables, "Ctrl+I"))
        menu.addSeparator()
        has_items = partial(self._add, when=lambda: len(bench.study.collection))
        has_items(menu, "&Save", files.save, QKeySequence.StandardKey.Save)
        has_items(menu, "Save &As…", files.save_as, "Ctrl+Shift+S")
        menu.addSeparator()
        self._add(menu, "&Export Data…", exports.choose_data, "Ctrl+E")
        self.figures = menu.addMenu("Export &Figure or Table")
        self.figures.aboutToShow.connect(self._list_figures)
        self._add(menu, "Write Re&port…", exports.report, "Ctrl+P")
        menu.addSeparator()
        has_items(menu, "&Close", partial(files.when_safe, files.close), "Ctrl+W")
        always(menu, "Q&uit", self._window.close, "Ctrl+Q")

    def _list_recent(self, menu: QMenu) -> None:
        menu.clear()
        for path in self._do.files.recent():
            menu.addAction(menu_text(str(path)), partial(self._do.files.open_paths, [path]))
        if menu.isEmpty():
            menu.addAction("No study was saved yet").setEnabled(False)

    def _list_figures(self) -> None:
        """What is in sight comes first, and then the figures that need no view."""
        menu, exports, comparison = self.figures, self._do.exports, self._bench.analysis.comparison
        menu.clear()
        exports.offer_visible(menu, self._window)
        if comparison and comparison.has_all_maps:
            menu.addSeparator()
            for kind, title in _SHEETS.items():
                if kind != "uniformity" or can_regress(comparison.ranking):
                    menu.addAction(f"All Spaces: {title}…", partial(exports.of_all_spaces, kind))
        if menu.isEmpty():
            menu.addAction("No chart or table is shown").setEnabled(False)

    def _edit_menu(self, menu: QMenu) -> None:
        history, standard = self._bench.history, QKeySequence.StandardKey
        self._add(menu, "&Undo", history.undo, standard.Undo, lambda: history.past)
        self._add(menu, "&Redo", history.redo, "Ctrl+Shift+Z", lambda: history.future)
        menu.addSeparator()
        self._add(menu, "Fi&lter Items", self._do.edit_filter, "Ctrl+L")
        self._add(menu, "&Find Item", self._do.find_item, standard.Find)
        menu.addMenu(self.selection)
        self._selection_menu(self.selection)
        settings = partial(WorkersDialog, self._window, self._bench)
        self._add(menu, "&Build Settings…", lambda: settings().open(), when=lambda: True)
        services = partial(ServicesDialog, self._window, self._bench)
        self._add(menu, "E&mbedding Services…", lambda: services().open(), when=lambda: True)

    def _selection_menu(self, menu: QMenu) -> None:
        items = self._do.items
        selection = self._bench.selection
        chosen = partial(self._add, menu, when=lambda: len(selection.rows))
        chosen("&Save as a Column…", items.tag, "Ctrl+T")
        chosen("Use as a &Filter", items.filter_by_selection)
        chosen(
            "Set the &Up…",
            items.set_up_of_selection,
            when=lambda: len(selection.rows) and self._bench.study.collection.medium is MESH,
        )
        chosen("&What Sets It Apart", self._do.explain_selection)
        chosen("&Clear Selection", lambda: selection.select(selection.rows[:0]), "Ctrl+Shift+A")

    def _study_menu(self, menu: QMenu) -> None:
        window = self._window
        bench = self._bench
        files = self._do.files
        go = self._do.go
        built = partial(self._add, when=lambda: bench.study.collection.origin)
        in_folder = partial(self._add, when=lambda: bench.study.collection.folder)
        has_items = partial(self._add, when=lambda: len(bench.study.collection))
        has_encoder = partial(self._add, when=lambda: find_text_encoder(bench.study))
        has_terms = partial(self._add, when=lambda: bench.study.vocabulary)
        adding = self.adding
        built(adding, "&Descriptors and Networks…", lambda: DescriptorDialog(window, bench).open())
        built(adding, "&Variants of a Descriptor…", partial(go, "extract"))
        built(adding, "&New Extractor…", partial(self._in_extract, self._do.new_extractor))
        built(adding, "&Extractor from a File…", partial(self._in_extract, self._do.load_extractor))
        self._add(adding, "&Pruned…", partial(go, "prune"))
        self._add(adding, "&Learned…", partial(go, "learn"))
        self._add(adding, "&Fused, Chosen without Labels", partial(fuse, bench))
        combining = partial(WeightsDialog, window, bench)
        self._add(adding, "Fused, by &Weights…", lambda: combining().open())
        self._add(adding, "&Joined into One Vector…", lambda: combining(joins=True).open())
        menu.addMenu(adding)
        labels = menu.addMenu("&Labels")
        self._add(labels, "From a &File…", files.choose_labels)
        in_folder(labels, "From F&olders", partial(files.label, FOLDERS))
        in_folder(labels, "From &Starts of Names", partial(files.label, NAMES))
        self._add(labels, "From a &Column", self._do.edit_filter)
        self._add(labels, "&None", partial(files.label, NO_LABELS))
        self._queries_menu(menu.addMenu("&Queries"))
        terms = menu.addMenu("&Vocabulary for Regions")
        has_encoder(terms, "From a &List…", self._choose_vocabulary)
        has_terms(terms, "The &Usual One", partial(self._use_vocabulary, tuple))
        self._add(menu, "&Judge", partial(go, "judge"), "Ctrl+J")
        self._add(menu, "For&get the Judgements", self._forget_judgements, when=self._is_judged)
        menu.addSeparator()
        has_items(menu, "&Update from Files", partial(update, window, bench), "Ctrl+R")
        in_folder(menu, "&Relink Files…", files.relink)
        built(menu, "&Skipped Files…", self._do.list_skipped)

    def _in_extract(self, act: Callable[[], None]) -> None:
        self._do.go("extract")
        act()

    def _queries_menu(self, menu: QMenu) -> None:
        bench, sets = self._bench, self._do.files.query_sets

        def can_tune() -> bool:
            has_fused = FUSED in bench.study.names or bench.study.fusion_waits
            return has_fused and any(each.answers for each in bench.study.query_sets)

        has_sets = partial(self._add, when=lambda: bench.study.query_sets)
        of_texts = partial(self._add, when=lambda: bench.study.collection.takes_texts)
        has_medium = partial(self._add, when=lambda: bench.study.collection.medium)
        of_texts(menu, "T&ype Questions…", sets.type_questions)
        self._add(menu, "Add &Questions or Vectors…", sets.choose_file)
        has_medium(menu, "Add a &Folder of Queries…", sets.choose_folder)
        of_meshes = partial(self._add, when=lambda: bench.study.collection.medium is MESH)
        of_meshes(menu, "Add a Folder of &Pieces…", sets.choose_pieces)
        has_sets(menu, "Add &Answers…", sets.choose_answers)
        menu.addSeparator()
        self._add(menu, f"&Tune {FUSED} to the Answers", sets.tune, when=can_tune)
        has_sets(menu, "&Remove a Set", sets.remove)

    def _forget_judgements(self) -> None:
        def work(study: Study, progress: Progress) -> Outcome:
            note = f"Forgot {counted(len(study.judgements), 'judgement')}; Undo brings them back."
            study = replace(study, judgements=(), waiting=replace(study.waiting, judgements=()))
            return Outcome(refit_to_judgements(study, progress), [note])

        self._bench.edits.run("Forgetting", work)

    def _space_menu(self, menu: QMenu) -> None:
        exports = self._do.exports
        bench = self._bench
        selection = self._bench.selection

        def show_only() -> None:
            selection.hide(frozenset(bench.study.names) - {selection.space})

        def can_be_measured() -> bool:
            space = bench.study.space(selection.space) if self._is_open() else None
            return space is not None and not space.fusion and not space.is_coded

        self._add(menu, "Open Its &Map", lambda: selection.explore(selection.space), "Ctrl+M")
        self._add(menu, "Inspect Its Compo&nents", lambda: selection.inspect(selection.space, -1))
        self._add(menu, "Show &Only This", show_only)
        self._add(menu, "Show &All", partial(selection.hide, frozenset()))
        menu.addSeparator()
        self._add(menu, "Metric and S&caling…", self._choose_metric, when=can_be_measured)
        menu.addSeparator()
        menu.addAction(self.named["Export Data…"])
        self._add(menu, "Copy as &Python", exports.copy_as_python, "Ctrl+Shift+C")
        menu.addSeparator()
        self._add(menu, "&Rename…", self._rename_space, "F2")
        self._add(menu, "Re&move", self._remove_space)
        damaged = partial(self._add, when=lambda: bench.study.damaged)
        damaged(menu, "Remove Dama&ged Spaces", self._do.files.remove_damaged)

    def _choose_metric(self) -> None:
        space = self._bench.study.space(self._bench.selection.space)
        metric, scaling = metric_choices()
        metric.show_value(space.metric.name)
        scaling.show_value(space.metric.scaling)

        def apply() -> None:
            chosen = space.name, metric.value, scaling.value
            self._bench.edits.run(
                "Changing the metric", lambda s, _: Outcome(regauge(s, *chosen), [])
            )

        fields = column(form({"Metric": metric, "Scaling": scaling}))
        sheet = dialogs.Sheet(self._window, f"How {space.name} measures", fields, "Apply")
        sheet.accepted.connect(apply)
        sheet.open()

    def _rename_space(self) -> None:
        selection = self._bench.selection
        old, field = selection.space, QLineEdit(selection.space)
        field.selectAll()

        def apply() -> None:
            new = field.text().strip()
            hidden = frozenset(new if name == old else name for name in selection.hidden)

            def follow() -> None:
                selection.hide(hidden)
                selection.choose_space(new)

            self._bench.edits.run("Renaming", lambda s, _: Outcome(rename(s, old, new), []), follow)

        sheet = dialogs.Sheet(
            self._window, f"Rename {old}", column(form({"Name": field})), "Rename"
        )
        sheet.accepted.connect(apply)
        sheet.open()

    def _remove_space(self) -> None:
        study, name = self._bench.document.study, self._bench.selection.space
        children = study.family(name)[1:]
        question = f"This also removes what was made from {name}: {listed(children)}."
        if not children or dialogs.ask(self._window, question, "Remove"):
            self._bench.history.apply("Removing", remove(study, name, children=True))

    def _view_menu(self, menu: QMenu) -> None:
        for number, name in enumerate(VIEWS, 1):
            self._add(menu, f"&{name.capitalize()}", partial(self._do.go, name), f"Ctrl+{number}")
        menu.addSeparator()
        talks = self._do.talks
        self._add(menu, "Pre&sent", talks.present, "F5")
        self._add(menu, "Present This &View", partial(talks.present, here=True), "Shift+F5")
        self._add(menu, "&Add to the Talk", talks.add_step, "Ctrl+D")
        self._add(menu, "Edit the Tal&k", talks.toggle_filmstrip, "Ctrl+Shift+D")
        menu.addSeparator()
        themes, group = menu.addMenu("&Theme"), QActionGroup(self)
        for name in THEMES:
            action = self._add(themes, name, partial(self._do.use_theme, name), when=lambda: True)
            group.addAction(action).setCheckable(True)
            action.setChecked(name == self._bench.settings.value("theme", "System"))

    def _choose_vocabulary(self) -> None:
        if path := dialogs.choose_file(self._window, "Terms, one a line", (".txt", ".csv")):
            self._use_vocabulary(partial(read_vocabulary, path))

    def _use_vocabulary(self, terms: Callable[[], tuple[str, ...]]) -> None:
        def work(study: Study, progress: Progress) -> Outcome:
            return Outcome(replace(study, vocabulary=terms()), [])

        self._bench.edits.run("Changing the vocabulary", work)

    def _help_menu(self, menu: QMenu) -> None:
        add = partial(self._add, menu, when=lambda: True)
        window = self._window
        add("&Help on This View", self._do.explain_view, "F1")
        add("&Manual", partial(show_manual, window, CONTENTS))
        add("&Keys", partial(show_keys, window), "Ctrl+/")
        add("What the &Scores Mean", partial(show_scores, window))
        menu.addSeparator()
        add("Add Shapescope to the S&ystem's Menu", self._add_to_system_menu)
        add("Open the &Log", partial(show_log, window))
        add("&About", partial(show_about, window))

    def _add_to_system_menu(self) -> None:
        def work(progress: Progress) -> list[str]:
            add_entry()
            return ["Shapescope is now in the system's menu of applications."]

        self._bench.tasks.run("system menu", work, self._bench.notes.post, lane="files")

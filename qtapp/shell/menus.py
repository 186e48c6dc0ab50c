"""The menus and their shortcuts."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu, QMenuBar, QWidget

from shapescope.core.derive.fusing import refitted
from shapescope.core.ingest.labelling import FOLDERS, NO_LABELS
from shapescope.core.model.outcome import Outcome
from shapescope.core.model.recipes import Reduced
from shapescope.core.model.study import Study
from shapescope.core.progress import Progress
from shapescope.core.search.words import find_text_encoder, read_vocabulary
from shapescope.core.wording import counted, listed

from ..compare.workspace import COMPONENTS_TAB
from ..retrieve.weights import WeightsDialog, fuse
from ..theme import THEMES
from ..widgets import dialogs
from ..widgets.controls import menu_text
from .building import DescriptorDialog, WorkersDialog, update
from .help import PAGES

if TYPE_CHECKING:
    from ..window import MainWindow


class Menus(QMenuBar):
    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self._window, self._bench = window, window.bench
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
        bench = self._bench
        for signal in (
            bench.document.changed,
            bench.document.stepped,
            bench.analysis.changed,
            bench.selection.space_changed,
            bench.selection.rows_changed,
            bench.drafts.changed,
            window.search.answered,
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

    def enable(self) -> None:
        for action, condition in self._conditions.items():
            action.setEnabled(bool(condition()))
        document = self._bench.document
        for verb, steps in (("Undo", document.past), ("Redo", document.future)):
            self.named[verb].setText(
                f"&{verb} {menu_text(steps[-1].title) if steps else ''}".strip()
            )

    def _file_menu(self, menu: QMenu) -> None:
        window, files, standard = self._window, self._window.files, QKeySequence.StandardKey
        always = partial(self._add, when=lambda: True)
        always(
            menu,
            "&Open Study or Folder…",
            partial(files.choose_folder, "A study, or a folder of items"),
            standard.Open,
        )
        recent = menu.addMenu("Open &Recent")
        recent.aboutToShow.connect(partial(self._list_recent, recent))
        always(menu, "Open the &Demo", files.open_demo)
        menu.addAction(always(self.adding, "&Import Tables…", files.choose_tables, "Ctrl+I"))
        menu.addSeparator()
        has_items = partial(self._add, when=lambda: len(self._bench.study.collection))
        has_items(menu, "&Save", files.save, standard.Save)
        has_items(menu, "Save &As…", files.save_as, "Ctrl+Shift+S")
        menu.addSeparator()
        self._add(
            menu,
            "Write Re&port…",
            lambda: window.exports.report(window.learn.experiments),
            "Ctrl+P",
        )
        self.visible = menu.addMenu("&Export from This View")
        self.visible.aboutToShow.connect(self._list_visible)
        sheets = menu.addMenu("Export All &Maps")
        mapped = partial(
            self._add, when=lambda: (c := self._bench.analysis.comparison) and c.has_all_maps
        )
        for what in ("maps", "atlas", "histograms", "patterns", "planes"):
            mapped(
                sheets,
                f"{'Atlases' if what == 'atlas' else what.capitalize()} Side by Side…",
                partial(self._export_maps, what),
            )
        mapped(sheets, "Each Item's Cell…", window.exports.cells)
        self._add(
            menu,
            "Export &Query Results…",
            window.exports.results,
            when=lambda: window.search.answers,
        )
        self._add(
            menu,
            "Export Results as a &Figure…",
            lambda: window.exports.result_rows(window.retrieve.rows.across),
            when=lambda: window.search.answers,
        )
        self._add(
            menu,
            "Export &Judgements…",
            window.exports.judgements,
            when=lambda: self._bench.study.judgements,
        )
        menu.addSeparator()
        has_items(menu, "&Close", partial(files.when_safe, files.close), "Ctrl+W")
        always(menu, "Q&uit", window.close, "Ctrl+Q")

    def _export_maps(self, what: str) -> None:
        maps = self._window.compare.maps
        shared = maps.shared_scale.isChecked()
        self._window.exports.side_by_side(what, maps.order.value, maps.mode.value, shared)

    def _list_recent(self, menu: QMenu) -> None:
        menu.clear()
        for path in self._window.files.recent():
            menu.addAction(menu_text(str(path)), partial(self._window.files.open_paths, [path]))
        if menu.isEmpty():
            menu.addAction("No study was saved yet").setEnabled(False)

    def _list_visible(self) -> None:
        self.visible.clear()
        for view in self._window.findChildren(QWidget):
            if not view.visibleRegion().isEmpty():
                self._window.exports.offer(self.visible, view)
        if self.visible.isEmpty():
            self.visible.addAction("No chart or table is shown").setEnabled(False)

    def _edit_menu(self, menu: QMenu) -> None:
        document = self._bench.document
        self._add(
            menu, "&Undo", document.undo, QKeySequence.StandardKey.Undo, lambda: document.past
        )
        self._add(menu, "&Redo", document.redo, "Ctrl+Shift+Z", lambda: document.future)
        menu.addSeparator()
        self._add(menu, "Fi&lter Items", self._window.edit_filter, "Ctrl+L")
        self._add(menu, "&Find Item", self._window.find_item, QKeySequence.StandardKey.Find)
        menu.addMenu(self.selection)
        self._selection_menu(self.selection)
        self._add(
            menu,
            "&Build Settings…",
            lambda: WorkersDialog(self._window, self._bench).open(),
            when=lambda: True,
        )

    def _selection_menu(self, menu: QMenu) -> None:
        window, selection = self._window, self._bench.selection
        chosen = partial(self._add, menu, when=lambda: len(selection.rows))
        chosen("&Save as a Column…", window.items.tag, "Ctrl+T")
        chosen("Use as a &Filter", window.items.filter_by_selection)
        chosen("&Export the Items…", window.exports.selection)
        chosen("&What Sets It Apart", self._set_apart)
        chosen("&Clear Selection", lambda: selection.select(selection.rows[:0]), "Ctrl+Shift+A")

    def _set_apart(self) -> None:
        compare = self._window.compare
        if compare.explorer.isVisible():
            self._bench.selection.choose_space(compare.explorer.panes[0].space.value)
        compare.tabs.setCurrentIndex(COMPONENTS_TAB)
        self._window.go("compare")

    def _study_menu(self, menu: QMenu) -> None:
        window, bench, files = self._window, self._bench, self._window.files
        built = partial(self._add, when=lambda: bench.study.collection.origin)
        in_folder = partial(self._add, when=lambda: bench.study.collection.folder)
        built(
            self.adding,
            "&Descriptors and Networks…",
            lambda: DescriptorDialog(window, bench).open(),
        )
        self._add(self.adding, "&Pruned…", partial(window.go, "prune"))
        self._add(self.adding, "&Learned…", partial(window.go, "learn"))
        self._add(self.adding, "&Fused, Chosen without Labels", partial(fuse, bench))
        self._add(self.adding, "Fused, by &Weights…", lambda: WeightsDialog(window, bench).open())
        menu.addMenu(self.adding)
        labels = menu.addMenu("&Labels")
        self._add(labels, "From a &File…", files.choose_labels)
        in_folder(labels, "From F&olders", partial(files.label, FOLDERS))
        self._add(labels, "&None", partial(files.label, NO_LABELS))
        terms = menu.addMenu("&Vocabulary for Regions")
        self._add(
            terms,
            "From a &List…",
            self._choose_vocabulary,
            when=lambda: find_text_encoder(bench.study),
        )
        self._add(
            terms,
            "The &Usual One",
            partial(self._use_vocabulary, tuple),
            when=lambda: bench.study.vocabulary,
        )
        self._add(menu, "&Judge", partial(window.go, "judge"), "Ctrl+J")
        self._add(
            menu,
            "For&get the Judgements",
            self._forget_judgements,
            when=lambda: bench.study.judgements,
        )
        menu.addSeparator()
        self._add(
            menu,
            "&Update from Files",
            partial(update, window, bench),
            "Ctrl+R",
            lambda: len(bench.study.collection),
        )
        in_folder(menu, "&Relink Files…", files.relink)
        built(menu, "&Skipped Files…", window.job_bar.list_skipped)

    def _forget_judgements(self) -> None:
        def work(study: Study, progress: Progress) -> Outcome:
            note = f"Forgot {counted(len(study.judgements), 'judgement')}; Undo brings them back."
            return Outcome(refitted(replace(study, judgements=()), progress), [note])

        self._bench.document.edit("Forgetting", work)

    def _space_menu(self, menu: QMenu) -> None:
        exports, bench, selection = self._window.exports, self._bench, self._bench.selection
        self._add(
            menu,
            "Show &Only This",
            lambda: selection.hide(frozenset(bench.study.names) - {selection.space}),
        )
        self._add(menu, "Show &All", partial(selection.hide, frozenset()))
        menu.addSeparator()
        self._add(menu, "Export &Vectors…", partial(exports.space, "vectors"), "Ctrl+E")
        self._add(menu, "Export &Distances…", partial(exports.space, "distances"))
        self._add(
            menu,
            "Export &Recipe…",
            partial(exports.space, "recipe"),
            when=lambda: (
                self._is_open() and isinstance(bench.study.space(selection.space).recipe, Reduced)
            ),
        )
        self._add(menu, "Export Map for &SOM Toolboxes…", partial(exports.space, "map"))
        self._add(menu, "Copy as &Python", exports.copy_as_python, "Ctrl+Shift+C")
        menu.addSeparator()
        self._add(menu, "Re&move", self._remove_space)
        self._add(
            menu,
            "Remove Dama&ged Spaces",
            self._window.files.remove_damaged,
            when=lambda: bench.study.damaged,
        )

    def _remove_space(self) -> None:
        study, name = self._bench.document.study, self._bench.selection.space
        children = study.family(name)[1:]
        if not children or dialogs.ask(
            self._window,
            f"This also removes what was made from {name}: {listed(children)}.",
            "Remove",
        ):
            self._bench.document.apply("Removing", study.without(name))

    def _view_menu(self, menu: QMenu) -> None:
        window = self._window
        for number, name in enumerate(window.workspaces, 1):
            self._add(menu, f"&{name.capitalize()}", partial(window.go, name), f"Ctrl+{number}")
        menu.addSeparator()
        self._add(menu, "Pre&sent", lambda: window.present(not window.presenting), "F5")
        self._add(menu, "&Bookmark the Query", window.talk.toggle, "Ctrl+D")
        talk = menu.addMenu("T&alk")
        talk.aboutToShow.connect(partial(self._list_talk, talk))
        themes, group = menu.addMenu("&Theme"), QActionGroup(self)
        for name in THEMES:
            action = group.addAction(
                self._add(themes, name, partial(window.use_theme, name), when=lambda: True)
            )
            action.setCheckable(True)
            action.setChecked(name == window.theme)

    def _list_talk(self, menu: QMenu) -> None:
        def show(place: int) -> None:
            self._window.go("retrieve")
            self._window.talk.go(place)

        menu.clear()
        for place, each in enumerate(self._bench.study.bookmarks):
            text = ", but ".join(filter(None, [each.item, each.text]))[:80]
            menu.addAction(menu_text(f"{place + 1}  {text}"), partial(show, place))
        if menu.isEmpty():
            menu.addAction("No query is bookmarked yet").setEnabled(False)

    def _choose_vocabulary(self) -> None:
        for path in dialogs.choose_files(self._window, "Terms, one a line", (".txt", ".csv"))[:1]:
            self._use_vocabulary(partial(read_vocabulary, path))

    def _use_vocabulary(self, terms: Callable[[], tuple[str, ...]]) -> None:
        def work(study: Study, progress: Progress) -> Outcome:
            return Outcome(replace(study, vocabulary=terms()), [])

        self._bench.document.edit("Changing the vocabulary", work)

    def _help_menu(self, menu: QMenu) -> None:
        for title, show in PAGES.items():
            keys = "F1" if title == "&Keys" else ""
            self._add(menu, title, partial(show, self._window), keys, lambda: True)

"""The main window: it lays the parts out, and switches between them."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import (
    QCloseEvent,
    QContextMenuEvent,
    QDragEnterEvent,
    QDropEvent,
    QGuiApplication,
    QShortcut,
)
from PySide6.QtWidgets import QFrame, QMainWindow, QMenu, QWidget

from shapescope.core.present.tokens import GAP
from shapescope.core.tables.reading import is_table_file

from .compare.workspace import CompareWorkspace
from .duplicates.workspace import DuplicatesWorkspace
from .explore.atlas_view import AtlasView
from .extract.workspace import ExtractWorkspace
from .judge.workspace import JudgeWorkspace
from .learn.workspace import LearnWorkspace
from .log import keep_log
from .model.retrieval.search import Search
from .model.workbench import Workbench
from .prune.workspace import PruneWorkspace
from .retrieve.workspace import RetrieveWorkspace
from .shell.actions.autosave import Autosave
from .shell.actions.building import restore_device
from .shell.actions.exports import Exports
from .shell.actions.files import FileActions
from .shell.actions.items import ItemActions
from .shell.actions.last_view import VIEWS, LastView
from .shell.filter_bar import FilterBar
from .shell.inspector import Inspector
from .shell.layout import Panes, restore_layout
from .shell.manual import CONTENTS, page_for, show_manual
from .shell.menus import Commands, Menus
from .shell.spaces import SpaceList
from .shell.status import Banner, JobBar
from .shell.welcome import Welcome
from .stage.stage import Stage
from .talk.actions import TalkActions
from .talk.desk import Desk
from .theme import apply_theme, icon
from .widgets.charts.plot import Plot
from .widgets.controls import Name, button, column, panel, row, styled
from .widgets.dialogs import local_files
from .widgets.items.cards import CardList
from .widgets.items.faces import Faces


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        keep_log()
        self.bench = bench = Workbench(self)
        restore_device(bench.settings)
        self.view = "compare"
        self._view_after_stage = self.view
        self._leaving = False
        self.theme = str(bench.settings.value("theme", "System"))
        apply_theme(self, self.theme)
        self.search = Search(bench)
        self.banner = Banner()
        self.job_bar = JobBar(bench)
        self.files = FileActions(self, bench, self.banner)
        self.exports = Exports(self, bench, self.search)
        self.compare = CompareWorkspace(bench)
        self.extract = ExtractWorkspace(bench)
        self.prune = PruneWorkspace(bench)
        self.learn = LearnWorkspace(bench)
        self.retrieve = RetrieveWorkspace(bench, self.search)
        self.duplicates = DuplicatesWorkspace(bench)
        self.workspaces: dict[str, QWidget] = {
            "compare": self.compare,
            "extract": self.extract,
            "prune": self.prune,
            "learn": self.learn,
            "retrieve": self.retrieve,
            "duplicates": self.duplicates,
        }
        self.judge = JudgeWorkspace(bench)
        self.filter_bar = FilterBar(bench)
        self.items = ItemActions(self, bench, lambda row: self.inspector.ask(row))
        self.last_view = LastView(bench, lambda: self.view, self.go)
        self.inspector = Inspector(bench, self.search, self.retrieve)
        self._desk = styled(QFrame(), "page")
        desk = Desk(
            bench,
            self._desk,
            self._turn_to,
            compare=self.compare,
            retrieve=self.retrieve,
            inspector=self.inspector,
        )
        self.talks = TalkActions(self, bench, self.search, desk)
        self.menus = Menus(self, bench, self._commands())
        self.spaces = SpaceList(bench, self.menus.adding, self.menus.space)
        self.welcome = Welcome(bench, self.files)
        self.offers = Banner()
        self.autosave = Autosave(bench, self.files, self.offers)
        self._lay_out()
        self._connect()
        restore_layout(self, bench.settings)
        self._describe()
        self.go(self.view)

    def _commands(self) -> Commands:
        return Commands(
            files=self.files,
            exports=self.exports,
            items=self.items,
            go=self.go,
            talks=self.talks,
            use_theme=self.use_theme,
            edit_filter=self.edit_filter,
            find_item=self.find_item,
            explain_selection=self._explain_selection,
            new_extractor=self.extract.new_extractor,
            load_extractor=self.extract.load_extractor,
            list_skipped=self.job_bar.list_skipped,
            explain_view=self._explain_view,
        )

    def _explain_view(self) -> None:
        view = "stage" if self.presenting else self.view
        show_manual(self, page_for(view) if self.bench.study.spaces else CONTENTS)

    def _explain_selection(self) -> None:
        explorer = self.compare.explorer
        if explorer.isVisible():
            self.bench.selection.choose_space(explorer.panes[0].space.value)
        self.compare.turn_to(self.compare.components)
        self.go("compare")

    def _lay_out(self) -> None:
        self.tabs = {
            name: button(
                name.capitalize(), partial(self.go, name), f"Ctrl+{VIEWS.index(name) + 1}", "tab"
            )
            for name in self.workspaces
        }
        self._title = Name(role="muted")
        self._present = button(
            "Present",
            self.talks.present,
            "The talk, or else this query, on a stage (F5).",
            "link",
        )
        # Duplicates opens from a menu, and has a tab only while it is open.
        policy = self.tabs["duplicates"].sizePolicy()
        policy.setRetainSizeWhenHidden(True)
        self.tabs["duplicates"].setSizePolicy(policy)
        left = row(self.menus, None)
        right = row(None, self._title, self._present)
        bar = row((left, 1), *self.tabs.values(), (right, 1), margin=GAP // 2, gap=GAP // 2)
        bar.setAlignment(self.menus, Qt.AlignmentFlag.AlignVCenter)
        self._bar = panel(bar, "bar")
        views = [(each, 1) for each in (*self.workspaces.values(), self.judge)]
        stack = column(self.filter_bar, *views, gap=GAP // 2)
        stack.setContentsMargins(3 * GAP // 2, GAP, 3 * GAP // 2, GAP // 2)
        self._panes = Panes(self.bench.settings, self.spaces, panel(stack), self.inspector)
        self._desk.setLayout(column((self._panes.splitter, 1)))
        banners = self.offers, self.talks.offer, self.banner
        parts = self._bar, *banners, (self.welcome, 1), (self._desk, 1), self.talks.filmstrip
        self._layout = column(*parts, gap=0)
        self.setCentralWidget(panel(self._layout))
        self.setStatusBar(self.job_bar)
        self.setWindowIcon(icon())
        self.setAcceptDrops(True)

    @property
    def presenting(self) -> bool:
        return self.talks.is_presenting

    @property
    def stage(self) -> Stage:
        return self.talks.stage

    def _connect(self) -> None:
        document = self.bench.document
        document.changed.connect(self._describe)
        self.bench.saving.saved.connect(self._describe)
        document.judged.connect(self._describe)
        document.replaced.connect(self._reset_zooms)
        self.bench.analysis.changed.connect(self._give_notice)
        self.files.closing.connect(self.last_view.keep)
        self.files.opening.connect(self._show_first_view)
        self.files.opened.connect(self.last_view.restore)
        self.compare.verdict.judging_wanted.connect(self._start_judging)
        self.compare.verdict.questions_wanted.connect(self.files.query_sets.type_questions)
        compare = self.compare
        quality = compare.scores.quality
        for view in (compare.head_to_head, compare.explorer, compare.components, quality):
            view.asked.connect(self.inspector.ask)
        compare.robustness.failures.opened.connect(partial(self.go, "retrieve"))
        selection = self.bench.selection
        for signal in (selection.paired, selection.explored, selection.inspected):
            signal.connect(lambda: self._turn_to("compare"))
        self.compare.explorer.actions_menu.addActions(self.menus.selection.actions())
        self.duplicates.exported.connect(self.exports.duplicates)
        self.duplicates.played.connect(self.inspector.play)
        self.judge.done.connect(partial(self.go, "compare"))
        self.judge.played.connect(self.inspector.play)
        self.bench.tasks.failed.connect(self.banner.warn)
        self.compare.turned.connect(lambda: self._turn_to(self.view))
        self.retrieve.step_wanted.connect(self.talks.add_step)
        self.talks.toggled.connect(self._make_room_for_stage)
        self.inspector.asked.connect(partial(self.go, "retrieve"))
        self.files.query_dropped.connect(self._query_file)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._follow_system)
        QShortcut("Esc", self, self._escape)
        QShortcut("V", self.retrieve, self.inspector.next_mode)
        QShortcut("P", self, lambda: self._player().play_current())
        QShortcut("Shift+P", self, lambda: self._player().play_query())

    def _give_notice(self) -> None:
        """What limits the verdict stands in the status bar, where it moves nothing."""
        ranking = self.bench.analysis.ranking
        if ranking and ranking.copies and not self.bench.copies.counts_once:
            see = partial(self.go, "duplicates")
            self.job_bar.set_notice(ranking.copies, "See the duplicates", see)
        else:
            self.job_bar.set_notice(ranking.invitation if ranking else "")

    def _show_first_view(self) -> None:
        if not self.last_view.keeps_view:
            self.go("compare")

    def _start_judging(self) -> None:
        """Open the judging. If the spaces fall into camps, one choice leads back to the verdict."""
        comparison = self.bench.analysis.comparison
        self.judge.only_to_choose = bool(comparison and comparison.ranking.camps)
        self.go("judge")

    def _reset_zooms(self) -> None:
        for plot in self.findChildren(Plot):
            plot.fit()

    def _player(self) -> Inspector | JudgeWorkspace | DuplicatesWorkspace:
        if self.view == "duplicates":
            return self.duplicates
        return self.judge if self.view == "judge" else self.inspector

    def _escape(self) -> None:
        if self.presenting and self.stage.words.isVisible():
            self.stage.stop_typing()
        elif self.presenting:
            self.talks.leave()
        elif self.view in ("judge", "duplicates"):
            self.go("compare")
        elif self.view == "compare" and self.compare.page in (
            self.compare.explorer,
            self.compare.components,
        ):
            self.compare.turn_to(self.compare.maps)
        else:
            self.job_bar.ask_to_stop()

    def _describe(self) -> None:
        document, is_open = self.bench.document, bool(self.bench.study.spaces)
        title = f"{document.title} (unsaved)" if self.bench.saving.modified else document.title
        self.setWindowTitle(f"{title} – Shapescope" if title else "Shapescope")
        self._title.setText(title)
        if not is_open:
            self.talks.leave()
            self.talks.filmstrip.hide()
        opening = is_open and self._desk.isHidden() and not self.presenting
        if not is_open:
            self._desk.hide()  # first, or the window would grow to hold both
        self.welcome.setVisible(not is_open)
        self._present.setVisible(is_open)
        self._show_tabs()
        if not self.presenting:
            self._desk.setVisible(is_open)
        is_tour = self.bench.study.collection.synthetic and self.bench.study.talk
        self._present.setText("Take the tour" if is_tour else "Present")
        if opening:
            self.spaces.tree.setFocus()

    def _show_tabs(self) -> None:
        study = self.bench.study
        is_offered = {"duplicates": False, "extract": bool(study.collection.medium)}
        for name, tab in self.tabs.items():
            tab.setVisible(bool(study.spaces) and (is_offered.get(name, True) or name == self.view))

    def go(self, view: str) -> None:
        if view != "retrieve":
            self.talks.leave()
        self._turn_to(view)

    def _turn_to(self, view: str) -> None:
        """Show that workspace, which the audience may see too."""
        if self.view == "judge" and view != "judge":
            self.judge.finish()
        self.view = view
        # Judging is blind, and belongs to Compare.
        if view != "judge":
            self.judge.hide()
        self.spaces.setVisible(view not in ("judge", "duplicates") and not self.presenting)
        for name in sorted(self.workspaces, key=lambda name: name == view):
            self.workspaces[name].setVisible(name == view)
            self.tabs[name].setCheckable(True)
            self.tabs[name].setChecked(name == view or (name, view) == ("compare", "judge"))
        self._show_tabs()
        self.judge.setVisible(view == "judge")
        self.spaces.mark_lineup(
            view == "compare" and self.compare.page is self.compare.side_by_side
        )
        self.inspector.comparing = view == "compare" and self.compare.page is self.compare.maps
        self.inspector.retrieving, self.inspector.browsing = view == "retrieve", False
        beside_maps = view == "compare" and self.compare.wants_inspector
        self.inspector.setVisible(view == "retrieve" or beside_maps)
        self.inspector.setMinimumWidth(24 * GAP if self.inspector.comparing else 0)
        self.inspector.invalidate()
        self._panes.fit(self.view, self.width())
        self.menus.enable()

    def edit_filter(self) -> None:
        self.talks.leave()
        self.filter_bar.show()
        self.filter_bar.expression.setFocus()
        self.filter_bar.expression.selectAll()

    def resizeEvent(self, event: object) -> None:
        self._panes.fit(self.view, self.width())

    def _make_room_for_stage(self, on: bool) -> None:
        """After a talk the view from before it returns. A lone query stays, in Retrieve."""
        stage = self.talks.stage
        stage.hide()  # before the others show, or the window would grow to hold both
        if on:
            is_lone_query = not self.bench.study.talk and not self.compare.explorer.isVisible()
            self._view_after_stage = "retrieve" if is_lone_query else self.view
            self._layout.addWidget(stage, 1)
        else:
            self._layout.insertWidget(self._layout.indexOf(self.talks.filmstrip), self._desk, 1)
        chrome = self._bar, self.job_bar, self.compare.heading, self.compare.verdict
        for part in (*chrome, self._desk):
            part.setVisible(not on)
        self._turn_to(self._view_after_stage)
        stage.setVisible(on)
        full = Qt.WindowState.WindowFullScreen
        self.setWindowState(self.windowState() | full if on else self.windowState() & ~full)

    def find_item(self) -> None:
        self.talks.leave()
        self.go("retrieve")
        self.inspector.browsing = True
        self.inspector.invalidate()
        self.inspector.typed.setFocus()
        self.inspector.typed.selectAll()

    def use_theme(self, name: str) -> None:
        self.theme = name
        self.bench.settings.setValue("theme", name)
        apply_theme(self, name)

    def _follow_system(self) -> None:
        apply_theme(self, self.theme)

    def _query_file(self, path: Path) -> None:
        self.go("retrieve")
        self.retrieve.query_input.by_file(path)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        data = event.mimeData()
        is_query = data.hasImage() or (data.hasText() and not data.hasUrls())
        if local_files(data) or (is_query and self.bench.study.spaces):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        # Later, because a question asked now would hold up the program that the files came from.
        if paths := sorted(local_files(event.mimeData())):
            QTimer.singleShot(0, self, partial(self._take_files, paths))
        else:
            self.go("retrieve")
            self.retrieve.query_input.by_data(event.mimeData())

    def _take_files(self, paths: list[Path]) -> None:
        """In Retrieve, a table that holds one vector is a query."""
        path, opening = paths[0], partial(self.files.open_paths, paths)
        retrieving = self.view == "retrieve" and self.bench.study.spaces and len(paths) == 1
        if retrieving and is_table_file(path) and path.is_file() and path.stat().st_size < 2**20:
            self.retrieve.query_input.by_file(path, otherwise=opening)
        else:
            opening()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        menu, view = QMenu(self), self.childAt(event.pos())
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        while view:
            if isinstance(view, CardList | Faces | AtlasView):
                item = view.item_at(event.globalPos())
                if item is not None and self.view != "judge":
                    self.items.offer(menu, item)
            elif view is self.inspector.viewer:
                self.items.offer_ups(menu, with_query=self.inspector.retrieving)
            if self.exports.offer(menu, view):
                break
            view = view.parentWidget()
        if menu.isEmpty():
            menu.deleteLater()
        else:
            menu.popup(event.globalPos())

    def leave(self) -> None:
        """Close without asking."""
        self._leaving = True
        QTimer.singleShot(0, self, self.close)

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self._leaving:
            self.files.when_safe(self.leave)
        if not self._leaving:
            event.ignore()
            return
        self.talks.leave()
        self.last_view.keep()
        self.bench.settings.setValue("geometry", self.saveGeometry())
        self.bench.tasks.close()
        self.autosave.close()

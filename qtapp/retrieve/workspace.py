"""The query, its results in every shown space, and the evidence below them."""

from functools import partial

from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QTabWidget

from shapescope.core.analysis.duplicates import copies_of
from shapescope.core.derive.fusing import with_fused
from shapescope.core.media.copies import Match
from shapescope.core.model.outcome import Outcome
from shapescope.core.model.queries import Query
from shapescope.core.reporting.duplicate_tables import held_words

from ..compare.quality import Quality, by_class, tier_image, worst_queries
from ..model.bookmarks import Bookmarks
from ..model.search import Search
from ..model.workbench import Workbench
from ..theme import GAP
from ..widgets.controls import button, check, column, hint_label, label, panel, row, split, styled
from ..widgets.lazy_view import LazyView
from .evidence import Curves, QueryMaps
from .query_card import QueryCard
from .query_input import QueryInput
from .rows import ResultRows
from .weights import WeightsDialog
from .words_box import WordsBox

_READING = "Nearest first. Click a result to look at it; double-click to query by it."
_QUALITIES = {
    "Classes": (by_class, "mean measures of each class. Click one to query by a member."),
    "Tier image": (
        tier_image,
        "full blocks on the diagonal are well-retrieved classes. Click a row to query by it.",
    ),
    "Worst queries": (
        worst_queries,
        "the queries with the lowest average precision. Click one to see why.",
    ),
}


class RetrieveWorkspace(LazyView):
    def __init__(self, bench: Workbench, search: Search, bookmarks: Bookmarks) -> None:
        super().__init__(bench)
        self.search, selection = search, bench.selection
        self.card, self.rows = QueryCard(bench), ResultRows(bench, search)
        self.back = button(
            "‹", partial(selection.step, -1), "The previous query or mark (Backspace)."
        )
        self.forward = button(
            "›",
            search.step_forward,
            "The next query or mark, also of the chosen set (Shift+Backspace).",
        )
        self.random = button(
            "Random", search.ask_at_random, "A random item, or a query of the chosen set (R)."
        )
        self.query_input = QueryInput(self, bench)
        self.file = button(
            "", self.query_input.choose_file, "Query by a file. You can also drop or paste one."
        )
        self.words, self.bookmarks = WordsBox(bench, self.query_input), bookmarks
        self.bookmark = button(
            "☆", bookmarks.toggle, "Keep this query for a talk, or drop it (Ctrl+D)."
        )
        self.bookmark.setAccessibleName("Bookmark")
        bookmarks.changed.connect(
            lambda: self.bookmark.setText("★" if bookmarks.has_query else "☆")
        )
        self.rerank = check(
            "Re-rank",
            search.turn_reranking,
            "Re-rank fused spaces by diffusion (D). Switch it off to see its effect.",
        )
        self.rerank.setChecked(True)
        self.weights = button(
            "Weights…",
            lambda: WeightsDialog(self, bench).open(),
            "See and change what the fused space is made of.",
        )
        self.earlier = button("‹", partial(self.rows.turn, -1), "Earlier results (Page Up).")
        self.later = button("›", partial(self.rows.turn, 1), "Later results (Page Down).")
        self._page = label(role="muted")
        self.evidence = QTabWidget()
        self.evidence.addTab(Curves(bench, search, self.rows), "Precision and recall")
        self.evidence.addTab(QueryMaps(bench, search), "On the maps")
        for title, (find, reading) in _QUALITIES.items():
            self.evidence.addTab(Quality(bench, search, self.rows, find, reading), title)
        asking = self.back, self.forward, self.random, self.file, self.bookmark
        paging = self._page, self.earlier, self.later
        tools = row(*asking, None, self.rerank, self.weights, None, *paging, gap=GAP // 2)
        self._reading = hint_label()
        self.held = label(role="active", wrap=True)
        upper = panel(row(self.card, (self.rows, 1)))
        self._halves = split("retrieve", {upper: 8, self.evidence: 5}, vertical=True)
        self._usual: list[int] = []
        self.evidence.currentChanged.connect(self._make_room)
        above = tools, self.words, self._reading, self.held
        self.setLayout(column(*above, (self._halves, 1), gap=GAP // 2))
        keys = {
            "R": self.random,
            "D": self.rerank,
            "Backspace": self.back,
            "Shift+Backspace": self.forward,
            "PgUp": self.earlier,
            "PgDown": self.later,
        }
        for key, control in keys.items():
            QShortcut(key, self, control.click)
        QShortcut(QKeySequence.StandardKey.Paste, self, self.query_input.paste)
        self._order: list[str] = []
        self._labelled: bool | None = None
        selection.query_changed.connect(self.invalidate)
        selection.shown_changed.connect(self.invalidate)
        selection.paired.connect(self.invalidate)
        bench.questions.changed.connect(self.invalidate)
        bench.analysis.changed.connect(self._follow_ranking)
        self.rows.paged.connect(self._show_page)
        self._may_fuse = True
        bench.document.replaced.connect(self._allow_fusing)

    def _allow_fusing(self) -> None:
        self._may_fuse = True

    def refresh(self) -> None:
        selection, study = self.bench.selection, self.bench.study
        if study.fusion_waits and self._may_fuse:
            self._may_fuse = False  # so that it stays away after Cancel or Undo
            self.bench.edits.run("Fusing", lambda whole, p: Outcome(with_fused(whole, p), []))
        if selection.query is None:
            self.search.ask_first()
            return
        if self._labelled != (labelled := bool(study.collection.class_names)):
            self._labelled = labelled
            for tab in (0, 2, 3, 4):
                self.evidence.setTabVisible(tab, labelled)
            self.evidence.setCurrentIndex(0 if labelled else 1)
        self._order = self._names()
        self.rerank.setChecked(self.search.rerank)
        self.search.run()
        reading = f"{_READING} P plays it." if self.bench.display.plays else _READING
        self._reading.setText(reading if selection.shown else "Tick a space on the left.")
        self.card.show_query(selection.query)
        self._look_for_copies(selection.query)
        self.back.setEnabled(selection.can_step(-1))
        self.forward.setEnabled(selection.can_step(1) or bool(self.bench.questions.examples))
        self.rerank.setEnabled(any(space.fusion for space in selection.shown))
        self.rerank.setVisible(not (selection.query.is_typed and study.collection.takes_texts))
        medium = study.collection.medium
        self.file.setText(f"{medium.name.capitalize()} file…" if medium else "Vector file…")
        self.bench.pictures.prepare(study.collection)

    def _look_for_copies(self, query: Query) -> None:
        """Find copies of an outside query, and report them in place of the usage hint."""
        self._show_held(None)
        self.bench.tasks.cancel("held")
        if not query.item:
            work = partial(copies_of, self.bench.study, query)

            def done(matches: dict[int, Match]) -> None:
                if matches or not query.is_typed:  # nobody expects a copy of a question
                    self._show_held(matches)

            self.bench.compute("held", work, done, lambda _: None, lane="held")

    def _show_held(self, matches: dict[int, Match] | None) -> None:
        self._reading.setVisible(matches is None)
        self.held.setVisible(matches is not None)
        words = held_words(self.bench.study.collection, matches or {})
        styled(self.held, "active" if matches else "muted").setText(words)

    def _names(self) -> list[str]:
        return [space.name for space in self.search.spaces]

    def _follow_ranking(self) -> None:
        if self.bench.analysis.comparison and self._names() != self._order:
            self.invalidate()

    def _show_page(self) -> None:
        start, end = self.rows.start, min(self.rows.start + self.rows.across, self.rows.total)
        self._page.setText(f"{start + 1:,}–{end:,} of {self.rows.total:,}" if end else "No results")
        self.earlier.setEnabled(start > 0)
        self.later.setEnabled(end < self.rows.total)

    def _make_room(self, tab: int) -> None:
        """The tier image is square, and needs the height."""
        if self.evidence.tabText(tab) == "Tier image":
            self._usual = self._halves.sizes()
            self._halves.setSizes([sum(self._usual) // 4, 3 * sum(self._usual) // 4])
        elif self._usual:
            self._halves.setSizes(self._usual)
            self._usual = []

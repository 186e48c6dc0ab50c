"""One box to ask in, the query, and its results."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QHideEvent, QKeySequence, QResizeEvent, QShortcut, QShowEvent

from shapescope.core.duplicates.finding import copies_of
from shapescope.core.media.copies import Match
from shapescope.core.model.queries.query import Query
from shapescope.core.model.study import Outcome
from shapescope.core.present.tables.duplicate_tables import held_words
from shapescope.core.present.tokens import GAP
from shapescope.core.search.picture_search import takes_pictures
from shapescope.core.transforms.fuse.fusing import with_fused

from ..model.retrieval.search import Search
from ..model.workbench import Workbench
from ..widgets.change_slider import ChangeSlider
from ..widgets.controls import button, check, column, fold, label, panel, row, styled
from ..widgets.lazy_view import LazyView
from .curve_and_maps import CurveAndMaps
from .pad import Pad
from .query_card import QueryCard
from .query_input import QueryInput
from .rows import ResultRows
from .weights import WeightsDialog
from .words_box import WordsBox


class RetrieveWorkspace(LazyView):
    step_wanted = Signal()

    def __init__(self, bench: Workbench, search: Search) -> None:
        super().__init__(bench)
        self.search = search
        selection = bench.selection
        self.card = QueryCard(bench)
        self.rows = ResultRows(bench, search)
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
        self.pad = Pad(bench)
        self.draw = button("Draw", self.pad.toggle, "Find items by a sketch (W).")
        self.pad.toggled.connect(self._follow_pad)
        self.words = WordsBox(bench, self.query_input, self.pad)
        self.bookmark = button(
            "Add to the talk", self.step_wanted.emit, "Keep this view as a step (Ctrl+D)."
        )
        self.rerank = check(
            "Re-rank",
            search.toggle_reranking,
            "Re-rank fused spaces by diffusion (D). Switch it off to see its effect.",
        )
        self.rerank.setChecked(True)
        self.weights = button(
            "Weights…",
            lambda: WeightsDialog(self, bench).open(),
            "See and change what the fused space is made of.",
        )
        self.earlier = button("‹", partial(self.rows.turn_page, -1), "Earlier results (Page Up).")
        self.later = button("›", partial(self.rows.turn_page, 1), "Later results (Page Down).")
        self._page = label(role="muted")
        self.every = check("Every space")
        self.every.toggled.connect(self.rows.show_every)
        selection.paired.connect(lambda: self.every.setChecked(True))
        self.curve_and_maps = CurveAndMaps(bench, search)
        self.curve_and_maps.hide()
        self.explain = check(
            "Curve and maps", lambda: self.curve_and_maps.setVisible(self.explain.isChecked())
        )
        asking = self.file, self.bookmark, self.card.sized, self.words.qualifying
        tools = row(
            self.back,
            self.forward,
            *asking,
            None,
            self.explain,
            self.rerank,
            self.weights,
            gap=GAP // 2,
        )
        rarer = panel(column(tools, self.card.marks))
        self.more = fold("More", rarer)
        self.copies_note = label(role="active", wrap=True)
        self.slider = ChangeSlider(search.changes)
        first = row((self.words, 1), self.slider, self.random, self.draw, self.more, gap=GAP // 2)
        paging = row((self.card, 1), self.every, self._page, self.earlier, self.later)
        results = row(self.pad, (self.rows, 1))
        parts = first, rarer, paging, self.copies_note, (results, 1), self.curve_and_maps
        self.setLayout(column(*parts, gap=GAP // 2))
        keys = {
            "R": self.random,
            "D": self.rerank,
            "W": self.draw,
            "Backspace": self.back,
            "Shift+Backspace": self.forward,
            "PgUp": self.earlier,
            "PgDown": self.later,
        }
        for key, control in keys.items():
            QShortcut(key, self, control.click)
        QShortcut("X", self, search.changes.choose_next)
        QShortcut(",", self, partial(search.changes.nudge, -1))
        QShortcut(".", self, partial(search.changes.nudge, 1))
        QShortcut(QKeySequence.StandardKey.Paste, self, self.query_input.paste)
        self._order: list[str] = []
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

    def _follow_pad(self) -> None:
        """The pad takes the place of the controls that a sketch has no use for."""
        is_open = self.pad.is_open
        self.draw.setText("Close the pad" if is_open else "Draw")
        self.slider.setVisible(not is_open)
        self.random.setVisible(not is_open)
        if not is_open and self.isVisible():
            self.rows.setFocus()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.pad.setFixedWidth(self.width() * 42 // 100)

    def showEvent(self, event: QShowEvent) -> None:
        """Unless the user has chosen a space, `fused` answers here, and elsewhere the best."""
        self.invalidate()
        self.rows.setFocus()

    def hideEvent(self, event: QHideEvent) -> None:
        if comparison := self.bench.analysis.comparison:
            self.bench.selection.suggest_space(comparison.ranking.best)

    def refresh(self) -> None:
        selection, study = self.bench.selection, self.bench.study
        if study.fusion_waits and self._may_fuse:
            self._may_fuse = False  # so that it stays away after Cancel or Undo
            self.bench.edits.run("Fusing", lambda whole, p: Outcome(with_fused(whole, p), []))
        if selection.query is None:
            self.search.ask_first()
            return
        self._order = self._names()
        selection.suggest_space(next(iter(self._order), ""))
        self.every.setVisible(len(self._order) > 1)
        self.rerank.setChecked(self.search.rerank)
        self.search.run()
        self.card.show_query(selection.query)
        self._look_for_copies(selection.query)
        self.back.setEnabled(selection.can_step(-1))
        self.forward.setEnabled(selection.can_step(1) or bool(self.bench.questions.examples))
        self.rerank.setEnabled(any(space.fusion for space in selection.shown))
        has_spaces = selection.query.searches_spaces
        self.rerank.setVisible(has_spaces and not selection.query.is_question)
        self.weights.setVisible(has_spaces)
        self.explain.setVisible(has_spaces)
        self.curve_and_maps.setVisible(has_spaces and self.explain.isChecked())
        medium = study.collection.medium
        self.file.setText(f"{medium.name.capitalize()} file…" if medium else "Vector file…")
        self.draw.setVisible(takes_pictures(study.collection))
        self.bench.pictures.prepare(study.collection)

    def _look_for_copies(self, query: Query) -> None:
        """Find copies of an outside query, and report them."""
        self._show_copies(None)
        self.bench.tasks.cancel("held")
        if query.may_be_a_copy:
            work = partial(copies_of, self.bench.study, query)

            def done(matches: dict[int, Match] | None) -> None:
                if matches or not query.is_question:  # nobody expects a copy of a question
                    self._show_copies(matches)

            self.bench.compute("held", work, done, lambda _: None, lane="held")

    def _show_copies(self, matches: dict[int, Match] | None) -> None:
        self.copies_note.setVisible(matches is not None)
        words = held_words(self.bench.study.collection, matches or {})
        styled(self.copies_note, "active" if matches else "muted").setText(words)

    def _names(self) -> list[str]:
        return [space.name for space in self.search.spaces]

    def _follow_ranking(self) -> None:
        if self.bench.analysis.comparison and self._names() != self._order:
            self.invalidate()

    def _show_page(self) -> None:
        start, end = self.rows.start, min(self.rows.start + self.rows.across, self.rows.total)
        self._page.setText(f"{start + 1:,}–{end:,} of {self.rows.total:,}" if end else "")
        self.earlier.setEnabled(start > 0)
        self.later.setEnabled(end < self.rows.total)

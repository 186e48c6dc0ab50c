"""The current query's results in every shown space."""

from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QObject, Signal

from shapescope.core.arrays import IntArray
from shapescope.core.errors import ShapescopeError
from shapescope.core.media.mesh.mesh import Mesh
from shapescope.core.model.queries.answer import PIECE_INDEX, Answer
from shapescope.core.model.queries.query import Query
from shapescope.core.model.space import Space, with_reranking
from shapescope.core.model.study import FUSED, Study
from shapescope.core.present.scenes.piece_pictures import ShownPiece, shown_piece
from shapescope.core.present.scenes.viewer_items import query_words
from shapescope.core.progress import Progress
from shapescope.core.search.answering import answer
from shapescope.core.search.encoding import missing_models
from shapescope.core.search.known_answers import Known, look_up
from shapescope.core.search.pieces.index import has_piece_index, piece_index
from shapescope.core.search.queries.piece import PieceQuery
from shapescope.core.search.queries.words import WordsQuery

from ..tasks import in_window_words
from ..workbench import Workbench
from .query_changes import QueryChanges

_INDEXING = "The meshes are being indexed for pieces, which is done once. You can go on brushing."
_STOPPED = "The index of pieces is not finished. Ask again to go on with it."


class _Found(NamedTuple):
    query: Query
    answers: dict[str, Answer | str]
    words: frozenset[str] = frozenset()
    piece: ShownPiece | None = None


def _answer(study: Study, space: Space, query: Query, known: Known, feedback: bool) -> Answer | str:
    """Return the space's whole ranking, or the reason why it has none."""
    try:
        if missing_models(study, space, query, known.asked):
            return (
                "This space needs a model that is not here yet; "
                "update the study (Ctrl+R) to download it."
            )
        found = answer(study, query, space, known=known, feedback=feedback)
        if space.index and query.text and not len(found.rows):
            return "No text has any of these words."
        return found
    except ShapescopeError as error:
        return in_window_words(str(error), error)


def _piece_answer(
    study: Study, query: PieceQuery, whole: Mesh | None, waiting: str, progress: Progress
) -> _Found:
    """Search for the piece, or only draw it if `waiting` says why the index is not ready."""
    found: Answer | str = waiting
    places = shown = None
    try:
        if not waiting:
            known = look_up(study, query)
            found = answer(study, query, study.spaces[0], known=known, progress=progress)
            places = found.places
    except ShapescopeError as error:
        found = str(error)
    with suppress(ShapescopeError):  # the answer has the cause
        shown = shown_piece(study.collection, query, places, whole)
    return _Found(query, {PIECE_INDEX: found}, piece=shown)


def words_to_mark(study: Study, query: Query) -> frozenset[str]:
    try:
        return query_words(study.collection, query) if study.collection.shows_texts else frozenset()
    except ShapescopeError:  # its file is gone
        return frozenset()


class Search(QObject):
    """`answers` has each space's whole ranking, or the reason why it has none.

    `words` are those of a text query that are worth marking in its results, and `changes` change
    the query live. A `piece` has one answer, under `PIECE_INDEX`.
    """

    answered = Signal()

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench.tasks)
        self._bench = bench
        self.changes = QueryChanges(bench)
        self.rerank = True
        self._feedback = True
        self.query: Query | None = None
        self.answers: dict[str, Answer | str] = {}
        self.words: frozenset[str] = frozenset()
        self._direct: dict[Space, Space] = {}
        self.piece: ShownPiece | None = None
        self._outside_meshes: dict[Path | bytes, Mesh] = {}
        bench.document.changed.connect(self._forget)
        bench.document.replaced.connect(self._outside_meshes.clear)
        bench.tasks.stopped.connect(self._stopped)

    def _forget(self) -> None:
        self.query = None
        self.answers = {}
        self._direct = {}
        self.piece = None

    @property
    def _default(self) -> str:
        """The space that answers unless the user selects one: `fused`, or one that beats it."""
        comparison, query = self._bench.analysis.comparison, self._bench.selection.query
        rival = comparison and comparison.ranking.rival
        return rival.name if rival and query and query.wants_like_items else FUSED

    @property
    def spaces(self) -> list[Space]:
        """The spaces in order: a compared pair, the default, `fused`, then the rest by rank."""
        comparison = self._bench.analysis.comparison
        ranked = comparison.ranking.estimates if comparison else ()
        ranks = {name: rank for rank, name in enumerate(ranked)}
        pair = self._bench.selection.pair
        others = [space for space in self._bench.selection.shown if space.name not in pair]
        others.sort(
            key=lambda space: (
                space.name != self._default,
                space.name != FUSED,
                ranks.get(space.name, 0),
            )
        )
        shown = [*map(self._bench.study.space, pair), *others]
        if query := self._bench.selection.query:
            shown = query.distinct_spaces(self._bench.study, shown)
        for space in shown:
            if space.fusion and space.fusion.rerank != self.rerank and space not in self._direct:
                self._direct[space] = with_reranking(space, self.rerank)
        return [
            self._direct[s] if s.fusion and s.fusion.rerank != self.rerank else s for s in shown
        ]

    def _candidate_rows(self) -> IntArray:
        """The items of the first space that pass the filter, if any does."""
        rows = (self.spaces or self._bench.study.spaces)[0].rows
        kept = self._bench.study.collection.kept(rows)
        return kept if len(kept) else rows

    def ask_first(self) -> None:
        selection = self._bench.selection
        if selection.current is not None and not selection.is_example:
            selection.ask_by(selection.current)
        elif examples := self._bench.questions.examples:
            selection.ask(examples[0])
        else:
            selection.ask_by(int(self._candidate_rows()[0]))

    def ask_at_random(self) -> None:
        """Ask one of the chosen set's queries, or else by an item."""
        rng = np.random.default_rng()
        if examples := self._bench.questions.examples:
            self._bench.selection.ask(examples[rng.integers(len(examples))])
        else:
            self._bench.selection.ask_by(int(rng.choice(self._candidate_rows())))

    def step_forward(self) -> None:
        """Go forward through the earlier queries, and after them through the chosen set."""
        selection, examples = self._bench.selection, self._bench.questions.examples
        if selection.can_step(1) or not examples:
            selection.step(1)
            return
        present = selection.query.example if selection.query else None
        # Counted from the last of equal questions, as the first would lead back to it.
        place = max((n for n, each in enumerate(examples) if each == present), default=-1)
        selection.ask(examples[(place + 1) % len(examples)])

    def toggle_reranking(self) -> None:
        self.rerank = not self.rerank
        if query := self._bench.selection.query:
            self._bench.selection.ask(query)

    def use_feedback(self, is_used: bool) -> bool:
        """Say whether marks move the results. Return whether that starts the search again."""
        query, was_used = self._bench.selection.query, self._feedback
        self._feedback = is_used
        is_outdated = was_used != is_used and bool(query and (query.good or query.bad))
        if is_outdated:
            self.run()
        return is_outdated

    @property
    def rankings(self) -> dict[str, Answer]:
        """The answers of those spaces that have a ranking."""
        return {name: each for name, each in self.answers.items() if isinstance(each, Answer)}

    @property
    def is_piece(self) -> bool:
        return PIECE_INDEX in self.answers

    def title(self, name: str) -> str:
        """Return what to call the answer of that space, or of the piece index."""
        if self.is_piece:
            return self.piece.found.summary if self.piece and self.piece.found else "By a piece"
        if isinstance(self.query, WordsQuery) and self.query.is_by_name(self._bench.study):
            return "By name"
        is_direct = self._bench.study.space(name).fusion and not self.rerank
        return f"{name}, without re-ranking" if is_direct else name

    def run(self) -> None:
        study = self._bench.study
        spaces = self.spaces
        feedback = self._feedback
        query = self._bench.selection.query
        if query is None:
            return
        if isinstance(query, PieceQuery):
            self._run_piece("" if self.index_pieces() else _INDEXING)
            return

        def work(progress: Progress) -> _Found:
            answers: dict[str, Answer | str] = {}
            words, known = words_to_mark(study, query), look_up(study, query)
            for space in progress.over(spaces):
                answers[space.name] = _answer(study, space, query, known, feedback)
                if len(study.collection) > 5000:
                    so_far = _Found(query, dict(answers), words)
                    self._bench.tasks.deliver(progress, partial(self._take, so_far))
            return _Found(query, answers, words)

        title = "Describing the query" if query.source else ""
        self._bench.compute("search", work, self._take, lane="query", title=title)

    def ask_piece(self, query: PieceQuery, whole: Mesh) -> None:
        """Query by the piece. An outside mesh is kept, so that more of it can be brushed."""
        if not query.origin:
            self._outside_meshes[query.file] = whole
        self._bench.selection.ask(query)

    def index_pieces(self) -> bool:
        """Return whether the index is ready, and else build it in a job that outlasts queries."""
        study = self._bench.study
        if has_piece_index(study):
            return True
        if not self._bench.tasks.running("piece index"):
            self._bench.compute(
                "piece index",
                partial(piece_index, study),
                lambda _: self._run_piece(),
                self._run_piece,
                lane="pieces",
                title="Indexing the pieces",
            )
        return False

    def _stopped(self) -> None:
        if not has_piece_index(self._bench.study):
            self._run_piece(_STOPPED)

    def _run_piece(self, waiting: str = "") -> None:
        if isinstance(query := self._bench.selection.query, PieceQuery):
            whole = self._outside_meshes.get(query.file)
            work = partial(_piece_answer, self._bench.study, query, whole, waiting)
            self._bench.compute("search", work, self._take, lane="query")

    def _take(self, found: _Found) -> None:
        self.query, self.answers, self.words, self.piece = found
        self.answered.emit()

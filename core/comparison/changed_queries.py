"""The queries that gain and lose most when a space is replaced by one that was made from it."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..algorithms.distances.neighbours import shared_share
from ..arrays import FloatArray, IntArray, sample_rows
from ..evaluation.answer_measures import by_answers, measure
from ..evaluation.class_measures import ALL_QUERIES_LIMIT
from ..evaluation.cross_validation import folds, is_fitted, refit_excluding
from ..evaluation.intervals import student_margin
from ..evaluation.relevance import Relevance, by_classes, choose_basis
from ..evaluation.scoring import QUICK_QUERIES
from ..model.queries.answer import Answer
from ..model.queries.query import Query
from ..model.queries.query_set import QuerySet
from ..model.space import Space
from ..model.study import Study
from ..progress import SILENT, Progress
from ..search.engine import Batch, Results, mask_of, search
from ..search.known_answers import answer_rows
from ..search.queries.item import ItemQuery
from ..search.questions import search_set

NEAREST = 10
FIRST_TIER, NDCG, KEPT = "first tier", "nDCG@10", "neighbours kept"


@dataclass(frozen=True, eq=False)
class Task:
    """Some `queries` that search the collection's `rows`, and what they should find, if known.

    They are rows of items, or places in the set that is `asked`.
    """

    study: Study
    rows: IntArray
    queries: IntArray
    relevance: Relevance | None = None
    asked: QuerySet | None = None

    @property
    def measure(self) -> str:
        if self.relevance is None:
            return KEPT
        return NDCG if self.asked else FIRST_TIER

    @property
    def depth(self) -> int:
        """How many results the measure reads."""
        if self.relevance is None or self.asked:
            return NEAREST
        return max(NEAREST, int(self.relevance.counts.max()))

    def search(self, space: Space, progress: Progress = SILENT) -> Results:
        """Return each query's results. An item searches a refit of the space that never saw it."""
        study, depth = self.study, self.depth
        if self.asked:
            asked = self.asked.take(self.queries)
            return search_set(study.only(self.rows), space, asked, depth, progress)
        groups: list[IntArray] = [np.arange(len(self.queries))]
        if is_fitted(study, space):
            groups = folds(len(self.queries), len(space.rows))
        parts = []
        for group, part in progress.split(groups):
            refitted = refit_excluding(study, space, self.queries[group], part.quiet())
            mask = mask_of(self.rows, refitted)
            parts.append(search(refitted, Batch(self.queries[group]), depth, mask, part))
        order = np.argsort(np.concatenate(groups))
        return Results(*(np.vstack(each)[order] for each in zip(*parts)))

    def scores(self, found: IntArray, original: IntArray) -> FloatArray:
        """Return the measure of each query's ranked rows, given those in the `original` space."""
        if self.relevance is None:
            return shared_share(original[:, :NEAREST], found[:, :NEAREST])
        if self.asked:
            return measure(found, self.relevance)[:, 0]
        counts = self.relevance.counts
        within = np.arange(found.shape[1]) < counts[:, None]
        return ((self.relevance.of(found) > 0) & within).sum(axis=1) / counts


def task_for(
    study: Study, rows: IntArray, *, use_labels: bool = True, asked: QuerySet | None = None
) -> Task:
    """Return the queries by which a comparison scores spaces on those `rows`."""
    rows = study.collection.kept(rows)
    if asked:
        relevance = by_answers(study, asked, rows).relevance
        if len(relevance):
            return Task(study, rows, relevance.queries, relevance, asked)
        return Task(study, rows, np.arange(len(asked)), None, asked)
    limit = QUICK_QUERIES if len(rows) > ALL_QUERIES_LIMIT else len(rows)
    if choose_basis(study, rows, use_labels=use_labels) == "labels":
        relevance = by_classes(study.collection.classes, rows).sample(limit)
        return Task(study, rows, relevance.queries, relevance)
    return Task(study, rows, rows[sample_rows(len(rows), limit)])


class Example(NamedTuple):
    """One query's `answers` and `scores`, each before and after. `depth` results were graded."""

    title: str
    answers: tuple[Answer, Answer]
    scores: tuple[float, float]
    depth: int

    def page(self, count: int) -> slice:
        """Return the first `count` ranks if they show the change, and else those that do best."""
        depth = min(self.depth, *(len(answer.rows) for answer in self.answers))
        if depth <= count:
            return slice(0, count)
        before, after = (answer.hits[:depth].astype(int) for answer in self.answers)
        gains = np.convolve(after - before, np.ones(count), "valid")
        gains *= np.sign(self.scores[1] - self.scores[0])
        start = 0 if gains[0] > 0 else int(gains.argmax())
        return slice(start, start + count)


@dataclass(frozen=True, eq=False)
class Changes:
    """The `results` of a `task` in two `spaces`, and each query's score `before` and `after`.

    Without labels or answers, a score is the share of the first space's results that is kept.
    Nothing then says whether a change helps.
    """

    task: Task
    spaces: tuple[Space, Space]
    results: tuple[Results, Results]
    before: FloatArray
    after: FloatArray

    @classmethod
    def of(
        cls, task: Task, spaces: tuple[Space, Space], results: tuple[Results, Results]
    ) -> "Changes":
        before, after = (task.scores(each.rows, results[0].rows) for each in results)
        return cls(task, spaces, results, before, after)

    @property
    def is_graded(self) -> bool:
        return self.task.relevance is not None

    @property
    def gains(self) -> FloatArray:
        return np.round(self.after - self.before, 9)

    @property
    def margin(self) -> float:
        """Half the width of the 95% interval of the mean gain."""
        return student_margin(self.gains)

    def most(self, sign: int) -> IntArray:
        """Return the numbers of the queries that gained (1) or lost (-1), the most first."""
        gains = sign * self.gains
        order = np.argsort(-gains, kind="stable")
        return order[gains[order] > 0]

    def example(self, number: int) -> Example:
        """Return the very results by which that query was scored."""
        task, collection = self.task, self.task.study.collection
        place, known = int(task.queries[number]), frozenset[int]()
        query: Query
        if asked := task.asked:
            query, title = asked.queries[asked.ids[place]], asked.title(asked.ids[place])
            known = answer_rows(task.study, asked, place)
        else:
            query, title = ItemQuery(collection.ids[place]), collection.name(place)
            if self.is_graded:
                title = f"{title} ({query.label(collection)})"
        before, after = (
            Answer(task.study, query, space, *results.of(number), known=known)
            for space, results in zip(self.spaces, self.results)
        )
        scores = float(self.before[number]), float(self.after[number])
        depth = 0
        if task.relevance is not None:
            depth = NEAREST if asked else int(task.relevance.counts[number])
        return Example(title, (before, after), scores, depth)


def changed_queries(
    study: Study,
    parent: Space,
    child: Space,
    *,
    use_labels: bool = True,
    asked: QuerySet | None = None,
    progress: Progress = SILENT,
) -> Changes:
    """Return how each item, or each query that is `asked`, fares in `child` and in `parent`."""
    task = task_for(study, study.shared_rows([parent, child]), use_labels=use_labels, asked=asked)
    before = task.search(parent, progress.part(0, 0.2))
    return Changes.of(task, (parent, child), (before, task.search(child, progress.part(0.2, 1))))

"""Two spaces against each other: where they differ, and which is right there."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..algorithms.distances.neighbours import shared_share
from ..arrays import FloatArray, IntArray, sample_rows
from ..errors import ShapescopeError
from ..evaluation.answer_measures import by_answers, measure
from ..evaluation.class_measures import ALL_QUERIES_LIMIT, MEASURES
from ..evaluation.intervals import student_margin
from ..evaluation.relevance import NO_QUERIES, choose_queries
from ..evaluation.scoring import QUICK_QUERIES, score
from ..evaluation.verdict.estimating import ESTIMATE_ROWS, neighbourhoods_of
from ..model.collection import Collection, usable_queries
from ..model.columns import MISSING, Column
from ..model.queries.query_set import QuerySet
from ..model.space import Space
from ..model.study import Study
from ..progress import SILENT, Progress
from ..search.questions import search_set
from ..wording import counted, listed

_FIRST_TIER = MEASURES.index("first_tier")


class Lead(NamedTuple):
    """The first tiers of two spaces on one group of queries.

    `group` names it and `queries` counts them. `first` and `second` are the spaces' mean first
    tiers, and `low` and `high` bound the 95% interval of `first` less `second`.
    """

    group: str
    queries: int
    first: float
    second: float
    low: float
    high: float


@dataclass(frozen=True, eq=False)
class HeadToHead:
    """A comparison of two spaces, query by query.

    `agreement` is the share of nearest neighbours that the spaces `first` and `second` have in
    common. `disputed` lists the collection's rows, from the one on which they differ most. Given
    labels or a grouping column `by`, `overall` is the `Lead` on all queries, and `leads` has one
    for each group, from the best for `first` down. For a query set that was `asked`, `disputed`
    has places in it, and `leads` has the nDCG@10 of each query on which the two differ.
    """

    first: Space
    second: Space
    agreement: float
    disputed: IntArray
    by: Column | None = None
    overall: Lead | None = None
    leads: tuple[Lead, ...] = ()
    asked: QuerySet | None = None

    def winner(self, lead: Lead) -> str:
        """Return the name of the space that leads significantly, or "" if neither does."""
        return self.first.name if lead.low > 0 else self.second.name if lead.high < 0 else ""

    def disputed_in(self, group: str) -> IntArray:
        if not self.by or group not in self.by.categories[0]:
            return self.disputed[:0]
        names, codes = self.by.categories
        return self.disputed[codes[self.disputed] == names.index(group)]

    @property
    def summary(self) -> str:
        pair = f"{self.first.name} and {self.second.name}"
        overlap = f"{pair} share {self.agreement:.0%} of their neighbours."
        if self.asked:
            overlap = f"{pair} share {self.agreement:.0%} of their first ten results."
        if not (lead := self.overall):
            return overlap
        won = [self.winner(each) for each in self.leads]
        if not self.by:
            return (
                f"{overlap} nDCG@10 is {lead.first:.0%} against {lead.second:.0%}"
                f"{'' if self.winner(lead) else ', too close to call'}. {self.first.name} wins "
                f"{counted(won.count(self.first.name), 'query')}, {self.second.name} "
                f"{won.count(self.second.name)}, and {lead.queries - len(won)} are tied."
            )
        return (
            f"{overlap} First tier is {lead.first:.0%} against {lead.second:.0%}"
            f"{'' if self.winner(lead) else ', too close to call'}. By {self.by.name}, "
            f"{self.first.name} wins {won.count(self.first.name)}, {self.second.name} "
            f"{won.count(self.second.name)}, and {won.count('')} are open."
        )


def head_to_head(
    study: Study,
    first: str,
    second: str,
    by: str | None = None,
    progress: Progress = SILENT,
    *,
    queries: str | None = None,
) -> HeadToHead:
    """Compare two spaces query by query, and return where each is better.

    `first` and `second` name spaces of `study`. Queries are grouped by the column `by`, or by
    their class if it is None. `queries` names a query set to take in the place of the items.
    """
    collection, pair = study.collection, [study.space(first), study.space(second)]
    if first == second:
        raise ShapescopeError("Name two different spaces.")
    shared = study.shared_rows(pair)
    if by and queries not in (None, NO_QUERIES):
        raise ShapescopeError("A query set has no columns to group by; give one or the other.")
    if not by and (asked := choose_queries(study, queries)):
        return _on_queries(study, pair, asked, shared, progress)
    rows = shared[sample_rows(len(shared), ESTIMATE_ROWS)]
    near = [neighbourhoods_of(space, rows).near for space in progress.part(0, 0.3).over(pair)]
    agreement, column = shared_share(*near), _grouping(collection, by)
    differences, leads = np.zeros(len(collection)), []
    if column and (scored := _first_tiers(study, pair, shared, column, progress.part(0.3, 1))):
        asking, (ours, theirs) = scored
        differences[asking] = np.abs(ours - theirs)
        names, codes = column.categories[0], column.categories[1][asking]
        leads = [paired_lead("all", ours, theirs)] + [
            paired_lead(names[code], ours[codes == code], theirs[codes == code])
            for code in np.unique(codes[codes != MISSING])
        ]
    return HeadToHead(
        first=pair[0],
        second=pair[1],
        agreement=float(agreement.mean()),
        disputed=rows[np.argsort(agreement - differences[rows], kind="stable")],
        by=column,
        overall=leads[0] if leads else None,
        leads=tuple(sorted(leads[1:], key=lambda lead: lead.second - lead.first)),
    )


def _on_queries(
    study: Study, pair: list[Space], asked: QuerySet, rows: IntArray, progress: Progress
) -> HeadToHead:
    view = study.only(rows)
    ours, theirs = (search_set(view, s, asked, 10, part).rows for s, part in progress.split(pair))
    agreement, differences = shared_share(ours, theirs), np.zeros(len(asked))
    relevance, overall, leads = by_answers(study, asked, rows).relevance, None, []
    if len(relevance):
        a, b = (measure(each[relevance.queries], relevance)[:, 0] for each in (ours, theirs))
        overall, differences[relevance.queries] = paired_lead("all", a, b), np.abs(a - b)
        for place, first, second in zip(relevance.queries, a.tolist(), b.tolist()):
            if lead := round(first - second, 9):
                leads.append(Lead(asked.ids[place], 1, first, second, lead, lead))
    return HeadToHead(
        first=pair[0],
        second=pair[1],
        agreement=float(agreement.mean()),
        disputed=np.argsort(agreement - 2 * differences, kind="stable"),
        overall=overall,
        leads=tuple(sorted(leads, key=lambda each: -each.low)),
        asked=asked,
    )


def _grouping(collection: Collection, by: str | None) -> Column | None:
    if by is None:
        return collection.label_column
    if (column := collection.column(by)).name not in collection.label_sets:
        raise ShapescopeError(
            f"The column '{column.name}' does not sort the items into groups; choose from "
            f"{listed(collection.label_sets, 12) or 'none so far'}."
        )
    return column


def _first_tiers(
    study: Study, spaces: list[Space], rows: IntArray, column: Column, progress: Progress
) -> tuple[IntArray, list[FloatArray]] | None:
    """Return the queries and each space's first tiers, by the labels or else by `column`."""
    classes = (study.collection.label_column or column).categories[1]
    if not len(usable_queries(classes[rows])):
        return None
    limit = 5 * QUICK_QUERIES if len(rows) > ALL_QUERIES_LIMIT else None
    found = [
        score(study, space, rows, queries=limit, classes=classes, progress=part)
        for space, part in progress.split(spaces)
    ]
    return found[0].queries, [each.values[:, _FIRST_TIER] for each in found]


def paired_lead(group: str, ours: FloatArray, theirs: FloatArray) -> Lead:
    """Return the lead with its interval from Student's t, since many groups are small."""
    leads = ours - theirs
    half = student_margin(leads)
    low, high = np.clip([leads.mean() - half, leads.mean() + half], -1, 1).tolist()
    return Lead(group, len(leads), float(ours.mean()), float(theirs.mean()), low, high)


@dataclass(frozen=True, eq=False)
class ClassScores:
    """The mean first tier (C, S) of each class in each space, from the best class down."""

    classes: list[str]
    spaces: list[str]
    tiers: FloatArray


def class_scores(study: Study, names: list[str], progress: Progress = SILENT) -> ClassScores | None:
    collection, spaces = study.collection, study.chosen(names)
    column = collection.label_column
    scored = column and _first_tiers(study, spaces, study.shared_rows(spaces), column, progress)
    if not scored:
        return None
    codes, places = np.unique(collection.classes[scored[0]], return_inverse=True)
    tiers = np.column_stack([np.bincount(places, each) / np.bincount(places) for each in scored[1]])
    order = np.argsort(-tiers.mean(axis=1), kind="stable")
    return ClassScores([collection.class_names[code] for code in codes[order]], names, tiers[order])

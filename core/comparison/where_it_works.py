"""Where on its map each space scores well, and in which groups of items one beats another."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..algorithms.som.regions import commonest, pieces
from ..arrays import FloatArray, IntArray
from ..mapping.atlas import explore
from ..mapping.maps import SpaceMap
from ..model.queries.answer import Answer
from ..model.queries.query import Query
from ..model.study import Study
from ..progress import SILENT, Progress
from ..search.answering import answer
from ..search.known_answers import look_up
from ..search.queries.item import ItemQuery
from ..wording import listed
from .comparing import Comparison
from .head_to_head import Lead, paired_lead
from .query_scores import QueryScores, query_scores

_ENDS = 0.1, 0.9  # the quantiles of the cells' scores that the weakest and strongest colour show
_LEAST_SPAN = 0.5  # of the top score; a narrower scale would make small differences look large
_REGION_REACH = 2.3  # in cells; a weak space loses nearly everywhere
_FEWEST_QUERIES = 3  # in a group that is named
_LEAST_LEAD = 0.03  # a smaller one is not worth a word, however sure


class CellScores(NamedTuple):
    """For each cell: the `counts` of its queries, their `means`, and its items' commonest group."""

    counts: IntArray
    means: FloatArray
    groups: IntArray


@dataclass(frozen=True, eq=False)
class WhereItWorks:
    """The `scores` of a comparison, with the groups and the scale that all its maps share.

    Item `rows[i]` is in the group `codes[i]`, or -1. The groups, of those `names`, are the classes
    if labels decide, and else the regions of the `leader`'s map. `turns` is each group's hue as a
    share of the circle, by its place on that map. Colours span the scores from `low` to `high`.
    """

    scores: QueryScores
    leader: str
    rows: IntArray
    codes: IntArray
    names: list[str]
    turns: FloatArray
    low: float
    high: float

    def cells(self, trained: SpaceMap, name: str, less: str = "") -> CellScores:
        """Return the scores of the space `name` on its map, `less` those of another."""
        values = self.scores.values[name] - (self.scores.values[less] if less else 0)
        counts, means = _cell_means(trained, self.scores.rows, values)
        return CellScores(counts, means, commonest(trained.som, self.codes)[0])

    def rows_of(self, group: str) -> IntArray:
        codes = [code for code, name in enumerate(self.names) if name == group]
        return self.rows[np.isin(self.codes, codes)]

    def groups_of(self, rows: IntArray) -> str:
        """Return the names of those items' groups, from the commonest down."""
        counts = np.bincount(self.codes[self.rows.searchsorted(rows)] + 1)[1:]
        codes = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
        return listed([self.names[code] for code in codes], 3)

    def leads(self, name: str, other: str) -> list[Lead]:
        """Return how `name` does against `other` in each group, from its largest lead down."""
        codes = self.codes[self.rows.searchsorted(self.scores.rows)]
        ours, theirs = self.scores.values[name], self.scores.values[other]
        leads = [
            paired_lead(self.names[code], ours[codes == code], theirs[codes == code])
            for code in np.flatnonzero(np.bincount(codes + 1)[1:] >= _FEWEST_QUERIES)
        ]
        return sorted(leads, key=lambda lead: lead.second - lead.first)

    def wins(self, name: str, other: str) -> list[Lead]:
        """Return the groups in which `name` is ahead of `other` beyond chance."""
        leads = self.leads(name, other)
        return [each for each in leads if each.low > 0 and each.first - each.second >= _LEAST_LEAD]

    def losing_region(self, trained: SpaceMap, name: str, other: str, cell: int) -> IntArray:
        """Return the cell with those round it in which `name` loses too, and clearly.

        It is alone if `name` does not lose there.
        """
        means = self.cells(trained, name, other).means
        is_losing = means <= min(means[cell] / 2, -_LEAST_LEAD)
        positions = trained.som.grid.positions
        is_losing &= np.linalg.norm(positions - positions[cell], axis=1) <= _REGION_REACH
        regions = pieces(trained.som.grid, np.where(is_losing, 0, -1))
        return next((cells for cells in regions if cell in cells), np.array([cell]))

    def typical_row(self, names: list[str]) -> int | None:
        """Return the item whose query scores most nearly as those spaces do on average."""
        scored = [self.scores.values[name] for name in names if name in self.scores.values]
        if not (scored and len(self.scores.rows)):
            return None
        return int(self.scores.rows[np.argmin(sum(np.square(v - v.mean()) for v in scored))])

    def results(self, study: Study, row: int, names: list[str], count: int) -> list[Answer]:
        """Return each space's results for the query that lies where that item does.

        Of several, it is the one on which the last space is furthest behind the first.
        """
        query: Query = ItemQuery(study.collection.ids[row])
        if len(numbers := np.flatnonzero(self.scores.rows == row)):
            first, last = (self.scores.values.get(names[place]) for place in (0, -1))
            worst = 0 if first is None or last is None else (last - first)[numbers].argmin()
            query = self.scores.query(study, int(numbers[worst]))
        known = look_up(study, query)
        return [answer(study, query, study.space(name), count, known=known) for name in names]

    def worst_first(self, rows: IntArray, name: str, less: str = "") -> IntArray:
        """Return those items from the lowest score or lead up. Unscored ones come last."""
        if not {name, less or name} <= self.scores.values.keys():
            return rows
        values = self.scores.values[name] - (self.scores.values[less] if less else 0)
        by_row = np.full(self.rows[-1] + 1, np.inf)
        np.minimum.at(by_row, self.scores.rows, values)
        return rows[np.argsort(by_row[rows], kind="stable")]


def _cell_means(
    trained: SpaceMap, rows: IntArray, values: FloatArray
) -> tuple[IntArray, FloatArray]:
    cells, size = trained.som.cells[trained.rows.searchsorted(rows)], trained.som.grid.size
    counts = np.bincount(cells, minlength=size)
    return counts, np.bincount(cells, values, size) / np.maximum(counts, 1)


def where_it_works(
    study: Study, comparison: Comparison, progress: Progress = SILENT
) -> WhereItWorks:
    """It needs only the leader's map. Labels are read only if they decide the verdict."""
    ranking = comparison.ranking
    scores = query_scores(study, ranking, progress.part(0, 0.8))
    trained = comparison.maps[ranking.best]
    by = study.collection.labels if ranking.tiers else None
    groups = explore(
        study, study.space(ranking.best), trained, by, progress.quiet(), by_network=False
    )
    singles = [name for name in scores.values if name not in ranking.fusions] or [ranking.best]
    filled = []
    for name in singles:
        counts, means = _cell_means(trained, scores.rows, scores.values[name])
        filled.append(means[counts > 0] if counts.any() else np.zeros(1))
    high = float(np.clip(max(np.quantile(each, _ENDS[1]) for each in filled), 0.01, 1))
    low = min(float(np.quantile(each, _ENDS[0])) for each in filled)
    return WhereItWorks(
        scores=scores,
        leader=ranking.best,
        rows=trained.rows,
        codes=groups.codes,
        names=groups.names,
        turns=_turns(trained, groups.codes, len(groups.names)),
        low=max(0.0, min(low, (1 - _LEAST_SPAN) * high)),
        high=high,
    )


def _turns(trained: SpaceMap, codes: IntArray, count: int) -> FloatArray:
    """Return evenly spread hues, in the order in which the groups lie round the map's middle."""
    positions, known = trained.som.grid.positions, codes >= 0
    offsets = (positions - positions.mean(axis=0))[trained.som.cells[known]]
    x, y = (np.bincount(codes[known], offsets[:, axis], count) for axis in (0, 1))
    return np.argsort(np.argsort(np.arctan2(y, x), kind="stable")) / count

"""The items that a page holds, and their results in each space."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...arrays import IntArray, sample_rows
from ...mapping.maps import SpaceMap
from ...model.space import Space
from ...model.study import Study
from ...parallel import spread
from ...progress import Progress
from ...search.engine import NO_RESULT, Batch, search
from ..captions import tally_words

RESULTS = 6  # for each item and space, as beside the window's maps
_MOST_QUERIES = 400  # of a sample; their results fill a page long before


class Found(NamedTuple):
    """A query's results, and for each a letter in `grades`: "h" hit, "m" miss or "-"."""

    rows: list[int]
    grades: str
    tally: str


@dataclass(frozen=True)
class Held:
    """The `rows` that a page holds, and by space and row the `results` of its `queries`."""

    rows: list[int]
    queries: list[int]
    results: dict[str, dict[int, Found]]


def _results(study: Study, space: Space, rows: IntArray, progress: Progress) -> dict[int, Found]:
    """Return what an `Answer` to each of the `rows` holds. One batch is many times quicker."""
    collection = study.collection
    rows, classes = rows[space.places(rows) >= 0], collection.classes
    found = search(space, Batch(rows), RESULTS, collection.mask, progress).rows
    sizes = np.bincount(classes[collection.kept(space.rows)] + 1, minlength=classes.max() + 2)
    classmates = np.where(classes[rows] >= 0, sizes[classes[rows] + 1] - 1, 0)
    is_found = found != NO_RESULT
    hits = is_found & (classes[found] == classes[rows, None]) & (classmates[:, None] > 0)
    is_complete = hits.cumsum(axis=1) >= classmates[:, None]
    grades = np.select([hits, is_complete], ["h", "-"], "m")
    return {
        row: Found(results[:count], "".join(letters[:count]), tally_words(right, min(count, mates)))
        for row, results, letters, count, right, mates in zip(
            rows.tolist(),
            found.tolist(),
            grades.tolist(),
            is_found.sum(axis=1).tolist(),
            hits.sum(axis=1).tolist(),
            classmates.tolist(),
        )
    }


def all_results(study: Study, spaces: Sequence[Space], rows: IntArray, progress: Progress) -> Held:
    """Return the results of each of the `rows`, as if the page held all items."""
    found = spread(lambda space: _results(study, space, rows, progress.quiet()), spaces, progress)
    return Held(rows.tolist(), rows.tolist(), {s.name: each for s, each in zip(spaces, found)})


def across_the_map(trained: SpaceMap) -> IntArray:
    """Return rows to sample in turn: one from each cell, then a second from each, and so on."""
    drawn = np.random.default_rng(0).permutation(sample_rows(len(trained.rows), 50 * _MOST_QUERIES))
    cells = trained.som.cells[drawn]
    order = np.argsort(cells, kind="stable")
    turns = np.empty(len(drawn), np.int64)
    turns[order] = np.arange(len(drawn)) - cells[order].searchsorted(cells[order])
    return trained.rows[drawn[np.argsort(turns, kind="stable")[:_MOST_QUERIES]]]


def within(found: Held, most: int, shown: Sequence[int]) -> Held:
    """Return the first queries that fit in `most` items with all their results.

    The items that are `shown` elsewhere on the page are held in any case.
    """
    rows, queries = dict.fromkeys(shown[:most]), []
    for query in found.queries:
        results = (each[query].rows for each in found.results.values() if query in each)
        new = {query}.union(*results) - rows.keys()
        if len(rows) + len(new) <= most:
            rows |= dict.fromkeys(new)
            queries.append(query)
    kept = {
        name: {query: each[query] for query in queries if query in each}
        for name, each in found.results.items()
    }
    return Held(sorted(rows), queries, kept)

"""The ranks of pairs of items in several spaces: a sample of all, and those that were judged."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial

import numpy as np

from ..algorithms.distances.pairwise import smallest
from ..algorithms.preference.forecast import Pairs
from ..algorithms.preference.preference import Answers
from ..arrays import FloatArray, IntArray, blocks, sample_rows
from ..memo import Memo, rows_key
from ..model.space import Space
from ..model.study import Study
from ..progress import SILENT, Progress
from .relevance import judged_among

QUERIES = 300
_SURE_RANKS = 4  # pairs up to this rank are always sampled
_NEAR = 500  # an anchor is ranked against this many of the query's neighbours,
_FAR = 1000  # and a sample of this many other items
_MOST_CHAINED = 12
_samples: Memo[Pairs] = Memo(4)
_screens: Memo[FloatArray] = Memo(20_000)


def _distances(space: Space, queries: IntArray, rows: IntArray) -> FloatArray:
    """Return the distances from `queries` to `rows`. A query's distance to itself is infinite."""
    space.prepare()
    found = space.distances_from(space.places(queries))
    if len(rows) < len(space.rows):
        found = found[:, space.places(rows)]
    found[np.arange(len(queries)), np.searchsorted(rows, queries)] = np.inf
    return found


def _ranks(ordered: FloatArray, values: FloatArray) -> FloatArray:
    """Return the ranks of `values` in `ordered`, from 1. Ties get their mean rank."""
    return (ordered.searchsorted(values) + ordered.searchsorted(values, "right") + 1) / 2


def sample_pairs(spaces: Sequence[Space], rows: IntArray, progress: Progress = SILENT) -> Pairs:
    """Return a weighted sample of query-item pairs, in which near items are likelier."""

    def compute() -> Pairs:
        queries, rng, parts = rows[sample_rows(len(rows), QUERIES)], np.random.default_rng(0), []
        sure = _SURE_RANKS * max(1, 6 / len(spaces), QUERIES / len(queries))
        for block in blocks(len(queries), len(rows) * len(spaces) // 8, progress):
            found = np.stack([_distances(space, queries[block], rows) for space in spaces], axis=1)
            for query, distances in zip(queries[block], found):
                ordered = np.sort(distances)
                reach = np.minimum(sure / (1 - rng.random(len(rows))), len(rows) - 1).astype(int)
                taken = np.flatnonzero((distances < ordered[:, reach]).any(axis=0))
                ranks = np.array([*map(_ranks, ordered, distances[:, taken])], np.float32).T
                weights = np.maximum(1, ranks.min(axis=1) / np.float32(sure))
                parts.append((np.full(len(taken), query), rows[taken], ranks, weights))
        return Pairs(*map(np.concatenate, zip(*parts)))

    return _samples.get((*(space.key for space in spaces), rows_key(rows)), compute)


def judged_pairs(
    study: Study, spaces: Sequence[Space], rows: IntArray, progress: Progress = SILENT
) -> Answers:
    """Return the judgements among `rows`, and the pairs that follow from them.

    Items that are alike to one query are alike to each other, and unlike its unlike ones.
    """
    screens: dict[int, dict[int, bool]] = defaultdict(dict)
    for first, second, is_alike in judged_among(study, rows):
        screens[first][second] = is_alike
    empty = np.empty(0, bool)
    parts = [(np.empty((0, len(spaces)), np.float32), empty, np.empty(0, int), empty)]
    among = rows_key(rows) if screens else b""
    for query, answers in progress.over(screens.items()):
        items, alike = np.array([*answers]), np.array([*answers.values()])
        anchors = items[alike][:_MOST_CHAINED]
        key = (among, query, items.tobytes(), anchors.tobytes())
        rank = partial(_screen, rows=rows, query=query, items=items, anchors=anchors)
        ranks = np.stack([_screens.get((s.key, *key), partial(rank, s)) for s in spaces], axis=-1)
        anchor, item = np.nonzero(np.array([query, *anchors])[:, None] != items)
        parts.append((ranks[anchor, item], alike[item], np.full(len(item), query), anchor > 0))
    return Answers(*map(np.concatenate, zip(*parts)))


def _screen(
    space: Space, rows: IntArray, query: int, items: IntArray, anchors: IntArray
) -> FloatArray:
    """Return the ranks (1 + A, I) of `items` from the query and from each of the `anchors`.

    In a large collection, an anchor is ranked against the query's neighbours and a sample of the
    rest, which spares a search for each.
    """
    from_query = _distances(space, np.array([query]), rows)
    ranks = [_ranks(np.sort(from_query[0]), from_query[0, rows.searchsorted(items)])]
    if len(anchors):
        near = np.union1d(rows[smallest(from_query, min(_NEAR, len(rows)))[0]], [query, *items])
        others = np.union1d(near, rows[sample_rows(len(rows), _FAR)])
        far = ~np.isin(others, near)
        counts = np.where(far, (len(rows) - len(near)) / max(far.sum(), 1), 1)
        found = space.distances_from(space.places(anchors), space.places(others))
        for anchor, distances in zip(anchors, found):
            distances[others == anchor] = np.inf
            theirs = distances[others.searchsorted(items), None]
            ranks.append(((distances < theirs) + 0.5 * (distances == theirs)) @ counts + 0.5)
    return np.array(ranks, np.float32)

"""Exact nearest neighbours for many queries, at the speed of a matrix product.

Products round differently from `distances`, so they only draw up a shortlist, which is then
measured exactly. A query is `sure` if rounding cannot have kept a better item off that list.
"""

import numpy as np

from ...arrays import BoolArray, FloatArray, IntArray
from ...kernels import kernel
from ...parallel import cores, spread
from ...progress import Progress
from .pairwise import distances, frozen, ranking

MOST_RESULTS = 200  # longer lists are sorted more quickly than they are kept up by insertion
_SPARE = 8  # places on the shortlist beyond k; with fewer, more queries are unsure
_QUERIES, _POINTS = 512, 2048  # a tile of products that stays in the processor's cache


def top_k(
    queries: FloatArray,
    points: FloatArray,
    metric: str,
    k: int,
    allowed: BoolArray,
    own: IntArray | None,
    progress: Progress,
) -> tuple[IntArray, FloatArray, BoolArray]:
    """Places (Q, k) among the `allowed` points but a query's `own`, distances, and `sure` (Q,)."""
    own = np.full(len(queries), -1) if own is None else own
    if metric == "cosine":
        offsets, longest = np.zeros(len(points), np.float32), 1.0
    else:
        offsets = np.einsum("ij,ij->i", points, points) / 2
        longest = 2 * float(offsets.max())
    offsets[~allowed] = np.inf

    def answer(block: slice) -> tuple[IntArray, FloatArray, BoolArray]:
        asked = queries[block]
        scores = np.full((len(asked), k + _SPARE), np.inf, np.float32)
        places = np.zeros(scores.shape, np.int64)
        tile = np.empty(len(asked) * _POINTS, np.float32)
        with np.errstate(over="ignore", invalid="ignore"):  # such a query ends up unsure
            for start in range(0, len(points), _POINTS):
                progress.check()
                part = points[start : start + _POINTS]
                products = tile[: len(asked) * len(part)].reshape(len(asked), len(part))
                np.matmul(asked, part.T, out=products)
                _shortlist(products, frozen(offsets[start:]), start, own[block], scores, places)
            error = points.shape[1] * np.finfo(np.float32).eps
            error *= np.einsum("ij,ij->i", asked, asked) + longest
            sure = (scores[:, -1] - scores[:, k - 1] > error) & np.isfinite(scores[:, -1])
        places.sort(axis=1)
        exact = np.vstack([distances(q[None], points[p], metric) for q, p in zip(asked, places)])
        best = ranking(exact)[:, :k]
        return np.take_along_axis(places, best, 1), np.take_along_axis(exact, best, 1), sure

    step = min(_QUERIES, -(-len(queries) // cores()))
    parts = spread(answer, [slice(i, i + step) for i in range(0, len(queries), step)], progress)
    places, found, sure = map(np.concatenate, zip(*parts))
    return places, found, sure


@kernel()
def _shortlist(
    products: FloatArray,
    offsets: FloatArray,
    start: int,
    own: IntArray,
    scores: FloatArray,
    places: IntArray,
) -> None:
    """Insert each `offset - product` that is low enough into its query's sorted `scores`."""
    last, width = scores.shape[1] - 1, products.shape[1]
    for query in range(len(products)):
        row, worst = products[query], scores[query, last]
        for first in range(0, width, 64):
            end, better = min(first + 64, width), np.int32(0)
            for i in range(np.uint64(first), np.uint64(end)):  # without a branch, this vectorises
                better |= np.int32(offsets[i] - row[i] < worst)
            for i in range(first, end if better else first):
                score, place = offsets[i] - row[i], last
                if score < worst and start + i != own[query]:
                    while place > 0 and scores[query, place - 1] > score:
                        scores[query, place] = scores[query, place - 1]
                        places[query, place] = places[query, place - 1]
                        place -= 1
                    scores[query, place], places[query, place] = score, start + i
                    worst = scores[query, last]

"""Several spaces as one: weighted, locally scaled distances, re-ranked by diffusion."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import numpy as np

from ...arrays import FloatArray, IntArray, blocks, sample_rows, stack_rows, unit_rows
from ...kernels import kernel
from ...parallel import spread, spread_lazily
from ...progress import SILENT, Progress
from ..distances.cohesion import triangles
from ..distances.graph import affinities
from ..distances.metric import Metric
from ..distances.neighbours import approximate_nearest, squared_distances
from ..distances.outliers import zero_rows
from ..distances.pairwise import frozen, neighbour_lists, smallest
from ..manifold.linear import Linear, fit_linear
from .diffusion import Profiles, diffuse

_DIMENSIONS = 128
_EVEN_AXES = 25  # variance that is already spread over more axes is whitened less
_WHITENING, _UNSCALED_WHITENING = 0.4, 0.6  # higher brings out minor axes, and their noise
_ANCHORS = 2000
_SCALE_NEIGHBOURS, _CANDIDATES = 20, 40
_CLOSEST = 5
_STARTS = 10  # the nearest items from which an outside query diffuses
_DIRECT_SHARE = 0.05  # higher trusts the direct distance more, and diffusion less
_LEAST_SPREAD = 0.05  # keeps a member with near-equal distances from being inflated
_LEAST_WEIGHT = 0.15  # of the largest: higher drops more members, for speed over accuracy
_UNRELATED = 10.0  # the scaled distance of items that share no member
_COPY = 0.45  # neighbours are at about 1: higher finds more copies, but promotes mere lookalikes
_ALIGNED_ROWS = 500
_BLOCK_WIDTH = 8000  # gives blocks of 250 rows, which are small enough to share among cores
SAMPLE_ROWS = 1000


@dataclass(frozen=True)
class Blending:
    """The constants. `benchmarks/quality/fusion.py` chooses them with each collection left out.

    With a higher `softness`, one member that finds two items near outweighs the others more. A
    higher `contrast_power` holds back members whose distances vary widely. Diffusion runs with
    `alpha` and `power` on a graph of so many `neighbours`, whose edges fade over `width` times
    their typical length.
    """

    softness: float = 3.0
    contrast_power: float = 1.25
    neighbours: int = 13
    width: float = 0.8
    alpha: float = 0.97
    power: float = 0.6


def fit_member(vectors: FloatArray, metric: Metric) -> Linear:
    """Fit one member's linear step. Unscaled descriptors have dominant axes, and whiten more."""
    unscaled = metric.scaling == "none" and metric.name != "cosine"
    whitening = _UNSCALED_WHITENING if unscaled else _WHITENING
    return fit_linear(
        vectors, metric, dimensions=_DIMENSIONS, whitening=whitening, even_axes=_EVEN_AXES
    )


def coordinates(member: Linear, vectors: FloatArray) -> FloatArray:
    """Return coordinates in `member`. A row of NaN, or of zeros under cosine, becomes zeros."""
    absent = np.isnan(vectors[:, 0])
    if member.metric.name == "cosine":
        absent[zero_rows(vectors)] = True
    points = member.directions(vectors)
    points[~points.any(axis=1), 0] = 1e-20  # an item at the very centre is not absent
    points[absent] = 0
    return points


def _present(points: FloatArray) -> FloatArray:
    """Return the rows that are not all zeros, or all the rows if every one is."""
    present = points.any(axis=1)
    return points[present | ~present.any()]


def _scaled_distances(sample: FloatArray) -> FloatArray:
    sample = _present(sample)
    radii = _radii(sample, sample, np.array([0, sample.shape[1]])) + 1e-20
    return np.sqrt(squared_distances(sample, sample) / radii / radii.T)


def _pair_products(sample: FloatArray) -> FloatArray:
    """Return the centred inner products of distinct items.

    An item's product with itself is 1 in every member, and would make all look alike on few items.
    """
    points = sample[sample_rows(len(sample), _ALIGNED_ROWS)]
    products = (points @ points.T)[np.triu_indices(len(points), 1)]
    return products - products.sum() / max(len(products), 1)


def close_cohesion(sample: FloatArray) -> float:
    """Return the mean number of triangles among a member's few closest mutual neighbours.

    Diffusion follows just those edges, so a member that has many gains most from it.
    """
    distances = _scaled_distances(sample)
    count = min(_CLOSEST, len(distances) - 1)
    if count < 2:
        return 0.0
    return float(triangles(neighbour_lists(distances, count, seed=0), count).mean())


def choose_weights(samples: Sequence[FloatArray], merits: FloatArray, doubt: float) -> FloatArray:
    """Return weights that favour merit, and discount members with the same information.

    They maximise w.m - w'(C + `doubt` I)w / 2 over w >= 0, where m are the `merits` and C the
    alignment of the members' Gram matrices. `samples` are their coordinates on the same rows.
    More doubt spreads the weight over more members.
    """
    grams = unit_rows(np.array([_pair_products(sample) for sample in samples]))
    overlap = grams @ grams.T + doubt * np.eye(len(grams))
    wanted = merits / merits.max() if merits.max() > 0 else np.ones(len(merits))
    weights = np.zeros(len(merits))
    for _ in range(200):  # coordinate ascent
        for member in range(len(merits)):
            step = (wanted[member] - overlap[member] @ weights) / overlap[member, member]
            weights[member] = max(0.0, weights[member] + step)
    weights[weights < _LEAST_WEIGHT * weights.max()] = 0
    return weights / weights.sum()


@dataclass(frozen=True, eq=False)
class Fusion:
    """Member m fills columns `bounds[m]:bounds[m + 1]` of the fused vectors, times `gains[m]`.

    `radii` (N, M) is each item's mean distance to its neighbours in each member, or 0 where the
    member has no vector for it. `factors` are the `weights`, corrected so that a member whose
    distances vary widely does not drown the others. The members' distances d are blended by the
    soft minimum -log(mean(exp(-`softness` d))) / `softness`, which at 0 is their mean.
    """

    members: tuple[Linear, ...]
    weights: FloatArray
    factors: FloatArray
    gains: FloatArray
    bounds: IntArray
    radii: FloatArray
    typical_gap: float
    profiles: Profiles
    softness: float
    rerank: bool = True

    def __post_init__(self) -> None:
        ordered = self.bounds[0] == 0 and (np.diff(self.bounds) > 0).all()
        shape = (len(self.profiles.items), len(self.factors))
        if not ordered or self.radii.shape != shape or len(self.bounds) != len(self.factors) + 1:
            raise ValueError("the parts of this fusion do not fit together")

    def apply(self, *parents: FloatArray | None) -> FloatArray:
        """Return the fused vectors. The columns of a member whose parent is None are 0."""
        count = max(len(vectors) for vectors in parents if vectors is not None)
        fused = np.zeros((count, self.bounds[-1]), np.float32)
        for m, vectors in enumerate(parents):
            if vectors is not None:
                part = coordinates(self.members[m], vectors) * float(self.gains[m])
                fused[:, self.bounds[m] : self.bounds[m + 1]] = part
        return fused

    def distances(
        self,
        vectors: FloatArray,
        queries: FloatArray,
        rows: IntArray | None,
        among: IntArray | None = None,
    ) -> FloatArray:
        """Return the distances from `queries`, which are the stored `rows`, or else new vectors.

        Stored queries may ask for only the rows `among`, which ascend and include them.
        """
        columns = np.arange(len(vectors)) if among is None else among
        radii = _radii(queries, vectors, self.bounds) if rows is None else self.radii[rows]
        measure = partial(_direct, queries, radii, vectors, self.radii, self.bounds, self.softness)
        direct = measure(self.factors, columns[None])
        if rows is None and len(self.factors) > 2:
            self._put_copies_first(direct, measure)
        if not self.rerank:
            return direct
        if rows is None:
            starts = smallest(direct, _STARTS)
            shares = affinities(np.take_along_axis(direct, starts, axis=1), self.typical_gap)
        else:
            starts, shares = rows[:, None], np.ones((len(rows), 1))
        apart = np.maximum(1 - self.profiles.similarities(starts, shares, columns), 0)
        # What is nearest stays first, so that a copy of a stored mesh finds its original.
        nearest = np.searchsorted(columns, starts[:, :1])
        np.put_along_axis(apart, nearest, apart.min(axis=1, keepdims=True), axis=1)
        # The direct distance orders what diffusion does not reach.
        direct /= self.typical_gap
        return np.minimum(direct, 1) * apart + _DIRECT_SHARE * direct

    def between_versions(
        self, vectors: FloatArray, queries: FloatArray, items: FloatArray
    ) -> FloatArray:
        """Return the direct distances (Q, I) between versions of one query and of one item.

        Each keeps the local scale that its first version has among the stored `vectors`.
        """
        query_radii, item_radii = (
            _radii(each[:1], vectors, self.bounds).repeat(len(each), axis=0)
            for each in (queries, items)
        )
        columns = np.arange(len(items))[None]
        return _direct(
            queries,
            query_radii,
            items,
            item_radii,
            self.bounds,
            self.softness,
            self.factors,
            columns,
        )

    def _put_copies_first(self, direct: FloatArray, measure: Callable[..., FloatArray]) -> None:
        """Rank first an item that two members find at almost no distance, whatever the rest say.

        A rotated copy of a mesh looks different to a network, but not to shape descriptors.
        """
        near = smallest(direct, _CANDIDATES)
        by_member = [measure(weights, near) for weights in np.eye(len(self.factors))]
        for query, second in enumerate(np.sort(by_member, axis=0)[1]):
            if second.min() < _COPY and second.argmin():
                direct[query, near[query, second.argmin()]] = 0.999 * direct[query, near[query, 0]]


def fit_fusion(
    parents: Sequence[Callable[[IntArray], FloatArray]],
    size: int,
    members: Sequence[Linear],
    weights: FloatArray,
    progress: Progress = SILENT,
    blending: Blending = Blending(),
) -> tuple[Fusion, FloatArray]:
    """Return the fusion of `size` items, and its vectors. Each parent maps rows to vectors."""
    anchor_rows, quiet = sample_rows(size, _ANCHORS), progress.quiet()
    places = range(len(members))
    anchors = spread(lambda m: coordinates(members[m], parents[m](anchor_rows)), places, quiet)
    bounds = np.cumsum([0] + [part.shape[1] for part in anchors])
    anchor_radii = _radii(np.hstack(anchors), np.hstack(anchors), bounds)
    typical = [np.median(column[column > 0]) if column.any() else 1.0 for column in anchor_radii.T]
    samples = (part[sample_rows(len(part), SAMPLE_ROWS)] for part in anchors)
    spreads = spread(lambda sample: _scaled_distances(sample).std(), samples, quiet)
    factors = weights / np.maximum(spreads, _LEAST_SPREAD) ** blending.contrast_power
    factors /= factors.sum()
    gains = (np.sqrt(factors) / typical).tolist()

    def fused(block: slice) -> FloatArray:
        rows = np.arange(block.start, block.stop)
        return np.hstack([coordinates(members[m], parents[m](rows)) * gains[m] for m in places])

    width = max(_BLOCK_WIDTH, sum(len(member.mean) for member in members))
    parts = spread_lazily(fused, blocks(size, width), progress.part(0, 0.1))
    vectors = stack_rows(parts, (size, bounds[-1]))
    radii = _radii(vectors, vectors, bounds, progress.part(0.1, 0.25))
    candidates = approximate_nearest(vectors, _CANDIDATES, progress.part(0.25, 0.7))
    distances = np.empty(candidates.shape, np.float32)

    def measure(b: slice) -> None:
        distances[b] = _direct(
            vectors[b], radii[b], vectors, radii, bounds, blending.softness, factors, candidates[b]
        )

    spread(measure, blocks(size, _BLOCK_WIDTH), progress.part(0.7, 0.75))
    best = smallest(distances, min(blending.neighbours, max(1, size // 8)))
    distances = np.take_along_axis(distances, best, 1)
    neighbours = np.take_along_axis(candidates, best, 1)
    typical_gap = float(np.median(distances[distances > 0])) if distances.any() else 1.0
    edges = affinities(distances, blending.width * typical_gap)
    profiles = diffuse(
        neighbours, edges, progress.part(0.75, 1), alpha=blending.alpha, power=blending.power
    )
    fusion = Fusion(
        members=tuple(members),
        weights=weights,
        factors=factors,
        gains=np.array(gains),
        bounds=bounds,
        radii=radii,
        typical_gap=typical_gap,
        profiles=profiles,
        softness=blending.softness,
    )
    return fusion, vectors


def _radii(
    queries: FloatArray, vectors: FloatArray, bounds: IntArray, progress: Progress = SILENT
) -> FloatArray:
    """Return each query's mean distance to its neighbours in a fixed sample, for each member."""
    anchors = vectors[sample_rows(len(vectors), _ANCHORS)]
    radii = np.empty((len(queries), len(bounds) - 1), np.float32)
    members = [slice(*pair) for pair in pairwise(bounds)]
    samples = [_present(anchors[:, columns]) for columns in members]
    # These floors are for heaps of copies.
    floors = [1e-3 * np.linalg.norm(each) / np.sqrt(len(each)) + 1e-20 for each in samples]

    def fill(block: slice) -> None:
        for member, (columns, sample) in enumerate(zip(members, samples)):
            squares = squared_distances(queries[block, columns], sample)
            near = np.take_along_axis(squares, smallest(squares, _SCALE_NEIGHBOURS + 1), axis=1)
            present = queries[block, columns].any(axis=1)
            radii[block, member] = np.maximum(np.sqrt(near).mean(axis=1), floors[member]) * present

    spread(fill, blocks(len(queries), _BLOCK_WIDTH), progress)
    return radii


def _direct(
    queries: FloatArray,
    query_radii: FloatArray,
    vectors: FloatArray,
    radii: FloatArray,
    bounds: IntArray,
    softness: float,
    weights: FloatArray,
    columns: IntArray,
) -> FloatArray:
    """Return distances to the rows in `columns`, which has one line a query or one for all."""
    arrays = (frozen(array) for array in (queries, query_radii, vectors, radii, weights))
    return _blended(*arrays, np.array(bounds), float(softness), columns)


@kernel(fastmath={"reassoc", "contract"}, error_model="numpy")
def _blended(
    queries: FloatArray,
    query_radii: FloatArray,
    vectors: FloatArray,
    radii: FloatArray,
    weights: FloatArray,
    bounds: IntArray,
    softness: float,
    columns: IntArray,
) -> FloatArray:
    blended = np.full((len(queries), columns.shape[1]), _UNRELATED, np.float32)
    gaps, shares = np.empty(len(weights)), np.empty(len(weights))
    for query in range(len(queries)):
        for place, row in enumerate(columns[min(query, len(columns) - 1)]):
            count = 0
            for member in range(len(weights)):
                scale = query_radii[query, member] * radii[row, member]
                # The scale is 0 if one of the two has no vector in this member.
                if scale > 0 and weights[member] > 0:
                    square = np.float32(0)
                    for i in range(np.uint64(bounds[member]), np.uint64(bounds[member + 1])):
                        difference = queries[query, i] - vectors[row, i]
                        square += difference * difference
                    gaps[count] = np.sqrt(square / scale)
                    shares[count] = weights[member]
                    count += 1
            if count:
                blended[query, place] = _soft_minimum(gaps, shares, count, softness)
    return blended


@kernel(error_model="numpy", inline="always")
def _soft_minimum(gaps: FloatArray, shares: FloatArray, count: int, softness: float) -> float:
    """Blend the first `count` gaps. The least is taken out first, so that no term underflows."""
    least = gaps[0]
    for member in range(1, count):
        least = min(least, gaps[member])
    total = weight = 0.0
    for member in range(count):
        excess = gaps[member] - least
        total += shares[member] * (np.exp(np.float32(-softness * excess)) if softness else excess)
        weight += shares[member]
    return least + (-np.log(total / weight) / softness if softness else total / weight)

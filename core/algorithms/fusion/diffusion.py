"""Diffusion on a sparse neighbour graph.

An item's profile is where a diffusion that starts from it ends up. Items on one stretch of the
data's manifold have like profiles even where they are far apart, so the cosine between profiles
re-ranks a query. Profiles are cut to a fixed length, which keeps memory linear.
"""

from dataclasses import dataclass

import numpy as np

from ...arrays import FloatArray, IntArray, blocks, unit_rows
from ...kernels import kernel
from ...parallel import spread
from ...progress import SILENT, Progress
from ..distances.graph import normalised_graph
from ..distances.pairwise import frozen

_LENGTH = 96  # items in a profile: more are more exact, but take memory
_RESIDUE = 0.004  # smaller amounts are not passed on: lower is more exact, but slower


@dataclass(frozen=True, eq=False)
class Profiles:
    """Row i gives the `items` that item i's diffusion reaches, and a unit vector of `shares`."""

    items: IntArray
    shares: FloatArray

    def __post_init__(self) -> None:
        # The kernel trusts these numbers, and they may come from someone else's study.
        inside = 0 <= self.items.min() <= self.items.max() < len(self.items)
        if not inside or self.items.shape != self.shares.shape:
            raise ValueError("profiles point outside the collection")

    def similarities(self, starts: IntArray, weights: FloatArray, among: IntArray) -> FloatArray:
        """Return the cosines of weighted sums of profiles `starts` (Q, K) with those `among`."""
        items = self.items.view()
        items.flags.writeable = False  # as in a saved study, so that one kernel serves both
        return _similarities(items, frozen(self.shares), starts, frozen(weights), among)


def diffuse(
    neighbours: IntArray,
    weights: FloatArray,
    progress: Progress = SILENT,
    *,
    alpha: float,
    power: float = 1.0,
) -> Profiles:
    """Return every item's profile, with its shares raised to `power`.

    A higher `alpha` follows the manifold further, but leaks into other classes. A lower `power`
    lets the far end of a profile count more, which suits large classes.
    """
    graph, size = normalised_graph(neighbours, weights)[0], len(neighbours)
    edges = graph.indptr.astype(np.int64), graph.indices.astype(np.int64), graph.data.astype(float)
    items = np.zeros((size, min(_LENGTH, size // 2 + 1)), np.int32)
    shares = np.zeros(items.shape, np.float32)

    def push(block: slice) -> None:
        _push(*edges, alpha, block.start, items[block], shares[block])

    spread(push, blocks(size, 8000), progress)
    return Profiles(items, unit_rows(shares**power))


@kernel()
def _push(
    starts: IntArray,
    targets: IntArray,
    weights: FloatArray,
    alpha: float,
    first: int,
    items: IntArray,
    shares: FloatArray,
) -> None:
    """Fill in columns of (I - alpha S)^-1, by pushing on every residue that is large enough."""
    size = len(starts) - 1
    settled, residue, reached = np.zeros(size), np.zeros(size), np.empty(size, np.int64)
    for row in range(len(items)):
        reached[0], residue[first + row], count, moving = first + row, 1.0, 1, True
        while moving:
            moving = False
            for item in reached[:count]:
                amount = residue[item]
                if amount > _RESIDUE:
                    moving, residue[item] = True, 0.0
                    settled[item] += amount
                    for edge in range(starts[item], starts[item + 1]):
                        target = targets[edge]
                        if settled[target] == 0 and residue[target] == 0 and weights[edge] > 0:
                            reached[count] = target
                            count += 1
                        residue[target] += alpha * amount * weights[edge]
        for item in reached[:count]:  # the largest totals are kept, in descending order
            total = settled[item] + residue[item]
            settled[item] = residue[item] = 0.0
            place = items.shape[1] - 1
            if total > shares[row, place]:
                while place and shares[row, place - 1] < total:
                    items[row, place] = items[row, place - 1]
                    shares[row, place] = shares[row, place - 1]
                    place -= 1
                items[row, place], shares[row, place] = item, total


@kernel(fastmath={"reassoc", "contract"}, error_model="numpy")
def _similarities(
    items: IntArray, shares: FloatArray, starts: IntArray, weights: FloatArray, among: IntArray
) -> FloatArray:
    result = np.empty((len(starts), len(among)), np.float32)
    for query in range(len(starts)):
        profile = np.zeros(len(items), np.float32)
        for start, weight in zip(starts[query], weights[query]):
            for place in range(items.shape[1]):
                profile[items[start, place]] += weight * shares[start, place]
        square = np.float32(0)
        for share in profile:
            square += share * share
        length = np.sqrt(square)
        for column, item in enumerate(among):
            total = np.float32(0)
            for place in range(items.shape[1]):
                total += shares[item, place] * profile[np.uint32(items[item, place])]
            result[query, column] = total / length
    return result

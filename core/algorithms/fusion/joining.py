"""One vector that ranks as a fusion does, by the method of Endoh, Yanagimachi and Ohbuchi.

Their stages are kept: sample reduction, an embedding of the samples, and an RBF network that
extends it to any item. The embedding is that of the fusion's own diffusion.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...arrays import FloatArray, sample_rows, unit_rows
from ...errors import ShapescopeError
from ...progress import SILENT, Progress
from ..distances.axes import principal_axes
from ..distances.metric import Metric
from ..manifold.learning import DEFAULT_SAMPLES
from ..manifold.linear import Linear
from ..manifold.rbf import RbfNetwork, fit_rbf
from ..manifold.reduction import reduce_samples
from .fusion import Fusion, coordinates, fit_fusion

DIMENSIONS = 256
_FEWEST_SAMPLES = 8
_CORPUS_ROWS = 30_000  # more hardly change the samples
_TREE_AXES = 16


@dataclass(frozen=True)
class Distilling:
    """The constants. `benchmarks/quality/joining.py` chooses them with each collection left out.

    A larger `direct_share` trusts the members' own distances more, and diffusion less. A higher
    `power` favours the broadest directions. The network has this `bandwidth` and `ridge`.
    """

    direct_share: float = 0.15
    power: float = 0.5
    bandwidth: float = 0.7
    ridge: float = 0.03


@dataclass(frozen=True, eq=False)
class Joining:
    """Each member's linear step and gain, and the `network` that maps them all to one vector."""

    members: tuple[Linear, ...]
    gains: FloatArray
    network: RbfNetwork

    def __post_init__(self) -> None:
        if len(self.members) != len(self.gains):
            raise ValueError("the parts of this join do not fit together")

    def apply(self, *parents: FloatArray) -> FloatArray:
        return unit_rows(self.network.apply(_side_by_side(self.members, self.gains, parents)))


def _side_by_side(
    members: Sequence[Linear], gains: FloatArray, parents: Sequence[FloatArray]
) -> FloatArray:
    each = zip(members, gains.tolist(), parents, strict=True)
    return unit_rows(np.hstack([coordinates(member, rows) * gain for member, gain, rows in each]))


def fit_joining(
    parents: Sequence[FloatArray],
    members: Sequence[Linear],
    weights: FloatArray,
    dimensions: int,
    progress: Progress = SILENT,
    distilling: Distilling = Distilling(),
) -> Joining:
    """Fit a join to the `parents`' vectors of the same items. Few items give fewer `dimensions`."""
    rows = sample_rows(len(parents[0]), _CORPUS_ROWS)
    parts = [coordinates(member, vectors[rows]) for member, vectors in zip(members, parents)]
    parts = _reduced(parts, weights, progress.part(0, 0.2, "Sample reduction"))
    if (count := len(parts[0])) < _FEWEST_SAMPLES:
        raise ShapescopeError(f"Joining needs {_FEWEST_SAMPLES} items, and there are {count}.")
    plain = [Linear(Metric("l2"), False, np.zeros(p.shape[1], np.float32), None) for p in parts]
    sources = [part.__getitem__ for part in parts]
    fusion, samples = fit_fusion(sources, count, plain, weights, progress.part(0.2, 0.5))
    samples = unit_rows(samples)
    embedding = progress.part(0.5, 0.9, "Embedding")
    targets = _embedded(fusion, samples, min(dimensions, count - 1), distilling, embedding)
    network = fit_rbf(
        samples,
        targets,
        bandwidth=distilling.bandwidth,
        ridge=distilling.ridge,
        progress=progress.part(0.9, 1, "RBF network"),
    )
    return Joining(tuple(members), fusion.gains, network)


def _reduced(parts: list[FloatArray], weights: FloatArray, progress: Progress) -> list[FloatArray]:
    """Return each member's coordinates of the ERC tree's samples, or of all items if few."""
    if len(parts[0]) <= DEFAULT_SAMPLES:
        return parts
    spreads = [np.linalg.norm(part.std(axis=0)) or 1 for part in parts]
    scales = (np.sqrt(weights) / spreads).tolist()
    joined = np.hstack([part * scale for part, scale in zip(parts, scales)])
    joined -= joined.mean(axis=0)
    axes = principal_axes(joined[sample_rows(len(joined), 4000)], _TREE_AXES, progress=progress)[0]
    parts = [joined @ axes, *parts]  # the tree cuts along the first columns
    centres = reduce_samples(
        np.hstack(parts), "erc", count=DEFAULT_SAMPLES, tree_axes=axes.shape[1]
    )
    return np.split(centres, np.cumsum([part.shape[1] for part in parts[:-1]]), axis=1)[1:]


def _embedded(
    fusion: Fusion, samples: FloatArray, dimensions: int, distilling: Distilling, progress: Progress
) -> FloatArray:
    """Return vectors whose cosines are those between the samples' diffusion profiles."""
    profiles = np.zeros((len(samples), len(samples)), np.float32)
    places = np.arange(len(samples))[:, None], fusion.profiles.items
    np.add.at(profiles, places, fusion.profiles.shares)
    products = profiles @ profiles.T + distilling.direct_share * samples @ samples.T
    products -= products.mean(axis=0)
    products -= products.mean(axis=1, keepdims=True)
    values, vectors = progress.wait_for(np.linalg.eigh, products)
    leading = np.maximum(values[::-1][:dimensions], 0)
    return unit_rows(vectors[:, ::-1][:, :dimensions] * leading**distilling.power)

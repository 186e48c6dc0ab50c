"""The distribution of one component, and the components that distinguish a selection."""

from dataclasses import dataclass

import numpy as np

from ..arrays import FloatArray, IntArray, sample_rows, unit_rows
from ..errors import ShapescopeError
from ..model.collection import Collection
from ..model.space import Space

_SAMPLE_VALUES = 4_000_000
_FEWEST_OF_A_CLASS = 3


@dataclass(frozen=True, eq=False)
class Profile:
    """The collection's `rows` and their `values`, from the lowest to the highest.

    `classes` have at least three items, and are sorted by descending mean. `partners` are the
    other components, sorted by the strength of their `correlations` with this one.
    """

    name: str
    rows: IntArray
    values: FloatArray
    classes: IntArray
    partners: IntArray
    correlations: FloatArray

    def spread_over(self, count: int) -> IntArray:
        """Return `count` evenly spaced indices into `rows`."""
        return np.unique(np.linspace(0, len(self.rows) - 1, count).round().astype(int))


def _sample(space: Space, rows: IntArray) -> FloatArray:
    most = min(5000, max(200, _SAMPLE_VALUES // space.dimensions))
    return space.metric.apply(space.vectors_of(rows[sample_rows(len(rows), most)]))


def profile(collection: Collection, space: Space, component: int) -> Profile:
    """Return a component's distribution after the metric's scaling, as in the planes."""
    rows = collection.kept(space.rows)
    if not len(rows):
        raise ShapescopeError(f"'{space.name}' has no item that passes the filter; widen it.")
    values = space.points[space.places(rows), component]
    order = np.argsort(values, kind="stable")
    sizes = np.bincount(collection.classes[rows] + 1)[1:]
    means = np.bincount(collection.classes[rows] + 1, values)[1:] / np.maximum(sizes, 1)
    classes = np.argsort(-means, kind="stable")
    sample = _sample(space, rows)
    columns = unit_rows((sample - sample.mean(axis=0)).T)
    correlations = np.clip(columns @ columns[component], -1, 1)
    partners = np.argsort(-np.abs(correlations), kind="stable")
    partners = partners[partners != component]
    return Profile(
        name=space.components[component],
        rows=rows[order],
        values=values[order],
        classes=classes[sizes[classes] >= _FEWEST_OF_A_CLASS],
        partners=partners,
        correlations=correlations[partners],
    )


def contrasts(collection: Collection, space: Space, chosen: IntArray) -> FloatArray:
    """Return each component's standardised mean difference between `chosen` and the rest."""
    rows = collection.kept(space.rows)
    inside = np.isin(rows, chosen)
    if inside.all() or not inside.any():
        raise ShapescopeError(f"Choose some of the items of '{space.name}', but not all.")
    ours, others = _sample(space, rows[inside]), _sample(space, rows[~inside])
    difference = ours.mean(axis=0, dtype=float) - others.mean(axis=0, dtype=float)
    share = inside.mean()
    within = share * ours.var(axis=0, dtype=float) + (1 - share) * others.var(axis=0, dtype=float)
    deviation = np.sqrt(within + share * (1 - share) * difference**2)
    varies = deviation > 1e-6 * deviation.max()
    return np.divide(difference, deviation, out=np.zeros_like(difference), where=varies)

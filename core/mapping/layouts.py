"""The same items laid out in a plane by two spaces, to show what learning did to them."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from ..arrays import FloatArray, IntArray, sample_rows
from ..memo import Memo, rows_key
from ..model.collection import Collection
from ..model.space import Space
from ..progress import Progress

_ITEMS = 300
_CLASSES = 8
_SECTORS = 8
_FEWEST = 6
_layouts: Memo[FloatArray] = Memo(8)


@dataclass(frozen=True, eq=False)
class Layouts:
    """Two layouts (N, 2), from -1 to 1. `codes` index the class `names` or, without classes,
    give each item's angular sector in `before`."""

    before: FloatArray
    after: FloatArray
    codes: IntArray
    names: list[str]


def lay_out(
    collection: Collection, before: Space, after: Space, progress: Progress
) -> Layouts | None:
    """Return t-SNE layouts of the largest classes or of a sample, or None for too few items."""
    rows = np.intersect1d(before.rows, after.rows)
    sizes = np.bincount(collection.classes[rows] + 1)[1:]
    largest = np.argsort(-sizes, kind="stable")[: min(_CLASSES, np.count_nonzero(sizes))]
    if sizes[largest].sum() < 2 * _FEWEST:
        largest = largest[:0]
    else:
        rows = rows[np.isin(collection.classes[rows], largest)]
    rows = rows[sample_rows(len(rows), _ITEMS)]
    if len(rows) < _FEWEST:
        return None
    first, second = (
        _layouts.get((space.key, rows_key(rows)), partial(progress.wait_for, _t_sne, space, rows))
        for space in (before, after)
    )
    left, _, right = np.linalg.svd(second.T @ first)  # Procrustes rotation onto the first
    second = second @ left @ right
    if len(largest):
        codes = (collection.classes[rows, None] == largest).argmax(axis=1)
    else:
        codes = (np.arctan2(*first.T) / (2 * np.pi) % 1 * _SECTORS).astype(int)
    names = [collection.class_names[code] for code in largest]
    return Layouts(_rescaled(first), _rescaled(second), codes, names)


def _t_sne(space: Space, rows: IntArray) -> FloatArray:
    from sklearn.manifold import TSNE

    distances = np.maximum(space.distances_among(space.places(rows)), 0)
    distances /= distances.mean() or 1
    tsne = TSNE(max_iter=450, metric="precomputed", init="random", random_state=0)
    points = tsne.set_params(perplexity=min(15, len(rows) / 4)).fit_transform(distances)
    return points - points.mean(axis=0)


def _rescaled(points: FloatArray) -> FloatArray:
    return 2 * (points - points.min(axis=0)) / (np.ptp(points, axis=0) + 1e-12) - 1

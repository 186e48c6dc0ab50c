"""Max filtering: invariance to a group of symmetries at little cost in discrimination.

Each component is the best response of one fixed random template over all the symmetric versions
of a shape, so that it no longer matters which version the pose normalisation happened to choose.
"""

from functools import lru_cache
from itertools import permutations, product

import numpy as np

from ....arrays import FloatArray, IntArray, unit_rows
from ....kernels import kernel
from ...extractor import names, tunable
from ...settings import Setting
from ..shape import Shape
from . import views
from .grids import soft_grid

_CELLS = Setting("cells", 5, (2, 3, 4, 6, 8), (2, 12), "Cells along each side of the grid.")
_PATTERNS = Setting("patterns", 256, (16, 32, 64, 128, 512), (2, 2048), "Templates a group.", 2)
_GROUPS = ("axis", "oblique", "evened", "cubed")
# Evening out the proportions shows the detail of slender shapes, but hides how slender they are.
_VIEW_STRETCHES = (0.5, 1.0)
_STRETCHES = {"true": 0.0, "evened": 0.7}
# The normals of a cube's faces and edges, one of each opposite pair.
_FACING = unit_rows(
    np.array([d for d in product((1, 0, -1), repeat=3) if d > (0, 0, 0) and 0 in d], np.float32)
)


def random_templates(count: int, grid: tuple[int, ...], seed: int) -> FloatArray:
    """Return zero-mean unit templates (count, size of `grid`) that favour fine detail."""
    # RandomState's stream is frozen, so saved vectors stay comparable across NumPy versions.
    noise = np.random.RandomState(seed).standard_normal((count, *grid))
    smooth = noise
    for axis in (1, 2, 3):
        smooth = 0.4 * smooth + 0.3 * (np.roll(smooth, 1, axis) + np.roll(smooth, -1, axis))
    detail = (noise - 0.8 * smooth).reshape(count, -1)
    return unit_rows(detail - detail.mean(axis=1, keepdims=True)).astype(np.float32)


@kernel(fastmath={"reassoc", "contract"})
def best_responses(versions: FloatArray, templates: FloatArray) -> FloatArray:
    """Return `(versions @ templates.T).max(axis=0)`, four versions and two templates at a time.

    At this size some BLAS builds take three times as long, most of it to repack the templates.
    """
    best = np.full(len(templates), -np.inf, np.float32)
    for t in range(0, len(templates), 2):
        for v in range(0, len(versions), 4):
            a0 = a1 = a2 = a3 = b0 = b1 = b2 = b3 = np.float32(0)
            for i in range(versions.shape[1]):
                a, b = templates[t, i], templates[t + 1, i]
                a0, b0 = a0 + a * versions[v, i], b0 + b * versions[v, i]
                a1, b1 = a1 + a * versions[v + 1, i], b1 + b * versions[v + 1, i]
                a2, b2 = a2 + a * versions[v + 2, i], b2 + b * versions[v + 2, i]
                a3, b3 = a3 + a * versions[v + 3, i], b3 + b * versions[v + 3, i]
            best[t], best[t + 1] = max(best[t], a0, a1, a2, a3), max(best[t + 1], b0, b1, b2, b3)
    return best


@lru_cache(16)
def _view_templates(cells: int, bins: int, count: int) -> tuple[IntArray, list[FloatArray]]:
    """Return a view's eight symmetries as permutations of its histogram, and the templates."""
    entries = np.arange(cells * cells * bins).reshape(cells, cells, bins)
    flipped = entries[:, ::-1, (bins // 2 - np.arange(bins)) % bins]
    orders = [
        np.roll(np.rot90(side, turns), -turns * bins // 4, axis=2).ravel()
        for side in (entries, flipped)
        for turns in range(4)
    ]
    templates = [random_templates(count, entries.shape, seed) for seed in range(4)]
    return np.array(orders), templates


def _view_gradients(shape: Shape) -> list[FloatArray]:
    stretched = [views.AXIS_CAMERAS * shape.evening_stretch(each) for each in _VIEW_STRETCHES]
    fields = [views.axis_gradients(shape)]
    for cameras in (views.OBLIQUE_CAMERAS, *stretched):
        fields.append(views.gradients(views.depth_views(shape, cameras)))
    return fields


def pooled_views(shape: Shape, cells: int, directions: int, patterns: int) -> FloatArray:
    """Gradient histograms of 30 depth images, pooled so that a swap of axes does no harm."""
    orders, templates = _view_templates(cells, directions, patterns)
    responses = []
    for field, bank in zip(shape.shared(_view_gradients), templates):
        histograms = views.gradient_histograms(field, cells, directions).reshape(len(field), -1)
        versions = unit_rows(histograms).take(orders, axis=1).reshape(-1, bank.shape[1])
        responses.append(best_responses(versions, bank))
    return np.array(responses)


POOLED_VIEWS = tunable(
    "pooled-views",
    "The best match of fixed edge patterns over 30 depth images, however they are turned.",
    pooled_views,
    lambda patterns, **_: names("{} views, pattern {}", _GROUPS, patterns),
    _CELLS,
    Setting("directions", 12, (4, 8, 16, 20, 24), (4, 48), "Bins for the direction of an edge.", 4),
    _PATTERNS,
    metric="l2",
)


@lru_cache(16)
def _surflet_templates(cells: int, count: int) -> tuple[IntArray, list[FloatArray]]:
    """Return the cube's 48 symmetries as permutations of the grid, and the templates."""
    entries = np.arange(cells**3 * len(_FACING)).reshape(cells, cells, cells, -1)
    orders = []
    for axes, (x, y, z) in product(permutations(range(3)), product((1, -1), repeat=3)):
        facing = np.abs(_FACING @ (_FACING[:, axes] * [x, y, z]).T).argmax(axis=1)
        orders.append(entries.transpose(*axes, 3)[::x, ::y, ::z, facing].ravel())
    return np.array(orders), [random_templates(count, entries.shape, seed) for seed in (0, 1)]


def pooled_surflets(shape: Shape, cells: int, patterns: int) -> FloatArray:
    """A grid of surface orientations, pooled so that a swap of axes does no harm."""
    orders, templates = _surflet_templates(cells, patterns)
    responses = []
    for strength, bank in zip(_STRETCHES.values(), templates):
        stretch = shape.evening_stretch(strength)
        normals = shape.normals[:8192].T.copy() / stretch[:, None]
        cosines = unit_rows(normals.T) @ _FACING.T
        weights = np.square(np.square(np.square(cosines)))
        points = shape.points[:8192] @ np.diag(stretch)  # faster than broadcasting rows of three
        grid = np.sqrt(soft_grid(points, weights, cells, 1.7))
        responses.append(best_responses(unit_rows(grid.ravel()).take(orders), bank))
    return np.array(responses)


POOLED_SURFLETS = tunable(
    "pooled-surflets",
    "The best match of fixed 3D patterns of surface orientation, however the axes are swapped.",
    pooled_surflets,
    lambda patterns, **_: names("{} proportions, pattern {}", _STRETCHES, patterns),
    _CELLS,
    _PATTERNS,
    metric="l2",
)

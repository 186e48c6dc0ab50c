"""A mesh in its normalised pose, with the work that descriptors share."""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from ...arrays import FloatArray, IntArray
from .mesh import Mesh
from .pose import face_normals, normalise_pose
from .render.raster import EMPTY, rasterise
from .sampling import sample_surface
from .specks import without_specks

T = TypeVar("T")

SAMPLES = 32768
_DOTS = 4096
_MIN_WIDTH = np.float32(0.02)  # limits how far a flat shape, and its noise, is stretched
_SHUFFLED = np.random.RandomState(0).permutation(SAMPLES)  # partners for random pairs


class Shape:
    """What an extractor receives. Treat the arrays as read-only: other extractors share them.

    The surface's centroid is the origin, x, y and z are its principal axes from widest to
    narrowest, and its mean distance from the origin is 1. Stray specks are left out.
    """

    def __init__(self, mesh: Mesh) -> None:
        self.mesh = without_specks(mesh)
        posed, self.faces = normalise_pose(self.mesh)
        self.face_normals, areas = face_normals(posed, self.faces)
        points, under = sample_surface(posed, self.faces, areas, SAMPLES, self.rng())
        x, y, z = np.square(points).T
        radii = np.sqrt(x + y + z)
        unit = radii.mean()
        self.vertices: FloatArray = (posed / unit).astype(np.float32)
        self.points: FloatArray = points / unit
        self.radii: FloatArray = radii / unit
        self.normals: FloatArray = self.face_normals.take(under, axis=0)
        self.shuffled: IntArray = _SHUFFLED
        self._shared: dict[Any, Any] = {}

    def rng(self) -> np.random.Generator:
        """Return a new generator, seeded from the mesh's content."""
        return np.random.default_rng(int(self.mesh.digest, 16))

    def evening_stretch(self, strength: float) -> FloatArray:
        """Return x, y and z factors that even out the proportions (fully at `strength` 1)."""
        points = self.shared(coordinates)[:, :_DOTS]
        stretch = (np.abs(points).mean(axis=1) + _MIN_WIDTH) ** -strength
        return stretch / np.sqrt(np.square(stretch) @ np.square(points)).mean()

    def shared(self, compute: Callable[..., T], *arguments: Any) -> T:
        """Return `compute(self, *arguments)`, which runs once however many extractors ask."""
        if (key := (compute, *arguments)) not in self._shared:
            self._shared[key] = compute(self, *arguments)
        return self._shared[key]

    def depth_images(self, cameras: FloatArray, size: int, reach: float) -> FloatArray:
        """Return images (K, 2, size, size) from the front and back of K cameras (K, 3, 3).

        They show `reach` to each side of the origin. Empty pixels are 0, and the surface rises from
        0.5 at `reach` behind the origin to 1.5 at `reach` before it.
        """
        points = self.shared(_vertices_and_dots)
        scale = np.array([[size], [size], [1]], np.float32) / np.float32(2 * reach)
        shift = np.array([[(size - 1) / 2], [(size - 1) / 2], [0]], np.float32)
        heights = np.stack(
            [
                rasterise((camera * scale) @ points + shift, self.faces, size, _DOTS)[0]
                for camera in np.asarray(cameras, np.float32)
            ]
        )
        return np.where(heights > EMPTY, np.maximum(heights + 1, 0.25), 0)


def coordinates(shape: Shape) -> FloatArray:
    """Return the points as rows x, y and z, on which NumPy is far faster than on rows of three."""
    return shape.points.T.copy()


def _vertices_and_dots(shape: Shape) -> FloatArray:
    return np.concatenate([shape.vertices, shape.points[:_DOTS]]).T.copy()

"""A mesh prepared for alignment with another."""

import numpy as np

from ....arrays import FloatArray, IntArray
from ....lazy import cached_property
from ..mesh import Mesh
from ..pose import face_normals, surface_moments
from ..sampling import sample_surface
from ..size import signed_volume
from ..specks import without_specks
from .nearest import FaceTree

SAMPLES, OVERLAP_SAMPLES = 2048, 1024
# Cosines between normals. Looser ones tolerate noise, but take gentle curves for flat faces.
_PARALLEL, _PERPENDICULAR = 0.999, 0.03
_SINGLE, _SIX_DIGITS = 1.2e-7, 5e-6  # relative errors of coordinates, in binary and in text
_COARSEST_STEP = 3e-3  # in radii; higher takes round dimensions for rounding


class Surface:
    """A mesh centred on its centroid and divided by its root-mean-square `radius`.

    `axes` has the principal axes as columns, by ascending `spreads`. The first 2^k `points` are
    an even sample, for any k.
    """

    def __init__(self, mesh: Mesh) -> None:
        self.mesh, self.faces = mesh, mesh.faces
        body = without_specks(mesh)
        origin, size = body.vertices[0], float(body.extents.max())
        vertices = (body.vertices - origin) / size
        centroid, covariance, shares = surface_moments(vertices, body.faces)
        spread = float(np.sqrt(covariance.trace()))
        self.centre, self.radius = origin + size * centroid, size * spread
        self.covariance = covariance / spread**2
        variances, self.axes = np.linalg.eigh(self.covariance)
        self.spreads = np.sqrt(np.maximum(variances, 0))
        self.vertices = (mesh.vertices - self.centre) / self.radius
        body_vertices = self.vertices if body is mesh else (vertices - centroid) / spread
        rng = np.random.default_rng(int(mesh.digest, 16))
        self.points, under = sample_surface(body_vertices, body.faces, shares, SAMPLES, rng)
        normals, areas = face_normals(body_vertices, body.faces)
        self.normals = normals[under]
        self.area = float(areas.sum())
        if mesh.is_closed and signed_volume(body_vertices, body.faces) < 0:
            self.normals *= -1

    @property
    def nbytes(self) -> int:
        return 48 * len(self.vertices) + 100 * len(self.faces) + 32 * SAMPLES

    @cached_property
    def tree(self) -> FaceTree:
        return FaceTree(self.vertices, self.faces)

    @cached_property
    def precision(self) -> float:
        """Return how far, in radii, the file's number of digits may have moved a vertex."""
        values = np.abs(self.mesh.vertices[:: len(self.vertices) // SAMPLES + 1])
        largest = float(values.max())
        error = _SIX_DIGITS * largest
        coarsest = np.floor(np.log10(_COARSEST_STEP * self.radius))
        for step in 10 ** (coarsest - np.arange(3)):
            if np.abs(values - step * np.round(values / step)).max() < _SINGLE * largest:
                # Rounding leaves all sorts of last digits, and a designer only a few.
                if len(np.unique(np.round(values / step) % 10)) > 5:
                    error = max(error, step * np.sqrt(3) / 2)
                break
        return float(error / self.radius)

    @cached_property
    def coplanar(self) -> IntArray:
        """Return how many of the first `OVERLAP_SAMPLES` points share each one's plane."""
        points, normals = self.points[:OVERLAP_SAMPLES], self.normals[:OVERLAP_SAMPLES]
        planes = np.column_stack([30 * normals, 100 * np.einsum("ij,ij->i", points, normals)])
        keys = np.round(planes).astype(np.int64) @ [1, 2**7, 2**14, 2**21]
        _, groups, counts = np.unique(keys, return_inverse=True, return_counts=True)
        return counts[groups]

    @cached_property
    def flat_axes(self) -> FloatArray | None:
        """Return, as columns, axes normal to the largest flat faces, or None if there are none."""
        normals = self.normals[:256]
        cosines = np.abs(normals @ normals.T)
        support = np.count_nonzero(cosines > _PARALLEL, axis=1)
        first = support.argmax()
        perpendicular = np.where(cosines[first] < _PERPENDICULAR, support, 0)
        if perpendicular.max() < 4:
            return None
        one = normals[first].astype(float)
        other = normals[perpendicular.argmax()] - (normals[perpendicular.argmax()] @ one) * one
        other /= np.linalg.norm(other)
        return np.array([one, other, np.cross(one, other)]).T

"""A triangle mesh that is known to be usable."""

import hashlib
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from ...arrays import FloatArray, IntArray
from ...errors import MeshError
from ...kernels import kernel
from ...lazy import cached_property

MAX_FACES = 50_000_000
MAX_FILE_BYTES = 4 * 2**30

Direction = tuple[float, float, float]


def direction_of(vector: ArrayLike) -> Direction:
    """Return the unit vector, rounded so that equal directions compare equal."""
    values = np.asarray(vector, float)
    if values.shape != (3,) or not 0 < np.linalg.norm(values) < np.inf:
        raise ValueError("not a direction")
    if abs(np.linalg.norm(values) - 1) > 1e-5:  # a second rounding must change nothing
        values = values / np.linalg.norm(values)
    x, y, z = (np.round(values, 6) + 0.0).tolist()
    return x, y, z


def check_count(count: int, what: str = "faces") -> None:
    """Refuse a size before anything is allocated for it."""
    limit = MAX_FACES if what == "faces" else 3 * MAX_FACES
    if not 0 <= count <= limit:
        raise MeshError(f"it claims {count:,} {what}, and the limit is {limit:,}; simplify it")


@dataclass(frozen=True, eq=False)
class Mesh:
    """Float64 `vertices` (V, 3) and int32 `faces` (F, 3), with their `area` and `extents`.

    `millimetres` is the length of one unit, if the file states it. `z_is_up` is its format's rule.
    `up` is the unit direction, in the file's coordinates, that the user has chosen to be up.
    """

    vertices: FloatArray
    faces: IntArray
    area: float
    extents: FloatArray
    z_is_up: bool = False
    millimetres: float | None = None
    up: Direction | None = None

    @cached_property
    def digest(self) -> str:
        """Return a hash of the triangles that ignores their order and the file format."""
        return hashlib.sha256(_triangle_sums(self.vertices + 0.0, self.faces).data).hexdigest()[:32]

    @cached_property
    def is_closed(self) -> bool:
        """Return whether every edge occurs as often in one direction as in the other."""
        return not _edge_balance(self.vertices + 0.0, self.faces)


def make_mesh(
    vertices: FloatArray,
    faces: IntArray,
    millimetres: float | None = None,
    *,
    z_is_up: bool = False,
) -> Mesh:
    """Validate triangles, and drop the vertices that none of them uses."""
    if len(faces) == 0:
        raise MeshError("it has no faces; export it as a surface, not as points or lines")
    check_count(len(faces))
    if faces.min() < 0 or faces.max() >= len(vertices):
        raise MeshError("a face index is out of range; export the file again")
    vertices, faces = _compact(
        np.require(vertices, np.float64, ["C", "W"]), np.require(faces, np.int32, ["C", "W"])
    )
    if not np.isfinite(vertices).all():
        raise MeshError("a vertex is non-finite or not a number; repair or export the file again")
    with np.errstate(over="ignore"):
        extents = np.ptp(vertices.T.copy(), axis=1)
    size = float(extents.max())
    if size > 1e100:
        raise MeshError("its coordinates are beyond 1e100; export the file again")
    relative_area = _area(vertices, faces, size)
    if not relative_area > 1e-14:
        raise MeshError("its faces have zero area; export it as a surface")
    return Mesh(vertices, faces, relative_area * size * size, extents, z_is_up, millimetres)


def with_triangles(mesh: Mesh, vertices: FloatArray, faces: IntArray) -> Mesh:
    """Return a mesh of other triangles that has the unit and the up of `mesh`."""
    return replace(make_mesh(vertices, faces, mesh.millimetres, z_is_up=mesh.z_is_up), up=mesh.up)


@kernel()
def _compact(vertices: FloatArray, faces: IntArray) -> tuple[FloatArray, IntArray]:
    number = np.full(len(vertices), -1, np.int32)
    kept = np.empty_like(vertices)
    renumbered = np.empty_like(faces)
    count = 0
    for face in range(len(faces)):
        for corner in range(3):
            vertex = faces[face, corner]
            if number[vertex] < 0:
                number[vertex] = count
                for axis in range(3):
                    kept[count, axis] = vertices[vertex, axis]
                count += 1
            renumbered[face, corner] = number[vertex]
    return kept[:count], renumbered


@kernel(error_model="numpy")
def _area(vertices: FloatArray, faces: IntArray, size: float) -> float:
    """Return the surface area in units of `size` squared."""
    unit, area = 1 / size, 0.0
    for face in range(len(faces)):
        a, b, c = vertices[faces[face, 0]], vertices[faces[face, 1]], vertices[faces[face, 2]]
        ux, uy, uz = (b[0] - a[0]) * unit, (b[1] - a[1]) * unit, (b[2] - a[2]) * unit
        vx, vy, vz = (c[0] - a[0]) * unit, (c[1] - a[1]) * unit, (c[2] - a[2]) * unit
        x, y, z = uy * vz - uz * vy, uz * vx - ux * vz, ux * vy - uy * vx
        area += np.sqrt(x**2 + y**2 + z**2)
    return area / 2


@kernel()
def _mix(value: np.uint64) -> np.uint64:
    value = (value ^ (value >> np.uint64(32))) * np.uint64(0x9E3779B97F4A7C15)
    value = (value ^ (value >> np.uint64(29))) * np.uint64(0xBF58476D1CE4E5B9)
    return value ^ (value >> np.uint64(32))


@kernel()
def _point_hashes(vertices: FloatArray) -> IntArray:
    bits = vertices.view(np.uint64)
    points = np.empty(len(bits), np.uint64)
    for vertex in range(len(bits)):
        points[vertex] = _mix(_mix(_mix(bits[vertex, 0]) + bits[vertex, 1]) + bits[vertex, 2])
    return points


@kernel()
def _edge_balance(vertices: FloatArray, faces: IntArray) -> np.uint64:
    """Return a sum of hashes in which an edge cancels its reverse, even between unjoined faces."""
    points, balance = _point_hashes(vertices), np.uint64(0)
    for face in range(len(faces)):
        for corner in range(3):
            start, end = points[faces[face, corner - 1]], points[faces[face, corner]]
            balance += _mix(start + _mix(end)) - _mix(end + _mix(start))
    return balance


@kernel()
def _triangle_sums(vertices: FloatArray, faces: IntArray) -> IntArray:
    """Return two sums of triangle hashes, which depend on winding but not on the first corner."""
    points, sums = _point_hashes(vertices), np.zeros(2, np.uint64)
    for face in range(len(faces)):
        a, b, c = points[faces[face, 0]], points[faces[face, 1]], points[faces[face, 2]]
        edges = _mix(a + _mix(b)) + _mix(b + _mix(c)) + _mix(c + _mix(a))
        sums[0] += _mix(edges)
        sums[1] += _mix(~edges)
    return sums

"""What changed between two meshes: both in one place, coloured by their distance."""

from dataclasses import dataclass, replace

import numpy as np

from ...arrays import FloatArray, IntArray
from ...errors import ShapescopeError
from ...media.copies import Match
from ...media.mesh.mesh import Mesh
from ...media.mesh.registration.alignment import align
from ...media.mesh.registration.deviation import ROUNDING
from ...media.mesh.registration.icp import moved
from ...media.mesh.registration.nearest import FaceTree
from ...media.mesh.registration.surface import Surface
from ...media.mesh.render.cutting import coarse, cut, halved
from ...media.mesh.render.normals import corner_normals
from ...media.mesh.render.pictures import display_pose
from ...media.mesh.size import unit_name
from ...model.collection import Collection
from ...model.queries.query import Query
from ...progress import SILENT, Progress
from ...tables.writing import format_number
from ..charts.chart import ColourBar
from ..tables.duplicate_tables import match_words
from .mesh_scenes import MAX_SHOWN_FACES, Body, Panel

_GREY = np.array([0.8, 0.81, 0.83])
_HUES = np.array([[0.95, 0.45, 0.05], [0.1, 0.42, 0.95]])
_LEAST_RANGE = 0.01  # of the colour scale: lower shows smaller changes, but also meshing noise
_OUTLINE = 0.004  # the half-width of a section's outline, in the unit sphere
_FINEST = 0.015  # edge length where the distance varies: lower is sharper, and needs more faces
_LARGEST = 4e-4  # face area elsewhere: lower finds smaller holes, and needs more faces


@dataclass(frozen=True, eq=False)
class Difference:
    """For each mesh, its `triangles` (F, 3, 7) in the unit sphere.

    A corner holds its place, its distance from the other mesh, and its normal. The distance is a
    share of the `largest`, which is in the first's `unit`.
    """

    names: tuple[str, str]
    triangles: tuple[FloatArray, FloatArray]
    largest: float
    unit: str
    match: Match | None

    @property
    def words(self) -> str:
        return match_words(self.match) if self.match else "different parts, at their best fit"


def difference_of(
    collection: Collection, query: Query, row: int, progress: Progress = SILENT
) -> Difference:
    """Return the difference between the query's mesh and the item in `row`."""
    if (mesh := query.content(collection)) is None:
        raise ShapescopeError("The query is not a mesh, so nothing can be laid on it.")
    names = query.example.name(collection), collection.name(row)
    if names[0] == names[1]:
        own = query.row(collection)
        names = "outside file" if own is None else collection.ids[own], collection.ids[row]
    return difference(names, (mesh, collection.load(row)), progress)


def difference(
    names: tuple[str, str], meshes: tuple[Mesh, Mesh], progress: Progress = SILENT
) -> Difference:
    """Return the difference of two meshes, aligned and in the display pose of the first."""
    from scipy.linalg import orthogonal_procrustes

    first, second = map(Surface, meshes)
    pose, match = align(first, second, favoured=True)
    upright = display_pose(first.mesh)
    turn = orthogonal_procrustes(first.vertices, upright - upright.mean(axis=0))[0]
    vertices = [first.vertices @ turn, moved(pose, second.vertices) @ turn]
    both = np.vstack(vertices)
    middle = (both.min(axis=0) + both.max(axis=0)) / 2
    reach = float(np.linalg.norm(both - middle, axis=1).max())
    placed = [((v - middle) / reach, s.faces) for v, s in zip(vertices, (first, second))]
    ours, theirs = (
        _measured(coarse(*own, MAX_SHOWN_FACES // 2), FaceTree(*other), progress)
        for own, other in (placed, placed[::-1])
    )
    largest = float(max(ours[..., 3].max(), theirs[..., 3].max(), _LEAST_RANGE / reach))
    noise = ROUNDING
    if match and not match.is_congruent:  # the edit may be smaller than that
        noise = min(noise, match.deviation / first.radius / 2)
    for triangles in (ours, theirs):
        triangles[..., 3] = np.where(triangles[..., 3] * reach > noise, triangles[..., 3], 0)
        triangles[..., 3] /= largest
    unit = unit_name(first.mesh.millimetres) or "units"
    largest *= reach * first.radius
    if match and largest > match.deviation > _LEAST_RANGE * first.radius:  # from finer points
        match = replace(match, deviation=largest)
    return Difference(names, (ours, theirs), largest, unit, match)


def _measured(own: tuple[FloatArray, IntArray], other: FaceTree, progress: Progress) -> FloatArray:
    """Return triangles with their corners' distances to `other`, subdivided to show detail."""
    vertices, faces = own
    waiting, done = np.concatenate([vertices[faces], corner_normals(vertices, faces)], axis=2), []
    room = MAX_SHOWN_FACES - len(waiting)
    while len(waiting):
        progress.check()
        triangles, normals = np.split(waiting, 2, axis=2)
        points = np.concatenate([triangles, triangles.mean(axis=1, keepdims=True)], axis=1)
        distances = other.nearest(points.reshape(-1, 3)).distances.reshape(-1, 4)
        sides = triangles - np.roll(triangles, 1, axis=1)
        longest = np.linalg.norm(sides, axis=2).max(axis=1)
        areas = np.linalg.norm(np.cross(sides[:, 0], sides[:, 1]), axis=1) / 2
        varies = np.ptp(distances, axis=1) > 0.001 + 0.4 * distances.min(axis=1)
        wanted = np.where(varies, longest > _FINEST, areas > _LARGEST)
        wanted[np.argsort(-longest * wanted)[max(room, 0) // 3 :]] = False
        room -= int(wanted.sum())
        done.append(np.concatenate([triangles, distances[:, :3, None], normals], axis=2)[~wanted])
        waiting = halved(waiting[wanted])
    return np.concatenate(done).astype(np.float32)


def _colours(shares: FloatArray, side: int) -> FloatArray:
    """Return RGB for distances. The square root lets small changes show beside large ones."""
    return _GREY + np.sqrt(shares)[..., None] * (_HUES[side] - _GREY)


def _body(triangles: FloatArray, colours: FloatArray, opacity: float = 1.0) -> Body:
    faces = np.arange(3 * len(triangles), dtype=np.int32).reshape(-1, 3)
    vertices = np.ascontiguousarray(triangles[..., :3].reshape(-1, 3), np.float32)
    normals = np.ascontiguousarray(triangles[..., 4:]) if triangles.shape[2] > 3 else None
    return Body(vertices, faces, colours.reshape(-1, 3), opacity, source_normals=normals)


def _outline(segments: FloatArray, axis: int, side: int) -> Body:
    """Return a section's outline as narrow bands. The first mesh's are wider, so both show."""
    normal = np.eye(3)[axis]
    across = np.cross(segments[:, 1] - segments[:, 0], normal)
    across *= _OUTLINE * (2 - side) / (np.linalg.norm(across, axis=1, keepdims=True) + 1e-12)
    start, end = (segments + normal * 1e-3 * (1 + side)).swapaxes(0, 1)
    bands = np.stack([start - across, start + across, end + across, end - across], axis=1)
    return _body(bands[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3, 3), _HUES[side])


def difference_panel(
    found: Difference, see_through: bool = False, section: tuple[int, float] | None = None
) -> Panel:
    """Return the viewer's panel. A `section` is an axis and the share of its length to keep."""
    bodies = []
    for side, triangles in enumerate(found.triangles):
        if section:
            axis, share = section
            ends = [float(f(each[..., axis])) for each in found.triangles for f in (np.min, np.max)]
            triangles, segments = cut(triangles, axis, min(ends) + share * (max(ends) - min(ends)))
            bodies.append(_outline(segments, axis, side))
        changed = triangles[..., 3].max(axis=1) > 0
        bodies.append(_body(triangles[changed], _colours(triangles[changed][..., 3], side)))
        if side == 0:  # where they coincide, one surface stands for both
            bodies.append(_body(triangles[~changed], _GREY, 0.16 if see_through else 1))
    ramp = np.linspace(0, 1, 64)
    colours = np.vstack([_colours(ramp[::-1], 0), _colours(ramp, 1)])
    end = f"{format_number(found.largest, 2)} {found.unit}"
    rgba = np.column_stack([255 * colours, np.full(len(colours), 255)]).astype(np.uint8)
    bar = ColourBar(rgba, f"{end}\n{found.names[0]}", f"{end}\n{found.names[1]}", "0")
    return Panel(found.words, tuple(body for body in bodies if len(body.faces)), bar)

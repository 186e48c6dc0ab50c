"""The viewer's panels for brushing a piece and for its matches, and what a stroke does to them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...arrays import FloatArray
from ...media.mesh.mesh import Mesh
from ...media.mesh.pieces.brushing import NO_PIECE, brushed, first_hits, grown
from ...media.mesh.registration.icp import inverse, moved, scale_of
from ...media.mesh.render.clay import CLAY
from ...media.mesh.render.cutting import coarse
from ...media.mesh.writing import mesh_bytes
from ...model.collection import Collection
from ...model.queries.query import Query
from ...search.queries.piece import PieceQuery
from .mesh_scenes import MAX_SHOWN_FACES, Body, Panel
from .piece_pictures import LIFT, Marked, ShownPiece, loose_faces, standing

_RIM = 0.4  # of the brush, round a smooth patch: more says more of it, but takes in its neighbours


@dataclass(frozen=True, eq=False)
class Stroke:
    """The pointer's `path` (N, 2) and the brush's `radius`, as seen through the `camera`.

    A path of one point is a click, which takes the smooth patch there.
    """

    path: FloatArray
    radius: float
    camera: FloatArray
    erases: bool = False


@dataclass(frozen=True, eq=False, kw_only=True)
class MarkedPanel(Panel):
    """A panel that can be brushed. A stroke adds to its piece if it `continues`, or starts one."""

    marked: Marked
    continues: bool


def _piece_bodies(marked: Marked) -> tuple[Body, ...]:
    corners = marked.corners
    return (Body(corners, loose_faces(corners), marked.colour, lift=LIFT),) if len(corners) else ()


def _panel(caption: str, marked: Marked, count: int, *, continues: bool = False) -> MarkedPanel:
    body = Body(*coarse(marked.vertices, marked.mesh.faces, 2 * MAX_SHOWN_FACES // count), CLAY)
    return MarkedPanel(caption, (body, *_piece_bodies(marked)), marked=marked, continues=continues)


def piece_scene(
    collection: Collection, query: Query, shown: ShownPiece | None, rows: Sequence[int]
) -> list[Panel]:
    """Return the query's mesh and the items `rows`. Of a piece, only its matches are `shown`."""
    count, panels = len(rows) + 1, list[Panel]()
    name = query.name(collection)
    if count > 1:
        name = f"Query: {name}" if count == 2 else "Query"
    if shown:
        is_whole = len(shown.query.piece) == len(shown.query.mesh.faces) and not shown.query.item
        panels.append(_panel(name, shown.query, count, continues=not is_whole))
    elif isinstance(mesh := query.content(collection), Mesh):
        own = query.row(collection)
        panels.append(
            _panel(name, standing(mesh, "" if own is None else collection.ids[own]), count)
        )
    for row in rows:
        if not shown:
            marked = standing(collection.load(row), collection.ids[row])
            panels.append(_panel(collection.name(row), marked, count))
        elif match := shown.matches.get(row):
            caption = f"{collection.name(row)}: {match.words}"
            panels.append(_panel(caption, shown.marked(collection, row), count))
        else:  # the query keeps its place under the brush
            panels.append(Panel("", ()))
    return panels


def stroked(panel: MarkedPanel, stroke: Stroke) -> MarkedPanel:
    """Return the panel with its piece after that stroke."""
    marked, path = panel.marked, stroke.path
    along = np.append(0, np.linalg.norm(np.diff(path, axis=0), axis=1).cumsum())
    steps = np.linspace(0, along[-1], int(5 * along[-1] / stroke.radius) + 2)
    points = np.column_stack([np.interp(steps, along, each) for each in path.T])
    hits, faces = first_hits(marked.vertices @ stroke.camera.T, marked.mesh.faces, points)
    if not len(hits):
        return panel
    piece = marked.piece if panel.continues or stroke.erases else NO_PIECE
    radius = stroke.radius / scale_of(marked.pose)
    if len(path) == 1:
        piece = grown(marked.mesh, piece, int(faces[0]), _RIM * radius, erasing=stroke.erases)
    else:
        centres = moved(inverse(marked.pose), hits @ stroke.camera)
        piece = brushed(marked.mesh, piece, centres, radius, erasing=stroke.erases)
    marked = Marked(marked.mesh, marked.pose, marked.item, piece)
    bodies = panel.bodies[0], *_piece_bodies(marked)
    return replace(panel, bodies=bodies, marked=marked, continues=True)


def piece_query(marked: Marked, *, any_scale: bool) -> PieceQuery | None:
    """Return the query by the marked piece, in millimetres; None if nothing is marked."""
    if not len(marked.piece):
        return None
    corners = marked.piece.reshape(-1, 3) * (marked.mesh.millimetres or 1)
    vertices, numbers = np.unique(corners, axis=0, return_inverse=True)
    file = mesh_bytes(vertices, numbers.reshape(-1, 3), z_is_up=False)
    return PieceQuery(file, origin=marked.item, any_scale=any_scale)

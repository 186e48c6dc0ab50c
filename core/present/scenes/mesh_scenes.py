"""Meshes made ready for the 3D viewer."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...arrays import ByteArray, FloatArray, IntArray
from ...lazy import cached_property
from ...media.mesh.mesh import Mesh
from ...media.mesh.orientation.heading import turned_like
from ...media.mesh.pose import face_normals
from ...media.mesh.render.clay import CLAY, paint_clay
from ...media.mesh.render.cutting import coarse
from ...media.mesh.render.normals import corner_normals
from ...media.mesh.render.pictures import display_pose, draw
from ...media.mesh.render.raster import Frame
from ...media.mesh.render.shadow import Shadow, ground_shadow
from ...media.mesh.size import size_of
from ...model.collection import Collection
from ...model.queries.query import Query
from ...progress import SILENT, Progress
from ..captions import size_words
from ..charts.chart import ColourBar
from .query_views import query_pose

CHANGES = "What changed"
WHY = "Why they match"
BRUSH = "Brush a piece"
SCENES = ("Side by side", CHANGES, "Gallery", WHY, BRUSH)
AMBER = (0.94, 0.68, 0.34)
MAX_SHOWN_FACES = 120_000


@dataclass(frozen=True, eq=False)
class Body:
    """A mesh with one `colour`, or one for each vertex.

    One that lies on another is drawn nearer to the viewer by its `lift`. One that was cut from a
    mesh has the `source_normals` of that, since its cuts would show as facets.
    """

    vertices: FloatArray
    faces: IntArray
    colour: tuple[float, float, float] | FloatArray
    opacity: float = 1.0
    lift: float = 0.0
    source_normals: FloatArray | None = None

    @property
    def colours(self) -> FloatArray:
        return np.broadcast_to(np.asarray(self.colour, np.float32), self.vertices.shape)

    @cached_property
    def normals(self) -> FloatArray:
        """One for each corner (F, 3, 3). Only a worker thread asks for them."""
        if self.source_normals is not None:
            return self.source_normals
        return corner_normals(self.vertices, self.faces)


@dataclass(frozen=True, eq=False)
class Panel:
    """Bodies inside the unit sphere. All panels of a scene are seen through one camera."""

    caption: str
    bodies: tuple[Body, ...]
    colour_bar: ColourBar | None = None

    @cached_property
    def shadow(self) -> Shadow | None:
        """What the bodies cast together, if there are any. Only a worker thread asks for it."""
        if not self.bodies:
            return None
        return ground_shadow(
            np.vstack([body.vertices for body in self.bodies]), _faces(self.bodies)
        )


def _faces(bodies: Sequence[Body]) -> IntArray:
    """Return the faces of all bodies, as rows of their stacked vertices."""
    starts = np.cumsum([0, *(len(body.vertices) for body in bodies)], dtype=np.int32)
    return np.vstack([body.faces + start for body, start in zip(bodies, starts)])


def scene(
    collection: Collection,
    query: Query | None,
    rows: Sequence[int],
    true_scale: bool = False,
    progress: Progress = SILENT,
    prefix: str = "Query: ",
) -> list[Panel]:
    """The items `rows`, after the query if there is one. Each fills its panel, or at `true_scale`
    only the largest does."""
    shown = [(collection.name(row), collection.load(row), CLAY) for row in progress.over(rows)]
    mesh = query.content(collection) if query else None
    if query and mesh:
        caption = "Query" if len(shown) > 1 else prefix + query.name(collection)
        shown.insert(0, (caption, mesh, AMBER))
    poses = [(display_pose(mesh), mesh.faces) for _, mesh, _ in progress.over(shown)]
    if query and mesh and query.is_live:  # the results stand still, so that only the change moves
        poses[0] = query_pose(query, collection, mesh), mesh.faces
    elif query and mesh:
        poses[1:] = [
            (turned_like(*poses[0], *pose, may_tip=not result.up), result.faces)
            for (_, result, _), pose in zip(shown[1:], poses[1:])
        ]
    radii = np.array([_real_radius(mesh, *pose) for (_, mesh, _), pose in zip(shown, poses)])
    panels = []
    for (name, mesh, colour), pose, radius in zip(shown, poses, radii):
        vertices, faces = coarse(*pose, MAX_SHOWN_FACES // len(shown))
        if true_scale:
            name = f"{name}, {size_words(size_of(mesh))}"
            vertices = vertices * np.float32(radius / radii.max())
        panels.append(Panel(name, (Body(vertices, faces, colour),)))
    return panels


def _real_radius(mesh: Mesh, posed: FloatArray, faces: IntArray) -> float:
    return float(np.sqrt(mesh.area / face_normals(posed, faces)[1].sum()) * (mesh.millimetres or 1))


def draw_panel(panel: Panel, camera: FloatArray, size: int, zoom: float) -> ByteArray:
    """Return the panel as RGBA, with transparent bodies drawn over opaque ones."""
    from PIL import Image

    frame = Frame(1 / zoom)
    picture = Image.new("RGBA", (size, size))
    if panel.shadow:
        picture = Image.fromarray(panel.shadow.picture(camera, frame, size, size))
    for opacity in sorted({body.opacity for body in panel.bodies}, reverse=True):
        bodies = [body for body in panel.bodies if body.opacity == opacity]
        vertices = np.vstack([body.vertices + np.float32(body.lift * camera[2]) for body in bodies])
        colours = np.vstack([body.colours[body.faces].mean(axis=1) for body in bodies])
        normals = np.vstack([body.normals for body in bodies])
        layer = np.zeros((size, size, 4), np.uint8)
        seen = camera.astype(np.float32) @ vertices.T
        paint_clay(layer, seen, _faces(bodies), normals, colours, camera, frame)
        layer[..., 3] = layer[..., 3] * (1 - (1 - opacity) ** 2)  # for its front and its back
        picture.alpha_composite(Image.fromarray(layer))
    return np.array(picture)


def query_body(collection: Collection, query: Query) -> Body | None:
    """Return the query's mesh as it stands on its card; None if the query is no mesh."""
    mesh = query.content(collection)
    return Body(display_pose(mesh), mesh.faces, AMBER) if isinstance(mesh, Mesh) else None


def portrait(
    collection: Collection, row: int, like: Body | None, camera: FloatArray, size: int
) -> ByteArray:
    """A mesh's picture through that `camera`, facing as the body `like` does."""
    mesh = collection.load(row)
    vertices = display_pose(mesh)
    if like:
        vertices = turned_like(like.vertices, like.faces, vertices, mesh.faces, may_tip=not mesh.up)
    return draw(vertices, mesh.faces, camera, size)

"""Meshes made ready for the 3D viewer."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...arrays import ByteArray, FloatArray, IntArray
from ...media.mesh.mesh import Mesh
from ...media.mesh.orientation.heading import turned_like
from ...media.mesh.pose import face_normals
from ...media.mesh.render.cutting import coarse
from ...media.mesh.render.pictures import CLAY, display_pose, draw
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
AMBER = (0.93, 0.68, 0.3)
MAX_SHOWN_FACES = 120_000


@dataclass(frozen=True, eq=False)
class Body:
    """A mesh with one `colour`, or one for each vertex.

    One that lies on another is drawn nearer to the viewer by its `lift`.
    """

    vertices: FloatArray
    faces: IntArray
    colour: tuple[float, float, float] | FloatArray
    opacity: float = 1.0
    lift: float = 0.0

    @property
    def colours(self) -> FloatArray:
        return np.broadcast_to(np.asarray(self.colour, np.float32), self.vertices.shape)


@dataclass(frozen=True, eq=False)
class Panel:
    """Bodies inside the unit sphere. All panels of a scene are seen through one camera."""

    caption: str
    bodies: tuple[Body, ...]
    colour_bar: ColourBar | None = None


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
        poses[1:] = [(turned_like(*poses[0], *pose), pose[1]) for pose in poses[1:]]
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

    picture = Image.new("RGBA", (size, size))
    for opacity in sorted({body.opacity for body in panel.bodies}, reverse=True):
        bodies = [body for body in panel.bodies if body.opacity == opacity]
        starts = np.cumsum([0, *(len(body.vertices) for body in bodies)], dtype=np.int32)
        vertices = np.vstack([body.vertices + np.float32(body.lift * camera[2]) for body in bodies])
        faces = np.vstack([body.faces + start for body, start in zip(bodies, starts)])
        colours = np.vstack([body.colours[body.faces].mean(axis=1) for body in bodies])
        layer = draw(vertices, faces, camera, size, colours=colours, reach=1 / zoom)
        layer[..., 3] = layer[..., 3] * (1 - (1 - opacity) ** 2)  # for its front and its back
        picture.alpha_composite(Image.fromarray(layer))
    return np.array(picture)


def portrait(
    collection: Collection, row: int, like: Body | None, camera: FloatArray, size: int
) -> ByteArray:
    """A mesh's picture through that `camera`, facing as the body `like` does."""
    mesh = collection.load(row)
    vertices = display_pose(mesh)
    if like:
        vertices = turned_like(like.vertices, like.faces, vertices, mesh.faces)
    return draw(vertices, mesh.faces, camera, size)

"""A piece on the mesh that it came from, and on the meshes that hold it, all facing alike."""

from collections.abc import Hashable
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from ...arrays import ByteArray, FloatArray
from ...errors import ShapescopeError
from ...lazy import cached_property
from ...media.mesh.mesh import Mesh
from ...media.mesh.pieces.brushing import NO_PIECE
from ...media.mesh.pieces.fitting import NEAR, Place
from ...media.mesh.pieces.matches import PieceMatch, PieceMatches
from ...media.mesh.registration.icp import moved, scale_of
from ...media.mesh.registration.surface import Surface
from ...media.mesh.render.clay import CLAY
from ...media.mesh.render.cutting import halved
from ...media.mesh.render.pictures import draw, orbit_camera, upright_rotation
from ...media.mesh.render.raster import rasterise
from ...media.mesh.specks import without_specks
from ...model.collection import Collection
from ...model.queries.answer import Answer
from ...search.pieces.matching import surface_of
from ...search.queries.piece import PieceQuery

Colour = tuple[float, float, float]
EXACT: Colour = (1.0, 0.62, 0.14)
SIMILAR: Colour = (0.86, 0.42, 0.86)
LIFT = 0.006  # towards the viewer, in radii: more shows through thin walls, and less flickers
_THROUGH = 0.3  # the opacity of a place that the rest of its mesh hides
_VIEWS = [(30.0 + turn, tilt) for tilt in (25.0, 55.0, -30.0) for turn in range(0, 360, 90)]
_USUAL_VIEW = 1.5  # another must show so many times as much of the piece
_FINE = 0.12  # in radii of a piece: the edges by which its fitting share is outlined


@dataclass(frozen=True, eq=False)
class Marked:
    """A `mesh` with a `piece` of it, as triangles in its own coordinates.

    `pose` takes those into the unit sphere. `item` is the mesh's id, if it is stored.
    """

    mesh: Mesh
    pose: FloatArray
    item: str
    piece: FloatArray
    colour: Colour = EXACT

    @cached_property
    def vertices(self) -> FloatArray:
        return moved(self.pose, self.mesh.vertices).astype(np.float32)

    @property
    def corners(self) -> FloatArray:
        """The piece's vertices in the unit sphere, three for each face."""
        return moved(self.pose, self.piece.reshape(-1, 3)).astype(np.float32)

    def lifted(self, camera: FloatArray) -> tuple[FloatArray, np.ndarray]:
        """Return the vertices and faces of the mesh, and then of the piece just in front of it."""
        corners = self.corners + np.float32(LIFT * camera[2])
        faces = np.vstack([self.mesh.faces, loose_faces(corners) + len(self.vertices)])
        return np.vstack([self.vertices, corners]), faces


def loose_faces(corners: FloatArray) -> np.ndarray:
    return np.arange(len(corners), dtype=np.int32).reshape(-1, 3)


def _filling(mesh: Mesh, turn: FloatArray) -> FloatArray:
    """Return the pose in which the mesh is turned so, and fills the unit sphere."""
    turned = without_specks(mesh).vertices @ turn.T
    middle = (turned.min(axis=0) + turned.max(axis=0)) / 2
    return np.column_stack([turn, -middle]) / np.linalg.norm(turned - middle, axis=1).max()


def standing(mesh: Mesh, item: str = "", piece: FloatArray = NO_PIECE) -> Marked:
    return Marked(mesh, _filling(mesh, upright_rotation(mesh).T), item, piece)


def marked_query(collection: Collection, query: PieceQuery, whole: Mesh | None = None) -> Marked:
    """Return the piece on its origin, or on an outside `whole`, or else on itself."""
    piece, item = query.mesh(collection), ""
    if query.origin:
        with suppress(ShapescopeError, OSError):  # a bookmark outlives its origin's file
            whole, item = collection.load(collection.row(query.origin)), query.origin
    triangles = piece.vertices[piece.faces]
    if whole is None:
        return standing(piece, piece=triangles)
    return standing(whole, item, triangles / (whole.millimetres or 1))


def best_view(marked: Marked) -> tuple[float, float]:
    """Return the azimuth and elevation from which most of the piece's outer side is seen."""
    first, second, third = marked.corners.reshape(-1, 3, 3).swapaxes(0, 1)
    normals, seen = np.cross(second - first, third - first), []
    for view in _VIEWS:
        camera = orbit_camera(*view)
        vertices, faces = marked.lifted(camera)
        projected = camera.astype(np.float32) @ vertices.T
        projected[:2] = 48 * (projected[:2] + 1)
        shown = rasterise(projected, faces, 96, 0)[1].ravel() - len(marked.mesh.faces)
        is_outer = normals[shown[shown >= 0]] @ camera[2] > 0
        seen.append(is_outer.sum() + 0.2 * len(is_outer))
    seen[0] *= _USUAL_VIEW
    return _VIEWS[int(np.argmax(seen))]


@dataclass(frozen=True, eq=False)
class ShownPiece:
    """The `query`'s piece as it stands, the `view` that shows it best, and what was `found`."""

    query: Marked
    view: tuple[float, float]
    found: PieceMatches | None

    @cached_property
    def matches(self) -> dict[int, PieceMatch]:
        return {match.row: match for match in self.found.matches} if self.found else {}

    def key(self, row: int) -> Hashable:
        """What the picture of that match depends on."""
        assert self.found
        places = self.matches[row].places
        return self.found.piece.mesh.digest, self.view, len(places), places[0].pose.tobytes()

    @cached_property
    def _even(self) -> tuple[FloatArray, np.ndarray]:
        """The piece's vertices and faces, meshed anew with short edges."""
        assert self.found
        triangles, fine = self.found.piece.vertices[self.found.piece.faces], []
        while len(triangles):
            edges = np.linalg.norm(triangles - np.roll(triangles, 1, axis=1), axis=2)
            is_long = edges.max(axis=1) > _FINE
            fine.append(triangles[~is_long])
            triangles = halved(triangles[is_long])
        corners = np.concatenate(fine).reshape(-1, 3)
        cells = np.round(corners / (_FINE / 4)).astype(np.int64) @ [1, 2**20, 2**40]
        _, kept, joined = np.unique(cells, return_index=True, return_inverse=True)
        faces = joined.reshape(-1, 3)
        return corners[kept], faces[(faces != np.roll(faces, 1, axis=1)).all(axis=1)]

    def _region(self, surface: Surface, place: Place) -> FloatArray:
        """Return the triangles of the placed piece that fit, laid on the surface."""
        assert self.found
        if place.is_exact:
            return moved(place.pose, self.found.piece.vertices)[self.found.piece.faces]
        vertices, faces = self._even
        reach = NEAR * scale_of(place.pose)
        nearest = surface.tree.nearest(moved(place.pose, vertices), 1.1 * reach)
        return nearest.points[faces[(nearest.distances < reach)[faces].all(axis=1)]]

    def marked(self, collection: Collection, row: int) -> Marked:
        """Return a match with all its places, turned so that the best lies as the piece does."""
        assert self.found
        match, surface = self.matches[row], surface_of(collection, row)
        ours, theirs = (
            pose[:, :3] / scale_of(pose) for pose in (self.query.pose, match.places[0].pose)
        )
        regions = [self._region(surface, place) for place in match.places]
        return Marked(
            mesh=surface.mesh,
            pose=_filling(surface.mesh, ours @ theirs.T),
            item=collection.ids[row],
            piece=np.concatenate(regions) * surface.radius + surface.centre,
            colour=EXACT if match.is_exact else SIMILAR,
        )


def shown_piece(
    collection: Collection, query: PieceQuery, found: PieceMatches | None, whole: Mesh | None = None
) -> ShownPiece:
    marked = marked_query(collection, query, whole)
    return ShownPiece(marked, best_view(marked), found)


def marked_picture(marked: Marked, camera: FloatArray, size: int) -> ByteArray:
    """Return RGBA (size, size, 4), in which hidden parts of the piece show faintly."""
    vertices, faces = marked.lifted(camera)
    count = len(marked.mesh.faces)
    colours = np.repeat([CLAY, marked.colour], [count, len(faces) - count], axis=0)
    picture = draw(vertices, faces, camera, size, colours=colours)
    alone = draw(vertices, faces[count:], camera, size, colours=marked.colour, has_shadow=False)
    share = alone[..., 3:] * np.float32(_THROUGH / 255)
    picture[..., :3] = (1 - share) * picture[..., :3] + share * alone[..., :3]
    return picture


def piece_of(answer: Answer) -> ShownPiece | None:
    """Return the piece that was answered, with its matches; None for any other query."""
    if not isinstance(answer.query, PieceQuery):
        return None
    return shown_piece(answer.study.collection, answer.query, answer.places)


def piece_picture(collection: Collection, query: PieceQuery, size: int) -> ByteArray:
    """Return the piece alone, facing as it does on its results."""
    marked = marked_query(collection, query)
    corners, camera = marked.corners, orbit_camera(*best_view(marked))
    return draw(corners, loose_faces(corners), camera, size, colours=EXACT, has_shadow=False)

"""How each kind of query is shown. A kind that registers nothing here gets the plain forms."""

from contextlib import suppress
from functools import singledispatch
from pathlib import Path

import numpy as np

from ...arrays import FloatArray
from ...errors import ShapescopeError
from ...media.image.drawings import strokes_image
from ...media.image.reading import thumbnail
from ...media.mesh.mesh import Mesh
from ...media.mesh.render.pictures import display_pose, draw, orbit_camera, upright_rotation
from ...memo import Memo
from ...model.collection import Collection
from ...model.queries.query import Query
from ...model.study import Study
from ...search.encoding import can_encode, encode
from ...search.queries.changed import ChangedFile
from ...search.queries.item import ItemQuery
from ...search.queries.picture import PictureQuery, SketchQuery
from ...search.queries.piece import PieceQuery
from ...search.queries.vector import VectorQuery
from ..captions import caption
from .glyphs import glyph, glyph_space
from .piece_pictures import piece_picture
from .previews import Face, content_face, display_of, face, sound_file

_rotations: Memo[FloatArray] = Memo(16)


def query_face(study: Study, query: Query, size: int) -> Face:
    """Return what stands for the query's example; None if its file is gone."""
    with suppress(ShapescopeError, OSError):
        return face_of(query, study, size)
    return None


@singledispatch
def face_of(query: Query, study: Study, size: int) -> Face:
    if medium := query.medium(study.collection):
        return content_face(medium, query.content(study.collection), size)
    return query.text or None


@face_of.register
def _item_face(query: ItemQuery, study: Study, size: int) -> Face:
    return face(study, query.row(study.collection), size)


@face_of.register
def _vector_face(query: VectorQuery, study: Study, size: int) -> Face:
    shown = glyph_space(study)
    space = shown if can_encode(study, shown, query) else study.space(query.space)
    return glyph(space, encode(study, space, query)[0], size)


@face_of.register
def _picture_face(query: PictureQuery, study: Study, size: int) -> Face:
    return thumbnail(query.depiction(), size)


@face_of.register
def _sketch_face(query: SketchQuery, study: Study, size: int) -> Face:
    return np.array(strokes_image(query.strokes, size).convert("RGBA"))


@face_of.register
def _piece_face(query: PieceQuery, study: Study, size: int) -> Face:
    return piece_picture(study.collection, query, size)


@face_of.register
def _changed_face(query: ChangedFile, study: Study, size: int) -> Face:
    collection = study.collection
    if isinstance(content := query.content(collection), Mesh):
        return draw(query_pose(query, collection, content), content.faces, orbit_camera(), size)
    return content_face(query.medium(collection), content, size)


def query_caption(study: Study, query: Query) -> str:
    """Return the line below a query's heading."""
    row = query.row(study.collection)
    return query.caption(study) if row is None else caption(study.collection, row)


def query_sound(collection: Collection, query: Query) -> Path | bytes | None:
    """Return the query's file or its bytes, if it can be played."""
    if (row := query.row(collection)) is not None:
        return sound_file(collection, row)
    source = query.source
    return source if isinstance(source, Path | bytes) and display_of(collection).plays else None


@singledispatch
def query_pose(query: Query, collection: Collection, mesh: Mesh) -> FloatArray:
    """Return the vertices of the query's `mesh` in the unit sphere, standing up."""
    return display_pose(mesh)


@query_pose.register
def _changed_pose(query: ChangedFile, collection: Collection, mesh: Mesh) -> FloatArray:
    """Its own rotation would undo a turn, so it gets its original's, or lies as in its file."""
    rotation: FloatArray = np.eye(3)[:, [1, 2, 0]] if mesh.z_is_up else np.eye(3)
    if (row := query.original(collection)) is not None:
        original = collection.load(row)
        key = original.digest, original.up
        rotation = _rotations.get(key, lambda: upright_rotation(original))
    vertices = mesh.vertices @ rotation
    vertices -= (vertices.min(axis=0) + vertices.max(axis=0)) / 2
    return (vertices / np.linalg.norm(vertices, axis=1).max()).astype(np.float32)

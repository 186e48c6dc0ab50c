"""Wavefront OBJ. Materials, groups and free-form surfaces are ignored."""

from pathlib import Path

import numpy as np

from ....arrays import FloatArray, IntArray
from ....errors import MeshError
from .polygons import triangulate
from .text import ranges, scan, to_utf8, whole_numbers


def read_obj(data: bytes, path: Path) -> tuple[FloatArray, IntArray]:
    lines = scan(to_utf8(data))
    vertex_lines, face_lines = lines.where("v"), lines.where("f")
    vertices, faces = lines[vertex_lines].points(), lines[face_lines]
    if len(faces) and faces.counts[-1] < 3:
        raise MeshError("its last face has fewer than three corners; the file is truncated")
    corners = whole_numbers(lines.values[ranges(faces.starts, faces.counts)])
    if (corners == 0).any():
        raise MeshError("it has a face index 0, but OBJ counts from 1; export the file again")
    # A negative index counts back from the last vertex above its face.
    defined = np.repeat(np.searchsorted(vertex_lines, face_lines), faces.counts)
    corners = np.where(corners < 0, corners + defined, corners - 1)
    return vertices, triangulate(vertices, corners, faces.counts)

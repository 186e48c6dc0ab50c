"""Object File Format, with or without colours, normals and texture coordinates."""

import re
from pathlib import Path

import numpy as np

from ....arrays import FloatArray, IntArray
from ....errors import MeshError
from ..mesh import check_count
from .polygons import triangulate
from .text import Lines, ranges, scan, to_utf8, whole_numbers

_HEADER = re.compile(rb"(?:\xef\xbb\xbf)?(?:\s|#[^\r\n]*+)*+((?:ST)?C?N?C?OFF)?", re.IGNORECASE)


def read_off(data: bytes, path: Path) -> tuple[FloatArray, IntArray]:
    data = to_utf8(data)
    header = _HEADER.match(data)
    lines = scan(data[header.end() if header else 0 :])
    if not len(lines) or lines.keywords[0] or lines.counts[0] < 2:
        raise MeshError("it does not start with OFF and two counts; save it as a text OFF file")
    if not np.isfinite(lines.values[:2]).all():
        raise MeshError("its vertex and face counts are not numbers; export the file again")
    vertex_count, face_count = int(lines.values[0]), int(lines.values[1])
    check_count(vertex_count, "vertices")
    check_count(face_count)
    if len(lines) != 1 + vertex_count + face_count:
        lines = _one_record_a_line(lines, vertex_count, face_count)
    if lines.keywords.any():
        raise MeshError("a vertex is non-finite or not a number; repair or export the file again")
    vertices, faces = lines[1 : 1 + vertex_count].points(), lines[1 + vertex_count :]
    sizes = whole_numbers(lines.values[faces.starts])
    if ((sizes < 0) | (sizes >= faces.counts)).any():
        raise MeshError("a face has fewer corners than it says; the file may be truncated")
    corners = whole_numbers(lines.values[ranges(faces.starts + 1, sizes)])
    return vertices, triangulate(vertices, corners, sizes)


def _one_record_a_line(lines: Lines, vertex_count: int, face_count: int) -> Lines:
    """Regroup a file whose line breaks are not at the ends of records, or raise a `MeshError`."""
    records = 1 + vertex_count + face_count
    values = lines.values
    starts: list[int] = []
    at = 3 + 3 * vertex_count
    while len(starts) < face_count and at < len(values) and 0 <= values[at] < len(values):
        starts.append(at)
        at += 1 + int(values[at])
    if len(starts) == face_count and at == len(values):
        bounds = np.concatenate([3 * np.arange(1 + vertex_count), starts, [at]]).astype(np.int64)
        return Lines(np.zeros(records, np.int64), bounds[:-1], np.diff(bounds), values)
    if len(lines) < records:
        raise MeshError(
            "it has fewer faces than the header says; it is truncated, so copy it again"
        )
    if (lines.counts[records:] > 3).any():
        raise MeshError("it has more faces than the header says; correct the counts")
    return lines[:records]  # what follows is a list of edges

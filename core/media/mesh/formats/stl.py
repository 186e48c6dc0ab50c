"""STL, binary or text."""

import re
from pathlib import Path

import numpy as np

from ....arrays import FloatArray, IntArray
from ....errors import MeshError
from ..mesh import check_count
from .polygons import triangulate
from .text import scan, to_utf8

FACET = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("colour", "<u2")])
_BODY = 84
_TEXT_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:solid|facet|#)", re.IGNORECASE)


def read_stl(data: bytes, path: Path) -> tuple[FloatArray, IntArray]:
    count = int.from_bytes(data[80:_BODY], "little")
    # Binary files may start with "solid" too, but their count fits their size or holds a zero byte.
    exact = len(data) == _BODY + count * FACET.itemsize
    if not exact and _TEXT_START.match(text := to_utf8(data)) and b"\0" not in text[80:_BODY]:
        return _read_text(text)
    if len(data) < _BODY + count * FACET.itemsize:
        raise MeshError("it is truncated, or not an STL file; copy or export it again")
    check_count(count)
    surplus = data[_BODY + count * FACET.itemsize :].rstrip(b"\0")
    if len(surplus) >= FACET.itemsize and (len(data) - _BODY) % FACET.itemsize == 0:
        raise MeshError("it has more faces than the header says; export it again")
    vertices = np.frombuffer(data, FACET, count, _BODY)["corners"].reshape(-1, 3)
    return vertices, np.arange(3 * count).reshape(-1, 3)


def _read_text(data: bytes) -> tuple[FloatArray, IntArray]:
    lines = scan(data)
    corners, facets = lines.where("vertex"), lines.where("facet")
    sizes = np.diff(np.searchsorted(corners, np.append(facets, len(lines))))
    unclosed = len(corners) and not (lines.where("endloop") > corners[-1]).any()
    if unclosed or (sizes < 3).any() or sizes.sum() != len(corners):
        raise MeshError("a facet is incomplete; the file is truncated, so copy it again")
    vertices = lines[corners].points()
    return vertices, triangulate(vertices, np.arange(len(vertices)), sizes)

"""Writing a mesh to bytes, in a format whose convention keeps the mesh's up axis."""

import numpy as np

from ...arrays import FloatArray, IntArray
from .formats.stl import FACET

_PLY_HEADER = """ply
format binary_little_endian 1.0
element vertex {}
property double x
property double y
property double z
element face {}
property list uchar int vertex_indices
end_header
"""
_PLY_FACE = np.dtype([("count", "u1"), ("corners", "<i4", 3)])


def mesh_bytes(vertices: FloatArray, faces: IntArray, *, z_is_up: bool) -> bytes:
    """Return binary STL if z is up, and otherwise binary PLY."""
    if z_is_up:
        records = np.zeros(len(faces), FACET)
        records["corners"] = vertices[faces]
        return bytes(80) + len(faces).to_bytes(4, "little") + records.tobytes()
    records = np.zeros(len(faces), _PLY_FACE)
    records["count"] = 3
    records["corners"] = faces
    header = _PLY_HEADER.format(len(vertices), len(faces)).encode()
    return header + vertices.astype("<f8").tobytes() + records.tobytes()


def mesh_suffix(data: bytes) -> str:
    """Return the ending of a file with the bytes that `mesh_bytes` gave."""
    return ".ply" if data.startswith(b"ply") else ".stl"

"""Reading a mesh file in any supported format."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from ...arrays import FloatArray, IntArray
from ...errors import MeshError, ShapescopeError, file_problem
from .formats.gltf import read_gltf
from .formats.obj import read_obj
from .formats.off import read_off
from .formats.ply import read_ply
from .formats.step import read_step
from .formats.stl import read_stl
from .formats.threemf import read_3mf
from .mesh import MAX_FILE_BYTES, Mesh, make_mesh
from .writing import mesh_suffix

# Vertices, faces and, where the format states its unit, that unit in millimetres.
_Read = tuple[FloatArray, IntArray] | tuple[FloatArray, IntArray, float | None]
READERS: dict[str, Callable[[bytes, Path], _Read]] = {
    ".off": read_off,
    ".obj": read_obj,
    ".stl": read_stl,
    ".ply": read_ply,
    ".gltf": read_gltf,
    ".glb": read_gltf,
    ".3mf": read_3mf,
    ".step": read_step,
    ".stp": read_step,
}
# Increase a version whenever its reader returns a different mesh for the same file.
READER_VERSIONS = {".3mf": 2, ".glb": 2, ".ply": 2, ".step": 2, ".stp": 2}


def read_mesh(path: str | Path | bytes) -> Mesh:
    """Return the whole mesh at `path`, or raise an error that names the file and the cause."""
    if isinstance(path, bytes):  # of a query that was made here
        return _parsed(path, Path("mesh" + mesh_suffix(path)))
    path = Path(path)
    try:
        return _read(path)
    except ShapescopeError as error:
        raise MeshError(f"{path}: {error}.") from error
    except OSError as error:
        raise MeshError(f"{path}: {file_problem(error)}.") from error


def _read(path: Path) -> Mesh:
    size = path.stat().st_size
    if path.suffix.lower() not in READERS or not path.is_file():
        raise MeshError(f"this is not a mesh file; use one of {', '.join(READERS)}")
    if size == 0:
        raise MeshError("it is an empty file; copy or export it again")
    if size > MAX_FILE_BYTES:
        raise MeshError(f"it is over the limit of {MAX_FILE_BYTES >> 30} GiB; simplify it")
    data = path.read_bytes()
    if data.startswith(b"version https://git-lfs"):
        raise MeshError("it is a Git LFS pointer, not the mesh; run 'git lfs pull'")
    return _parsed(data, path)


def _parsed(data: bytes, path: Path) -> Mesh:
    reader = READERS[path.suffix.lower()]
    with np.errstate(all="ignore"):  # make_mesh refuses whatever overflowed
        return make_mesh(*reader(data, path), z_is_up=reader in (read_stl, read_3mf, read_step))

"""Which files a folder holds, and their bytes."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from ..errors import ItemError
from ..progress import SILENT, Progress


class Listing(NamedTuple):
    """Sorted paths below a folder, and the subfolders that could not be read, with the cause."""

    files: list[str]
    unreadable: dict[str, str]


def find_files(folder: Path, wanted: Callable[[str], bool], progress: Progress = SILENT) -> Listing:
    """List the `wanted` files below `folder`, except hidden ones and those in `__MACOSX`."""
    found: list[str] = []
    unreadable = {}
    visited = set()

    def refused(error: OSError) -> None:
        unreadable[Path(error.filename).relative_to(folder).as_posix()] = str(error.strerror)

    for parent, folders, files in os.walk(folder, onerror=refused, followlinks=True):
        progress.check()
        real = Path(parent).resolve()
        if real in visited:
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(f for f in folders if not f.startswith(".") and f != "__MACOSX")
        prefix = Path(parent).relative_to(folder)
        for name in (name for name in files if not name.startswith(".")):
            if wanted(name):
                found.append((prefix / name).as_posix())
            elif not Path(name).suffix and not os.path.exists(Path(parent, name)):  # noqa: PTH110
                unreadable[(prefix / name).as_posix()] = "It is a link that leads nowhere"
    return Listing(sorted(found), unreadable)


def check_file(path: Path, most_bytes: int) -> None:
    """Raise `ItemError` if the file is unreadable, empty, too large or a Git LFS pointer."""
    try:
        size = path.stat().st_size
        if not path.is_file():
            raise ItemError(f"{path}: it is not a file.")
        with path.open("rb") as file:
            start = file.read(32)
    except OSError as error:
        raise ItemError(f"{path}: {error.strerror}; check the path and its permissions.") from error
    if size == 0:
        raise ItemError(f"{path}: it is an empty file; copy or save it again.")
    if size > most_bytes:
        limit = f"{most_bytes >> 30} GiB" if most_bytes >> 30 else f"{most_bytes >> 20} MiB"
        raise ItemError(f"{path}: it is over the limit of {limit}; use a part of it.")
    if start.startswith(b"version https://git-lfs"):
        raise ItemError(f"{path}: it is a Git LFS pointer, not the file; run 'git lfs pull'.")


def read_file(path: Path, most_bytes: int) -> bytes:
    check_file(path, most_bytes)
    return path.read_bytes()

"""Listing the files of a folder, and checking and reading them."""

import os
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ..errors import ItemError, file_problem
from ..progress import SILENT, Progress

# Where file servers, systems and photo programs keep thumbnails, deleted files and snapshots.
_HOUSEKEEPING = re.compile(
    r"\..*|__macosx|__pycache__|@eadir|@_*thumb|[@#$]recycle(\.bin)?|[@#~](recently-)?snapshot"
    r"|system volume information|lost\+found|.*\.lrdata",
    re.IGNORECASE,
)
_HIDDEN = (".", "~$")  # Office keeps a lock file so named beside each open document
_CONTROL_BYTES = re.compile(rb"[\x00-\x06\x10-\x19]")


class Listing(NamedTuple):
    """Sorted paths below a folder, and the subfolders that could not be read, with the cause."""

    files: list[str]
    unreadable: dict[str, str]


def find_files(folder: Path, wanted: Callable[[str], bool], progress: Progress = SILENT) -> Listing:
    """List the `wanted` files below `folder`, except hidden ones and a system's own."""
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
        folders[:] = sorted(f for f in folders if not _HOUSEKEEPING.fullmatch(f))
        prefix = Path(parent).relative_to(folder)
        for name in (name for name in files if not name.startswith(_HIDDEN)):
            if not Path(name).suffix and not os.path.exists(Path(parent, name)):  # noqa: PTH110
                unreadable[(prefix / name).as_posix()] = "It is a link that leads nowhere"
            elif wanted(name):
                found.append((prefix / name).as_posix())
    return Listing(sorted(found), unreadable)


def file_type(name: str) -> str:
    """Return the name's suffix in lower case, unless it is only a number or a hash."""
    suffix = os.path.splitext(name)[1].lower()  # noqa: PTH122
    return suffix if re.fullmatch(r"\.(?=.*[a-z])(\w{1,7}|[a-z_]+)", suffix) else ""


def may_be_text(path: Path) -> bool:
    """Return whether the file starts like a text. True also if it cannot be opened."""
    try:
        if not path.is_file():
            return False
        with path.open("rb") as file:
            start = file.read(2048)
    except OSError:
        return True
    if start.startswith((b"\xff\xfe", b"\xfe\xff")):
        return True
    return (
        bool(start) and not start.startswith((b"%PDF", b"#!")) and not _CONTROL_BYTES.search(start)
    )


def check_file(path: Path, most_bytes: int) -> None:
    """Raise `ItemError` if the file is unreadable, empty, too large or a Git LFS pointer."""
    try:
        size = path.stat().st_size
        if not path.is_file():
            kind = "a folder, and so " if path.is_dir() else ""
            raise ItemError(f"{path}: it is {kind}not a file.")
        with path.open("rb") as file:
            start = file.read(32)
    except OSError as error:
        raise ItemError(f"{path}: {file_problem(error)}.") from error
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


def file_stamp(path: Path) -> tuple[int, int, int]:
    """Return the file's size and times, which change whenever its content may have."""
    status = path.stat()
    return status.st_size, status.st_mtime_ns, _last_change(path, status)


def _last_change(path: Path, status: os.stat_result) -> int:
    """Return when the file last changed. Unlike its date, programs do not set this back."""
    if sys.platform != "win32":
        return status.st_ctime_ns
    import ctypes
    import msvcrt

    # Python's ctime is the time of creation there. FILE_BASIC_INFO's fourth field is the change.
    basic = (ctypes.c_int64 * 5)()
    with suppress(OSError), path.open("rb") as file:
        handle = ctypes.c_void_p(msvcrt.get_osfhandle(file.fileno()))
        ctypes.windll.kernel32.GetFileInformationByHandleEx(handle, 0, basic, ctypes.sizeof(basic))
    return basic[3]

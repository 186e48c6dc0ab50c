"""The outside file of a query, and the copy of it that a bookmark keeps."""

import functools
import hashlib
import tempfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ...errors import is_readable
from ...files import replacing
from ...model.queries.query import Query

MOST_KEPT_MIB = 32


def with_copy(query: Query) -> Query:
    """Return the query with the bytes of its file, unless that is too large or is gone."""
    if isinstance(query.file, Path):
        with suppress(OSError):
            if query.file.is_file() and query.file.stat().st_size <= MOST_KEPT_MIB * 2**20:
                return replace(query, copy=query.file.read_bytes())
    return query


def bookmark_notes(query: Query) -> list[str]:
    """Return a warning if the bookmarked query depends on its file."""
    if query.copy or not isinstance(query.file, Path):
        return []
    return [
        f"The bookmark has no copy of {query.file.name}, which is unreadable or over "
        f"{MOST_KEPT_MIB} MiB; keep the file where it is."
    ]


@functools.cache
def _scratch() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="shapescope-", ignore_cleanup_errors=True)


def file_of(query: Query) -> Path | bytes | None:
    """Return the query's file or, if that cannot be read, a temporary one with the copy."""
    file = query.file
    if not (query.copy and isinstance(file, Path)) or is_readable(file):
        return file
    path = Path(_scratch().name, hashlib.sha256(query.copy).hexdigest()[:16], file.name)
    if not path.is_file():
        path.parent.mkdir(exist_ok=True)
        with replacing(path) as written:
            written.write(query.copy)
    return path

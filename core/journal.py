"""Vectors extracted so far, kept on disk: a build's memory stays flat, and it can resume."""

import functools
import sqlite3
import tempfile
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

import numpy as np
from numpy.typing import DTypeLike

from .arrays import FloatArray
from .errors import ShapescopeError, StudyError

_NAME = "extraction.sqlite"
_COMMIT_SECONDS = 0.5  # shorter loses less in a crash, but writes more often


class Journal:
    """Vectors by an item's digest and a descriptor's key."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database, self._committed = database, time.monotonic()

    def contents(self) -> dict[str, frozenset[str]]:
        """Return the descriptor keys of each digest. Equal sets are one object, to save memory."""
        query = "SELECT digest, group_concat(descriptor, char(31)) FROM vectors GROUP BY digest"
        keys = functools.cache(lambda joined: frozenset(joined.split("\x1f")))
        return {digest: keys(joined) for digest, joined in self._database.execute(query)}

    def add(self, digest: str, vectors: Mapping[str, np.ndarray]) -> None:
        rows = [(digest, key, vector.tobytes()) for key, vector in vectors.items()]
        self._database.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)", rows)
        if time.monotonic() - self._committed > _COMMIT_SECONDS:
            self._database.commit()
            self._committed = time.monotonic()

    def has(self, digest: str, key: str) -> bool:
        query = "SELECT 1 FROM vectors WHERE digest = ? AND descriptor = ?"
        return self._database.execute(query, (digest, key)).fetchone() is not None

    def vector(self, digest: str, key: str) -> FloatArray:
        return self.array(digest, key, np.float32)

    def array(self, digest: str, key: str, dtype: DTypeLike) -> np.ndarray:
        query = "SELECT vector FROM vectors WHERE digest = ? AND descriptor = ?"
        return np.frombuffer(self._database.execute(query, (digest, key)).fetchone()[0], dtype)

    def size(self, digest: str, key: str) -> int:
        """Return the bytes of an entry, without reading it."""
        query = "SELECT length(vector) FROM vectors WHERE digest = ? AND descriptor = ?"
        return self._database.execute(query, (digest, key)).fetchone()[0]


@contextmanager
def open_journal(cache: Path | None) -> Iterator[Journal]:
    """Yield the journal in the folder `cache`, or a temporary one."""
    if cache:
        cache.mkdir(parents=True, exist_ok=True)
    try:
        with closing(sqlite3.connect(cache / _NAME if cache else "")) as database:
            database.execute("PRAGMA journal_mode = WAL")
            database.execute("PRAGMA synchronous = NORMAL")
            database.execute(
                "CREATE TABLE IF NOT EXISTS vectors "
                "(digest TEXT, descriptor TEXT, vector BLOB, PRIMARY KEY (digest, descriptor))"
            )
            database.execute("PRAGMA user_version = 1")  # a read-only file fails here, not later
            try:
                yield Journal(database)
            finally:
                database.commit()
    except sqlite3.Error as error:
        remedy = f"free some disk space, or delete {cache or 'temporary files'}"
        raise StudyError(f"The build's cache failed ({error}); {remedy}.") from error


def discard_journal(cache: Path) -> None:
    """Delete the journal, whose vectors have been saved in a study."""
    for path in cache.glob(f"{_NAME}*"):
        path.unlink()


@functools.cache
def _scratch() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="shapescope-", ignore_cleanup_errors=True)


@contextmanager
def cache_journal(studies: Iterable[Path], name: str) -> Iterator[Journal]:
    """Yield the journal `name` in a study's cache or, if none can be written, a temporary one."""
    caches = [folder / "cache" for folder in [*studies] if folder.is_dir()]
    with ExitStack() as stack:
        for folder in (each for each in caches if not each.is_symlink()):
            with suppress(OSError, ShapescopeError):
                journal = stack.enter_context(open_journal(folder / name))
                break
        else:
            journal = stack.enter_context(open_journal(Path(_scratch().name, name)))
        yield journal

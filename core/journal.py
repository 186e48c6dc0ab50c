"""Vectors extracted so far, kept on disk: a build's memory stays flat, and it can resume."""

import functools
import json
import sqlite3
import tempfile
import threading
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from .arrays import FloatArray
from .errors import ShapescopeError, StudyError

_NAME = "extraction.sqlite"
_VALUES_AT_ONCE = 900  # a statement for each row would keep waiting for the interpreter lock
_COMMIT_SECONDS = 0.5  # shorter loses less in a crash, but writes more often


class Journal:
    """Vectors by an item's digest and a descriptor's key. Several threads may read at once."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database, self._committed = database, time.monotonic()
        self._lock = threading.Lock()
        self._unwritten: list[str | bytes] = []  # three values for each row

    def _rows(self, query: str, *values: str) -> list[Any]:
        with self._lock:
            self._write()
            return self._database.execute(query, values).fetchall()

    def contents(self) -> dict[str, frozenset[str]]:
        """Return the descriptor keys of each digest. Equal sets are one object, to save memory."""
        query = "SELECT digest, group_concat(descriptor, char(31)) FROM vectors GROUP BY digest"
        keys = functools.cache(lambda joined: frozenset(joined.split("\x1f")))
        return {digest: keys(joined) for digest, joined in self._rows(query)}

    def add(self, digest: str, vectors: Mapping[str, np.ndarray]) -> None:
        with self._lock:
            for key, vector in vectors.items():
                self._unwritten += digest, key, vector.tobytes()
                if len(self._unwritten) >= _VALUES_AT_ONCE:
                    self._write()
        if time.monotonic() - self._committed > _COMMIT_SECONDS:
            self.commit()

    def commit(self) -> None:
        with self._lock:
            self._write()
            self._database.commit()
        self._committed = time.monotonic()

    def _write(self) -> None:
        if self._unwritten:
            values, self._unwritten = self._unwritten, []
            marks = ", ".join(["(?, ?, ?)"] * (len(values) // 3))
            self._database.execute(f"INSERT OR REPLACE INTO vectors VALUES {marks}", values)

    def has(self, digest: str, key: str) -> bool:
        query = "SELECT 1 FROM vectors WHERE digest = ? AND descriptor = ?"
        return bool(self._rows(query, digest, key))

    def vector(self, digest: str, key: str) -> FloatArray:
        return self.array(digest, key, np.float32)

    def vectors(self, digests: Sequence[str], key: str) -> FloatArray:
        """Return a row for each of the `digests`, all of which the journal has."""
        query = (
            "SELECT wanted.key, vector FROM json_each(?) AS wanted "
            "CROSS JOIN vectors ON digest = wanted.value AND descriptor = ?"
        )
        found = dict(self._rows(query, json.dumps(digests), key))
        joined = b"".join(found[place] for place in range(len(digests)))
        return np.frombuffer(joined, np.float32).reshape(len(digests), -1)

    def array(self, digest: str, key: str, dtype: DTypeLike) -> np.ndarray:
        query = "SELECT vector FROM vectors WHERE digest = ? AND descriptor = ?"
        return np.frombuffer(self._rows(query, digest, key)[0][0], dtype)

    def size(self, digest: str, key: str) -> int:
        """Return the bytes of an entry, without reading it."""
        query = "SELECT length(vector) FROM vectors WHERE digest = ? AND descriptor = ?"
        return self._rows(query, digest, key)[0][0]


@contextmanager
def open_journal(cache: Path | None, *, is_shared: bool = False) -> Iterator[Journal]:
    """Yield the journal in the folder `cache`, or a temporary one."""
    if cache:
        cache.mkdir(parents=True, exist_ok=True)
    try:
        path = cache / _NAME if cache else ""
        with closing(sqlite3.connect(path, check_same_thread=False)) as database:
            database.execute("PRAGMA page_size = 65536")  # a vector would overflow a usual page
            database.execute("PRAGMA cache_size = -32000")  # in kibibytes
            # A write-ahead log lets others read meanwhile, but writes everything twice.
            database.execute(f"PRAGMA journal_mode = {'WAL' if is_shared else 'TRUNCATE'}")
            database.execute("PRAGMA synchronous = NORMAL")
            database.execute(
                "CREATE TABLE IF NOT EXISTS vectors "
                "(digest TEXT, descriptor TEXT, vector BLOB, PRIMARY KEY (digest, descriptor))"
            )
            database.execute("PRAGMA user_version = 1")  # a read-only file fails here, not later
            journal = Journal(database)
            try:
                yield journal
            finally:
                journal.commit()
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
                journal = stack.enter_context(open_journal(folder / name, is_shared=True))
                break
        else:
            journal = stack.enter_context(open_journal(Path(_scratch().name, name), is_shared=True))
        yield journal

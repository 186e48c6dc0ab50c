"""The study folder: an atomically replaced manifest, its arrays, and one writer at a time."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from ..errors import MALFORMED, StudyError
from ..files import write_text
from ..journal import discard_journal
from ..model.study import Study
from ..progress import SILENT, Progress
from ..results import discard_results
from .arrays import ArrayStore
from .manifest import FORMAT, VERSION, from_manifest, to_manifest

MANIFEST = "study.json"
MAX_MANIFEST_BYTES = 2**30
_MARKER, _LOCK = ".shapescope", ".lock"
_UNFINISHED = ".first-save"  # tells the arrays of a save that was cut short from those of a study


def is_study(path: Path) -> bool:
    return (path / MANIFEST).is_file()


def as_study(source: Study | str | Path | None) -> Study | None:
    """Return the study, or the one that is saved in that folder."""
    return StudyFolder(source).load() if isinstance(source, str | Path) else source


class StudyFolder:
    """Where a study is kept. It is never saved over the work of another writer."""

    def __init__(self, path: str | Path) -> None:
        path = Path(path).expanduser().resolve()
        self.path = path.parent if path.name == MANIFEST and path.is_file() else path
        self.cache = self.path / "cache"
        self._lock = FileLock(self.path / _LOCK, timeout=0)

    def load(
        self, progress: Progress = SILENT, *, deferring: bool = False, only: str | None = None
    ) -> Study:
        """Read the study, without writing anything. Spaces that cannot be read are listed in it.

        If `deferring`, large vectors are not checked, which is left to `arrays.is_whole`. For a
        reader of `only` one space, other fusions stay closed, since they are the slowest to open.
        """
        while True:
            text = self._manifest_bytes()
            if text is None:
                raise StudyError(f"{self.path} is not a study; build or import one first.")
            try:
                store = ArrayStore(self.path / "arrays", progress, deferring=deferring)
                study = from_manifest(self._parse(text), self.path, store, only)
            except MALFORMED as error:
                raise StudyError(f"{self.path / MANIFEST} is damaged; restore a copy.") from error
            # A writer may have swept arrays away while they were being read.
            if not study.damaged or self._manifest_bytes() == text:
                study.revisions[self.path] = hashlib.sha256(text).digest()
                return study

    def discard_journal(self) -> None:
        """Delete an interrupted build's vectors, once the study holds them."""
        discard_journal(self.cache)

    def load_or_start(self) -> Study:
        return self.load() if is_study(self.path) else Study()

    def save(self, study: Study, progress: Progress = SILENT, *, overwrite: bool = False) -> None:
        """Write the arrays, then replace the manifest. `overwrite` gives up a study found there."""
        with self.writing():
            found = self._manifest_bytes()
            expected = study.revisions.get(self.path)
            if found and not overwrite and hashlib.sha256(found).digest() != expected:
                raise StudyError(
                    f"{self.path} holds a study that was saved by someone else in the meantime; "
                    "save under another name."
                )
            store = ArrayStore(self.path / "arrays", progress)
            if not found:
                (self.path / _UNFINISHED).touch()
            store.folder.mkdir(exist_ok=True)
            text = json.dumps(to_manifest(study, self.path, store))
            store.flush()
            progress.check()
            write_text(self.path / MANIFEST, text)
            study.revisions[self.path] = hashlib.sha256(text.encode()).digest()
            (self.path / _UNFINISHED).unlink(missing_ok=True)
            if store.sweep(text):
                discard_results(self.cache)

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Hold the lock. The system drops it if the process dies, so it cannot go stale."""
        self._check_ours()
        created = not self.path.exists()
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            if not (self.path / _MARKER).exists():
                (self.path / _MARKER).touch()
            self._lock.acquire()
        except Timeout as error:
            raise StudyError(
                f"{self.path} is being written by another program; wait for it."
            ) from error
        except OSError as error:
            raise StudyError(
                f"{self.path} cannot be written ({error.strerror}); save to another folder."
            ) from error
        try:
            yield
        finally:
            self._lock.release()
            if created and {entry.name for entry in self.path.iterdir()} <= {_MARKER, _LOCK}:
                with suppress(OSError):
                    for entry in self.path.iterdir():
                        entry.unlink()
                    self.path.rmdir()

    def _check_ours(self) -> None:
        empty = not self.path.exists() or (self.path.is_dir() and not any(self.path.iterdir()))
        if text := self._manifest_bytes():
            self._parse(text)
        elif not empty and not (self.path / _MARKER).is_file():
            raise StudyError(f"{self.path} exists and is not a study; name a new or empty folder.")
        elif any(self.path.glob("arrays/*.npy")) and not (self.path / _UNFINISHED).exists():
            raise StudyError(
                f"{self.path} has arrays but no {MANIFEST}; restore it, or use another folder."
            )
        ours = [self.path / name for name in ("arrays", "cache", _LOCK, _MARKER, _UNFINISHED)]
        for path in [*ours, *self.cache.glob("*")]:
            if path.is_symlink():
                raise StudyError(
                    f"{path} is a link that leads out of the study; save a copy instead."
                )

    def _manifest_bytes(self) -> bytes | None:
        if not is_study(self.path):
            return None
        if (self.path / MANIFEST).stat().st_size > MAX_MANIFEST_BYTES:
            raise StudyError(f"{self.path / MANIFEST} is over the limit of 1 GiB; restore a copy.")
        return (self.path / MANIFEST).read_bytes()

    def _parse(self, text: bytes) -> dict[str, Any]:
        try:
            manifest = json.loads(text)
            ours, newer = manifest["format"] == FORMAT, manifest["version"] > VERSION
        except MALFORMED:
            ours = newer = False
        if not ours:
            raise StudyError(f"{self.path / MANIFEST} is damaged or not a study; restore a copy.")
        if newer:
            raise StudyError(
                f"{self.path} was saved in a newer format; upgrade Shapescope to open it."
            )
        return manifest

"""Copies of unsaved work, which outlive a window that crashes."""

import json
import shutil
import uuid
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from filelock import FileLock, Timeout
from platformdirs import user_state_path

from ..files import write_text
from ..model.study import Study
from ..progress import Progress
from .folder import StudyFolder, is_study


def _recovery_folder() -> Path:
    return user_state_path("shapescope") / "unsaved"


class Recovery:
    """One window's copy. It is locked while the window lives, so an unlocked one is an orphan."""

    def __init__(self, path: Path | None = None) -> None:
        self._path = path or _recovery_folder() / uuid.uuid4().hex
        self._lock = FileLock(self._path / "owner.lock", timeout=0, thread_local=False)
        self._folder = StudyFolder(self._path / "study")

    def keep(self, study: Study, title: str, progress: Progress) -> None:
        self._path.mkdir(parents=True, exist_ok=True, mode=0o700)
        self._lock.acquire()
        write_text(self._path / "title.json", json.dumps(title))
        self._folder.save(replace(study, revisions={}), progress, overwrite=True)  # not its home

    @property
    def title(self) -> str:
        return str(json.loads((self._path / "title.json").read_bytes()))

    def load(self, progress: Progress) -> Study:
        return self._folder.load(progress)

    def release(self) -> None:
        self._lock.release(force=True)

    def discard(self) -> None:
        self.release()
        shutil.rmtree(self._path, ignore_errors=True)

    @classmethod
    def orphans(cls) -> Iterator["Recovery"]:
        """Yield the copies that no window owns, each locked for the caller."""
        for path in sorted(_recovery_folder().glob("*")):
            if is_study(path / "study"):
                with suppress(Timeout):
                    found = cls(path)
                    found._lock.acquire()
                    yield found

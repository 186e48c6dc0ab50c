"""A user's file of extractors, and the agreement to run it, which stays on this computer."""

import ctypes
import hashlib
import json
import sys
import threading
import traceback
from dataclasses import dataclass
from importlib.util import decode_source
from pathlib import Path

from filelock import FileLock
from platformdirs import user_config_path

from ..errors import Cancelled, ShapescopeError, explain, file_problem


class PluginError(ShapescopeError):
    """A plug-in failed for some `cause`: in that `line` of its `file`, and on that `item`.

    The line is 0, and the item's id is empty, where they are not known.
    """

    def __init__(
        self, message: str, file: "PluginFile", cause: str, line: int = 0, item: str = ""
    ) -> None:
        super().__init__(message)
        self.file = file
        self.cause = cause
        self.line = line
        self.item = item


@dataclass(frozen=True)
class PluginFile:
    """The `source` that the file at `path` had. A study keeps it to be read, and never runs it."""

    path: Path
    source: str

    @classmethod
    def read(cls, path: Path) -> "PluginFile":
        try:
            return cls(path, decode_source(path.read_bytes()))
        except OSError as error:
            raise ShapescopeError(f"{path}: {file_problem(error)}.") from error
        except (SyntaxError, UnicodeError) as error:
            raise ShapescopeError(f"{path} is not Python text; save it as UTF-8.") from error

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.source.encode(errors="replace")).hexdigest()

    def error(self, what: str, error: BaseException) -> PluginError:
        """Return an error that says `what` failed, in the last line of this file that ran."""
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == str(self.path)]
        cause = explain(error)
        if isinstance(error, SyntaxError) and error.filename == str(self.path):
            lines, cause = [error.lineno], f"{type(error).__name__}: {error.msg}"
        line = (lines[-1] or 0) if lines else 0
        place = f"line {line} of {self.path.name}" if line else self.path.name
        return PluginError(f"{what} in {place}: {cause}", self, cause, line)


def interrupt(path: Path) -> None:
    """End the workers' calls into that file, one of which may be an endless loop.

    An import is left to finish, as half a module would stay broken.
    """
    frames = sys._current_frames()
    for thread in threading.enumerate():
        if thread.name.startswith("shapescope-") and (frame := frames.get(thread.ident or 0)):
            files = {each.f_code.co_filename for each, _ in traceback.walk_stack(frame)}
            if str(path) in files and "<frozen importlib._bootstrap>" not in files:
                arguments = ctypes.c_ulong(thread.ident or 0), ctypes.py_object(Cancelled)
                ctypes.pythonapi.PyThreadState_SetAsyncExc(*arguments)


def _file() -> Path:
    return user_config_path("shapescope") / "plugins.json"


def allowed_plugins() -> dict[str, str]:
    """Return the files that studies may run, each with a digest of the content that was allowed."""
    try:
        return dict(json.loads(_file().read_bytes()).items())
    except (OSError, ValueError, AttributeError):
        return {}  # a missing or damaged file allows nothing


def allow(path: Path) -> None:
    file = PluginFile.read(path.expanduser().resolve())
    set_agreement(file.path, file.digest)


def set_agreement(path: Path, digest: str | None) -> None:
    """Allow the file at `path` while it has that `digest`; with None, no longer allow it."""
    saved = _file()
    saved.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    with FileLock(saved.with_suffix(".lock")):
        allowed = allowed_plugins() | {str(path): digest}
        draft = saved.with_suffix(".new")
        draft.write_text(json.dumps({name: each for name, each in allowed.items() if each}))
        draft.replace(saved)

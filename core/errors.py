"""Errors whose message is fit to show to a user."""

import importlib
import re
import shlex
import shutil
import sys
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType


class ShapescopeError(Exception):
    """A mistake in the input or the request. The message names the cause and the remedy.

    If an `option` would help, the commands and the window each add their own name for it.
    """

    def __init__(self, message: str, *, option: str = "") -> None:
        super().__init__(message)
        self.option = option


class ItemError(ShapescopeError):
    """An item's file is missing, has changed, or cannot be read."""


class MeshError(ItemError):
    """A file does not hold a whole, usable mesh."""


class TableError(ShapescopeError):
    """A feature table or label file cannot be read without guessing."""


class StudyError(ShapescopeError):
    """A study folder cannot be opened or saved."""


class ServiceError(ShapescopeError):
    """A service may not be used, or has failed. No item is to blame, so the work stops."""


class Cancelled(Exception):
    """The user stopped the work."""


def explain(error: BaseException) -> str:
    """One line that tells a user why something failed."""
    if isinstance(error, ShapescopeError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    if isinstance(error, MemoryError):
        return "There is not enough memory for this; close other programs or use less data."
    return f"{type(error).__name__}: {error}"


def file_problem(error: OSError) -> str:
    """Why a file could not be opened, and the remedy if one is known."""
    cause = error.strerror or str(error)
    if isinstance(error, FileNotFoundError | NotADirectoryError):
        if error.filename and Path(error.filename).is_symlink():
            return "it is a link that leads nowhere; restore what it points to"
        return f"{cause}; check the path"
    return f"{cause}; check its permissions" if isinstance(error, PermissionError) else cause


def import_extra(module: str, *, extra: str, purpose: str) -> ModuleType:
    """Import an optional dependency, or say which extra provides it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise ShapescopeError(needs_extra(extra, purpose)) from error


def needs_extra(extra: str, purpose: str) -> str:
    """Return a message that ends in the command that adds the extra to this installation."""
    return f"{purpose} needs the '{extra}' extra; run: {_install_command(extra)}"


def _install_command(extra: str) -> str:
    # By their own names, since Shapescope's source may be gone or have moved on.
    packages = _requirements(extra) or [f"shapescope[{extra}]"]
    if Path(sys.prefix, "pipx_metadata.json").is_file():
        words = ["pipx", "inject", Path(sys.prefix).name]
    elif find_spec("pip") is None and shutil.which("uv"):
        words = ["uv", "pip", "install", "--python", sys.executable]
    else:
        words = [sys.executable, "-m", "pip", "install"]
    if sys.platform != "win32":
        return shlex.join([*words, *packages])
    return " ".join(f'"{w}"' if re.search(r"[ <>&|^()]", w) else w for w in [*words, *packages])


def _requirements(extra: str) -> list[str]:
    try:
        lines = metadata.requires("shapescope") or []
    except metadata.PackageNotFoundError:
        return []
    return [line.partition(";")[0].strip() for line in lines if f'extra == "{extra}"' in line]


def is_out_of_reach(error: BaseException) -> bool:
    """Whether a file could not be read although it may be there, and be as it was."""
    cause = error if isinstance(error, OSError) else error.__cause__
    is_gone = isinstance(cause, FileNotFoundError | NotADirectoryError)
    return isinstance(cause, OSError) and not is_gone


def may_be_there(path: Path) -> bool:
    """Whether `path` is a file, or lies where that cannot be told."""
    try:
        return path.is_file()
    except OSError:
        return True


def is_readable(path: Path) -> bool:
    try:
        with path.open("rb"):
            return True
    except OSError:
        return False


# What reading JSON raises if its values are not what the reader expects.
MALFORMED = (LookupError, TypeError, ValueError, AttributeError, RecursionError)

"""Writing a file so that it is either whole or untouched."""

import os
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from .errors import ShapescopeError

PARTIAL = ".partial"
_WAITS = (0.01, 0.03, 0.1, 0.3, 0.6, 1.0)  # seconds


@contextmanager
def replacing(path: Path, *, is_precious: bool = True) -> Iterator[BinaryIO]:
    """Yield a file that replaces `path` once it is complete and, if precious, on the disk."""
    draft = path.with_name(f".{uuid.uuid4().hex}{PARTIAL}")
    try:
        with draft.open("xb") as file:
            yield file
            if is_precious:
                file.flush()
                os.fsync(file.fileno())
        _replace(draft, path)
    except OSError as error:
        raise ShapescopeError(
            f"{path} could not be written ({error.strerror or error}); choose a folder that "
            "exists, is writable and has room."
        ) from error
    finally:
        with suppress(OSError):
            draft.unlink()


def _replace(draft: Path, path: Path) -> None:
    """Rename with retries, since Windows refuses while a virus scanner or reader has it open."""
    for wait in _WAITS:
        with suppress(PermissionError):
            draft.replace(path)
            return
        time.sleep(wait)
    try:
        draft.replace(path)
    except PermissionError as error:
        raise ShapescopeError(
            f"{path} could not be replaced ({error.strerror}); close any program that has it "
            "open, or choose another name."
        ) from error


def write_text(path: Path, text: str) -> None:
    with replacing(path) as file:
        file.write(text.encode(errors="replace"))

"""How a script hears what a command would tell the user."""

import sys
import warnings
from collections.abc import Iterable
from pathlib import Path


class NoteWarning(UserWarning):
    """A note on what a function did or left out."""


def issue_notes(notes: Iterable[str]) -> None:
    """Issue each note as a warning at the line that called the API."""
    for note in notes:
        warnings.warn(NoteWarning(note), stacklevel=_callers_level())


def _callers_level() -> int:
    frame, level = sys._getframe(2), 2
    while frame.f_back and Path(frame.f_code.co_filename).parent == Path(__file__).parent:
        frame, level = frame.f_back, level + 1
    return level

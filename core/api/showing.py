"""Opening the window from Python."""

from pathlib import Path
from typing import Protocol

from ..errors import ShapescopeError
from ..model.study import Study
from .studies import open_study

__all__ = ["show"]


class Window(Protocol):
    """A window that `show` opened. Its `study` and its `selection` outlast it."""

    @property
    def study(self) -> Study:
        """The study with all that was done to it in the window, whether saved or not."""

    @property
    def selection(self) -> list[str]:
        """The ids of the selected items."""

    @property
    def is_open(self) -> bool:
        """Whether the window is still open."""

    def wait(self) -> None:
        """Let the user work in the window, and return when it is closed."""

    def close(self) -> None:
        """Close the window without asking."""


def show(study: Study | str | Path, *, block: bool | None = None) -> Window:
    """Open a window on `study`, and return it, with its present `study` and `selection`.

    The study need not be saved. If `block`, the call returns only when the window is closed. That
    is the default, except at an IPython prompt or in Jupyter, where the window works between cells.
    """
    if isinstance(study, str | Path):
        study = open_study(study)
    if not isinstance(study, Study):
        raise ShapescopeError(
            f"show needs a study or its folder, not a value of type {type(study).__name__}."
        )
    try:
        # The engine's one call upwards. Qt is loaded only now.
        from shapescope.qtapp.notebook import open_window
    except ImportError as error:
        raise ShapescopeError(
            f"Qt cannot start ({error}); install the system libraries that docs/install.md names."
        ) from error
    return open_window(study.whole(), block)

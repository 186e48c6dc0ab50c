"""The commands that open the window, or put it into the system's menu."""

import gc
import os
import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from shapescope.core import api
from shapescope.core.errors import ShapescopeError

from .compare import compare
from .console import StudyPath, load, progress_bar, say, warn


def _has_display() -> bool:
    variables = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    return sys.platform in ("win32", "darwin") or any(map(os.environ.get, variables))


def open_(
    path: Annotated[
        Path | None, typer.Argument(help="A study, a folder of items or a table.")
    ] = None,
    view: Annotated[
        Literal["compare", "extract", "prune", "learn", "retrieve", "duplicates", "judge"] | None,
        typer.Option(help="The first view; by default the one that the study was left in."),
    ] = None,
    labels: Annotated[
        str | None, typer.Option(help="For a folder: a label file, 'folders', 'names' or 'none'.")
    ] = None,
    screenshot: Annotated[
        Path | None, typer.Option(help="Wait for all jobs, save a picture, and exit.")
    ] = None,
) -> None:
    """Open the window; without a path, on the last study or else the synthetic demo.

    \b
    Examples:
      shapescope open meshes --view retrieve
      shapescope open parts.study --screenshot parts.png
    """
    if path and not path.exists():
        raise ShapescopeError(f"{path} does not exist; give a study, a folder of items or a table.")
    if not _has_display():
        reason = (
            "There is no display (DISPLAY and WAYLAND_DISPLAY are not set), so no window can open"
        )
        if path or screenshot:
            raise ShapescopeError(f"{reason}; use a desktop or xvfb-run, or 'shapescope compare'.")
        warn([f"{reason}. Here is the synthetic demo's ranking instead."])
        with progress_bar() as progress:
            demo = api.demo(progress=progress)
        (folder,) = demo.revisions
        say(f"{folder}: {demo.summary()}.")
        compare(folder)
        return
    gc.disable()  # the window collects on its own thread, and starts sooner without it
    try:
        from shapescope.qtapp.import_hook import load_qt_without_hook

        load_qt_without_hook()
        from shapescope.qtapp.launch import run
    except ImportError as error:
        raise ShapescopeError(
            f"Qt cannot start ({error}); install the system libraries that docs/install.md names."
        ) from error
    run(path, view=view, labels=labels, screenshot=screenshot)


def judge(
    study: StudyPath,
    table: Annotated[
        Path | None, typer.Option(help="Write the judgements so far as .csv, and open no window.")
    ] = None,
    screenshot: Annotated[
        Path | None, typer.Option(help="Wait for the first screen, save a picture, and exit.")
    ] = None,
) -> None:
    """Open the window on blind judging, which settles the best space for what you mean by alike.

    \b
    Examples:
      shapescope judge digits.study
      shapescope judge digits.study --table judgements.csv
    """
    if table:
        api.export_judgements(load(study), table)
        say(f"Wrote {table}.")
    else:
        open_(study, view="judge", screenshot=screenshot)


def menu(
    remove: Annotated[bool, typer.Option("--remove", help="Take the entry out again.")] = False,
) -> None:
    """Put Shapescope into the system's menu of applications, with its icon.

    \b
    Examples:
      shapescope menu
      shapescope menu --remove
    """
    from shapescope.qtapp.system_menu import add_entry, remove_entry

    say(f"Removed {remove_entry()}." if remove else f"Wrote {add_entry()}.")

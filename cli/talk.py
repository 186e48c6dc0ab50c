"""Commands that prepare a talk."""

from typing import Annotated

from typer import Argument, Exit, Option

from shapescope.core import api
from shapescope.core.errors import ShapescopeError

from .console import AsJson, StudyPath, load, progress_bar, say, show


def bookmark(
    study: StudyPath,
    example: Annotated[
        str | None, Argument(metavar="[ITEM|FILE]", help="The query: an item's id, or a file.")
    ] = None,
    text: Annotated[str | None, Option(help="A text to query by, or words.")] = None,
    part: Annotated[bool, Option("--part", help="Take FILE as a piece of surface.")] = False,
    spaces: Annotated[
        list[str] | None,
        Option("--space", help="The space to show. Give two to set them against each other."),
    ] = None,
    view: Annotated[
        str,
        Option(
            help="What the step shows: results, side-by-side, all-maps, explorer, head-to-head, "
            "scores, robustness or ranking."
        ),
    ] = "results",
    caption: Annotated[str, Option(help="The words above the step on the stage.")] = "",
) -> None:
    """Add a step to the end of the study's talk.

    \b
    Examples:
      shapescope bookmark parts.study --view all-maps --caption "All feature spaces"
      shapescope bookmark parts.study bracket.stl --space d2 --space fused
    """
    with api.editing(study) as (home, before):
        after = api.bookmark(
            before, example, text=text, part=part, spaces=spaces or (), view=view, caption=caption
        )
        home.save(after)
    say(f"Added step {len(after.talk)} to the talk.")


def talk(
    study: StudyPath,
    keep: Annotated[
        str | None, Option(help="Keep only these steps, in this order, such as 3,1,2.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """List and check the steps of the talk, and exit with 1 if anything is missing.

    \b
    Examples:
      shapescope talk parts.study
      shapescope talk parts.study --keep 3,1,2
    """
    if keep is not None:
        numbers = keep.replace(",", " ").split()
        if not (numbers and all(map(str.isdecimal, numbers))):
            raise ShapescopeError(f"'{keep}' is no list of steps; give numbers, such as 3,1,2.")
        with api.editing(study) as (home, before):
            home.save(api.arrange_talk(before, map(int, numbers)))
    found = load(study)
    with progress_bar() as progress:
        check = api.check_talk(found, progress=progress)
    show(api.listing(found, check), as_json=as_json)
    if check.problems:
        raise Exit(1)

"""Preparing a talk."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from ..errors import ShapescopeError
from ..model.study import Study
from ..model.talk import RESULTS, TalkStep
from ..present.talk import TalkCheck, check_talk, step_title
from ..search.queries.parsing import named_query
from ..tables.writing import as_lines
from ..transforms.fuse.fusing import with_spaces
from ..wording import as_list, counted
from .listings import Listing, listing_of
from .notes import issue_notes

__all__ = ["arrange_talk", "bookmark", "check_talk"]


def bookmark(
    study: Study,
    example: str | Path | None = None,
    *,
    text: str | None = None,
    part: bool = False,
    good: Iterable[str] = (),
    bad: Iterable[str] = (),
    spaces: str | Iterable[str] = (),
    view: str = RESULTS,
    caption: str = "",
) -> Study:
    """Return `study` with one more step at the end of its talk.

    - `example`, `text`, `part`, `good` and `bad` give the step's query, as for `query`. The study
      keeps a copy of a query's file, up to 32 MiB.
    - `spaces` names the space to show, or two to set against each other. Without any, the step
      plays in whichever space is on the stage.
    - `view` is "results", or one that needs no query: "side-by-side", "all-maps", "explorer",
      "head-to-head", "scores", "robustness" or "ranking".
    - `caption` is shown above the step.
    """
    notes: list[str] = []
    query = None
    if example is not None or text is not None:
        query = named_query(study, example, text=text, part=part, good=good, bad=bad)
        query = query.as_bookmark(notes)
    study = with_spaces(study, spaces := as_list(spaces))
    names = tuple(study.space(name).name for name in spaces)
    step = TalkStep(query, view=view, spaces=names, caption=caption)
    issue_notes(notes)
    return replace(study, talk=(*study.talk, step))


def arrange_talk(study: Study, numbers: Iterable[int]) -> Study:
    """Return `study` with only the steps of those `numbers`, counted from 1, in that order."""
    numbers = list(numbers)
    for number in numbers:
        if not 1 <= number <= len(study.talk):
            steps = counted(len(study.talk), "step")
            raise ShapescopeError(f"There is no step {number}; the talk has {steps}.")
    return replace(study, talk=tuple(study.talk[number - 1] for number in numbers))


@listing_of.register
def _talk_listing(check: TalkCheck, study: Study, top: int) -> Listing:
    table = check.table(study.collection)
    steps = [
        {
            "view": step.view,
            "title": step_title(step, study.collection),
            "spaces": list(step.spaces),
            "caption": step.caption,
            "problems": [each.cause for each in check.problems if each.number == number],
        }
        for number, step in enumerate(check.steps, 1)
    ]
    lines = [*(as_lines(table) if steps else ()), *map(str, check.problems), check.summary]
    return Listing(table, {"steps": steps}, lines)

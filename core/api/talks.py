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
    """Return `study` with a step at the end of its talk: an `example`, a `text`, or both.

    A file that is a `part` is searched as a piece. The study keeps a file of up to 32 MiB. `good`
    and `bad` mark results by id. Two `spaces` are a duel, and without any the step plays in
    whichever is on the stage. Another `view` needs no query: "side-by-side", "all-maps",
    "explorer", "head-to-head", "scores", "robustness" or "ranking".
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

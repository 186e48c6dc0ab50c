"""The command that says why two items match."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from shapescope.core.errors import ShapescopeError

from .console import AsJson, StudyPath, load, progress_bar, say, say_json, say_table, warn


def explain(
    study: StudyPath,
    pair: Annotated[
        list[str],
        Argument(metavar="[QUERY] ITEM", help="The query, as an id or a file; and a result's id."),
    ],
    text: Annotated[str | None, Option(help="Among texts, a question in place of QUERY.")] = None,
    spaces: Annotated[
        list[str] | None,
        Option("--space", help="By default 'fused'; repeat to set several side by side."),
    ] = None,
    figure: Annotated[Path | None, Option(help="Draw it to this .png, .svg or .pdf file.")] = None,
    top: Annotated[int, Option(min=1, help="How many regions of each the table lists.")] = 3,
    as_json: AsJson = False,
) -> None:
    """Say why two items match: the regions whose removal moves them apart most.

    \b
    Examples:
      shapescope explain psb.study m1298 m1299 --space sprh --space depth --figure why.png
      shapescope explain tickets.study t17 --text "my card has not arrived"
    """
    from shapescope.core import api
    from shapescope.core.present.scenes.match_pictures import match_record, match_table

    if len(pair) != (2 if text is None else 1):
        raise ShapescopeError("Name the query, or give it as --text; and then name one item.")
    example = pair[0] if text is None else None
    with progress_bar() as progress:
        found = api.explain(
            load(study, spaces or "fused"),
            example,
            pair[-1],
            text=text,
            spaces=spaces,
            figure=figure,
            progress=progress,
        )
    if as_json:
        say_json({"spaces": [match_record(each) for each in found]})
    else:
        say_table(match_table(found, top))
        for each in found:
            said = f"In {each.space}, the pair has a distance of {each.distance:.3g}"
            if each.measure == "score":
                about = "its best passage" if each.passage else "it"
                said += f", and {about} a score of {each.value:.3g}"
            say(f"{said}.")
    warn(note for each in found for note in each.notes)

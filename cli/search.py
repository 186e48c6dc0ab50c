"""Commands that search a study."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from shapescope.core import api
from shapescope.core.errors import ShapescopeError

from .console import AsJson, Once, StudyPath, TableFile, Where, load, progress_bar, show, view


def query(
    study: StudyPath,
    example: Annotated[
        str | None,
        Argument(
            metavar="[ITEM|FILE]",
            help="An item's id, a file like the items, or a picture of a mesh.",
        ),
    ] = None,
    text: Annotated[
        str | None,
        Option(
            help="Among texts, a question. Among meshes and photos, words for what they show, "
            "which may also qualify an example."
        ),
    ] = None,
    vector: Annotated[Path | None, Option(help="Query by the one vector in this file.")] = None,
    space: Annotated[
        str | None, Option(help="The space to search; by default 'fused', unless one beats it.")
    ] = None,
    top: Annotated[int, Option(min=1, help="The number of results.")] = 10,
    good: Annotated[
        list[str] | None, Option(help="A further good example's id; repeatable.")
    ] = None,
    bad: Annotated[list[str] | None, Option(help="A bad result's id; repeatable.")] = None,
    same_size: Annotated[
        bool,
        Option(
            "--same-size", help="List only meshes whose span is within a quarter of the example's."
        ),
    ] = False,
    part: Annotated[
        bool,
        Option("--part", help="Take FILE as a piece of surface, and list the meshes that hold it."),
    ] = False,
    any_scale: Annotated[
        bool, Option("--any-scale", help="With --part, also find the piece at other sizes.")
    ] = False,
    where: Where = None,
    once: Once = False,
    table: TableFile = None,
    as_json: AsJson = False,
) -> None:
    """List the items nearest to a stored item, a file, a text or a vector.

    It also tells you if the collection already holds a copy of the file or the text.

    \b
    Examples:
      shapescope query parts.study bracket.stl --top 5
      shapescope query parts.study clamp.stl --part
      shapescope query psb.study m1298 --good m1299 --bad m16
      shapescope query tickets.study --text "my card has not arrived"
      shapescope query psb.study m804 --text "with arms"
      shapescope query psb.study sketch.png
      shapescope query parts.study --vector new.npy --space resnet
    """
    found = view(study, where, None, once, space or (None if vector else "fused"), one_query=True)
    with progress_bar() as progress:
        hits = api.query(
            found,
            example,
            text=text,
            vector=vector,
            space=space,
            top=top,
            good=good or [],
            bad=bad or [],
            same_size=same_size,
            part=part,
            any_scale=any_scale,
            progress=progress,
        )
    show(api.listing(found, hits), table, as_json)


def duplicates(
    study: StudyPath, where: Where = None, table: TableFile = None, as_json: AsJson = False
) -> None:
    """List the groups of items that are the same, scaled, mirrored or revised. No file is touched.

    \b
    Example:
      shapescope duplicates parts.study --table groups.csv
    """
    found = view(study, where)
    with progress_bar() as progress:
        listed = api.duplicates(found, progress=progress)
    show(api.listing(found, listed), table, as_json)


def explain(
    study: StudyPath,
    pair: Annotated[
        list[str],
        Argument(metavar="[QUERY] ITEM", help="The query's id or file, and a result's id."),
    ],
    text: Annotated[str | None, Option(help="Among texts, a question in place of QUERY.")] = None,
    spaces: Annotated[
        list[str] | None,
        Option(
            "--space", help="The space to explain in; by default the one that a query searches."
        ),
    ] = None,
    figure: Annotated[Path | None, Option(help="Draw it to this .png, .svg or .pdf file.")] = None,
    top: Annotated[int, Option(min=1, help="The number of regions to list for each item.")] = 3,
    as_json: AsJson = False,
) -> None:
    """Say why two items match, by listing the regions whose removal moves them apart most.

    \b
    Examples:
      shapescope explain psb.study m1298 m1299 --space sprh --space depth --figure why.png
      shapescope explain tickets.study t17 --text "my card has not arrived"
    """
    if len(pair) != (2 if text is None else 1):
        raise ShapescopeError("Name the query, or give it as --text; and then name one item.")
    found = load(study, spaces or "fused")
    example = pair[0] if text is None else None
    with progress_bar() as progress:
        reasons = api.explain(
            found, example, pair[-1], text=text, spaces=spaces, figure=figure, progress=progress
        )
    show(api.listing(found, reasons, top=top), as_json=as_json)

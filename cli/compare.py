"""Commands that rank and score spaces."""

import re
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from shapescope.core import api
from shapescope.core.errors import ShapescopeError
from shapescope.core.wording import counted

from .console import (
    AsJson,
    LabelSet,
    Once,
    Queries,
    SpaceName,
    Spaces,
    StudyPath,
    TableFile,
    Where,
    progress_bar,
    say,
    show,
    view,
    warn,
)


def compare(
    study: StudyPath,
    spaces: Spaces = None,
    size: Annotated[str, Option(help="The maps' size as COLUMNSxROWS, or 'auto'.")] = "12x9",
    hexagonal: Annotated[bool, Option("--hexagonal", help="Use a hexagonal grid.")] = False,
    trainer: Annotated[str, Option(help="How maps are trained: batch or sequential.")] = "batch",
    bins: Annotated[int, Option(help="The number of bins in the uniformity histogram.")] = 8,
    seed: Annotated[int, Option(help="The first map's seed.")] = 0,
    seeds: Annotated[int, Option(help="The number of maps to train for each space.")] = 5,
    cells: Annotated[Path | None, Option(help="Write each item's cell to this .csv file.")] = None,
    where: Where = None,
    once: Once = False,
    labels: LabelSet = None,
    no_labels: Annotated[
        bool, Option("--no-labels", help="Read neither labels nor given answers.")
    ] = False,
    steps: Annotated[
        bool, Option("--steps", help="Also score each space whitened and re-ranked, as in 'fused'.")
    ] = False,
    queries: Queries = None,
    table: TableFile = None,
    as_json: AsJson = False,
) -> None:
    """Rank the feature spaces, best first, for a query set or for finding like items.

    Labels decide if there are enough. Otherwise the latest query set of at least ten queries does,
    or else your judgements, or else the estimate.

    \b
    Example:
      shapescope compare parts.study --size 20x15 --hexagonal --cells cells.csv
    """
    found = view(study, where, labels, once, spaces)
    sides = re.fullmatch(r"(\d+)\s*[x×]\s*(\d+)", size.lower())
    if sides:
        grid = api.Grid(int(sides[1]), int(sides[2]), hexagonal)
    elif size == "auto":
        grid = api.suggested_grid(len(found.collection), hexagonal)
    else:
        raise ShapescopeError(f"'{size}' is not a map size; write it like 12x9, or 'auto'.")
    with progress_bar() as progress:
        comparison = api.compare(
            found,
            spaces,
            api.MapSettings(grid, trainer, seed, seeds, bins),
            use_labels=not no_labels,
            queries=queries,
            steps=steps,
            progress=progress,
        )
    if cells:
        api.export_cells(found, comparison, cells)
    show(api.listing(found, comparison), table, as_json)
    if not as_json:
        ranking, judge = comparison.ranking, f"run: shapescope judge {study}"
        warn(filter(None, [ranking.reason, ranking.invitation]))
        if ranking.camps:
            warn([f"To see the difference and choose with one click, {judge}"])
        elif ranking.can_be_settled:
            warn([f"To settle it in about five minutes, {judge}"])


def versus(
    study: StudyPath,
    first: SpaceName,
    second: SpaceName,
    by: Annotated[
        str | None, Option(help="The column that groups the queries; by default their classes.")
    ] = None,
    top: Annotated[int, Option(min=1, help="The number of disputed queries to list.")] = 10,
    where: Where = None,
    once: Once = False,
    labels: LabelSet = None,
    queries: Queries = None,
    table: TableFile = None,
    as_json: AsJson = False,
) -> None:
    """Say which of two spaces wins in each group, and on which queries they differ most.

    \b
    Example:
      shapescope versus psb.study depth sprh --table leads.csv
    """
    found = view(study, where, labels, once, [first, second])
    with progress_bar() as progress:
        pair = api.head_to_head(found, first, second, by, progress, queries=queries)
    show(api.listing(found, pair, top=top), table, as_json)


def evaluate(
    study: Annotated[
        Path, Argument(metavar="STUDY|MATRIX", help="A study, or a PSB .matrix file.")
    ],
    spaces: Spaces = None,
    labels: Annotated[
        str | None, Option(help="A label set or file to score against; a .matrix needs its .cla.")
    ] = None,
    where: Where = None,
    once: Once = False,
    average: Annotated[
        Literal["query", "class"], Option(help="Whether each query or each class counts equally.")
    ] = "query",
    queries: Annotated[
        str | None,
        Option(
            help="The name of a query set, or the number of items to query by. Among more than "
            "5,000 items, that number is 1,000 by default."
        ),
    ] = None,
    table: TableFile = None,
    as_json: AsJson = False,
) -> None:
    """Score retrieval against a query set's answers, or against labels.

    With labels, the measures are those of the Princeton Shape Benchmark (PSB).

    \b
    Examples:
      shapescope evaluate psb.study --space fused --average class
      shapescope evaluate theirs.matrix --labels test.cla
    """
    by_class = average == "class"
    if study.suffix.lower() == ".matrix" and not study.is_dir():
        if where or once:
            raise ShapescopeError(
                "A .matrix has no columns or files; leave --where and --count-once out."
            )
        measure = partial(api.evaluate_matrix, study, labels)
    else:
        items = max(1, int(queries)) if queries and queries.isdecimal() else None
        found = view(study, where, labels, once, spaces)
        measure = partial(api.evaluate_spaces, found, spaces, queries=queries, items=items)
    with progress_bar() as progress:
        measures = measure(by_class=by_class, progress=progress)
    show(measures, table, as_json)


def robustness(
    study: StudyPath,
    space: Spaces = None,
    changes: Annotated[
        str | None, Option(help="Try only these changes, such as 'turn,cut'.")
    ] = None,
    items: Annotated[int, Option(min=1, help="How many items to change.")] = 60,
    export: Annotated[
        Path | None, Option(help="Only write the changed items to this new folder.")
    ] = None,
    figure: Annotated[Path | None, Option(help="Draw the heat map, as .png, .svg or .pdf.")] = None,
    where: Where = None,
    table: TableFile = None,
    as_json: AsJson = False,
) -> None:
    """Change some items, and say how often each space still finds the original first.

    \b
    Examples:
      shapescope robustness parts.study --figure robustness.pdf
      shapescope robustness photos.study --changes turn,grey --json
      shapescope robustness photos.study --export changed
    """
    found = view(study, where, spaces=space)
    if export:
        with progress_bar() as progress:
            written = api.export_changed(found, export, items=items, progress=progress)
        say(f"Wrote {counted(written, 'changed item')} to {export}.")
        warn([f"Add their vectors with: shapescope queries {study} VECTORS --space SPACE"])
        return
    if figure:
        api.check_output(figure, found)
    wanted = [name for name in (changes or "").split(",") if name.strip()]
    with progress_bar() as progress:
        result = api.robustness(found, space, items=items, changes=wanted, progress=progress)
    listing = api.listing(found, result)
    if figure:
        listing.save_figure(figure)
    show(listing, table, as_json)

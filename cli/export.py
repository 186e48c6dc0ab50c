"""Commands that write a study's spaces, report and figures to files."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from .analyse import Spaces
from .console import (
    LabelSet,
    Once,
    Queries,
    SpaceName,
    StudyPath,
    Where,
    progress_bar,
    say,
    view,
    warn,
)


def export(
    study: StudyPath,
    space: SpaceName,
    out: Annotated[
        Path,
        Argument(
            help=".parquet, .npz or .csv, a recipe .json, a PSB .matrix, a TREC .run, .cod or .dat."
        ),
    ],
    ready: Annotated[
        bool | None,
        Option(
            "--ready/--raw",
            help="Ready to index, with a recipe beside it; or as stored. Only Parquet is ready by "
            "default.",
            show_default=False,
        ),
    ] = None,
    use: Annotated[
        Literal["questions", "items"] | None,
        Option("--for", help="Ready for questions, as texts are by default, or for like items."),
    ] = None,
    distances: Annotated[
        bool, Option("--distances", help="All distances, for up to 20,000 items.")
    ] = False,
    labels: Annotated[
        Path | None, Option(help="For a .matrix: the .cla file whose order to use.")
    ] = None,
    where: Where = None,
    once: Once = False,
    queries: Queries = None,
) -> None:
    """Write a space ready to index, or its raw vectors, distances, results, recipe or map.

    \b
    Examples:
      shapescope export docs.study minilm index.parquet
      shapescope export parts.study sprh sprh.npz --ready
      shapescope export psb.study fused fused.matrix --labels train.cla
    """
    from shapescope.core.deploy import exporting

    found = view(study, where, None, once, space)
    with progress_bar() as progress:
        written = exporting.export(
            found,
            space,
            out,
            ready=ready,
            use=use,
            distances=distances,
            labels=labels,
            queries=queries,
            progress=progress,
        )
    warn(written.notes)
    say(f"Wrote {' and '.join(map(str, written.paths))}.")


def report(
    study: StudyPath,
    out: Annotated[Path, Argument(help="The .html file to write.")],
    where: Where = None,
    once: Once = False,
    labels: LabelSet = None,
    queries: Queries = None,
    experiment: Annotated[
        list[str] | None, Option(help="Also run the sample-reduction experiment on this space.")
    ] = None,
) -> None:
    """Write one offline page with the ranking, maps, measures and example queries.

    \b
    Example:
      shapescope report parts.study parts.html
    """
    from shapescope.core.present.report.page import write_report
    from shapescope.core.transforms.learn.sweeping import sweep

    found, title = view(study, where, labels, once), study.resolve().stem
    with progress_bar() as progress:
        swept = {name: sweep(found, name, progress=progress) for name in experiment or []}
        write_report(found, out, title=title, experiments=swept, queries=queries, progress=progress)
    say(f"Wrote {out}.")


def figure(
    study: StudyPath,
    kind: Annotated[
        str, Argument(help="ranking, cost, atlas, maps, histograms, patterns, planes or results.")
    ],
    out: Annotated[Path, Argument(help="The .png, .svg or .pdf file to write.")],
    spaces: Spaces = None,
    example: Annotated[
        str | None, Option("--query", help="For results: an item's id, or a file.")
    ] = None,
    width: Annotated[float, Option(help="In inches; one column is about 3.4.")] = 7.0,
    across: Annotated[int, Option(help="Panels side by side; by default what fits a page.")] = 0,
    where: Where = None,
    once: Once = False,
    labels: LabelSet = None,
) -> None:
    """Draw a figure for a paper, with one panel a space.

    \b
    Examples:
      shapescope figure psb.study atlas why.pdf --space pooled-views --space d2
      shapescope figure psb.study results rows.png --query m1298 --space fused --space d2
    """
    from shapescope.core.present.figures.drawing import Page
    from shapescope.core.present.figures.sheets import write_figure

    found, page = view(study, where, labels, once, spaces), Page(width, across)
    with progress_bar() as progress:
        write_figure(found, kind, out, spaces, example, page, progress)
    say(f"Wrote {out}.")

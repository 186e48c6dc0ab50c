"""Commands that write a study's spaces, report and figures to files."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from shapescope.core import api

from .console import (
    LabelSet,
    Once,
    Queries,
    SpaceName,
    Spaces,
    StudyPath,
    Where,
    progress_bar,
    say,
    view,
    warn,
)
from .create import IdColumn, LabelColumn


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
    found = view(study, where, None, once, space)
    with progress_bar() as progress:
        paths = api.export(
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
    say(f"Wrote {' and '.join(map(str, paths))}.")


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
    sections: Annotated[
        str | None,
        Option(help="Between commas, of: examples, maps, items, talk, media, costs, details."),
    ] = None,
    without: Annotated[str, Option(help="Sections to leave out, between commas.")] = "",
    dry_run: Annotated[
        bool, Option("--dry-run", help="Only say what the page would hold of the items.")
    ] = False,
) -> None:
    """Write one offline page to explore: the answer, the maps, each item's results and the talk.

    \b
    Examples:
      shapescope report parts.study parts.html
      shapescope report parts.study parts.html --without media --dry-run
    """
    found, title = view(study, where, labels, once), study.resolve().stem
    wanted = None if sections is None else sections.replace(",", " ").split()
    unwanted = without.replace(",", " ").split()
    # This also refuses an unknown section before an experiment takes its time.
    contents = api.report_contents(found, sections=wanted, without=unwanted, queries=queries)
    if dry_run:
        for line in contents:
            say(line)
        return
    with progress_bar() as progress:
        swept = {name: api.sweep(found, name, progress=progress) for name in experiment or []}
        api.write_report(
            found,
            out,
            title=title,
            sections=wanted,
            without=unwanted,
            experiments=swept,
            queries=queries,
            progress=progress,
        )
    say(f"Wrote {out}.")


def figure(
    study: StudyPath,
    kind: Annotated[
        str,
        Argument(
            help="side-by-side, maps, uniformity, planes, histograms, works, patterns, atlas, "
            "ranking, cost or results."
        ),
    ],
    out: Annotated[Path, Argument(help="The .png, .svg or .pdf file to write.")],
    spaces: Spaces = None,
    example: Annotated[
        str | None, Option("--query", help="For results: an item's id, or a file.")
    ] = None,
    width: Annotated[float, Option(help="In inches; one column is about 3.4.")] = 7.0,
    across: Annotated[int, Option(help="Panels side by side; by default what fits a page.")] = 0,
    letters: Annotated[bool, Option(help="Letter the panels a, b, c.")] = True,
    titles: Annotated[
        list[str] | None, Option("--title", help="The next panel's title; repeatable.")
    ] = None,
    grey: Annotated[bool, Option("--grey", help="In greyscale.")] = False,
    where: Where = None,
    once: Once = False,
    labels: LabelSet = None,
) -> None:
    """Draw a figure for a paper, with one panel a space.

    \b
    Examples:
      shapescope figure psb.study side-by-side compared.pdf --grey
      shapescope figure psb.study atlas why.pdf --space pooled-views --space d2
      shapescope figure psb.study results rows.png --query m1298 --space fused --space d2
    """
    found = view(study, where, labels, once, spaces)
    with progress_bar() as progress:
        api.write_figure(
            found,
            kind,
            out,
            names=spaces,
            example=example,
            width=width,
            across=across,
            letters=letters,
            titles=titles,
            grey=grey,
            progress=progress,
        )
    say(f"Wrote {out}.")


def apply(
    recipe: Annotated[Path, Argument(help="A recipe, from 'export'.")],
    sources: Annotated[
        list[Path] | None,
        Argument(metavar="TABLE|FOLDER|FILE", help="Vectors, or items for its extractor."),
    ] = None,
    *,
    out: Annotated[Path, Argument(help="The .parquet, .npz or .csv file to write.")],
    text: Annotated[list[str] | None, Option(help="A text; repeatable.")] = None,
    as_queries: Annotated[
        bool, Option("--as-queries", help="Write rows to search with, not rows to store.")
    ] = False,
    text_column: Annotated[str | None, Option(help="The table's column of texts.")] = None,
    id_column: IdColumn = None,
    label_column: LabelColumn = None,
) -> None:
    """Pass files, texts or a table of vectors of any size through an exported recipe.

    \b
    Examples:
      shapescope apply index.parquet.recipe.json new-documents more.parquet
      shapescope apply index.parquet.recipe.json q.npz --text "who pays?" --as-queries
      shapescope apply sprh-small.json new.csv new-small.csv
    """
    options = api.TableOptions(id_column=id_column, label_column=label_column)
    with progress_bar() as progress:
        notes = api.apply(
            recipe,
            sources,
            out,
            options,
            texts=text,
            text_column=text_column,
            as_queries=as_queries,
            progress=progress,
        )
    warn(notes)
    say(f"Wrote {out}.")

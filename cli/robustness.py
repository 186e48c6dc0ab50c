"""The command that tries each space on changed items."""

from pathlib import Path
from typing import Annotated

from typer import Option

from shapescope.core.wording import counted

from .console import (
    AsJson,
    StudyPath,
    TableFile,
    Where,
    keep_table,
    progress_bar,
    say,
    say_json,
    say_table,
    view,
    warn,
)


def robustness(
    study: StudyPath,
    space: Annotated[list[str] | None, Option(help="Only this space; repeatable.")] = None,
    changes: Annotated[
        str | None, Option(help="Only those that your queries will have, such as 'turn,cut'.")
    ] = None,
    items: Annotated[
        int | None, Option(min=1, help="How many items to change; 60 by default.")
    ] = None,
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
    from shapescope.core.present.charts.robustness_charts import robustness_chart
    from shapescope.core.present.figures.drawing import save_figure
    from shapescope.core.present.tables import robustness_tables as tables
    from shapescope.core.robustness import measuring as analysis
    from shapescope.core.storage.outputs import check_output

    found, count = view(study, where, spaces=space), items or analysis.ITEMS
    if export:
        with progress_bar() as progress:
            written = tables.export_changed(found, export, items=count, progress=progress)
        say(f"Wrote {counted(written, 'changed item')} to {export}.")
        warn([f"Add their vectors with: shapescope queries {study} VECTORS --space SPACE"])
        return
    if figure:
        check_output(figure, found)
    wanted = [name for name in (changes or "").split(",") if name.strip()]
    with progress_bar() as progress:
        result = analysis.robustness(found, space, items=count, changes=wanted, progress=progress)
    listing = tables.robustness_table(result)
    keep_table(listing, table, found)
    if figure:
        save_figure([robustness_chart(result)], figure)
    if as_json:
        say_json(tables.robustness_record(found, result))
    else:
        say_table(listing)
        say(tables.robustness_verdict(found, result))
        say("Tried: " + "; ".join(each.words(each.usual) for each in result.changes) + ".")
    warn(result.notes)

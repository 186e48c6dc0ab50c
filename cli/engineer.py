"""Commands that try other settings of a descriptor, and run extractors of one's own."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from shapescope.core import api

from .console import AsJson, Queries, SpaceName, StudyPath, TableFile, load, progress_bar, say, show


def vary(
    study: StudyPath,
    space: SpaceName,
    setting: Annotated[
        str | None, Argument(help="The setting to vary. Without one, the settings are listed.")
    ] = None,
    values: Annotated[
        list[str] | None, Argument(help="The values to try; by default the suggested ones.")
    ] = None,
    no_labels: Annotated[
        bool, Option("--no-labels", help="Score by the judgements, or else by the estimate.")
    ] = False,
    queries: Queries = None,
    figure: Annotated[
        Path | None, Option(help="Draw the score against the setting, as .png, .svg or .pdf.")
    ] = None,
    table: TableFile = None,
    as_json: AsJson = False,
) -> None:
    """Add variants of a descriptor for other values of one setting, and say which is best.

    \b
    Examples:
      shapescope vary parts.study d2
      shapescope vary parts.study d2 bins 16 32 128
    """
    if setting is None:
        show(api.settings_of(load(study), space), table, as_json)
        return
    with api.editing(study) as (home, before), progress_bar() as progress:
        after = api.vary(before, space, setting, values, progress=progress)
        home.save(after)
        settings = api.settings_of(after, space).record["settings"]
        listing = api.compare_variants(
            after,
            space,
            setting,
            values or next(each["suggested"] for each in settings if each["name"] == setting),
            use_labels=not no_labels,
            queries=queries,
            progress=progress,
        )
    if figure:
        listing.save_figure(figure)
    show(listing, table, as_json)


def plugins(
    allow: Annotated[
        Path | None, Option(metavar="FILE", help="Let studies that name this file run it.")
    ] = None,
    withdraw: Annotated[
        Path | None, Option(metavar="FILE", help="Stop studies from running this file.")
    ] = None,
) -> None:
    """Allow, withdraw or list the files of extractors that studies may run on this computer.

    \b
    Example:
      shapescope plugins --allow my_extractors.py
    """
    if allow:
        api.allow_plugin(allow)
    if withdraw:
        api.withdraw_plugin(withdraw)
    for line in [*map(str, api.allowed_plugins())] or ["No file is allowed."]:
        say(line)

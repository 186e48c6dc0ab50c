"""What commands share: results go to stdout, progress and warnings to stderr."""

import json
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer

from shapescope.core import api
from shapescope.core.progress import SILENT, Progress
from shapescope.core.wording import with_option

StudyPath = Annotated[Path, typer.Argument(metavar="STUDY", help="The study's folder.")]
SpaceName = Annotated[str, typer.Argument(metavar="SPACE", help="A feature space's name.")]
NewName = Annotated[str, typer.Option(help="The new space's name.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
TableFile = Annotated[
    Path | None, typer.Option("--table", help="Also write the table, as .csv or .tex.")
]
Spaces = Annotated[
    list[str] | None,
    typer.Option("--space", help="Use only this space. Repeat the option for several."),
]
Where = Annotated[
    str | None,
    typer.Option(help="Use only the items that pass this filter, such as 'year >= 2020'."),
]
Once = Annotated[
    bool, typer.Option("--count-once", help="Let one item stand for each group of duplicates.")
]
Queries = Annotated[
    str | None,
    typer.Option(help="The name of the query set to use, or 'none' for finding like items."),
]
LabelSet = Annotated[
    str | None,
    typer.Option("--labels", help="A label set's name, or a label file, for this command only."),
]
_FLAGS = {
    "id_column": "--id-column",
    "ignore_labels": "--ignore-labels",
    "fill": "--fill mean|median|zero",
    "decimal": "--decimal , or --decimal .",
    "sheet": "--sheet",
    "encoding": "--encoding",
    "roles": "--role COLUMN=metadata",
    "as_features": "--role '*=feature' makes it one",
    "labels": "--labels",
    "no_labels": "--labels none",
    "folder_labels": "--labels folders",
    "name_labels": "--labels names",
    "plugin": "--plugin",
    "prompts": "--query-prompt and --document-prompt",
    "device": "shapescope --device cpu COMMAND",
    "service": "shapescope services --allow ADDRESS",
    "medium": "--medium mesh|image|sound|text",
    "text_column": "--text-column",
    "question_column": "--text-column",
    "space": "--space",
    "name": "--name",
    "vector": "--vector",
    "changed_items": "robustness --export FOLDER",
    "ready": "--ready",
    "for_items": "--for items",
    "as_queries": "apply --as-queries",
    "query_set": "--queries NAME",
    "add_queries": "shapescope queries STUDY FILE",
    "queries": "--queries sets how many",
    "count_once": "--count-once leaves them out",
}


def in_command_words(text: str, about: object) -> str:
    return with_option(text, about, _FLAGS)


def _printable(text: str) -> str:
    """Names come from users' files, and must not drive the terminal."""
    shown = "".join(character if character.isprintable() else "?" for character in text)
    encoding = sys.stdout.encoding or "utf-8"
    return shown.encode(encoding, "replace").decode(encoding)


def say(line: str) -> None:
    typer.echo(_printable(line))


def warn(lines: Iterable[str]) -> None:
    for line in lines:
        typer.echo(_printable(in_command_words(line, line)), err=True)


def say_json(value: object) -> None:
    typer.echo(json.dumps(value, indent=2))


def show(listing: "api.Listing", table: Path | None = None, as_json: bool = False) -> None:
    """Print a result, and write any `table` file."""
    if table:
        listing.save_table(table)
    if as_json:
        say_json(listing.record)
    else:
        for line in listing.lines:
            say(line)
    warn(listing.notes)


@contextmanager
def notes_to(hear: Callable[[list[str]], object]) -> Iterator[None]:
    """Pass the API's notes to `hear`, where a script would get them as warnings."""
    with warnings.catch_warnings():
        warnings.simplefilter("always", api.NoteWarning)
        show_other = warnings.showwarning

        def show_note(message: Any, category: type[Warning], *details: Any) -> None:
            if category is api.NoteWarning:
                hear([message.args[0]])
            else:
                show_other(message, category, *details)

        warnings.showwarning = show_note  # type: ignore[assignment]
        yield


@contextmanager
def progress_bar() -> Iterator[Progress]:
    if not sys.stderr.isatty():
        yield SILENT
        return
    from rich import console, progress

    text = progress.TextColumn("{task.description}", markup=False)
    columns = text, progress.BarColumn(), progress.TimeElapsedColumn()
    with progress.Progress(*columns, console=console.Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Working", total=1)
        yield Progress(lambda done, doing: bar.update(task, completed=done, description=doing))


def load(path: Path, spaces: Any = None, *, one_query: bool = False) -> "api.Study":
    with progress_bar() as progress:
        study = api.open_study(path, spaces, one_query=one_query, progress=progress)
    if study.collection.synthetic:
        warn(["The study's items are synthetic."])
    return study


def view(
    path: Path,
    where: str | None,
    labels: str | None = None,
    once: bool = False,
    spaces: Any = None,
    *,
    one_query: bool = False,
) -> "api.Study":
    """The study at `path`, with these labels and this filter for now."""
    study = load(path, spaces, one_query=one_query)
    if labels:
        study, notes = api.relabel(study, labels)
        warn(notes[1:])
    if not once:
        return study.where(where)
    with progress_bar() as progress:
        return api.count_once(study, where=where, progress=progress)

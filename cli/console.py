"""What commands share: results go to stdout, progress and warnings to stderr."""

import json
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from shapescope.core.errors import StudyError
from shapescope.core.progress import SILENT, Progress
from shapescope.core.wording import as_list, with_option

if TYPE_CHECKING:
    from shapescope.core.model.study import Study
    from shapescope.core.storage.folder import StudyFolder
    from shapescope.core.tables.writing import Table

StudyPath = Annotated[Path, typer.Argument(metavar="STUDY", help="The study's folder.")]
SpaceName = Annotated[str, typer.Argument(metavar="SPACE", help="A feature space's name.")]
NewName = Annotated[str, typer.Option(help="The new space's name.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
TableFile = Annotated[
    Path | None, typer.Option("--table", help="Also write the table, as .csv or .tex.")
]


Where = Annotated[
    str | None, typer.Option(help="Only the items that pass this filter, such as 'year >= 2020'.")
]
Once = Annotated[
    bool, typer.Option("--count-once", help="Let one item stand for each group of duplicates.")
]
Queries = Annotated[
    str | None, typer.Option(help="The query set to go by, or 'none' for finding like items.")
]
LabelSet = Annotated[
    str | None,
    typer.Option("--labels", help="A label set's name, or a label file, to use this once."),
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


def say_table(table: "Table", leave_out: Iterable[str] = ()) -> None:
    from shapescope.core.tables.writing import shown

    cells = [list(table.headers), *([shown(cell) for cell in row] for row in table.rows)]
    widths = [max(map(len, column)) for column in zip(*cells)]
    words = [isinstance(cell, str) for cell in next(iter(table.rows), table.headers)]
    kept = [i for i, header in enumerate(table.headers) if header not in leave_out]
    for row in cells:
        say(
            "  ".join(
                row[i].ljust(widths[i]) if words[i] else row[i].rjust(widths[i]) for i in kept
            ).rstrip()
        )


def keep_table(
    table: "Table", path: Path | None, study: "Study | None", inputs: Iterable[Path] = ()
) -> None:
    from shapescope.core.storage.outputs import check_output
    from shapescope.core.tables.writing import save_table

    if path:
        check_output(path, study, inputs)
        save_table(table, path)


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


def load(
    path: Path, spaces: object = (), *, deferring: bool = False, only: str | None = None
) -> "Study":
    """The study at `path`. If `spaces` names a `fused` that was waiting, it is made and saved."""
    from shapescope.core.storage.folder import StudyFolder

    folder = StudyFolder(path)
    study = folder.load(deferring=deferring, only=only)
    warn(study.damage_notes)
    if study.collection.synthetic:
        warn(["The study's items are synthetic."])
    if study.fusion_waits and "fused" in as_list(spaces):
        from shapescope.core.transforms.fuse.fusing import with_fused

        warn(["Making 'fused', once. To search without waiting, name another space."])
        with progress_bar() as progress:
            study = with_fused(folder.load(), progress)
        with suppress(StudyError):  # a study that cannot be written can still be searched
            folder.save(study)
    return study


def view(
    path: Path,
    where: str | None,
    labels: str | None = None,
    once: bool = False,
    spaces: object = (),
) -> "Study":
    """The study at `path`, with these labels and this filter for now."""
    from shapescope.core.build.annotations.labelling import relabel

    study = load(path, spaces)
    if labels:
        study, notes = relabel(study, labels)
        warn(notes[1:])
    return limited(study, where, once)


def limited(study: "Study", where: str | None, once: bool) -> "Study":
    if not once:
        return study.where(where)
    from shapescope.core.duplicates import grouping

    with progress_bar() as progress:
        return grouping.once(study.where(where), progress)


@contextmanager
def editing(path: Path, *, create: bool = False) -> Iterator[tuple["StudyFolder", "Study"]]:
    """The study at `path`, locked against other writers until the block ends."""
    from shapescope.core.model.study import Study
    from shapescope.core.storage.folder import StudyFolder, is_study

    folder = StudyFolder(path)
    if not create and not is_study(folder.path):
        folder.load()  # says why this is not a study
    with folder.writing():
        yield folder, load(folder.path) if is_study(folder.path) else Study()

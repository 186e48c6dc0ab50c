"""BEIR's layout: a folder with corpus.jsonl, queries.jsonl, and files of answers in qrels/."""

from dataclasses import replace
from pathlib import Path

from ..errors import TableError
from ..model.table_options import TableOptions
from ..progress import Progress
from ..tables.cells import text
from ..tables.formats.recognition import read_frame
from ..tables.frame import Field, objects
from ..tables.reading import interpret_frame, is_table_file
from ..tables.roles import OTHER_NUMBERS
from ..tables.table import FeatureTable
from ..tables.values import as_names

CORPUS, QUERIES, QRELS = "corpus.jsonl", "queries.jsonl", "qrels"
ITEM_COLUMN = "title and text"


def is_beir(path: Path) -> bool:
    """Return whether `path` is a folder with a corpus, and with questions or answers."""
    return (path / CORPUS).is_file() and ((path / QUERIES).is_file() or (path / QRELS).is_dir())


def answer_files(folder: Path) -> dict[str, Path]:
    """Return the files of answers by the names of their sets, with `test` last."""
    files = (
        f for f in (folder / QRELS).glob("[!.]*") if f.is_file() and f.stem.lower() != "readme"
    )
    tables = [f for f in files if is_table_file(f) or f.suffix.lower() in ("", ".qrels", ".trec")]
    tables.sort(key=lambda file: (file.stem.lower() == "test", file.name))
    return {f"qrels-{f.stem}" if f.stem.isdecimal() else f.stem: f for f in tables}


def corpus_size(folder: Path, progress: Progress) -> int:
    with (folder / CORPUS).open("rb") as file:
        return progress.wait_for(sum, (bool(line.strip()) for line in file))


def read_corpus(path: Path, options: TableOptions, progress: Progress) -> FeatureTable:
    """Read the corpus, with each title and its text as one item in `ITEM_COLUMN`."""
    try:
        frame = read_frame(path, options, progress)
        fields = {each.name: each for each in frame.fields}
        if "text" not in fields:
            raise TableError("its records have no 'text'; give each an '_id' and a 'text'")
        parts = [as_names(fields.pop(name)) for name in ("title", "text") if name in fields]
        items = Field(ITEM_COLUMN, objects("\n".join(filter(None, each)) for each in zip(*parts)))
        others = [f for f in fields.values() if any(c != {} and text(c) for c in f.values.tolist())]
        options = replace(
            options,
            id_column=options.id_column or ("_id" if "_id" in fields else None),
            roles={OTHER_NUMBERS: "metadata", **options.roles, ITEM_COLUMN: "text"},
        )
        return interpret_frame(path, replace(frame, fields=[*others, items]), options)
    except TableError as error:
        raise TableError(f"{path}: {error}.", option=error.option) from error

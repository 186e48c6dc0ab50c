"""BEIR's layout: a folder with a corpus, queries, and files of answers in qrels/.

BEIR has one JSON Lines file for each of the first two, and MTEB a folder of Parquet shards.
"""

from dataclasses import replace
from os.path import isfile
from pathlib import Path

from ...errors import TableError
from ...model.table_options import TableOptions
from ...progress import Progress
from ...tables.columns.cells import text
from ...tables.columns.roles import OTHER_NUMBERS
from ...tables.columns.values import as_names
from ...tables.formats.recognition import read_frame
from ...tables.frame import Field, naming_file, objects
from ...tables.reading import interpret_frame, is_table_file
from ...tables.shards import is_named_as_shard, other_shards, table_name
from ...tables.table import FeatureTable

CORPUS = "corpus"
QUERIES = "queries"
QRELS = "qrels"
ITEM_COLUMN = "title and text"
_SUFFIXES = (".jsonl", ".parquet", ".arrow")  # of a corpus or queries that are one file


def is_beir(path: Path) -> bool:
    """Return whether `path` is a folder with a corpus, and with questions or answers."""
    return bool(corpus_file(path)) and bool(questions_file(path) or (path / QRELS).is_dir())


def corpus_file(folder: Path) -> Path | None:
    """Return the corpus, or its first shard. Of one for each split, that of `test` is taken."""
    return next(reversed(_tables(folder, CORPUS).values()), None)


def questions_file(folder: Path, answers: Path | None = None) -> Path | None:
    """Return the questions, or their first shard, for the split of those `answers`."""
    tables = _tables(folder, QUERIES)
    own = answers and tables.get(_split(answers))
    return own or next(reversed(tables.values()), None)


def folder_of_corpus(path: Path) -> Path | None:
    """Return the folder in this layout whose corpus the file is, if it is one."""
    folders = (folder for folder in path.parents[:2] if path in _tables(folder, CORPUS).values())
    return next(filter(is_beir, folders), None)


def answer_files(folder: Path, corpus: Path | None = None) -> dict[str, Path]:
    """Return the files of answers by the names of their sets, with `test` last.

    A split that has a corpus of its own is left out, unless that is the given `corpus`.
    """
    own = _tables(folder, CORPUS)
    files = _tables(folder, QRELS)
    if not files and (folder / QUERIES).is_dir():
        files = _tables(folder, "data")  # the default subset of a data set holds its answers
    return {
        f"qrels-{split}" if split.isdecimal() else split: file
        for split, file in files.items()
        if corpus is None or own.get(split, corpus) == corpus
    }


def _split(file: Path) -> str:
    return table_name(file) if is_named_as_shard(file) else file.stem


def _tables(folder: Path, name: str) -> dict[str, Path]:
    """Return the first file of each split of the table `name`, with `test` last.

    The table is one file, or a folder of that name. A folder of documents is no corpus table.
    """
    files = [f for f in (folder / name).glob("[!.]*") if f.stem.lower() != "readme"]
    if name == QRELS:
        files = [
            f for f in files if is_table_file(f) or f.suffix.lower() in ("", ".qrels", ".trec")
        ]
    else:
        files = [f for f in files if f.suffix.lower() in _SUFFIXES]
    files = list(filter(isfile, files))
    lone = list(filter(isfile, (folder / f"{name}{suffix}" for suffix in _SUFFIXES)))
    if lone and not (name == QRELS and files):
        return {name: lone[0]}
    splits: dict[str, Path] = {}
    for file in sorted(files, key=lambda file: (_split(file).lower() == "test", file.name)):
        splits.setdefault(_split(file), file)
    return splits


def corpus_size(folder: Path, progress: Progress) -> int:
    path = corpus_file(folder)
    assert path
    if path.suffix != ".jsonl" or other_shards(path):
        return len(read_corpus(path, TableOptions(), progress).vectors)
    with path.open("rb") as file:
        return progress.wait_for(sum, (bool(line.strip()) for line in file))


def read_corpus(path: Path, options: TableOptions, progress: Progress) -> FeatureTable:
    """Read the corpus, with each title and its text as one item in `ITEM_COLUMN`."""
    options = replace(options, shards=other_shards(path))
    with naming_file(path):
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

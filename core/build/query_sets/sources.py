"""Queries from what a user gives: texts, a folder of files, or vectors."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from ...arrays import FloatArray
from ...errors import ItemError, ShapescopeError, TableError
from ...media.files import find_files
from ...media.recognition import item_files
from ...media.registry import TEXT
from ...model.collection import Collection
from ...model.queries.query import Query
from ...model.space import Space
from ...model.study import Study
from ...model.table_options import TableOptions
from ...progress import Progress
from ...search.queries.file import FileQuery
from ...search.queries.piece import PieceQuery
from ...search.queries.text import TextQuery
from ...search.queries.vector import VectorRow
from ...tables.columns.cells import text
from ...tables.columns.components import find_components
from ...tables.columns.roles import feature_roles
from ...tables.columns.values import as_names, content_of
from ...tables.formats.recognition import read_frame
from ...tables.questions.layouts import IsItem, Layout, named_layout
from ...tables.questions.reading import (
    Answers,
    Questions,
    answers_in,
    answers_of,
    questions_of,
    read_answers,
    read_questions,
)
from ...tables.questions.rows import Rows
from ...tables.reading import interpret_frame
from ...tables.table import FeatureTable
from ...wording import counted, listed, plural
from ..importing.arrays import as_matrix

MOST_QUERIES = 100_000


@dataclass(frozen=True, eq=False)
class GivenQueries:
    """`queries` by id, which are `numbered` if none was given, with any `answers` and `vectors`."""

    queries: dict[str, Query]
    answers: Answers = field(default_factory=dict)
    numbered: bool = False
    vectors: FloatArray | None = None


def item_test(collection: Collection) -> IsItem:
    """Return a function that tells whether a name is one of the collection's items."""
    return lambda name: bool(name and collection.index.find(name))


def check_count(count: int, source: str) -> None:
    if not count:
        raise ShapescopeError(f"{source} holds no query that can be used; check it.")
    if count > MOST_QUERIES:
        raise ShapescopeError(
            f"{source} has {count:,} queries, which is over the limit of {MOST_QUERIES:,} a set; "
            "give a part."
        )


def from_texts(
    collection: Collection, found: Questions, source: str, notes: list[str]
) -> GivenQueries:
    if collection.medium and not collection.takes_texts:
        kind = plural(collection.medium.name)
        raise ShapescopeError(
            f"{source} holds texts, but the study holds {kind}; give a folder of {kind}, or "
            "vectors for an imported space.",
            option="space",
        )
    if empty := [name for name, each in found.texts.items() if not each]:
        notes.append(f"Skipped, as they have no text: {listed(empty)}.")
    queries: dict[str, Query] = {
        name: TextQuery(each) for name, each in found.texts.items() if each
    }
    return GivenQueries(queries, found.answers, found.numbered)


def from_folder(
    collection: Collection, folder: Path, notes: list[str], progress: Progress, *, part: bool
) -> GivenQueries:
    """Return a query for each file. Texts are read now, and others when they are described."""
    if (medium := collection.medium) is None:
        raise ShapescopeError(
            f"The study's spaces come from tables, so they cannot describe the files in {folder}; "
            "give the queries' vectors.",
            option="space",
        )
    files, unreadable = find_files(folder, lambda _: True, progress)
    names = item_files(folder, files, medium, progress)
    if not names:
        raise ShapescopeError(
            f"{folder} holds no {medium.name} file ({', '.join(medium.suffixes)}), and the study "
            f"holds {plural(medium.name)}; give queries of that kind."
        )
    check_count(len(names), str(folder))
    notes += [f"Skipped {name}: {cause}" for name, cause in unreadable.items()]
    if medium is not TEXT:
        kind = PieceQuery if part else FileQuery
        return GivenQueries({name: kind(folder / name) for name in names})
    queries: dict[str, Query] = {}
    for name in progress.over(names):
        try:
            queries[name] = TextQuery(medium.prepare(medium.load(folder / name)))
        except ItemError as error:
            notes.append(f"Skipped {name}: {str(error).removeprefix(f'{folder / name}: ')}")
    return GivenQueries(queries)


def from_vectors(
    collection: Collection, given: Any, space: Space, notes: list[str], progress: Progress
) -> GivenQueries:
    """Return the queries of a table's path, an array, a pandas frame, or vectors by id."""
    texts: list[str] = []
    answers: Answers = {}
    if isinstance(given, Path):
        table, texts, answers = _read_vectors(given, space, item_test(collection), progress)
    else:
        table = _table_of(given)
    source = str(table.path)
    size = len(table.vectors)
    places = find_components(space.components, table.components, source)
    ids = table.ids or [str(row) for row in range(size)]
    if not texts or not all(texts) or (collection.medium and not collection.takes_texts):
        texts = [""] * size
    complete = table.complete_rows()
    if lacking := [ids[row] for row in np.flatnonzero(~complete)]:
        notes.append(
            f"Skipped for empty cells: {counted(len(lacking), 'row')} ({listed(lacking)})."
        )
    queries: dict[str, Query] = {
        ids[row]: TextQuery(texts[row]) if texts[row] else VectorRow()
        for row in np.flatnonzero(complete)
    }
    numbered = table.ids is None or table.ids_count_rows
    return GivenQueries(queries, answers, numbered, table.vectors[complete][:, places])


def _table_of(given: Any) -> FeatureTable:
    ids = None
    if isinstance(given, Mapping):
        ids, given = list(given), list(given.values())
    elif hasattr(given, "columns") and list(given.index) != list(range(len(given))):
        ids = list(given.index)
    vectors = as_matrix("source", given)
    components = tuple(map(str, getattr(given, "columns", range(vectors.shape[1]))))
    names = ids and list(map(text, ids))
    if names and len(set(names)) < len(names):
        raise ShapescopeError("The ids of the queries repeat; give each its own.")
    return FeatureTable(Path("The array"), vectors, components, ids=names)


def _read_vectors(
    path: Path, space: Space, is_item: IsItem, progress: Progress
) -> tuple[FeatureTable, list[str], Answers]:
    """Return the table's vectors for `space`, and its texts and answers if it has such columns."""
    try:
        frame = read_frame(path, TableOptions(), progress)
        plain = [
            each
            for each in frame.fields
            if each.name not in space.components and content_of(each) in ("text", "numbers")
        ]
        layout = named_layout([each.name for each in plain]) if frame.named else Layout()
        if layout.id is None:  # then a column such as `file` names the queries
            layout = Layout(text=layout.text)
        roles = {plain[place].name: "metadata" for place in layout[1:] if place is not None}
        roles |= feature_roles(frame, space.components)
        id_column = None if layout.id is None else plain[layout.id].name
        table = interpret_frame(path, frame, TableOptions(id_column=id_column, roles=roles))
        if not table.components:
            raise TableError("it has no column of numbers, and so no vectors; name no space")
        answers: Answers = {}
        if layout.item is not None:
            cells = zip(*(each.values.tolist() for each in plain))
            rows = Rows([each.name for each in plain], [*enumerate(cells, 1)], "row")
            answers = answers_in(rows, is_item)
    except TableError as error:
        raise TableError(f"{path}: {error}.") from error
    fitting = [part for part in table.parts if len(part.components) == space.dimensions]
    named = [part for part in fitting if part.column and space.name.endswith(part.column)]
    if len(named or fitting) > 1:
        columns = listed(str(part.column) for part in fitting)
        raise TableError(f"{path}: {columns} all fit '{space.name}'; give a table with only one.")
    texts = [] if layout.text is None else as_names(plain[layout.text])
    return replace((named or fitting or [table])[0], others=()), texts, answers


def from_beir(study: Study, file: Path, notes: list[str], progress: Progress) -> GivenQueries:
    found = read_questions(file, item_test(study.collection), progress)
    notes += found.notes
    given = from_texts(study.collection, found, str(file), notes)
    return replace(given, answers={})


def questions_in_memory(source: Any) -> Questions:
    if hasattr(source, "columns") or not hasattr(source, "__iter__"):
        raise ShapescopeError("Give the queries as a path, a list of texts, or texts by id.")
    return questions_of(dict(source.items()) if hasattr(source, "items") else source)


def imported_space(study: Study, name: str) -> Space:
    if not (space := study.space(name)).imported:
        raise ShapescopeError(
            f"'{name}' was not imported, so it takes no vectors; give the queries themselves, or "
            "name an imported space."
        )
    return space


def given_answers(
    study: Study, given: Any, notes: list[str], progress: Progress
) -> tuple[Answers, str]:
    """Return the answers, and what messages call their source."""
    if isinstance(given, Mapping):
        return answers_of(given), "The dict of answers"
    if not isinstance(given, str | os.PathLike):
        raise ShapescopeError("Give the answers as a path, or as a dict by question.")
    found = read_answers(Path(given).expanduser(), item_test(study.collection), progress)
    notes += found.notes
    return found.answers, str(given)

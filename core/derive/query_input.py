"""The query that a command or a script names."""

import os
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from ..errors import ShapescopeError
from ..media.registry import TEXT, medium_of
from ..model.study import Study
from ..search.queries import OutsideQuery, content_query, text_query, vector_query
from ..search.results import Query
from ..search.words import WordsQuery, find_text_encoder, what_a_network_adds
from .vector_files import named_vector_query, read_vector


def named_query(
    study: Study,
    example: str | Path | None = None,
    *,
    text: str | None = None,
    vector: ArrayLike | Path | None = None,
    space: str | None = None,
    good: Iterable[str] = (),
    bad: Iterable[str] = (),
    sized: bool = False,
) -> Query:
    """By one of an `example`, a `text`, and a `vector` or its file, which is to search `space`.

    Except among texts, a `text` is words to search by, and may go with either of the others.
    """
    found: int | OutsideQuery
    words = None
    if text is not None and study.collection.medium is not TEXT:
        words, text = WordsQuery(text, find_text_encoder(study)), None
    if words and example is None and vector is None:
        found, words = words, None
    elif sum(each is not None for each in (example, text, vector)) != 1:
        raise ShapescopeError("Query by one thing: an item's id, a file, a text or a vector.")
    elif text is not None:
        found = text_query(study, text)
    elif isinstance(vector, str | Path):
        found = named_vector_query(study, read_vector(Path(vector)), space, Path(vector).name)
    elif vector is not None:
        found = vector_query(study, vector, space)
    else:
        found = _named_example(study, str(example))
    row = study.collection.row
    return Query(found, frozenset(map(row, good)), frozenset(map(row, bad)), words, sized)


def note_on_words(study: Study, query: Query) -> list[str]:
    """If its words were only looked for in names."""
    words = query.example if isinstance(query.example, WordsQuery) else query.words
    return [what_a_network_adds(study)] if words and not words.listener else []


def _named_example(study: Study, name: str) -> int | OutsideQuery:
    """An exact id, else an existing file, else an id in another spelling."""
    collection, path, medium = study.collection, Path(name), medium_of(name)
    if name in collection.ids:
        return collection.row(name)
    if not os.path.isfile(name) or not path.suffix:  # noqa: PTH113  (an id may be too long a name)
        is_item = collection.index.find(name, longer=False) or not collection.medium
        return (
            content_query(study, path, medium) if medium and not is_item else collection.row(name)
        )
    if medium is None or medium is not collection.medium:
        for column in (column for column in collection.columns if column.kind == "path"):
            for row in np.flatnonzero(column.values == str(path.resolve())):
                return int(row)
    if medium is None:
        raise ShapescopeError(
            f"{name} is a file that no space can describe; give an item's id, or give it as a "
            "vector.",
            option="vector",
        )
    return content_query(study, path, medium)

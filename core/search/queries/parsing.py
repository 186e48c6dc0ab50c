"""Making a query from what a user names or types."""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from ...errors import ShapescopeError
from ...media.image.descriptors.network import image_model
from ...media.pretrained.networks import pinned
from ...media.registry import IMAGE, MESH, medium_of
from ...model.collection import Collection
from ...model.queries.query import Query
from ...model.study import Study
from ..word_search import find_text_encoder
from .file import FileQuery
from .item import ItemQuery
from .picture import PictureQuery
from .piece import PieceQuery
from .text import TextQuery
from .vector_reading import NamedVector, checked_vector, read_vector, vector_query
from .words import WordsQuery


def named_query(
    study: Study,
    example: str | Path | None = None,
    *,
    text: str | None = None,
    vector: ArrayLike | Path | None = None,
    space: str | None = None,
    good: Iterable[str] = (),
    bad: Iterable[str] = (),
    same_size: bool = False,
    part: bool = False,
    any_scale: bool = False,
) -> Query:
    """The query by an `example`, a `text`, or a `vector` or its file that is to search `space`.

    Except among texts, a `text` may go with either of the others. Its model, or that for a
    picture among meshes, is downloaded now. A file that is a `part` is a piece of surface, at its
    true or at `any_scale`.
    """
    collection = study.collection
    if part or any_scale:
        if text is not None or vector is not None or space or good or bad or same_size:
            raise ShapescopeError("A piece is searched alone: without a space, words or marks.")
        return _piece_query(example, part, any_scale)
    examples = (example is not None) + (vector is not None)
    if text is not None and (collection.takes_texts or not examples):
        examples += 1
    if examples != 1:
        raise ShapescopeError("Query by one thing: an item's id, a file, a text or a vector.")
    query: Query | None = None
    if isinstance(vector, str | Path):
        query = vector_query(study, read_vector(Path(vector)), space)
    elif vector is not None:
        query = vector_query(study, NamedVector(checked_vector(vector)), space)
    elif example is not None:
        query = _named_example(collection, str(example))
    if text is not None:
        query = with_typed(collection, query, text)
        if encoder := find_text_encoder(study, may_download=True):
            encoder.vectors([query.words or query.text])
    assert query
    if isinstance(query, PictureQuery) and (encoder := find_text_encoder(study, may_download=True)):
        image_model(pinned(encoder.model))
    marks = [frozenset(collection.ids[row] for row in collection.rows(ids)) for ids in (good, bad)]
    return replace(query, good=marks[0], bad=marks[1], same_size=same_size)


def file_query(collection: Collection, file: Path | bytes) -> Query:
    """Return the query by a file, which among meshes may be a picture of what to find."""
    is_image = medium_of(file) is IMAGE if isinstance(file, Path) else IMAGE.recognises(file)
    return PictureQuery(file) if is_image and collection.medium is MESH else FileQuery(file)


def with_typed(collection: Collection, query: Query | None, text: str) -> Query:
    """Return the `query` qualified by that text if it can be, and else the query by the text."""
    if not text.strip():
        raise ShapescopeError("The text is empty; type some words to search for.")
    if collection.takes_texts:
        return TextQuery(text)
    words = " ".join(text.split())
    return (query and query.qualified(words)) or WordsQuery(words)


def _piece_query(file: str | Path | None, part: bool, any_scale: bool) -> Query:
    if not part:
        raise ShapescopeError("Any scale is only for a piece; search by the file as a part.")
    if file is None or medium_of(str(file)) is not MESH:
        raise ShapescopeError("A piece is a mesh; give its file.")
    return PieceQuery(Path(file).resolve(), any_scale=any_scale)


def _named_example(collection: Collection, name: str) -> Query:
    """The item with exactly that id, else an existing file, else an id in another spelling."""
    path, medium = Path(name), medium_of(name)
    if name in collection.ids:
        return ItemQuery(name)
    # A name without a type is sooner an id, but a path may lead to a text that has none.
    may_be_file = path.suffix or (
        collection.takes_texts and not collection.index.find(name, longer=False)
    )
    if not may_be_file or not os.path.isfile(name):  # noqa: PTH113  (an id may be too long a name)
        if medium and collection.medium and not collection.index.find(name, longer=False):
            return file_query(collection, path)  # which will say that the file is missing
        return ItemQuery(collection.ids[collection.row(name)])
    if medium is None or medium is not collection.medium:
        for column in (column for column in collection.columns if column.kind == "path"):
            for row in np.flatnonzero(column.values == str(path.resolve())):
                return ItemQuery(collection.ids[row])
    return file_query(collection, path.resolve())

"""Exporting a space ready to index: its rows, the recipe beside them, and what to tell the user."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ..algorithms.distances.pairwise import HAMMING
from ..arrays import IntArray, blocks
from ..errors import ItemError
from ..model.collection import Collection
from ..model.parts import TO_THE_END
from ..model.space import Space
from ..model.study import Study
from ..progress import Progress
from ..search.passages import passage_space
from ..wording import Note, counted, listed
from .indexing import QUESTIONS, IndexForm
from .recipe_files import Chain
from .vector_tables import Passage, Rows, write_rows

_DOCUMENT_VALUES = 8000  # a text weighs about as much as a row of so many values


def recipe_beside(path: Path) -> Path:
    return path.with_name(f"{path.name}.recipe.json")


def write_ready(
    study: Study, space: Space, chain: Chain, path: Path, progress: Progress
) -> list[str]:
    """Write the rows to index of the items that pass the filter, and return notes."""
    form = chain.index
    assert form
    rows = study.collection.kept(space.rows)
    unread: list[str] = []
    if chain.gives_passages:
        parts = _passage_rows(study, space, form, rows, unread, progress)
    else:
        parts = _item_rows(study.collection, space, form, rows, progress)
    notes = write_rows(path, parts, chain.columns)
    if unread:
        notes.append(
            f"The rows of {counted(len(unread), 'document')} have no text, as the files have "
            f"changed or cannot be read: {listed(unread, 3)}."
        )
    if space.is_coded and not form.is_binary:
        notes.append(
            f"The codes of {counted(space.bytes_an_item, 'byte')} are unpacked to "
            f"{4 * form.dimensions:,} bytes of floats; the raw vectors keep their size."
        )
    return notes


def _item_rows(
    collection: Collection, space: Space, form: IndexForm, rows: IntArray, progress: Progress
) -> Iterator[Rows]:
    for block in blocks(len(rows), space.dimensions, progress):
        ids = [collection.ids[row] for row in rows[block]]
        yield Rows(ids, form.rows(space.vectors_of(rows[block])))


def _passage_rows(
    study: Study,
    space: Space,
    form: IndexForm,
    rows: IntArray,
    unread: list[str],
    progress: Progress,
) -> Iterator[Rows]:
    """Yield a row for each passage, and add the documents that cannot be read to `unread`."""
    collection, origin = study.collection, study.origins(space)[0]
    parts = origin.parts
    vectors = (passage_space(study, space) or space).vectors
    starts = parts.starts if parts else np.arange(len(origin.rows) + 1)
    width = max(space.dimensions, _DOCUMENT_VALUES) * len(vectors) // len(space.rows)
    for block in blocks(len(rows), width, progress):
        ids: list[str] = []
        chosen: list[int] = []
        passages: list[Passage] = []
        for row, place in zip(rows[block].tolist(), origin.places(rows[block])):
            own = range(starts[place], starts[place + 1])
            spans = parts.spans[own].tolist() if parts else [(0, TO_THE_END)]
            try:
                document = collection.load(row)
            except ItemError:
                unread.append(collection.ids[row])
                for start, end in spans:
                    passages.append(Passage(start, None if end == TO_THE_END else end, None, None))
            else:
                passages += [Passage.of(document, *span) for span in spans]
            ids += [collection.ids[row]] * len(own)
            chosen += own
        yield Rows(ids, form.rows(vectors[chosen]), passages)


def how_to_index(chain: Chain, has_passages: bool) -> list[str]:
    """Return sentences on the index that a ready chain's rows are for."""
    form = chain.index
    assert form
    purpose = "answering questions" if form.use == QUESTIONS else "finding like items"
    notes = [f"Ready to index for {purpose}, by {form.measure}: {form.faiss}."]
    if has_passages:
        notes.append("A row is a passage; rank a document by its best one.")
    if form.use == QUESTIONS:
        notes.append(Note("Apply the recipe to each question, as a query.", "as_queries"))
    elif form.metric.name == HAMMING:
        notes.append(
            "A new query is rounded to bits for this index, so it may rank otherwise than here."
        )
    return notes

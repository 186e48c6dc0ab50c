"""The inverted indexes of a space that searches by keywords."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...arrays import IntArray
from ...errors import ItemError
from ...media.extractor import Fittable
from ...media.text.descriptors.bm25 import TermIndex
from ...media.text.passages import split
from ...model.collection import Collection
from ...model.parts import TO_THE_END, PartIndex
from ...model.space import Space
from ...model.study import Study
from ...progress import Progress
from ..items.sources import Items
from ..items.unreadable import was_unread


def with_term_index(
    space: Space,
    extractor: Fittable,
    old: Study,
    collection: Collection,
    items: Items,
    progress: Progress,
) -> Space:
    """Return the space with inverted indexes of its texts and of their passages, if it uses any.

    A text that cannot be read just now keeps the entries that it has in the `old` study.
    """
    recipe = space.extracted
    if not (extractor.index and recipe and recipe.fit):
        return space
    if recipe.index and _is_current(recipe.index, old.collection):
        return space
    before = old.space(space.name) if space.name in old.names else None
    former = _former_places(before, old.collection, space, collection)
    unread: set[int] = set()
    spans: list[IntArray] = []

    def texts(progress: Progress) -> Iterator[str]:
        for place, row in enumerate(progress.over(space.rows.tolist())):
            try:
                yield "" if place in unread else items.prepared(collection.ids[row])
            except (ItemError, KeyError):
                unread.add(place)
                yield ""

    def split_up(text: str) -> str:
        spans.append(split(text, recipe.passage_length or len(text)))
        return text

    index = extractor.index(recipe.fit, map(split_up, texts(progress.part(0, 0.5))))
    kept = {place: former[place] for place in unread if place in former}
    if before and before.index and kept:
        moves = np.full(before.index.size, -1)
        moves[list(kept.values())] = list(kept)
        index = index.with_texts_of(before.index, moves)
        earlier = _passages(before)
        for place, was in kept.items():
            spans[place] = earlier.spans[earlier.of(was)]
    starts = np.cumsum([0, *map(len, spans)])
    parts = None
    if starts[-1] > len(spans):
        again = zip(texts(progress.part(0.5, 1)), spans)
        passages = (text[start:end] for text, own in again for start, end in own.tolist())
        passage_index = extractor.index(recipe.fit, passages)
        if kept:
            moves = np.full(len(earlier), -1)
            for place, was in kept.items():
                moves[earlier.of(was)] = np.arange(starts[place], starts[place + 1])
            passage_index = passage_index.with_texts_of(earlier.index, moves)
        parts = PartIndex(starts, np.vstack(spans, dtype=np.int32), index=passage_index)
    return replace(space, recipe=replace(recipe, index=index, parts=parts))


def _is_current(index: TermIndex, collection: Collection) -> bool:
    """Return whether every text was read for the index, so that its weights are up to date."""
    if any(map(was_unread, collection.files.values())):
        return False
    return bool(np.bincount(index.places, minlength=index.size).all())


def _former_places(
    before: Space | None, old: Collection, space: Space, new: Collection
) -> dict[int, int]:
    """Return, by a text's place in `space`, the place of the same content in the index `before`."""
    if not (before and before.index):
        return {}
    files = map(old.file, before.rows.tolist())
    places = {file.digest: place for place, file in enumerate(files) if file}
    present = enumerate(map(new.file, space.rows.tolist()))
    return {p: places[file.digest] for p, file in present if file and file.digest in places}


def _passages(space: Space) -> PartIndex:
    """Return the space's passages. If it has none, each text is one."""
    if space.parts:
        return space.parts
    spans = np.tile(np.array([0, TO_THE_END], np.int32), (len(space.rows), 1))
    return PartIndex(np.arange(len(space.rows) + 1), spans, index=space.index)

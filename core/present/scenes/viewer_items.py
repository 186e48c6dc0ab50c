"""Items that are shown as pictures or texts, made ready for the viewer."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from pathlib import Path
from typing import NamedTuple

from ...arrays import ByteArray
from ...media.medium import Display
from ...media.text.words import content_words, spans_of
from ...model.collection import Collection
from ...model.contents import item_content
from ...model.queries.answer import Passage
from ...model.queries.query import Query
from ...model.study import Study
from ...progress import SILENT, Progress
from .previews import display_of, sound_file
from .query_views import query_sound

_MOST_PIXELS, _GALLERY_PIXELS = 4096, 768
_MOST_COMPARED = 10_000  # words; the time of a comparison can grow as their square
MAX_SHOWN_LETTERS = 100_000


class Tint(NamedTuple):
    """A span of a text on the colour `#rrggbb`. One that `is_dark` needs light letters."""

    start: int
    end: int
    colour: str
    is_dark: bool


@dataclass(frozen=True, eq=False)
class ViewerItem:
    """A picture, perhaps of a `sound`; or a `text` whose `marks` span the words to highlight."""

    caption: str
    rgba: ByteArray | None = None
    text: str = ""
    marks: Sequence[tuple[int, int]] = ()
    sound: Path | bytes | None = None
    region: Sequence[float] = ()  # to frame in the picture: left, top, right and bottom, as shares
    passage: tuple[int, int] | None = None  # the span of `text` at which to open
    tints: Sequence[Tint] = ()


def query_words(collection: Collection, query: Query | None) -> frozenset[str]:
    """Return the words to mark in the query's results."""
    shown = _query_item(collection, query, "", _GALLERY_PIXELS)
    return content_words(shown.text[:MAX_SHOWN_LETTERS]) if shown and shown.text else frozenset()


def viewer_items(
    study: Study, space: str, query: Query | None, rows: Sequence[int], progress: Progress = SILENT
) -> list[ViewerItem]:
    """Return the items `rows`, after the query if there is one, with shared words marked.

    A long text opens at the passage that matches a question in that `space`.
    """
    collection = study.collection
    pixels = _MOST_PIXELS if len(rows) + bool(query) <= 2 else _GALLERY_PIXELS
    items = [_stored_item(collection, row, pixels) for row in progress.over(rows)]
    if query and space in study.names:
        passages = (query.passage(study, study.space(space), row) for row in rows)
        items = [*map(_opened_at, items, passages)]
    name = f"Query: {query.name(collection)}" if query and len(rows) <= 1 else "Query"
    shared: frozenset[str] = frozenset()
    if asked := _query_item(collection, query, name, pixels):
        items.insert(0, asked)
        if asked.text:
            first, *others = (item.text[:MAX_SHOWN_LETTERS] for item in items)
            shared = content_words(first) & content_words(" ".join(others))
    return [_marked(item, shared) for item in items]


def _opened_at(item: ViewerItem, passage: Passage | None) -> ViewerItem:
    if not passage or passage.is_whole:
        return item
    caption = f"{item.caption}, page {passage.page}" if passage.page else item.caption
    skipped = passage.start - MAX_SHOWN_LETTERS // 4 if passage.end > MAX_SHOWN_LETTERS else 0
    skipped = max(skipped, 0)
    before = f"[{skipped:,} earlier letters] …" if skipped else ""
    start = passage.start - skipped + len(before)
    span = start, min(start + len(passage.text), MAX_SHOWN_LETTERS)
    return replace(item, caption=caption, text=before + item.text[skipped:], passage=span)


def pair_of_copies(
    collection: Collection,
    rows: tuple[int, int],
    regions: Sequence[Sequence[float]] = (),
    progress: Progress = SILENT,
) -> list[ViewerItem]:
    """Return both with what differs marked: the words of texts, and the `regions` of pictures."""
    items = [_stored_item(collection, row, _MOST_PIXELS) for row in progress.over(rows)]
    items = [_marked(item, frozenset()) for item in items]
    tokens = [[*re.finditer(r"\w+|\S", item.text)][:_MOST_COMPARED] for item in items]
    first, second = ([each[0] for each in own] for own in tokens)
    edits = SequenceMatcher(None, first, second).get_opcodes()
    changes = [((a, b), (c, d)) for kind, a, b, c, d in edits if kind != "equal"]
    for side, item in enumerate(items):
        spans = (change[side] for change in changes)
        marks = [word.span() for start, end in spans for word in tokens[side][start:end]]
        items[side] = replace(item, marks=marks, region=regions[side] if regions else ())
    return items


def _stored_item(collection: Collection, row: int, pixels: int) -> ViewerItem:
    item = _item(
        display_of(collection), collection.name(row), item_content(collection, row), pixels
    )
    return replace(item, sound=sound_file(collection, row))


def _query_item(
    collection: Collection, query: Query | None, name: str, pixels: int
) -> ViewerItem | None:
    if not query or not (content := query.content(collection)):
        return None
    medium = query.medium(collection)
    display = medium.display if medium else display_of(collection)
    return replace(_item(display, name, content, pixels), sound=query_sound(collection, query))


def _item(display: Display, name: str, content: object, pixels: int) -> ViewerItem:
    caption = ", ".join(filter(None, [name, display.caption(content)]))
    large = display.large(content, pixels)
    return ViewerItem(caption, text=large) if isinstance(large, str) else ViewerItem(caption, large)


def _marked(item: ViewerItem, wanted: frozenset[str]) -> ViewerItem:
    text = item.text[:MAX_SHOWN_LETTERS]
    if rest := len(item.text) - len(text):
        text += f"… [{rest:,} more letters]"
    return replace(item, text=text, marks=spans_of(wanted, text))

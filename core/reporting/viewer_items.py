"""Images, sounds and texts made ready for the viewer."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ..arrays import ByteArray
from ..media.image.reading import ImageFile
from ..media.sound.reading import SoundFile
from ..media.sound.spectrogram import spectrogram
from ..media.text.reading import Text
from ..media.text.words import spans_of, telling_words, words
from ..model.collection import Collection
from ..model.queries import Query
from ..progress import SILENT, Progress
from ..search.queries import outside_content
from .previews import column_image

_MOST_PIXELS, _GALLERY_PIXELS = 4096, 768
MAX_SHOWN_LETTERS = 100_000


@dataclass(frozen=True, eq=False)
class ViewerItem:
    """A picture, perhaps of a `sound`; or a `text` whose `marks` span the words to heed."""

    caption: str
    rgba: ByteArray | None = None
    text: str = ""
    marks: Sequence[tuple[int, int]] = ()
    sound: Path | None = None


def content_of(collection: Collection, row: int) -> Any:
    """The item's content or, for an imported one, its picture."""
    is_preview = collection.has_pictures and not collection.medium
    return column_image(collection, row) if is_preview else collection.load(row)


def query_content(collection: Collection, query: Query | None) -> Any:
    """The content of the query's example; None for a vector or words."""
    if query and query.item:
        return content_of(collection, collection.row(query.item))
    return query and outside_content(collection, query)


def query_words(collection: Collection, query: Query | None) -> frozenset[str]:
    """The words to mark in its results."""
    content = query_content(collection, query)
    text = content.text[:MAX_SHOWN_LETTERS] if isinstance(content, Text) else ""
    return telling_words(text) if text else frozenset()


def viewer_items(
    collection: Collection,
    query: Query | None,
    rows: Sequence[int],
    progress: Progress = SILENT,
) -> list[ViewerItem]:
    """The items `rows`, after the query if there is one."""
    shown = [(collection.name(row), content_of(collection, row)) for row in progress.over(rows)]
    asked = query_content(collection, query)
    if query and asked:
        shown.insert(0, ("Query" if len(rows) > 1 else f"Query: {query.name(collection)}", asked))
    texts = [each.text[:MAX_SHOWN_LETTERS] for _, each in shown if isinstance(each, Text)]
    shared: frozenset[str] = frozenset()
    if asked and texts:
        shared = telling_words(texts[0]) & telling_words(" ".join(texts[1:]))
    pixels = _MOST_PIXELS if len(shown) <= 2 else _GALLERY_PIXELS
    return [_viewer_item(name, content, shared, pixels) for name, content in progress.over(shown)]


def pair_of_copies(
    collection: Collection, rows: tuple[int, int], progress: Progress = SILENT
) -> list[ViewerItem]:
    """In texts, the words that only one of them has are marked."""
    contents = [content_of(collection, row) for row in progress.over(rows)]
    texts = [frozenset(words(c.text[:MAX_SHOWN_LETTERS])) for c in contents if isinstance(c, Text)]
    marked = texts[0] ^ texts[1] if texts else frozenset()
    return [
        _viewer_item(collection.name(r), c, marked, _MOST_PIXELS) for r, c in zip(rows, contents)
    ]


def _viewer_item(name: str, content: object, shared: frozenset[str], pixels: int) -> ViewerItem:
    if isinstance(content, ImageFile):
        return ViewerItem(name, np.array(content.decoded(pixels, pixels).convert("RGBA")))
    if isinstance(content, SoundFile):
        caption = f"{name}, {_duration(content.seconds)}"
        return ViewerItem(caption, spectrogram(content, 960, 320), sound=content.path)
    assert isinstance(content, Text)
    text = content.text[:MAX_SHOWN_LETTERS]
    if rest := len(content.text) - len(text):
        text += f"… [{rest:,} more letters]"
    return ViewerItem(name, text=text, marks=spans_of(shared, text))


def _duration(seconds: float) -> str:
    return (
        f"{seconds:.1f} s" if seconds < 60 else f"{int(seconds // 60)}:{int(seconds % 60):02} min"
    )

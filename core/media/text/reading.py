"""Texts, from files or from a table's cells."""

import hashlib
from bisect import bisect_right
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from unicodedata import normalize

from ...decoding import decode, find_encoding
from ...errors import ItemError, TableError
from ..files import read_file
from ..medium import EncodedFile

SUFFIXES = (".txt", ".text", ".md", ".rst")
MAX_BYTES = 2**28
_MOST_LETTERS = 1_000_000
_EXCERPTS = 100
_UNICODE = ("utf-8-sig", "utf-16", "utf-32")


@dataclass(frozen=True)
class Text:
    """The `note` says what a user should know of the file, such as an encoding other than UTF-8.

    `pages` has the offset in `text` at which each page starts, if the format has pages.
    """

    text: str
    note: str = field(default="", compare=False)
    pages: tuple[int, ...] = ()

    def page_at(self, offset: int) -> int | None:
        """Return the number, from 1, of the page that holds the character at `offset`."""
        return bisect_right(self.pages, offset) or None

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.text.encode(errors="replace")).hexdigest()[:32]


def read_text(source: Path | EncodedFile | str) -> Text:
    """Return the text with its encoding, line ends and Unicode form normalised."""
    if isinstance(source, str):
        return _normalised(source, "The text")
    path, given = (source, None) if isinstance(source, Path) else source
    data = read_file(path, MAX_BYTES)
    encoding, notes = find_encoding(data)
    # Folders mix their encodings, and Unicode is no guess, so the given one is for the other files.
    if given and encoding not in _UNICODE:
        encoding, notes = find_encoding(data, given)
    try:
        return _normalised(decode(data, encoding), str(path), *notes)
    except TableError as error:
        raise ItemError(f"{path}: {error}.") from None


def _normalised(text: str, name: str, note: str = "") -> Text:
    if not text.strip():
        raise ItemError(f"{name}: it is empty.")
    return Text(normalize("NFC", text.replace("\r\n", "\n").strip()), note)


def described_part(content: Text) -> str:
    """Return the text, or evenly spaced excerpts if it has over a million characters."""
    text = content.text
    if len(text) <= _MOST_LETTERS:
        return text
    length = _MOST_LETTERS // _EXCERPTS
    starts = (part * (len(text) - length) // (_EXCERPTS - 1) for part in range(_EXCERPTS))
    return "\n".join(text[start : start + length] for start in starts)

"""Texts, from files or from a table's cells."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from unicodedata import normalize

from ...decoding import decode, find_encoding
from ...errors import ItemError, TableError
from ..files import read_file

SUFFIXES = (".txt", ".text", ".md", ".rst")
MAX_BYTES = 2**28
_MOST_LETTERS = 1_000_000
_EXCERPTS = 100


@dataclass(frozen=True)
class Text:
    text: str

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.text.encode(errors="replace")).hexdigest()[:32]


def read_text(source: Path | str) -> Text:
    """Return the text with its encoding, line ends and Unicode form normalised."""
    text, name = source, "The text"
    if isinstance(text, Path):
        data, name = read_file(text, MAX_BYTES), str(source)
        try:
            text = decode(data, find_encoding(data)[0])
        except TableError:
            raise ItemError(f"{name}: it is not plain text; save it in UTF-8.") from None
    if not text.strip():
        raise ItemError(f"{name}: it is empty.")
    return Text(normalize("NFC", text.replace("\r\n", "\n").strip()))


def described_part(content: Text) -> str:
    """Return the text, or evenly spaced excerpts if it has over a million characters."""
    text = content.text
    if len(text) <= _MOST_LETTERS:
        return text
    length = _MOST_LETTERS // _EXCERPTS
    starts = (part * (len(text) - length) // (_EXCERPTS - 1) for part in range(_EXCERPTS))
    return "\n".join(text[start : start + length] for start in starts)

"""Plain text, in any encoding."""

from ....decoding import decode, find_encoding
from .document import Document

_UNICODE = ("utf-8-sig", "utf-16", "utf-32")


def read_plain(data: bytes, given: str | None) -> Document:
    encoding, notes = find_encoding(data)
    # Folders mix their encodings, and Unicode is no guess, so the given one is for the other files.
    if given and encoding not in _UNICODE:
        encoding, notes = find_encoding(data, given)
    return Document([decode(data, encoding)], note=next(iter(notes), ""))

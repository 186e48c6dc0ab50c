"""Plain text, in any encoding."""

import re

from ....decoding import decode, find_encoding
from .document import Document, fingerprint

_UNICODE = ("utf-8-sig", "utf-16", "utf-32")
# A file within the text, as editors embed pictures in Markdown. Mail programs wrap its lines.
_EMBEDDED = re.compile(
    r"data:[\w.+/-]{0,99}(?:;[\w=.+-]{1,99}){0,4};base64,\s?"
    r"(?:[A-Za-z0-9+/%]{60,}+\r?\n(?=[A-Za-z0-9+/=%]++(?:[)\"'>]|(?<=\S{60})\r?\n)))*+[A-Za-z0-9+/=%]*"
)


def read_plain(data: bytes, given: str | None) -> Document:
    encoding, notes = find_encoding(data)
    # Folders mix their encodings, and Unicode is no guess, so the given one is for the other files.
    if given and encoding not in _UNICODE:
        encoding, notes = find_encoding(data, given)
    return Document([decode(data, encoding)], note=next(iter(notes), ""))


def without_embedded_files(document: Document) -> Document:
    [text] = document.pages
    if not (embedded := _EMBEDDED.findall(text)):
        return document
    unread = fingerprint(each.encode() for each in embedded)
    return document._replace(pages=[_EMBEDDED.sub("", text)], unread=unread)

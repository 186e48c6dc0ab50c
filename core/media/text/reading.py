"""Texts, from files or from a table's cells."""

import hashlib
import sys
from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import accumulate
from pathlib import Path
from unicodedata import normalize

from ...errors import ItemError, TableError
from ...lazy import cached_property
from ...memo import Memo
from ..files import check_file, file_stamp, read_file
from ..medium import EncodedFile
from .formats.child_process import Limits, OverLimit, call_capped
from .formats.document import Document
from .formats.html import read_html
from .formats.pdf import read_pdf
from .formats.plain import read_plain, without_embedded_files
from .formats.word import read_word

MARKUP_SUFFIXES = (".md", ".rst")
PLAIN_SUFFIXES = (".txt", ".text", *MARKUP_SUFFIXES)
HTML_SUFFIXES = (".html", ".htm", ".xhtml")
DOCUMENT_SUFFIXES = (".pdf", ".docx", *HTML_SUFFIXES)
SUFFIXES = (*PLAIN_SUFFIXES, *DOCUMENT_SUFFIXES)
READER_VERSIONS = dict.fromkeys((*MARKUP_SUFFIXES, *DOCUMENT_SUFFIXES), 2)
MAX_BYTES = 2**28
MAX_HTML_BYTES = 2**26  # a page's tree takes many times its size in memory
# For any file, and for each megabyte. Word's packing can make a long document very small.
_SECONDS: dict[object, tuple[int, int]] = {
    read_html: (10, 5),
    read_pdf: (30, 30),
    read_word: (60, 30),
}
_MOST_SECONDS = 900
_PAGE_BREAK = "\n\n"
_KEPT_FROM = 10_000  # bytes: a shorter plain text is read again as quickly as it is looked up


@dataclass(frozen=True)
class Text:
    """The `note` says what a user should know of the file, such as an encoding other than UTF-8.

    `pages` has the offset in `text` at which each page starts, if the format has pages.
    `unread` is a fingerprint of what else the file holds, and is empty if it holds nothing else.
    """

    text: str
    note: str = field(default="", compare=False)
    pages: tuple[int, ...] = ()
    unread: str = ""

    def page_at(self, offset: int) -> int | None:
        """Return the number, from 1, of the page that holds the character at `offset`."""
        return bisect_right(self.pages, offset) or None

    @cached_property
    def digest(self) -> str:
        digest = hashlib.sha256(self.text.encode(errors="replace")).hexdigest()[:32]
        return f"{digest}+{self.unread}" if self.unread else digest


_documents: Memo[Text] = Memo(2**26, lambda content: sys.getsizeof(content.text))
_over_limit: dict[bytes, str] = {}  # causes by a file's hash, so that each costs its limit once


def read_text(source: Path | EncodedFile | str) -> Text:
    """Return the text with its encoding, line ends and Unicode form normalised."""
    if isinstance(source, str):
        return _normalised(Document([source]), "The text")
    path, given = (source, None) if isinstance(source, Path) else source
    check_file(path, MAX_BYTES)
    if path.stat().st_size < _KEPT_FROM and path.suffix.lower() not in DOCUMENT_SUFFIXES:
        return _read(path, given)
    return _documents.get((path.absolute(), file_stamp(path), given), lambda: _read(path, given))


def _read(path: Path, encoding: str | None) -> Text:
    suffix = path.suffix.lower()
    data = read_file(path, MAX_HTML_BYTES if suffix in HTML_SUFFIXES else MAX_BYTES)
    try:
        if suffix == ".pdf":
            document = _read_capped(read_pdf, data)
        elif suffix == ".docx":
            document = _read_capped(read_word, data)
        elif suffix in HTML_SUFFIXES:
            document = _read_capped(read_html, data, encoding)
        elif suffix in MARKUP_SUFFIXES:
            document = without_embedded_files(read_plain(data, encoding))
        else:
            document = read_plain(data, encoding)
    except (ItemError, TableError) as error:
        raise ItemError(f"{path}: {error}.") from None
    return _normalised(document, str(path))


def _limits(reader: Callable[..., Document], size: int) -> Limits:
    """Return several times what an honest file of `size` bytes needs."""
    least, per_megabyte = _SECONDS[reader]
    seconds = min(least + per_megabyte * size / 2**20, _MOST_SECONDS)
    return Limits(seconds, memory=2**31 + 32 * min(size, MAX_HTML_BYTES))


def _read_capped(reader: Callable[..., Document], data: bytes, *options: object) -> Document:
    key = hashlib.sha256(data).digest()
    if key not in _over_limit:
        try:
            document = call_capped(reader, data, *options, limits=_limits(reader, len(data)))
            if sum(map(len, document.pages)) > MAX_BYTES:
                raise OverLimit(f"its text is over the limit of {MAX_BYTES >> 20} MiB")
            return document
        except OverLimit as error:
            _over_limit[key] = f"{error}; split it, or save its text as a .txt file"
    raise ItemError(_over_limit[key])


def _normalised(document: Document, name: str) -> Text:
    pages = [normalize("NFC", page.replace("\r\n", "\n").strip()) for page in document.pages]
    text = _PAGE_BREAK.join(filter(None, pages))
    if not text:
        raise ItemError(f"{name}: it is empty.")
    if not document.paged:
        return Text(text, document.note, unread=document.unread)
    # A blank page starts where the next one does.
    lengths = (len(page) + len(_PAGE_BREAK) if page else 0 for page in pages[:-1])
    starts = tuple(min(start, len(text)) for start in accumulate(lengths, initial=0))
    return Text(text, document.note, starts, document.unread)

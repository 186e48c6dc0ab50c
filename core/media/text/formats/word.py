"""Word's .docx files, which are archives of XML parts (ECMA-376)."""

import io
import posixpath
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Any
from urllib.parse import unquote

from ....errors import ItemError, TableError
from .document import LOWERED, RAISED, STRUCK, Document, fingerprint, joined
from .html import read_html
from .plain import read_plain
from .word_equations import CONSTRUCTS, linear
from .word_styles import Styles, attribute, name_of

MAX_UNPACKED = 2**26  # of the parts that hold text; their tree takes ten times as much memory
_TEXT_PARTS = (r"word/document\d*\.xml", r"word/footnotes\d*\.xml", r"word/endnotes\d*\.xml")
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
_DAMAGED = "it is damaged, or not a Word document; save it again as .docx"
# Tracked deletions, and the second copy of a text box that is there for older programs.
_NOT_TEXT = ("del", "moveFrom", "pPr", "rPr", "Fallback", "rt")
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_SHIFTS = {"superscript": RAISED, "subscript": LOWERED}
# A body of only these elements shows its text and nothing more.
_PLAIN = frozenset(
    """document body p r t br tab pPr rPr pStyle sz szCs rFonts lang noProof jc
    spacing ind keepNext keepLines widowControl sectPr pgSz pgMar cols docGrid proofErr
    bookmarkStart bookmarkEnd lastRenderedPageBreak""".split()  # noqa: SIM905
)
# What changes whenever a file is saved, and shows nowhere.
_BOOKKEEPING = re.compile(r"docProps/|\[Content_Types|word/(settings|webSettings|fontTable)\.xml")
_EDITED = re.compile(r"word/(document|footnotes|endnotes|header|footer)\d*\.xml")
_EDIT_IDS = re.compile(rb' \w+:(rsid\w*|paraId|textId)="\w*"')


def read_word(data: bytes, room: int = MAX_UNPACKED) -> Document:
    """Return the body and then the notes, without page headers, footers and comments."""
    from lxml import etree

    if data.startswith(_COMPOUND_FILE):
        if "EncryptedPackage".encode("utf-16-le") in data:
            raise ItemError("it is encrypted; save a copy without a password")
        raise ItemError("it is in Word's old .doc format; save it as .docx")
    try:
        document = _Reader(data, room).document()
    except (zipfile.BadZipFile, zlib.error, etree.LxmlError, EOFError, RuntimeError, ValueError):
        raise ItemError(_DAMAGED) from None
    if document.pages[0]:
        return document
    if document.note:
        raise ItemError("its text is in an embedded part that cannot be read; save it from Word")
    raise ItemError("it has no text; if it holds scans, add their text by recognition (OCR)")


def _parsed(part: bytes) -> Any:
    """Return the root of an XML part. A missing part counts as empty."""
    from lxml import etree

    parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True)
    return etree.fromstring(part or b"<missing/>", parser)


@lru_cache(4)
def _styles(part: bytes) -> Styles:
    """Parse the styles, which one template's documents share and which often outweigh the text."""
    return Styles(_parsed(part))


class _Reader:
    """Reads one archive, and unpacks no more than `room` bytes of its text."""

    def __init__(self, data: bytes, room: int) -> None:
        self._data, self._room = data, room
        self._archive = zipfile.ZipFile(io.BytesIO(data))
        self._names = self._archive.namelist()
        self._styles = _styles(self._bytes(next(iter(self._named(r"word/styles\d*\.xml")), "")))
        self._targets: dict[str, str] = {}
        self._unseen_notes: set[tuple[str, str | None]] = set()
        self._is_plain = True
        self._note = ""

    def document(self) -> Document:
        parts = [name for pattern in _TEXT_PARTS for name in self._named(pattern)]
        if not parts:
            raise ItemError(_DAMAGED)
        paragraphs: list[str] = []
        for part in parts:
            root = self._tree(part)
            if name_of(root) == "document":
                self._is_plain &= all(name_of(element) in _PLAIN for element in root.iter())
            links = self._tree(f"word/_rels/{posixpath.basename(part)}.rels")
            self._targets = {link.get("Id"): unquote(link.get("Target", "")) for link in links}
            paragraphs += self._paragraphs(root)
        unread = "" if self._is_plain else self._fingerprint()
        return Document([joined(paragraphs)], note=self._note, unread=unread)

    def _named(self, pattern: str) -> list[str]:
        return [name for name in self._names if re.fullmatch(pattern, name)]

    def _bytes(self, name: str) -> bytes:
        if name not in self._names:
            return b""
        self._room -= self._archive.getinfo(name).file_size
        if self._room < 0:
            limit = MAX_UNPACKED >> 20
            raise ItemError(f"its text unpacks to over the limit of {limit} MiB; split it")
        return self._archive.read(name)

    def _tree(self, name: str) -> Any:
        return _parsed(self._bytes(name))

    def _linked(self, element: Any, link: str) -> str:
        target = self._targets.get(attribute(element, link) or "", "")
        return posixpath.normpath(posixpath.join("/word", target)).lstrip("/")

    def _fingerprint(self) -> str:
        try:
            return fingerprint(self._contents())
        except (zipfile.BadZipFile, zlib.error):  # a damaged picture does not spoil the text
            return fingerprint([self._data])

    def _contents(self) -> Iterator[bytes]:
        for name in sorted(self._names):
            if not _BOOKKEEPING.match(name) and not name.endswith("/"):
                yield name.encode()
                content = self._archive.read(name)
                yield _EDIT_IDS.sub(b"", content) if _EDITED.fullmatch(name) else content

    def _paragraphs(self, parent: Any) -> Iterator[str]:
        """Yield the paragraphs. A table's row is one, and a text box follows its own paragraph."""
        drop_cap = ""
        for element in parent.iterchildren("{*}*"):
            name = name_of(element)
            if name == "p":
                boxes: list[Any] = []
                text = drop_cap + self._text(element, self._styles.of_paragraph(element), boxes)
                frame = element.find("{*}pPr/{*}framePr")
                drop_cap = text if attribute(frame, "dropCap") in ("drop", "margin") else ""
                if not drop_cap:
                    yield text.strip()
                for box in boxes:
                    yield from self._paragraphs(box)
            elif name == "tr":
                cells = ("\n".join(filter(None, self._paragraphs(cell))) for cell in element)
                yield "\t".join(filter(None, cells))
            elif name == "altChunk":
                yield self._embedded(self._linked(element, "id"))
            elif name in ("footnote", "endnote"):
                if (name, attribute(element, "id")) not in self._unseen_notes:
                    yield from self._paragraphs(element)
            elif name not in _NOT_TEXT:
                yield from self._paragraphs(element)
        yield drop_cap

    def _text(self, parent: Any, style: dict[str, str], boxes: list[Any]) -> str:
        """Return a paragraph's own text, and add its text boxes and diagrams to `boxes`."""
        texts = []
        for element in parent.iterchildren("{*}*"):
            name = name_of(element)
            if name == "t":
                texts.append(element.text or "")
            elif name == "r":
                texts.append(self._run(element, style, boxes))
            elif name in _NOT_TEXT:
                if name in ("del", "moveFrom"):
                    self._leave_out(element)
            elif name == "txbxContent":
                boxes.append(element)
            elif name == "ddList":
                texts.append(_chosen(element))
            elif name == "relIds":
                boxes.append(self._tree(self._linked(element, "dm")))
            elif name in _CHARACTERS:
                texts.append(_CHARACTERS[name])
            elif name in CONSTRUCTS:
                texts.append(linear(element, lambda part: self._text(part, style, boxes)))
            else:
                texts.append(self._text(element, style, boxes))
        return "".join(texts)

    def _run(self, run: Any, inherited: dict[str, str], boxes: list[Any]) -> str:
        style = self._styles.of_run(run, inherited)
        if any(style.values()):
            self._is_plain = False
        if style.get("vanish"):
            self._leave_out(run)
            return ""
        text = self._text(run, inherited, boxes)
        if shift := _SHIFTS.get(style.get("vertAlign", "")):
            text = text.join(shift)
        return text.join(STRUCK) if style.get("strike") or style.get("dstrike") else text

    def _leave_out(self, element: Any) -> None:
        """Record the notes that this hidden element refers to, so that they are hidden too."""
        for mark in element.iter("{*}footnoteReference", "{*}endnoteReference"):
            self._unseen_notes.add((name_of(mark).removesuffix("Reference"), attribute(mark, "id")))

    def _embedded(self, name: str) -> str:
        """Return the text of a file that Word shows in place, as report generators embed them."""
        data = self._bytes(name)
        with suppress(ItemError, TableError):
            if data.startswith(b"PK"):
                return read_word(data, self._room).pages[0]
            if re.search(rb"(?im)^MIME-Version:", data[:1000]):
                return _archived_page(data)
            if name.lower().endswith(".txt"):
                return read_plain(data, None).pages[0]
            if re.search(r"\.x?html?$", name.lower()) or re.match(
                rb"\W*<(!doctype h|html)", data[:99].lower()
            ):
                return read_html(data, None).pages[0]
        self._note = "Some embedded parts are not read until the file is saved from Word."
        return ""


def _chosen(choices: Any) -> str:
    """Return the entry that a form's drop-down list shows."""
    entries = choices.iterfind("{*}listEntry")
    by_number = {str(number): attribute(entry) for number, entry in enumerate(entries)}
    return by_number.get(attribute(choices.find("{*}result")) or "0") or ""


def _archived_page(data: bytes) -> str:
    """Return the text of a web page in MHTML."""
    from email import message_from_bytes

    for part in message_from_bytes(data).walk():
        content = part.get_payload(decode=True)
        if part.get_content_type() == "text/html" and isinstance(content, bytes):
            return read_html(content, part.get_content_charset()).pages[0]
    raise ItemError("it holds no page")

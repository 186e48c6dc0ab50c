"""Word's .docx files, which are archives of XML parts (ECMA-376)."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from typing import Any

from ....errors import ItemError
from .document import Document, joined

MAX_UNPACKED = 2**26  # of the parts that hold text; their tree takes ten times as much memory
_TEXT_PARTS = (r"word/document\d*\.xml", r"word/footnotes\d*\.xml", r"word/endnotes\d*\.xml")
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
_DAMAGED = "it is damaged, or not a Word document; save it again as .docx"
# Tracked deletions, tab stops, and the second copy of a text box that is there for older programs.
_NOT_TEXT = ("del", "moveFrom", "pPr", "Fallback", "rt")
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}


def read_word(data: bytes) -> Document:
    """Return the body and then the notes, without page headers, footers and comments."""
    from lxml import etree

    if data.startswith(_COMPOUND_FILE):
        if "EncryptedPackage".encode("utf-16-le") in data:
            raise ItemError("it is encrypted; save a copy without a password")
        raise ItemError("it is in Word's old .doc format; save it as .docx")
    parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True)
    paragraphs: list[str] = []
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            for part in _text_parts(archive):
                with archive.open(part) as file:
                    paragraphs += _paragraphs(_shown(etree.parse(file, parser).getroot()))
    except (zipfile.BadZipFile, zlib.error, etree.LxmlError, EOFError, RuntimeError, ValueError):
        raise ItemError(_DAMAGED) from None
    if not (text := joined(paragraphs)):
        raise ItemError("it has no text; if it holds scans, add their text by recognition (OCR)")
    return Document([text])


def _text_parts(archive: zipfile.ZipFile) -> list[zipfile.ZipInfo]:
    found = archive.infolist()
    parts = [part for name in _TEXT_PARTS for part in found if re.fullmatch(name, part.filename)]
    # Word only deflates, and only then does `zipfile` stop unpacking at the size that is stated.
    if not parts or any(part.compress_type > zipfile.ZIP_DEFLATED for part in parts):
        raise ItemError(_DAMAGED)
    if sum(part.file_size for part in parts) > MAX_UNPACKED:
        raise ItemError(f"its text unpacks to over the limit of {MAX_UNPACKED >> 20} MiB; split it")
    return parts


def _shown(root: Any) -> Any:
    """Remove from the tree what Word does not show once all changes are accepted."""
    from lxml import etree

    etree.strip_elements(root, *(f"{{*}}{name}" for name in _NOT_TEXT))
    for mark in root.findall(".//{*}r/{*}rPr/{*}vanish"):
        if not {"0", "false", "off"} & set(mark.values()):
            mark.getparent().getparent().clear()
    return root


def _paragraphs(parent: Any) -> Iterator[str]:
    """A table's row is one paragraph, and a text box follows the paragraph that holds it."""
    for element in parent.iterchildren("{*}*"):
        name = _name(element)
        if name == "p":
            boxes: list[Any] = []
            yield "".join(_characters(element, boxes)).strip()
            for box in boxes:
                yield from _paragraphs(box)
        elif name == "tr":
            cells = ("\n".join(filter(None, _paragraphs(cell))) for cell in element)
            yield "\t".join(filter(None, cells))
        else:
            yield from _paragraphs(element)


def _characters(parent: Any, boxes: list[Any]) -> Iterator[str]:
    """Yield a paragraph's own text, and add its text boxes to `boxes`."""
    for element in parent.iterchildren("{*}*"):
        name = _name(element)
        if name == "t":
            yield element.text or ""
        elif name == "txbxContent":
            boxes.append(element)
        elif name in _CHARACTERS:
            yield _CHARACTERS[name]
        else:
            yield from _characters(element, boxes)


def _name(element: Any) -> str:
    """Return the tag without its namespace, which differs in strict documents."""
    return str(element.tag.rpartition("}")[2])

"""PDF files, through PDFium. It is not thread-safe, so a process reads one file at a time."""

import re
from contextlib import closing
from typing import Any, NamedTuple

from ....errors import ItemError
from .document import Document, fingerprint, joined
from .pdf_forms import page_with_fields, undrawn
from .pdf_lines import Line, read_lines, upright_characters
from .pdf_paragraphs import page_texts, running_lines
from .pdf_prose import is_only_prose

MAX_PAGES = 10_000
_STAMP_LETTERS = 40  # a scan may carry this much text, as a page number or the scanner's name
_STAMP_LINES = 4  # and this many more lines, in its margins or repeated on nearby pages
_MARGIN = 0.12  # of the page's width or height
_MOSTLY = 0.8  # a document with a larger share of illegible letters is refused
# What changes whenever a file is saved, and shows nowhere: its dates, makers, ids and offsets.
_BOOKKEEPING = re.compile(
    rb"/(?:CreationDate|ModDate|Producer|Creator|Author|Title|Subject|Keywords)"
    rb"\s*(?:\((?:\\.|[^()\\]|\([^()]*\))*+\)|<[\dA-Fa-f]*>)\s*"
    rb"|/ID\s*\[\s*<\w*>\s*<\w*>\s*\]|\nxref[\s\dfn]+|\nstartxref\s+\d+"
)


class _Page(NamedTuple):
    """`lines` are the legible ones. `is_picture` means that pictures may be all that it shows."""

    lines: list[Line]
    illegible_letters: int
    is_picture: bool
    margins: list[Line]
    is_only_prose: bool


def read_pdf(data: bytes) -> Document:
    import pypdfium2 as pdfium

    try:
        with closing(pdfium.PdfDocument(data)) as pdf:
            pdf.init_forms()
            if len(pdf) > MAX_PAGES:
                raise ItemError(
                    f"it has {len(pdf):,} pages, over the limit of {MAX_PAGES:,}; split it"
                )
            is_plain = not pdf.get_formtype() and not pdf.count_attachments()
            pages = []
            for number in range(len(pdf)):
                pages.append(_read_page(pdf, number, may_be_plain=is_plain))
                is_plain = pages[-1].is_only_prose
    except pdfium.PdfiumError as error:
        raise ItemError(_cause(data, error.err_code)) from None
    note = _check_text(pages)
    texts = [joined([text]) for text in page_texts([page.lines for page in pages])]
    unread = "" if is_plain else fingerprint([_BOOKKEEPING.sub(b"", data)])
    return Document(texts, paged=True, note=note, unread=unread)


def _check_text(pages: list[_Page]) -> str:
    """Refuse a document whose text cannot be had, and return a note if only a part cannot."""
    illegible = sum(page.illegible_letters for page in pages)
    legible = sum(_letters(page.lines) for page in pages)
    if illegible > _MOSTLY * (illegible + legible):
        raise ItemError(
            "its fonts do not say which letters they show; add its text by recognition (OCR)"
        )
    running = running_lines([page.lines for page in pages])
    scans = [_is_scan(page, running) for page in pages]
    if not any(page.lines for page, is_scan in zip(pages, scans) if not is_scan):
        kind = "is a scan without text" if any(scans) else "has only drawings or blank pages"
        raise ItemError(f"it {kind}; add its text by recognition (OCR)")
    notes = []
    if any(scans):
        notes.append("Some pages are scans or pictures, which are not read without OCR.")
    if illegible:
        notes.append("Some fonts do not say which letters they show, and are not read without OCR.")
    return " ".join(notes)


def _cause(data: bytes, code: int | None) -> str:
    from pypdfium2 import raw

    if code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
        return "it is encrypted; save a copy without a password"
    if b"%PDF" not in data[:1024]:
        return "it is not a PDF, despite its name; download or save it again"
    return "it is a damaged or incomplete PDF; download or save it again"


def _read_page(pdf: Any, number: int, *, may_be_plain: bool) -> _Page:
    page, values = page_with_fields(pdf, number)
    with closing(page), closing(upright_characters(page)) as characters:
        lines, illegible = read_lines(characters, page.get_rotation())
        lines += undrawn(values, lines)
        left, bottom, right, top = page.get_bbox()
        margins = [
            line
            for line in lines
            if not _MARGIN < (line.x - left) / (right - left or 1) < 1 - _MARGIN
            or not _MARGIN < (line.y - bottom) / (top - bottom or 1) < 1 - _MARGIN
        ]
        is_short = len(lines) <= _STAMP_LINES or _letters(lines) <= _STAMP_LETTERS
        return _Page(
            lines=lines,
            illegible_letters=illegible,
            is_picture=is_short and _is_picture(page, has_text=bool(lines)),
            margins=margins,
            is_only_prose=may_be_plain and is_only_prose(page, characters),
        )


def _letters(lines: list[Line]) -> int:
    return sum(len(line.text) for line in lines)


def _is_scan(page: _Page, running: set[tuple[str, int]]) -> bool:
    if not page.is_picture:
        return False
    own = [line for line in page.lines if line not in page.margins and line.pattern not in running]
    return _letters(own) <= _STAMP_LETTERS


def _is_picture(page: Any, *, has_text: bool) -> bool:
    from pypdfium2 import raw

    boxes = [image.get_bounds() for image in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE])]
    if not has_text:
        return bool(boxes)
    covered = sum((right - left) * (top - bottom) for left, bottom, right, top in boxes)
    return covered > page.get_width() * page.get_height() / 2

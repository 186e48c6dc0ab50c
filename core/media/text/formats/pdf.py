"""PDF files, through PDFium, which gives lines and leaves paragraphs to be found."""

import re
import threading
from contextlib import closing
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from ....errors import ItemError
from .document import Document, joined

MAX_PAGES = 10_000
_PDFIUM = threading.Lock()  # it is not thread-safe, even across documents
_HYPHEN = "\ufffe"  # what PDFium puts for a hyphen and the line's end after it
_STAMP_LETTERS = 40  # a scan may carry this much text, as a page number or the scanner's name
_PARAGRAPH_SPACING = 1.15  # times the usual line spacing; less would split at tall formulas
_SHORT_LINE = 0.75  # of a full line's letters; more would split ragged text at its wraps
_SENTENCE_END = re.compile(r"[.!?:。！？][\"'”’)]?$")  # noqa: RUF001
_UNSPACED = re.compile(r"[\u0e00-\u0eff\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]{2}")


class _Line(NamedTuple):
    text: str
    baseline: float


def read_pdf(data: bytes) -> Document:
    import pypdfium2 as pdfium

    with _PDFIUM:
        try:
            with closing(pdfium.PdfDocument(data)) as pdf:
                if len(pdf) > MAX_PAGES:
                    raise ItemError(
                        f"it has {len(pdf):,} pages, over the limit of {MAX_PAGES:,}; split it"
                    )
                pages = [_read_page(page) for page in pdf]
        except pdfium.PdfiumError as error:
            raise ItemError(_cause(data, error.err_code)) from None
    has_scans = any(is_scan for _, is_scan in pages)
    if not any(text for text, is_scan in pages if not is_scan):
        kind = "is a scan without text" if has_scans else "has only drawings or blank pages"
        raise ItemError(f"it {kind}; add its text by recognition (OCR)")
    texts = _without_hyphenation([text for text, _ in pages])
    note = "Some pages are scans or pictures, which are not read without OCR." if has_scans else ""
    return Document([joined([text]) for text in texts], paged=True, note=note)


def _cause(data: bytes, code: int | None) -> str:
    from pypdfium2 import raw

    if code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
        return "it is encrypted; save a copy without a password"
    if b"%PDF" not in data[:1024]:
        return "it is not a PDF, despite its name; download or save it again"
    return "it is a damaged or incomplete PDF; download or save it again"


def _read_page(page: Any) -> tuple[str, bool]:
    """Return the page's text, and whether the page is a scan."""
    with closing(page), closing(page.get_textpage()) as characters:
        text = _paragraphs(_lines(characters))
        return text, len(text) <= _STAMP_LETTERS and _is_scan(page, bool(text))


def _is_scan(page: Any, has_text: bool) -> bool:
    from pypdfium2 import raw

    boxes = [image.get_bounds() for image in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE])]
    if not has_text:
        return bool(boxes)
    covered = sum((right - left) * (top - bottom) for left, bottom, right, top in boxes)
    return covered > page.get_width() * page.get_height() / 2


def _lines(characters: Any) -> list[_Line]:
    from ctypes import c_double

    from pypdfium2 import raw

    lines = []
    start = 0  # in UTF-16 units, as PDFium counts
    x, y = c_double(), c_double()
    for line in re.split(f"(?<=[\n{_HYPHEN}])", characters.get_text_range(errors="replace")):
        length = len(line.encode("utf-16-le")) // 2
        if text := line.strip():
            # A line's first letter is often a bullet or a footnote's raised mark.
            middle = raw.FPDFText_GetCharIndexFromTextIndex(characters, start + len(text) // 2)
            raw.FPDFText_GetCharOrigin(characters, middle, x, y)
            lines.append(_Line(text, y.value))
        start += length
    return lines


def _paragraphs(lines: list[_Line]) -> str:
    """Return the lines with wraps undone, and a blank line wherever a paragraph ends."""
    if not lines:
        return ""
    spacings = [line.baseline - following.baseline for line, following in pairwise(lines)]
    # Raised and lowered letters come as lines too, a few points from their neighbours.
    usual_spacing = np.quantile([each for each in spacings if each > 6] or [12], 0.25)
    full_length = np.quantile([len(line.text) for line in lines], 0.75)
    parts = [lines[0].text]
    for (line, following), spacing in zip(pairwise(lines), spacings):
        is_short = len(line.text) < _SHORT_LINE * full_length
        if line.text.endswith((_HYPHEN, "\xad")):
            separator = ""
        elif spacing > _PARAGRAPH_SPACING * usual_spacing:
            separator = "\n\n"
        elif is_short:
            separator = "\n\n" if _SENTENCE_END.search(line.text) else "\n"
        elif _UNSPACED.match(line.text[-1] + following.text) or re.match(r"\w-", line.text[-2:]):
            separator = ""
        else:
            separator = " "
        parts += [separator, following.text]
    return "".join(parts)


def _without_hyphenation(pages: list[str]) -> list[str]:
    """Join the words that a line's or a page's end splits. Compounds keep their hyphen."""
    pages = list(pages)
    for number in range(1, len(pages)):
        rest = re.match(r"(\S+)\s*", pages[number])
        if rest and rest[1][0].islower() and re.fullmatch(r"[^\W\d]-", pages[number - 1][-2:]):
            pages[number - 1] = pages[number - 1][:-1] + _HYPHEN + rest[1]
            pages[number] = pages[number][rest.end() :]
    compounds = set(re.findall(r"\b(?=(\w+-\w+))", " ".join(pages).casefold()))

    def whole_start(split: re.Match[str]) -> str:
        start, end = split.groups()
        is_one_word = end.islower() or (start.isupper() and end.isalpha() and end.isupper())
        return (
            start if is_one_word and f"{start}-{end}".casefold() not in compounds else f"{start}-"
        )

    return [re.sub(rf"\b(\w+){_HYPHEN}(?=(\w*))", whole_start, page) for page in pages]

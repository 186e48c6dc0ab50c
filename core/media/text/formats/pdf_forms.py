"""What was typed into the fields of a PDF's page, or onto it."""

import ctypes
from typing import Any

from .pdf_lines import Line

_APART = 100  # points between the lines that are added, which makes each a paragraph


def page_with_fields(pdf: Any, number: int) -> tuple[Any, list[str]]:
    """Return the page with its fields drawn among its text, and the values that they show."""
    from pypdfium2 import raw

    page = pdf[number]
    values = []
    for place in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, place)
        kind = raw.FPDFAnnot_GetSubtype(annotation)
        hiding = raw.FPDF_ANNOT_FLAG_NOVIEW | raw.FPDF_ANNOT_FLAG_HIDDEN
        if raw.FPDFAnnot_GetFlags(annotation) & hiding:
            raw.FPDFAnnot_SetFlags(annotation, raw.FPDF_ANNOT_FLAG_HIDDEN)
        elif kind == raw.FPDF_ANNOT_FREETEXT:
            values.append(_string(annotation, b"Contents"))
        elif kind == raw.FPDF_ANNOT_WIDGET:
            values.append(_typed(annotation))
        raw.FPDFPage_CloseAnnot(annotation)
    if not values:
        return page, []
    raw.FPDFPage_Flatten(page, raw.FLAT_NORMALDISPLAY)
    page.close()
    return pdf[number], values


def undrawn(values: list[str], lines: list[Line]) -> list[Line]:
    """Return a line for each value that the `lines` lack. Some files leave drawing to viewers."""
    drawn = " ".join(word for line in lines for word in line.text.split())
    missing = [text for value in values if (text := " ".join(value.split())) not in drawn]
    return [Line(text, 0, 0, -_APART * place) for place, text in enumerate(missing, 1)]


def _typed(field: Any) -> str:
    """Return the value of a text field, unless it is a password."""
    from pypdfium2 import raw

    flags = ctypes.c_float()
    raw.FPDFAnnot_GetNumberValue(field, b"Ff", flags)
    is_password = int(flags.value) & raw.FPDF_FORMFLAG_TEXT_PASSWORD
    return _string(field, b"V") if _string(field, b"FT") == "Tx" and not is_password else ""


def _string(annotation: Any, key: bytes) -> str:
    from pypdfium2 import raw

    size = raw.FPDFAnnot_GetStringValue(annotation, key, None, 0)
    letters = (raw.FPDF_WCHAR * (size // 2))()
    raw.FPDFAnnot_GetStringValue(annotation, key, letters, size)
    return bytes(letters).decode("utf-16-le", errors="replace").rstrip("\0")

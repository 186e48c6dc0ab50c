"""Whether a page of a PDF shows nothing that its text leaves out."""

from ctypes import addressof, c_double, c_float, c_uint
from typing import Any

_GAP = 3  # times the font's size: a longer step or indent may lead to a table's cell
_LINE = 0.8  # the same: baselines that are nearer belong to raised or lowered letters


def is_only_prose(page: Any, characters: Any) -> bool:
    """Return whether the page has only black lines in one font, which run from its left margin.

    A drawing may be a stroke through a word, and a place on the page may be a table's column.
    """
    from pypdfium2 import raw

    if raw.FPDFPage_GetAnnotCount(page):
        return False
    fonts, sizes = set(), []
    for drawn in page.get_objects(max_depth=1):
        if drawn.type != raw.FPDF_PAGEOBJ_TEXT or not _is_black_and_upright(drawn):
            return False
        fonts.add(addressof(raw.FPDFTextObj_GetFont(drawn).contents))
        size = c_float()
        raw.FPDFTextObj_GetFontSize(drawn, size)
        sizes.append(size.value * drawn.get_matrix().d)
    return not sizes or (len(fonts) == 1 and _runs_on(characters, min(sizes)))


def _is_black_and_upright(text: Any) -> bool:
    from pypdfium2 import raw

    colour = [c_uint() for _ in range(4)]
    raw.FPDFPageObj_GetFillColor(text, *colour)
    is_black = [part.value for part in colour] == [0, 0, 0, 255]
    is_filled = raw.FPDFTextObj_GetTextRenderMode(text) == raw.FPDF_TEXTRENDERMODE_FILL
    matrix = text.get_matrix()
    return is_black and is_filled and not (matrix.b or matrix.c) and min(matrix.a, matrix.d) > 0


def _runs_on(characters: Any, size: float) -> bool:
    """Return whether each letter is known, and follows the last one or starts a line."""
    from pypdfium2 import raw

    handle, x, y = characters.raw, c_double(), c_double()
    starts = []
    last_x = last_y = float("inf")
    for place in range(characters.count_chars()):
        if raw.FPDFText_HasUnicodeMapError(handle, place):
            return False
        if raw.FPDFText_GetUnicode(handle, place) in (10, 13, 32):
            continue
        raw.FPDFText_GetCharOrigin(handle, place, x, y)
        if last_y - y.value > _LINE * size:
            starts.append(x.value)
        elif abs(last_y - y.value) > 0.1 or abs(x.value - last_x) > _GAP * size:
            return False
        last_x, last_y = x.value, y.value
    return bool(starts) and max(starts) - min(starts) < _GAP * size

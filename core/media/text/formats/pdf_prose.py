"""Whether a page of a PDF shows nothing that its text leaves out."""

from ctypes import addressof, c_float, c_uint
from itertools import pairwise
from math import inf
from typing import Any

from .pdf_lines import letter_origin

_GAP = 3  # times the font's size: a longer step or indent may lead to a table's cell
_LINE = 0.8  # the same: baselines that are nearer belong to raised or lowered letters
_STRIDE = 8  # letters between those whose places are compared; fewer would slow all reading


def is_only_prose(page: Any, characters: Any) -> bool:
    """Return whether the page has only black lines in one font, which run from its left margin.

    A drawing may be a stroke through a word, and a place on the page may be a table's column.
    """
    from pypdfium2 import raw

    if raw.FPDFPage_GetAnnotCount(page):
        return False
    fonts = set()
    sizes = []
    stretches = []
    for drawn in page.get_objects(max_depth=1):
        if drawn.type != raw.FPDF_PAGEOBJ_TEXT or not _is_black(drawn):
            return False
        matrix = drawn.get_matrix()
        size = c_float()
        if matrix.b or matrix.c or min(matrix.a, matrix.d) <= 0:
            return False
        raw.FPDFTextObj_GetFontSize(drawn, size)
        sizes.append(size.value * matrix.d)
        fonts.add(addressof(raw.FPDFTextObj_GetFont(drawn).contents))
        left, _, right, _ = drawn.get_bounds()
        stretches.append((round(matrix.f, 1), left, right))
    if not stretches:
        return True
    return (
        len(fonts) == 1 and _are_lines(stretches, min(sizes)) and _runs_on(characters, min(sizes))
    )


def _is_black(text: Any) -> bool:
    from pypdfium2 import raw

    colour = [c_uint() for _ in range(4)]
    raw.FPDFPageObj_GetFillColor(text, *colour)
    is_black = [part.value for part in colour] == [0, 0, 0, 255]
    is_filled = raw.FPDFTextObj_GetTextRenderMode(text) == raw.FPDF_TEXTRENDERMODE_FILL
    return is_black and is_filled


def _are_lines(stretches: list[tuple[float, float, float]], size: float) -> bool:
    """Return whether each (baseline, left, right) follows another, or starts a line of its own."""
    margin = min(left for _, left, _ in stretches)
    for (below, _, end), (baseline, left, _) in pairwise([(-inf, 0, 0), *sorted(stretches)]):
        if 0 < baseline - below < _LINE * size:
            return False
        if left - (end if baseline == below else margin) > _GAP * size:
            return False
    return True


def _runs_on(characters: Any, size: float) -> bool:
    """Return whether the letters are known, and leap nowhere, as in a table that TeX has set."""
    from pypdfium2 import raw

    last_x = inf
    for place in range(0, characters.count_chars(), _STRIDE):
        x, _ = letter_origin(characters, place)
        is_leap = x - last_x > (_STRIDE + 1) * size
        if is_leap or raw.FPDFText_HasUnicodeMapError(characters, place):
            return False
        last_x = x
    return True

"""The type of figures: its fonts and sizes, and how much room a text takes."""

import logging
import textwrap
from functools import cache, lru_cache
from string import ascii_lowercase

from ..tokens import FONT_FILES, TYPE, TYPEFACE

BODY = 7.0  # in points: journals ask for 5 to 8
SMALL = BODY * TYPE["small"] / TYPE["body"]
LARGE = BODY * TYPE["large"] / TYPE["body"]
LINE = 1.3 * BODY / 72  # in inches

# For glyphs that the typeface lacks. The first comes with matplotlib; the others have CJK.
_FALLBACKS = (
    "DejaVu Sans",
    "Noto Sans CJK JP",
    "Microsoft YaHei",
    "Malgun Gothic",
    "Arial Unicode MS",
)


@cache
def families() -> list[str]:
    """Return the typeface and the fallbacks that are installed, once matplotlib knows them."""
    from matplotlib.font_manager import fontManager

    for path in FONT_FILES:
        fontManager.addfont(path)
    # The fallbacks have no semibold, and their bold will do.
    log = logging.getLogger("matplotlib.font_manager")
    log.addFilter(lambda record: "Failed to find font weight" not in record.getMessage())
    installed = fontManager.get_font_names()
    return [TYPEFACE, *(name for name in _FALLBACKS if name in installed), "sans-serif"]


@lru_cache(4096)
def text_width(text: str, size: float = BODY) -> float:
    """Return the width of the longest line, in inches."""
    from matplotlib.font_manager import FontProperties
    from matplotlib.textpath import text_to_path

    font = FontProperties(family=families(), size=size)
    measure = text_to_path.get_text_width_height_descent
    return max(float(measure(line, font, False)[0]) for line in text.split("\n")) / 72


def wrapped(line: str, width: float, size: float = BODY) -> list[str]:
    """Return `line` broken into lines of at most `width` inches."""
    if text_width(line, size) <= width:
        return [line]
    letters = max(4, int(len(line) * width / text_width(line, size)) + 1)
    while True:
        lines = textwrap.wrap(line.replace(" ± ", "\N{NBSP}±\N{NBSP}"), letters)
        if letters <= 4 or all(text_width(each, size) <= width for each in lines):
            return lines
        letters -= 1


def panel_letter(place: int) -> str:
    """Return a to z for the first panels, and then aa, ab and so on."""
    rounds, rest = divmod(place, len(ascii_lowercase))
    return (panel_letter(rounds - 1) if rounds else "") + ascii_lowercase[rest]

"""A text without the choices of layout that cannot change its meaning."""

import re
from itertools import pairwise

_INVISIBLE = str.maketrans({"\ufeff": "", "\xad": "", "\r": "\n"})
_TYPOGRAPHY = str.maketrans(
    {"\xa0": " ", "\u202f": " ", "\u2018": "'", "\u2019": "'", "\u201c": '"', "\u201d": '"'}
    | {"\ufb00": "ff", "\ufb01": "fi", "\ufb02": "fl", "\ufb03": "ffi", "\ufb04": "ffl"}
)
# Indentation, columns, list items, or the signs of code and its comments.
_LAID_OUT = re.compile(r"^ |^[-*+>%] |\t|   |[{}=#|\\`_]|//|--|\w\(", re.MULTILINE)
_WRAPPED = 25  # characters: a shorter line was ended on purpose, as in a list or an address


def without_layout(text: str) -> str:
    """Return the text with its prose unwrapped, and with plain spaces, quotes and ligatures.

    Code, lists and tables keep their lines and spacing. Letter case always stays.
    """
    lines = (line.rstrip(" ") for line in text.translate(_INVISIBLE).split("\n"))
    paragraphs = re.split(r"\n{2,}", "\n".join(lines))
    return "\n\n".join(part if _LAID_OUT.search(part) else _unwrapped(part) for part in paragraphs)


def _unwrapped(paragraph: str) -> str:
    lines = paragraph.translate(_TYPOGRAPHY).split("\n")
    parts = [lines[0]]
    for line, following in pairwise(lines):
        is_full = len(line) + len(following.partition(" ")[0]) >= _WRAPPED
        parts_numbers = line[-1:].isdigit() and following[:1].isdigit()
        parts += [" " if is_full and not parts_numbers else "\n", following]
    return re.sub(" {2,}", " ", "".join(parts))

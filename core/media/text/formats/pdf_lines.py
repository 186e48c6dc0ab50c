"""The lines of a PDF's page, with the letters as a person reads them."""

import math
import re
from bisect import bisect
from collections import Counter
from ctypes import c_double
from itertools import islice, pairwise
from typing import Any, NamedTuple

from .document import LOWERED, RAISED
from .pdf_columns import GUTTER, Cell, down_the_columns

HYPHEN = "\ufffe"  # what PDFium puts for a hyphen and the line's end after it
_SAMPLE = 25  # letters that tell which way a page's text runs
_FEWEST_ILLEGIBLE = 6  # different letters: a line of fewer may be a formula's signs
# Accents that are drawn as signs of their own, and the marks that combine with a letter.
_ACCENTS = dict(
    zip(
        "`´^ˆ~˜¯˘˙¨˚˝ˇ¸˛",  # noqa: RUF001
        "\u0300\u0301\u0302\u0302\u0303\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328",
    )
)
_ACCENT = re.compile(f"[{re.escape(''.join(_ACCENTS))}]")
_ALEF_LAM = re.compile("[\u0622\u0623\u0625\u0627](?=\u0644)")
_NUMBER = re.compile(r"\d[-+−]?\d+")


class Line(NamedTuple):
    """`x` and `y` are its middle on the page, and `baseline` its height on the upright page."""

    text: str
    x: float
    y: float
    baseline: float

    @property
    def pattern(self) -> tuple[str, int]:
        """Equal for a header or a footer on each page, whatever the page's number."""
        return re.sub(r"\d+", "", self.text), round(self.baseline)


def upright_characters(page: Any) -> Any:
    """Turn the page so that most of its text is upright, which PDFium needs to order it."""
    characters = page.get_textpage()
    text = characters.get_text_range(errors="replace")
    may_be_vertical = not text or bool(re.search("[\u3000-\u9fff\uac00-\ud7af]", text))
    if may_be_vertical and _widen_vertical_lines(page):
        characters.close()
        characters = page.get_textpage()
    rotation = _rotation(characters, may_be_vertical=may_be_vertical)
    if rotation == page.get_rotation():
        return characters
    characters.close()
    page.set_rotation(rotation)
    return page.get_textpage()


def _rotation(characters: Any, *, may_be_vertical: bool) -> int:
    """Return the clockwise turn of the page at which most of its lines run across it."""
    from pypdfium2 import raw

    count = characters.count_chars()
    turns: Counter[int] = Counter()
    for place in range(0, count, count // _SAMPLE + 1):
        if not raw.FPDFText_IsGenerated(characters, place):
            turn = round(-math.degrees(raw.FPDFText_GetCharAngle(characters, place)) / 90) % 4
            if may_be_vertical and turn == 0 and place:
                (last_x, last_y), (x, y) = (
                    letter_origin(characters, p) for p in (place - 1, place)
                )
                turn = 3 if last_y - y > 4 * abs(x - last_x) else 0
            turns[turn] += 1
    return 90 * turns.most_common(1)[0][0] if turns else 0


def letter_origin(characters: Any, index: int) -> tuple[float, float]:
    from pypdfium2 import raw

    x, y = c_double(), c_double()
    raw.FPDFText_GetCharOrigin(characters, index, x, y)
    return x.value, y.value


def _widen_vertical_lines(page: Any) -> bool:
    """Slant the lines that have no width, which PDFium drops, and return whether there are any.

    They are vertical lines in a font that neither the file nor the system has.
    """
    from pypdfium2 import PdfMatrix, raw

    found = False
    for text in page.get_objects([raw.FPDF_PAGEOBJ_TEXT]):
        left, bottom, right, top = text.get_bounds()
        if right == left and top > bottom:
            text.transform(PdfMatrix(c=0.002, e=-0.002 * top))
            found = True
    return found


def read_lines(characters: Any, rotation: int) -> tuple[list[Line], int]:
    """Return the legible lines, and how many letters the others have."""
    rows, unmapped = [], []
    start = 0
    for text in re.split(f"(?<=[\n{HYPHEN}])", characters.get_text_range(errors="replace")):
        if text.strip():
            rows.append(_Letters(characters, text, start, rotation))
        start += _utf16_length(text)
    lines = []
    for letters in down_the_columns(rows, [row.cells() for row in rows]):
        lines.append(letters.line())
        if letters.are_unmapped():
            unmapped.append(lines[-1])
    text = "".join(line.text for line in unmapped)
    if _is_like_words(text):
        return lines, 0
    return [line for line in lines if line not in unmapped], len(text)


def _utf16_length(text: str) -> int:
    """Return the length in UTF-16 units, as PDFium counts."""
    return len(text.encode("utf-16-le")) // 2


def _is_like_words(text: str) -> bool:
    """Return whether it reads like words. A font without a map may use ASCII, as TeX's do."""
    letters = re.findall("[a-z]", text)
    vowels = re.findall("[aeiou]", text)
    return len(letters) >= len(text) / 2 and len(vowels) >= len(letters) / 4


class _Letters:
    """The letters of one line of `text`, which is at `start` in the text of the page."""

    def __init__(self, characters: Any, text: str, start: int, rotation: int) -> None:
        from pypdfium2 import raw

        self._raw, self._characters = raw, characters
        self._text = text
        self._start = start
        self._rotation = rotation

    def _index(self, place: int) -> int:
        offset = self._start + _utf16_length(self._text[:place])
        return max(0, self._raw.FPDFText_GetCharIndexFromTextIndex(self._characters, offset))

    def _box(self, place: int) -> tuple[float, ...]:
        return self._characters.get_charbox(self._index(place))

    def _height(self, place: int) -> float:
        x, y = letter_origin(self._characters, self._index(place))
        return (y, -x, -y, x)[self._rotation // 90]

    def line(self) -> Line:
        # A line's first letter is often a bullet or a footnote's raised mark.
        middle = len(self._text.strip()) // 2
        x, y = letter_origin(self._characters, self._index(middle))
        return Line(self._corrected_text(), x, y, self._height(middle))

    def cells(self) -> "list[Cell[_Letters]]":
        """Return the parts of an upright line between its wide gaps, if it runs left to right."""
        if self._rotation:
            return []
        text = self._text.rstrip()
        first = self._index(0)
        count = self._raw.FPDFText_CountRects(self._characters, first, _utf16_length(text))
        boxes = [self._characters.get_rect(number) for number in range(count)]
        if not boxes:
            return []
        spans = [[boxes[0][0], boxes[0][2]]]
        for left, _, right, _ in boxes[1:]:
            if left - spans[-1][1] > GUTTER:
                spans.append([left, right])
            spans[-1][1] = max(spans[-1][1], right)
        words = [word.start() for word in re.finditer(r"\S+", text)] if spans[1:] else []
        cuts = [
            bisect(words, left - GUTTER / 2, key=lambda p: self._box(p)[0]) for left, _ in spans[1:]
        ]
        places = [0, *(words[cut] for cut in cuts if 0 < cut < len(words)), len(text)]
        if len(set(places)) != len(spans) + 1 or places != sorted(places):
            return []
        cells = []
        for (start, end), (left, right) in zip(pairwise(places), spans):
            part = re.sub(r"(?<=[^\W\d])-$", HYPHEN, text[start:end].rstrip())
            letters = _Letters(self._characters, part, self._start + _utf16_length(text[:start]), 0)
            cells.append(Cell(letters, part, left, right, top=boxes[0][3]))
        return cells

    def are_unmapped(self) -> bool:
        """Return whether their font names no letters for them, or only private ones."""
        text = self._text
        # One place of each letter, so that a row of dots counts as one sign.
        places = {letter: place for place, letter in enumerate(text) if letter not in " \r\n"}
        return len(places) >= _FEWEST_ILLEGIBLE and all(
            re.match("[\ue000-\uf8ff\ufffd]", letter)
            or self._raw.FPDFText_HasUnicodeMapError(self._characters, self._index(place))
            for letter, place in islice(places.items(), 1, _FEWEST_ILLEGIBLE)
        )

    def _corrected_text(self) -> str:
        """Return the text with accents on their letters, ligatures in order and powers marked."""
        letters = list(self._text)
        for accent in _ACCENT.finditer(self._text):
            if (base := self._letter_under(accent.start())) is not None:
                letters[accent.start()] = ""
                letters[base] = letters[base].replace("\u0131", "i") + _ACCENTS[accent[0]]
        for alef in _ALEF_LAM.finditer(self._text):
            # PDFium reverses the two letters of this one glyph with the rest of the line.
            if self._box(alef.start()) == self._box(alef.end()):
                letters[alef.start()], letters[alef.end()] = letters[alef.end()], alef[0]
        for number in _NUMBER.finditer(self._text):
            level = self._height(number.start())
            if abs(rise := self._height(number.end() - 1) - level) > 1:
                first = next(p for p in range(*number.span()) if abs(self._height(p) - level) > 1)
                letters[first] = (RAISED if rise > 0 else LOWERED)[0] + letters[first]
        return "".join(letters).strip() or self._text.strip()

    def _letter_under(self, accent: int) -> int | None:
        along = self._rotation // 90 % 2
        low, high = self._box(accent)[along::2]
        for place in (accent + 1, accent - 1):
            letter = self._text[place : place + 1]
            if letter.isalpha() and letter not in _ACCENTS:
                start, end = self._box(place)[along::2]
                if start < (low + high) / 2 < end:
                    return place
        return None

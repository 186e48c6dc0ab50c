"""Paragraphs and whole words, from the lines of a PDF's pages."""

import re
from itertools import pairwise

from .pdf_lines import HYPHEN, Line

_PARAGRAPH_SPACING = 1.15  # times the usual line spacing; less would split at tall formulas
_SHORT_LINE = 0.75  # of a full line's letters; more would split ragged text at its wraps
_SENTENCE_END = re.compile(r"[.!?:。！？][\"'”’)]?$")  # noqa: RUF001
_UNSPACED = re.compile(r"[\u0e00-\u0eff\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]{2}")
_EDGE_LINES = 4  # this many lines at a page's start or end may be a header, a footer or a note


def page_texts(pages: list[list[Line]]) -> list[str]:
    pages = [list(lines) for lines in pages]
    running = running_lines(pages)
    for lines, following in pairwise(pages):
        _join_split_word(lines, following, running)
    return _without_hyphenation([_paragraphs(lines) for lines in pages])


def running_lines(pages: list[list[Line]]) -> set[tuple[str, int]]:
    """Return the `pattern` of the lines that repeat at the edge of pages, as headers do."""
    edges = [
        {line.pattern for line in lines[:_EDGE_LINES] + lines[-_EDGE_LINES:]} for lines in pages
    ]
    # Left and right pages may have different ones.
    return {each for step in (1, 2) for a, b in zip(edges, edges[step:]) for each in a & b}


def _join_split_word(
    lines: list[Line], following: list[Line], running: set[tuple[str, int]]
) -> None:
    """Move the rest of a word that a page's end splits to its start, past footers and headers."""
    spacing = _PARAGRAPH_SPACING * _usual_spacing(lines)
    ends = [
        place
        for place in range(len(lines))[-_EDGE_LINES:]
        if re.fullmatch(rf"[^\W\d][-\xad{HYPHEN}]", lines[place].text[-2:])
        and (place == len(lines) - 1 or _is_apart(lines[place], lines[place + 1], spacing, running))
    ]
    spacing = _PARAGRAPH_SPACING * _usual_spacing(following)
    starts = [
        place
        for place, line in enumerate(following[:_EDGE_LINES])
        if line.text[0].islower()
        and line.pattern not in running
        and (place == 0 or _is_apart(following[place - 1], line, spacing, running))
    ]
    if ends and starts:
        end, start = lines[ends[-1]], following[starts[0]]
        rest, _, remainder = start.text.partition(" ")
        lines[ends[-1]] = end._replace(text=end.text[:-1] + HYPHEN + rest)
        if remainder:
            following[starts[0]] = start._replace(text=remainder)
        else:
            del following[starts[0]]


def _is_apart(line: Line, following: Line, spacing: float, running: set[tuple[str, int]]) -> bool:
    is_running = line.pattern in running or following.pattern in running
    return is_running or line.baseline - following.baseline > spacing


def _quantile(values: list[float], share: float) -> float:
    """Return the quantile. NumPy would take longer to import than most documents take to read."""
    values = sorted(values)
    place, fraction = divmod(share * (len(values) - 1), 1)
    below, above = values[int(place)], values[min(int(place) + 1, len(values) - 1)]
    return below + fraction * (above - below)


def _usual_spacing(lines: list[Line]) -> float:
    spacings = (line.baseline - following.baseline for line, following in pairwise(lines))
    # Raised and lowered letters come as lines too, a few points from their neighbours.
    return _quantile([each for each in spacings if each > 6] or [12], 0.25)


def _paragraphs(lines: list[Line]) -> str:
    """Return the lines with wraps undone, and a blank line wherever a paragraph ends."""
    if not lines:
        return ""
    usual_spacing = _usual_spacing(lines)
    full_length = _quantile([len(line.text) for line in lines], 0.75)
    parts = [lines[0].text]
    for line, following in pairwise(lines):
        spacing = line.baseline - following.baseline
        is_short = len(line.text) < _SHORT_LINE * full_length
        if line.text.endswith((HYPHEN, "\xad")):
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
    """Join the words that a line's end splits. Compounds keep their hyphen."""
    compounds = set(re.findall(r"\b(?=(\w+-\w+))", " ".join(pages).casefold()))

    def whole_start(split: re.Match[str]) -> str:
        start, end = split.groups()
        is_one_word = end.islower() or (start.isupper() and end.isalpha() and end.isupper())
        return (
            start if is_one_word and f"{start}-{end}".casefold() not in compounds else f"{start}-"
        )

    return [re.sub(rf"\b(\w+){HYPHEN}(?=(\w*))", whole_start, page) for page in pages]

"""Which columns of a file of questions or answers hold the ids, texts, items and grades."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from .cells import elements, number, text
from .header import Row, cell_at
from .names import is_text_name, plain

IsItem = Callable[[str], bool]
_QUESTION = "(q|query|question|topic)"
_THING = "(item|doc|document|corpus|passage|paragraph|file|model|mesh|image|photo|sound|product)"
_RIGHT = "(answer|relevant|positive|gold|expected|correct|target|match|result)"
# The patterns of each role, best first. A column takes the first role that it fits.
_NAMES = {
    "id": (f"{_QUESTION} ?(id|no|number|num)", "u?id|key", "topic|number|num|no|nr|#"),
    "text": (f"{_QUESTION} ?(text|string)|question|query|questions|queries", "texts?"),
    "item": (
        f"({_RIGHT} ?)?({_THING}|{_RIGHT}) ?(id|no|name)s?|[pd]id",
        f"({_RIGHT} ?)?{_THING}s?",
        f"{_RIGHT}s?",
    ),
    "grade": ("(relevance ?)?(grade|score|level)|relevance|rel|gain|rating|judge?ment", "label"),
}


class Layout(NamedTuple):
    """The place of the column with each role, if there is one."""

    id: int | None = None
    text: int | None = None
    item: int | None = None
    grade: int | None = None


def named_layout(cells: Sequence[object]) -> Layout:
    """Return the roles that these column names state."""
    names = [plain(text(cell)).removeprefix("# ") for cell in cells]
    found: dict[str, int] = {}
    for role, patterns in _NAMES.items():
        fits = (i for each in patterns for i, name in enumerate(names) if re.fullmatch(each, name))
        if (place := next((i for i in fits if i not in found.values()), None)) is not None:
            found[role] = place
    if "item" in found and "relevant" in names and names.index("relevant") != found["item"]:
        found.setdefault("grade", names.index("relevant"))
    return Layout(**found)


def is_header(cells: Sequence[object]) -> bool:
    """Return whether the row names columns, unlike a question that starts with "No, ..."."""
    names = [name for cell in cells if (name := text(cell))]
    if any(name.count(" ") > 3 or name.endswith("?") for name in names):
        return False
    layout = named_layout(names)
    if len(names) == 1:
        return layout.text is not None or is_text_name(names[0])
    roles = sum(place is not None for place in layout)
    terse = layout.id != 0 or plain(names[0]) != "no" or all(" " not in name for name in names)
    return not any(map(_is_number, names[:4])) and (roles > 1 or (roles == 1 and terse))


def _cells(rows: Sequence[Row], place: int) -> list[str]:
    return [cell for _, row in rows[:200] if (cell := text(cell_at(row, place)))]


def _mostly(rows: Sequence[Row], place: int, test: Callable[[str], object]) -> bool:
    cells = _cells(rows, place)
    return 2 * sum(bool(test(cell)) for cell in cells) > len(cells)


def _is_number(cell: str) -> bool:
    return number(cell) is not None


def _is_phrase(cell: str) -> bool:
    return " " in cell or max(cell) >= "\u0e00"  # Thai and CJK have no spaces


def is_trec(rows: Sequence[Row]) -> bool:
    """Return whether the rows start as TREC's do: a question, a round such as 0, and an item."""
    rounds = _mostly(rows, 1, re.compile(r"[Qq]0|\d([.,]\d)?").fullmatch)
    return rounds and _mostly(rows, 3, _is_number) and not _mostly(rows, 2, _is_phrase)


def holds_vectors(rows: Sequence[Row], layout: Layout) -> bool:
    """Return whether there are lists of numbers, or several fractions a row, and no texts."""
    if layout.text is not None and _mostly(rows, layout.text, re.compile(r"[^\W\d_eE]").search):
        return False
    cells = [cell for _, row in rows[:1] for cell in row[:50]]
    fractions = [cell for cell in cells if (number(cell) or 0) % 1 > 0]
    return len(fractions) > 1 or any(map(elements, cells))


def completed(layout: Layout, header: Sequence[object], rows: Sequence[Row]) -> Layout:
    """Return a header's `layout`, with texts under a name such as `title` or `Frage` found too."""
    if layout.text is not None:
        return layout
    free = [place for place in range(len(header)) if place not in layout]
    phrases = [place for place in free if _mostly(rows, place, _is_phrase)]
    named = [place for place in free if is_text_name(text(header[place]))]
    if not phrases and layout.item is None and layout.grade is None:
        phrases = [place for place in free if not _mostly(rows, place, _is_number)]
    longest = max(phrases, key=lambda place: sum(map(len, _cells(rows, place))), default=None)
    return layout._replace(text=named[0] if named else longest)


def unnamed_layout(rows: Sequence[Row], is_item: IsItem) -> Layout:
    """Return the roles of columns without a header, which come in the order of `Layout`."""
    if not _cells(rows, 1):
        return Layout(text=0)
    if is_trec(rows):
        return Layout(id=0, item=2, grade=3)
    graded = _mostly(rows, 2, _is_number) and not _mostly(rows, 1, _is_phrase)
    if graded or _mostly(rows, 1, is_item):
        answers = Layout(item=1, grade=2 if _cells(rows, 2) else None)
        return answers._replace(text=0) if _mostly(rows, 0, _is_phrase) else answers._replace(id=0)
    if _mostly(rows, 0, _is_phrase) and not _mostly(rows, 1, _is_phrase):
        return Layout(text=0, item=1)
    if _mostly(rows, 2, is_item):
        return Layout(id=0, text=1, item=2, grade=3 if _cells(rows, 3) else None)
    return Layout(id=0, text=1)

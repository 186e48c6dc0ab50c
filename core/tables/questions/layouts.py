"""Which columns of a file of questions or answers hold the ids, texts, items and grades."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from ..columns.cells import elements, is_number, number, text
from ..columns.names import is_text_name, plain
from ..header import Row, cell_at

IsItem = Callable[[str], bool]
_QUESTION = "(q|query|question|topic)"
_THING = "(item|doc|document|corpus|passage|paragraph|file|model|mesh|image|photo|sound|product)"
_RIGHT = "(answer|relevant|positive|gold|expected|correct|target|match|result)"
_SOURCE = f"({_RIGHT}|source|reference|ground truth)"
# The patterns of each role, best first. A column takes the first role that it fits.
_NAMES = {
    "id": (f"{_QUESTION} ?(id|no|number|num)", "u?id|key", "topic|number|num|no|nr|#"),
    "text": (
        f"{_QUESTION} ?(text|string)|question|query|questions|queries",
        "(user|search|test|eval|inputs?) ?(input|question|query|terms?)|q",
        "inputs?|prompt|request|anchor",
        "texts?",
    ),
    "item": (
        f"({_SOURCE} ?)?({_THING}|{_RIGHT}|context) ?(id|no|name)s?|[pd]id",
        f"({_SOURCE} ?)?{_THING}s?",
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
    return not any(map(is_number, names[:4])) and (roles > 1 or (roles == 1 and terse))


def column_cells(rows: Sequence[Row], place: int) -> list[str]:
    """Return the filled cells among the first rows of a column."""
    return [cell for _, row in rows[:200] if (cell := text(cell_at(row, place)))]


def mostly(rows: Sequence[Row], place: int, test: Callable[[str], object]) -> bool:
    """Return whether most of the column's first cells pass the test."""
    cells = column_cells(rows, place)
    return 2 * sum(bool(test(cell)) for cell in cells) > len(cells)


def is_phrase(cell: str) -> bool:
    return " " in cell or max(cell) >= "\u0e00"  # Thai and CJK have no spaces


def is_trec(rows: Sequence[Row]) -> bool:
    """Return whether the rows start as TREC's do: a question, a round such as 0, and an item."""
    rounds = mostly(rows, 1, re.compile(r"[Qq]0|\d([.,]\d)?").fullmatch)
    return rounds and mostly(rows, 3, is_number) and not mostly(rows, 2, is_phrase)


def holds_vectors(rows: Sequence[Row], layout: Layout) -> bool:
    """Return whether there are lists of numbers, or several fractions a row, and no texts."""
    if layout.text is not None and mostly(rows, layout.text, re.compile(r"[^\W\d_eE]").search):
        return False
    cells = [cell for _, row in rows[:1] for cell in row[:50]]
    fractions = [cell for cell in cells if (number(cell) or 0) % 1 > 0]
    return len(fractions) > 1 or any(map(elements, cells))


def item_names(cell: object, is_item: IsItem) -> list[str]:
    """Return the items that a cell names. A text may list several, also as Python prints them."""
    if isinstance(cell, list | dict):
        return list(filter(None, map(text, cell)))
    whole = text(cell)
    if not re.search(r"[,;|\n\[]", whole) or is_item(whole):
        return [whole] if whole else []
    quoted = re.findall(r"'([^']*)'|\"([^\"]*)\"", whole) if whole.startswith("[") else []
    parts = ["".join(each) for each in quoted] or re.split(r"[,;|\n]", whole.strip("[]"))
    parts = list(filter(None, map(str.strip, parts)))
    return parts if 2 * sum(map(is_item, parts)) >= len(parts) else [whole]


def unnamed_layout(rows: Sequence[Row], is_item: IsItem) -> Layout:
    """Return the roles of columns without a header, which come in the order of `Layout`."""
    if not column_cells(rows, 1):
        return Layout(text=0)
    if is_trec(rows):
        return Layout(id=0, item=2, grade=3)
    graded = mostly(rows, 2, is_number) and not mostly(rows, 1, is_phrase)
    if graded or mostly(rows, 1, is_item):
        answers = Layout(item=1, grade=2 if column_cells(rows, 2) else None)
        return answers._replace(text=0) if mostly(rows, 0, is_phrase) else answers._replace(id=0)
    if mostly(rows, 0, is_phrase) and not mostly(rows, 1, is_phrase):
        return Layout(text=0, item=1)
    if mostly(rows, 2, is_item):
        return Layout(id=0, text=1, item=2, grade=3 if column_cells(rows, 3) else None)
    return Layout(id=0, text=1)

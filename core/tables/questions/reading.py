"""Reading questions, and their graded answers, from a list or a table of any format."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any
from unicodedata import normalize

from ...errors import TableError
from ...progress import SILENT, Progress
from ...wording import Note
from ..columns.cells import number, text
from ..frame import naming_file
from ..header import cell_at, check_width
from .column_choice import choose_layout, with_answer_column
from .layouts import IsItem, Layout, holds_vectors, is_trec, item_names, named_layout
from .records import is_keyed_by_texts, small_json
from .rows import Rows, read_rows

Answers = dict[str, dict[str, float]]


@dataclass(frozen=True)
class Questions:
    """`texts` by id, which are `numbered` if none was given, and `answers` by id or by text.

    A file of answers alone has no texts.
    """

    texts: dict[str, str] = field(default_factory=dict)
    answers: Answers = field(default_factory=dict)
    numbered: bool = False
    notes: list[str] = field(default_factory=list)


def read_questions(
    path: Path, is_item: IsItem, progress: Progress = SILENT, *, column: str | None = None
) -> Questions:
    """Read a file of questions, answers or both. `is_item` tells which cells are answers.

    The questions are in `column` if that is given. Where it is needed, `UnclearQuestions` asks.
    """
    with naming_file(path, without_option="encoding"):
        if (value := _keyed_json(path)) is not None and not is_keyed_by_texts(value):
            if isinstance(value, list) or all(isinstance(each, str) for each in value.values()):
                return questions_of(value)
            return Questions(answers=answers_of(value))
        rows = read_rows(path, is_item, False, progress)
        if rows.question_column and column is None:
            note = Note(f"Each topic's <{rows.question_column}> is asked.", "question_column")
            rows = replace(rows, notes=[*rows.notes, note])
        rows, layout = choose_layout(
            rows, is_item, rows.question_column if column is None else column
        )
        if holds_vectors(rows.body, layout):
            raise TableError("it seems to hold vectors; name their imported space", option="space")
        if layout.text is not None:
            return _questions(rows, layout, is_item)
        if layout.item is None and layout.grade is None:
            raise TableError(
                "it has no column of questions; head that 'text', or name the space if it holds "
                "vectors",
                option="space",
            )
        return Questions(answers=answers_in(rows, is_item), notes=rows.notes)


def read_answers(path: Path, is_item: IsItem, progress: Progress = SILENT) -> Questions:
    """Read BEIR's or TREC's qrels, or a table of question, item and perhaps grade."""
    with naming_file(path, without_option="encoding"):
        if isinstance(value := _keyed_json(path), Mapping):
            return Questions(answers=answers_of(value))
        rows = read_rows(path, is_item, True, progress)
        return Questions(answers=answers_in(rows, is_item), notes=rows.notes)


def questions_of(texts: Mapping[Any, Any] | Iterable[Any]) -> Questions:
    """Return the questions of a list of texts, or of texts by id."""
    keyed = isinstance(texts, Mapping)
    pairs = list(texts.items() if isinstance(texts, Mapping) else enumerate(texts))
    if not all(isinstance(each, str) for _, each in pairs):
        raise TableError("Questions must be texts; for vectors, name their space.", option="space")
    found = {text(name): _tidy(each) for name, each in pairs}
    return Questions(found, numbered=not keyed)


def answers_of(given: Mapping[Any, Any]) -> Answers:
    """Return the answers of a dict from each question to grades by item, to ids, or to one id."""
    answers: Answers = {}
    for question, items in given.items():
        grades = items if isinstance(items, Mapping) else dict.fromkeys(_items(items), 1)
        for item, grade in grades.items():
            _add(answers, text(question), item, _grade(grade, f"the question '{question}'"))
    return answers


def _keyed_json(path: Path) -> Any:
    """Return a JSON list of texts, or a dict by question; None for a table or any other file."""
    value = small_json(path)
    if isinstance(value, list):
        return value if all(isinstance(each, str) for each in value) else None
    if isinstance(value, dict) and "data" not in value and named_layout([*value]) == Layout():
        inner = (each.values() if isinstance(each, dict) else () for each in value.values())
        lists = (each for each in value.values() if isinstance(each, list))
        records = any(isinstance(cell, dict | list) for each in lists for cell in each)
        graded = all(isinstance(cell, int | float) for each in inner for cell in each)
        return value if graded and not records else None
    return None


def _tidy(cell: object) -> str:
    return normalize("NFC", text(cell).replace("\r\n", "\n"))


def _is_nested(cell: object) -> bool:
    if isinstance(cell, list):
        return len(cell) > 1 or any(isinstance(each, dict | list) for each in cell)
    return isinstance(cell, dict)


def _items(cell: Any) -> list[Any]:
    return list(cell) if isinstance(cell, Iterable) and not isinstance(cell, str) else [cell]


def _grade(cell: object, where: str) -> float:
    grade = {"yes": 1.0, "no": 0.0}.get(text(cell).lower(), number(cell))
    if grade is None or not math.isfinite(grade):
        has = f"the grade '{text(cell)}'" if text(cell) else "no grade"
        raise TableError(f"{where} has {has}; give a number, such as 1, or 0 for a wrong answer")
    return max(grade, 0.0)


def _add(answers: Answers, question: str, items: object, grade: float) -> None:
    """Of two grades for one item, the higher counts."""
    for item in filter(None, map(text, _items(items))):
        own = answers.setdefault(question, {})
        own[item] = max(grade, own.get(item, 0.0))


def _add_row(
    answers: Answers, question: str, row: Any, layout: Layout, where: str, is_item: IsItem
) -> None:
    cell = None if layout.item is None else cell_at(row, layout.item)
    if isinstance(cell, dict):
        for item, own in cell.items():
            _add(answers, question, item, _grade(own, where))
    elif items := item_names(cell, is_item):
        grade = 1.0 if layout.grade is None else _grade(cell_at(row, layout.grade), where)
        _add(answers, question, items, grade)


def _questions(rows: Rows, layout: Layout, is_item: IsItem) -> Questions:
    """With a column of answers, a question may take several rows."""
    assert layout.text is not None
    usual = min((len(row) for _, row in rows.body if len(row) > 1), default=1)
    check_width(rows.body, len(rows.header) if rows.header else usual, rows.unit)
    texts: dict[str, str] = {}
    numbers: dict[str, str] = {}
    answers: Answers = {}
    for line, row in rows.body:
        cell = cell_at(row, layout.text)
        where = f"{rows.unit} {line}"
        if _is_nested(cell):
            raise TableError(f"{where} has a list or a record as its question; give one text a row")
        question = _tidy(cell)
        if layout.id is not None:
            name = text(cell_at(row, layout.id))
        elif layout.item is not None:
            name = numbers.setdefault(question, str(len(numbers)))
        else:
            name = str(len(texts))
        if not name:
            raise TableError(f"{where} has no id; fill it in, or delete the row")
        if question and texts.get(name) and texts[name] != question:
            raise TableError(f"{where} repeats the id {name} for another question; give a new one")
        texts[name] = question or texts.get(name, "")
        _add_row(answers, name, row, layout, where, is_item)
    if not any(character.isalpha() for each in texts.values() for character in each):
        raise TableError("it holds no question in words; check the file")
    return Questions(texts, answers, layout.id is None, rows.notes)


def _answer_layout(rows: Rows, is_item: IsItem) -> Layout:
    """Return the columns of question, item and grade: by their names, or else in that order."""
    width = max(
        (i + 1 for _, row in rows.body[:200] for i, c in enumerate(row) if text(c)), default=0
    )
    if rows.header:
        named = with_answer_column(rows, named_layout(rows.header), is_item, [])
        free = [i for i in range(width) if i not in named and text(cell_at(rows.header, i))]
        if named.item is None and not free and None not in (named.id, named.text):
            return Layout(id=named.text, item=named.id, grade=named.grade)  # question, id
        question = named.text if named.id is None else named.id
        question = free.pop(0) if question is None and free else question
        item = free.pop(0) if named.item is None and free else named.item
        if question is not None and item is not None:
            return Layout(id=question, item=item, grade=named.grade)
    elif is_trec(rows.body):
        if width == 6:
            raise TableError("it is a TREC run, which holds results; give the qrels")
        return Layout(id=0, item=2, grade=3)
    elif width in (2, 3):
        return Layout(id=0, item=1, grade=2 if width == 3 else None)
    raise TableError(
        "its columns of answers are unclear; head them 'question', 'item' and, if any, 'grade'"
    )


def answers_in(rows: Rows, is_item: IsItem) -> Answers:
    layout = _answer_layout(rows, is_item)
    body = rows.body
    assert layout.id is not None
    if rows.header:
        check_width(rows.body, len(rows.header), rows.unit)
    elif layout.grade is not None:
        # A title, or a header in words of the user's own, has no grade.
        grades = (cell_at(row, layout.grade) for _, row in body)
        graded = (i for i, cell in enumerate(grades) if text(cell) and number(cell) is not None)
        first = next(graded, 0)
        body = body[first if first <= 4 else 0 :]
    answers: Answers = {}
    for line, row in body:
        where = f"{rows.unit} {line}"
        if not (question := _tidy(cell_at(row, layout.id))):
            raise TableError(f"{where} names no question; fill it in, or delete the row")
        _add_row(answers, question, row, layout, where, is_item)
    if not answers:
        raise TableError("it holds no answer; check the file")
    return answers

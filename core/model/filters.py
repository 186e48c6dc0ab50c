"""Filters such as `class in (cat, dog) and year >= 2020`. They are parsed, never run."""

import operator
import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any
from unicodedata import normalize

import numpy as np

from ..arrays import BoolArray
from ..errors import ShapescopeError
from ..wording import listed
from .collection import Collection
from .columns import NUMERIC, Column

_TOKEN = re.compile(
    r"""\s*(?:(?P<quoted>"[^"]*"|'[^']*'|`[^`]*`|“[^”]*”|‘[^’]*’)
    |(?P<sign>==|!=|<>|<=|>=|&&|\|\||[=<>()\[\],&|!])
    |(?P<word>[^\s=<>()\[\],&|!"'`“‘]+)|(?P<stray>\S))""",  # noqa: RUF001
    re.VERBOSE,
)
_SYNONYMS = {"=": "==", "<>": "!=", "&&": "and", "&": "and", "||": "or", "|": "or", "!": "not"}
_SYNONYMS |= {"[": "(", "]": ")", "null": "missing", "empty": "missing"}
_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_FLAGS = {"true": 1.0, "yes": 1.0, "1": 1.0, "false": 0.0, "no": 0.0, "0": 0.0}
_MAX_DEPTH = 50


def filtered(collection: Collection, expression: str | None) -> Collection:
    """Return `collection` with its mask narrowed to the items that pass `expression`."""
    if not expression or not expression.strip():
        return collection
    mask = _Parser(collection, expression).parse()
    if collection.mask is not None:
        mask = mask & collection.mask
    if not mask.any():
        raise ShapescopeError(f"No item passes the filter {expression.strip()}; check its values.")
    return replace(collection, mask=mask)


class _Parser:
    """A recursive descent parser, in which `or` binds least, then `and`, then `not`."""

    def __init__(self, collection: Collection, expression: str) -> None:
        self._collection = collection
        self._tokens = [
            (found.lastgroup, found[found.lastindex or 0]) for found in _TOKEN.finditer(expression)
        ]
        self._place = 0
        self._depth = 0

    def parse(self) -> BoolArray:
        mask = self._any()
        if self._place < len(self._tokens):
            raise self._expected("'and' or 'or' (put quotes around a value with spaces)")
        return mask

    def _expected(self, what: str) -> ShapescopeError:
        rest = self._tokens[self._place :]
        where = f"at {rest[0][1][:30]}" if rest else "at its end"
        return ShapescopeError(f"The filter needs {what} {where}.")

    def _accept(self, *words: str) -> str:
        """Consume and return the next token if it is one of `words`; otherwise return ""."""
        for kind, text in self._tokens[self._place : self._place + 1]:
            word = _SYNONYMS.get(text.lower(), text.lower())
            if kind != "quoted" and word in words:
                self._place += 1
                return word
        return ""

    def _require(self, word: str) -> None:
        if not self._accept(word):
            raise self._expected(f"'{word}'")

    def _text(self, what: str) -> str:
        for kind, text in self._tokens[self._place : self._place + 1]:
            if kind in ("quoted", "word"):
                self._place += 1
                return text[1:-1] if kind == "quoted" else text
        raise self._expected(what)

    def _any(self) -> BoolArray:
        mask = self._all()
        while self._accept("or"):
            mask = mask | self._all()
        return mask

    def _all(self) -> BoolArray:
        mask = self._factor()
        while self._accept("and"):
            mask = mask & self._factor()
        return mask

    def _factor(self) -> BoolArray:
        self._depth += 1
        if self._depth > _MAX_DEPTH:
            raise ShapescopeError(f"The filter is nested over {_MAX_DEPTH} deep; simplify it.")
        if self._accept("not"):
            mask = ~self._factor()
        elif self._accept("("):
            mask = self._any()
            self._require(")")
        else:
            mask = self._test(self._column(self._text("a column's name")))
        self._depth -= 1
        return mask

    def _column(self, name: str) -> Column:
        collection = self._collection
        if name.lower() == "id" and not collection.find_column(name):
            return Column.of("id", "text", collection.ids)
        if name.lower() in ("class", "label") and collection.label_column:
            return collection.find_column(name) or collection.label_column
        return collection.column(name)

    def _test(self, column: Column) -> BoolArray:
        if self._accept("is"):
            negated = self._accept("not")
            self._require("missing")
            return column.present if negated else ~column.present
        if self._accept("not"):
            return ~self._test(column)
        if self._accept("contains"):
            part = _plain(self._text("a value"))
            return _by_text(column, lambda text: part in _plain(text))
        if self._accept("in"):
            self._require("(")
            mask = _compare(column, operator.eq, self._text("a value"))
            while self._accept(","):
                mask = mask | _compare(column, operator.eq, self._text("a value"))
            self._require(")")
            return mask
        if sign := self._accept("==", "!=", *_ORDERS):
            mask = _compare(column, _ORDERS.get(sign, operator.eq), self._text("a value"))
            return ~mask if sign == "!=" else mask
        if column.kind == "flag":
            return np.asarray(column.values == 1)
        raise self._expected(f"==, !=, <, >, 'in', 'contains' or 'is missing' after {column.name}")


def _plain(text: str) -> str:
    return normalize("NFC", text).casefold()


def _by_text(column: Column, test: Callable[[str], bool]) -> BoolArray:
    names, codes = column.categories
    return np.array([*map(test, names), False])[codes]


def _compare(column: Column, holds: Callable[[Any, Any], Any], value: str) -> BoolArray:
    """Return the rows whose value `holds` against `value`. A missing value compares as false."""
    if column.kind in NUMERIC:
        values = column.values
        if column.kind == "date" and len(value) <= len("2024-12-31"):
            unit = {4: "Y", 7: "M"}.get(len(value), "D")  # a year, a month or a day as a whole
            dates = np.nan_to_num(values).astype("datetime64[s]").astype(f"datetime64[{unit}]")
            values = np.where(column.present, dates.astype("datetime64[s]").astype(float), np.nan)
        return np.asarray(holds(values, _number(column, value)))
    names = column.categories[0]
    if holds is operator.eq:
        # Classes that differ only in case, such as the letters a and A, stay apart.
        spell = str if value in names else _plain
        return _by_text(column, lambda text: spell(text) == spell(value))
    try:
        return _by_text(column, lambda text: holds(float(text), float(value)))
    except ValueError as error:
        raise ShapescopeError(
            f"The column '{column.name}' holds text ({listed(names, 2)}), which has no order; "
            "use ==, 'in' or 'contains'."
        ) from error


def _number(column: Column, value: str) -> float:
    try:
        if column.kind == "date":
            return float(np.datetime64(value, "s").astype(np.int64))
        return _FLAGS[value.lower()] if column.kind == "flag" else float(value)
    except (KeyError, ValueError) as error:
        wanted = {"date": "a date such as 2024-12-31", "flag": "true or false"}
        needed = wanted.get(column.kind, "a number")
        raise ShapescopeError(
            f"The column '{column.name}' needs {needed}, not '{value}'."
        ) from error

"""Suggesting a filter, and telling one from words."""

import re

from ..model.collection import Collection

_TEST = r"\s*(==|!=|<|>|=|\s(contains|is missing)\b|\sin\s*\()"


def starts_like_a_filter(collection: Collection, text: str) -> bool:
    names = ["id", *(each.name for each in (*collection.metadata, *collection.size_columns))]
    return any(re.match(rf'"?{re.escape(name)}"?{_TEST}', text) for name in names)


def example_filter(collection: Collection) -> str:
    """A filter that works on this very collection."""
    for column in collection.metadata:
        row = int(column.present.argmax())
        name, value = (
            each if each.isidentifier() else f'"{each}"' for each in (column.name, column.text(row))
        )
        if column.kind in ("integer", "number") and column.present.any():
            return f"For example: {name} >= {column.text(row)}"
        if column.name in collection.label_sets:
            return f"For example: {name} != {value}"
    return "For example: id contains 12"

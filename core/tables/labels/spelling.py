"""Unifying the different spellings of a class name."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from unicodedata import normalize

from ...model.columns import Column
from ..columns.cells import blanks
from ..frame import objects


def _key(label: str) -> str:
    """Return the form by which spellings are compared. Single letters keep their case."""
    label = " ".join(normalize("NFKC", label).split())
    label = re.sub(r"^\+?(-?\d+)([.,]0+(e\+0+)?)?$", r"\1", label)
    label = re.sub(r"(?<=\w\w)\.$", "", label)
    return label.casefold() if len(label) > 1 else label


def tidy_labels(labels: Sequence[str]) -> list[str]:
    """Return the labels in each class's most common spelling, with "" for a missing one."""
    spellings: dict[str, str] = {}
    meaning = {}
    missing = blanks(labels)
    for label, _ in Counter(labels).most_common():
        key = _key(label)
        spelled = key if key.lstrip("-").isdigit() else " ".join(normalize("NFC", label).split())
        meaning[label] = "" if label in missing else spellings.setdefault(key, spelled)
    return [meaning[label] for label in labels]


def spelled_like(labels: Column, model: Column) -> Column:
    """Return `labels`, respelled wherever `model` has the same class."""
    known = {_key(name): name for name in model.categories[0]}
    meaning = {name: known.get(_key(name), name) for name in labels.categories[0]}
    return replace(labels, values=objects(meaning.get(name, "") for name in labels.values))

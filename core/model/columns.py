"""What is known of the items besides their vectors: labels, previews and any other metadata."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import numpy as np

from ..arrays import BoolArray, IntArray
from ..lazy import cached_property
from ..media.medium import Medium
from ..media.registry import IMAGE, SOUND, TEXT

Kind = Literal["text", "integer", "number", "flag", "date", "path", "image"]
NUMERIC: tuple[Kind, ...] = ("integer", "number", "flag", "date")
PICTURES: tuple[Kind, ...] = ("path", "image")
MISSING = -1


@dataclass(frozen=True, eq=False)
class Column:
    """One value an item, read from the file `source`.

    Numeric kinds hold float64 and NaN for a missing value; a date is seconds since 1970. The others
    hold objects, and an empty one is missing: text, or the `path` or the bytes (`image`) of a
    picture or a sound. Other files that gave values to it are those that it is `shared_with`,
    which an old study does not know.
    """

    name: str
    kind: Kind
    values: np.ndarray
    source: Path | None = None
    shared_with: tuple[Path, ...] | None = ()

    def __post_init__(self) -> None:
        self.values.flags.writeable = False

    @classmethod
    def of(cls, name: str, kind: Kind, values: object, source: Path | None = None) -> "Column":
        return cls(name, kind, np.array(values, float if kind in NUMERIC else object), source)

    @cached_property
    def present(self) -> BoolArray:
        return ~np.isnan(self.values) if self.kind in NUMERIC else self.values.astype(bool)

    def value(self, row: int) -> str | int | float | bool | None:
        """Return the value of `row` as a JSON value."""
        value = self.values[row]
        if not self.present[row] or self.kind == "image":
            return None
        if self.kind == "date":
            return str(np.datetime64(int(value), "s")).removesuffix("T00:00:00")
        return {"integer": int, "number": float, "flag": bool}.get(self.kind, str)(value)

    @cached_property
    def medium(self) -> Medium:
        """What its cells would be as items."""
        if self.kind not in PICTURES:
            return TEXT
        cells = self.values[self.present][:20].tolist()
        is_sound = SOUND.reads if self.kind == "path" else SOUND.recognises
        return SOUND if any(map(is_sound, cells)) else IMAGE

    def source_of(self, row: int) -> Path | bytes | str:
        """Return the text, path or image bytes of `row`, in the form that its medium loads."""
        return Path(self.values[row]) if self.kind == "path" else self.values[row]

    def text(self, row: int) -> str:
        value = self.value(row)
        if isinstance(value, float):
            return f"{value:.10g}"
        return "" if value is None else str(value).lower() if self.kind == "flag" else str(value)

    @cached_property
    def categories(self) -> tuple[list[str], IntArray]:
        """The distinct values in order, as text, and each item's place among them or `MISSING`."""
        rows = np.flatnonzero(self.present)
        values = self.values[rows].tolist()
        first = dict(zip(values, rows.tolist()))
        places = {value: place for place, value in enumerate(sorted(first))}
        codes = np.full(len(self.values), MISSING)
        codes[rows] = [places[value] for value in values]
        return [self.text(first[value]) for value in places], codes

    @property
    def is_tag(self) -> bool:
        """Whether the user set these flags, and no file gave them."""
        return self.kind == "flag" and not self.source

    @property
    def groups_items(self) -> bool:
        """Whether it sorts the items into classes, and so can serve as labels."""
        if self.kind not in ("text", "integer", "flag"):
            return False
        return 2 <= len(self.categories[0]) < int(self.present.sum())

    @cached_property
    def prose_length(self) -> float:
        """The mean bytes of its texts; 0 if they are names, paths, or a few classes repeated."""
        cells = self.values[self.present] if self.kind == "text" else self.values[:0]
        sample = cells[:: max(1, len(cells) // 200)].tolist()
        prose = [cell for cell in sample if cell.count(" ") >= 2 or max(cell) >= "\u0e00"]
        if 2 * len(prose) <= len(sample) or 4 * len(set(sample)) < len(sample):
            return 0
        length = float(np.mean([len(cell.encode(errors="replace")) for cell in sample]))
        return length if length >= 16 else 0

    def take(self, rows: IntArray) -> "Column":
        """Return the column at `rows`, where `MISSING` gives a missing value."""
        blank = Column.of("", self.kind, [np.nan if self.kind in NUMERIC else ""]).values
        return replace(self, values=np.concatenate([self.values, blank])[rows])

    def as_text(self) -> "Column":
        texts = [self.text(row) for row in range(len(self.values))]
        return Column.of(self.name, "text", texts, self.source)

    def over(self, other: "Column") -> "Column":
        """Return this column with its missing values taken from `other`."""
        ours, theirs = _of_one_kind(self, other)
        return replace(ours, values=np.where(ours.present, ours.values, theirs.values))

    def conflicts(self, other: "Column") -> IntArray:
        """Return the rows in which both columns have a value, and the values differ."""
        ours, theirs = _of_one_kind(self, other)
        return np.flatnonzero(ours.present & theirs.present & (ours.values != theirs.values))


def _of_one_kind(first: Column, second: Column) -> tuple[Column, Column]:
    kinds = {first.kind, second.kind}
    if kinds == {"integer", "number"}:
        return replace(first, kind="number"), second
    if len(kinds) > 1 and first.kind in PICTURES:
        return first, first.take(np.full(len(first.values), MISSING))
    return (first, second) if len(kinds) == 1 else (first.as_text(), second.as_text())

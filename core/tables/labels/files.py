"""Label files: a PSB `.cla` classification, or a table of ids and classes."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ...decoding import decode, find_encoding
from ...errors import TableError
from ...model.columns import Column
from ...model.table_options import TableOptions
from ...progress import SILENT
from ..columns.names import is_counter_name
from ..columns.roles import OTHER_NUMBERS, assign_roles
from ..columns.values import as_metadata, as_names, content_of
from ..formats.recognition import read_frame
from ..frame import MAX_BYTES, naming_file
from .spelling import tidy_labels


@dataclass(frozen=True)
class Labels:
    """The first of the `columns` holds the classes, in which an empty one means unlabelled."""

    ids: list[str]
    columns: list[Column]
    notes: Sequence[str] = ()

    @property
    def labels(self) -> list[str]:
        return list(self.columns[0].values)


def is_classification(path: Path) -> bool:
    return path.suffix.lower() == ".cla"


def read_labels(path: Path) -> Labels:
    with naming_file(path):
        found = _with_other_levels(path) if is_classification(path) else _read_table(path)
        first: dict[str, int] = {}
        labels = found.labels
        for row, name in enumerate(found.ids):
            if labels[first.setdefault(name, row)] != labels[row]:
                both = f"'{labels[first[name]]}' and '{labels[row]}'"
                raise TableError(f"the id {name} is in both {both}; keep one")
    rows = np.array(list(first.values()), np.int64)
    # No option gives a label file's encoding, so its notes name none.
    notes = [f"{path.name}: {note}" for note in found.notes]
    return Labels(list(first), [column.take(rows) for column in found.columns], notes)


def _with_other_levels(path: Path) -> Labels:
    """Read a `.cla` file, and the coarser levels that PSB keeps in neighbouring folders."""
    found = _read_cla(path)
    columns = list(found.columns)
    for other in sorted(path.parent.parent.glob("*/*.cla"))[:50]:
        with suppress(TableError, OSError):
            level = _read_cla(other)
            coarser = len(set(level.labels)) < len(set(found.labels))
            if other.parent != path.parent and coarser and sorted(level.ids) == sorted(found.ids):
                labels = dict(zip(level.ids, level.labels))
                columns.append(Column.of(other.parent.name, "text", [labels[n] for n in found.ids]))
    return replace(found, columns=columns)


def _read_cla(path: Path) -> Labels:
    if not path.is_file():
        raise TableError("there is no such file; check the path")
    if path.stat().st_size > MAX_BYTES:
        raise TableError(f"it is over the limit of {MAX_BYTES >> 30} GiB")
    data = path.read_bytes()
    encoding, notes = find_encoding(data)
    content = decode(data, encoding)
    lines = [line.partition("#")[0].split() for line in content.splitlines()]
    start = next((i for i, words in enumerate(lines) if words and words[0].upper() == "PSB"), None)
    if start is None:
        raise TableError("it does not start with 'PSB 1'; check that it is a classification file")
    words = [word for line in lines[start:] for word in line]
    ids: list[str] = []
    classes: list[tuple[str, str]] = []
    parent_of: dict[str, str] = {}
    at = 4
    try:
        models = int(words[3])
        while at < len(words):
            name = words[at]
            parent = words[at + 1]
            count = int(words[at + 2])
            members = words[at + 3 : at + 3 + count]
            if len(members) != count:
                raise ValueError(name)
            parent_of[name] = parent
            ids += members
            classes += [(name, parent)] * count
            at += 3 + count
    except (IndexError, ValueError) as error:
        near = " ".join(words[max(at - 1, 0) : at + 3])
        message = f"a class's count does not fit its ids near '{near}'; correct it"
        raise TableError(message) from error
    if len(ids) != models:
        raise TableError(f"it lists {len(ids)} models, but its header says {models}; correct it")
    uses = Counter(name for name, _ in set(classes))
    # The class -1 holds the models that have none.
    qualified = (name if uses[name] == 1 else f"{up}/{name}" for name, up in classes)
    labels = ["" if name == "-1" else label for (name, _), label in zip(classes, qualified)]
    columns = [Column.of("class", "text", tidy_labels(labels))]
    tops = [label and _top(name, up, parent_of) for label, (name, up) in zip(labels, classes)]
    if 1 < len(set(tops)) < len(set(labels)):
        columns.append(Column.of("top_class", "text", tops))
    return Labels(ids, columns, notes)


def _top(name: str, parent: str, parent_of: dict[str, str]) -> str:
    for _ in parent_of:  # a circle of parents ends too
        if parent == "0" or parent not in parent_of:
            break
        name = parent
        parent = parent_of[parent]
    return name


def write_cla(ids: Sequence[str], labels: Sequence[str]) -> str:
    """Return the text of a `.cla` file. The `ids` of each class must be consecutive."""
    sizes = Counter(labels)
    lines = ["PSB 1", f"{len(sizes)} {len(ids)}"]
    previous = None
    for name, label in zip(ids, labels):
        if label != previous:
            word = "minus-1" if label == "-1" else re.sub(r"[#\s]", "_", label) or "-1"
            lines += ["", f"{word} 0 {sizes[label]}"]
        lines.append(name)
        previous = label
    return "\n".join(lines) + "\n"


def _read_table(path: Path) -> Labels:
    options = TableOptions(roles={OTHER_NUMBERS: "metadata"})
    frame = read_frame(path, options, SILENT)
    roles = dict(zip(frame.fields, assign_roles(frame, options).roles))
    fields = [field for field in frame.fields if content_of(field) not in ("empty", "vectors")]
    if len(fields) < 2:
        raise TableError("it needs a column of ids and a column of classes; check the file")
    label = next((f for f in fields if frame.named and roles[f] == "label"), None)
    rest = [field for field in fields if field is not label]
    ids = next((f for f in rest if frame.named and roles[f] == "id"), None)
    ids = ids or max(rest, key=lambda field: len(set(as_names(field))))
    rest.remove(ids)
    if frame.named and len(fields) > 2:
        rest = [field for field in rest if not is_counter_name(field.name)]
    if label is None and len(rest) != 1:
        raise TableError(
            "it is unclear which column has the classes; head it 'class', or import the table and "
            "then choose a label set"
        )
    label = label or rest.pop()
    name = label.name if frame.named else "class"
    columns = [Column.of(name, "text", tidy_labels(as_names(label)))]
    columns += [as_metadata(field, "", []) for field in rest if roles[field] != "preview"]
    names = as_names(ids)
    rows = np.flatnonzero([bool(each) for each in names])
    return Labels(
        [names[row] for row in rows], [column.take(rows) for column in columns], frame.notes
    )

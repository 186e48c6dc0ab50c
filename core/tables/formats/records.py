"""JSON and JSON Lines, and the nested records that Parquet holds too."""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np

from ...errors import TableError
from ...wording import listed
from ..columns.names import id_rank, plain
from ..frame import Field, Frame, check_size, objects


def read_json(text: str, *, by_line: bool = False) -> Frame:
    """Read one JSON document, or one on each line. A file that is `by_line` may have one record."""
    decoder = json.JSONDecoder()
    documents = []
    place = 0
    try:
        while (place := json.decoder.WHITESPACE.match(text, place).end()) < len(text):  # type: ignore[attr-defined]
            document, place = decoder.raw_decode(text, place)
            documents.append(document)
    except json.JSONDecodeError as error:
        raise TableError(
            f"line {error.lineno} is not valid JSON ({error.msg}); save it again"
        ) from error
    if len(documents) != 1:
        return _frame(documents)
    cells = documents[0].values() if by_line and isinstance(documents[0], dict) else ()
    is_record = any(isinstance(cell, str) for cell in cells)
    return _frame(documents if is_record else documents[0])


def _frame(value: Any) -> Frame:
    if isinstance(value, list) and value and all(isinstance(row, dict) for row in value):
        check_size(len(value), len(value[0]))
        return Frame(_columns_of("", value))
    if isinstance(value, list) and value and all(isinstance(row, list) for row in value):
        if all(isinstance(cell, int | float | None) for cell in value[0]):
            return Frame([Field("vectors", objects(value))])
        names = [f"column {i}" for i in range(len(value[0]))]
        return Frame(_fields_of_rows(names, value), named=False)
    if not isinstance(value, dict) or not value:
        raise TableError(
            "it is JSON, but holds neither records, columns nor vectors; check the file"
        )
    if "asset" in value or ("format" in value and isinstance(value["format"], str)):
        raise TableError("it is a glTF scene, a study or a recipe, not a table")
    if {"columns", "data"} <= value.keys():  # pandas's "split"
        index = [Field("index", objects(value["index"]))] if "index" in value else []
        return Frame(index + _fields_of_rows(list(map(str, value["columns"])), value["data"]))
    if all(isinstance(each, dict) for each in value.values()):
        return _nested(value)
    lists = {name: each for name, each in value.items() if isinstance(each, list) and each}
    if "ids" in lists and "embeddings" in value:  # Chroma's, which also lists what it has included
        if "embeddings" not in lists and "documents" not in lists:
            raise TableError("it has no embeddings; get them with include=['embeddings']")
        lists.pop("included", None)
    others = [name for name in value if name not in lists and value[name] is not None]
    unused = [f"Not used: {', '.join(others)}."] if others else []
    wrapped = [each for each in lists.values() if isinstance(each[0], dict)]
    if len(lists) == len(wrapped) == 1:  # records under a key such as "data"
        return Frame(_frame(wrapped[0]).fields, notes=unused)
    if not lists or len({len(each) for each in lists.values()}) > 1:
        lengths = (
            listed(f"{name} has {len(each):,}" for name, each in lists.items()) or "it has none"
        )
        raise TableError(f"it is JSON, but needs lists of one length, and {lengths}")
    numbers = all(isinstance(c, int | float | None) for each in lists.values() for c in each[:5])
    has_roles = any(id_rank(name) == 0 or plain(name) in ("class", "label") for name in lists)
    if numbers and not has_roles:
        ids = Field("id", objects(lists), "id")
        note = "Each key was taken as an id, and its list as that item's vector."
        return Frame([ids, Field("vectors", objects(lists.values()))], notes=[note, *unused])
    fields = [field for name, cells in lists.items() for field in record_fields(name, cells)]
    for place, field in enumerate(fields):
        if (name := field.name.removeprefix("metadatas.")) not in lists and name != field.name:
            fields[place] = Field(name, field.values)
    return Frame(fields, notes=unused)


def _nested(value: dict[str, dict[str, Any]]) -> Frame:
    """Read a dict of dicts, which holds records by id or, as pandas writes, columns by index."""
    inner = list(dict.fromkeys(key for each in value.values() for key in each))

    def mixed(groups: Any) -> int:
        kinds = ({float if type(c) is int else type(c) for c in g if c is not None} for g in groups)
        return sum(len(each) > 1 for each in kinds)

    down = mixed(each.values() for each in value.values())
    across = mixed([each.get(key) for each in value.values()] for key in inner)
    if down == across:  # all of one type, so the longer side has the items
        down, across = len(value), len(inner)
    if down > across:
        return Frame([Field("index", objects(value)), *_columns_of("", list(value.values()))])
    cells = {name: [each.get(key) for key in inner] for name, each in value.items()}
    fields = [field for name in cells for field in record_fields(name, cells[name])]
    return Frame([Field("index", objects(inner)), *fields])


def _fields_of_rows(names: Sequence[str], rows: list[list[Any]]) -> list[Field]:
    if uneven := [place for place, row in enumerate(rows) if len(row) != len(names)]:
        raise TableError(f"row {uneven[0] + 1} does not have {len(names)} values; make them equal")
    return [field for name, cells in zip(names, zip(*rows)) for field in record_fields(name, cells)]


def _columns_of(prefix: str, records: Sequence[Any]) -> list[Field]:
    keys = dict.fromkeys(key for record in records if record for key in record)
    cells = {key: [record.get(key) if record else None for record in records] for key in keys}
    return [field for key in keys for field in record_fields(f"{prefix}{key}", cells[key])]


def record_fields(name: str, cells: Sequence[Any]) -> list[Field]:
    """Return a column's fields. Records give one per key, unless they are vectors or images."""
    if not all(isinstance(cell, dict | None) for cell in cells) or not any(cells):
        return [Field(name, objects(cells, len(cells)))]
    keys = next(cell for cell in cells if cell).keys()
    if {"type", "size", "indices", "values"} >= keys >= {"type", "values"}:
        return [Field(name, objects(map(_spark_vector, cells), len(cells)))]
    if keys == {"bytes", "path"}:  # an image of Hugging Face's datasets
        content, paths = ([cell and cell[key] for cell in cells] for key in ("bytes", "path"))
        if not any(content):
            return [Field(name, objects(paths))]
        return [Field(name, objects(content)), Field(f"{name}.path", objects(paths), "category")]
    return _columns_of(f"{name}.", cells)


def _spark_vector(cell: dict[str, Any] | None) -> Any:
    if not cell or cell["type"] == 1:
        return cell and cell["values"]
    check_size(1, cell["size"])
    vector = np.zeros(cell["size"])
    vector[cell["indices"]] = cell["values"]
    return vector.tolist()

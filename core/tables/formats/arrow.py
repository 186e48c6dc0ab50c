"""Parquet, Feather and Arrow streams, by Arrow, a column at a time."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from ...arrays import HUGE_VALUES, stack_rows
from ...model.table_options import TableOptions
from ...progress import Progress
from ..frame import PART_BYTES, Field, Frame, check_size, objects
from .records import record_fields


def read_parquet(path: Path, options: TableOptions, progress: Progress) -> Frame:
    from pyarrow import memory_map, parquet

    with memory_map(str(path)) as source, parquet.ParquetFile(source, pre_buffer=False) as file:
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        values = sum(g.column(i).num_values for g in groups for i in range(g.num_columns))
        check_size(file.metadata.num_rows, values // max(file.metadata.num_rows, 1))
        return _frame(progress.wait_for(file.read))


def parquet_parts(path: Path, progress: Progress) -> Iterator[Frame]:
    import pyarrow
    from pyarrow import parquet

    with parquet.ParquetFile(path, pre_buffer=False, buffer_size=2**20) as file:
        rows = file.metadata.num_rows
        done = 0
        size = sum(file.metadata.row_group(i).total_byte_size for i in range(file.num_row_groups))
        for batch in file.iter_batches(max(1, min(2**16, rows * PART_BYTES // max(size, 1)))):
            progress.report(done / rows)
            yield _frame(pyarrow.Table.from_batches([batch]), slice(done, done + len(batch)), rows)
            done += len(batch)


def read_feather(path: Path, options: TableOptions, progress: Progress) -> Frame:
    from pyarrow import feather

    table = progress.wait_for(lambda: feather.read_table(path, memory_map=False))
    check_size(*table.shape)
    return _frame(table)


def read_stream(path: Path, options: TableOptions, progress: Progress) -> Frame:
    """Read Arrow's streaming format, in which Hugging Face saves its data sets."""
    from pyarrow import ipc

    with path.open("rb") as file:
        table = progress.wait_for(lambda: ipc.open_stream(file).read_all())
    check_size(*table.shape)
    return _frame(table)


def _class_names(schema: Any) -> dict[str, list[str]]:
    """Return the names that Hugging Face records for each column of class numbers."""
    recorded = json.loads((schema.metadata or {}).get(b"huggingface", "{}"))
    features = recorded.get("info", {}).get("features") or {}
    return {
        name: feature["names"]
        for name, feature in features.items()
        if isinstance(feature, dict)
        and feature.get("_type") == "ClassLabel"
        and feature.get("names")
    }


def _frame(table: Any, part: slice = slice(None), rows: int = 0) -> Frame:
    """Convert an Arrow table, which may be one `part` of a file that has `rows` rows."""
    columns = zip(table.column_names, table.columns)
    fields = [field for name, column in columns for field in _fields(name, column)]
    index = (table.schema.pandas_metadata or {}).get("index_columns", [])
    for entry in (entry for entry in index if isinstance(entry, dict)):
        numbers = np.arange(entry["start"], entry["stop"], entry["step"])
        # A default index says nothing, and one that does not fit was left by a later edit.
        is_default = not entry["name"] and (entry["start"], entry["step"]) == (0, 1)
        if len(numbers) == (rows or len(table)) and not is_default:
            name = str(entry["name"] or "index")
            fields.insert(0, Field(name, numbers[part], "id" if entry["name"] else None))
    stored = [name for name in index if isinstance(name, str)]
    role = "id" if len(stored) == 1 else "metadata"
    classes = _class_names(table.schema)
    for place, field in enumerate(fields):
        if field.name in classes and field.values.ndim == 1:
            names = dict(enumerate(classes[field.name]))  # -1 stands for no class
            cells = (names.get(n, None if n == -1 else n) for n in field.values.tolist())
            fields[place] = Field(field.name, objects(cells), "label")
        if field.name in stored and not field.name.startswith("__index_level_"):
            fields[place] = Field(field.name, field.values, role)
    return Frame(fields)


def _fields(name: str, column: Any) -> list[Field]:
    import pyarrow
    from pyarrow import compute, types

    kind = column.type
    if types.is_dictionary(kind):
        return [Field(name, objects(column.to_pylist(), len(column)), "category")]
    if types.is_map(kind):
        return record_fields(name, column.to_pylist(maps_as_pydicts="lossy"))
    if types.is_struct(kind):
        return record_fields(name, column.to_pylist())
    if types.is_decimal(kind):
        column = column.cast(pyarrow.float64())
    if not types.is_nested(kind):
        if types.is_integer(kind) and column.null_count:  # as floats, long ids would lose digits
            return [Field(name, objects(column.to_pylist(), len(column)))]
        return [Field(name, column.to_numpy())]
    flat = column
    regular = True
    while hasattr(flat.type, "value_type"):
        lengths = compute.min_max(compute.list_value_length(flat))
        regular &= not flat.null_count and lengths["min"] == lengths["max"]
        flat = compute.list_flatten(flat)
    if regular and len(flat) and (types.is_floating(flat.type) or types.is_integer(flat.type)):
        width = len(flat) // len(column)
        if len(flat) < HUGE_VALUES or flat.null_count:
            return [Field(name, flat.to_numpy().reshape(len(column), width))]
        parts = (chunk.to_numpy().reshape(-1, width) for chunk in flat.chunks)
        return [Field(name, stack_rows(parts, (len(column), width), flat.type.to_pandas_dtype()))]
    return [Field(name, objects(column.to_pylist(), len(column)))]

"""HDF5 files that have a group for each item, such as `db/1.jpg/global_descriptor`."""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from ...errors import TableError
from ...wording import listed
from ..columns.names import id_rank, is_label_name
from ..frame import Field, Frame, check_size, matrix_field, objects

_MOST_SIZES = 4  # so few whole numbers are an image's size or a box, not a vector


def frame_by_item(arrays: Mapping[str, np.ndarray], wanted: str | None) -> Frame | None:
    """Return a row for each group, or None if the groups do not each hold a vector."""
    members: dict[str, dict[str, np.ndarray]] = defaultdict(dict)
    for path, array in arrays.items():
        group, _, name = path.rpartition("/")
        if group:
            members[name][group] = array.squeeze()
    items = list(dict.fromkeys(group for found in members.values() for group in found))
    vectors = [name for name in members if _are_vectors(name, members, len(items))]
    if not vectors or wanted in arrays:
        return None
    if wanted and wanted not in vectors:
        raise TableError(f"it has no vectors '{wanted}'; choose from {listed(vectors, 12)}")
    fields = [Field("id", objects(items), "id")]
    unused = [path for path in arrays if "/" not in path]
    for name, found in members.items():
        if name in ([wanted] if wanted else vectors):
            first = next(iter(found.values()))
            check_size(len(items), len(first))
            missing = np.full(len(first), np.nan, np.float32)
            fields.append(matrix_field(name, np.array([found.get(i, missing) for i in items])))
        elif all(each.ndim == 0 for each in found.values()):
            fields.append(
                Field(name, objects(found[i].item() if i in found else None for i in items))
            )
        else:
            unused.append(name)
    notes = ["Each group was taken as an item, and its name as the id."]
    return Frame(fields, notes=[*notes, f"Not used: {listed(unused)}."] if unused else notes)


def _are_vectors(name: str, members: dict[str, dict[str, np.ndarray]], items: int) -> bool:
    found = members[name]
    group, first = next(iter(found.items()))
    if len(found) < 2 or 2 * len(found) <= items or is_label_name(name) or id_rank(name) == 0:
        return False
    if first.ndim != 1 or any(each.shape != first.shape for each in found.values()):
        return False
    # Beside a matrix with as many rows, it is a column: the group is a split, or local features.
    beside = (each[group] for each in members.values() if group in each)
    if any(each.ndim == 2 and len(each) == len(first) for each in beside):
        return False
    return first.dtype.kind == "f" or (first.dtype.kind in "iub" and len(first) > _MOST_SIZES)

"""Which of a file's named arrays are the vectors, the ids, the labels and the pictures."""

import io
import re
from collections import Counter
from collections.abc import Iterable

import numpy as np

from ...errors import TableError
from ...model.table_options import TableOptions
from ...wording import Note, listed
from ..columns.cells import text
from ..columns.names import id_rank, is_label_name, plain
from ..frame import Field, Frame, matrix_field, objects

Arrays = dict[str, np.ndarray]
COMPONENT_NAMES = ("components", "feature names", "columns")
# As scikit-learn and MATLAB's data sets call them.
_LABEL_NAMES = ("y", "gnd", "gt", "truth", "truelabel", "truelabels", "true label", "groundtruth")
_POINT_WIDTHS = (3, 4, 6, 7, 9)  # a position, perhaps with an intensity, a normal or a colour
_FEWEST_POINTS = 16
_FEWEST_CLOUDS = 5  # fewer matrices that are all so narrow may be spaces of the same items


def frame_of_arrays(arrays: Arrays, options: TableOptions, notes: Iterable[str] = ()) -> Frame:
    """Return a field for each matrix and each 1-D array that has one row per item."""
    records = {len(each) for each in arrays.values() if each.dtype.names and each.ndim}
    plain_names = set(arrays)
    arrays = _flattened(arrays)
    numeric = {n: a for n, a in arrays.items() if a.dtype.kind in "fiub" and a.size}
    matrices = {n: a for n, a in numeric.items() if a.ndim == 2 and not _is_label(n)}
    if options.sheet:
        if options.sheet not in matrices:
            known = listed(matrices, 12)
            raise TableError(f"it has no matrix '{options.sheet}'; choose from {known}")
        matrices = {options.sheet: matrices[options.sheet]}
    else:
        matrices = _without_point_values(numeric, matrices)
    if not matrices:
        return _without_matrix(arrays)
    lists = {name: each for name, each in arrays.items() if each.ndim == 1}
    names = next((each for name, each in lists.items() if plain(name) in COMPONENT_NAMES), None)
    lists = {name: each for name, each in lists.items() if each is not names}
    lengths = {len(a) for n, a in lists.items() if _is_label(n) or id_rank(_last(n)) is not None}
    notes = list(notes)
    # Where both axes are described, only an array of ids or labels says that the columns are items.
    described = records | {len(each) for each in lists.values() if each.dtype.kind in "OSU"}
    own = {name: each for name, each in lists.items() if name in plain_names and "/" not in name}
    stated = {len(a) for n, a in own.items() if _is_label(n) or id_rank(_last(n)) == 0}
    for name, matrix in matrices.items():
        rows_fit = len(matrix) in lengths or (len(matrix) in described and not stated)
        if matrix.shape[1] in lengths and not rows_fit:
            matrices[name] = matrix.T
            notes.append(f"'{name}' has one column per item, and was transposed.")
    rows = len(matrices["vectors"]) if "vectors" in matrices else _row_count(matrices, lengths)
    fields = []
    for name, array in (arrays | matrices).items():
        if name in matrices and len(array) == rows:
            field = matrix_field(name, array)
            if names is not None and len(names) == array.shape[1]:
                field = Field(name, array, components=list(map(text, names)))
            fields.append(field)
        elif name in lists and len(array) == rows:
            short_name = name if _last(name) in arrays else _last(name)
            fields.append(Field(short_name, array, "label" if _is_label(name) else None))
        elif name in lists and plain(name) in ("ids", "labels"):
            raise TableError(f"it has {len(array)} {name} for {rows} vectors; save one each")
        elif _are_images(array) and len(array) == rows:
            fields.append(Field(name, objects(map(_png, array), rows)))
        elif array is not names:
            notes.append(Note(f"Not used: the array '{name}' of shape {array.shape}."))
    return Frame(fields, notes=notes)


def _without_point_values(arrays: Arrays, matrices: Arrays) -> Arrays:
    """Return the matrices that do not describe the points of clouds. Raise if no other is left."""
    clouds = {name: shape for name, each in arrays.items() if (shape := _cloud_shape(each))}
    kept = {name: each for name, each in matrices.items() if each.shape not in clouds.values()}
    lone = [name for name, each in matrices.items() if _cloud_shape(each[None])]
    if len(lone) >= _FEWEST_CLOUDS and len({min(each.shape) for each in matrices.values()}) == 1:
        clouds, kept = {lone[0]: matrices[lone[0]].shape}, {}
    if clouds and not kept:
        choice = ". If one of its matrices holds those, choose it" if matrices else ""
        raise TableError(
            f"it seems to hold point clouds, as in '{next(iter(clouds))}', which are not read; "
            f"import one vector for each cloud{choice}",
            option="sheet" if matrices else "",
        )
    return kept


def _cloud_shape(array: np.ndarray) -> tuple[int, ...] | None:
    """Return the numbers of clouds and of their points, if the array looks like coordinates."""
    if array.ndim != 3 or array.dtype.kind != "f":
        return None
    width, points = sorted(array.shape[1:])
    return (len(array), points) if width in _POINT_WIDTHS and points >= _FEWEST_POINTS else None


def _flattened(arrays: Arrays) -> Arrays:
    """Return the arrays with records split into their fields, and axes of length 1 dropped.

    A field whose name another array has too is named after its record as well.
    """
    flat = {}
    uses = Counter(key for name, array in arrays.items() for key in array.dtype.names or [name])
    for name, array in arrays.items():
        parts = {key: array[key] for key in array.dtype.names or ()} or {name: array}
        for key, part in parts.items():
            is_matrix = part.ndim == 2 and (key == "vectors" or len(arrays) == 1)
            unique = f"{name}/{key}" if array.dtype.names and uses[key] > 1 else key
            flat[unique] = part if is_matrix or part.size < 2 else part.squeeze()
    return flat


def _last(name: str) -> str:
    return name.replace("/", ".").rpartition(".")[2]


def _is_label(name: str) -> bool:
    words = re.sub(r"\b(train|test|val|valid)\b", "", plain(_last(name))).strip()
    return is_label_name(words) or words in _LABEL_NAMES


def _row_count(matrices: Arrays, lengths: set[int]) -> int:
    counts = Counter(len(each) for each in matrices.values())
    named = [count for count in counts if count in lengths]
    if len(named or counts) > 1:
        shapes = (f"{name} {each.shape}" for name, each in matrices.items())
        raise TableError(
            f"its matrices differ in their rows ({listed(shapes)}); choose one", option="sheet"
        )
    return (named or list(counts))[0]


def _without_matrix(arrays: Arrays) -> Frame:
    lists = {name: each for name, each in arrays.items() if each.ndim == 1}
    if len(lists) < max(2, len(arrays)) or len({len(each) for each in lists.values()}) > 1:
        shapes = listed(f"{name} {each.shape}" for name, each in arrays.items()) or "none"
        raise TableError(f"it needs a two-dimensional array of numbers, and has {shapes}")
    if all(each.dtype.kind == "f" and id_rank(name) != 0 for name, each in lists.items()):
        vectors = matrix_field("vectors", np.array(list(lists.values())))
        note = "Each array's name was taken as an id, and the array as that item's vector."
        return Frame([Field("id", objects(lists), "id"), vectors], notes=[note])
    return Frame([Field(name, each) for name, each in lists.items()])


def _are_images(array: np.ndarray) -> bool:
    colour = array.ndim == 4 and array.shape[3] in (3, 4)
    return array.dtype == np.uint8 and (array.ndim == 3 or colour)


def _png(pixels: np.ndarray) -> bytes:
    from PIL import Image

    output = io.BytesIO()
    Image.fromarray(pixels).save(output, "png", compress_level=1)
    return output.getvalue()

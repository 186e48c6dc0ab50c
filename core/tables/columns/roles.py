"""Which columns are the ids, the labels, the features and the metadata."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ...algorithms.distances.metric import NARROW
from ...errors import TableError
from ...media.registry import medium_of
from ...model.table_options import TableOptions
from ..frame import Field, Frame
from .cells import counts_up, elements, is_whole, text
from .names import (
    find_column,
    id_rank,
    is_counter_name,
    is_kind_name,
    is_label_name,
    is_split_name,
    is_text_name,
    is_worded,
    plain,
)
from .values import as_names, content_of, holds_image_paths, is_ragged

OTHER_NUMBERS = "*"  # in `TableOptions.roles`, every column of plain numbers without a role
_MOST_KINDS = 3  # of columns that are named like classes; more are a vocabulary


@dataclass(frozen=True, eq=False)
class Roles:
    """One of `ROLES` for each field, and what each holds. `counts_rows` is set if the ids are just
    the row numbers that pandas or R write, and `completes_list` if plain numbers and a list are
    one vector. The columns in `codes` would be features, but hold the numbers of classes."""

    roles: list[str]
    contents: list[str]
    counts_rows: bool
    completes_list: bool
    codes: list[int]


def assign_roles(frame: Frame, options: TableOptions) -> Roles:
    """Return each field's role: by the options first, then the format, then names and values."""
    fields = frame.fields
    names = [field.name for field in frame.fields]
    contents = [content_of(field) for field in fields]
    if contents.count("vectors") > 1:  # lists such as token ids are no second space
        for place, field in enumerate(fields):
            if contents[place] == "vectors" and is_ragged(field):
                contents[place] = "text"
    roles = {find_column(names, n): role for n, role in options.roles.items() if n != OTHER_NUMBERS}
    sought = {"id", "label"} - set(roles.values())
    for role, option in (("id", options.id_column), ("label", options.label_column)):
        if option is not None:
            sought.discard(role)
            if option.lower() != "none":
                roles = {i: each for i, each in roles.items() if each != role}
                roles[find_column(names, option)] = role
    for role in ("id", "label"):
        if list(roles.values()).count(role) > 1:
            raise TableError(f"only one column can be the {role}", option="roles")
    free = [i for i, kind in enumerate(contents) if i not in roles and kind in ("numbers", "text")]
    counters = [i for i in free if _is_counter(frame, i, contents)]
    labels = [i for i in free if fields[i].role == "label" or _is_label(frame, i)]
    named_ids = [i for i in free if frame.named and _is_named_id(fields[i], contents[i])]
    if "id" in sought:
        others = [i for i in free if i not in labels]
        best = next(_id_candidates(frame, others, named_ids, counters, contents), None)
        if best is not None:
            roles[best] = "id"
    if "label" in sought:
        ranked = sorted(labels, key=lambda i: not is_label_name(names[i]))
        if not frame.named:
            ranked += [i for i in free if contents[i] == "text" and _repeats(fields[i])]
        if unused := [i for i in ranked if i not in roles]:
            roles[unused[0]] = "label"
    vectors = [i for i, kind in enumerate(contents) if kind == "vectors"]
    has_vectors = any(roles.get(i, "feature") == "feature" for i in vectors)
    numbers = options.roles.get(OTHER_NUMBERS) or ("metadata" if has_vectors else "feature")
    special = {*labels, *named_ids}
    taken = {*roles, *special, *counters}
    beside = [i for i in free if contents[i] == "numbers" and i not in taken]
    completes_list = OTHER_NUMBERS not in options.roles and _completes_list(frame, beside, contents)
    if completes_list:
        numbers = "feature"
    for place, (field, kind) in enumerate(zip(fields, contents)):
        if place in roles:
            continue
        if kind == "empty" or place in counters:
            roles[place] = "ignore"
        elif kind == "images" or holds_image_paths(field):
            roles[place] = "preview"
        elif kind == "vectors":
            roles[place] = "feature"
        elif kind == "numbers" and place not in special and field.role in (None, "feature"):
            roles[place] = numbers
        else:
            roles[place] = "metadata"
    features = [i for i in beside if roles[i] == "feature"]
    codes = [] if OTHER_NUMBERS in options.roles else _class_codes(frame, features)
    roles |= dict.fromkeys(codes, "metadata")
    classes = [i for i in codes if not is_split_name(names[i])]
    classes = [i for i in classes if is_kind_name(names[i])] or classes
    if len(classes) == 1 and "label" in sought and "label" not in roles.values():
        roles[classes[0]] = "label"
    counted_ids = (fields[i] for i in counters if "id" in sought and roles[i] == "id")
    counts_rows = any(counts_up(as_names(field)) for field in counted_ids)
    return Roles(
        [roles[i] for i in range(len(fields))], contents, counts_rows, completes_list, codes
    )


def feature_roles(frame: Frame, components: Collection[str]) -> dict[str, str]:
    """Return roles that keep a known space's `components` from being taken for classes."""
    worded = set(filter(is_worded, components))
    return {field.name: "feature" for field in frame.fields if field.name in worded}


def _class_codes(frame: Frame, features: list[int]) -> list[int]:
    """Return those of the `features` that number classes.

    Their few whole values repeat, and their names either say so, as `species` does, or are words
    among the names of coordinates, such as `pixel7`.
    """
    fields = frame.fields
    worded = [i for i in features if frame.named and is_worded(fields[i].name)]
    among_coordinates = len(features) > 2 * len(worded)
    named = [i for i in worded if is_kind_name(fields[i].name) or is_split_name(fields[i].name)]
    if 2 * len(named) >= len(features) or len(named) > _MOST_KINDS:
        named = []  # a table of attributes, or the counts of words
    elif not among_coordinates:
        named = [i for i in named if i in (*features[:2], *features[-2:])]
    codes = [i for i in (worded if among_coordinates else named) if _all_whole(fields[i])]
    return [i for i in codes if _are_classes(fields[i], counting=i not in named)]


def _are_classes(field: Field, *, counting: bool) -> bool:
    """Return whether the whole numbers repeat and, if `counting`, leave few gaps above 0."""
    values = {int(name) for name in as_names(field) if name}
    repeat = 2 <= len(values) <= len(field.values) / 2
    return repeat and (not counting or max(values) <= 2 * len(values))


def _completes_list(frame: Frame, numbers: list[int], contents: list[str]) -> bool:
    """Return whether a short list, such as a histogram, forms one vector with columns like `f1`.

    Beside an embedding, numbers are metadata, and so are any with a name or whole values.
    """
    lists = [field for field, kind in zip(frame.fields, contents) if kind == "vectors"]
    if not frame.separator or len(lists) != 1 or not numbers:
        return False
    first = next(filter(None, map(elements, lists[0].values)))
    others = [frame.fields[place] for place in numbers]
    return len(first) <= NARROW and not any(is_worded(f.name) or _all_whole(f) for f in others)


def _is_label(frame: Frame, place: int) -> bool:
    field = frame.fields[place]
    if not frame.named or field.role == "metadata":
        return False
    if is_label_name(field.name):
        return True
    if plain(field.name) == "y":  # scikit-learn's name, unless it goes with an x
        coordinate = any(plain(each.name) == "x" for each in frame.fields)
        return len(frame.fields) > 2 and not coordinate and _all_whole(field) and _repeats(field)
    # Numbering that starts again is a column of classes that pandas joined on.
    last = place == len(frame.fields) - 1 > 2 and field.name == "0"
    return last and counts_up([each.name for each in frame.fields[:-1]]) and _all_whole(field)


def _is_named_id(field: Field, content: str) -> bool:
    rank = id_rank(field.name)
    if rank == 1 and content == "numbers":  # a column called "shape" or "words" may measure
        return _all_whole(field) and not _repeats(field)
    return rank is not None


def _is_counter(frame: Frame, place: int, contents: list[str]) -> bool:
    """Return whether the column holds row numbers, perhaps sorted or filtered since."""
    field = frame.fields[place]
    if contents[place] != "numbers" or field.role:
        return False
    if frame.named:
        return is_counter_name(field.name) and (place < 2 or bool(field.name)) and _all_whole(field)
    if place or len(frame.fields) < 2 or len(frame) < 4 or not _all_whole(field) or _repeats(field):
        return False
    numbers = list(map(int, as_names(field)))
    rising = all(a < b for a, b in pairwise(numbers))
    shuffled = counts_up(sorted(numbers))
    others_whole = contents[1] == "numbers" and _all_whole(frame.fields[1])
    return shuffled or (len(numbers) >= 10 and (rising or not others_whole))


def _id_candidates(
    frame: Frame, free: list[int], named: list[int], counters: list[int], contents: list[str]
) -> Iterator[int]:
    """Yield possible id columns, best first. One called `id` counts even if it has repeats."""
    fields = frame.fields
    # A column called `document` may hold the documents themselves.
    free = [i for i in free if not _is_prose(fields[i])]
    ranks = {i: id_rank(fields[i].name) for i in named if i in free}
    yield from (i for i in free if fields[i].role == "id")
    for rank in (0, 1, 2):
        yield from (i for i in ranks if ranks[i] == rank and not (rank and _repeats(fields[i])))
    words = [i for i in free if contents[i] == "text" and fields[i].values.dtype.kind != "M"]
    # A file column that repeats a name now and then is still meant as the id.
    likely = [i for i in words if ranks.get(i) == 1] if frame.named else words[:1]
    yield from (i for i in likely if 10 * len(set(as_names(fields[i]))) > 9 * len(frame))
    words = [i for i in words if not is_text_name(fields[i].name)]
    yield from (i for i in words if not _repeats(fields[i]) and _is_short(fields[i]))
    yield from (i for i in counters if not _repeats(fields[i]))


def _all_whole(field: Field) -> bool:
    if field.values.dtype.kind in "fiu":
        return bool((np.nan_to_num(field.values) % 1 == 0).all() and not (field.values < 0).any())
    return all(is_whole(name) for name in as_names(field) if name)


def _repeats(field: Field) -> bool:
    names = as_names(field)
    return len(set(names)) < len(names) or "" in names


def _is_prose(field: Field) -> bool:
    cells = [cell for cell in field.values[:50].tolist() if isinstance(cell, str)]
    long = [c for c in cells if c.count(" ") > 6 or (len(c) > 12 and max(c) >= "\u3000")]  # or CJK
    files = any(medium_of(cell) for cell in long[:3])
    return id_rank(field.name) != 0 and 2 * len(long) > len(cells) and not files


def _is_short(field: Field) -> bool:
    """Return whether its cells are short like names, unlike sentences and lists."""
    cells = field.values[:50].tolist()
    return all(isinstance(cell, str | bytes) and text(cell).count(" ") < 4 for cell in cells)

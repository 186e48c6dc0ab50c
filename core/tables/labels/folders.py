"""Classes from files' paths: one folder a class, or names that start with the class."""

import re
import statistics
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from pathlib import PurePosixPath

from ..columns.names import plain
from .spelling import tidy_labels

_SPLIT = re.compile(
    r"(train|trainval|test|val|valid|validation|dev|eval|holdout|extra|unlabell?ed)(ing)?(set)?"
)
_SHARD = re.compile(
    r"(.* )?(part|shard|chunk|batch|fold|split|disc|disk|cd|image|img|file|data)s? ?\d+( of \d+)?"
    r"|\d{3,}( \d+)+"  # a range or a date
    r"|[1-9]\d\d[a-z][a-z ]{4}"  # a camera's folder, such as 100CANON
)
_INPUT = re.compile(r".*images?|imgs?|photos?|frames?|rgb|inputs?|originals?")
_ANNOTATION = re.compile(r"masks?|labels?|annotations?|gt|(ground)?truth|seg(mentations?)?|depths?")
# What devices and programs call a file, which says nothing of what it shows.
_DEFAULT_NAME = re.compile(
    r"(img|image|dsc[fn]?|pxl|dji|gopr|mvimg|vid|photo|pic|scan|screen ?shot|whats ?app|untitled"
    r"|file|frame|rec|recording)( .*)?|.?"
)
_NAMED_SHARE = 0.9  # of the files: lower offers labels more often, also where names agree by chance
_COMMON_ENDING = 0.85  # of the files: lower tolerates more strays, but may drop a large class
_MOST_REPEATS = 0.1  # of the names: higher accepts more layouts, but takes revisions for classes


def folder_labels(ids: Sequence[str]) -> list[str]:
    """Return each file's class: its folder, less shared parts, splits, shards and model folders.

    Where only splits, shards or masks tell the files apart, those are the classes.
    """
    labels = _labels(_class_folders(ids))
    return labels if len(set(labels)) > 1 else _labels(_without_fixed_ending(_folders(ids)))


def name_labels(ids: Sequence[str]) -> list[str]:
    """Return the start of each file's name: `sea_lion` of `sea_lion_12`, and `7` of `7_ann_0`."""
    return tidy_labels([_name_start(PurePosixPath(name).stem) for name in ids])


def names_are_classes(ids: Sequence[str]) -> bool:
    """Return whether the starts of the names sort nearly all the files into several classes."""
    sizes = [
        size
        for label, size in Counter(name_labels(ids)).items()
        if size >= 3 and (label.isdecimal() or not _is_default_name(plain(label)))
    ]
    return len(sizes) > 1 and sum(sizes) >= _NAMED_SHARE * len(ids)


def _is_default_name(name: str) -> bool:
    return bool(_DEFAULT_NAME.fullmatch(name) or _SPLIT.fullmatch(name))


def _name_start(stem: str) -> str:
    """Return the words before the first number, or else the first word."""
    numbered = re.match(r"(\D*[^\W\d_]{3}(?=\d+(\b|_))|\D+(?=[\W_][^\W_]*\d))", stem)
    first = numbered or re.match(r"[^\W_]+(?=[\W_])|[^\W\d_]+(?=\d*$)", stem)
    return first[0].strip(" _-.(#") if first else ""


def _labels(paths: list[list[str]]) -> list[str]:
    if _has_model_folders(paths):
        paths = [parts[:-1] or parts for parts in paths]
    common = 0
    while all(len(parts) > common + 1 and parts[common] == paths[0][common] for parts in paths):
        common += 1
    return ["/".join(parts[common:]) for parts in paths]


def folders_are_classes(ids: Sequence[str]) -> bool:
    """Return whether each folder looks like a class, rather than a model or a revision."""
    paths = _class_folders(ids)
    labels = _labels(paths)
    sizes = Counter(label for label in labels if label)
    if len(sizes) < 2 or statistics.median(sizes.values()) <= 1:
        return False
    if _has_model_folders(paths):
        names = [parts[-1].casefold() for parts in paths if parts]
        # Numbered shards, such as 0/ to 18/, only keep the folders small.
        if all(re.fullmatch(r"\d{1,3}", label) for label in sizes) or _are_prefixes(labels, names):
            return False
    else:
        names = [PurePosixPath(name).stem.casefold() for name in ids]
        if all(map(_starts_serial_number, labels, names)):
            return False
    # Revisions repeat some descriptive names; class folders repeat none, or number them.
    counts = Counter(names)
    repeated = sum(n for name, n in counts.items() if n > 1 and re.fullmatch(r"\D{6,}", name))
    return repeated < _MOST_REPEATS * len(ids)


def _are_prefixes(labels: Sequence[str], names: Sequence[str]) -> bool:
    """Return whether the folders only sort the models by their first letters."""
    pairs = zip(labels, names)
    return all(len(label) <= 2 and name.startswith(label.casefold()) for label, name in pairs)


def _starts_serial_number(label: str, name: str) -> bool:
    """Return whether the folder only repeats the first digits of the file's number or hash."""
    is_serial = bool(re.fullmatch(r"[0-9a-f]{5,}", name)) and not name.isalpha()
    start = label.replace("/", "").casefold()
    return is_serial and name.startswith(start) and (len(start) <= 2 or start.isdecimal())


def _folders(ids: Sequence[str]) -> list[list[str]]:
    return [name.split("/")[:-1] for name in ids]


def _class_folders(ids: Sequence[str]) -> list[list[str]]:
    """Return each file's folders, less those that only arrange the collection."""
    paths = list(map(tuple, _folders(ids)))
    children = defaultdict(set)
    for parts in set(paths):
        for depth, part in enumerate(parts):
            children[parts[:depth]].add(part)
    arranging = {
        parent: _splits(names) | _shards(names) | _inputs_and_annotations(names)
        for parent, names in children.items()
    }
    return _without_fixed_ending(
        [
            [part for i, part in enumerate(parts) if part not in arranging[parts[:i]]]
            for parts in paths
        ]
    )


def _words(folder: str) -> list[str]:
    return re.findall(r"[^\W\d]+", plain(folder))


def _splits(siblings: Collection[str]) -> set[str]:
    """Return those that differ only in a word such as `train`, which beside `bus` is a class."""
    groups: dict[tuple[str, ...], dict[str, str]] = defaultdict(dict)
    for folder in siblings:
        words = _words(folder)
        if split := next(filter(_SPLIT.fullmatch, words), None):
            groups[tuple(word for word in words if word != split)][folder] = split
    return {
        folder
        for rest, group in groups.items()
        if len(set(group.values())) > 1 or (not rest and len(group) == len(siblings))
        for folder in group
    }


def _shards(siblings: Collection[str]) -> set[str]:
    """Return them all if they are numbered parts of one whole."""
    alike = len({tuple(_words(folder)) for folder in siblings}) == 1
    return set(siblings) if alike and all(_SHARD.fullmatch(plain(f)) for f in siblings) else set()


def _inputs_and_annotations(siblings: Collection[str]) -> set[str]:
    """Return those such as `images` and `masks`, if there are both."""
    annotations = {f for f in siblings if any(map(_ANNOTATION.fullmatch, _words(f)))}
    inputs = {f for f in siblings if any(map(_INPUT.fullmatch, _words(f)))} - annotations
    return inputs | annotations if inputs and annotations else set()


def _without_fixed_ending(paths: list[list[str]]) -> list[list[str]]:
    """Return the folders without an ending that most files have, such as `models`."""
    while endings := Counter(parts[-1] for parts in paths if len(parts) > 1):
        ending, count = endings.most_common(1)[0]
        parents = {tuple(parts[:-1]) for parts in paths if parts[-1:] == [ending]}
        if count < _COMMON_ENDING * len(paths) or len(parents) < 2:
            break
        paths = [parts[:-1] if parts[-1:] == [ending] else parts for parts in paths]
    return paths


def _has_model_folders(paths: list[list[str]]) -> bool:
    """Return whether the innermost folders that differ hold one model each."""
    sizes = Counter(map(tuple, paths))
    return statistics.median(sizes.values()) <= 1

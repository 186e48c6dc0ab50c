"""Classes from a layout of one folder a class."""

import re
import statistics
from collections import Counter
from collections.abc import Sequence
from pathlib import PurePosixPath

_SPLITS = {"train", "training", "test", "val", "valid", "validation"}
_COMMON_ENDING = 0.85  # of the files: lower tolerates more strays, but may drop a large class
_MOST_REPEATS = 0.1  # of the names: higher accepts more layouts, but takes revisions for classes


def folder_labels(ids: Sequence[str]) -> list[str]:
    """Return each file's class: its folder, less shared parts, splits and per-model folders."""
    paths = _without_fixed_ending(ids)
    if _has_model_folders(ids):
        paths = [parts[:-1] or parts for parts in paths]
    common = 0
    while all(len(parts) > common + 1 and parts[common] == paths[0][common] for parts in paths):
        common += 1
    return ["/".join(parts[common:]) for parts in paths]


def folders_are_classes(ids: Sequence[str]) -> bool:
    """Return whether each folder looks like a class, rather than a model or a revision."""
    labels = folder_labels(ids)
    sizes = Counter(label for label in labels if label)
    if len(sizes) < 2 or statistics.median(sizes.values()) <= 1:
        return False
    if _has_model_folders(ids):
        names = [parts[-1].casefold() for parts in _without_fixed_ending(ids) if parts]
        # Numbered shards, such as 0/ to 18/, only keep the folders small.
        if all(re.fullmatch(r"\d{1,3}", label) for label in sizes) or _are_prefixes(labels, names):
            return False
    else:
        names = [PurePosixPath(name).stem.casefold() for name in ids]
    # Revisions repeat some descriptive names; class folders repeat none, or number them.
    counts = Counter(names)
    repeated = sum(n for name, n in counts.items() if n > 1 and re.fullmatch(r"\D{6,}", name))
    return repeated < _MOST_REPEATS * len(ids)


def _are_prefixes(labels: Sequence[str], names: Sequence[str]) -> bool:
    """Return whether the folders only sort the models by their first letters."""
    pairs = zip(labels, names)
    return all(len(label) <= 2 and name.startswith(label.casefold()) for label, name in pairs)


def _without_fixed_ending(ids: Sequence[str]) -> list[list[str]]:
    """Return each file's folders, less splits and an ending that most have, such as `models`."""
    paths = [
        [part for part in PurePosixPath(name).parts[:-1] if part.lower() not in _SPLITS]
        for name in ids
    ]
    while endings := Counter(parts[-1] for parts in paths if len(parts) > 1):
        ending, count = endings.most_common(1)[0]
        parents = {tuple(parts[:-1]) for parts in paths if parts[-1:] == [ending]}
        if count < _COMMON_ENDING * len(paths) or len(parents) < 2:
            break
        paths = [parts[:-1] if parts[-1:] == [ending] else parts for parts in paths]
    return paths


def _has_model_folders(ids: Sequence[str]) -> bool:
    """Return whether the innermost folders that differ hold one model each."""
    sizes = Counter(tuple(parts) for parts in _without_fixed_ending(ids))
    return statistics.median(sizes.values()) <= 1

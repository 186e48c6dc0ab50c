"""The result of a search for duplicates, kept in the study's cache. It holds no item's content."""

import json
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from ..errors import MALFORMED, ShapescopeError, is_readable
from ..files import write_text
from ..media.copies import DUPLICATE_RELATIONS, Match
from ..model.study import Study

Pair = tuple[int, int]


@dataclass(frozen=True, eq=False)
class Duplicates:
    """`twins` lists the rows with equal content, under the first, which alone is in `matches`.

    A pair has its lower row first.
    """

    matches: dict[Pair, Match]
    notes: list[str]
    twins: dict[int, list[int]] = field(default_factory=dict)


def _files(study: Study) -> list[Path]:
    caches = (folder / "cache" for folder in [*study.revisions] if folder.is_dir())
    return [cache / "duplicates.json" for cache in caches if not cache.is_symlink()]


def read_duplicates(study: Study, key: str) -> Duplicates | None:
    """What was kept under that key in a folder of the study; None if nothing usable was."""
    for file in _files(study):
        with suppress(OSError, *MALFORMED):
            kept = json.loads(file.read_bytes())
            if kept["key"] == key:
                matches = {(int(a), int(b)): _match(each) for a, b, each in kept["matches"]}
                twins = {int(rows[0]): [*map(int, rows)] for rows in kept["twins"]}
                rows = [row for each in (*matches, *twins.values()) for row in each]
                if all(0 <= row < len(study.collection) for row in rows):
                    return Duplicates(matches, [*map(str, kept["notes"])], twins)
    return None


def _match(entry: dict[str, Any]) -> Match:
    if entry["relation"] not in DUPLICATE_RELATIONS:
        raise ValueError("unknown relation")
    where, regions = tuple(entry["where"]), tuple(map(tuple, entry["regions"]))
    return replace(Match(**entry), where=where, regions=regions)


def keep_duplicates(study: Study, key: str, found: Duplicates) -> None:
    """A study that cannot be written to is searched again next time."""
    matches = [[*pair, asdict(match)] for pair, match in found.matches.items()]
    kept = {"key": key, "matches": matches, "twins": [*found.twins.values()], "notes": found.notes}
    for file in _files(study):
        with suppress(OSError, ShapescopeError):
            file.parent.mkdir(exist_ok=True)
            write_text(file, json.dumps(kept, default=lambda number: number.item()))


def was_searched(study: Study) -> bool:
    return any(is_readable(file) for file in _files(study))

"""Matching names to items: `m12`, `12` and `db/0/m12/m12.off` may all be one model."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping, Sequence

from ..lazy import cached_property
from ..media.registry import MEDIA, MESH

ABSENT, AMBIGUOUS = "absent", "ambiguous"
_SUFFIXES = tuple(end for medium in MEDIA.values() for end in medium.suffixes)
_NOT_MESHES = tuple(end for end in _SUFFIXES if end not in MESH.suffixes)
_SCANS = 4  # so many look-ups cost less than building the index
_NUMBER = re.compile(r"0*(\d+)(?:\.0+)?")
_PSB_MODEL = re.compile(r"m0*(\d+)")  # PSB calls its model 12 m12, and never M12


def _plain(name: str) -> str:
    return unicodedata.normalize("NFC", name.strip().replace("\\", "/")).casefold()


def _parts(name: str) -> tuple[str, ...]:
    *folders, last = [part for part in _plain(name).split("/") if part not in ("", ".")] or [""]
    if last.endswith(_SUFFIXES):
        last = last.rpartition(".")[0]
    number = _NUMBER.fullmatch(last)
    return (*folders, number[1] if number else last)


def _as_number(name: str) -> str:
    """Return a PSB model's id without its m, as 12 for m12; any other id as it is."""
    folders, slash, last = name.strip().replace("\\", "/").rpartition("/")
    stem = last.rpartition(".")[0] if last.lower().endswith(MESH.suffixes) else last
    model = _PSB_MODEL.fullmatch(stem)
    return folders + slash + model[1] if model else name


class IdIndex:
    """Two names match if, apart from spelling and file type, one's path ends with the other's."""

    def __init__(self, ids: Sequence[str], former: Mapping[str, str] | None = None) -> None:
        """`former` maps the ids that items once had to their present ones."""
        self._ids = ids
        self._former = dict(former or {})
        self._lookups = 0

    @cached_property
    def _exact(self) -> dict[str, int]:
        return {name: row for row, name in enumerate(self._ids)}

    @cached_property
    def _earlier(self) -> tuple["IdIndex", list[int]]:
        return IdIndex(list(self._former)), [self._exact[name] for name in self._former.values()]

    @cached_property
    def _paths(self) -> tuple[dict[tuple[str, ...], list[int]], dict[tuple[str, ...], list[int]]]:
        whole, tails = defaultdict(list), defaultdict(list)
        for row, name in enumerate(self._ids):
            parts = _parts(name)
            whole[parts].append(row)
            for start in range(len(parts)):
                tails[parts[start:]].append(row)
        return dict(whole), dict(tails)

    def find(self, name: str, *, longer: bool = True) -> list[int]:
        """Return the rows that `name` may mean. With `longer`, extra leading folders match."""
        self._lookups += 1
        if self._lookups <= _SCANS and name in self._ids:
            return [self._ids.index(name)]
        if name in self._exact:
            return [self._exact[name]]
        if name in self._former:
            return [self._exact[self._former[name]]]
        (whole, tails), parts = self._paths, _parts(name)
        rows = tails.get(parts, [])
        if not rows and longer:
            rows = next((whole[parts[i:]] for i in range(1, len(parts)) if parts[i:] in whole), [])
        if not rows:
            rows = self._find_model(name, longer)
        if not rows and self._former:
            index, present = self._earlier
            return list(dict.fromkeys(present[row] for row in index.find(name, longer=longer)))
        if 1 < len(rows) <= 64:  # the spelling may still decide, as between part.stl and part.obj
            last = _plain(name).rpartition("/")[2]
            files = {row: _plain(self._ids[row]).rpartition("/")[2] for row in rows}
            alike = [row for row, file in files.items() if last in (file, file.rpartition(".")[0])]
            return alike or rows
        return rows

    @cached_property
    def _models(self) -> "IdIndex | None":
        """These ids without their m; None unless some have one, and none is a number."""
        bare = list(map(_as_number, self._ids))
        if bare == list(self._ids) or any(_parts(name)[-1].isdecimal() for name in self._ids):
            return None
        return IdIndex(bare)

    def _find_model(self, name: str, longer: bool) -> list[int]:
        """Return the rows that match a number to a PSB name such as m12, or the reverse."""
        if _parts(name)[-1].isdecimal() and not name.lower().endswith(_NOT_MESHES):
            return self._models.find(name, longer=longer) if self._models else []
        if (bare := _as_number(name)) == name:
            return []
        rows = self.find(bare, longer=longer)
        return [row for row in rows if not self._ids[row].lower().endswith(_NOT_MESHES)]

    def match(self, names: Sequence[str]) -> tuple[dict[int, int], dict[int, str]]:
        """Map positions in `names` to rows, one to one, and return why the others have none."""
        claims, causes = defaultdict(list), {}
        for place, name in enumerate(names):
            rows = self.find(name)
            if len(rows) == 1:
                claims[rows[0]].append(place)
            else:
                causes[place] = AMBIGUOUS if rows else ABSENT
        matched = {}
        for row, places in claims.items():
            exact = [place for place in places if names[place] == self._ids[row]]
            if exact or len(places) == 1:
                matched[(exact or places)[0]] = row
            causes.update({p: ABSENT if exact else AMBIGUOUS for p in places if p not in matched})
        return dict(sorted(matched.items())), causes

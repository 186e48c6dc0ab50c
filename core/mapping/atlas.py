"""A map as an atlas of the collection: where each item lies, and the named regions."""

from collections import Counter
from dataclasses import dataclass
from itertools import islice, zip_longest
from typing import NamedTuple

import numpy as np

from ..algorithms.som.atlas import Atlas, make_atlas
from ..algorithms.som.regions import commonest, pieces, valleys
from ..algorithms.som.training import Som
from ..arrays import BoolArray, FloatArray, IntArray, sample_rows
from ..errors import ShapescopeError
from ..media.text.words import content_words
from ..memo import Memo
from ..model.collection import Collection
from ..model.columns import Column
from ..model.space import Space
from ..model.study import Study
from ..progress import SILENT, Progress
from ..search.word_search import find_text_encoder, name_groups
from ..wording import counted
from .maps import SpaceMap

_VALLEYS = 12  # the most regions on a map without labels
_RANGES = 5  # the quantile ranges of a numeric column
_TEXTS_PER_VALLEY = 150
_LETTERS_PER_TEXT = 2000
_STEM = 4  # letters; two words that start alike, as "wing" and "wings" do, name no region together
_DOMINANT = 0.35  # from a group's overall share (0) to a pure cell (1): higher colours fewer cells
_atlases: Memo[Atlas] = Memo(6)


class Region(NamedTuple):
    """Adjacent `cells` that belong to the group with that `code`."""

    code: int
    cells: IntArray


@dataclass(frozen=True, eq=False)
class Exploration:
    """The items of `trained`, in groups: the values of the column `by`, or else the map's valleys.

    `codes` gives each item's index in the groups' `names`, or -1. `held` gives the group that
    dominates each cell, or -1.
    """

    space: str
    trained: SpaceMap
    atlas: Atlas
    by: str | None
    names: list[str]
    codes: IntArray
    held: IntArray
    regions: list[Region]
    noun: str  # what a group is called
    namer: str = ""  # the model that chose the names, if one did

    def among(self, rows: IntArray) -> BoolArray:
        return np.isin(self.trained.rows, rows)

    def rows_of(self, code: int) -> IntArray:
        return self.trained.rows[self.codes == code]

    @property
    def purity(self) -> float | None:
        """Return the chance that two items in one cell belong to the same group."""
        known = self.codes >= 0
        cells, codes = self.trained.som.cells[known], self.codes[known]
        sizes = np.bincount(cells)[cells]
        keys = cells * len(self.names) + codes
        _, pair, together = np.unique(keys, return_inverse=True, return_counts=True)
        shares = (together[pair] - 1)[sizes > 1] / (sizes[sizes > 1] - 1)
        return float(shares.mean()) if self.by and len(shares) else None

    @property
    def summary(self) -> str:
        if (purity := self.purity) is None:
            named = f" · a model chose the names ({self.namer})" if self.namer else ""
            return f"{counted(len(self.regions), 'region')} between the ridges{named}"
        som = self.trained.som
        grey = (self.held < 0) & (som.hits > 0)
        mixed = (grey & (np.bincount(som.cells, self.codes >= 0, len(grey)) > 1)).sum()
        cells = f"{grey.sum()} of {(som.hits > 0).sum()} filled cells are grey"
        if grey.any():
            cells += f": {mixed} mixed, {grey.sum() - mixed} with too few items"
        return f"{purity:.0%} of items in a cell share their {self.noun} · {cells}"


def group_noun(collection: Collection, by: str | None) -> str:
    return "class" if by == collection.labels else by or "region"


def atlas_of(space: Space, trained: SpaceMap, progress: Progress = SILENT) -> Atlas:
    def placed() -> Atlas:
        whole = len(trained.rows) == len(space.rows)
        points = space.points if whole else space.points[space.places(trained.rows)]
        return make_atlas(trained.som, points, progress)

    return _atlases.get(trained, placed)


def explore(
    study: Study,
    space: Space,
    trained: SpaceMap,
    by: str | None = None,
    progress: Progress = SILENT,
    *,
    by_network: bool = True,
) -> Exploration:
    """Return the map in regions: by the column `by`, or else by the U-matrix, without labels.

    Those may be named `by_network`, which takes seconds to load.
    """
    collection, som, rows = study.collection, trained.som, trained.rows
    namer = find_text_encoder(study) if by_network and not by else None
    atlas = atlas_of(space, trained, progress)
    if by:
        column = collection.column(by)
        names, codes = _groups(column, column.name == collection.labels)
        codes = codes[rows]
        held, by = _dominant(som, codes), column.name
        first = [
            np.argsort(codes[own] != code, kind="stable") for own, code in zip(atlas.members, held)
        ]
        atlas = Atlas(som, [own[order] for own, order in zip(atlas.members, first)], atlas.places)
    else:
        areas = valleys(som, min(_VALLEYS, max(1, len(rows) // 8)))
        used, codes = np.unique(areas[som.cells], return_inverse=True)
        held = np.where(np.isin(areas, used), np.searchsorted(used, areas), -1)
        names = _topics(collection, rows, codes) if collection.shows_texts else [""] * len(used)
        if namer:
            groups = [rows[codes == code] for code in range(len(used))]
            names = name_groups(study, namer, groups, progress)
        typical = [_typical(atlas, np.flatnonzero(held == code)) for code in range(len(used))]
        names = [
            n or f"like {collection.name(int(rows[i]))}" for n, i in zip_longest(names, typical)
        ]
    regions = [Region(int(held[cells[0]]), cells) for cells in pieces(som.grid, held)]
    regions.sort(key=lambda region: -som.hits[region.cells].sum())
    return Exploration(
        space=space.name,
        trained=trained,
        atlas=atlas,
        by=by,
        names=names,
        codes=codes,
        held=held,
        regions=regions,
        noun=group_noun(collection, by),
        namer=namer.model.name if namer else "",
    )


def _dominant(som: Som, codes: IntArray) -> IntArray:
    """Return the group that has several items in each cell and is over-represented there, or -1."""
    leading, shares = commonest(som, codes)
    usual = np.bincount(codes + 1)[leading + 1] / max(int((codes >= 0).sum()), 1)
    several = shares * np.bincount(som.cells, codes >= 0, len(shares)) > np.where(
        shares > 0.5, 1.5, 2.5
    )
    return np.where(several & (shares >= usual + _DOMINANT * (1 - usual)), leading, -1)


def _groups(column: Column, are_classes: bool) -> tuple[list[str], IntArray]:
    """Return a column's group names and codes. Many distinct numbers are binned by quantile."""
    names, codes = column.categories
    if column.kind == "text" or are_classes or len(names) <= 2 * _RANGES:
        return names, codes
    ends = np.unique(np.quantile(codes[codes >= 0], np.linspace(0, 1, _RANGES + 1)[1:]).astype(int))
    starts = [0, *(ends[:-1] + 1)]
    ranges = [names[a] if a == b else f"{names[a]} to {names[b]}" for a, b in zip(starts, ends)]
    return ranges, np.where(codes >= 0, np.searchsorted(ends, codes), -1)


def _typical(atlas: Atlas, cells: IntArray) -> int:
    return int(atlas.members[cells[atlas.som.hits[cells].argmax()]][0])


def _words(collection: Collection, row: int) -> frozenset[str]:
    try:
        return content_words(collection.load(row).text[:_LETTERS_PER_TEXT])
    except (ShapescopeError, OSError):  # its file is gone
        return frozenset()


def _topics(collection: Collection, rows: IntArray, codes: IntArray) -> list[str]:
    """Return, for each group, the two words that best distinguish its texts from the others."""
    shares: list[dict[str, float]] = []
    for code in range(codes.max() + 1):
        own = rows[codes == code]
        own = own[sample_rows(len(own), _TEXTS_PER_VALLEY)].tolist()
        counts = Counter(w for row in own for w in _words(collection, row) if not w.isdecimal())
        shares.append({word: count / len(own) for word, count in counts.items() if count > 1})
    overall: Counter[str] = Counter()
    for each in shares:
        overall.update(each)
    topics = []
    for each in shares:
        scores = {w: s * np.log(s * len(shares) / overall[w]) for w, s in sorted(each.items())}
        ranked = sorted(scores, key=lambda word: -scores[word])
        others = (word for word in ranked if word[:_STEM] != ranked[0][:_STEM])
        best = [*ranked[:1], *islice(others, 1)]
        topics.append(", ".join(word for word in best if scores[word] > 0))
    return topics


def name_places(found: Exploration) -> FloatArray:
    """Return where each region's name goes: the lower edge of its most central cell."""
    grid, places = found.trained.som.grid, []
    for region in found.regions:
        positions = grid.positions[region.cells]
        middle = np.square(positions - positions.mean(axis=0)).sum(axis=1).argmin()
        places.append(positions[middle] + (0, grid.row_height / 2))
    return np.reshape(places, (-1, 2))

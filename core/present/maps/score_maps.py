"""Maps whose cells are tiles, coloured by how well their items score."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from ...algorithms.som.grid import Grid
from ...arrays import ByteArray, FloatArray, IntArray
from ...comparison.where_it_works import WhereItWorks
from ...evaluation.verdict.ranking import Ranking
from ...mapping.maps import SpaceMap
from ..charts.chart import Chart, ColourBar, Raster, picture_chart
from ..colours import as_hex, from_oklch

# All hues are equally light, so that only the score changes how strong a tile looks, also in grey.
_LIGHT, _CHROMA = 0.64, 0.16
_FAINTEST = 0.13  # the opacity of a tile at the bottom of the scale
_GAINS, _LOSSES = 0.0, 0.43  # the hues of a difference: blue and orange
_SIDES = 0.5, 0.9  # a tile's side, in cells: with one query, and with as many as is usual
_PIXELS = 520
_LISTED = 24  # about so many groups fit in a legend of two lines


@lru_cache(8)
def _nearest_cells(grid: Grid) -> tuple[IntArray, FloatArray, tuple[float, ...]]:
    """Return each pixel's cell, the least side of a tile that covers it, and the picture's box."""
    from scipy.spatial import KDTree

    low, high = grid.positions.min(axis=0) - 0.5, grid.positions.max(axis=0) + 0.5
    counts = np.ceil((high - low) * _cell_pixels(grid)).astype(int)
    x, y = (low[i] + (np.arange(counts[i]) + 0.5) * (high - low)[i] / counts[i] for i in (0, 1))
    places = np.stack(np.meshgrid(x, y), axis=-1)
    cells = KDTree(grid.positions).query(places)[1]
    power = 2 if grid.hexagonal else 6  # discs, or squares with round corners
    reach = np.linalg.norm(places - grid.positions[cells], power, axis=-1)
    return cells, 2 * reach.astype(np.float32), (*low.tolist(), *high.tolist())


def _cell_pixels(grid: Grid) -> int:
    return max(8, _PIXELS // max(grid.columns, grid.rows))


def _tiles(grid: Grid, colours: ByteArray, counts: IntArray) -> Raster:
    """Return a tile for each cell, which is smaller for few queries, and a dot for none."""
    cells, needed, (left, top, right, bottom) = _nearest_cells(grid)
    usual = max(counts.sum() / grid.size, 2)
    sides = np.interp(np.sqrt(counts), [1, np.sqrt(usual)], _SIDES)
    sides[counts == 0] = 0.09
    colours = np.where(counts[:, None] > 0, colours, np.array([140, 146, 160, 110], np.uint8))
    covered = np.clip((sides[cells] - needed) * _cell_pixels(grid) / 2 + 0.5, 0, 1)
    rgba = colours[cells]
    rgba[..., 3] = rgba[..., 3] * covered
    return Raster(rgba, (left, top, right, bottom), smooth=True)


def _inked(turns: FloatArray, strengths: FloatArray, chroma: float = _CHROMA) -> ByteArray:
    """Return colours that fade to a faint grey as their strengths fall from 1 to 0."""
    strengths = np.clip(strengths, 0, 1)
    colours = from_oklch(_LIGHT, chroma * np.sqrt(strengths), turns)
    colours[:, 3] = 255 * (_FAINTEST + (1 - _FAINTEST) * strengths)
    return colours


def works_chart(name: str, trained: SpaceMap, works: WhereItWorks, ranking: Ranking) -> Chart:
    """Return the map in the hues of its cells' groups, as strong as their items score."""
    counts, means, groups = works.cells(trained, name)
    strengths = (means - works.low) / (works.high - works.low)
    picture = _tiles(trained.som.grid, _inked(works.turns[groups], strengths), counts)
    low, high = ranking.figure(works.low), ranking.figure(works.high)
    measure = ranking.measure if ranking.answered else ranking.measure.lower()
    bar = ColourBar(_inked(np.zeros(256), np.linspace(0, 1, 256), chroma=0.03), low, high, measure)
    return replace(picture_chart(f"{name}: where it works", picture, bar), legend=legend(works))


def legend(works: WhereItWorks) -> list[tuple[str, str]]:
    """Return the groups' names and colours, in the order of their hues.

    A legend may be cut short, so of many groups the largest come first.
    """
    colours = from_oklch(_LIGHT, _CHROMA, works.turns)
    sizes = np.bincount(works.codes + 1)[1:]
    largest = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
    ordered = largest[np.lexsort((works.turns[largest], np.arange(len(largest)) >= _LISTED))]
    return [(works.names[code], as_hex(colours[code])) for code in ordered]


def difference_chart(
    name: str, trained: SpaceMap, works: WhereItWorks, ranking: Ranking, other: str
) -> Chart:
    """Return the map in blue where its items score higher than in `other`, and else in orange."""
    counts, means, _ = works.cells(trained, name, other)
    span = works.high - works.low

    def colours(shares: FloatArray) -> ByteArray:
        return _inked(np.where(shares > 0, _GAINS, _LOSSES), np.abs(shares) ** 0.8)

    picture = _tiles(trained.som.grid, colours(means / span), counts)
    reach = ranking.figure(span)
    bar = ColourBar(colours(np.linspace(-1, 1, 256)), f"−{reach}", f"+{reach}", f"against {other}")
    return picture_chart(f"{name} against {other}", picture, bar)


def describe_scores(
    trained: SpaceMap, works: WhereItWorks, ranking: Ranking, name: str, other: str, cell: int
) -> str:
    """Return how a cell's queries score in the space `name`, and in any `other`."""
    values, is_here = works.scores.values, trained.cells_of(works.scores.rows) == cell
    if name not in values or not is_here.any():
        return ""
    scored = [each for each in (name, other) if each in values]
    figures = (f"{ranking.figure(values[each][is_here].mean())} in {each}" for each in scored)
    return f"{ranking.measure} here: {', '.join(figures)}"

"""The maps of a study's spaces, and their scores."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ..algorithms.som.grid import Grid
from ..algorithms.som.planes import heterogeneity
from ..algorithms.som.training import Som, Training, align, place
from ..algorithms.som.umatrix import edge_distances
from ..algorithms.som.uniformity import uniformity
from ..arrays import FloatArray, IntArray
from ..errors import ShapescopeError
from ..lazy import cached_property
from ..memo import rows_key
from ..model.space import Space
from ..model.study import Study
from ..parallel import spread_lazily
from ..progress import SILENT, Progress
from ..results import KeptMemo

MAX_PROTOTYPE_VALUES = 200_000_000


@dataclass(frozen=True)
class MapSettings:
    """How self-organizing maps are trained and scored.

    `grid` gives the cells, and `trainer` is "batch" or "sequential". `seeds` maps are trained with
    consecutive seeds from `seed`, and the first is shown. The uniformity score uses `bins` bins.
    """

    grid: Grid = Grid()
    trainer: str = "batch"
    seed: int = 0
    seeds: int = 5
    bins: int = 8

    def __post_init__(self) -> None:
        if not (2 <= self.bins <= 100 and 1 <= self.seeds <= 100 and self.seed >= 0):
            raise ShapescopeError("Use 2 to 100 bins, 1 to 100 seeds, and a seed of 0 or more.")


@dataclass(frozen=True, eq=False)
class SpaceMap:
    """The self-organizing map of a space, with its scores.

    `som` places the collection's `rows`, and was trained on `trained_on` of them. `trials` has, for
    each seed, the distances between adjacent prototypes, whose histogram has `bins` bins.
    `heterogeneity` is the effective number of different component planes.
    """

    rows: IntArray
    som: Som
    trials: FloatArray
    heterogeneity: float
    trained_on: int
    bins: int = 8

    @property
    def distances(self) -> FloatArray:
        return edge_distances(self.som.grid, self.som.prototypes)

    @cached_property
    def uniformities(self) -> FloatArray:
        return np.array([uniformity(trial, bins=self.bins) for trial in self.trials])

    def cells_of(self, rows: IntArray) -> IntArray:
        """Return the cells of those of the items that are on the map."""
        if self.rows[-1] + 1 == len(self.rows):  # it has every row up to its last
            return self.som.cells[rows[rows < len(self.rows)]]
        places = np.minimum(self.rows.searchsorted(rows), len(self.rows) - 1)
        return self.som.cells[places[self.rows[places] == rows]]

    def rows_in(self, cells: Sequence[int] | IntArray) -> IntArray:
        return self.rows[np.isin(self.som.cells, cells)]

    def matching(self, other: "SpaceMap") -> "SpaceMap":
        """Return this map flipped so that its items lie closest to their places on `other`."""
        _, ours, theirs = np.intersect1d(self.rows, other.rows, True, return_indices=True)
        targets = other.som.grid.positions[other.som.cells[theirs]]
        return replace(self, som=align(self.som, ours, targets))


_maps = KeptMemo(48, SpaceMap)


def map_space(
    space: Space,
    settings: MapSettings,
    rows: IntArray | None = None,
    progress: Progress = SILENT,
    kept_in: Iterable[Path] = (),
) -> SpaceMap:
    """Return the map of the collection's `rows` in `space`, by default of all its items.

    It is `kept_in` the cache of a study's folder.
    """
    shown = space.rows if rows is None else rows
    grid = settings.grid
    if grid.size * space.dimensions > MAX_PROTOTYPE_VALUES:
        raise ShapescopeError(
            f"'{space.name}' is too wide for {grid.size:,} cells; use a smaller map."
        )

    def compute() -> SpaceMap:
        whole = len(shown) == len(space.rows)
        points = space.points if whole else space.points[space.places(shown)]
        training, trials = Training(points), []
        for trial, part in progress.part(0, 0.9).split(range(settings.seeds)):
            prototypes = training.prototypes(grid, settings.seed + trial, settings.trainer, part)
            trials.append(edge_distances(grid, prototypes))
            if trial == 0:
                first = prototypes
        som = place(points, grid, first, progress.part(0.9, 1))
        return SpaceMap(shown, som, np.array(trials), heterogeneity(first), len(training.centred))

    key = (space.key, rows_key(shown), replace(settings, bins=8))
    return replace(_maps.get(key, compute, kept_in), bins=settings.bins)


def map_spaces(
    study: Study, spaces: Sequence[Space], settings: MapSettings, progress: Progress = SILENT
) -> Iterator[tuple[Space, SpaceMap]]:
    """Yield each space with its map of the items that all share, flipped to match the first."""
    rows = study.shared_rows(spaces)
    maps = spread_lazily(
        lambda space: map_space(space, settings, rows, progress.quiet(), study.revisions),
        spaces,
        progress.part(0, 1, "Training maps"),
    )
    first = None
    for trained, space in zip(maps, spaces):
        first = first or trained
        yield space, trained.matching(first)

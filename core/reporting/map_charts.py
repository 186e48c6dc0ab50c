"""Pictures of one self-organizing map."""

from collections import Counter

import numpy as np

from ..analysis.exploring import atlas_of
from ..analysis.mapping import SpaceMap
from ..arrays import ByteArray, FloatArray, IntArray
from ..maps.grid import Grid
from ..maps.regions import commonest
from ..maps.umatrix import u_matrix
from ..model.collection import Collection
from ..model.columns import Column
from ..model.space import Space
from ..model.study import Study
from ..progress import SILENT, Progress
from ..quality.uniformity import distance_histogram
from ..wording import counted, listed
from .atlas_charts import ridges, tile_layers
from .chart import Axis, Bars, Chart, ColourBar, Dots, Line, Raster, Texts, picture_chart
from .colours import class_colours, colour_map, paint
from .tables import brief

MODES = ("U-matrix", "Hit counts", "Classes", "Thumbnails")
BY_COLUMN = "column:"  # followed by a column's name, this is a mode too
_SHARED_TOP = 3.0


def cell_picture(grid: Grid, positions: FloatArray, colours: ByteArray, step: float) -> Raster:
    """Squares or hexagons that are `step` wide, centred on `positions`."""
    low, high = positions.min(axis=0), positions.max(axis=0)
    if not grid.hexagonal:
        column, row = np.round(positions / step).astype(int).T
        rgba = np.zeros((row.max() + 1, column.max() + 1, 4), np.uint8)
        rgba[row, column] = colours
        return Raster(rgba, (*(low - step / 2), *(high + step / 2)))
    from scipy.spatial import KDTree

    low, high = low - 0.6 * step, high + 0.6 * step
    pixels = np.ceil((high - low) * 420 / (high - low).max()).astype(int)
    x, y = (low[i] + (np.arange(pixels[i]) + 0.5) * (high - low)[i] / pixels[i] for i in (0, 1))
    places = np.stack(np.meshgrid(x, y), axis=-1)
    nearest = KDTree(positions).query(places)[1]
    dx, dy = np.moveaxis(np.abs(places - positions[nearest]), -1, 0)
    rgba = colours[nearest]
    rgba[np.maximum(dx, dx / 2 + dy * 3**0.5 / 2) > step / 2 + 1e-6] = 0
    return Raster(rgba, (*low, *high), smooth=True)


def u_matrix_chart(name: str, trained: SpaceMap, shared_scale: bool = False) -> Chart:
    """Bright is near. Spaces differ in their units, so a shared scale is in each map's mean."""
    grid, distances = trained.som.grid, trained.distances
    positions, values = u_matrix(grid, distances)
    low, high = (
        (0, _SHARED_TOP * distances.mean()) if shared_scale else (distances.min(), distances.max())
    )
    ends = ("0", f"{_SHARED_TOP:g} × mean") if shared_scale else (brief(low), brief(high))
    colours = paint((values - low) / max(high - low, 1e-30), "cividis_r")
    bar = ColourBar(colour_map("cividis_r"), *ends, "L1")
    return picture_chart(f"{name}: U-matrix", cell_picture(grid, positions, colours, 0.5), bar)


def hits_chart(name: str, trained: SpaceMap, shared_scale: bool = False) -> Chart:
    grid, hits = trained.som.grid, trained.som.hits
    top = int(np.ceil(_SHARED_TOP * hits.mean())) if shared_scale else hits.max()
    bar = ColourBar(
        colour_map("viridis"), "0", f"{top:,}+" if shared_scale else f"{top:,}", "items"
    )
    return picture_chart(
        f"{name}: hit counts",
        cell_picture(grid, grid.positions, paint(hits / top, "viridis"), 1),
        bar,
    )


def column_chart(name: str, trained: SpaceMap, column: Column) -> Chart:
    """Each cell has the colour of its items' mean or, for text, of their commonest value."""
    grid, empty = trained.som.grid, np.array([128, 128, 128, 40], np.uint8)
    if column.kind == "text":
        majority = commonest(trained.som, column.categories[1][trained.rows])[0]
        palette = class_colours()
        colours = np.where(majority[:, None] >= 0, palette[majority % len(palette)], empty)
        return picture_chart(
            f"{name}: commonest {column.name}", cell_picture(grid, grid.positions, colours, 1)
        )
    known = column.present[trained.rows]
    cells, values = trained.som.cells[known], column.values[trained.rows][known]
    counts = np.bincount(cells, minlength=grid.size)
    means = np.bincount(cells, values, grid.size) / np.maximum(counts, 1)
    low, high = (means[counts > 0].min(), means[counts > 0].max()) if known.any() else (0, 1)
    colours = np.where(
        counts[:, None] > 0, paint((means - low) / (high - low or 1), "viridis"), empty
    )
    bar = ColourBar(colour_map("viridis"), _figure(column, low), _figure(column, high))
    return picture_chart(
        f"{name}: mean {column.name}", cell_picture(grid, grid.positions, colours, 1), bar
    )


def _figure(column: Column, value: float) -> str:
    if column.kind == "date":
        return str(np.datetime64(int(value), "s"))[:10]
    return f"{value:.0%}" if column.kind == "flag" else brief(value, 4)


def colouring_column(mode: str, collection: Collection) -> Column | None:
    """The column that a map's `mode` shows, if any. Classes are never averaged."""
    if mode == "Classes":
        labels = collection.label_column
        return labels if labels is None or labels.kind == "text" else labels.as_text()
    return next((each for each in collection.metadata if BY_COLUMN + each.name == mode), None)


def thumbnails_chart(
    study: Study, space: Space, trained: SpaceMap, progress: Progress = SILENT
) -> Chart:
    """Six typical items across, which is as many as can be made out on a small map."""
    atlas, grid = atlas_of(space, trained, progress.quiet()), trained.som.grid
    tiles = atlas.tiles(max(grid.columns, grid.rows) / 6)
    ground = Raster(ridges(trained, atlas), atlas.box, smooth=True)
    layers = tile_layers(study, trained, atlas, tiles, 720, progress)
    return picture_chart(f"{space.name}: thumbnails", ground).adding(*layers)


def map_chart(
    mode: str,
    space: Space,
    trained: SpaceMap,
    study: Study,
    shared_scale: bool,
    progress: Progress = SILENT,
) -> Chart:
    if mode == "Thumbnails":
        return thumbnails_chart(study, space, trained, progress)
    if column := colouring_column(mode, study.collection):
        return column_chart(space.name, trained, column)
    chart = hits_chart if mode == "Hit counts" else u_matrix_chart
    return chart(space.name, trained, shared_scale)


def item_marks(grid: Grid, cells: IntArray, colour: str = "mark", largest: float = 14) -> Dots:
    """A dot on each of `cells`, whose area grows with how often it is named."""
    cells, counts = np.unique(cells, return_counts=True)
    sizes = largest * np.sqrt(np.maximum(counts / max(counts.max(initial=0), 4), 0.2))
    x, y = grid.positions[cells].T
    return Dots(x, y, colour, sizes, outlined=True)


def item_ring(grid: Grid, cells: IntArray) -> Dots:
    """Around the cell of one item, such as the query."""
    x, y = grid.positions[cells].T
    return Dots(x, y, "white", 17, hollow=True)


def describe_cell(collection: Collection, trained: SpaceMap, mode: str, x: float, y: float) -> str:
    grid = trained.som.grid
    if (cell := grid.cell_at(x, y)) is None:
        return ""
    rows = trained.rows_in([cell])
    gap = trained.distances[(grid.edges == cell).any(axis=1)].mean()
    lines = [
        f"Column {cell % grid.columns}, row {cell // grid.columns}: {counted(len(rows), 'item')}"
    ]
    column = collection.caption_column if mode in MODES else colouring_column(mode, collection)
    column = collection.label_column if mode == "Classes" else column
    known = rows[column.present[rows]] if column else rows[:0]
    if not (column and len(known)):
        lines.append(listed(map(collection.name, rows[:2000]), 3))
    elif column.kind == "text" or column.name == collection.labels:
        values = Counter(column.text(row)[:60] for row in known[:2000]).most_common()
        lines.append(f"{column.name}: {listed([value for value, _ in values], 3)}")
    else:
        lines.append(f"Mean {column.name}: {_figure(column, column.values[known].mean())}")
    lines.append(f"Mean distance to adjacent prototypes: {brief(gap)}")
    return "\n".join(filter(None, lines))


def histogram_chart(name: str, trained: SpaceMap) -> Chart:
    shares, edges = distance_histogram(trained.distances, trained.bins)
    trials = trained.uniformities
    bins, top = len(shares), max(0.5, float(np.ceil(shares.max() * 4) / 4))
    return Chart(
        f"{name}: distances between adjacent prototypes",
        [
            Bars(np.arange(bins) + 0.5, shares, 0.86, ["accent"] * bins),
            Line([0, bins], [1 / bins] * 2, "ink", dashed=True, width=1),
            Texts([0], [top * 1.12], [f"uniformity {trials.mean():.2f} ± {trials.std():.2f}"]),
        ],
        Axis(
            "",
            (0, bins),
            [
                (0.08 * bins, brief(edges[0], 2)),
                (bins / 2, "distance"),
                (0.9 * bins, brief(edges[-1], 2)),
            ],
        ),
        Axis("", (0, top * 1.35), [(0, "0"), (top, f"{top:.0%}")]),
    )

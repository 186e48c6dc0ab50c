"""Pictures of one self-organizing map."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from ...algorithms.som.grid import Grid
from ...algorithms.som.regions import commonest
from ...algorithms.som.umatrix import u_matrix
from ...algorithms.som.uniformity import distance_histogram
from ...arrays import ByteArray, FloatArray, IntArray, sample_rows
from ...mapping.maps import SpaceMap
from ...model.collection import Collection
from ...model.columns import Column
from ...model.space import Space
from ...model.study import Study
from ...tables.writing import format_number
from ...wording import counted, listed
from ..charts.chart import Axis, Bars, Chart, ColourBar, Dots, Layer, Line, Raster, picture_chart
from ..colours import DARK_RIDGES, RIDGES, as_hex, class_colour, class_colours, colour_map, paint

MODES = ("U-matrix", "Hit counts", "Classes")
BY_COLUMN = "column:"  # followed by a column's name, this is a mode too
_READ = 200  # items of a cell, to find its commonest values
_CONTRAST = 0.01, 0.98  # the quantiles at the ends of the ramp; one far cell would pale the rest
_SHARED_TOP = 3.0  # in means of a map: higher clips fewer cells, but flattens the contrast


def cell_picture(grid: Grid, positions: FloatArray, colours: ByteArray, step: float) -> Raster:
    """Return a picture of squares or hexagons that are `step` wide, centred on `positions`."""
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


def cells_chart(title: str, grid: Grid, colours: ByteArray, bar: ColourBar | None = None) -> Chart:
    return picture_chart(title, cell_picture(grid, grid.positions, colours, 1), bar)


def u_matrix_chart(name: str, trained: SpaceMap, shared_scale: bool = False) -> Chart:
    """Return the U-matrix, where bright is near. A shared scale is relative to each map's mean."""
    grid, distances = trained.som.grid, trained.distances
    positions, values = u_matrix(grid, distances)
    low, high = np.quantile(values, _CONTRAST)
    if shared_scale:
        low, high = 0, _SHARED_TOP * distances.mean()
    ends = (
        ("0", f"{_SHARED_TOP:g} × mean")
        if shared_scale
        else (format_number(low), format_number(high))
    )
    shares = (values - low) / max(high - low, 1e-30)
    light, dark = (
        cell_picture(grid, positions, paint(shares, ramp), 0.5) for ramp in (RIDGES, DARK_RIDGES)
    )
    bar = ColourBar(colour_map(RIDGES), *ends, "apart", colour_map(DARK_RIDGES))
    return picture_chart(f"{name}: U-matrix", replace(light, dark=dark.rgba), bar)


def _hits_chart(name: str, trained: SpaceMap, shared_scale: bool) -> Chart:
    hits = trained.som.hits
    top = int(np.ceil(_SHARED_TOP * hits.mean())) if shared_scale else hits.max()
    bar = ColourBar(colour_map("viridis"), "0", f"{top:,}{'+' if shared_scale else ''}", "items")
    return cells_chart(f"{name}: hit counts", trained.som.grid, paint(hits / top, "viridis"), bar)


def _column_chart(name: str, trained: SpaceMap, column: Column) -> Chart:
    """Return the map coloured by each cell's mean value or, for text, its commonest value."""
    grid, empty = trained.som.grid, np.array([128, 128, 128, 40], np.uint8)
    if column.kind == "text":
        majority = commonest(trained.som, column.categories[1][trained.rows])[0]
        palette = class_colours()
        colours = np.where(majority[:, None] >= 0, palette[majority % len(palette)], empty)
        held = np.bincount(column.categories[1][trained.rows] + 1)[1:]
        codes = np.argsort(-held, kind="stable")[: np.count_nonzero(held)].tolist()
        legend = [(column.categories[0][code], class_colour(code)) for code in codes]
        return replace(
            cells_chart(f"{name}: commonest {column.name}", grid, colours), legend=legend
        )
    known = column.present[trained.rows]
    cells, values = trained.som.cells[known], column.values[trained.rows][known]
    counts = np.bincount(cells, minlength=grid.size)
    means = np.bincount(cells, values, grid.size) / np.maximum(counts, 1)
    low, high = (means[counts > 0].min(), means[counts > 0].max()) if known.any() else (0, 1)
    colours = paint((means - low) / (high - low or 1), "viridis")
    colours[counts == 0] = empty
    bar = ColourBar(colour_map("viridis"), _figure(column, low), _figure(column, high))
    return cells_chart(f"{name}: mean {column.name}", grid, colours, bar)


def _figure(column: Column, value: float) -> str:
    if column.kind == "date":
        return str(np.datetime64(int(value), "s"))[:10]
    return f"{value:.0%}" if column.kind == "flag" else format_number(value, 4)


def colouring_column(mode: str, collection: Collection) -> Column | None:
    """Return the column that a map's `mode` shows, if any. Classes are returned as text."""
    if mode == "Classes":
        labels = collection.label_column
        return labels if labels is None or labels.kind == "text" else labels.as_text()
    return next((each for each in collection.metadata if BY_COLUMN + each.name == mode), None)


def map_chart(
    mode: str, space: Space, trained: SpaceMap, study: Study, shared_scale: bool
) -> Chart:
    if column := colouring_column(mode, study.collection):
        return _column_chart(space.name, trained, column)
    chart = _hits_chart if mode == "Hit counts" else u_matrix_chart
    return chart(space.name, trained, shared_scale)


def item_marks(grid: Grid, cells: IntArray, colour: str = "mark", largest: float = 14) -> Dots:
    """Return a dot for each distinct cell, whose area grows with its count in `cells`."""
    cells, counts = np.unique(cells, return_counts=True)
    sizes = largest * np.sqrt(np.maximum(counts / max(counts.max(initial=0), 4), 0.2))
    x, y = grid.positions[cells].T
    return Dots(x, y, colour, sizes, outlined=True)


def item_ring(grid: Grid, cells: IntArray) -> Dots:
    """Return a ring around the cell of one item, such as the query."""
    x, y = grid.positions[cells].T
    return Dots(x, y, "white", 17, hollow=True)


def cell_contents(collection: Collection, rows: IntArray, mode: str) -> str:
    """Return what a cell's items are, by the column that the map shows, or else by name."""
    column = collection.caption_column if mode in MODES else colouring_column(mode, collection)
    column = collection.label_column if mode == "Classes" else column
    known = rows[column.present[rows]] if column else rows[:0]
    if not (column and len(known)):
        return listed([*map(collection.name, rows[:3]), *[""] * (len(rows) - 3)], 3)
    if column.kind == "text" or column.name == collection.labels:
        values = Counter(
            column.text(row)[:60] for row in known[sample_rows(len(known), _READ)]
        ).most_common()
        return listed([value for value, _ in values], 3)
    return f"mean {column.name} {_figure(column, column.values[known].mean())}"


def describe_cell(collection: Collection, trained: SpaceMap, mode: str, x: float, y: float) -> str:
    grid = trained.som.grid
    if (cell := grid.cell_at(x, y)) is None:
        return ""
    rows = trained.rows_in([cell])
    distance = trained.distances[(grid.edges == cell).any(axis=1)].mean()
    down, across = divmod(cell, grid.columns)
    lines = [f"Column {across}, row {down}: {counted(len(rows), 'item')}"]
    lines.append(cell_contents(collection, rows, mode))
    lines.append(f"Mean distance to adjacent prototypes: {format_number(distance)}")
    return "\n".join(filter(None, lines))


def histogram_top(maps: Iterable[SpaceMap]) -> float:
    """Return an end of the y axis that suits the histograms of all those maps."""
    tallest = max(distance_histogram(each.distances, each.bins)[0].max() for each in maps)
    return float(np.ceil(tallest * 20) / 20)


def histogram_chart(name: str, trained: SpaceMap, top: float | None = None) -> Chart:
    """Return the shares of the U-matrix's distances, in its colours. The dashes are a flat one."""
    shares, bins = distance_histogram(trained.distances, trained.bins)[0], trained.bins
    top = top or histogram_top([trained])
    colours = paint(np.linspace(0.2, 0.8, bins), RIDGES)  # which show on any background
    layers: list[Layer] = [
        Bars(np.arange(bins) + 0.5, shares, 0.88, list(map(as_hex, colours))),
        Line([0, bins], [1 / bins] * 2, "accent", dashed=True, width=1),
    ]
    x = Axis("", (0, bins), [(0.5, "near"), (bins - 0.5, "far")])
    y = Axis("", (0, top), [(0, "0"), (top, f"{top:.0%}")])
    return Chart(f"{name}: {uniformity_words(trained)}", layers, x, y)


def uniformity_words(trained: SpaceMap) -> str:
    return f"uniformity {trained.uniformities.mean():.2f} ± {trained.uniformities.std():.2f}"

"""Component planes: all of them, one for each pattern, or a single one with its values."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...algorithms.compression.pruning import Flags
from ...algorithms.som.grid import Grid
from ...algorithms.som.planes import plane_groups
from ...algorithms.som.training import Som
from ...arrays import BoolArray, ByteArray, FloatArray, IntArray
from ...mapping.components import Profile
from ...model.collection import Collection
from ...tables.writing import Table, format_number
from ...wording import counted
from ..charts.chart import Axis, Bars, Chart, ColourBar, Layer, Raster, Texts, picture_chart
from ..charts.score_charts import shortened
from ..colours import LIGHT, class_colour, colour_map, paint, rgb_of
from .map_charts import cells_chart

MAX_PLANE_PIXELS = 16_000_000
GREY = (140, 146, 160, 110)  # translucent, and so right in either theme
_BINS = 24
_LISTED = 50


@dataclass(frozen=True, eq=False)
class PlaneArray:
    """All component planes in one picture. The plane at place i shows component `order[i]`.

    With `groups`, it stands for all of `groups[i]`. `flags` mark flat and redundant components.
    """

    chart: Chart
    order: IntArray
    across: int
    pitch: tuple[int, int]
    groups: Sequence[IntArray] = ()
    flags: Flags | None = None

    def components_in(self, left: float, top: float, right: float, bottom: float) -> IntArray:
        row, column = np.divmod(np.arange(len(self.order)), self.across)
        (width, height), x, y = self.pitch, column * self.pitch[0], row * self.pitch[1]
        return self.order[(x + width > left) & (x <= right) & (y + height > top) & (y <= bottom)]

    def describe(self, components: Sequence[str], x: float, y: float) -> str:
        found = self.components_in(x, y, x, y)
        return self.about(components, int(found[0])) if len(found) else ""

    def about(self, components: Sequence[str], component: int) -> str:
        name = components[component]
        if self.flags and self.flags.flat[component]:
            return f"{name} is flat: it hardly varies"
        if self.flags and self.flags.correlated[component]:
            return f"{name} is redundant: it follows {components[self.flags.partner[component]]}"
        others = len(self.members(np.array([component]))) - 1
        return name + (f", and {others:,} like it" if others else "")

    @property
    def told(self) -> str:
        some = f" ({len(self.order)} shown)" if len(self.order) < len(self.groups) else ""
        return counted(len(self.groups), "pattern") + some

    def members(self, shown: IntArray) -> IntArray:
        """Return the components that the planes `shown` represent."""
        groups = [group for group in self.groups if group[0] in shown]
        return np.concatenate(groups) if groups else shown

    def box_of(self, component: int) -> tuple[int, int, int, int]:
        """Return the left, top, right and bottom of a component's plane."""
        row, column = divmod(int(np.flatnonzero(self.order == component)[0]), self.across)
        width, height = self.pitch
        return column * width + 1, row * height + 1, (column + 1) * width, (row + 1) * height

    def cell_places(self, component: int) -> FloatArray:
        """Return the centres of the cells in a component's plane."""
        left, top, right, bottom = self.box_of(component)
        x, y = np.meshgrid(np.arange(left, right), np.arange(top, bottom))
        return np.column_stack([x.ravel(), y.ravel()]) + 0.5

    def frames(self, components: Sequence[int] | IntArray, role: str = "mark") -> Raster:
        """Return borders around the planes of `components`, as a single picture."""
        base = self.chart.layers[0]
        assert isinstance(base, Raster)
        width, height = self.pitch
        chosen = np.zeros(len(base.rgba) // height * self.across, np.uint8)
        chosen[: len(self.order)] = np.isin(self.order, components)
        inside = np.kron(chosen.reshape(-1, self.across), np.ones((height, width), np.uint8))
        covered = np.maximum(np.pad(inside, (0, 1)), np.pad(inside, (1, 0)))
        covered[:-1, 1:] |= inside
        covered[1:, :-1] |= inside
        rgba = np.empty_like(base.rgba)
        rgba[..., :3] = rgb_of(LIGHT[role])
        rgba[..., 3] = np.where(base.rgba[..., 3], 0, 255 * covered)
        return Raster(rgba, base.box)


def plane_colours(prototypes: FloatArray, shown: IntArray) -> ByteArray:
    """Return those planes (P, cells, 4), each on its own range unless it is nearly constant."""
    low, high = prototypes.min(axis=0), prototypes.max(axis=0)
    span = np.maximum(high - low, 0.1 * np.sqrt(np.mean(np.square(high - low))) + 1e-30)
    return paint(((prototypes - low) / span).T[shown], "viridis")


def plane_array(
    name: str,
    grid: Grid,
    prototypes: FloatArray,
    order: IntArray,
    aspect: float = 1.0,
    grey: BoolArray | None = None,
) -> PlaneArray:
    """Return the planes, in an array that is at least `aspect` times as wide as high, if it can be.

    Each is scaled to its own range, unless it is nearly constant or `grey`.
    """
    width, height = grid.columns + 1, grid.rows + 1
    shown = order[: MAX_PLANE_PIXELS // (width * height)]
    colours = plane_colours(prototypes, shown)
    if grey is not None:
        colours[grey[shown]] = GREY
    choices = np.arange(1, len(shown) + 1)
    is_wide_enough = choices * width >= aspect * height * np.ceil(len(shown) / choices)
    across = int(choices[is_wide_enough].min(initial=len(shown)))
    down = -(-len(shown) // across)
    tiles = np.zeros((down * across, height, width, 4), np.uint8)
    tiles[: len(shown), 1:, 1:] = colours.reshape(-1, grid.rows, grid.columns, 4)
    rgba = tiles.reshape(down, across, height, width, 4).swapaxes(1, 2)
    rgba = np.pad(rgba.reshape(down * height, -1, 4), ((0, 1), (0, 1), (0, 0)))
    part = f", first {len(shown):,}" if len(shown) < len(order) else ""
    picture = Raster(rgba, (0, 0, rgba.shape[1], rgba.shape[0]))
    bar = ColourBar(colour_map("viridis"), "low", "high", part.removeprefix(", "))
    chart = picture_chart(f"{name}: component planes{part}", picture, bar)
    return PlaneArray(chart, shown, across, (width, height))


def pattern_array(name: str, som: Som, most: int, aspect: float = 1.0) -> PlaneArray:
    """Return a plane for each of up to `most` groups of similar planes, marked with its size."""
    groups = plane_groups(som.prototypes)
    if not groups:
        return plane_array(name, som.grid, som.prototypes, np.arange(1), aspect)
    leaders = np.array([group[0] for group in groups[:most]])
    array = plane_array(name, som.grid, som.prototypes, leaders, aspect)
    down, across = np.divmod(np.arange(len(array.order)), array.across)
    (width, height), sizes = array.pitch, [f"{len(group):,}" for group in groups[: len(across)]]
    x, y = across * width + 1 + 0.03 * width, (down + 0.83) * height
    chart = array.chart.adding(Texts(x, y, sizes, boxed=True, pitch=2.2 * width))
    array = replace(array, groups=groups)
    return replace(array, chart=replace(chart, title=f"{name}: {array.told}", colour_bar=None))


def plane_chart(name: str, som: Som, component: int) -> Chart:
    values = som.prototypes[:, component]
    colours = paint((values - values.min()) / (np.ptp(values) or 1), "viridis")
    bar = ColourBar(colour_map("viridis"), format_number(values.min()), format_number(values.max()))
    return cells_chart(name, som.grid, colours, bar)


def values_chart(collection: Collection, found: Profile, most: int) -> Chart:
    """Return histograms of all items, and of `most` classes with the highest and lowest means."""
    classes = found.classes.tolist()
    if len(classes) > most:
        classes = classes[: (most + 1) // 2] + classes[len(classes) - most // 2 :]
    low, high = np.quantile(found.values.astype(float), [0.002, 0.998])
    edges = np.linspace(low, max(high, low + abs(low) * 1e-5 + 1e-30), _BINS + 1)
    values, codes = np.clip(found.values, low, high), collection.classes[found.rows]
    lines = [("all items", "muted", values)]
    lines += [(collection.class_names[c], class_colour(c), values[codes == c]) for c in classes]
    layers: list[Layer] = []
    for line, (_, colour, own) in enumerate(lines):
        counts = np.bincount(np.searchsorted(edges[1:-1], own), minlength=_BINS)
        step = edges[1] - edges[0]
        heights = 0.85 * counts / counts.max()
        layers.append(Bars(edges[:-1] + step / 2, heights, step, [colour] * _BINS, base=-line))
    ticks = [(0.3 - line, shortened(name, 18)) for line, (name, *_) in enumerate(lines)]
    some = ", highest and lowest" if len(classes) < len(found.classes) else ""
    title = f"By class{some}" if classes else "Its values"
    span = edges[-1] - edges[0]
    ends = [
        (edges[0] + 0.06 * span, format_number(low, 2)),
        (edges[-1] - 0.08 * span, format_number(high, 2)),
    ]
    x, y = Axis("", (edges[0], edges[-1]), ends), Axis("", (1 - len(lines), 1), ticks)
    return Chart(title, layers, x, y)


def partners_table(components: Sequence[str], found: Profile) -> Table:
    rows: list[list[str | float]] = [
        [components[partner], float(value)]
        for partner, value in zip(found.partners[:_LISTED], found.correlations)
    ]
    return Table("Partners", ["Partner", "Correlates by"], rows)


def contrasts_table(components: Sequence[str], contrasts: FloatArray) -> Table:
    order = np.argsort(-np.abs(contrasts), kind="stable")[:_LISTED]
    rows: list[list[str | float]] = [[components[i], float(contrasts[i])] for i in order]
    return Table("What sets the selection apart", ["Component", "Contrast"], rows)

"""What each kind of panel is called, and how to read it."""

from dataclasses import replace
from typing import NamedTuple

from ...comparison.comparing import Comparison
from ..charts.chart import Chart
from ..glossary import GLOSSARY
from ..newcomer_notes import about_uniformity
from .map_charts import BY_COLUMN
from .panels import DIFFERENCE, HISTOGRAM, PLANES, U_MATRIX, WORKS, PanelStyle

_MEANINGS = {
    U_MATRIX: "Each space is laid out as a map, on which like items share a cell. The U-matrix "
    "shades the distance between adjacent cells.",
    HISTOGRAM: GLOSSARY["Uniformity"],
    WORKS: "Each cell has the hue of its items' group, which all maps share, as strongly as those "
    "items score as queries. A small tile has few items, and a dot has none.",
    PLANES: "Each small map shows one component's values. A flat component hardly varies, and a "
    "redundant one follows another closely. Scroll to zoom, and click to inspect one.",
    DIFFERENCE: "Each cell's items are scored as queries in both spaces.",
}
_MODES = {
    U_MATRIX: "Like items lie together, and dark ridges part the groups.",
    "Hit counts": "Bright cells hold more items.",
    "Classes": "Each cell has the colour of its commonest class.",
}


class Heading(NamedTuple):
    """A `title`, a line on `reading` the panels, their fuller `meaning`, and a chart as `key`."""

    title: str
    reading: str
    meaning: str
    key: Chart | None


def heading_of(
    kind: str, comparison: Comparison | None, style: PanelStyle, charts: list[Chart]
) -> Heading:
    """Return the heading of a row of `charts`. Scales of their own have no figures in the key."""
    title, key = kind, next(iter(charts), None)
    if kind == U_MATRIX:
        title = style.mode.replace(BY_COLUMN, "By ", 1)
        reading = _MODES.get(style.mode, "Each cell has its items' mean, or their commonest text.")
        bars = [chart.colour_bar for chart in charts if chart.colour_bar]
        if key and bars and len({(bar.low, bar.high) for bar in bars}) > 1:
            low, high = ("near", "far") if style.mode == U_MATRIX else ("low", "high")
            key = replace(key, colour_bar=replace(bars[0], low=low, high=high, label=""))
    elif kind == HISTOGRAM:
        reading, key = about_uniformity(comparison) if comparison else "", None
    elif kind == WORKS:
        is_measured = not comparison or comparison.ranking.per_query
        verb = "are" if is_measured else "are likely to be"
        reading = f"The stronger the colour, the better its items {verb} retrieved."
        reading += " Large tiles hold more."
    elif kind == PLANES:
        reading = "A small map for each number in the vector. "
        reading += "Grey ones hardly vary, and framed ones repeat another."
        key = key and replace(key, colour_bar=None)
    else:
        reading = f"Blue beats {style.reference}, and orange loses. Click there to see the queries."
        if key and key.colour_bar:
            key = replace(key, colour_bar=replace(key.colour_bar, label=""))
    if key and kind != PLANES and not key.colour_bar:
        key = None
    return Heading(title, reading, _MEANINGS[kind], key)

"""What a figure is printed with: the light theme's colours, or greys that keep things apart."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import cycle
from typing import Any, NamedTuple

import numpy as np

from ...arrays import ByteArray, FloatArray
from ..charts.chart import Chart, ColourBar, Dots, Layer, Line, Raster
from ..colours import LIGHT, as_hex, rgb_of

_LUMA = np.array([0.299, 0.587, 0.114], np.float32)
_SERIES_GREYS = ("#000000", "#737373", "#b0b0b0")
# None is a plain dash, which the charts themselves give a meaning.
_DASHES = ("-", (0, (1, 1)), (0, (4, 1, 1, 1)), (0, (4, 1, 1, 1, 1, 1)))
_MARKERS = ("o", "s", "^", "D", "v", "P", "X")
_MOST_GREYS = 6  # a reader cannot match more to their names
_LIGHTEST, _DARKEST = 225, 20


class Ink(NamedTuple):
    """A `colour` as `#rrggbb`, with matplotlib's style of line and its marker."""

    colour: str
    dashes: Any = "-"
    marker: str = "o"


class Inks:
    """In `grey`, each series of the `charts` gets a lightness, dashes and a marker of its own."""

    def __init__(self, charts: Sequence[Chart], *, grey: bool) -> None:
        self._grey = grey
        keyed = [each for chart in charts for each in keyed_layers(chart)]
        series = dict.fromkeys(LIGHT.get(each.colour, each.colour) for each in keyed)
        styles = map(Ink, cycle(_SERIES_GREYS), cycle(_DASHES), cycle(_MARKERS))
        self._series = {LIGHT["mark"]: Ink("#000000"), **dict(zip(series, styles))}

    def of(self, colour: str) -> Ink:
        """Return the ink for a role of the palette, or for `#rrggbb`."""
        if self._grey and (ink := self._series.get(LIGHT.get(colour, colour))):
            return ink
        return Ink(self.plain(colour))

    def plain(self, colour: str) -> str:
        """Return the colour of something that is no series, such as a text."""
        colour = LIGHT.get(colour, colour)
        return _grey(float(rgb_of(colour) @ _LUMA)) if self._grey else colour

    def printed(self, chart: Chart) -> Chart:
        """Return the chart with its pictures, colour bar and legend in these inks."""
        if not self._grey:
            return chart
        bar, legend = chart.colour_bar, []
        if bar and bar.colours[:, 3].min() < 255:
            layers = [_unhued(each, bar) for each in chart.layers]
            colours = _by_strength(bar.colours[None], bar)[0]
            return replace(
                chart, layers=layers, colour_bar=replace(bar, colours=colours), legend=()
            )
        greys = {
            LIGHT.get(each.colour, each.colour): self.of(each.colour).colour
            for each in keyed_layers(chart)
        }
        levels = np.linspace(_LIGHTEST - 25, _DARKEST, len(chart.legend))
        for (name, colour), level in zip(chart.legend, levels):
            greys[LIGHT.get(colour, colour)] = _grey(level)
            legend.append((name, _grey(level)))
        layers = [
            replace(each, rgba=_in_grey(each.rgba, greys)) if isinstance(each, Raster) else each
            for each in chart.layers
        ]
        return replace(
            chart,
            layers=layers,
            colour_bar=bar and replace(bar, colours=_in_grey(bar.colours, {})),
            legend=legend if len(legend) <= _MOST_GREYS else (),
        )


def keyed_layers(chart: Chart) -> list[Line | Dots]:
    """Return the layers that the legend names."""
    return [each for each in chart.layers if isinstance(each, Line | Dots) and each.label]


def _grey(level: float) -> str:
    return as_hex(np.full(3, round(level), np.uint8))


def _with_levels(levels: FloatArray | float, opacities: FloatArray | ByteArray) -> ByteArray:
    return np.stack(np.broadcast_arrays(levels, levels, levels, opacities), -1).astype(np.uint8)


def _in_grey(rgba: ByteArray, greys: dict[str, str]) -> ByteArray:
    """Return pixels of the same lightness, except for the colours that `greys` replaces."""
    levels = (rgba[..., :3] @ _LUMA).round()
    for colour, grey in greys.items():
        levels[(rgba[..., :3] == rgb_of(colour)).all(axis=-1)] = rgb_of(grey)[0]
    return _with_levels(levels, rgba[..., 3])


def _unhued(layer: Layer, bar: ColourBar) -> Layer:
    return (
        replace(layer, rgba=_by_strength(layer.rgba, bar)) if isinstance(layer, Raster) else layer
    )


def _by_strength(rgba: ByteArray, bar: ColourBar) -> ByteArray:
    """Return in grey a picture whose hues are equally light, and whose values are opacities.

    If the `bar` is faintest in its middle, the hue is a sign. It then runs from light to dark.
    """
    from scipy.spatial import KDTree

    opacities = bar.colours[:, 3]
    if opacities[0] == opacities.min():
        return _with_levels(_DARKEST, rgba[..., 3])
    places = KDTree(bar.colours[:, :3]).query(rgba[..., :3])[1]
    levels = np.linspace(_LIGHTEST + 15, 0, len(opacities))[places]
    return _with_levels(levels, 255 * np.minimum(rgba[..., 3] / opacities[places], 1))

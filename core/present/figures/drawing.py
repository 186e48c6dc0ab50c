"""Charts as PNG, SVG and PDF files, on white, at a size for print."""

import base64
import io
import math
import textwrap
import threading
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ...errors import ShapescopeError
from ...files import replacing
from ..charts.chart import Axis, Bars, Chart, Dots, Layer, Line, Raster, Texts, Whiskers
from ..colours import LIGHT

FORMATS = ("png", "svg", "pdf")
WIDTHS = {"One column": 3.4, "A text's width": 5.5, "Two columns": 7.0, "A slide": 10.0}
_POINTS_A_PIXEL = 0.75  # 72 points and 96 pixels to the inch
_FONT = 7  # in points
_PAGE_HEIGHT = 8.5  # in inches
_STYLE: dict[Any, Any] = {
    "font.size": _FONT,
    "text.parse_math": False,  # a $ in a name is a dollar sign
    "svg.fonttype": "none",
    "pdf.fonttype": 42,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": LIGHT["muted"],
}
_STYLING = threading.Lock()  # matplotlib's settings are global


@dataclass(frozen=True)
class Page:
    """A figure's `width` in inches, and how many panels stand side by side; 0 for what fits."""

    width: float = WIDTHS["Two columns"]
    across: int = 0

    def __post_init__(self) -> None:
        if not (2 <= self.width <= 20 and self.across >= 0):
            raise ShapescopeError("A figure is 2 to 20 inches wide, with one panel across or more.")

    def arrange(self, charts: Sequence[Chart]) -> tuple[int, float]:
        """Return the number of panels across and the height, which by default fits a page."""

        def height(across: int) -> float:
            tallest = max(_height(chart, self.width / across) for chart in charts)
            return math.ceil(len(charts) / across) * tallest

        if self.across:
            return min(self.across, len(charts)), height(min(self.across, len(charts)))
        choices = range(1, len(charts) + 1)
        strips = all(chart.square and _aspect(chart) < 0.3 for chart in charts)
        tall = _PAGE_HEIGHT if strips else min(_PAGE_HEIGHT, 1.05 * self.width)
        across = next((each for each in choices if height(each) <= tall), None)
        across = across or (1 if strips else min(choices, key=height))
        return across, height(across)


def _aspect(chart: Chart) -> float:
    assert chart.x.limits and chart.y.limits
    return float(np.ptp(chart.y.limits) / np.ptp(chart.x.limits))


def _title(chart: Chart, width: float) -> str:
    return "\n".join(textwrap.fill(line, int(width * 18)) for line in chart.title.splitlines())


def _height(chart: Chart, width: float) -> float:
    words = 0.08 + 0.13 * len(_title(chart, width).splitlines()) + 0.22 * bool(chart.colour_bar)
    if chart.square:
        return words + (width - 0.1 - chart.y.shown) * _aspect(chart) + 0.2 * chart.y.shown
    return words + max(0.3 + 0.55 * width, 0.135 * len(chart.y.ticks or ()) + 0.1)


def render(charts: Sequence[Chart], kind: str, page: Page = Page(), dpi: float = 300) -> bytes:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    across, height = page.arrange(charts)
    with _STYLING, rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|constrained_layout")
        figure = Figure((page.width, height), layout="constrained")
        for place, chart in enumerate(charts, 1):
            axes = figure.add_subplot(math.ceil(len(charts) / across), across, place)
            _plot(axes, chart, page.width / across)
        keyed = [h for a in figure.axes for h in (*a.lines, *a.collections) if h.get_gid()]
        if handles := list({handle.get_label(): handle for handle in keyed}.values()):
            columns = max(1, int(page.width / 1.3))
            figure.legend(handles=handles, loc="outside lower center", ncols=columns, frameon=False)
        output = io.BytesIO()
        figure.savefig(output, format=kind, dpi=dpi)
    return output.getvalue()


def data_uri(png: bytes) -> str:
    return f"data:image/png;base64,{base64.b64encode(png).decode()}"


def figure_kind(path: Path) -> str:
    """Return the one of `FORMATS` that the path's ending asks for."""
    kind = path.suffix.lower()[1:]
    if kind not in FORMATS:
        raise ShapescopeError(f"{path}: a figure's name must end in .png, .svg or .pdf.")
    return kind


def save_figure(charts: Sequence[Chart], path: Path, page: Page = Page()) -> None:
    kind = figure_kind(path)
    with replacing(path) as file:
        file.write(render(charts, kind, page))


def _plot(axes: Any, chart: Chart, width: float) -> None:
    axes.set_title(_title(chart, width), loc="left", fontsize=_FONT + 0.5, pad=3)
    points_a_unit = 72 * width / np.ptp(chart.x.limits or (0, 1))
    for height, layer in enumerate(chart.layers):
        _draw(axes, layer, 2 + height / len(chart.layers), points_a_unit)
    _lay_out(axes.xaxis, axes.set_xlim, chart.x)
    _lay_out(axes.yaxis, axes.set_ylim, chart.y)
    axes.set_aspect("equal" if chart.square else "auto", anchor="NW")
    axes.spines["bottom"].set_visible(chart.x.shown)
    axes.spines["left"].set_visible(chart.y.shown)
    if bar := chart.colour_bar:
        drop = 0.1 / (_height(chart, width) - 0.4)
        strip = axes.inset_axes((0, -drop * (0.9 + 2 * chart.x.shown), 1, drop / 2))
        strip.imshow(bar.colours[None], aspect="auto", extent=(0, 1, 0, 1))
        strip.set(yticks=[], frame_on=False)
        strip.set_xticks([0, 0.5, 1], [bar.low, bar.label, bar.high])
        strip.tick_params(length=0, pad=2, labelsize=_FONT - 1)
        for text, side in zip(strip.get_xticklabels(), ("left", "center", "right")):
            text.set_horizontalalignment(side)


def _lay_out(axis: Any, set_limits: Any, wanted: Axis) -> None:
    axis.set_label_text(wanted.label)
    axis.set_visible(wanted.shown)
    if wanted.ticks is not None:
        axis.set_ticks([place for place, _ in wanted.ticks], [text for _, text in wanted.ticks])
    if wanted.limits:
        set_limits(*wanted.limits)


def _draw(axes: Any, layer: Layer, height: float, points_a_unit: float) -> None:
    colour = getattr(layer, "colour", "ink")
    colour, label = LIGHT.get(colour, colour), getattr(layer, "label", "")
    common: dict[str, Any] = {"zorder": height}
    if label:
        common |= {"label": f" {label}", "gid": "keyed"}  # a leading _ would hide it
    match layer:
        case Raster(rgba, (left, top, right, bottom), smooth):
            blending = "antialiased" if smooth else "nearest"
            axes.imshow(rgba, extent=(left, right, bottom, top), interpolation=blending, **common)
        case Bars(x, heights, width, colours, lying, base):
            fills = [LIGHT.get(name, name) for name in colours]
            (axes.barh if lying else axes.bar)(x, heights, width, base, color=fills, **common)
        case Whiskers(x, low, high):
            axes.vlines(x, low, high, colour, linewidth=1.2, **common)
        case Line(x, y):
            style = "--" if layer.dashed else "-"
            axes.plot(x, y, style, color=colour, lw=layer.width * _POINTS_A_PIXEL, **common)
        case Dots(x, y, hollow=True):
            areas = np.square(np.multiply(layer.size, _POINTS_A_PIXEL))
            for edge, line in (("black", 2.4), (colour, 1.2)):
                axes.scatter(x, y, areas, "none", edgecolors=edge, linewidths=line, **common)
        case Dots(x, y):
            areas = np.square(np.multiply(layer.size, _POINTS_A_PIXEL))
            line = 0.8 * layer.outlined
            axes.scatter(x, y, areas, colour, edgecolors="white", linewidths=line, **common)
        case Texts(x, y, texts, upright):
            if layer.boxed:
                common["bbox"] = {"boxstyle": "round,pad=0.15", "fc": "#ffffffe0", "lw": 0}
            common |= {"rotation": 90 * upright, "rotation_mode": "anchor", "va": "center"}
            side = ("left", "center", "right")[round(2 * layer.anchor)]
            size = min(_FONT, layer.pitch * points_a_unit / 8.4) if layer.pitch else _FONT - 0.5
            margin = "" if layer.boxed or layer.pitch else " "
            for place in zip(x, y, (f"{margin}{text}{margin}" for text in texts)):
                text = axes.text(*place, color=colour, ha=side, fontsize=size, **common)
                text.set_in_layout(not layer.pitch)

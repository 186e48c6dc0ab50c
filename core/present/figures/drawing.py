"""Charts as PNG, SVG and PDF files, on white, at a size for print."""

import base64
import io
import threading
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from ...errors import ShapescopeError
from ...files import replacing
from ...wording import counted
from ..charts.chart import Axis, Bars, Chart, Dots, Layer, Line, Raster, Texts, Whiskers
from .inks import Inks
from .layout import SPACE, SWATCH, Box, Layout, Sample, lay_out
from .lettering import BODY, SMALL, families

FORMATS = ("png", "svg", "pdf")
WIDTHS = {"One column": 3.4, "A text's width": 5.5, "Two columns": 7.0, "A slide": 10.0}
_POINTS_A_PIXEL = 0.75  # 72 points and 96 pixels to the inch
_FULL_MARKS = 3.0  # inches: on a narrower picture, dots shrink with it
_STYLING = threading.Lock()  # matplotlib's settings are global


@dataclass(frozen=True)
class Page:
    """A figure's `width` in inches, and how many panels stand `across`; 0 for what fits.

    Several panels may have `letters`. `titles` replace those of the first panels.
    """

    width: float = WIDTHS["Two columns"]
    across: int = 0
    letters: bool = False
    grey: bool = False
    titles: Sequence[str] = ()

    def __post_init__(self) -> None:
        if not (2 <= self.width <= 20 and self.across >= 0):
            raise ShapescopeError("A figure is 2 to 20 inches wide, with one panel across or more.")


def _style(inks: Inks) -> dict[Any, Any]:
    ticks = {"color": inks.plain("muted"), "labelcolor": inks.plain("ink"), "labelsize": SMALL}
    ticks |= {"major.size": 2, "major.width": 0.5, "major.pad": 2}
    return {f"{axis}tick.{key}": value for axis in "xy" for key, value in ticks.items()} | {
        "font.family": families(),
        "font.size": BODY,
        "text.parse_math": False,  # a $ in a name is a dollar sign
        "text.hinting": "none",  # so that a text is as wide as the layout measured it
        "svg.fonttype": "none",
        "pdf.fonttype": 42,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.linewidth": 0.5,
        "axes.edgecolor": inks.plain("muted"),
        "axes.labelcolor": inks.plain("ink"),
        "axes.labelpad": 3,
    }


def render(charts: Sequence[Chart], kind: str, page: Page = Page(), dpi: float = 300) -> bytes:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    if len(page.titles) > len(charts):
        raise ShapescopeError(
            f"The figure has {counted(len(charts), 'panel')}, but there are "
            f"{len(page.titles)} titles; give at most one a panel."
        )
    inks, titles = Inks(charts, grey=page.grey), dict(enumerate(page.titles))
    charts = [
        replace(inks.printed(chart), title=titles.get(place, chart.title))
        for place, chart in enumerate(charts)
    ]
    with _STYLING, rc_context(_style(inks)), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")
        layout = lay_out(charts, page.width, page.across, letters=page.letters)
        figure = Figure((layout.width, layout.height))
        for chart, box in zip(charts, layout.plots):
            if chart.layers:
                _plot(_axes_in(figure, box), chart, box.width, inks)
        _annotate(_axes_in(figure, Box(0, 0, layout.width, layout.height)), layout, inks)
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


def _axes_in(figure: Any, box: Box) -> Any:
    width, height = figure.get_size_inches()
    bottom = height - box.top - box.height
    return figure.add_axes(
        np.divide([box.left, bottom, box.width, box.height], [width, height] * 2)
    )


def _annotate(axes: Any, layout: Layout, inks: Inks) -> None:
    """Draw the titles, colour bars and legends on `axes` that cover the figure."""
    for (left, top, width, height), bar in layout.bars:
        _draw(axes, Raster(bar.colours[None], (left, top, left + width, top + height)), inks)
    for x, y, sample in layout.samples:
        _draw(axes, _swatch(x, y, sample), inks)
    for x, y, text, size, colour, is_bold in layout.words:
        baseline = y + 0.36 * BODY / 72
        weight = "semibold" if is_bold else "normal"
        axes.text(x, baseline, text, size=size, color=inks.plain(colour), weight=weight)
    axes.set(xlim=(0, layout.width), ylim=(layout.height, 0), aspect="auto")
    axes.set_axis_off()


def _swatch(x: float, y: float, sample: Sample) -> Layer:
    match sample:
        case Line():
            return replace(sample, x=[x + 0.01, x + SWATCH - 0.01], y=[y, y])
        case Dots():
            return replace(sample, x=[x + SPACE / 2], y=[y], size=6)
    return Bars([x + 0.4 * SPACE], [0.8 * SPACE], 0.8 * SPACE, [sample], base=y - 0.4 * SPACE)


def _plot(axes: Any, chart: Chart, width: float, inks: Inks) -> None:
    points_a_unit = 72 * width / np.ptp(chart.x.limits or (0, 1))
    for height, layer in enumerate(chart.layers):
        if isinstance(layer, Dots) and chart.square and width < _FULL_MARKS:
            layer = replace(layer, size=np.multiply(layer.size, width / _FULL_MARKS))
        _draw(axes, layer, inks, 2 + height / len(chart.layers), points_a_unit)
    for text in axes.texts:  # a picture may be zoomed in
        text.set_clip_on(chart.square)
    _set_axis(axes.xaxis, axes.set_xlim, chart.x)
    _set_axis(axes.yaxis, axes.set_ylim, chart.y)
    axes.set_aspect("auto")  # the layout gave the box its shape
    axes.spines["bottom"].set_visible(chart.x.shown)
    axes.spines["left"].set_visible(chart.y.shown)


def _set_axis(axis: Any, set_limits: Any, wanted: Axis) -> None:
    axis.set_label_text(wanted.label)
    axis.set_visible(wanted.shown)
    if wanted.ticks is not None:
        axis.set_ticks([place for place, _ in wanted.ticks], [text for _, text in wanted.ticks])
    if wanted.limits:
        set_limits(*wanted.limits)


def _draw(axes: Any, layer: Layer, inks: Inks, height: float = 2, points_a_unit: float = 0) -> None:
    colour, dashes, marker = inks.of(getattr(layer, "colour", "ink"))
    common: dict[str, Any] = {"zorder": height}
    match layer:
        case Raster(rgba, (left, top, right, bottom)):  # this blending keeps large cells sharp
            box = left, right, bottom, top
            axes.imshow(rgba, extent=box, interpolation="antialiased", **common)
        case Bars(x, heights, width, colours, lying, base):
            fills = [inks.of(name).colour for name in colours]
            (axes.barh if lying else axes.bar)(x, heights, width, base, color=fills, **common)
        case Whiskers(x, low, high):
            axes.vlines(x, low, high, colour, linewidth=1.2, **common)
        case Line(x, y):
            style = "--" if layer.dashed else dashes if layer.label else "-"
            axes.plot(x, y, ls=style, color=colour, lw=layer.width * _POINTS_A_PIXEL, **common)
        case Dots(x, y, hollow=True):
            areas = np.square(np.multiply(layer.size, _POINTS_A_PIXEL))
            for edge, line in (("black", 2.4), (colour, 1.2)):
                axes.scatter(x, y, areas, "none", edgecolors=edge, linewidths=line, **common)
        case Dots(x, y):
            areas = np.square(np.multiply(layer.size, _POINTS_A_PIXEL))
            line = 0.8 * layer.outlined
            axes.scatter(x, y, areas, colour, marker=marker, ec="white", lw=line, **common)
        case Texts(x, y, texts, upright):
            if layer.boxed:
                common["bbox"] = {"boxstyle": "round,pad=0.15", "fc": "#ffffffe0", "lw": 0}
            common |= {"rotation": 90 * upright, "rotation_mode": "anchor", "va": "center"}
            side = ("left", "center", "right")[round(2 * layer.anchor)]
            size = min(BODY, layer.pitch * points_a_unit / 8.4) if layer.pitch else SMALL
            margin = "" if layer.boxed or layer.pitch else " "
            for place in zip(x, y, (f"{margin}{text}{margin}" for text in texts)):
                axes.text(*place, color=inks.plain(layer.colour), ha=side, size=size, **common)

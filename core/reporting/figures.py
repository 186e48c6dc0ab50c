"""Charts as PNG, SVG and PDF files, on white, at a size for print."""

import io
import textwrap
import threading
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import ShapescopeError
from ..storage.files import replacing
from .chart import Axis, Bars, Chart, Dots, Layer, Line, Picture, Texts, Whiskers
from .colours import LIGHT

FORMATS = ("png", "svg", "pdf")
_POINTS_A_PIXEL = 0.75
_STYLE: dict[Any, Any] = {
    "font.size": 8,
    "text.parse_math": False,  # a $ in a name is a dollar sign
    "svg.fonttype": "none",
    "pdf.fonttype": 42,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": LIGHT["muted"],
}
_STYLING = threading.Lock()  # matplotlib's settings are global


def render(
    charts: Sequence[Chart], kind: str, inches: tuple[float, float] | None = None, dpi: int = 300
) -> bytes:
    """One figure. Several charts are set in rows across a two-column page, each `inches` large."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    across = min(len(charts), 3)
    down = -(-len(charts) // across)
    alone = (5.0, 4.4) if charts[0].square else (5.5, 3.4)
    width, height = inches or (alone if across == 1 else (7.2 / across, 6.6 / across))
    with _STYLING, rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")
        figure = Figure((width * across, height * down), layout="constrained")
        for place, chart in enumerate(charts, 1):
            _plot(figure, figure.add_subplot(down, across, place), chart)
        output = io.BytesIO()
        figure.savefig(output, format=kind, dpi=dpi)
    return output.getvalue()


def save_figure(charts: Sequence[Chart], path: Path) -> None:
    kind = path.suffix.lower()[1:]
    if kind not in FORMATS:
        raise ShapescopeError(f"{path}: a figure's name must end in .png, .svg or .pdf.")
    with replacing(path) as file:
        file.write(render(charts, kind))


def _plot(figure: Any, axes: Any, chart: Chart) -> None:
    room = int(figure.get_figwidth() / axes.get_gridspec().ncols * 13)
    axes.set_title(textwrap.fill(chart.title, room), loc="left", fontsize=9)
    for layer in chart.layers:
        _draw(axes, layer)
    _lay_out(axes.xaxis, axes.set_xlim, chart.x)
    _lay_out(axes.yaxis, axes.set_ylim, chart.y)
    axes.set_aspect("equal" if chart.square else "auto")
    axes.set_frame_on(chart.x.shown)
    if handles := [h for h in (*axes.lines, *axes.collections) if h.get_gid() == "keyed"]:
        figure.legend(handles=handles, loc="outside lower center", ncols=3, frameon=False)
    if bar := chart.colour_bar:
        strip = axes.inset_axes((0, -0.06 - 0.1 * chart.x.shown, 1, 0.03))
        strip.imshow(bar.colours[None], aspect="auto", extent=(0, 1, 0, 1))
        strip.set(yticks=[], frame_on=False)
        strip.set_xticks([0, 0.5, 1], [bar.low, bar.label, bar.high])
        strip.tick_params(length=0)


def _lay_out(axis: Any, set_limits: Any, wanted: Axis) -> None:
    axis.set_label_text(wanted.label)
    axis.set_visible(wanted.shown)
    if wanted.ticks is not None:
        axis.set_ticks([place for place, _ in wanted.ticks], [text for _, text in wanted.ticks])
    if wanted.limits:
        set_limits(*wanted.limits)


def _draw(axes: Any, layer: Layer) -> None:
    colour = getattr(layer, "colour", "ink")
    colour, label = LIGHT.get(colour, colour), getattr(layer, "label", "")
    key = {"label": f" {label}", "gid": "keyed"} if label else {}  # a leading _ would hide it
    match layer:
        case Picture(rgba, (left, top, right, bottom), smooth):
            axes.imshow(
                rgba,
                extent=(left, right, bottom, top),
                interpolation="auto" if smooth else "nearest",
            )
        case Bars(x, heights, width, colours):
            axes.bar(x, heights, width, color=[LIGHT[name] for name in colours])
        case Whiskers(x, low, high):
            axes.vlines(x, low, high, colour, linewidth=1.2)
        case Line(x, y):
            axes.plot(
                x,
                y,
                "--" if layer.dashed else "-",
                color=colour,
                lw=layer.width * _POINTS_A_PIXEL,
                **key,
            )
        case Dots(x, y):
            areas = np.square(np.multiply(layer.size, _POINTS_A_PIXEL))
            axes.scatter(
                x,
                y,
                areas,
                colour,
                edgecolors="white",
                linewidths=0.8 * layer.outlined,
                zorder=3,
                **key,
            )
        case Texts(x, y, texts, upright):
            for place in zip(x, y, texts):
                axes.text(
                    *place, color=colour, rotation=90 * upright, rotation_mode="anchor", va="center"
                )

"""Where a figure's panels, colour bars and legends go. Lengths are inches, from the top left."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ..charts.chart import Chart, ColourBar, Dots, Line
from ..charts.score_charts import shortened
from ..tokens import GAP
from .inks import keyed_layers
from .lettering import BODY, LARGE, LINE, SMALL, panel_letter, text_width, wrapped

SPACE = GAP / 96  # a pixel of the window is a 96th of an inch
SWATCH = 2 * SPACE  # the room for a sample of a line; other samples take half
_EDGE = SPACE / 4
_PAGE_HEIGHT = 8.5
_NARROW, _NARROWEST = 1.0, 0.6  # of a panel
_BAR_WIDTH = 2.3  # a longer colour bar says no more
_LEGEND_LINES = 5  # more would crowd out the panels
_NUMBERS = "0.000"  # stands in for ticks that matplotlib chooses

Sample = Line | Dots | str


class Box(NamedTuple):
    left: float
    top: float
    width: float
    height: float


class Words(NamedTuple):
    """A line of text, whose middle is at the height `y`."""

    x: float
    y: float
    text: str
    size: float = BODY
    colour: str = "ink"
    is_bold: bool = False


@dataclass
class Layout:
    """A box for each chart's `plots`. The legends' `samples` are layers, or colours to fill."""

    width: float
    across: int
    height: float = _EDGE
    plots: list[Box] = field(default_factory=list)
    words: list[Words] = field(default_factory=list)
    bars: list[tuple[Box, ColourBar]] = field(default_factory=list)
    samples: list[tuple[float, float, Sample]] = field(default_factory=list)

    @property
    def gutter(self) -> float:
        return SPACE * (1.5 if self.width / self.across > 1.5 else 1)

    @property
    def column(self) -> float:
        return (self.width - 2 * _EDGE + self.gutter) / self.across - self.gutter

    def left(self, place: int) -> float:
        return _EDGE + place * (self.column + self.gutter)


def lay_out(charts: Sequence[Chart], width: float, across: int, *, letters: bool) -> Layout:
    """Return the layout with so many panels `across`; for 0, with the fewest that fit a page."""
    if across:
        return _grid(charts, width, min(across, len(charts)), letters)
    strips = all(chart.square and _aspect(chart) < 0.3 for chart in charts)
    tried = []
    for count in range(1, min(len(charts), int(width / _NARROWEST)) + 1):
        tried.append(_grid(charts, width, count, letters))
        # A figure is best no taller than wide, unless its panels would get too narrow for that.
        may_be_tall = strips or width / (count + 1) < _NARROW
        if tried[-1].height <= min(_PAGE_HEIGHT, _PAGE_HEIGHT if may_be_tall else 1.05 * width):
            return tried[-1]
    return tried[0] if strips else min(tried, key=lambda layout: layout.height)


def _grid(charts: Sequence[Chart], width: float, across: int, letters: bool) -> Layout:
    layout = Layout(width, across)
    for start in range(0, len(charts), across):
        row, later = charts[start : start + across], charts[start + across :]
        layout.height += layout.gutter if start else 0
        _add_titles(layout, row, start if letters and len(charts) > 1 else None)
        _add_plots(layout, row)
        _add_keys(layout, row, later)
    layout.height += _EDGE
    return layout


def _add_titles(layout: Layout, row: Sequence[Chart], first_letter: int | None) -> None:
    """A title's first line is its heading, and the others are fainter."""
    most = 0
    for place, chart in enumerate(row):
        left, top, indent = layout.left(place), layout.height + LINE / 2, 0.0
        if first_letter is not None:
            letter = panel_letter(first_letter + place)
            layout.words.append(Words(left, top, letter, LARGE, is_bold=True))
            indent = text_width(letter, LARGE) + 0.7 * SPACE
        heading, *rest = chart.title.split("\n")
        lines = [(indent, text, BODY, "ink") for text in wrapped(heading, layout.column - indent)]
        for line in rest:
            lines += [(0, text, SMALL, "muted") for text in wrapped(line, layout.column, SMALL)]
        for number, (offset, text, size, colour) in enumerate(lines):
            layout.words.append(Words(left + offset, top + number * LINE, text, size, colour))
        most = max(most, len(lines) if chart.title or indent else 0)
    layout.height += most * LINE + SPACE / 4


def _aspect(chart: Chart) -> float:
    assert chart.x.limits and chart.y.limits
    return float(np.ptp(chart.y.limits) / np.ptp(chart.x.limits))


def _margins(chart: Chart) -> tuple[float, float, float, float]:
    """Return the room for the axes' words: left of the plot, above, right of it and below."""
    left = above = right = below = 0.0
    if chart.y.shown:
        ticks = [_NUMBERS] if chart.y.ticks is None else [text for _, text in chart.y.ticks]
        left = max((text_width(text, SMALL) for text in ticks), default=0) + 0.8 * SPACE
        left += 1.3 * LINE if chart.y.label else 0
        above = below = LINE / 2
    if chart.x.shown:
        ticks = [_NUMBERS] if chart.x.ticks is None else [text for _, text in chart.x.ticks]
        lines = max((text.count("\n") + 1 for text in ticks), default=0)
        below = 0.6 * SPACE + LINE * (lines + (1.1 if chart.x.label else 0))
        right = SPACE
    return left, above, right, below


def _plot_height(chart: Chart, width: float) -> float:
    if chart.square:
        return width * _aspect(chart)
    ticks = chart.y.ticks
    if ticks is not None and len(ticks) <= 2:  # as in a histogram, there is little to read off
        return max(0.3, 0.28 * width)
    return max(0.55 + 0.5 * width, 1.1 * LINE * len(ticks or ()))


def _add_plots(layout: Layout, row: Sequence[Chart]) -> None:
    bottoms = []
    for place, chart in enumerate(row):
        left, above, right, below = _margins(chart)
        width = max(layout.column - left - right, layout.column / 4)
        top, height = layout.height + above, _plot_height(chart, width)
        layout.plots.append(Box(layout.left(place) + left, top, width, height))
        bottoms.append(top + height + below if chart.layers else top)
    layout.height = max(bottoms)


def _same_bars(charts: Sequence[Chart]) -> bool:
    """Return whether all the charts that show anything have one and the same colour bar."""
    bars = [chart.colour_bar for chart in charts if chart.layers]
    keys = {bar and (bar.low, bar.high, bar.label, bar.colours.tobytes()) for bar in bars}
    return len(keys) == 1 and None not in keys


def _entries(charts: Sequence[Chart]) -> dict[tuple[str, str], Sample]:
    """Return what the legends show, by name and colour."""
    found: dict[tuple[str, str], Sample] = {}
    for chart in charts:
        found |= {(each.label, each.colour): each for each in keyed_layers(chart)}
        found |= {(name, colour): colour for name, colour in chart.legend}
    return found


def _add_keys(layout: Layout, row: Sequence[Chart], later: Sequence[Chart]) -> None:
    """What several panels share is shown once, under the last row that needs it."""
    boxes = layout.plots[-len(row) :]
    bars = [(box, chart.colour_bar) for box, chart in zip(boxes, row) if chart.colour_bar]
    top, left, is_shared = layout.height + SPACE / 2, _EDGE, _same_bars(row)
    if is_shared:
        goes_on = later and _same_bars([*row, *later[: layout.across]])
        bars = [] if goes_on else bars[:1]
    for box, bar in bars:
        width = min(box.width, _BAR_WIDTH)
        if is_shared:
            needed = text_width(f"{bar.low} {bar.label} {bar.high}", SMALL) + 4 * SPACE
            width = min(max(width, needed), layout.width - _EDGE - box.left)
        _add_bar(layout, bar, Box(box.left, top, width, SPACE / 2))
        left = box.left + width + layout.gutter
    coming = _entries(later)
    entries = [(key[0], sample) for key, sample in _entries(row).items() if key not in coming]
    if not entries:
        return
    if layout.width - left < min(0.8 * len(entries), 4):  # no room beside the bar
        top, left = layout.height + SPACE / 2, _EDGE
    _add_legend(layout, entries, left, top, are_hues=is_shared)


def _add_bar(layout: Layout, bar: ColourBar, box: Box) -> None:
    """The label is left out where it would touch the figures at the ends."""
    low, label, high = (text_width(text, SMALL) for text in (bar.low, bar.label, bar.high))
    texts = [(0.0, bar.low), (box.width - high, bar.high)]
    if low + label + high + SPACE <= box.width:
        texts.append(((low + box.width - high - label) / 2, bar.label))
    y = box.top + box.height + 0.6 * LINE
    layout.bars.append((box, bar))
    layout.words += [Words(box.left + x, y, text, SMALL, "muted") for x, text in texts]
    layout.height = y + LINE / 2


def _add_legend(
    layout: Layout, entries: list[tuple[str, Sample]], left: float, top: float, *, are_hues: bool
) -> None:
    """The entries stand in columns, and the last place counts those for which there is no room.

    The first ones are kept or, if they `are_hues` in order round the circle, some of every hue.
    """
    names = [shortened(" ".join(name.split()), 26) for name, _ in entries]
    swatch = SWATCH if any(isinstance(sample, Line) for _, sample in entries) else SWATCH / 2
    pitch = swatch + max(text_width(name, SMALL) for name in names) + 1.4 * SPACE
    columns = max(1, int((layout.width - left + SPACE) / pitch))
    room = max(columns, 2) * _LEGEND_LINES
    count = len(entries) if len(entries) <= room else room - 1

    def spot(place: int) -> tuple[float, float]:
        line, column = divmod(place, columns)
        return left + column * pitch, top + (line + 0.4) * LINE

    for place in range(count):
        entry, (x, y) = place * len(entries) // count if are_hues else place, spot(place)
        layout.samples.append((x, y, entries[entry][1]))
        layout.words.append(Words(x + swatch + 0.3 * SPACE, y, names[entry], SMALL))
    if count < len(entries):
        layout.words.append(Words(*spot(count), f"+{len(entries) - count:,} more", SMALL, "muted"))
    layout.height = max(layout.height, layout.words[-1].y + LINE / 2)

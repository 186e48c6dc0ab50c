"""Robustness as a heat map of spaces against changes, and as a curve over strength."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...media.change import Change
from ...robustness.measuring import Robustness
from ..colours import LIGHT, colour_map, paint
from .chart import Axis, Chart, ColourBar, Dots, Layer, Line, Raster, Texts
from .score_charts import shortened

_APART = 0.12  # cells between the changes and their mean
_BRIGHT = 0.6  # from this share on, the colour map needs dark letters


@dataclass(frozen=True)
class Margins:
    """The room `above` the heat map and `beside` it, in cells. Beside it, each sentence has so
    many `lines` of `letters`. With `boxes`, the heads show which changes are ticked."""

    above: float
    beside: float
    letters: int
    lines: int
    boxes: bool = False


def robustness_chart(
    found: Robustness, expected: Sequence[str] = (), margins: Margins | None = None
) -> Chart:
    """Return a row per space, best first for the `expected` changes, and a column per change.

    The default margins suit a figure of two columns.
    """
    ranked, count = found.ranked(expected), len(found.changes)
    lines = max(2, 40 // len(ranked))
    margins = margins or Margins(0.06 * len(ranked), 0.65 * count, letters=52, lines=lines)
    shares = np.array([[*found.found(name).values(), mean] for name, mean in ranked.items()])
    across = np.append(np.arange(count), count + _APART) + 0.5
    down, right = np.arange(len(ranked)) + 0.5, count + 1 + _APART
    layers = [*_cells(shares, across, down), *_heads(found, expected, across, margins)]
    if margins.beside:
        sentences = [
            textwrap.fill(
                found.sentence(name), margins.letters, max_lines=margins.lines, placeholder="…"
            )
            for name in ranked
        ]
        pitch = 13.5 * margins.beside / margins.letters
        layers.append(Texts(np.full(len(down), right + 0.08), down, sentences, pitch=pitch))
    return Chart(
        "Originals found first after each change",
        layers,
        Axis(limits=(0, right + margins.beside), shown=False),
        Axis("", (len(ranked), -margins.above), list(zip(down, map(shortened, ranked)))),
        colour_bar=ColourBar(colour_map("viridis"), "0%", "100%", "found first"),
    )


def _cells(shares: np.ndarray, across: np.ndarray, down: np.ndarray) -> list[Layer]:
    """The last column stands apart. A change that was not tried leaves its cell empty."""
    rgba, rows = paint(np.nan_to_num(shares), "viridis"), len(down)
    rgba[np.isnan(shares)] = 0
    layers: list[Layer] = [
        Raster(rgba[:, :-1], (0, 0, len(across) - 1, rows)),
        Raster(rgba[:, -1:], (across[-1] - 0.5, 0, across[-1] + 0.5, rows)),
    ]
    borders: list[tuple[float, float]] = []
    borders += [(x, y) for y in range(1, rows) for x in (0, across[-1] + 0.5, np.nan)]
    borders += [(x, y) for x in range(1, len(across) - 1) for y in (0, rows, np.nan)]
    layers.append(Line([x for x, _ in borders], [y for _, y in borders], "paper", width=1))
    for own, colour in ((shares >= _BRIGHT, LIGHT["ink"]), (shares < _BRIGHT, "white")):
        lines, columns = np.nonzero(own)
        values = [f"{share:.0%}" for share in shares[own]]
        layers.append(Texts(across[columns], down[lines], values, colour=colour, anchor=0.5))
    return layers


def _heads(
    found: Robustness, expected: Sequence[str], across: np.ndarray, margins: Margins
) -> list[Layer]:
    heads: list[Layer] = []
    height = [-margins.above * (0.27 if margins.boxes else 0.5)]
    for place, change in zip(across, found.changes):
        is_ticked = not expected or change.name in expected
        colour = "ink" if is_ticked else "muted"
        heads.append(Texts([place], height, [change.title], colour=colour, anchor=0.5, pitch=1))
        if margins.boxes:
            box, colour = ("☑", "accent") if is_ticked else ("☐", "muted")
            heads.append(Texts([place], [-0.73 * margins.above], [box], colour=colour, anchor=0.5))
    return [*heads, Texts(across[-1:], height, ["Mean"], anchor=0.5, pitch=1)]


def cell_outline(column: int, line: int) -> Line:
    return Line(np.add([0, 1, 1, 0, 0], column), np.add([0, 0, 1, 1, 0], line), "mark", width=3)


def strength_chart(found: Robustness, space: str, change: Change) -> Chart:
    """Return the share that `space` finds first over the change's strength, before all others'."""
    strengths, most = [0, *change.strengths], change.strengths[-1]
    others = [
        Line(strengths, list(found.curve(name, change).values()), "line", width=1)
        for name in found.hits
        if name != space
    ]
    shares = list(found.curve(space, change).values())
    ticks = [(strength, _amount(change, strength)) for strength in strengths]
    if strengths[1] < most / 8:  # their numbers would touch
        del ticks[0]
    return Chart(
        f"{space}: {change.title.lower()}",
        [*others, Line(strengths, shares), Dots(strengths, shares)],
        Axis("Strength", (-0.06 * most, 1.08 * most), ticks),
        Axis("Found first", (-0.08, 1.08), [(0, "0%"), (0.5, "50%"), (1, "100%")]),
    )


def _amount(change: Change, strength: float) -> str:
    """The number in the change's words; or all of them, if it has none."""
    numbers = [word for word in change.pattern.split() if "{" in word]
    if not numbers:
        return change.words(strength)
    return numbers[0].format(strength) if strength else "0"

"""Placing labels in a scatter plot so that they do not overlap."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from ...arrays import FloatArray
from .chart import Layer, Line, Texts

Limits = tuple[float, float]


def dot_names(
    dots: FloatArray,
    names: Sequence[str],
    x: Limits,
    y: Limits,
    room: Limits,
    reach: int,
    *,
    barred: bool = False,
) -> list[Layer]:
    """Return labels beside `dots`, in a plot with `room` for that many letters and lines. Earlier
    names go first, up to `reach` lines from their dot. One that does not fit is left out.

    If the dots are `barred`, each name keeps off the error bar that runs through its own dot.
    """
    low, unit = np.array([x[0], y[0]]), np.array([x[1] - x[0], y[1] - y[0]]) / room
    places = (dots - low) / unit
    taken = [(across - 0.6, across + 0.6, up - 0.3, up + 0.3) for across, up in places]
    nearest = 0.5 if barred else 0
    steps = sorted((s for s in np.arange(-reach, reach + 0.1, 0.5) if abs(s) >= nearest), key=abs)
    placed: dict[int, list[tuple[float, float, str]]] = {1: [], -1: []}
    leaders = []
    for (across, up), name in zip(places, names):
        for step, side in product(steps, (1, -1)):
            start = across + side * (0.8 + min(abs(step) - 2 * nearest, 2))
            left, right = sorted((start, start + side * (len(name) + 0.5)))
            bottom, top = up + step - 0.5, up + step + 0.5
            inside = left >= 0 and bottom >= 0 and right <= room[0] and top <= room[1]
            if inside and not any(
                left < b and a < right and bottom < d and c < top for a, b, c, d in taken
            ):
                taken.append((left, right, bottom, top))
                point = low + unit * (start, up + step)
                placed[side].append((point[0], point[1], name))
                if abs(step) > nearest:
                    leaders += [low + unit * (across, up), point, np.full(2, np.nan)]
                break
    layers: list[Layer] = []
    if leaders:
        ends = np.array(leaders)
        layers.append(Line(ends[:, 0], ends[:, 1], "muted", width=0.6))
    for side, entries in placed.items():
        if entries:
            across, up, texts = zip(*entries)
            layers.append(Texts(across, up, texts, colour="muted", anchor=float(side < 0)))
    return layers

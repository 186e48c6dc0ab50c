"""Charts of retrieval quality and of learning."""

from collections.abc import Mapping, Sequence
from itertools import cycle

import numpy as np

from ...arrays import FloatArray, IntArray
from ...evaluation.class_measures import RECALLS
from ...model.sweep import Sweep
from ...transforms.learn.transform import REDUCTION_TITLES
from ..colours import SERIES
from .chart import Axis, Chart, Dots, Layer, Line, Raster, Texts, Whiskers
from .score_charts import shortened

_TIERS = {"nearest": "#d55e00", "first tier": "#1f78d1", "second tier": "#a9c9f0"}
_NAMED_CLASSES = 22


def precision_recall_chart(title: str, curves: Mapping[str, FloatArray]) -> Chart:
    lines = [
        Line(RECALLS, curve, colour, shortened(name, 22), dashed=place >= len(SERIES))
        for place, ((name, curve), colour) in enumerate(zip(curves.items(), cycle(SERIES)))
    ]
    ticks = [(0.0, "0"), (0.5, "0.5"), (1.0, "1")]
    x, y = Axis("Recall", (0, 1.03), ticks), Axis("Precision", (0, 1.06), ticks)
    return Chart(title, lines, x, y)


def tier_chart(name: str, image: IntArray, labels: Sequence[str]) -> Chart:
    """Return the tier image, whose rows have `labels`. Classes are named where there is room."""
    colours = [(*bytes.fromhex(colour[1:]), 255) for colour in reversed(_TIERS.values())]
    rgba, size = np.array([(128, 128, 128, 16), *colours], np.uint8)[image], len(image)
    key = [Dots([], [], colour, label=label) for label, colour in _TIERS.items()]
    names, starts, sizes = np.unique(labels, return_index=True, return_counts=True)
    ticks: list[tuple[float, str]] = []
    for block in np.argsort(-sizes, kind="stable"):
        middle = float(starts[block] + sizes[block] / 2)
        if all(abs(middle - other) >= size / _NAMED_CLASSES for other, _ in ticks):
            ticks.append((middle, shortened(names[block])))
    x, y = Axis(limits=(0, size), shown=False), Axis("", (size, 0), sorted(ticks))
    picture = Raster(rgba, (0, 0, size, size), smooth=size > 300)
    return Chart(f"{name}: tier image", [picture, *key], x, y, square=True)


def _trials(
    sizes: list[int], values: FloatArray, colour: str, label: str, dashed: bool = False
) -> list[Layer]:
    mean, spread = values.mean(axis=1), values.std(axis=1)
    return [
        Line(sizes, mean, colour, label, dashed),
        Whiskers(sizes, np.maximum(mean - spread, 0), mean + spread, colour),
        Dots(sizes, mean, colour, 5),
    ]


def empty_sweep_charts(message: str) -> list[Chart]:
    """Return the axes and the key of `sweep_charts`, with a `message` in place of figures."""
    key = [Line([], [], colour, name) for name, colour in zip(REDUCTION_TITLES.values(), SERIES)]
    layers: list[Layer] = [*key, Texts([0.5], [0.5], [message], colour="muted", anchor=0.5)]
    x = Axis("Training samples L", (0, 1), [])
    return [
        Chart(f"{what} against the number of samples", layers, x, Axis(what, (0, 1), []))
        for what in ("Quality", "Time")
    ]


def sweep_charts(name: str, sweep: Sweep) -> tuple[Chart, Chart]:
    """Return quality and time against the number of samples, as in Endoh et al."""
    quality: list[Layer] = []
    times: list[Layer] = []
    for method, (label, colour) in enumerate(zip(REDUCTION_TITLES.values(), SERIES)):
        quality += _trials(sweep.sizes, sweep.quality[method], colour, label)
        times += _trials(sweep.sizes, sweep.total_seconds[method], colour, label)
        times += _trials(sweep.sizes, sweep.reduction_seconds[method], colour, "", dashed=True)
    for (label, value), colour in zip(sweep.baselines.items(), ("ink", "muted", "series3")):
        ends = [sweep.sizes[0], sweep.sizes[-1]]
        quality.append(Line(ends, [value, value], colour, label, dashed=True, width=1))
    measure = "MAP" if sweep.labelled else "Neighbours shared with the parent"
    x = Axis("Training samples L", ticks=[(size, f"{size:,}") for size in sweep.sizes])
    title = f"{name}: mean and deviation of {sweep.quality.shape[2]} trials"
    longest = (sweep.total_seconds.mean(axis=2) + sweep.total_seconds.std(axis=2)).max()
    seconds = Axis("Seconds", (0, 1.05 * float(longest)))
    return (
        Chart(title, quality, x, Axis(measure)),
        Chart(f"{name}: total time, and reduction alone (dashed)", times, x, seconds),
    )

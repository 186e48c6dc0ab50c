"""The score against a setting and against the cost, and what to say about them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...comparison.variation import VERSION, Variation
from ...tables.writing import Table
from ...wording import in_bytes, in_seconds
from .chart import Axis, Chart, Dots, Layer, Line, Whiskers
from .label_placement import dot_names
from .score_charts import nearest_dot, score_axis, shortened

_ROOM = (70, 16)  # for names in a chart, in letters and lines


@dataclass(frozen=True, eq=False)
class VariationPlot:
    """The `chart`, and the `places` of the spaces in it."""

    chart: Chart
    places: dict[str, tuple[float, float]]

    def space_at(self, x: float, y: float) -> str | None:
        return nearest_dot(self.chart, self.places, x, y)


def _score_axis(found: Variation) -> Axis:
    scores = np.array([found.ranking.scores[name] for name in found.labels])
    low, high = float(scores.min()), float(scores.max())
    pad = max(0.12 * (high - low), 0.01)
    return score_axis(found.ranking.measure, (low - pad, high + pad), found.ranking.figure)


def _dots(found: Variation, places: dict[str, tuple[float, float]]) -> list[Layer]:
    """The best has the accent."""
    x, y = np.array(list(places.values())).T
    best_x, best_y = places[found.best]
    return [
        Dots(x, y, "muted", 9, outlined=True),
        Dots([best_x], [best_y], "accent", 13, outlined=True),
    ]


def setting_plot(found: Variation, ticks: Sequence[str] = ()) -> VariationPlot:
    """Return the score with its 95% interval for each value, among any `ticks` of untried ones."""
    scores, low, high = np.array([found.ranking.scores[name] for name in found.labels]).T
    ticks = list(ticks or found.labels.values())
    x = np.array([ticks.index(label) for label in found.labels.values()], float)
    places = dict(zip(found.labels, zip(x, scores)))
    level, ends = places[found.baseline][1], (-0.5, len(ticks) - 0.5)
    layers: list[Layer] = [
        Whiskers(x, low, high, "faint"),
        Line(x, scores, "strong"),
        *_dots(found, places),
    ]
    if len(places) > 1:
        words = "The version before" if found.axis == VERSION else "The default"
        layers.insert(0, Line(ends, [level, level], "faint", words, dashed=True, width=1))
    along = Axis(found.axis, ends, list(enumerate(map(shortened, ticks))))
    title = f"{found.ranking.measure} against {found.axis.lower()}"
    return VariationPlot(Chart(title, layers, along, _score_axis(found)), places)


def cost_plot(found: Variation) -> VariationPlot:
    """Return the score against the bytes of an item or, where only that differs, its time."""
    sizes = [cost.bytes for cost in found.costs.values()]
    times = [cost.item or 0 for cost in found.costs.values()]
    by_time = len(sizes) > 1 and max(sizes) == min(sizes) and min(times) > 0
    x = np.log10(times if by_time else sizes)
    scores = [found.ranking.scores[name][0] for name in found.labels]
    places = dict(zip(found.labels, zip(x, scores)))
    pad = max(0.15 * np.ptp(x), 0.35)
    limits = float(x.min() - pad), float(x.max() + pad)
    multiples = (1, 2, 5) if limits[1] - limits[0] < 2.2 else (1,)
    marks = [each * 10.0**power for power in range(-7, 8) for each in multiples]
    ticks = [
        (float(np.log10(mark)), in_seconds(mark) if by_time else in_bytes(round(mark)))
        for mark in marks
        if limits[0] < np.log10(mark) < limits[1] and (by_time or mark >= 1)
    ]
    quality = _score_axis(found)
    assert quality.limits
    words = [f"  {shortened(label)}  " for label in found.labels.values()]
    names = dot_names(np.array([*places.values()]), words, limits, quality.limits, _ROOM, reach=4)
    along = Axis("Time an item" if by_time else "Bytes an item", limits, ticks)
    title = f"{found.ranking.measure} against cost"
    return VariationPlot(Chart(title, [*_dots(found, places), *names], along, quality), places)


def _figure(found: Variation, name: str) -> str:
    return found.ranking.figure(found.ranking.scores[name][0])


def setting_words(found: Variation, descriptor: str) -> tuple[str, str]:
    """Return the headline on a setting, and the line under it."""
    best, default = (f"{found.axis} = {found.labels[n]}" for n in (found.best, found.baseline))
    measure, usual = found.ranking.measure, _figure(found, found.baseline)
    if len(found.labels) == 1:
        return (
            f"Would {descriptor} do better with other settings?",
            f"{measure} is {usual} with {default}.",
        )
    line = f"{measure} is {usual} with the default, {default}"
    if found.best == found.baseline:
        line += ", and no higher with any other."
    else:
        line += f", and {_figure(found, found.best)} with {found.labels[found.best]}."
        if found.held_out:
            groups = "classes" if found.ranking.tiers else "queries"
            held = found.ranking.figure(found.held_out.score)
            line += (
                f" Chosen on some {groups} and scored on the others, the best value gives {held}."
            )
    if found.is_clear:
        return f"{descriptor} is better with {best}.", line
    return f"No value of “{found.axis}” is clearly better than the default.", line


def version_words(found: Variation) -> tuple[str, str]:
    """Return the headline on a plug-in's latest version, and the line under it."""
    ranking, latest = found.ranking, list(found.labels)[-1]
    headline = f"{latest} scores {_figure(found, latest)}"
    leader = f"{ranking.best}, with {_figure(found, ranking.best)}"
    line = f"By “{ranking.measure}”, the best single space is {leader}."
    if latest == found.baseline:
        return f"{headline}.", line
    before = _figure(found, found.baseline)
    change = "as before" if before == _figure(found, latest) else f"much like the {before} before"
    if ranking.clearly_above(latest, found.baseline):
        change = f"up from {before}"
    elif ranking.clearly_above(found.baseline, latest):
        change = f"down from {before}"
    if found.best not in (latest, found.baseline, ranking.best):
        line += (
            f" The best version is {found.labels[found.best]}, with {_figure(found, found.best)}."
        )
    return f"{headline}, {change}.", line


def variation_table(found: Variation) -> Table:
    rows = [
        [
            name,
            label,
            found.ranking.scores[name][0],
            cost.bytes,
            cost.item and in_seconds(cost.item),
        ]
        for (name, label), cost in zip(found.labels.items(), found.costs.values())
    ]
    headers = ["Space", found.axis, found.ranking.measure, "Bytes an item", "Time an item"]
    best = frozenset({(list(found.labels).index(found.best), 2)})
    return Table(f"{found.ranking.measure} against {found.axis}", headers, rows, best)

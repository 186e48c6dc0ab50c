"""Quality against cost: time along the axis, and bytes as the size of each dot."""

import math
from dataclasses import dataclass

import numpy as np

from ...arrays import FloatArray
from ...comparison.comparing import Comparison
from ...comparison.costs import SpaceCost, frontier
from ...wording import in_bytes, in_seconds
from .chart import Axis, Chart, Dots, Layer, Line
from .label_placement import dot_names
from .score_charts import nearest_dot, score_axis, shortened

COST = "Cost"
_DIAMETERS = (6, 16)  # in pixels, for the fewest bytes and the most
_SHORTEST = 1e-6  # seconds; a clock may give 0, which has no logarithm


@dataclass(frozen=True, eq=False)
class CostPlot:
    """The `chart`, and the `places` (N, 2) in it of the spaces with those `names`."""

    chart: Chart
    names: list[str]
    places: FloatArray

    def space_at(self, x: float, y: float) -> str | None:
        """Return the space whose dot is nearest, if any is near."""
        return nearest_dot(self.chart, dict(zip(self.names, self.places)), x, y)


def cost_in_words(cost: SpaceCost) -> str:
    if cost.item is None or cost.query is None:
        return f"{in_bytes(cost.bytes)} an item; not timed"
    item, query = in_seconds(cost.item), in_seconds(cost.query)
    return f"{in_bytes(cost.bytes)} and {item} an item; {query} a query"


def cost_plot(comparison: Comparison, room: tuple[float, float] = (105, 34)) -> CostPlot:
    """Return the verdict's score against the time for an item, or against bytes if fewer than two
    single spaces were timed. Names are shown as far as `room`, in letters and lines, allows."""
    ranking, costs = comparison.ranking, comparison.costs
    scores = {name: score for name, (score, _, _) in ranking.scores.items()}
    times = {n: max(item, _SHORTEST) for n in scores if (item := costs[n].item) is not None}
    by_time = len(times.keys() - ranking.fusions) > 1
    along = times if by_time else {name: float(costs[name].bytes) for name in scores}
    ranked = {name: along[name] for name in along if ranking.standing(name) != "left out"}
    front = frontier(scores, ranked)
    # The names that matter most are placed first, while there is room.
    names = sorted(scores, key=lambda name: (name not in front, -scores[name]))
    x, aside = _cost_axis(list(along.values()), by_time, has_untimed=len(along) < len(scores))
    places = np.array([(math.log10(along[n]) if n in along else aside, scores[n]) for n in names])
    height = max(float(np.ptp(places[:, 1])), 0.05)
    y = (float(places[:, 1].min() - 0.12 * height), float(places[:, 1].max() + 0.14 * height))

    sizes = np.log([costs[name].bytes for name in names])
    diameters = np.full(len(names), 8.0)
    if by_time and np.ptp(sizes):
        diameters = np.interp(sizes, (sizes.min(), sizes.max()), _DIAMETERS)
    corners = np.reshape([places[names.index(name)] for name in front], (-1, 2))
    layers: list[Layer] = [Line(corners[:, 0], corners[:, 1], "strong", "Frontier", width=1.5)]
    on_front, combined = np.isin(names, front), np.isin(names, ranking.fusions)
    for chosen, colour, label in (
        (~on_front & ~combined, "muted", ""),
        (combined, "series1", "Combined"),
        (on_front, "accent", ""),
    ):
        if chosen.any():
            across, up = places[chosen].T
            layers.append(Dots(across, up, colour, diameters[chosen], label, outlined=True))
    labels = [
        f"{shortened(name)}, {in_bytes(costs[name].bytes)}"
        if by_time and (name in front or room[1] >= len(names))
        else shortened(name)
        for name in names
    ]
    assert x.limits
    layers += dot_names(places, [f" {each} " for each in labels], x.limits, y, room, reach=4)
    title = f"{ranking.measure} against {'time; larger dots take more ' if by_time else ''}bytes"
    quality = score_axis(ranking.measure, y, ranking.figure)
    return CostPlot(Chart(title, layers, x, quality), names, places)


def _cost_axis(values: list[float], by_time: bool, *, has_untimed: bool) -> tuple[Axis, float]:
    """Return a logarithmic axis, and the place at its end for spaces without a time."""
    low, high = math.log10(min(values)), math.log10(max(values))
    span = max(high - low, 1)
    left, right = low - 0.15 * span, high + 0.15 * span
    multiples = (1, 2, 5) if span < 2 else (1, 3) if span < 4 else (1,)
    powers = range(math.floor(left), math.ceil(right))
    marks = [multiple * 10.0**power for power in powers for multiple in multiples]
    ticks = [
        (math.log10(mark), in_seconds(mark) if by_time else in_bytes(round(mark)))
        for mark in marks
        if left < math.log10(mark) < right and (by_time or mark >= 1)
    ]
    aside = right + 0.12 * span
    if has_untimed:
        ticks.append((aside, "not timed"))
        right = aside + 0.1 * span
    return Axis("Time an item" if by_time else "Bytes an item", (left, right), ticks), aside

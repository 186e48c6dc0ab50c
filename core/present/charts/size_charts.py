"""Retrieval quality against bytes or components per item, as a chart, a table and JSON values."""

import math
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from ...algorithms.compression.shrinking import METHODS
from ...comparison.plan_trials import ComponentCurve
from ...tables.writing import Table
from ...transforms.shrink.size_curve import PlanPoint, Point, TradeOff
from ..colours import SERIES
from .chart import Axis, Chart, Dots, Layer, Line, Texts, Whiskers

_LOWEST = 0.5  # of the original's quality: a lower axis shows more points, but flattens the rest


def drawn_points(found: TradeOff, precision: str | None) -> list[Point]:
    """Return the points of one `precision`, or else each method's Pareto front and the best."""
    ordered = sorted(found.points, key=lambda point: (point.size.bytes, -point.share))
    if precision:
        return [point for point in ordered if point.size.precision == precision]
    best: dict[str, float] = {}
    kept, chosen = [], found.best
    for point in ordered:
        if point.share > best.get(point.size.method, -1) or point in chosen:
            best[point.size.method] = max(point.share, best.get(point.size.method, -1))
            kept.append(point)
    return kept


def place_of(point: Point | PlanPoint) -> tuple[float, float]:
    size = point.size.bytes if isinstance(point, Point) else point.bytes
    return math.log2(size), point.quality.share


def with_plan(chart: Chart, size: int, y: float) -> Chart:
    """Return the chart with the user's plan as a point, and with axes that reach it."""
    assert chart.x.limits and chart.y.limits
    (left, right), (low, high) = chart.x.limits, chart.y.limits
    x, room = math.log2(size), 0.05 * (high - low)
    left, low, high = min(left, x - 0.4), min(low, y - room), max(high, y + room)
    chart = chart.adding(Dots([x], [y], "mark", 12, "Your plan", outlined=True))
    return replace(chart, x=replace(chart.x, limits=(left, right)), y=_per_cent_axis(low, high))


def _per_cent_axis(low: float, high: float) -> Axis:
    step = next(s for s in (0.01, 0.02, 0.05, 0.1, 0.25, 0.5, np.inf) if high - low < 6 * s)
    levels = np.arange(0, high, min(step, 1))
    return Axis("", (low, high), [(level, f"{level:.0%}") for level in levels[levels >= low]])


def components_chart(curve: ComponentCurve) -> Chart:
    """Return the score against log2 of the components."""
    x, layers = np.log2(curve.counts), list[Layer]()
    for name, colour, scores in (
        ("Suggested", "accent", curve.suggested),
        ("Random", "muted", curve.random),
    ):
        layers += [Line(x, scores, colour, name, width=1.5), Dots(x, scores, colour, 5)]
    scores = [*curve.suggested, *curve.random]
    room = max(0.15 * float(np.ptp(scores)), 0.01)
    ticks = [(place, f"{count:,}") for place, count in zip(x.tolist(), curve.counts)]
    sizes = Axis("Components", (x[0] - 0.4, x[-1] + 0.5), ticks)
    quality = _per_cent_axis(min(scores) - room, max(scores) + room)
    return Chart(f"{curve.space}: {curve.measure} against components", layers, sizes, quality)


def trade_off_chart(
    found: TradeOff, precision: str | None = None, plan: PlanPoint | None = None
) -> Chart:
    """Return quality against log2 of the bytes. A ring marks the smallest lossless size.

    The best points have their intervals, and their exact neighbours on a dashed line.
    """
    points, end = drawn_points(found, precision), math.log2(found.bytes)
    start = min([end - 1, *(place_of(point)[0] for point in found.points)])
    best = replace(found, points=tuple(points)).best if precision else found.best
    shares = [1.0, *(point.share for point in found.points), *(p.neighbours.low for p in best)]
    low, high = max(_LOWEST, min(shares)) - 0.03, max(shares) + 0.09
    layers: list[Layer] = [
        Line([start - 0.4, end], [1, 1], "muted", dashed=True, width=1),
        Dots([end], [1], "ink", 7),
        Texts([end + 0.3], [1 + 0.1 * (high - low)], ["original"], colour="muted", anchor=1),
    ]
    across = [place_of(point)[0] for point in best]
    near = [point.neighbours.share for point in best]
    for kept in ([point.quality for point in best], [point.neighbours for point in best]):
        layers.append(Whiskers(across, [k.low for k in kept], [k.high for k in kept], "muted"))
    layers.append(Line(across, near, "ink", "Exact neighbours", dashed=True, width=1.5))
    for (method, title), colour in reversed(list(zip(METHODS.items(), SERIES))):
        x, y = np.reshape([place_of(p) for p in points if p.size.method == method], (-1, 2)).T
        if len(x):
            layers[:0] = [Line(x, y, colour, title, width=1.5), Dots(x, y, colour, 6)]
    if point := found.lossless:
        x, y = np.transpose([place_of(point)])
        layers.append(Dots(x, y, "white", 15, hollow=True))
    powers = range(math.ceil(start), math.floor(end) + 1)
    sizes = Axis("Bytes an item", (start - 0.4, end + 0.4), [(p, f"{2**p:,}") for p in powers])
    title = f"{found.space}: {found.measure}, over the original’s"
    chart = Chart(title, layers, sizes, _per_cent_axis(low, high))
    return with_plan(chart, plan.bytes, plan.quality.share) if plan else chart


def trade_off_table(found: TradeOff) -> Table:
    rows: list[list[str | float]] = [
        [
            METHODS[size.method],
            size.precision,
            size.components,
            size.bytes,
            quality.share * found.original,
            quality.share,
            quality.interval,
            neighbours.share,
            neighbours.interval,
        ]
        for size, quality, neighbours in sorted(
            found.points, key=lambda point: (point.size.bytes, -point.share)
        )
    ]
    headers = [
        "Method",
        "Precision",
        "Components",
        "Bytes",
        found.title,
        "Of the original",
        "95% interval",
        "Exact neighbours",
        "Their interval",
    ]
    return Table(f"{found.space}: quality against bytes", headers, rows)


def trade_off_record(found: TradeOff) -> dict[str, Any]:
    def entry(point: Point) -> dict[str, Any]:
        return asdict(point.size) | {
            "bytes": point.size.bytes,
            "share": point.share,
            "share_interval": [point.quality.low, point.quality.high],
            "neighbours": point.neighbours.share,
            "neighbours_interval": [point.neighbours.low, point.neighbours.high],
        }

    return {
        "basis": found.basis,
        "bytes": found.bytes,
        "original": found.original,
        "queries": found.queries,
        "classes_only": found.classes_only,
        "lossless": found.lossless and entry(found.lossless),
        "points": list(map(entry, found.points)),
    }

"""Charts that set the spaces of a comparison against one another."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from ...algorithms.som.uniformity import fit_exponential
from ...arrays import FloatArray
from ...comparison.comparing import Comparison
from ...evaluation.verdict.ranking import Ranking
from ..colours import colour_map, paint
from .chart import Axis, Bars, Chart, ColourBar, Dots, Layer, Line, Raster, Texts, Values
from .label_placement import dot_names

SCORES = {
    "First tier": "by the labels",
    "Judged": "forecast first tier, over the leader’s",
    "nDCG@10": "by the answers",
    "Forecast": "nDCG@10, over the leader’s",
    "Estimate": "without labels",
    "Uniformity": "lower is better",
    "Heterogeneity": "higher is more varied",
}
# What each score that can decide the verdict rests on.
_TRUTHS = {
    "First tier": "the labels",
    "Judged": "your judgements",
    "nDCG@10": "the answers",
    "Forecast": "the forecast",
    "Estimate": "the estimate",
}
_BARS = {"Uniformity": ", ± its spread over seeds", "Estimate": ", 95% interval"}
_STANDING_COLOURS = {"": "pale", "left out": "line", "shuffled?": "line"}  # others are "strong"


def shortened(name: str, length: int = 30) -> str:
    return name if len(name) <= length else f"{name[: length - 1]}…"


def score_axis(label: str, limits: tuple[float, float], write: Callable[[float], str]) -> Axis:
    """Return an axis with a few ticks at round hundredths, as far as a score can go."""
    low, high = 100 * limits[0], 100 * limits[1]
    step = next((step for step in (1, 2, 5, 10, 20) if high - low <= 7 * step), 50)
    marks = [mark / 100 for mark in range(-100, 101, step) if low <= mark <= high]
    return Axis(label, limits, [(mark, write(mark)) for mark in marks])


def nearest_dot(chart: Chart, places: Mapping[str, Values], x: float, y: float) -> str | None:
    """Return the name of the place in `chart` that is nearest to (x, y), if any is near."""
    assert chart.x.limits and chart.y.limits
    reach = np.ptp([chart.x.limits, chart.y.limits], axis=1) * (0.02, 0.08)
    distances = np.linalg.norm((np.array(list(places.values())) - (x, y)) / reach, axis=1)
    return list(places)[distances.argmin()] if distances.min() <= 1 else None


@dataclass(frozen=True, eq=False)
class Scores:
    """One score of every space, best first, with the interval or spread around it."""

    kind: str
    names: list[str]
    values: FloatArray
    low: FloatArray
    high: FloatArray

    def figure(self, value: float, ranking: Ranking) -> str:
        if self.kind == ranking.measure:
            return ranking.figure(value)
        return f"{value:.1f}" if self.kind == "Heterogeneity" else f"{value:.2f}"


def score_kinds(ranking: Ranking) -> list[str]:
    """Return the names of the scores to offer, with the one that decides the verdict first."""
    return list(dict.fromkeys([ranking.measure, "Estimate", "Uniformity", "Heterogeneity"]))


def _with_error(value: float, error: float) -> tuple[float, ...]:
    return tuple(value + error * np.array([0, -1, 1]))


def scores(comparison: Comparison, kind: str) -> Scores:
    """Return the score `kind` of each space. Map scores cover only the maps that are ready."""
    ranking = comparison.ranking
    if kind == ranking.measure:
        rows: dict[str, tuple[float, ...]] = dict.fromkeys(ranking.estimates, (0.0, 0.0, 0.0))
        rows |= ranking.scores
    elif kind == "Estimate":
        rows = {name: (e.value, *e.interval) for name, e in ranking.estimates.items()}
    elif kind == "Uniformity":
        trials = {name: trained.uniformities for name, trained in comparison.maps.items()}
        rows = {name: _with_error(t.mean(), t.std()) for name, t in trials.items()}
    else:
        rows = {name: (trained.heterogeneity,) * 3 for name, trained in comparison.maps.items()}
    names = sorted(rows, key=lambda name: rows[name][0], reverse=kind != "Uniformity")
    return Scores(kind, names, *np.reshape([rows[name] for name in names], (-1, 3)).T)


def _strokes(starts: FloatArray, ends: FloatArray) -> FloatArray:
    """Return three values for each stroke of a broken `Line`."""
    return np.column_stack([starts, ends, np.full(len(starts), np.nan)]).ravel()


def singles_first(found: Scores, ranking: Ranking) -> list[str]:
    return sorted(found.names, key=lambda name: name in ranking.fusions)


def ranking_chart(found: Scores, ranking: Ranking) -> Chart:
    """Return a bar per space, at y = 1, 2, …. Contenders stand out, and fusions are grey."""
    count, top = len(found.names), max(float(found.high.max()), 1e-6)
    places = np.arange(1.0, count + 1)
    colours = [_STANDING_COLOURS.get(ranking.standing(name), "strong") for name in found.names]
    figures, left_out = [], [name for name in found.names if ranking.standing(name) == "left out"]
    for name, value in zip(found.names, found.values):
        unscored = found.kind == ranking.measure and name not in ranking.scores
        figure = "" if unscored else found.figure(value, ranking)
        aside = "combined" if name in ranking.fusions else "not ranked"
        figures.append(f"{figure} {aside}".strip() if name in left_out else figure)
    layers: list[Layer] = [
        Bars(places, found.values, 0.74, colours, lying=True),
        Line(_strokes(found.low, found.high), places.repeat(3), "accent", width=1.5),
        Texts(found.high + 0.005 * top, places, figures, colour="muted"),
    ]
    x = Axis(limits=(0, top * (1.4 if left_out else 1.18)), shown=False)
    y = Axis("", (count + 0.55, 0.45), list(zip(places, map(shortened, found.names))))
    return Chart(f"{found.kind} ({SCORES[found.kind]})", layers, x, y)


def regression_dots(found: Scores, ranking: Ranking) -> dict[str, tuple[float, float]]:
    """Return each space's score in `found` and its score by the verdict, the best space first."""
    values = dict(zip(found.names, found.values.tolist()))
    scored = (name for name in ranking.estimates if name in values and name in ranking.scores)
    return {name: (values[name], ranking.scores[name][0]) for name in scored}


def regression_chart(
    found: Scores, ranking: Ranking, room: tuple[float, float] | None = None
) -> Chart:
    """Return the verdict's score against another, as in figure 2 of Schreck et al.

    Both have error bars. Spaces that the verdict leaves out, as it does fusions, are hollow and
    are not fitted. Given `room` in letters and lines, only names that fit near their dot are shown.
    """
    places = regression_dots(found, ranking)
    dots, rows = np.array(list(places.values())), [found.names.index(name) for name in places]
    left, right = found.low[rows], found.high[rows]
    quality, bottom, top = np.array([ranking.scores[name] for name in places]).T
    x, y = _limits(left, right, 1e-3), _limits(bottom, top, 0.05)
    single = np.array([ranking.standing(name) != "left out" for name in places])
    names = [shortened(name) for name in places]
    layers: list[Layer] = [
        Line(_strokes(left, right), quality.repeat(3), "soft", width=1.5),
        Line(dots[:, 0].repeat(3), _strokes(bottom, top), "soft", width=1.5),
        Dots(dots[single, 0], quality[single], size=8),
        Dots(dots[~single, 0], quality[~single], "muted", 10),
        Dots(dots[~single, 0], quality[~single], "paper", 6),
        *dot_names(dots, names, x, y, room or (56, 20), reach=1 if room else 7, barred=True),
    ]
    title = f"{found.kind} against {_TRUTHS[ranking.measure]}"
    if fit := fit_exponential(dots[single, 0], quality[single]):
        along = np.linspace(dots[single, 0].min(), dots[single, 0].max())
        curve = fit.scale * np.exp(fit.rate * along)
        layers.insert(2, Line(along, curve, "muted", dashed=True, width=1.5))
        title += f", R² = {fit.r_squared:.2f} over {single.sum()} single spaces"
    across = Axis(f"{found.kind} ({SCORES[found.kind]}){_BARS.get(found.kind, '')}", x)
    up = score_axis(f"{ranking.measure}, 95% interval", y, ranking.figure)
    return Chart(title, layers, across, up)


def _limits(low: FloatArray, high: FloatArray, least: float) -> tuple[float, float]:
    """Return limits around the intervals, with a margin that is a share of at `least` that span."""
    margin = 0.1 * max(float(high.max() - low.min()), least)
    return float(low.min() - margin), float(high.max() + margin)


def agreement_chart(ranking: Ranking) -> Chart:
    names, matrix = list(ranking.estimates), ranking.agreement
    count = len(names)
    top = float((matrix - np.eye(count)).max()) or 1.0
    rgba = paint(matrix / top, "viridis")
    rgba[np.diag_indices(count)] = (128, 128, 128, 40)
    x = Axis("", (0, count), [(i + 0.5, str(i + 1)) for i in range(count)])
    y = Axis("", (count, 0), [(i + 0.5, f"{shortened(n)}  {i + 1}") for i, n in enumerate(names)])
    layers = [Raster(rgba, (0, 0, count, count))]
    bar = ColourBar(colour_map("viridis"), "0%", f"{top:.0%}", "shared")
    return Chart("Nearest neighbours that two spaces share", layers, x, y, colour_bar=bar)

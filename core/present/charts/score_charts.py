"""Charts that set the spaces of a comparison against one another."""

from dataclasses import dataclass

import numpy as np

from ...algorithms.maps.uniformity import fit_exponential
from ...arrays import FloatArray
from ...comparison.comparing import Comparison
from ...evaluation.verdict.ranking import Ranking
from ..colours import colour_map, paint
from .chart import Axis, Bars, Chart, ColourBar, Dots, Layer, Line, Raster, Texts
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
_STANDING_COLOURS = {"": "pale", "left out": "line", "shuffled?": "line"}  # others are "strong"


def shortened(name: str, length: int = 30) -> str:
    return name if len(name) <= length else f"{name[: length - 1]}…"


@dataclass(frozen=True, eq=False)
class Scores:
    """One score of every space, best first, with the interval or spread around it."""

    kind: str
    names: list[str]
    values: FloatArray
    low: FloatArray
    high: FloatArray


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
        figure = "" if unscored else f"{value:.2f}"
        aside = "combined" if name in ranking.fusions else "not ranked"
        figures.append(f"{figure} {aside}".strip() if name in left_out else figure)
    ends = np.column_stack([found.low, found.high, np.full(count, np.nan)])
    layers: list[Layer] = [
        Bars(places, found.values, 0.74, colours, lying=True),
        Line(ends.ravel(), places.repeat(3), "accent", width=1.5),
        Texts(found.high + 0.005 * top, places, figures, colour="muted"),
    ]
    x = Axis(limits=(0, top * (1.4 if left_out else 1.18)), shown=False)
    y = Axis("", (count + 0.55, 0.45), list(zip(places, map(shortened, found.names))))
    return Chart(f"{found.kind} ({SCORES[found.kind]})", layers, x, y)


def regression_chart(
    found: Scores, first_tiers: dict[str, float], room: tuple[float, float] | None = None
) -> Chart:
    """Return first tier against a score, as in figure 2 of Schreck et al. Given `room` in letters
    and lines, only names that fit beside their dot are shown; otherwise leader lines are used."""
    tiers = np.array([first_tiers[name] for name in found.names])
    span, height = max(float(np.ptp(found.values)), 1e-3), max(float(np.ptp(tiers)), 0.05)
    x = (float(found.values.min() - 0.1 * span), float(found.values.max() + 0.2 * span))
    y = (float(tiers.min() - 0.14 * height), float(tiers.max() + 0.14 * height))
    order = np.argsort(-tiers, kind="stable")
    names = [shortened(found.names[dot]) for dot in order]
    dots = np.column_stack([found.values, tiers])[order]
    layers = [
        Dots(found.values, tiers, size=7),
        *dot_names(dots, names, x, y, room or (56, 20), reach=0 if room else 7),
    ]
    title = f"{found.kind} against the labels"
    if fit := fit_exponential(found.values, tiers):
        along = np.linspace(*x)
        layers.insert(0, Line(along, fit.scale * np.exp(fit.rate * along), "line", width=1.5))
        title += f", R² = {fit.r_squared:.2f}"
    return Chart(title, layers, Axis(found.kind, x), Axis("First tier", y))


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

import numpy as np
import pytest
from two_meanings import MEANINGS, two_meanings

from shapescope.core.algorithms.som.uniformity import fit_exponential
from shapescope.core.comparison.comparing import compare
from shapescope.core.present.charts.chart import Dots, Line
from shapescope.core.present.charts.score_charts import regression_chart, scores


def test_the_regression_has_error_bars_and_leaves_the_fusion_out():
    comparison = compare(two_meanings(MEANINGS["shape"]))
    ranking = comparison.ranking
    chart = regression_chart(scores(comparison, "Uniformity"), ranking)
    trials = np.array([comparison.maps[name].uniformities for name in ranking.estimates])
    x, y = trials.mean(axis=1), np.array([ranking.scores[name] for name in ranking.estimates])
    single = np.array([name != "fused" for name in ranking.estimates])

    across, up, curve = [layer for layer in chart.layers if isinstance(layer, Line)][:3]
    assert across.x[1::3] - across.x[::3] == pytest.approx(2 * trials.std(axis=1))
    assert np.reshape(up.y, (-1, 3))[:, :2] == pytest.approx(y[:, 1:])

    fit = fit_exponential(x[single], y[single, 0])
    assert curve.y == pytest.approx(fit.scale * np.exp(fit.rate * curve.x))
    assert chart.title.endswith(f"R² = {fit.r_squared:.2f} over 3 single spaces")
    filled, _, hole = (layer for layer in chart.layers if isinstance(layer, Dots))
    assert len(filled.x) == 3 and hole.x == pytest.approx(x[~single])
    assert all(text.endswith("%") for _, text in chart.y.ticks)

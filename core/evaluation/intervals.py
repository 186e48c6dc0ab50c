"""Confidence intervals of a mean over queries. Of paired differences, they say who leads."""

import numpy as np

from ..arrays import FloatArray

_Z_95 = 1.96


def half_interval(values: FloatArray) -> float:
    """Return half the width of the 95% confidence interval of the mean of many `values`."""
    return float(_Z_95 * values.std() / np.sqrt(max(len(values) - 1, 1)))


def with_interval(values: FloatArray) -> tuple[float, float, float]:
    """Return the mean of `values`, and the ends of its 95% confidence interval."""
    mean, half = float(values.mean()), half_interval(values)
    return mean, mean - half, mean + half


def student_margin(values: FloatArray, *, tail: float = 0.025, independent: float = 0) -> float:
    """Return the same half width by Student's t, for few values; infinity for one.

    `tail` is the chance of erring on each side. The values may count as fewer `independent` ones.
    """
    from scipy.special import stdtrit

    if len(values) < 2:
        return np.inf
    error = values.std(ddof=1) / np.sqrt(independent or len(values))
    return float(stdtrit(len(values) - 1, 1 - tail) * error)

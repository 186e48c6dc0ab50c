"""The two choices that say how a space measures."""

from collections.abc import Callable
from typing import Any

from shapescope.core.algorithms.distances.metric import SCALINGS
from shapescope.core.algorithms.distances.pairwise import METRICS

from .controls import Choice

_SCALING = (
    "Balanced shrinks only columns that would drown the rest. Centred also takes the mean away, "
    "which suits cosine. Standard gives every column the same spread."
)


def metric_choices(
    action: Callable[[], Any] | None = None, *, automatic: bool = False
) -> tuple[Choice, Choice]:
    """The metric and the scaling. If `automatic`, each starts at None, which says so."""
    first = {"Automatic": None} if automatic else {}
    metrics = first | {name.capitalize(): name for name in METRICS}
    scalings = first | {name.capitalize(): name for name in SCALINGS}
    return Choice(metrics, action), Choice(scalings, action, _SCALING)

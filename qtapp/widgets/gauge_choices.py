"""The two choices that say how a space measures."""

from collections.abc import Callable
from typing import Any

from shapescope.core.retrieval.distances import METRICS
from shapescope.core.retrieval.gauge import SCALINGS

from .controls import Choice

_SCALING = (
    "Balanced shrinks only columns that would drown the rest. "
    "Standard gives every column the same spread."
)


def gauge_choices(action: Callable[[], Any] | None = None) -> tuple[Choice, Choice]:
    """The metric and the scaling, set to the defaults for a table."""
    metrics, scalings = (
        {name.capitalize(): name for name in names} for names in (METRICS, SCALINGS)
    )
    return Choice(metrics, action), Choice(scalings, action, _SCALING)

"""A small neural network that scores directions by their `up_cues`.

benchmarks/media/fit_up_model.py fits its weights. New ones need a new version of `multiview`.
"""

from functools import cache
from importlib import resources

import numpy as np

from ....arrays import FloatArray

WEIGHTS_FILE = resources.files("shapescope.resources") / "up_model.txt"
SIGNS = np.repeat([1, -1], 12)  # whether each hidden unit counts for a direction or against it


@cache
def _weights() -> FloatArray:
    """Return a column for each hidden unit, with a row for each cue and then one of biases."""
    return np.loadtxt(WEIGHTS_FILE.read_text("utf-8").splitlines())


def log_odds(cues: FloatArray) -> FloatArray:
    """Return the log odds, up to a constant, that the direction of each row of `cues` is up."""
    weights = _weights()
    return np.maximum(cues @ weights[:-1] + weights[-1], 0) @ SIGNS

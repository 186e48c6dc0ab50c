"""A join of 256 dimensions against `fused`, and the choice of its constants.

A kernel for each member, or a Laplacian one, in place of the one Gaussian network gained nothing.
"""

from dataclasses import replace
from functools import partial
from unittest.mock import patch

import numpy as np

from shapescope.core import api
from shapescope.core.algorithms.fusion.joining import Distilling, fit_joining
from shapescope.core.evaluation.scoring import score
from shapescope.core.model.recipes import Imported
from shapescope.core.transforms.join.joining import join

from ..harness import Bench, table
from .labelled import DEFAULT_BUILDS, default_build, left_out

OPTIONS = [
    Distilling(),
    Distilling(direct_share=0.03),
    Distilling(power=0.7),
    Distilling(bandwidth=1, ridge=0.01),
]


def ratios(study: api.Study, distilling: Distilling) -> tuple[float, float]:
    """First tier over that of `fused`: for the stored items, and for held-out queries."""
    fitting = partial(fit_joining, distilling=distilling)
    with patch("shapescope.core.transforms.join.transform.fit_joining", fitting):
        study = join(study, ["fused"], name="joined").study
        joined = study.space("joined")
        stored = replace(joined, recipe=Imported(study.collection.origin))
        tiers = [
            score(study, space, joined.rows).means()["first_tier"]
            for space in (stored, joined, study.space("fused"))
        ]
    return tiers[0] / tiers[2], tiers[1] / tiers[2]


def run(bench: Bench) -> None:
    found = {option: {} for option in OPTIONS}
    for name in DEFAULT_BUILDS:
        study = api.fuse(default_build(bench, name))
        for option in OPTIONS:
            found[option][name] = ratios(study, option)
    costs = {o: {n: -np.log(pair).sum() for n, pair in own.items()} for o, own in found.items()}
    rows = [[*found[left_out(n, costs)][n], *found[OPTIONS[0]][n]] for n in DEFAULT_BUILDS]
    summary = [["mean", *np.mean(rows, axis=0)], ["worst", *np.min(rows, axis=0)]]
    table(
        ["Join over fused", "Stored, left out", "Held out, left out", "Stored", "Held out"],
        [*([name, *row] for name, row in zip(DEFAULT_BUILDS, rows)), *summary],
    )

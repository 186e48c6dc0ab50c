"""What it costs to act on the verdict without labels.

These do not reliably lower the loss on a collection that is left out: generated queries, hubness,
reciprocity, intrinsic dimension, effective rank, and agreement with single spaces at any scale.
"""

from itertools import product

import numpy as np
from scipy.stats import spearmanr

from shapescope.core import api
from shapescope.core.algorithms.estimate.estimate import Weighting
from shapescope.core.evaluation.verdict.camps import find_camps
from shapescope.core.evaluation.verdict.estimating import estimate_spaces
from shapescope.core.evaluation.verdict.verdict import MARGIN, Verdict, by_estimate

from ..harness import Bench, table
from .labelled import DEFAULT_BUILDS, IMPORTED, default_build, left_out, pools, single_tiers

WEIGHTINGS = [Weighting(*each) for each in product((0.7, 0.5, 1), (60, 40, 80), (0.05, 0.1))]
MARGINS = (0.07, 0.1, 0.13, 0.16, 0.2)
NEAR_THE_BEST = 0.05
# The narrowest margin without a miss just fails on the next collection, so one step is added.
RESERVE = 0.03


class Judged:
    """A study's estimates under one weighting, beside the truth."""

    def __init__(self, study: api.Study, weighting: Weighting = Weighting()) -> None:
        spaces = study.originals
        self.found = estimate_spaces(study, spaces, study.shared_rows(spaces), weighting=weighting)
        self.tiers = single_tiers(study)

    def verdict(self, margin: float = MARGIN) -> Verdict:
        camps = find_camps(self.found, list(self.tiers))
        return by_estimate(self.found.estimates, len(self.found.rows), camps, margin)

    def loss(self, name: str) -> float:
        return 1 - self.tiers[name] / max(self.tiers.values())

    def misses(self, margin: float) -> bool:
        """Whether no contender is near the best."""
        return min(map(self.loss, self.verdict(margin).contenders)) > NEAR_THE_BEST

    @property
    def rho(self) -> float:
        values = [self.found.estimates[name].value for name in self.tiers]
        return spearmanr(values, list(self.tiers.values()))[0]


def report_default_builds(bench: Bench) -> None:
    judged = {}
    for name in DEFAULT_BUILDS:
        study = default_build(bench, name)
        judged[name] = {weighting: Judged(study, weighting) for weighting in WEIGHTINGS}
    losses = {
        w: {name: own[w].loss(own[w].verdict().best) for name, own in judged.items()}
        for w in WEIGHTINGS
    }
    rows = []
    for name in DEFAULT_BUILDS:
        weighting = left_out(name, losses)
        misses = {m: {n: own[weighting].misses(m) for n, own in judged.items()} for m in MARGINS}
        found, margin = judged[name][weighting], left_out(name, misses) + RESERVE
        verdict, shipped = found.verdict(margin), judged[name][Weighting()]
        rows.append(
            [
                found.loss(verdict.best),
                not found.misses(margin),
                len(verdict.contenders),
                verdict.sure,
                len(verdict.camps) > 0,
                found.rho,
                losses[Weighting()][name],
                not shipped.misses(MARGIN),
                len(shipped.verdict().contenders),
            ]
        )
    summary = [["mean", *np.mean(rows, axis=0)], ["median", *np.median(rows, axis=0)]]
    headers = ["Loss", "Near the best", "Contenders", "Sure", "Camps", "Rho"]
    headers += ["Loss as shipped", "Near the best", "Contenders"]
    named = ([name, *row] for name, row in zip(DEFAULT_BUILDS, rows))
    table(["Default build, left out", *headers], [*named, *summary])


def report_pools(title: str, studies: dict[str, api.Study]) -> None:
    rows = []
    for study in studies.values():
        judged = {kind: [*map(Judged, each)] for kind, each in pools(study).items()}
        losses = [[each.loss(each.verdict().best) for each in own] for own in judged.values()]
        every = [each for own in judged.values() for each in own]
        wrong = [each.loss(each.verdict().best) > 0.1 for each in every if each.verdict().sure]
        rows.append(
            [
                *(np.mean(each) if each else np.nan for each in losses),
                judged["all"][0].rho,
                len(wrong) / len(every),
                np.mean(wrong or [0]),
                np.mean([not each.misses(MARGIN) for each in every]),
            ]
        )
    rows.append(np.ma.masked_invalid(rows).mean(axis=0).filled(np.nan).tolist())
    headers = ["Random", "Lone", "All spaces", "Rho", "Sure", "Sure, lost 10%", "Near the best"]
    table([title, *headers], ([name, *row] for name, row in zip([*studies, "mean"], rows)))


def run(bench: Bench) -> None:
    report_default_builds(bench)
    report_pools("Imported pools", {name: bench.study(name) for name in IMPORTED})
    report_pools("Built-in pools", {name: default_build(bench, name) for name in DEFAULT_BUILDS})

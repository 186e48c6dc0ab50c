"""What it costs to act on the verdict, in pools of a few spaces such as users compare."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import product
from typing import TypeVar

import numpy as np
from scipy.stats import spearmanr

from shapescope.core import api
from shapescope.core.analysis.estimating import estimate_spaces
from shapescope.core.analysis.ranking import rank
from shapescope.core.analysis.verdict import Margin, Verdict, by_estimate
from shapescope.core.quality.estimate import Estimate, Evidence, Weighting, estimate

from .harness import EMBEDDED, NETWORKS, Bench, originals, table
from .media import built

COLLECTIONS = ("train-multiview", "mfeat", *EMBEDDED)
SIZES = (2, 3, 3, 4, 5) * 12
FUSED_POOLS = 20
WEIGHTINGS = [Weighting(*each) for each in product((0.02, 0.05), (8, 15, 30, 60), (1, 1.5), (4, 8))]
MARGINS = [Margin(*each) for each in product((0, 0.05, 0.1), (0.02, 0.03, 0.04, 0.05))]
T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Pool:
    """A study of its own. `kind` is random, lone (one network among the rest) or all."""

    kind: str
    study: api.Study
    tiers: dict[str, float]
    evidence: Evidence

    def estimates(self, weighting: Weighting) -> dict[str, Estimate]:
        return dict(zip(self.tiers, estimate(self.evidence, weighting)))

    def loss(self, name: str) -> float:
        return 1 - self.tiers[name] / max(self.tiers.values())


Judged = list[tuple[Pool, dict[str, Estimate]]]


def make_pools(study: api.Study) -> list[Pool]:
    names, rng = originals(study), np.random.default_rng(0)
    tiers = {name: api.evaluate(study, name)["first_tier"] for name in names}
    networks = [name for name in names if name.startswith(NETWORKS)]
    drawn = [("random", list(rng.choice(names, size, replace=False))) for size in SIZES]
    drawn += [("lone", [n for n in names if n == own or n not in networks]) for own in networks]
    pools = []
    for kind, chosen in [*drawn, ("all", names)]:
        spaces = study.chosen(chosen)
        own = replace(study, spaces=tuple(spaces))
        evidence = estimate_spaces(own, spaces, spaces[0].rows).evidence
        pools.append(Pool(kind, own, {s.name: tiers[s.name] for s in spaces}, evidence))
    return pools


def quality(judged: Judged) -> list[float]:
    """The loss in random pools, with a lone network and with all spaces, and Spearman's rho."""
    losses: dict[str, list[float]] = {"random": [], "lone": [], "all": []}
    for pool, found in judged:
        losses[pool.kind].append(pool.loss(max(found, key=lambda name: found[name].value)))
    whole, found = judged[-1]
    rho = spearmanr([e.value for e in found.values()], list(whole.tiers.values()))[0]
    return [float(np.mean(each)) if each else np.nan for each in losses.values()] + [rho]


def calibration(judged: Judged, margin: Margin) -> list[float]:
    """Shares of verdicts: sure; sure and losing over a tenth; with the best among contenders."""
    verdicts: list[tuple[Pool, Verdict]] = [
        (pool, by_estimate(found, pool.evidence.excess.shape[1], margin)) for pool, found in judged
    ]
    return [
        float(np.mean([v.sure for _, v in verdicts])),
        float(np.mean([v.sure and pool.loss(v.best) > 0.1 for pool, v in verdicts])),
        float(np.mean([min(map(pool.loss, v.contenders)) == 0 for pool, v in verdicts])),
    ]


def left_out(name: str, options: Sequence[T], cost: Callable[[T, list[str]], float]) -> T:
    """The option that costs least on the collections other than `name`."""
    return min(options, key=lambda option: cost(option, [c for c in COLLECTIONS if c != name]))


def report_verdicts(pools: dict[str, list[Pool]]) -> None:
    judged = {
        (w, name): [(pool, pool.estimates(w)) for pool in pools[name]]
        for w, name in product({*WEIGHTINGS, Weighting()}, COLLECTIONS)
    }
    qualities = {key: quality(each) for key, each in judged.items()}

    @cache
    def calibrated(weighting: Weighting, name: str, margin: Margin) -> list[float]:
        return calibration(judged[weighting, name], margin)

    def weighting_cost(weighting: Weighting, names: list[str]) -> float:
        random, lone, _, rho = np.nanmean([qualities[weighting, name] for name in names], axis=0)
        return random + 0.3 * lone + 0.2 * (1 - rho)

    def choose(name: str) -> tuple[Weighting, Margin]:
        weighting = left_out(name, WEIGHTINGS, weighting_cost)

        def margin_cost(margin: Margin, names: list[str]) -> float:
            """Few sure mistakes, and the best among the contenders, while 42% are sure."""
            sure, wrong, covered = np.mean([calibrated(weighting, n, margin) for n in names], 0)
            return wrong / sure + (1 - covered) + (sure < 0.42)

        return weighting, left_out(name, MARGINS, margin_cost)

    headers = ["Random", "Lone", "All spaces", "Rho", "Sure", "Sure, lost 10%", "Best contends"]
    print(f"\nChosen on all six: {choose('')}")
    for title, settings in (
        ("Left out of the tuning", choose),
        ("As shipped", lambda _: (Weighting(), Margin())),
    ):
        rows = []
        for name in COLLECTIONS:
            weighting, margin = settings(name)
            rows.append(qualities[weighting, name] + calibrated(weighting, name, margin))
        rows.append(np.nanmean(rows, axis=0).tolist())
        for row in rows:
            row[5] /= row[4] or 1
        table([title, *headers], ([name, *row] for name, row in zip([*COLLECTIONS, "mean"], rows)))


def metric_gain(study: api.Study) -> list[float]:
    """First tier of each imported space as it was measured unasked, over the best usual choice."""
    usual = (("l1", "balanced"), ("cosine", "none"), ("cosine", "standard"))
    gains = []
    for name in (space.name for space in study.originals if not study.describes_files(space)):
        others = (api.regauge(study, name, metric, scale) for metric, scale in usual)
        best = max(api.evaluate(other, name)["first_tier"] for other in others)
        gains.append(api.evaluate(study, name)["first_tier"] / best)
    return [float(np.mean(gains)), min(gains)]


def fusion_gain(pools: list[Pool]) -> list[float]:
    """First tier of `fused` over the best single space: mean, worst, and the share below 0.97."""
    tried = pools[:FUSED_POOLS] + [pool for pool in pools if pool.kind != "random"]
    gains = np.array(
        [api.evaluate(api.fuse(p.study))["first_tier"] / max(p.tiers.values()) for p in tried]
    )
    return [gains.mean(), gains.min(), (gains < 0.97).mean()]


def default_builds(bench: Bench) -> None:
    """What a user meets: all the built-in descriptors of a medium, and nothing else."""
    rows = []
    for name in ("train", *EMBEDDED, "digits"):
        study = bench.study(name) if name == "train" else built(bench, name)
        tiers = {each: api.evaluate(study, each)["first_tier"] for each in originals(study)}
        named = rank(study, use_labels=False)
        loss = 1 - tiers[named.best] / max(tiers.values())
        rows.append([name, named.best, named.sure, max(tiers, key=tiers.get), loss])
    rows.append(["mean", "", "", "", float(np.mean([row[-1] for row in rows]))])
    table(["A default build", "Named", "Sure", "Best", "Loss"], rows)


def run(bench: Bench) -> None:
    default_builds(bench)
    studies = {name: bench.study(name) for name in COLLECTIONS}
    pools = {name: make_pools(study) for name, study in studies.items()}
    report_verdicts(pools)
    rows = [metric_gain(studies[name]) + fusion_gain(pools[name]) for name in COLLECTIONS]
    rows.append(np.mean(rows, axis=0).tolist())
    table(
        ["Data", "Default metric", "Worst", "Fused over best", "Worst", "Share under 0.97"],
        ([name, *row] for name, row in zip([*COLLECTIONS, "mean"], rows)),
    )

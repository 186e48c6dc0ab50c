"""`fused` against the best single space, and the choice of its constants.

These gained a fiftieth at most, or cost meshes as much: whitening each member by the differences
between neighbours, fusing ranks, re-ranking twice, and re-ranking each member before fusing.
"""

from dataclasses import replace

import numpy as np

from shapescope.core import api
from shapescope.core.algorithms.fusion.fusion import Blending, fit_fusion, fit_member
from shapescope.core.evaluation.scoring import score
from shapescope.core.progress import SILENT
from shapescope.core.transforms.fuse.members import Exponents, choose_members
from shapescope.core.transforms.fuse.transform import Fuse

from ..harness import Bench, table
from .labelled import DEFAULT_BUILDS, IMPORTED, default_build, left_out, pools, single_tiers

FEW_ITEMS = 100
SHIPPED = (Exponents(), Blending())
OPTIONS = [
    SHIPPED,
    *((Exponents(estimate=value), Blending()) for value in (0, 0.4)),
    *((Exponents(structure=value), Blending()) for value in (0.1, 0.45)),
    *((Exponents(breadth=value), Blending()) for value in (0.3, 0.7)),
    *((Exponents(close_cohesion=value), Blending()) for value in (0.1, 0.5)),
    *((Exponents(), Blending(softness=value)) for value in (1.5, 4.5)),
    *((Exponents(), Blending(contrast_power=value)) for value in (1, 1.5)),
    *((Exponents(), Blending(neighbours=value)) for value in (10, 16)),
    (Exponents(), Blending(alpha=0.92)),
    (Exponents(), Blending(power=1)),
]


def fused_tier(study: api.Study, exponents: Exponents, blending: Blending) -> float:
    """The first tier of a fusion with those constants, of the items that all spaces have."""
    used, _ = choose_members(study, study.originals, SILENT, exponents)
    rows = study.shared_rows(study.originals)
    fusion, vectors = fit_fusion(
        [space.vectors_of(rows).__getitem__ for space in used],
        len(rows),
        [fit_member(space.vectors, space.metric) for space in used],
        np.array(list(used.values())),
        blending=blending,
    )
    fused = Fuse().holding("fused", list(used), fusion, rows, vectors)
    return score(study, fused).means()["first_tier"]


def report_default_builds(bench: Bench) -> None:
    tiers, best = {option: {} for option in OPTIONS}, {}
    for name in DEFAULT_BUILDS:
        study = default_build(bench, name)
        best[name] = max(single_tiers(study).values())
        for option in OPTIONS:
            tiers[option][name] = fused_tier(study, *option)
    costs = {o: {n: -np.log(tier) for n, tier in own.items()} for o, own in tiers.items()}
    rows = []
    for name in DEFAULT_BUILDS:
        chosen, shipped = tiers[left_out(name, costs)][name], tiers[SHIPPED][name]
        rows.append([chosen, chosen / best[name], shipped, shipped / best[name]])
    summary = [["mean", *np.mean(rows, axis=0)], ["worst", *np.min(rows, axis=0)]]
    table(
        ["Default build", "Fused, left out", "Over the best", "As shipped", "Over the best"],
        [*([name, *row] for name, row in zip(DEFAULT_BUILDS, rows)), *summary],
    )


def gain(study: api.Study) -> float:
    return api.evaluate(api.fuse(study))["first_tier"] / max(single_tiers(study).values())


def of_few_items(study: api.Study) -> api.Study:
    """The study with so few items that the estimate is rough."""
    rows = np.sort(np.random.default_rng(0).choice(study.spaces[0].rows, FEW_ITEMS, False))
    spaces = (replace(space, rows=rows, vectors=space.vectors_of(rows)) for space in study.spaces)
    return replace(study, spaces=tuple(spaces))


def metric_gains(study: api.Study) -> list[float]:
    """First tier of each imported space as it was measured unasked, over the best usual choice."""
    usual = (("l1", "balanced"), ("cosine", "none"), ("cosine", "standard"))
    gains = []
    for name in (space.name for space in study.originals if not study.describes_files(space)):
        others = (api.regauge(study, name, metric, scale) for metric, scale in usual)
        best = max(api.evaluate(other, name)["first_tier"] for other in others)
        gains.append(api.evaluate(study, name)["first_tier"] / best)
    return gains


def report_imported(bench: Bench) -> None:
    rows = []
    for name in IMPORTED:
        study = bench.study(name)
        drawn = pools(study)
        in_pools = [gain(each) for own in drawn.values() for each in own]
        few = [gain(of_few_items(each)) for each in drawn["lone"]] or [np.nan]
        measured = (metric_gains(study), in_pools, few)
        rows.append([value for each in measured for value in (np.mean(each), np.min(each))])
    rows.append(np.nanmean(rows, axis=0).tolist())
    headers = ["Default metric", "Worst", "Fused over best", "Worst"]
    headers += [f"A lone network, {FEW_ITEMS} items", "Worst"]
    table(["Imported", *headers], ([name, *row] for name, row in zip([*IMPORTED, "mean"], rows)))


def run(bench: Bench) -> None:
    report_default_builds(bench)
    report_imported(bench)

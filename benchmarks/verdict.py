"""What it costs to act on the verdict, in pools of a few spaces such as users compare.

With the collection left out, these do not reliably lower the loss on default builds: generated
queries (`report_generated_queries` shows one form), a steeper term in breadth, cohesion at other
scales, hubness, and agreement with a diffused graph of all the spaces.
"""

import csv
import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from typing import TypeVar

import numpy as np
from PIL import Image
from scipy.stats import spearmanr

from shapescope.core import api
from shapescope.core.analysis.estimating import estimate_spaces
from shapescope.core.analysis.verdict import Margin, Verdict, by_estimate
from shapescope.core.quality.estimate import Estimate, Evidence, Weighting, estimate

from .harness import EMBEDDED, NETWORKS, Bench, command, originals, table
from .media import built

COLLECTIONS = ("train-multiview", "mfeat", *EMBEDDED)
SHARED = ("train", *EMBEDDED, "digits")
FURTHER = ("demo", "sketches", "numerals", "xquad-en", "xquad-de", "covidqa")
SAME_ITEMS = {"train-multiview": "train", "xquad-de": "xquad-en", "numerals": "mfeat"}
SIZES = (2, 3, 3, 4, 5) * 12
FUSED_POOLS = 20
FEW_ITEMS = 100
WEIGHTINGS = [Weighting(*each) for each in product((0.02, 0.05), (8, 15, 30, 60), (1, 1.5), (4, 8))]
MARGINS = [Margin(broad=b, cohesion=c) for b, c in product((20, 25, 30, 35, 40), (0.6, 0.7))]
# The boldest margin without mistakes just fails on the next collection, so `broad` gets a reserve.
RESERVE = 5
T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Pool:
    """A study of its own. `kind` is random, lone (one network among the rest) or all."""

    kind: str
    study: api.Study
    tiers: dict[str, float]
    evidence: Evidence

    def estimates(self, weighting: Weighting = Weighting(), **options: int) -> dict[str, Estimate]:
        return dict(zip(self.tiers, estimate(self.evidence, weighting, **options)))

    def loss(self, name: str) -> float:
        return 1 - self.tiers[name] / max(self.tiers.values())


Judged = list[tuple[Pool, dict[str, Estimate]]]


def write_numerals(bench: Bench, folder: Path) -> None:
    """A quarter of mfeat's handwritten numerals, as images in a folder for each class."""
    rows = np.loadtxt(bench.data / "mfeat/mfeat-pix.csv", delimiter=",", skiprows=1)[::4]
    for number, row in enumerate(rows):
        path = folder / f"{row[-1]:.0f}/{number}.png"
        path.parent.mkdir(parents=True, exist_ok=True)
        image = Image.fromarray(np.uint8(255 - 42 * row[:-1].reshape(16, 15)))
        image.resize((60, 64), Image.Resampling.BILINEAR).save(path)


def write_passages(bench: Bench, name: str, path: Path) -> None:
    """A corpus's passages, labelled by the article that each comes from."""
    lines = (bench.data / "queries" / name / "corpus.jsonl").read_text("utf-8").strip().split("\n")
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["id", "text", "label"])
        for each in map(json.loads, lines):
            writer.writerow([each["_id"], each["text"], "a" + each["_id"].split("-")[0]])


def default_build(bench: Bench, name: str) -> api.Study:
    """What a user meets: all the built-in descriptors of a medium, and nothing else."""
    if name in ("train", "demo"):
        return bench.study(name)
    if name in SHARED:
        return built(bench, name)
    path, source = bench.work / f"{name}-labelled.study", bench.data / name
    if not path.exists():
        if name == "numerals":
            source = bench.work / name
            write_numerals(bench, source)
        elif name != "sketches":
            source = bench.work / f"{name}.csv"
            write_passages(bench, name, source)
        command("build", path, source)
    return api.open_study(path)


def make_pools(study: api.Study) -> list[Pool]:
    names, rng = originals(study), np.random.default_rng(0)
    tiers = {name: api.evaluate(study, name)["first_tier"] for name in names}
    networks = [name for name in names if name.startswith(NETWORKS)]
    drawn = [
        ("random", list(rng.choice(names, min(size, len(names)), replace=False))) for size in SIZES
    ]
    drawn += [("lone", [n for n in names if n == own or n not in networks]) for own in networks]
    pools = []
    for kind, chosen in [*drawn, ("all", names)]:
        spaces = study.chosen(chosen)
        own = replace(study, spaces=tuple(spaces))
        evidence = estimate_spaces(own, spaces, spaces[0].rows).evidence
        pools.append(Pool(kind, own, {s.name: tiers[s.name] for s in spaces}, evidence))
    return pools


def others(name: str, names: Sequence[str]) -> list[str]:
    """The collections that do not have the items of `name`."""
    return [each for each in names if SAME_ITEMS.get(each, each) != SAME_ITEMS.get(name, name)]


def leader(found: Mapping[str, Estimate]) -> str:
    return max(found, key=lambda name: found[name].value)


def quality(judged: Judged) -> list[float]:
    """The loss in random pools, with a lone network and with all spaces, and Spearman's rho."""
    losses: dict[str, list[float]] = {"random": [], "lone": [], "all": []}
    for pool, found in judged:
        losses[pool.kind].append(pool.loss(leader(found)))
    whole, found = judged[-1]
    rho = spearmanr([e.value for e in found.values()], list(whole.tiers.values()))[0]
    return [float(np.mean(each)) if each else np.nan for each in losses.values()] + [rho]


def calibration(judged: Judged, margin: Margin) -> list[float]:
    """The share that is sure; of those, that lose over a tenth; with the best among contenders."""
    verdicts: list[tuple[Pool, Verdict]] = [
        (pool, by_estimate(found, pool.evidence.excess.shape[1], margin)) for pool, found in judged
    ]
    wrong = [pool.loss(v.best) > 0.1 for pool, v in verdicts if v.sure]
    return [
        len(wrong) / len(verdicts),
        float(np.mean(wrong or [0])),
        float(np.mean([min(map(pool.loss, v.contenders)) == 0 for pool, v in verdicts])),
    ]


def left_out(name: str, costs: Mapping[T, Mapping[str, float]]) -> T:
    """The option that costs least on the collections other than `name`."""
    return min(costs, key=lambda o: sum(costs[o][c] for c in others(name, list(costs[o]))))


def report_verdicts(pools: Mapping[str, list[Pool]], builds: Mapping[str, list[Pool]]) -> None:
    """The weighting and the margin are fitted without a row's items."""

    def judge(name: str, own: list[Pool], weighting: Weighting, **options: int) -> Judged:
        return [(pool, pool.estimates(weighting, **options)) for pool in own]

    def weighting_cost(name: str, weighting: Weighting) -> float:
        random, lone, _, rho = quality(judge(name, pools[name], weighting, resamples=0))
        return random + 0.3 * np.nan_to_num(lone) + 0.2 * (1 - rho)

    weightings = {w: {name: weighting_cost(name, w) for name in pools} for w in WEIGHTINGS}
    print(f"\nChosen on all: {left_out('', weightings)}")
    groups = {"Imported pools": pools, "Built-in pools": builds}
    for title, choose in (
        ("left out", lambda name: left_out(name, weightings)),
        ("weighting as shipped", lambda _: Weighting()),
    ):
        judged = {
            (group, name): judge(name, own, choose(name))
            for group, collections in groups.items()
            for name, own in collections.items()
        }
        report_margins(title, judged)


def report_margins(title: str, judged: Mapping[tuple[str, str], Judged]) -> None:
    costs: dict[Margin, dict[str, float]] = {margin: defaultdict(float) for margin in MARGINS}
    for margin, (group, name) in product(MARGINS, judged):
        sure, wrong, _ = calibration(judged[group, name], margin)
        costs[margin][name] += 100 * wrong - sure

    def with_reserve(margin: Margin) -> Margin:
        return replace(margin, broad=margin.broad + RESERVE)

    print(f"\nChosen on all, {title}: {with_reserve(left_out('', costs))}")
    headers = ["Random", "Lone", "All spaces", "Rho", "Sure", "Sure, lost 10%", "Best contends"]
    headers += ["Lost 10% without the reserve", "Sure, any breadth", "Lost 10%, any breadth"]
    for group in dict.fromkeys(group for group, _ in judged):
        rows = {}
        for name in (name for own, name in judged if own == group):
            found, margin = judged[group, name], left_out(name, costs)
            rows[name] = quality(found) + calibration(found, with_reserve(margin))
            rows[name] += [calibration(found, margin)[1], *calibration(found, Margin(broad=0))[:2]]
        rows["mean"] = (
            np.ma.masked_invalid(list(rows.values())).mean(axis=0).filled(np.nan).tolist()
        )
        table([f"{group}, {title}", *headers], ([name, *row] for name, row in rows.items()))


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


def lone_gain(pools: list[Pool]) -> list[float]:
    """First tier of `fused` over a lone network's, on so few items that the estimate is rough."""
    gains = []
    for pool in (pool for pool in pools if pool.kind == "lone"):
        rows = np.sort(np.random.default_rng(0).choice(pool.study.spaces[0].rows, FEW_ITEMS, False))
        spaces = (replace(s, rows=rows, vectors=s.vectors_of(rows)) for s in pool.study.spaces)
        study = api.fuse(replace(pool.study, spaces=tuple(spaces)))
        tiers = {name: api.evaluate(study, name)["first_tier"] for name in study.names}
        gains.append(tiers.pop("fused") / max(tiers.values()))
    return [float(np.mean(gains)), min(gains)]


def run(bench: Bench) -> None:
    builds = {name: make_pools(default_build(bench, name)) for name in (*SHARED, *FURTHER)}
    studies = {name: bench.study(name) for name in COLLECTIONS}
    pools = {name: make_pools(study) for name, study in studies.items()}
    report_verdicts(pools, builds)
    table(
        [f"A lone network, {FEW_ITEMS} items", "Fused over best", "Worst"],
        ([name, *lone_gain(pools[name])] for name in COLLECTIONS if name != "mfeat"),
    )
    rows = [metric_gain(studies[name]) + fusion_gain(pools[name]) for name in COLLECTIONS]
    rows.append(np.mean(rows, axis=0).tolist())
    table(
        ["Data", "Default metric", "Worst", "Fused over best", "Worst", "Share under 0.97"],
        ([name, *row] for name, row in zip([*COLLECTIONS, "mean"], rows)),
    )

"""How well the label-free scores follow first tier, and what pruning keeps of it."""

import numpy as np
from scipy.stats import spearmanr
from sklearn.decomposition import PCA

from shapescope.core import api
from shapescope.core.algorithms.som.uniformity import fit_exponential
from shapescope.core.transforms.shrink.fidelity import reference_for

from ..harness import Bench, originals, table, with_vectors


def cut_to_30(study: api.Study) -> api.Study:
    cut = api.Study(study.collection)
    for name in originals(study):
        space = study.space(name)
        cut = with_vectors(
            cut, name, PCA(30, svd_solver="full").fit_transform(space.vectors), space.metric.name
        )
    return cut


def correlations(study: api.Study) -> list[object]:
    found = api.compare(study, originals(study))
    tiers, estimates, maps = (
        np.array([*found.first_tiers.values()]),
        found.ranking.estimates.values(),
        found.maps.values(),
    )
    scores = [
        [e.value for e in estimates],
        [e.structure for e in estimates],
        [e.breadth for e in estimates],
        [-m.uniformities.mean() for m in maps],
        [m.heterogeneity for m in maps],
        [m.som.prototypes.shape[1] for m in maps],
    ]
    fit = fit_exponential(np.array(scores[3]), tiers)
    rhos = [f"{spearmanr(score, tiers)[0]:.2f}" if np.ptp(score) else "–" for score in scores]
    return [len(tiers), *rhos, f"{fit.r_squared:.2f}"]


def pruning(study: api.Study) -> list[list[object]]:
    rows = []
    for name in originals(study, 200):
        reference, child = (
            reference_for(study.collection.classes, study.space(name)),
            api.prune(study, name, name="p").space("p"),
        )
        found = (
            reference.of(child),
            reference.of_pca(child.dimensions),
            reference.of_chance(child.dimensions),
        )
        rows.append([name, *(each.first_tier / reference.original.first_tier for each in found)])
    return [*rows, ["mean", *np.mean([row[1:] for row in rows], axis=0)]]


def run(bench: Bench) -> None:
    studies = {name: bench.study(name) for name in ("train", "train-a", "train-b", "mfeat", "demo")}
    studies["train, 30 dimensions"] = cut_to_30(studies["train"])
    headers = [
        "Estimate",
        "Structure",
        "Breadth",
        "Uniformity",
        "Heterogeneity",
        "Dimensions",
        "R² of uniformity",
    ]
    table(
        ["Data", "Spaces", *headers],
        ([name, *correlations(study)] for name, study in studies.items()),
    )
    table(["First tier kept at a quarter", "Pruned", "PCA", "Random"], pruning(studies["train"]))
    table(
        ["Mean on", "Pruned", "PCA", "Random"],
        ([name, *pruning(studies[name])[-1][1:]] for name in ("mfeat", "demo")),
    )

"""Retrieval quality of each descriptor, of fusion and of feedback."""

import numpy as np
import trimesh
from scipy.spatial.transform import Rotation

from shapescope.core import api
from shapescope.core.model.collection import usable_queries
from shapescope.core.search.answering import answer
from shapescope.core.search.queries.item import ItemQuery

from ..harness import Bench, originals, table


def nn_and_tier(study: api.Study, name: str) -> str:
    found = api.evaluate(study, name)
    return f"{found['nn']:.3f} / {found['first_tier']:.3f}"


def feedback_gain(study: api.Study) -> str:
    """Mark the top 10 from the labels. Both rankings are scored without the marked items."""
    classes, space, tiers = study.collection.classes, study.space("fused"), []
    for example in usable_queries(classes).tolist():
        query = ItemQuery(study.collection.ids[example])
        before = answer(study, query, space).rows
        good = classes[before[:10]] == classes[example]
        if left := (classes[before[10:]] == classes[example]).sum():
            for row, is_good in zip(before[:10], good):
                query = query.marking(study.collection.ids[row], is_good)
            after = answer(study, query, space).rows
            rankings = before[10:], after[~np.isin(after, before[:10])]
            tiers.append([(classes[rows[:left]] == classes[example]).mean() for rows in rankings])
    plain, marked = np.mean(tiers, axis=0)
    return f"{marked / plain - 1:+.1%} ({plain:.3f} to {marked:.3f})"


def copies_found(study: api.Study, bench: Bench) -> str:
    """The share of turned, moved and scaled copies whose original, or its twin, comes first."""
    collection, rng, found = study.collection, np.random.default_rng(0), []
    for row in range(0, len(collection), 2):
        mesh = collection.load(row)
        moved = Rotation.random(rng=rng).apply(mesh.vertices) * rng.uniform(0.1, 10) + rng.normal(
            size=3
        )
        trimesh.Trimesh(moved, mesh.faces, process=False).export(bench.work / "copy.ply")
        first = api.query(study, bench.work / "copy.ply")[0][0]
        found.append(collection.files[first].digest == mesh.digest)
    return f"{np.mean(found):.1%}"


def run(bench: Bench) -> None:
    train = bench.study("train")
    rows = [
        [name, train.space(name).dimensions, *api.evaluate(train, name).values()]
        for name in train.names
    ]
    table(
        ["Space", "Dimensions", "NN", "FT", "ST", "E", "DCG", "MAP"],
        sorted(rows, key=lambda row: -row[3]),
    )
    rows = []
    for name in ("train", "train-a", "train-b", "mfeat", "demo"):
        study = bench.study(name)
        best = max(originals(study), key=lambda space: api.evaluate(study, space)["first_tier"])
        direct = api.fuse(study, rerank=False)
        copies = copies_found(study, bench) if name in ("train", "demo") else ""
        scores = nn_and_tier(study, best), nn_and_tier(direct, "fused"), nn_and_tier(study, "fused")
        rows.append([name, *scores, feedback_gain(study), copies])
    table(
        ["Data", "Best single space", "Fused, not re-ranked", "Fused", "Feedback", "Copies found"],
        rows,
    )

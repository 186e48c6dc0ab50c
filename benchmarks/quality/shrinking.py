"""First tier at 32 bytes an item, against faiss; what questions keep; and whether the size that
"loses nothing" does."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from itertools import product

import faiss
import numpy as np

from shapescope.core import api
from shapescope.core.algorithms.compression.shrinking import CodeSize
from shapescope.core.algorithms.distances.pairwise import distances
from shapescope.core.algorithms.manifold.smoothing import fit_smooth_axes
from shapescope.core.arrays import unit_rows
from shapescope.core.estimators import Pruner
from shapescope.core.evaluation.answer_measures import score_set
from shapescope.core.transforms.shrink.fidelity import Wanted, all_distances
from shapescope.core.transforms.shrink.shrinking import shrunk
from shapescope.core.transforms.shrink.size_curve import NO_LOSS_OF_NEIGHBOURS

from ..harness import EMBEDDED, NETWORKS, Bench, originals, table
from . import questions

SETTINGS = list(product((0.3, 1.0), (0.5, 0.75, 1.0)))
THRESHOLDS = (0.7, 0.75, 0.8, 0.825, 0.85, 0.875, 0.9, 0.95)
ASKED = ("minilm", "e5", "lsa", "characters", "words")


def first_tier(study: api.Study, name: str, gaps: np.ndarray, step: int = 1) -> float:
    """Of the distances among every so many items of a space."""
    classes = study.collection.classes[study.space(name).rows[step - 1 :: step], None]
    alike = classes == classes.T
    np.fill_diagonal(alike, False)
    np.fill_diagonal(gaps, np.inf)
    return float(Wanted.first_tier(alike).scores(gaps).mean())


def by_faiss(study: api.Study, name: str) -> float:
    """The best of three indexes of 32 bytes, on the same scaled points, with exact queries."""
    space = study.space(name)
    points = np.pad(space.points, ((0, 0), (0, -space.dimensions % 32)))
    tiers = []
    for description in ("PQ32np", "OPQ32_128,PQ32np", "PCA32,SQ8"):
        index = faiss.index_factory(points.shape[1], description)
        if description.startswith("OPQ"):
            rotation, trial = (
                faiss.downcast_VectorTransform(index.chain.at(0)),
                faiss.ProductQuantizer(128, 32, 8),
            )
            trial.cp.min_points_per_centroid = 1
            rotation.niter, rotation.pq = 5, trial
        if "PQ" in description:
            codes = faiss.downcast_index(index.index) if "OPQ" in description else index
            codes.pq.cp.min_points_per_centroid = 1
        index.train(points)
        gaps = distances(points, index.sa_decode(index.sa_encode(points)), "l2")
        tiers.append(first_tier(study, name, gaps))
    return max(tiers)


def by_settings(study: api.Study, name: str) -> list[float]:
    space = study.space(name)
    tiers = []
    for ridge, power in SETTINGS:
        linear = fit_smooth_axes(space.vectors, space.metric, ridge=ridge, power=power)
        points = unit_rows(linear.apply(space.vectors)[:, :32])
        tiers.append(first_tier(study, name, distances(points, points, "cosine")))
    return list(np.divide(tiers, first_tier(study, name, all_distances(space))))


def on_new_items(study: api.Study, name: str) -> float:
    """Fitted to every second item, and scored among the others."""
    space, rest = study.space(name), study.space(name).rows[1::2]
    pruner = Pruner(
        bytes=32, classes_only=True, metric=space.metric.name, scaling=space.metric.scaling
    )
    gaps = pruner.distances(pruner.fit(space.vectors[::2]).transform(space.vectors[1::2]))
    return first_tier(study, name, gaps, 2) / first_tier(
        study, name, all_distances(space.take(rest)), 2
    )


def measured(study: api.Study, name: str) -> list[float]:
    def tier(**size: object) -> float:
        return api.evaluate(api.prune(study, name, name="small", **size), "small")["first_tier"]

    parent, small = api.evaluate(study, name)["first_tier"], tier(bytes=32, classes_only=True)
    marked = api.trade_off(study, name, use_labels=False).lossless
    size = marked and marked.size
    kept = tier(bytes=size.bytes, method=size.method, precision=size.precision) if size else parent
    bytes_marked = size.bytes if size else study.space(name).bytes_an_item
    over_faiss, safe = small / by_faiss(study, name), kept >= 0.98 * parent
    return [
        tier(bytes=32) / parent,
        small / parent,
        on_new_items(study, name),
        over_faiss,
        safe,
        bytes_marked,
    ]


def for_questions(study: api.Study, name: str) -> np.ndarray:
    """Rows of the nDCG@10 that is kept, and the share of the bytes: at 32 bytes, and then at the
    size that each of the `THRESHOLDS` marks. The questions have no part in either choice."""
    asked, blind = study.query_set("test"), replace(study, query_sets=())
    parent = study.space(name)
    whole = score_set(study, parent, asked).ndcg.mean()

    @cache
    def kept(size: CodeSize | None) -> tuple[float, float]:
        if size is None:
            return 1.0, 1.0
        child = shrunk(study, parent, size, "small")
        found = score_set(study.adding(child), child, asked).ndcg.mean()
        return found / whole, size.bytes / parent.bytes_an_item

    chosen = api.prune(blind, name, name="small", bytes=32).space("small").recipe.size
    marks = map(api.trade_off(blind, name).smallest_keeping, THRESHOLDS)
    return np.array([kept(chosen), *(kept(mark and mark.size) for mark in marks)])


def left_out(found: np.ndarray) -> list[int]:
    """For each collection, the place of the lowest threshold from which on the others keep 99% on
    average, and none under 96%. `found` is (collections, spaces, 1 + thresholds, 2)."""
    places = []
    for own in range(len(found)):
        others = np.delete(found, own, axis=0)[..., 1:, 0]
        safe = (others.mean(axis=(0, 1)) >= 0.99) & (others.min(axis=(0, 1)) >= 0.96)
        places.append(min(1 + int(max(np.flatnonzero(~safe), default=-1)) + 1, len(THRESHOLDS)))
    return places


def show_questions(found: np.ndarray, names: Sequence[str]) -> None:
    places, shipped = left_out(found), 1 + THRESHOLDS.index(NO_LOSS_OF_NEIGHBOURS)
    chosen = np.array([each[:, place] for each, place in zip(found, places)])
    rows = []
    for number, name in enumerate(names):
        row = [name, found[:, number, 0, 0].mean(), found[:, number, 0, 0].min()]
        for kept, sizes in (chosen[:, number].T, found[:, number, shipped].T):
            row += [kept.mean(), kept.min(), f"1/{1 / np.median(sizes):.0f}"]
        rows.append(row)
    marked = ["Least", "Median size"]
    table(["Space", "32 bytes", "Least", "Marked, left out", *marked, "As shipped", *marked], rows)
    print("\nThresholds, each collection left out:", [THRESHOLDS[place - 1] for place in places])


def run(bench: Bench) -> None:
    asked = (questions.study(bench, name, networks=True) for name in questions.COLLECTIONS)
    show_questions(
        np.array([[for_questions(each, name) for name in ASKED] for each in asked]), ASKED
    )
    studies = {name: bench.study(name) for name in ("train", "mfeat", *EMBEDDED)}
    wide = {name: originals(study, 200) for name, study in studies.items()}
    tried = {
        name: np.mean([by_settings(study, space) for space in wide[name]], axis=0)
        for name, study in studies.items()
    }
    rows, every = [], []
    for name, study in studies.items():
        chosen = int(np.argmax(sum(values for other, values in tried.items() if other != name)))
        kinds = {"networks": [], "classic": []}
        for space in wide[name]:
            kinds["networks" if space.startswith(NETWORKS) else "classic"].append(
                measured(study, space)
            )
        for kind, found in kinds.items():
            if found:
                every += found
                means, usual = np.mean(found, axis=0)[:5], int(np.median(np.array(found)[:, 5]))
                rows.append(
                    [
                        f"{name}, {kind}",
                        len(found),
                        *means,
                        usual,
                        tried[name][chosen],
                        SETTINGS[chosen],
                    ]
                )
    headers = [
        "Spaces",
        "32 bytes over the parent",
        "For classes only",
        "On new items",
        "Over faiss",
        "The mark keeps 98%",
        "Its bytes",
    ]
    table(["Data", *headers, "Whole collection, left out", "Ridge, power"], rows)
    table(["All", *headers[1:6]], [[len(every), *np.mean(every, axis=0)[:5]]])

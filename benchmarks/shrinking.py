"""First tier at 32 bytes an item, against faiss; and whether "loses nothing" holds."""

from itertools import product

import faiss
import numpy as np

from shapescope.core import api
from shapescope.core.arrays import unit_rows
from shapescope.core.derive.fidelity import Reference, reference_for
from shapescope.core.estimators import Pruner
from shapescope.core.manifold.smoothing import fit_smooth_axes
from shapescope.core.metrics.distances import distances
from shapescope.core.search.relevance import by_classes

from .harness import EMBEDDED, NETWORKS, Bench, originals, table

SETTINGS = list(product((0.3, 1.0), (0.5, 0.75, 1.0)))


def by_faiss(study: api.Study, name: str) -> float:
    """The best of three indexes of 32 bytes, on the same scaled points, with exact queries."""
    space, reference = study.space(name), reference_for(study.collection, study.space(name))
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
        np.fill_diagonal(gaps, np.inf)
        tiers.append(reference.first_tier(gaps))
    return max(tiers)


def by_settings(study: api.Study, name: str) -> list[float]:
    space, reference = study.space(name), reference_for(study.collection, study.space(name))
    tiers = []
    for ridge, power in SETTINGS:
        linear = fit_smooth_axes(space.vectors, space.metric, ridge=ridge, power=power)
        points = unit_rows(linear.apply(space.vectors)[:, :32])
        tiers.append(reference.first_tier(reference.distances_of(points, "cosine")))
    return [tier / reference.original.first_tier for tier in tiers]


def on_new_items(study: api.Study, name: str) -> float:
    """Fitted to every second item, and scored among the others."""
    space, rest = study.space(name), study.space(name).rows[1::2]
    pruner = Pruner(bytes=32, metric=space.metric.name, scaling=space.metric.scaling)
    gaps = pruner.distances(pruner.fit(space.vectors[::2]).transform(space.vectors[1::2]))
    np.fill_diagonal(gaps, np.inf)
    reference = Reference(space, rest, by_classes(study.collection.classes, rest))
    return reference.first_tier(gaps) / reference.original.first_tier


def measured(study: api.Study, name: str) -> list[float]:
    def tier(**size: object) -> float:
        return api.evaluate(api.prune(study, name, name="small", **size), "small")["first_tier"]

    parent, small = api.evaluate(study, name)["first_tier"], tier(bytes=32)
    marked = api.trade_off(study, name, use_labels=False).lossless
    size = marked and marked.size
    kept = tier(bytes=size.bytes, method=size.method, precision=size.precision) if size else parent
    bytes_marked = size.bytes if size else study.space(name).bytes_an_item
    over_faiss, safe = small / by_faiss(study, name), kept >= 0.98 * parent
    return [small / parent, on_new_items(study, name), over_faiss, safe, bytes_marked]


def run(bench: Bench) -> None:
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
                means, usual = np.mean(found, axis=0)[:4], int(np.median(np.array(found)[:, 4]))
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
        "On new items",
        "Over faiss",
        "The mark keeps 98%",
        "Its bytes",
    ]
    table(["Data", *headers, "Whole collection, left out", "Ridge, power"], rows)
    table(["All", *headers[1:5]], [[len(every), *np.mean(every, axis=0)[:4]]])

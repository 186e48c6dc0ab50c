"""Retrieval with `multiview`: as the files stand, turned at random, and by words."""

from pathlib import Path

import numpy as np
import trimesh
from scipy.spatial.transform import Rotation

from shapescope.core import api
from shapescope.core.media.plugins import find_extractor
from shapescope.core.media.registry import MESH

from ..harness import CLASSIFICATIONS, Bench, seconds, table
from ..quality.retrieval import nn_and_tier

NETWORK = ["default", "multiview"]


def built(bench: Bench, name: str, folder: Path) -> api.Study:
    if not (path := bench.work / f"{name}.study").exists():
        labels = bench.psb / CLASSIFICATIONS["train"]
        api.save_study(
            api.build(api.Study(), folder, labels=labels, descriptors=NETWORK).study, path
        )
    return api.open_study(path)


def turned_copies(bench: Bench, study: api.Study) -> Path:
    folder, collection = bench.work / "turned", study.collection
    if not folder.exists():
        folder.mkdir()
        for row in range(len(collection)):
            mesh = collection.load(row)
            turned = trimesh.Trimesh(
                Rotation.random(rng=row).apply(mesh.vertices), mesh.faces, process=False
            )
            turned.export(folder / f"{collection.name(row)}.ply")
    return folder


def halves(bench: Bench, study: api.Study) -> dict[str, api.Study]:
    """Each is fused anew from its own items."""
    folder = study.collection.folder
    return {
        name: api.build(study, folder, labels=bench.psb / file).study
        for name, file in CLASSIFICATIONS.items()
    }


def by_class_names(study: api.Study, space: str) -> float:
    collection, shares = study.collection, []
    for code, name in enumerate(collection.class_names):
        size = int((collection.classes == code).sum())
        found = api.query(study, text=name.replace("_", " "), space=space, top=size)
        shares.append(
            np.mean([collection.classes[collection.row(each)] == code for each, _ in found])
        )
    return float(np.mean(shares))


def originals_found(study: api.Study, turned: api.Study) -> float:
    """The copies' vectors are those that a query by their files would have."""
    fused, collection = study.space("fused"), study.collection
    copies = [turned.collection.row(collection.name(row)) for row in fused.rows]
    vectors = fused.transform.transform(
        *(turned.space(name).vectors[copies] for name in fused.parents)
    )
    return float(np.mean(fused.distances_to(vectors).argmin(axis=1) == np.arange(len(copies))))


def run(bench: Bench) -> None:
    study = built(bench, "train-network", bench.psb)
    shapes = [MESH.prepare(study.collection.load(row)) for row in range(0, 900, 30)]
    times = []
    for name in ("multiview", "multiview:facebook/dinov2-small@14"):
        extractor = find_extractor(MESH, name)
        times.append(
            seconds(lambda e=extractor: [e.describe([s]) for s in shapes], 1) / len(shapes)
        )
    table(["Seconds a mesh", "Fourteen views of DINOv2", "Ratio"], [[*times, times[0] / times[1]]])
    table(
        ["Data", "multiview", "Fused", "Words in multiview", "Words in fused"],
        (
            [
                name,
                *(
                    measure(each, space)
                    for measure in (nn_and_tier, by_class_names)
                    for space in ("multiview", "fused")
                ),
            ]
            for name, each in halves(bench, study).items()
        ),
    )
    turned = built(bench, "turned-network", turned_copies(bench, study))
    table(
        ["Turned: multiview", "Fused", "A copy finds its original"],
        [
            [
                nn_and_tier(turned, "multiview"),
                nn_and_tier(turned, "fused"),
                originals_found(study, turned),
            ]
        ],
    )

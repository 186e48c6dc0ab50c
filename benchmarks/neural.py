"""Retrieval with `multiview`. It takes twenty minutes on two cores, once."""

from shapescope.core import api

from .harness import CLASSIFICATIONS, Bench, command, table
from .retrieval import nn_and_tier


def run(bench: Bench) -> None:
    path, rows = bench.work / "neural.study", []
    command(
        "build",
        path,
        bench.psb,
        "--labels",
        bench.psb / CLASSIFICATIONS["train"],
        "--descriptors",
        "default,multiview",
    )
    for name, labels in CLASSIFICATIONS.items():
        study = api.fuse(
            api.build(api.open_study(path), bench.psb, labels=bench.psb / labels).study
        )
        rows.append([name, nn_and_tier(study, "multiview"), nn_and_tier(study, "fused")])
    table(["Data", "multiview alone", "Fused with multiview"], rows)

"""Sketches and photos as queries for meshes, one at a time: what they find, and how quickly."""

import csv
import os
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from shapescope.core import api
from shapescope.core.search.answering import answer
from shapescope.core.search.queries.picture import PictureQuery, SketchQuery

from ..harness import Bench, table
from .neural import built

# Caltech 101's classes that PSB train has too.
PHOTOS = {
    "brain": ["brain"],
    "cup": ["mug"],
    "dolphin": ["dolphin"],
    "Faces": ["face", "head"],
    "ferry": ["ship"],
    "lamp": ["desk_lamp"],
    "laptop": ["laptop"],
    "Leopards": ["feline"],
    "revolver": ["handgun"],
    "schooner": ["sailboat", "sailboat_with_oars"],
}
# The settings are chosen on these classes alone.
TUNING = {
    "Sketches": {"bicycle", "dolphin", "guitar", "lion", "tree"},
    "Photos": {"brain", "Faces", "laptop", "revolver", "schooner"},
}
PHOTOS_A_CLASS = 6


def scores(study: api.Study, picture: Path, classes: Sequence[str]) -> list[float]:
    """NN and R-precision in `multiview`, and then in `fused`."""
    collection, figures = study.collection, []
    for name in ("multiview", "fused"):
        rows = answer(study, PictureQuery(picture), study.space(name)).rows
        hits = np.isin([collection.label(row) for row in rows], classes)
        figures += [float(hits[0]), float(hits[: hits.sum()].mean())]
    return figures


def quality(
    study: api.Study, kind: str, folder: Path, classes: Mapping[str, list[str]], most: int | None
) -> list[list[object]]:
    found = {
        name: [scores(study, each, wanted) for each in sorted((folder / name).iterdir())[:most]]
        for name, wanted in classes.items()
    }
    groups = {"tuning": TUNING[kind], "held out": found.keys() - TUNING[kind], "all": set(found)}
    lines: list[list[object]] = []
    for title, names in groups.items():
        figures = np.vstack([found[name] for name in names])
        lines.append([f"{kind}, {title}", len(figures), *figures.mean(axis=0).tolist()])
    return lines


def stroke_times(study: api.Study, count: int = 15) -> list[float]:
    """The milliseconds from each stroke of a scribble to its results, after the first."""
    rng, times = np.random.default_rng(0), []
    strokes = [tuple(map(tuple, rng.integers(100, 900, (4, 2)).tolist())) for _ in range(count + 1)]
    for drawn in range(1, count + 2):
        start = time.perf_counter()
        answer(study, SketchQuery(tuple(strokes[:drawn])), study.space("fused"))
        times.append(1000 * (time.perf_counter() - start))
    return times[1:]


def measure(study: api.Study, data: Path) -> None:
    with (data / "sketches/classes.tsv").open(newline="") as file:
        lines = csv.DictReader(file, delimiter="\t")
        sketched = {line["sketch"]: line["psb_classes"].split() for line in lines}
    table(
        ["Queries", "Count", "`multiview` NN", "R-precision", "`fused` NN", "R-precision"],
        quality(study, "Sketches", data / "sketches", sketched, None)
        + quality(study, "Photos", data / "media/caltech101", PHOTOS, PHOTOS_A_CLASS),
    )
    times = stroke_times(study)
    table(
        ["A stroke to its ranking: median ms", "Slowest ms", "Load"],
        [[round(np.median(times)), round(max(times)), os.getloadavg()[0]]],
    )


def run(bench: Bench) -> None:
    measure(built(bench, "train-network", bench.psb), bench.data)

"""The labelled collections on which verdicts are judged, and how a setting is chosen on them."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TypeVar

import numpy as np

from shapescope.core import api

from ..harness import EMBEDDED, NETWORKS, Bench, command, originals
from ..media.media import built

T = TypeVar("T")
_MEDIA = (*EMBEDDED, "digits")
_FOLDERS = ("eth80", "eurosat", "flowers5", "kth-tips", "mpeg7", "plantvillage", "signs")
_FOLDERS += ("drums", "instruments")
_TABLES = ("bbc", "gnad-de", "snips")
DEFAULT_BUILDS = ("train", "infomr", *_MEDIA, *_FOLDERS, *_TABLES)
IMPORTED = ("train-multiview", "mfeat", *EMBEDDED)
_POOL_SIZES = (2, 3, 3, 4, 5) * 6


def default_build(bench: Bench, name: str) -> api.Study:
    """What a user meets: all the built-in descriptors of a medium, and nothing else."""
    if name == "train":
        return bench.study(name)
    if name in _MEDIA:
        return built(bench, name)
    path = bench.work / f"{name}.study"
    if not path.exists():
        folder = bench.data if name == "infomr" else bench.data / "collections"
        command("build", path, folder / (f"{name}.csv" if name in _TABLES else name))
    return api.open_study(path)


def single_tiers(study: api.Study) -> dict[str, float]:
    return {name: api.evaluate(study, name)["first_tier"] for name in originals(study)}


def pools(study: api.Study) -> dict[str, list[api.Study]]:
    """Studies of a few random spaces, of one network among the classic ones, and of all."""
    names, rng = originals(study), np.random.default_rng(0)
    networks = [name for name in names if name.startswith(NETWORKS)]
    drawn = {
        "random": [list(rng.choice(names, min(size, len(names)), False)) for size in _POOL_SIZES],
        "lone": [[n for n in names if n == own or n not in networks] for own in networks],
        "all": [names],
    }
    return {
        kind: [replace(study, spaces=tuple(study.chosen(chosen))) for chosen in each]
        for kind, each in drawn.items()
    }


def left_out(name: str, costs: Mapping[T, Mapping[str, float]]) -> T:
    """The option that costs least on the collections other than `name`; the first of equals."""
    return min(costs, key=lambda o: sum(cost for c, cost in costs[o].items() if c != name))

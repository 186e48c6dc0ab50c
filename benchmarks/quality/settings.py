"""Whether other settings of the mesh descriptors make a better default search.

Variants take their descriptors' places in `fused`, one at a time, as long as that helps on one
collection. The other collection then says what this is worth.
"""

import warnings

from shapescope.core import api

from ..harness import Bench, table
from .labelled import default_build

COLLECTIONS = ("train", "infomr")
_DESCRIPTORS = ("pooled-views", "pooled-surflets", "depth-gradients", "edge-pairs", "depth", "sprh")


def with_variants(study: api.Study) -> api.Study:
    """Each setting gets its lowest, its second highest and its highest suggested value."""
    for name in _DESCRIPTORS:
        for setting in api.settings_of(study, name).record["settings"]:
            values = setting["suggested"]
            study = api.vary(study, name, setting["name"], [values[0], *values[-2:]])
    return study


def tier(study: api.Study, chosen: dict[str, str]) -> float:
    """The first tier of the default fusion, with the `chosen` variants for their descriptors."""
    names = [
        chosen.get(space.name, space.name) for space in study.originals if ":" not in space.name
    ]
    return api.evaluate(api.fuse(study, names), "fused")["first_tier"]


def choose(study: api.Study) -> dict[str, str]:
    chosen: dict[str, str] = {}
    for name in _DESCRIPTORS:
        options = [name, *(each for each in study.names if each.startswith(f"{name}:"))]
        chosen[name] = max(options, key=lambda option: tier(study, chosen | {name: option}))
    return chosen


def run(bench: Bench) -> None:
    warnings.simplefilter("ignore", api.NoteWarning)
    studies = {name: with_variants(default_build(bench, name)) for name in COLLECTIONS}
    rows = [["nothing", *(tier(study, {}) for study in studies.values()), ""]]
    for name, study in studies.items():
        chosen = choose(study)
        variants = ", ".join(each for each in chosen.values() if ":" in each)
        rows.append([name, *(tier(each, chosen) for each in studies.values()), variants])
    table(["Chosen on", *COLLECTIONS, "Variants"], rows)

"""Keeping the vectors of a plug-in's earlier code, and saying what its new code has changed."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import count

import numpy as np

from ...media.extractor import Extractor, Fittable
from ...media.plugins import is_plugin
from ...model.recipes import descriptor_of, versions_of
from ...model.space import Space
from ...model.study import FUSED, Study
from ...wording import listed


def with_earlier_versions(
    study: Study, chosen: Mapping[str, Extractor | Fittable]
) -> tuple[Study, dict[str, str]]:
    """Return the study with a copy of each space whose file has changed, and the copies' names."""
    copies = {}
    for space, recipe in study.extracted.items():
        new = chosen.get(space.name)
        is_edited = isinstance(new, Extractor) and new.plugin and new.key != recipe.version
        if is_edited and recipe.extractor == descriptor_of(space):
            name = copies[space.name] = _version_name(study, space)
            earlier = replace(recipe, is_earlier=True)
            study = study.adding(replace(space, name=name, recipe=earlier))
    return study, copies


def _version_name(study: Study, space: Space) -> str:
    """Return a name whose number is higher than that of any earlier version."""
    endings = (each.name.rpartition("-v")[2] for each in versions_of(study.spaces, space))
    last = max((int(each) for each in endings if each.isdecimal()), default=0)
    names = (f"{space.name}-v{number}" for number in count(last + 1))
    return next(name for name in names if study.free_name(name) == name)


def without_equal_versions(study: Study, copies: Mapping[str, str], notes: list[str]) -> Study:
    """Return the study without those `copies` that the new code has only made again."""
    for name, copy in copies.items():
        if copy not in study.names:
            continue
        if is_equal(study.space(name), study.space(copy)):
            study = study.without(copy)
        else:
            notes.append(f"The code of '{name}' has changed. Its last version stays as '{copy}'.")
    return study


def is_equal(new: Space, old: Space) -> bool:
    places = new.places(old.rows)
    is_alike = new.metric.choice == old.metric.choice and (places >= 0).all()
    return bool(is_alike and np.array_equal(new.vectors[places], old.vectors))


def plugin_notes(old: Study, new: Study) -> list[str]:
    """Return notes on plug-ins that have joined `fused`, and on versions that lack new items."""
    medium, notes = new.collection.medium, []
    former, shares = (s.space(FUSED).weights if FUSED in s.names else {} for s in (old, new))
    for space, recipe in new.extracted.items():
        has_joined = space.name in shares.keys() - former.keys()
        if has_joined and medium and is_plugin(medium, recipe.extractor) and len(shares) > 1:
            notes.append(
                f"'{space.name}' has joined {FUSED}, with {shares[space.name]:.0%} of the weight. "
                "Without its plug-in, an outside query goes by the other members."
            )
    earlier = [space for space, recipe in new.extracted.items() if recipe.is_earlier]
    if short := [s.name for s in earlier if len(s.rows) < len(versions_of(new.spaces, s)[-1].rows)]:
        notes.append(
            f"Earlier versions gain no new items: {listed(short)}. Remove them to compare the "
            "spaces on all items."
        )
    return notes

"""Choosing a build's extractors, and fitting those that learn from the items."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace

import numpy as np

from ..errors import ItemError, ShapescopeError
from ..media.extractor import Extractor, Fittable
from ..media.medium import Medium
from ..media.plugins import DEFAULT, expanded, find_extractor
from ..model.collection import Collection
from ..model.recipes import Extracted, Reduced
from ..model.space import Space
from ..model.study import Study
from ..progress import Progress
from ..wording import Note, listed
from .sources import Items

FIT_ITEMS = 20_000
_FIT_CHARACTERS = 20_000_000
_MOST_UNSEEN = 0.2  # share of new items that forces a refit: lower is fresher, but rebuilds more


def _recipes(study: Study) -> dict[str, Extracted]:
    recipes = {lost.name: lost.recipe for lost in study.damaged}
    recipes |= {space.name: space.recipe for space in study.spaces}
    return {name: each for name, each in recipes.items() if isinstance(each, Extracted)}


def choose_extractors(
    study: Study, medium: Medium, asked: Iterable[str] | None, notes: list[str], progress: Progress
) -> dict[str, Extractor | Fittable]:
    """Return the extractor of each existing, damaged or newly requested space, by its name."""
    ids = {name: recipe.extractor for name, recipe in _recipes(study).items()}
    new = expanded(medium, list(asked or ()) or ([] if ids else [DEFAULT]))
    for name in (name for name in new if name not in ids):
        study.check_new_name(name)
        ids[name] = name
    found = {}
    for name, wanted in ids.items():
        try:
            if wanted not in medium.built_in:
                progress.report(0, f"Loading {wanted}")
            built_in = medium.built_in.get(wanted)
            found[name] = built_in or progress.wait_for(find_extractor, medium, wanted)
        except ShapescopeError as error:
            if name in new:
                raise
            text = f"'{name}' keeps its vectors, but gains no new ones. {error}"
            notes.append(Note(text, error.option))
    return found


def fitted(
    study: Study,
    chosen: Mapping[str, Extractor | Fittable],
    items: Items,
    digests: Mapping[str, str],
    notes: list[str],
    progress: Progress,
) -> dict[str, Extractor]:
    """Return the `chosen` extractors, fitted to the readable items, which have these `digests`.

    A fit is reused until a fifth of the items are new to it, and always if a space derives from it.
    """
    recipes, extractors, renewed = _recipes(study), {}, []
    # In the order of their digests, so that neither names nor order change a fit.
    names = {digest: name for name, digest in sorted(digests.items(), key=lambda each: each[1])}
    present = np.array([int(digest[:16], 16) for digest in names], np.uint64)
    sample: list[object] = []
    for name, extractor in progress.over(chosen.items()):
        if isinstance(extractor, Extractor):
            extractors[name] = extractor
            continue
        if not names:  # nothing is readable, which the build goes on to explain
            continue
        kept = recipes[name].fitted(extractor) if name in recipes else None
        if kept and kept.fit:
            unseen = np.mean(~np.isin(present, kept.fit["items"]))
            if unseen <= _MOST_UNSEEN or _is_built_on(study, name):
                extractors[name] = kept
                continue
            renewed.append(name)
        sample = sample or _sample(items, list(names.values()), progress.quiet())
        fit = progress.wait_for(extractor.fit, sample)
        extractors[name] = extractor.fitted({**fit, "items": present})
    if renewed:
        notes.append(f"Fitted anew, as so many items are new: {listed(renewed)}.")
    return extractors


def indexed(
    space: Space, extractor: Fittable, collection: Collection, items: Items, progress: Progress
) -> Space:
    """Return the space with an inverted index of all its items, if its extractor makes one."""
    recipe, medium = space.recipe, items.medium
    if not (extractor.index and isinstance(recipe, Extracted) and recipe.fit) or recipe.index:
        return space

    def prepared(row: int) -> object:
        with suppress(ItemError, KeyError):  # a file that cannot be read just now is not found
            return medium.prepare(medium.load(items.sources[collection.ids[row]]))
        return ""

    index = extractor.index(recipe.fit, map(prepared, progress.over(space.rows.tolist())))
    return replace(space, recipe=replace(recipe, index=index))


def _is_built_on(study: Study, name: str) -> bool:
    children = [each.recipe for each in study.spaces] + [lost.recipe for lost in study.damaged]
    return any(isinstance(each, Reduced) and each.parent == name for each in children)


def _sample(items: Items, names: list[str], progress: Progress) -> list[object]:
    """Load the items to fit on. Long texts are truncated, so that the fit takes a bounded time."""
    medium, names, sample = items.medium, names[:FIT_ITEMS], []
    for name in progress.over(names):
        with suppress(ItemError):  # it has changed meanwhile
            item = medium.prepare(medium.load(items.sources[name]))
            sample.append(item[: _FIT_CHARACTERS // len(names)] if isinstance(item, str) else item)
    return sample

"""Choosing a build's extractors, and fitting those that learn from the items."""

from collections.abc import Iterable, Mapping
from contextlib import suppress

import numpy as np

from ...errors import ItemError, ShapescopeError
from ...journal import Journal
from ...media.extractor import Extractor, Fittable
from ...media.medium import Medium
from ...media.plugins import DEFAULT, ModelChoice, expanded, is_model
from ...media.pretrained.chunking import find_in_passages
from ...media.registry import TEXT
from ...model.recipes import Extracted
from ...model.study import Study
from ...parallel import spread
from ...progress import Progress
from ...wording import Note, listed
from ..items.sources import Items
from .model_spaces import GivenPrompts, ModelSpace

FIT_ITEMS = 20_000
_FIT_CHARACTERS = 20_000_000


def choose_extractors(
    study: Study,
    medium: Medium,
    requested: list[str],
    prompts: GivenPrompts,
    journal: Journal,
    notes: list[str],
    progress: Progress,
) -> dict[str, Extractor | Fittable]:
    """Return the extractor of each existing, damaged or newly requested space, by its name.

    Any `prompts` are for the text models among the `requested` ones.
    """
    recipes = study.recipes(Extracted)
    ids = {name: recipe.extractor for name, recipe in recipes.items() if not recipe.is_earlier}
    new = expanded(medium, requested or ([] if ids else [DEFAULT]))
    renamed = {wanted: name for name, wanted in ids.items()}
    new = [renamed.get(name, name) for name in new]
    for name in (name for name in new if name not in ids):
        study.check_new_name(name)
        ids[name] = name
    has_text_model = medium is TEXT and any(is_model(medium, ids[name]) for name in new)
    if prompts != GivenPrompts() and not has_text_model:
        raise ShapescopeError(
            "Prompts are for a network or a service that reads texts; name one among the "
            "descriptors, also if the study has it already."
        )
    found: dict[str, Extractor | Fittable] = {}
    for name, wanted in ids.items():
        try:
            if wanted not in medium.built_in:
                progress.report(0, f"Loading {wanted}")
            if is_model(medium, wanted):
                given = prompts if name in new else GivenPrompts()
                model = ModelSpace(study, medium, name, recipes.get(name))
                found[name] = model.present_extractor(given, journal, notes, progress)
                continue
            built_in = medium.built_in.get(wanted)
            choice = ModelChoice(plugin=recipes[name].plugin if name in recipes else None)
            found[name] = built_in or progress.wait_for(find_in_passages, medium, wanted, choice)
        except ShapescopeError as error:
            if name in new:
                raise
            text = f"'{name}' keeps its vectors, but gains no new ones. {error}"
            notes.append(Note(text, error.option))
    return found


def fit_extractors(
    study: Study,
    chosen: Mapping[str, Extractor | Fittable],
    items: Items,
    digests: Mapping[str, str],
    notes: list[str],
    progress: Progress,
    *,
    unread: Iterable[str],
) -> dict[str, Extractor]:
    """Return the `chosen` extractors, fitted to the readable items with these `digests`.

    A fit knows nothing of new items, and holds words of removed ones. So it is reused only for the
    same items, or while some are out of reach, whose digests are `unread`: a new fit would leave
    those without vectors.
    """
    recipes = study.recipes(Extracted)
    extractors = {}
    renewed = []
    # In the order of their digests, so that neither names nor order change a fit.
    names = {digest: name for name, digest in sorted(digests.items(), key=lambda each: each[1])}
    present = np.unique(np.array([int(digest[:16], 16) for digest in names], np.uint64))
    absent = np.array([int(digest[:16], 16) for digest in unread], np.uint64)
    unfitted: dict[str, Fittable] = {}
    postponed: list[str] = []
    for name, extractor in chosen.items():
        if isinstance(extractor, Extractor):
            extractors[name] = extractor
            continue
        if not names:  # nothing is readable, which the build goes on to explain
            continue
        kept = recipes[name].fitted(extractor) if name in recipes else None
        if kept and kept.fit:
            is_same = np.array_equal(np.union1d(present, absent), kept.fit["items"])
            if is_same or len(absent):
                extractors[name] = kept
                if not is_same:
                    postponed.append(name)
                continue
            renewed.append(name)
        unfitted[name] = extractor
    if unfitted:
        sample = _sample(items, list(names.values()), progress.quiet())
        fits = spread(lambda each: progress.wait_for(each.fit, sample), unfitted.values(), progress)
        for (name, extractor), fit in zip(unfitted.items(), fits):
            extractors[name] = extractor.fitted({**fit, "items": present})
    if renewed:
        notes.append(f"Fitted anew, as the items have changed: {listed(renewed)}.")
    if postponed:
        notes.append(f"To be fitted anew once all the files can be read: {listed(postponed)}.")
    return {name: extractors[name] for name in chosen if name in extractors}


def _sample(items: Items, names: list[str], progress: Progress) -> list[object]:
    """Load the items to fit on. Long texts are truncated, so that the fit takes a bounded time."""
    names = names[:FIT_ITEMS]
    sample = []
    for name in progress.over(names):
        with suppress(ItemError):  # it has changed meanwhile
            item = items.prepared(name)
            sample.append(item[: _FIT_CHARACTERS // len(names)] if isinstance(item, str) else item)
    return sample

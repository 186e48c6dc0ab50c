"""The words of the collection that an output carries, and keeping out those of excluded items."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from ..algorithms.compression.pruning import Merge
from ..errors import ItemError, ShapescopeError
from ..media.extractor import Fittable
from ..media.models.chunking import base_name
from ..model.collection import Collection
from ..model.recipes import Extracted, Pruned, Reduced, Shrunk
from ..model.space import Space
from ..model.study import Study
from ..progress import Progress
from ..transforms.prune.pruning import merged_names


def _fittable(study: Study, space: Space) -> Fittable | None:
    """Return the extractor behind an unfused space, if its fit holds words."""
    recipe, medium = study.origins(space)[0].recipe, study.collection.medium
    if space.fusion or not (medium and isinstance(recipe, Extracted) and recipe.fit):
        return None
    extractor = medium.built_in.get(base_name(medium, recipe.extractor))
    return extractor if isinstance(extractor, Fittable) and extractor.restrict else None


def has_word_components(study: Study, space: Space) -> bool:
    """Whether the names of the space's components are words of the collection."""
    if isinstance(recipe := space.recipe, Reduced):
        return bool(_merge_of(recipe)) and has_word_components(study, study.space(recipe.parent))
    if not (isinstance(recipe, Extracted) and recipe.fit and _fittable(study, space)):
        return False
    return recipe.fit["terms"].tobytes().startswith(space.components[0].encode(errors="replace"))


def _merge_of(recipe: Reduced) -> Merge | None:
    step = recipe.shrinking.reduction if isinstance(recipe, Shrunk) else None
    step = recipe.merge if isinstance(recipe, Pruned) else step
    return step if isinstance(step, Merge) else None


def _texts(collection: Collection, space: Space, progress: Progress) -> Iterator[str]:
    """Yield the texts that pass the filter. Words of one that cannot be read are kept out too."""
    for row in progress.over(collection.kept(space.rows).tolist()):
        with suppress(ItemError):
            yield collection.load(row).text


def without_excluded_words(study: Study, space: Space, progress: Progress) -> Study:
    """Return the study for exporting `space`, without the words that only filtered-out items have.

    Its fit and its components' names lose those words. The vectors stay as they are.
    """
    fittable, origin = _fittable(study, space), study.origins(space)[0]
    if study.collection.mask is None or not (fittable and fittable.restrict):
        return study
    recipe = origin.recipe
    assert isinstance(recipe, Extracted) and recipe.fit
    fit = {name: array for name, array in recipe.fit.items() if name != "items"}
    if not (texts := list(_texts(study.collection, origin, progress))):
        raise ShapescopeError(
            "None of the texts that pass the filter can be read, so their words cannot be told "
            "from those that must stay out; relink the study."
        )
    extractor = fittable.fitted(fittable.restrict(fit, texts))
    name = recipe.version.split()[0]  # it may also give a length of passages
    version = extractor.key.replace(extractor.name, name, 1)
    recipe = replace(recipe, version=version, fit=extractor.fit)
    study = study.replacing(replace(origin, components=extractor.components, recipe=recipe))
    for child in map(study.space, (n for n in study.family(origin.name) if n in study.names)):
        if isinstance(child.recipe, Reduced) and (merge := _merge_of(child.recipe)):
            components = merged_names(study.space(child.recipe.parent), merge.plan)
            study = study.replacing(replace(child, components=components))
    return study


def without_excluded_names(study: Study, progress: Progress) -> Study:
    """Return the study for a figure or a report: only its components' names lose those words."""
    for space in study.originals if study.collection.mask is not None else ():
        if has_word_components(study, space):
            study = without_excluded_words(study, space, progress)
            study = study.replacing(replace(study.space(space.name), recipe=space.recipe))
    return study


def word_notes(study: Study, space: Space, *, has_recipe: bool) -> list[str]:
    """Return a note if what is written carries words from the collection."""
    whose = "the collection" if study.collection.mask is None else "the exported items"
    if has_recipe and _fittable(study, space):
        return [f"The recipe holds a vocabulary: words of {whose}, with any names and numbers."]
    if has_word_components(study, space):
        return [f"The columns are named by words of {whose}, with any names and numbers."]
    return []

"""The words of the collection that an output carries, and keeping out those of excluded items."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from ..errors import ItemError, ShapescopeError
from ..media.extractor import Fittable
from ..media.pretrained.chunking import base_name
from ..model.collection import Collection
from ..model.space import Space
from ..model.study import Study
from ..progress import Progress
from ..transforms.prune.transform import merged_names


def _fittable(study: Study, origin: Space) -> Fittable | None:
    """Return the extractor of an extracted space, if its fit holds words."""
    recipe, medium = origin.extracted, study.collection.medium
    if not (medium and recipe and recipe.fit):
        return None
    extractor = medium.built_in.get(base_name(medium, recipe.extractor))
    return extractor if isinstance(extractor, Fittable) and extractor.restrict else None


def has_word_components(study: Study, space: Space) -> bool:
    """Whether the names of the space's components are words of the collection."""
    if space.transform:
        return bool(space.transform.merge) and has_word_components(study, study.parents(space)[0])
    if not ((recipe := space.extracted) and recipe.fit and _fittable(study, space)):
        return False
    return recipe.fit["terms"].tobytes().startswith(space.components[0].encode(errors="replace"))


def _texts(collection: Collection, space: Space, progress: Progress) -> Iterator[str]:
    """Yield the texts that pass the filter. Words of one that cannot be read are kept out too."""
    for row in progress.over(collection.kept(space.rows).tolist()):
        with suppress(ItemError):
            yield collection.load(row).text


def without_excluded_words(study: Study, space: Space, progress: Progress) -> Study:
    """Return the study for exporting `space`, without the words that only filtered-out items have.

    Its fit and its components' names lose those words. The vectors stay as they are.
    """
    if study.collection.mask is not None and not space.fusion:
        for origin in study.origins(space):
            study = _restricted(study, origin, progress)
    return study


def _restricted(study: Study, origin: Space, progress: Progress) -> Study:
    fittable = _fittable(study, origin)
    if not (fittable and fittable.restrict):
        return study
    recipe = origin.extracted
    assert recipe and recipe.fit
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
        if child.transform and (merge := child.transform.merge):
            components = merged_names(study.parents(child)[0], merge.plan)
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
    if has_recipe and any(_fittable(study, origin) for origin in study.origins(space)):
        return [f"The recipe holds a vocabulary: words of {whose}, with any names and numbers."]
    if has_word_components(study, space):
        return [f"The columns are named by words of {whose}, with any names and numbers."]
    return []

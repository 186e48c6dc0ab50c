"""A Python script that makes a space again from its sources."""

from dataclasses import asdict

from ..media.registry import TEXT
from ..model.recipes import Extracted, Fused, Imported, Learned, MetricChoice, Pruned, Shrunk
from ..model.space import Space
from ..model.study import Study


def python_script(study: Study, name: str) -> str:
    """Return a script that rebuilds the space. Names are `repr` literals, so none can be code."""
    needed = _ancestry(study, study.space(name))
    spaces = [space for space in study.spaces if space in needed]
    lines = ["from shapescope.core import api", "", "study = api.Study()", *_items(study, spaces)]
    for space in spaces:
        lines += _steps(study, space)
    return "\n".join([*lines, f"space = study.space({name!r})", ""])


def _ancestry(study: Study, space: Space) -> list[Space]:
    older = [each for parent in study.parents(space) for each in _ancestry(study, parent)]
    return [space, *older]


def _items(study: Study, spaces: list[Space]) -> list[str]:
    """Return the lines that add the study's items, in their order."""
    collection = study.collection
    if not collection.origin or not collection.medium:
        first = study.originals[0]
        return [] if first in spaces else _steps(study, first)
    sources = sorted(collection.label_sources, key=lambda source: not source.selects)
    labels = next((str(s.path or s.kind) for s in sources if not s.guessed), None)
    recipes = [s.recipe for s in spaces if isinstance(s.recipe, Extracted)]
    chosen = {
        r.extractor: r.prompts for r in recipes if r.prompts is not None and r.prompts.are_chosen
    }
    wanted = [recipe.extractor for recipe in recipes if recipe.extractor not in chosen]
    wanted = wanted or list(collection.medium.built_in)[-1:]
    given = f"labels={labels!r}, descriptors={wanted!r}, medium={collection.medium.name!r}"
    if table := collection.table:
        given += f", options=api.TableOptions(**{table.options.given!r})"
        if collection.medium is TEXT:
            given += f", text_column={table.column!r}"
    builds = [given] + [
        f"descriptors={[name]!r}, query_prompt={each.query!r}, document_prompt={each.document!r}"
        for name, each in chosen.items()
    ]
    return [f"study = api.build(study, {str(collection.origin)!r}, {b}).study" for b in builds]


def _reading(recipe: Imported) -> str:
    options = f"api.TableOptions(**{recipe.options.given!r})"
    return f"table = api.read_table({str(recipe.file)!r}, {options})"


def _call(function: str, *arguments: object, **keywords: object) -> str:
    """Return the source of a call to an API function that takes the study first."""
    literals = [*map(repr, arguments), *(f"{key}={value!r}" for key, value in keywords.items())]
    return f"api.{function}(study, {', '.join(literals)})"


def _steps(study: Study, space: Space) -> list[str]:
    name, recipe = space.name, space.recipe
    own = _measuring(name, MetricChoice.of(space.metric))
    match recipe:
        case Extracted():
            return [own]
        case Imported():
            adding = f"study = api.add_table(study, table, name={name!r}"
            appending = f"{adding}, append=True, fuse=False).study"
            return [
                _reading(recipe),
                f"table = next(part for part in table.parts if part.column == {recipe.column!r})",
                f"{adding}, metric={space.metric.name!r}, scale={space.metric.scaling!r}, "
                f"keep_labels={recipe.keep_labels!r}, fuse=False).study",
                *(line for part in recipe.appended for line in (_reading(part), appending)),
            ]
        case Pruned():
            making = _call("prune", recipe.parent, name=name, plan=recipe.merge.plan)
        case Shrunk():
            size = recipe.shrinking.size
            how = {"bytes": int(size.bytes), "method": size.method, "precision": size.precision}
            making = _call("prune", recipe.parent, name=name, **how)
        case Learned():
            corpus = recipe.corpus and str(recipe.corpus)
            making = (
                f"api.learn(study, {recipe.parent!r}, name={name!r}, corpus={corpus!r}, "
                f"settings=api.Settings(**{asdict(recipe.settings)!r}))"
            )
        case Fused():
            making = _call("fuse", name=name, weights=recipe.weights, rerank=recipe.fusion.rerank)
    # Each parent must measure as it did when this space was made, and afterwards as it does now.
    changed = [
        (parent, then)
        for parent, then in zip(study.parents(space), recipe.parent_metrics)
        if then != MetricChoice.of(parent.metric)
    ]
    return [
        *(_measuring(parent.name, then) for parent, then in changed),
        f"study = {making}",
        *(_measuring(parent.name, MetricChoice.of(parent.metric)) for parent, _ in changed),
        *([] if space.fusion or space.is_coded else [own]),
    ]


def _measuring(name: str, metric: MetricChoice) -> str:
    return f"study = {_call('regauge', name, metric.name, metric.scaling)}"

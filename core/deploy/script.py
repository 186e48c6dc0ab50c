"""A Python script that makes a space again from its sources."""

from dataclasses import is_dataclass

from ..algorithms.distances.metric import MetricChoice
from ..media.registry import TEXT
from ..model.recipes import Imported
from ..model.space import Space
from ..model.study import FUSED, Study
from ..model.transform import Call


def python_script(study: Study, name: str) -> str:
    """Return a script that rebuilds the space. Names are `repr` literals, so none can be code."""
    needed = _ancestry(study, study.space(name))
    spaces = [space for space in study.spaces if space in needed]
    lines = ["from shapescope.core import api", "", *_plugins(spaces), "study = api.Study()"]
    lines += [*_items(study, spaces), *_renames(spaces)]
    for space in sorted(spaces, key=lambda each: bool(each.transform)):
        lines += _steps(study, space)
    return "\n".join([*lines, f"space = study.space({name!r})", ""])


def _ancestry(study: Study, space: Space) -> list[Space]:
    """Return `space`, and every space that making it or searching it reads."""
    read = [*space.transform.inputs(study), *study.parents(space)] if space.transform else []
    if space.combination and space.combination.tuned and FUSED in set(study.names) - {space.name}:
        read.append(study.space(FUSED))  # tuned weights are relative to those of `fused`
    return [space, *(each for other in read for each in _ancestry(study, other))]


def _plugins(spaces: list[Space]) -> list[str]:
    """Return the lines that load the files of the user's own extractors."""
    recipes = {space.name: space.extracted for space in spaces if space.extracted}
    if earlier := [name for name, recipe in recipes.items() if recipe.is_earlier]:
        words = f"{earlier[0]!r} is an earlier version; copy its code back into its file first."
        return [f"raise api.ShapescopeError({words!r})"]
    paths = dict.fromkeys(str(each.plugin.path) for each in recipes.values() if each.plugin)
    return [f"api.load_plugin({path!r})" for path in paths]


def _items(study: Study, spaces: list[Space]) -> list[str]:
    """Return the lines that add the study's items, in their order."""
    collection = study.collection
    if not collection.origin or not collection.medium:
        first = study.originals[0]
        return [] if first in spaces else _steps(study, first)
    sources = sorted(collection.label_sources, key=lambda source: not source.selects)
    labels = next((str(s.path or s.kind) for s in sources if not s.guessed), None)
    recipes = [space.extracted for space in spaces if space.extracted]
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
    origin = str(collection.origin)
    return [f"study = api.build(study, {origin!r}, {each}, fuse=False).study" for each in builds]


def _renames(spaces: list[Space]) -> list[str]:
    """A build names a space after its extractor. A name that another takes is freed first."""
    built = {space.name: space.extracted.extractor for space in spaces if space.extracted}
    in_turn = sorted(built.items(), key=lambda pair: pair[1] not in built)
    return [_source(Call("rename", (old, new), {})) for new, old in in_turn if old != new]


def _reading(recipe: Imported) -> str:
    options = f"api.TableOptions(**{recipe.options.given!r})"
    return f"table = api.read_table({str(recipe.file)!r}, {options})"


def _source(call: Call) -> str:
    arguments = [
        *map(_literal, call.arguments),
        *(f"{key}={_literal(value)}" for key, value in call.keywords.items()),
    ]
    return f"study = api.{call.function}(study, {', '.join(arguments)})"


def _literal(value: object) -> str:
    """A dataclass among the parameters is one that the API offers, such as `Settings`."""
    return f"api.{value!r}" if is_dataclass(value) else repr(value)


def _steps(study: Study, space: Space) -> list[str]:
    if space.imported:
        return _importing(space, space.imported)
    own = [] if space.fusion or space.is_coded else [_measuring(space.name, space.metric.choice)]
    if not (transform := space.transform):
        return own
    call = transform.call()
    # Each parent must measure as it did when this space was made, and afterwards as it does now.
    changed = {
        parent: then
        for parent, then in zip(study.parents(space), transform.parent_metrics)
        if then != parent.metric.choice and not parent.is_coded
    }
    return [
        *(_measuring(parent.name, then) for parent, then in changed.items()),
        _source(call._replace(keywords={"name": space.name, **call.keywords})),
        *(_measuring(parent.name, parent.metric.choice) for parent in changed),
        *own,
    ]


def _importing(space: Space, recipe: Imported) -> list[str]:
    adding = f"study = api.add_table(study, table, name={space.name!r}"
    appending = f"{adding}, append=True, fuse=False).study"
    return [
        _reading(recipe),
        f"table = next(part for part in table.parts if part.column == {recipe.column!r})",
        f"{adding}, metric={space.metric.name!r}, scale={space.metric.scaling!r}, "
        f"keep_labels={recipe.keep_labels!r}, fuse=False).study",
        *(line for part in recipe.appended for line in (_reading(part), appending)),
    ]


def _measuring(name: str, metric: MetricChoice) -> str:
    return _source(Call("regauge", (name, *metric), {}))

"""Sentences on how a space and its maps were made. They name files without their folders."""

from ..mapping.maps import MapSettings
from ..model.recipes import Fused, Imported, Learned, Pruned
from ..model.space import Space
from ..model.study import Study
from ..transforms.learn.sweeping import METHODS
from ..wording import counted

_EMBEDDINGS = {"lle": "locally linear embedding", "diffusion": "a diffusion map"}


def recipe_in_words(study: Study, space: Space) -> str:
    recipe, more = space.recipe, ""
    if isinstance(recipe, Imported):
        more = _reading(recipe)
    elif isinstance(recipe, Pruned):
        parent, plan = study.parents(space)[0], recipe.merge.plan
        sums = sum(len(group) > 1 for group in plan)
        dropped = parent.dimensions - sum(map(len, plan))
        more = (
            f"Of its {counted(parent.dimensions, 'component')}, {dropped:,} were dropped; "
            f"{len(plan) - sums:,} stay as they were, and the rest form {counted(sums, 'sum')}."
        )
    elif isinstance(recipe, Learned):
        more = _learning(recipe)
    elif isinstance(recipe, Fused):
        more = "Re-ranked by diffusion." if recipe.fusion.rerank else "Not re-ranked."
    measured = "" if space.fusion else f"Measured by {space.metric.describe()}."
    return " ".join(filter(None, [space.summary, more, measured]))


def _reading(recipe: Imported) -> str:
    options = recipe.options
    phrases = {
        f"ids from column {options.id_column}": options.id_column,
        f"classes from column {options.label_column}": options.label_column,
        f"empty cells filled with the {options.fill}": options.fill,
        f"'{options.decimal}' as the decimal mark": options.decimal,
        f"{'a' if options.header else 'no'} header": options.header,
        f"the sheet {options.sheet}": options.sheet,
        f"the encoding {options.encoding}": options.encoding,
    }
    parts = [words for words, given in phrases.items() if given is not None]
    parts += [f"{column} as {role}" for column, role in options.roles.items()]
    return f"Read with {', '.join(parts)}." if parts else ""


def _learning(recipe: Learned) -> str:
    used = recipe.used
    if used.embedding == "pca":
        return f"Its {used.dimensions} leading principal axes, partly whitened."
    leaves = f"leaves of under {used.min_size} items"
    count = leaves if used.min_size else f"{used.samples:,} samples"
    reduction = f" ({METHODS[used.reduce]}, seed {used.seed})" if used.reduce in METHODS else ""
    return (
        f"{used.dimensions} dimensions by {_EMBEDDINGS[used.embedding]} of {count}{reduction} with "
        f"{used.neighbours} neighbours, and an RBF network of bandwidth {used.bandwidth:g}."
    )


def maps_in_words(settings: MapSettings) -> str:
    grid = settings.grid
    return (
        f"Each map has {grid.columns} × {grid.rows} {'hexagonal' if grid.hexagonal else 'square'} "
        f"cells, from {settings.trainer} training with seed {settings.seed}. Uniformity is the "
        f"mean of {counted(settings.seeds, 'map')}, with {settings.bins} bins."
    )

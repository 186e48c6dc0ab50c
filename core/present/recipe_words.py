"""Sentences on how a space and its maps were made. They name files without their folders."""

from ..mapping.maps import MapSettings
from ..model.space import Space
from ..model.study import Study
from ..wording import counted


def recipe_in_words(study: Study, space: Space) -> str:
    details = space.recipe.details(study.parents(space))
    measured = "" if space.fusion else f"Measured by {space.metric.describe()}."
    return " ".join(filter(None, [space.summary, details, measured]))


def maps_in_words(settings: MapSettings) -> str:
    grid = settings.grid
    return (
        f"Each map has {grid.columns} × {grid.rows} {'hexagonal' if grid.hexagonal else 'square'} "
        f"cells, from {settings.trainer} training with seed {settings.seed}. Uniformity is the "
        f"mean of {counted(settings.seeds, 'map')}, with {settings.bins} bins."
    )

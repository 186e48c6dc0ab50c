"""Trying other settings of a descriptor."""

from collections.abc import Iterable

from ..build.engineering import varying
from ..build.engineering.new_spaces import Means
from ..build.engineering.outcomes import by_setting
from ..build.engineering.varying import Descriptor
from ..errors import ShapescopeError
from ..evaluation.verdict.rank_spaces import rank
from ..media.pretrained.chunking import base_name
from ..media.settings import spelled
from ..model.study import Study
from ..present.charts.variation_charts import (
    cost_plot,
    setting_plot,
    setting_words,
    variation_table,
)
from ..progress import SILENT, Progress
from ..tables.writing import Table, as_lines
from ..wording import as_list
from .listings import Listing
from .notes import issue_notes

__all__ = ["compare_variants", "settings_of", "vary"]


def settings_of(study: Study, space: str) -> Listing:
    """Return the settings of the descriptor behind `space`, as `vary` lists them.

    The `record` has each one's name, its default, its suggested values and its value in the space.
    """
    descriptor = Descriptor.of(study, space)
    settings, values = descriptor.settings, descriptor.values()
    records = [
        {
            "name": s.name,
            "default": s.default,
            "suggested": list(s.suggested),
            "value": values[s.name],
            "summary": s.summary,
        }
        for s in settings
    ]
    rows = [
        [s.name, spelled(s.default), " ".join(map(spelled, s.suggested)), s.summary]
        for s in settings
    ]
    table = Table(f"Settings of {space}", ["Setting", "Default", "Suggested", "Meaning"], rows)
    lines = as_lines(table) if rows else [f"'{space}' has no settings."]
    return Listing(table, {"settings": records}, lines, study=study)


def vary(
    study: Study,
    space: str,
    setting: str,
    values: Iterable[object] | None = None,
    *,
    jobs: int | None = None,
    progress: Progress = SILENT,
) -> Study:
    """Return `study` with a variant of `space` for each of the `values` of one `setting`.

    The values are by default the suggested ones, and a variant has a name such as "d2:bins=32".
    Each item is read once for all of them. `jobs` limits the number of cores.
    """
    study, notes = varying.vary(study, space, setting, as_list(values), progress, Means(jobs=jobs))
    issue_notes(notes)
    return study


def compare_variants(
    study: Study,
    space: str,
    setting: str,
    values: Iterable[object] | None = None,
    *,
    use_labels: bool = True,
    queries: str | None = None,
    progress: Progress = SILENT,
) -> Listing:
    """Return the scores of the variants of `space` along one `setting`, and which is best.

    The listing's `record` has the variants with these `values`, or all of them. `use_labels` and
    `queries` choose the basis, as for `compare`. Its two charts show the score against the setting,
    and against the cost.
    """
    descriptor = Descriptor.of(study, space)
    spaces = descriptor.variants(study, setting)
    names = [each.name for each in spaces.values()] or [space]
    ranking = rank(study, names, use_labels=use_labels, queries=queries, progress=progress)
    if not (found := by_setting(study, ranking, descriptor, setting)):
        raise ShapescopeError(f"No variant of '{space}' has a score on this basis; choose another.")
    wanted = descriptor.checked(setting, as_list(values)) if as_list(values) else spaces
    variants = [
        {
            "name": spaces[value].name,
            "value": value,
            "dimensions": spaces[value].dimensions,
            "score": ranking.scores.get(spaces[value].name, [None])[0],
        }
        for value in wanted
        if value in spaces
    ]
    words = setting_words(found, base_name(descriptor.medium, descriptor.recipe.extractor))
    record = {
        "variants": variants,
        "measure": ranking.measure,
        "default": found.baseline,
        "best": found.best,
        "sure": found.is_clear,
        "held_out": found.held_out and found.held_out.score,
    }
    table, charts = variation_table(found), [setting_plot(found).chart, cost_plot(found).chart]
    return Listing(table, record, [*as_lines(table), "", *words], charts=charts, study=study)

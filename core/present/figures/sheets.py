"""Figures with one panel a space, in the order and with the scores that the window shows."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ...comparison.comparing import Comparison, compare
from ...deploy.vocabularies import without_excluded_names
from ...errors import ShapescopeError
from ...evaluation.verdict.default_space import space_to_search
from ...mapping.atlas import explore
from ...model.study import Study
from ...progress import SILENT, Progress
from ...search.answering import answer
from ...search.queries.parsing import named_query
from ...storage.outputs import check_output
from ..charts.atlas_charts import atlas_chart
from ..charts.chart import Chart
from ..charts.cost_charts import cost_plot
from ..charts.map_charts import MODES, histogram_chart, map_chart
from ..charts.plane_charts import pattern_array, plane_array
from ..charts.result_charts import results_charts
from ..charts.score_charts import ranking_chart, regression_chart, scores, singles_first
from .drawing import Page, save_figure

SHEETS = ("ranking", "cost", "atlas", "maps", "histograms", "patterns", "planes")
RESULTS = 8


def sheet(
    study: Study,
    comparison: Comparison,
    kind: str,
    *,
    order: str | None = None,
    names: Sequence[str] = (),
    mode: str = MODES[0],
    shared_scale: bool = False,
    progress: Progress = SILENT,
) -> list[Chart]:
    """Return the panels of one of `SHEETS`, best first by the score `order`, or for `names`."""
    ranking = comparison.ranking
    found = scores(comparison, order or ranking.measure)
    if kind == "ranking":
        charts = [ranking_chart(found, ranking)]
        for other in ("Estimate", "Uniformity") if len(ranking.tiers) > 2 else ():
            charts.append(regression_chart(scores(comparison, other), ranking.first_tiers))
        return charts
    if kind == "cost":
        return [cost_plot(comparison).chart]
    values = dict(zip(found.names, found.values))
    names = names or singles_first(found, ranking)

    def panel(name: str, part: Progress) -> Chart:
        space, trained = study.space(name), comparison.maps[name]
        som, more = trained.som, ""
        if kind == "atlas":
            explored = explore(study, space, trained, study.collection.labels, part.quiet())
            chart, more = atlas_chart(study, explored, part), explored.summary
        elif kind == "maps":
            chart = map_chart(mode, space, trained, study, shared_scale, part)
        elif kind == "histograms":
            chart = histogram_chart(name, trained)
        elif kind == "patterns":
            chart = (array := pattern_array(name, som, 12, 1.7)).chart
            more = array.told
        else:
            every = np.arange(space.dimensions)
            chart = plane_array(name, som.grid, som.prototypes, every, 1.3).chart
        unscored = found.kind == ranking.measure and name not in ranking.scores
        score = (
            ""
            if unscored
            else f"{found.kind if '@' in found.kind else found.kind.lower()} {values[name]:.2f}"
        )
        heading = (", " if kind == "atlas" else "\n").join(filter(None, [name, score]))
        return replace(chart, title=f"{heading}\n{more}".strip())

    return [panel(name, part) for name, part in progress.split(names)]


def write_figure(
    study: Study,
    kind: str,
    path: Path,
    names: Iterable[str] | None,
    example: str | Path | None,
    page: Page,
    progress: Progress = SILENT,
) -> None:
    """Write one of `SHEETS`, or the "results" for an `example`, to `path`."""
    check_output(path, study, [Path(example)] if example else [])
    if kind not in (*SHEETS, "results"):
        raise ShapescopeError(
            f"There is no figure '{kind}'; choose {', '.join(SHEETS)} or results."
        )
    if (kind == "results") != (example is not None):
        raise ShapescopeError("The figure 'results', and no other, takes an item's id or a file.")
    study = without_excluded_names(study, progress.quiet())
    if example is None:
        comparison = compare(study, names, progress=progress.part(0, 0.6))
        charts = sheet(study, comparison, kind, progress=progress.part(0.6, 1))
    else:
        query = named_query(study, example)
        spaces = study.chosen(names) if names else [space_to_search(study, None, query)]
        found = [answer(study, query, space, RESULTS) for space in spaces]
        charts = results_charts(found, RESULTS, progress)
    save_figure(charts, path, page)

"""Figures with one panel a space, in the order and with the scores that the window shows."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path

from ...comparison.comparing import Comparison, compare
from ...comparison.where_it_works import where_it_works
from ...deploy.vocabularies import without_excluded_names
from ...errors import ShapescopeError
from ...evaluation.verdict.default_space import space_to_search
from ...evaluation.verdict.ranking import Ranking
from ...mapping.atlas import Exploration, explore
from ...model.study import Study
from ...progress import SILENT, Progress
from ...search.answering import answer
from ...search.queries.parsing import named_query
from ...storage.outputs import check_output
from ..charts.chart import Chart
from ..charts.cost_charts import cost_plot
from ..charts.result_charts import results_charts
from ..charts.score_charts import ranking_chart, regression_chart, scores, singles_first
from ..maps.atlas_charts import atlas_chart
from ..maps.panels import HISTOGRAM, PLANES, ROWS, U_MATRIX, WORKS, Panel, PanelStyle, panel
from ..maps.plane_charts import pattern_array
from .drawing import Page, save_figure

SHEETS = (
    "side-by-side",
    "maps",
    "uniformity",
    "planes",
    "histograms",
    "works",
    "patterns",
    "atlas",
    "ranking",
    "cost",
)
RESULTS = 8
_PANELS = {"maps": U_MATRIX, "histograms": HISTOGRAM, "works": WORKS, "planes": PLANES}
_CONTRASTED = 3
_PATTERNS = 12
_LETTERS_AN_INCH, _LINES_AN_INCH = 15, 4.8  # the room for names in a plot, by its width


def sheet(
    study: Study,
    comparison: Comparison,
    kind: str,
    *,
    names: Sequence[str] = (),
    width: float = Page().width,
    progress: Progress = SILENT,
) -> list[Chart]:
    """Return the panels of one of `SHEETS`, for the spaces called `names` or else best first."""
    ranking = comparison.ranking
    found = scores(comparison, ranking.measure)
    if kind == "side-by-side":
        return _side_by_side(study, comparison, names or ranking.contrasting(_CONTRASTED), progress)
    if kind == "uniformity":
        if not can_regress(ranking):
            raise ShapescopeError(
                "The figure 'uniformity' needs labels that decide, and three spaces or more; "
                "'histograms' needs neither."
            )
        return [_regression(comparison, "Uniformity")]
    if kind == "ranking":
        others = ("Estimate", "Uniformity") if can_regress(ranking) else ()
        return [ranking_chart(found, ranking), *(_regression(comparison, each) for each in others)]
    if kind == "cost":
        return [cost_plot(comparison, (_LETTERS_AN_INCH * width, _LINES_AN_INCH * width)).chart]
    works = where_it_works(study, comparison, progress.quiet()) if kind == "works" else None

    def titled(name: str, part: Progress) -> Chart:
        trained = comparison.maps[name]
        if kind == "atlas":
            labels = study.collection.labels
            explored = explore(study, study.space(name), trained, labels, part.quiet())
            return titled_atlas(study, explored, ranking, part)
        if kind == "patterns":
            array = pattern_array(name, trained.som, _PATTERNS, 1.7)
            return _titled(Panel(array.chart, array.told), name, _score(ranking, name))
        style = PanelStyle(order="index")  # as Schreck et al. print the planes
        shown = panel(_PANELS[kind], study, comparison, works, name, style)
        return _titled(shown, name, _score(ranking, name))

    return [titled(*each) for each in progress.split(names or singles_first(found, ranking))]


def can_regress(ranking: Ranking) -> bool:
    """Return whether there are enough first tiers to plot against another score."""
    return len(ranking.tiers) > 2


def _regression(comparison: Comparison, score: str) -> Chart:
    return regression_chart(scores(comparison, score), comparison.ranking)


def _score(ranking: Ranking, name: str) -> str:
    if name not in ranking.scores:
        return ""
    return f"{ranking.measure} {ranking.figure(ranking.scores[name][0])}"


def _titled(shown: Panel, *lines: str) -> Chart:
    """Return the chart under those `lines` and its caption. A missing one keeps its place."""
    chart = shown.chart or Chart("", [])
    return replace(chart, title="\n".join(filter(None, [*lines, shown.caption])))


def titled_atlas(
    study: Study, explored: Exploration, ranking: Ranking | None, progress: Progress
) -> Chart:
    shown = Panel(atlas_chart(study, explored, progress), explored.summary)
    return _titled(shown, explored.space, _score(ranking, explored.space) if ranking else "")


def _side_by_side(
    study: Study, comparison: Comparison, names: Sequence[str], progress: Progress
) -> list[Chart]:
    """Return a row of each of `ROWS`, with a column for each space."""
    works, charts = where_it_works(study, comparison, progress.part(0, 0.5)), []
    for kind, name in progress.part(0.5, 1).over(list(product(ROWS, names))):
        shown = panel(kind, study, comparison, works, name)
        if kind == U_MATRIX:
            charts.append(_titled(shown, f"{name}: {kind}", _score(comparison.ranking, name)))
        else:  # a histogram's caption says what it is
            charts.append(_titled(shown, "" if kind == HISTOGRAM else kind))
    return charts


def write_figure(
    study: Study,
    kind: str,
    path: Path,
    names: Sequence[str],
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
        is_grid = kind == "side-by-side"
        columns = [space.name for space in study.chosen(names)] if names and is_grid else []
        drawing = progress.part(0.6, 1)
        charts = sheet(study, comparison, kind, names=columns, width=page.width, progress=drawing)
        if is_grid:
            page = replace(page, across=page.across or len(charts) // len(ROWS))
    else:
        query = named_query(study, example)
        spaces = study.chosen(names) if names else [space_to_search(study, None, query)]
        found = [answer(study, query, space, RESULTS) for space in spaces]
        charts = results_charts(found, RESULTS, progress)
    save_figure(charts, path, page)

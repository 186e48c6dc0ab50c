"""One offline HTML page on a study: the answer first, then the evidence, and the rest folded."""

import platform
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib import metadata, resources
from pathlib import Path

from ...arrays import IntArray
from ...comparison.comparing import Comparison, compare
from ...comparison.head_to_head import HeadToHead, head_to_head
from ...deploy.vocabularies import without_excluded_names
from ...errors import ShapescopeError
from ...evaluation.scoring import score
from ...files import write_text
from ...mapping.maps import MapSettings
from ...model.study import Study
from ...model.sweep import Sweep
from ...progress import SILENT, Progress
from ...storage.outputs import check_output
from ...tables.writing import Table, shown
from ...transforms.shrink.size_curve import TradeOff, trade_off
from ..charts.chart import Chart
from ..charts.cost_charts import cost_plot
from ..charts.pair_charts import leads_chart, shown_leads
from ..charts.retrieval_charts import precision_recall_chart, sweep_charts
from ..charts.score_charts import agreement_chart
from ..charts.size_charts import trade_off_chart
from ..colours import LIGHT
from ..figures.drawing import Page, data_uri, render
from ..figures.sheets import sheet
from ..glossary import GLOSSARY
from ..learning.experiment import finding
from ..maps.map_charts import histogram_chart, u_matrix_chart
from ..maps.plane_charts import pattern_array
from ..newcomer_notes import about_uniformity
from ..recipe_words import maps_in_words, recipe_in_words
from ..tables.answer_tables import answers_table
from ..tables.summaries import comparison_table, measures_table, sweep_table
from ..tokens import RADIUS, TYPEFACE
from .examples import Examples, worst_queries
from .summary import bars, facts, leaders

_TYPICAL, _DISPUTED, _WORST = 3, 2, 4  # queries
_MAPPED = 3  # spaces: more make the report longer, and slower to write
_LEADS, _CURVES = 12, 6
_LIBRARIES = ("shapescope", "numpy", "scipy", "numba", "scikit-learn", "minisom")


@dataclass(frozen=True)
class Figure:
    title: str
    source: str


def _figure(charts: Sequence[Chart], inches: float = 4.2) -> Figure:
    png = render(charts, "png", Page(inches, len(charts)), dpi=170)
    return Figure("; ".join(chart.title for chart in charts), data_uri(png))


def _size_curve(
    study: Study, name: str, queries: str | None, progress: Progress
) -> tuple[TradeOff | None, str]:
    """Return the curve and its summary, or else why there is none."""
    try:
        curve = trade_off(study, name, queries=queries, progress=progress)
    except ShapescopeError as error:
        return None, str(error)
    return (curve, curve.summary) if curve.points else (None, f"{name} is too small to shrink.")


def _leads_figure(pair: HeadToHead | None) -> Figure | None:
    if not pair or not pair.leads or pair.asked:
        return None
    return _figure([leads_chart(pair, shown_leads(pair, _LEADS))])


def _measures(
    study: Study, comparison: Comparison, rows: IntArray, progress: Progress
) -> tuple[Table | None, list[Chart], bool]:
    """Return the retrieval measures, their charts, and whether the queries are a sample."""
    ranking = comparison.ranking
    if not ranking.tiers:
        return answers_table(ranking.answered) if ranking.answered else None, [], False
    found = {
        name: score(study, study.space(name), rows, progress=part)
        for name, part in progress.split(ranking.tiers)
    }
    curves = {name: each.precisions.mean(axis=0) for name, each in [*found.items()][:_CURVES]}
    chart = precision_recall_chart("Precision and recall of the best-ranked spaces", curves)
    return measures_table(found), [chart], any(each.sampled for each in found.values())


def _maps(comparison: Comparison, names: list[str], progress: Progress) -> list[Figure]:
    figures = []
    for name in progress.over(names):
        trained = comparison.maps[name]
        planes = pattern_array(name, trained.som, 20, 1.7).chart
        charts = u_matrix_chart(name, trained), histogram_chart(name, trained), planes
        figures.append(_figure(charts, 8.4))
    return figures


def _sweep_figures(sweep: Sweep) -> list[Figure]:
    return [_figure([chart]) for chart in sweep_charts(sweep.space, sweep)]


def write_report(
    study: Study,
    path: str | Path,
    *,
    title: str = "Shapescope report",
    settings: MapSettings | None = None,
    experiments: Mapping[str, Sweep] | None = None,
    queries: str | None = None,
    progress: Progress = SILENT,
) -> None:
    """Write the report to `path`. It has the study's experiments, and any other `experiments`."""
    from jinja2 import Environment, StrictUndefined

    check_output(Path(path), study)
    for sweep in (experiments or {}).values():
        study = study.with_experiment(sweep)
    study = without_excluded_names(study, progress.quiet())
    settings = settings or MapSettings()
    comparison = compare(study, None, settings, queries=queries, progress=progress.part(0, 0.4))
    ranking, rows = comparison.ranking, next(iter(comparison.maps.values())).rows
    names = leaders(ranking)
    shown_spaces = [study.space(name) for name in names[:2]]
    measures, charts, sampled = _measures(study, comparison, rows, progress.part(0.4, 0.45))
    if len(comparison.maps) > 2:  # head to head tells the agreement of two
        charts.append(agreement_chart(ranking))
    shrinking = progress.part(0.45, 0.7, "Trying smaller sizes")
    curve, curve_words = _size_curve(study, ranking.best, queries, shrinking)

    def running(start: float) -> Progress:
        return progress.part(start, start + 0.03, "Running example queries")

    examples, pair, disputed = Examples(study.only(rows), ranking.asked), None, []
    typical = examples.search(examples.typical(rows, _TYPICAL), shown_spaces, running(0.7))
    if len(names) > 1:
        first, second = names[:2]
        pair = head_to_head(examples.study, first, second, None, running(0.73), queries=queries)
        disputed = examples.search(pair.disputed[:_DISPUTED], shown_spaces, running(0.76))
    failures, worst_words = worst_queries(study, ranking, rows, _WORST, progress.quiet())
    worst = examples.search(failures, shown_spaces[:1], running(0.79))
    maps = _maps(comparison, names[:_MAPPED], progress.part(0.82, 0.92, "Drawing maps"))
    atlas = sheet(study, comparison, "atlas", names=names[:1], progress=progress.part(0.92, 1))

    template = resources.files("shapescope.resources").joinpath("report.html").read_text("utf-8")
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    environment.filters["shown"] = shown
    page = environment.from_string(template).render(
        colours=LIGHT,
        typeface=TYPEFACE,
        radius=RADIUS,
        title=title,
        study=study,
        ranking=ranking,
        names=names,
        facts=facts(study, comparison, curve),
        bars=bars(comparison),
        typical=typical,
        pair=pair,
        leads=_leads_figure(pair),
        disputed=disputed,
        cost_figure=_figure([cost_plot(comparison).chart], 6.5) if len(names) > 1 else None,
        curve=curve,
        curve_figure=curve and _figure([trade_off_chart(curve)]),
        curve_words=curve_words,
        worst=worst,
        worst_words=worst_words,
        notes=comparison.notes,
        scores=comparison_table(comparison),
        measures=measures,
        sampled=sampled,
        charts=[_figure([chart]) for chart in charts],
        uniformity=about_uniformity(comparison),
        maps=maps,
        atlas=_figure(atlas, 6),
        experiments=[
            (finding(study, each), sweep_table(each), _sweep_figures(each))
            for each in study.experiments
            if each.space in study.names
        ],
        recipes=[(space, recipe_in_words(study, space)) for space in study.spaces],
        settings=maps_in_words(settings),
        versions={"Python": platform.python_version()}
        | {name: metadata.version(name) for name in _LIBRARIES},
        glossary=GLOSSARY,
    )
    write_text(Path(path), page)

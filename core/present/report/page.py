"""One offline HTML page on a study: the answer first, then the evidence, and the rest folded."""

import platform
from collections.abc import Mapping
from importlib import metadata
from pathlib import Path
from typing import Any

from ...arrays import IntArray
from ...comparison.comparing import Comparison, compare
from ...comparison.head_to_head import head_to_head
from ...comparison.where_it_works import where_it_works
from ...deploy.vocabularies import without_excluded_names
from ...errors import ShapescopeError
from ...evaluation.scoring import score
from ...files import write_text
from ...mapping.maps import MapSettings
from ...model.study import Study
from ...model.sweep import Sweep
from ...progress import SILENT, Progress
from ...storage.outputs import check_output
from ...tables.writing import Table
from ...transforms.shrink.size_curve import TradeOff, trade_off
from ..charts.chart import Chart
from ..charts.cost_charts import cost_plot
from ..charts.retrieval_charts import precision_recall_chart, sweep_charts
from ..charts.score_charts import agreement_chart
from ..charts.size_charts import trade_off_chart
from ..figures.sheets import sheet
from ..learning.experiment import finding
from ..maps.panels import ROWS
from ..newcomer_notes import about_uniformity
from ..recipe_words import maps_in_words, recipe_in_words
from ..tables.answer_tables import answers_table
from ..tables.summaries import comparison_table, measures_table, sweep_table
from .contents import DISPUTED, SECTIONS, TYPICAL, WORST, offered_sections, shown_skipped
from .embedding import clay_table
from .examples import Examples, worst_queries
from .exploring import Items, held_items, page_data
from .figures import figure, leads_figure
from .filtering import showable_queries
from .slides import slides
from .summary import bars, facts, leaders
from .template import filled_page
from .tiles import Tiles

_CURVES = 6
_LIBRARIES = ("shapescope", "numpy", "scipy", "numba", "scikit-learn", "minisom")

Values = dict[str, Any]  # what the template shows of one section


def _size_curve(
    study: Study, name: str, queries: str | None, progress: Progress
) -> tuple[TradeOff | None, str]:
    """Return the curve and its summary, or else why there is none."""
    try:
        curve = trade_off(study, name, queries=queries, progress=progress)
    except ShapescopeError as error:
        return None, str(error)
    return (curve, curve.summary) if curve.points else (None, f"{name} is too small to shrink.")


def _costs(study: Study, comparison: Comparison, queries: str | None, progress: Progress) -> Values:
    curve, words = _size_curve(study, comparison.ranking.best, queries, progress)
    has_rival = len(leaders(comparison.ranking)) > 1
    return {
        "figure": figure([cost_plot(comparison).chart], 6.5) if has_rival else None,
        "curve": curve,
        "curve_figure": curve and figure([trade_off_chart(curve)]),
        "curve_words": words,
    }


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


def _details(
    study: Study, comparison: Comparison, settings: MapSettings, progress: Progress
) -> Values:
    rows = comparison.maps[comparison.ranking.best].rows
    measures, charts, sampled = _measures(study, comparison, rows, progress)
    if len(comparison.maps) > 2:  # head to head tells the agreement of two
        charts.append(agreement_chart(comparison.ranking))
    return {
        "notes": comparison.notes,
        "measures": measures,
        "sampled": sampled,
        "charts": [figure([chart]) for chart in charts],
        "experiments": [
            (
                finding(study, each),
                sweep_table(each),
                [figure([chart]) for chart in sweep_charts(each.space, each)],
            )
            for each in progress.quiet().over(study.experiments)
            if each.space in study.names
        ],
        "recipes": [(space, recipe_in_words(study, space)) for space in study.spaces],
        "settings": maps_in_words(settings),
        "versions": {"Python": platform.python_version()}
        | {name: metadata.version(name) for name in _LIBRARIES},
        "skipped": shown_skipped(study.collection),
    }


def _examples(
    study: Study, comparison: Comparison, queries: str | None, progress: Progress
) -> Values:
    ranking = comparison.ranking
    names, rows = leaders(ranking)[:2], comparison.maps[ranking.best].rows
    spaces = [study.space(name) for name in names]
    examples, pair, disputed = Examples(study.only(rows), ranking.asked), None, []
    typical = examples.search(examples.typical(rows, TYPICAL), spaces, progress.part(0, 0.2))
    if len(names) > 1:
        first, second = names
        pair = head_to_head(examples.study, first, second, None, progress.quiet(), queries=queries)
        differing = showable_queries(study, pair.asked, pair.disputed)[:DISPUTED]
        disputed = examples.search(differing, spaces, progress.part(0.2, 0.4))
    failures, worst_words = worst_queries(study, ranking, rows, WORST, progress.quiet())
    worst = examples.search(failures, spaces[:1], progress.part(0.4, 0.5))
    atlas = sheet(study, comparison, "atlas", names=names[:1], progress=progress.part(0.5, 1))
    return {
        "typical": typical,
        "pair": pair,
        "leads": pair and leads_figure(pair),
        "disputed": disputed,
        "worst": worst,
        "worst_words": worst_words,
        "atlas": figure(atlas, 6),
    }


def write_report(
    study: Study,
    path: str | Path,
    *,
    title: str = "Shapescope report",
    sections: frozenset[str] = frozenset(SECTIONS),
    settings: MapSettings | None = None,
    experiments: Mapping[str, Sweep] | None = None,
    queries: str | None = None,
    progress: Progress = SILENT,
) -> None:
    """Write the report to `path`. It has the study's experiments, and any other `experiments`."""
    check_output(Path(path), study)
    for sweep in (experiments or {}).values():
        study = study.with_experiment(sweep)
    study = without_excluded_names(study, progress.quiet())
    sections &= set(offered_sections(study))
    has_media = "media" in sections
    settings = settings or MapSettings()
    comparison = compare(study, None, settings, queries=queries, progress=progress.part(0, 0.25))
    ranking = comparison.ranking

    costs, details, examples = Values(), Values(), Values()
    if "costs" in sections:
        costs = _costs(
            study, comparison, queries, progress.part(0.25, 0.35, "Trying smaller sizes")
        )
    if "details" in sections:
        details = _details(study, comparison, settings, progress.part(0.35, 0.4, "Measuring"))
    if "examples" in sections:
        running = progress.part(0.4, 0.5, "Running example queries")
        examples = _examples(study, comparison, queries, running)
    works, columns, steps = None, [], []
    if sections & {"maps", "talk"}:
        works = where_it_works(study, comparison, progress.part(0.5, 0.52, "Drawing maps"))
        tiles = Tiles(study, comparison, works)
        if "maps" in sections:
            drawing = progress.part(0.52, 0.57, "Drawing maps")
            columns = tiles.columns(list(comparison.maps), ROWS, drawing)
        if "talk" in sections:
            playing = progress.part(0.57, 0.62, "Playing the talk")
            steps = slides(tiles, queries, has_media=has_media, progress=playing)
    items = Items()
    if "items" in sections:
        shown = [step.example for step in steps if step.example]
        shown += [
            each for key in ("typical", "disputed", "worst") for each in examples.get(key, ())
        ]
        holding = progress.part(0.62, 0.99)
        items = held_items(study, comparison, shown, has_media=has_media, progress=holding)

    page = filled_page(
        title=title,
        study=study,
        ranking=ranking,
        facts=facts(study, comparison, costs.get("curve")),
        bars=bars(comparison),
        scores=comparison_table(comparison),
        costs=costs,
        details=details,
        examples=examples,
        columns=columns,
        beside=ranking.contrasting(3),
        uniformity=about_uniformity(comparison),
        steps=steps,
        held=items,
        numbers={row: number for number, row in enumerate(items.held.rows)},
        data=page_data(comparison, works, items) | {"clay": clay_table()},
    )
    progress.check()
    write_text(Path(path), page)

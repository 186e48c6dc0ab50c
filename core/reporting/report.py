"""One offline HTML page with all that a study shows."""

import io
import platform
from collections.abc import Mapping
from importlib import metadata, resources
from pathlib import Path
from typing import Any

import numpy as np

from ..analysis.comparing import compare
from ..analysis.mapping import MapSettings
from ..arrays import sample_rows
from ..derive.sweeping import Sweep
from ..model.queries import Query
from ..model.study import FUSED, Study
from ..progress import SILENT, Progress
from ..search.results import retrieve
from ..search.scoring import score
from ..storage.files import write_text
from ..storage.outputs import check_output
from .chart import Chart
from .figures import Page, data_uri, render
from .glossary import GLOSSARY
from .map_charts import histogram_chart, u_matrix_chart
from .plane_charts import pattern_array
from .previews import face
from .recipe_words import maps_in_words, recipe_in_words
from .retrieval_charts import precision_recall_chart, sweep_charts
from .score_charts import agreement_chart, ranking_chart, regression_chart, scores
from .sheets import sheet
from .summaries import comparison_table, measures_table, sweep_table
from .tables import shown

_LIBRARIES = ("shapescope", "numpy", "scipy", "numba", "scikit-learn", "minisom")


def _figure(chart: Chart, inches: float) -> dict[str, str]:
    png = render([chart], "png", Page(inches), dpi=200)
    return {"title": chart.title, "source": data_uri(png)}


def _card(study: Study, row: int) -> dict[str, Any]:
    from PIL import Image

    collection, output, preview = study.collection, io.BytesIO(), face(study, row, 160)
    if isinstance(preview, np.ndarray):
        Image.fromarray(preview).save(output, "png")
    return {
        "name": collection.name(row),
        "label": collection.label(row),
        "text": preview if isinstance(preview, str) else "",
        "source": output.tell() and data_uri(output.getvalue()),
    }


def write_report(
    study: Study,
    path: str | Path,
    *,
    title: str = "Shapescope report",
    settings: MapSettings | None = None,
    experiments: Mapping[str, Sweep] | None = None,
    progress: Progress = SILENT,
) -> None:
    """Write the report to `path`. `experiments` maps names of spaces to their sweeps."""
    from jinja2 import Environment, StrictUndefined

    check_output(Path(path), study)
    settings, collection = settings or MapSettings(), study.collection
    comparison = compare(study, None, settings, progress=progress.part(0, 0.4))
    ranking = comparison.ranking
    found = [scores(comparison, kind) for kind in ("Estimate", "Uniformity")]
    overview = [ranking_chart(each, ranking) for each in found]
    if ranking.judged:
        overview.insert(0, ranking_chart(scores(comparison, "Judged"), ranking))
    evaluations, rows = {}, next(iter(comparison.maps.values())).rows
    if comparison.first_tiers:
        overview.insert(0, ranking_chart(scores(comparison, "First tier"), ranking))
        overview += [regression_chart(each, comparison.first_tiers) for each in found]
        evaluations = {
            name: score(collection, study.space(name), rows, progress=progress.quiet())
            for name in comparison.maps
        }
        curves = {name: e.precisions.mean(axis=0) for name, e in list(evaluations.items())[:6]}
        heading = "Precision and recall of the best-ranked spaces"
        overview.append(precision_recall_chart(heading, curves))
    if len(comparison.maps) > 1:
        overview.append(agreement_chart(comparison.ranking))
    maps = {}
    drawing = progress.part(0.45, 0.8)
    for (name, trained), _ in drawing.split(comparison.maps.items(), "Drawing maps"):
        planes = pattern_array(name, trained.som, 20, 1.7)
        charts = u_matrix_chart(name, trained), histogram_chart(name, trained), planes.chart
        maps[name] = [_figure(chart, 2.8) for chart in charts]
    singles = [name for name in ranking.estimates if name not in ranking.fusions]
    ends = list(dict.fromkeys([singles[0], singles[-1]]))
    atlases = sheet(study, comparison, "atlas", names=ends, progress=progress.part(0.8, 0.9))
    space, queries = study.space(FUSED if FUSED in study.names else ranking.best), []
    examples = rows[sample_rows(len(rows), 5)]
    for row in progress.part(0.9, 1, "Running example queries").over(examples):
        results = retrieve(study, space, Query(collection.ids[row]), 7)
        ranked = zip(results.rows, results.distances)
        hits = [_card(study, hit) | {"distance": float(distance)} for hit, distance in ranked]
        queries.append({"query": _card(study, row), "results": hits})
    template = resources.files("shapescope.resources").joinpath("report.html").read_text("utf-8")
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    environment.filters["shown"] = shown
    page = environment.from_string(template).render(
        title=title,
        collection=collection,
        judgements=len(study.likenesses),
        comparison=comparison,
        scores=comparison_table(comparison),
        measures=measures_table(evaluations) if evaluations else None,
        sampled=any(evaluation.sampled for evaluation in evaluations.values()),
        overview=[_figure(chart, 4.4) for chart in overview],
        maps=maps,
        query_space=space.name,
        queries=queries,
        atlases=[_figure(chart, 5.5) for chart in atlases],
        experiments=[
            (name, sweep_table(found), [_figure(c, 4.4) for c in sweep_charts(name, found)])
            for name, found in (experiments or {}).items()
        ],
        recipes=[(s, recipe_in_words(study, s)) for s in study.spaces],
        settings=maps_in_words(settings),
        versions={"Python": platform.python_version()}
        | {name: metadata.version(name) for name in _LIBRARIES},
        glossary=GLOSSARY,
    )
    write_text(Path(path), page)

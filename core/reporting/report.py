"""One offline HTML page with all that a study shows."""

import io
import platform
from collections.abc import Container, Mapping
from importlib import metadata, resources
from pathlib import Path
from typing import Any

import numpy as np

from ..analysis.comparing import compare
from ..analysis.mapping import MapSettings
from ..arrays import IntArray, sample_rows
from ..derive.sweeping import Sweep
from ..model.queries import Query, QuerySet
from ..model.space import Space
from ..model.study import FUSED, Study
from ..progress import SILENT, Progress
from ..search.answers import graded_rows
from ..search.engine import Results
from ..search.questions import search_set
from ..search.results import retrieve
from ..search.scoring import score
from ..storage.files import write_text
from ..storage.outputs import check_output
from .chart import Chart
from .figures import Page, data_uri, render
from .glossary import GLOSSARY
from .map_charts import histogram_chart, u_matrix_chart
from .plane_charts import pattern_array
from .previews import Face, face, query_face
from .query_sets import answers_table
from .recipe_words import maps_in_words, recipe_in_words
from .retrieval_charts import precision_recall_chart, sweep_charts
from .score_charts import agreement_chart, ranking_chart, regression_chart, scores
from .sheets import sheet
from .summaries import comparison_table, measures_table, sweep_table
from .tables import shown

_EXAMPLES, _RESULTS = 5, 7
_LIBRARIES = ("shapescope", "numpy", "scipy", "numba", "scikit-learn", "minisom")


def _figure(chart: Chart, inches: float) -> dict[str, str]:
    png = render([chart], "png", Page(inches), dpi=200)
    return {"title": chart.title, "source": data_uri(png)}


def _card(study: Study, row: int) -> dict[str, Any]:
    return _shown(study.collection.name(row), study.collection.label(row), face(study, row, 160))


def _shown(name: str, label: str, preview: Face) -> dict[str, Any]:
    from PIL import Image

    output = io.BytesIO()
    if isinstance(preview, np.ndarray):
        Image.fromarray(preview).save(output, "png")
    return {
        "name": name,
        "label": label,
        "text": preview if isinstance(preview, str) else "",
        "source": output.tell() and data_uri(output.getvalue()),
    }


def _example(
    study: Study, query: dict[str, Any], results: Results, right: Container[int] | None
) -> dict[str, Any]:
    hits = [
        _card(study, row) | {"distance": distance, "hit": None if right is None else row in right}
        for row, distance in zip(results.rows.tolist(), results.distances.tolist())
    ]
    return {"query": query, "results": hits}


def _examples(
    study: Study, space: Space, rows: IntArray, progress: Progress
) -> list[dict[str, Any]]:
    collection, examples = study.collection, []
    for row in progress.over(rows[sample_rows(len(rows), _EXAMPLES)]):
        results = retrieve(study, space, Query(collection.ids[row]), _RESULTS)
        same = results.rows[collection.classes[results.rows] == collection.classes[row]]
        examples.append(
            _example(study, _card(study, row), results, same if collection.label(row) else None)
        )
    return examples


def _outside_examples(
    study: Study, space: Space, asked: QuerySet, progress: Progress
) -> list[dict[str, Any]]:
    asked = asked.take(sample_rows(len(asked), _EXAMPLES))
    found, grades = (
        search_set(study, space, asked, _RESULTS, progress),
        graded_rows(study, asked)[0],
    )
    examples = []
    for place, (name, query) in enumerate(asked.queries.items()):
        card = _shown(name if name != query.text else "", "", query_face(study, query, 160))
        right = [row for row, grade in grades[place].items() if grade] if place in grades else None
        examples.append(_example(study, card, found.of(place), right))
    return examples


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
    """Write the report to `path`. `experiments` maps names of spaces to their sweeps."""
    from jinja2 import Environment, StrictUndefined

    check_output(Path(path), study)
    settings, collection = settings or MapSettings(), study.collection
    comparison = compare(study, None, settings, queries=queries, progress=progress.part(0, 0.4))
    ranking = comparison.ranking
    found = [scores(comparison, kind) for kind in ("Estimate", "Uniformity")]
    overview = [ranking_chart(each, ranking) for each in found]
    if ranking.basis != "estimate":
        overview.insert(0, ranking_chart(scores(comparison, ranking.measure), ranking))
    evaluations, rows = {}, next(iter(comparison.maps.values())).rows
    if comparison.first_tiers:
        overview += [regression_chart(each, comparison.first_tiers) for each in found]
        evaluations = {
            name: score(study, study.space(name), rows, progress=progress.quiet())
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
    space = study.space(FUSED if FUSED in study.names else ranking.best)
    running, asked = progress.part(0.9, 1, "Running example queries"), ranking.asked
    examples = (
        _outside_examples(study, space, asked, running)
        if asked
        else _examples(study, space, rows, running)
    )
    measures = answers_table(ranking.answered) if ranking.answered else None
    template = resources.files("shapescope.resources").joinpath("report.html").read_text("utf-8")
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    environment.filters["shown"] = shown
    page = environment.from_string(template).render(
        title=title,
        collection=collection,
        judgements=len(study.likenesses),
        comparison=comparison,
        scores=comparison_table(comparison),
        measures=measures_table(evaluations) if evaluations else measures,
        sampled=any(evaluation.sampled for evaluation in evaluations.values()),
        overview=[_figure(chart, 4.4) for chart in overview],
        maps=maps,
        query_space=space.name,
        queries=examples,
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

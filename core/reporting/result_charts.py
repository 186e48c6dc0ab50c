"""Rows of results and the viewer's panels, as the figures that retrieval papers print."""

import textwrap
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ..arrays import FloatArray
from ..model.queries import Query
from ..model.study import Study
from ..progress import SILENT, Progress
from ..search.engine import Results
from .captions import caption
from .chart import Axis, Chart, Layer, Line, Raster, Texts, picture_chart
from .previews import Face, face, query_face
from .scenes import Panel, draw_panel
from .score_charts import shortened

_CARD_PIXELS, _PANEL_PIXELS, _HEIGHT, _GAP = 300, 1000, 1.22, 0.25


def results_chart(
    study: Study,
    query: Query,
    space: str,
    results: Results,
    count: int,
    progress: Progress = SILENT,
) -> Chart:
    """The query, and its first `count` results. With labels, frames tell hits from misses."""
    collection, wanted = study.collection, query.label(study.collection)
    rows = results.rows[:count].tolist()
    own = caption(collection, collection.row(query.item)) if query.item else ""
    layers = _card(0, query_face(study, query, _CARD_PIXELS), own or "query", "accent")
    for place, row in enumerate(progress.over(rows), 1):
        mark, colour = ("✓ ", "good") if collection.label(row) == wanted else ("✗ ", "bad")
        words = caption(collection, row) or collection.name(row)
        if not wanted:
            mark, colour = "", "line"
        layers += _card(place + _GAP, face(study, row, _CARD_PIXELS), mark + words, colour)
    hits = sum(collection.label(row) == wanted for row in rows)
    title = f"{space}: {hits} of {len(rows)} in the class" if wanted else space
    x, y = Axis("", (0, count + 1 + _GAP), shown=False), Axis("", (_HEIGHT, 0), shown=False)
    return Chart(title, layers, x, y, square=True)


def _card(left: float, seen: Face, words: str, colour: str) -> list[Layer]:
    x, y = np.array([[0.03, 0.97, 0.97, 0.03, 0.03], [0.03, 0.03, 0.97, 0.97, 0.03]])
    middle = [left + 0.5]
    layers: list[Layer] = [
        Line(left + x, y, colour, width=1.2),
        Texts(middle, [1.1], [shortened(words, 15)], anchor=0.5, pitch=0.92),
    ]
    if isinstance(seen, str):
        text = textwrap.fill(seen, 18, max_lines=7, placeholder="…")
        layers.append(Texts(middle, [0.5], [text], anchor=0.5, pitch=0.68))
    elif seen is not None:
        layers.insert(0, Raster(seen, (left + 0.06, 0.06, left + 0.94, 0.94), smooth=True))
    return layers


def results_charts(
    study: Study,
    query: Query,
    results: Mapping[str, Results],
    count: int,
    progress: Progress = SILENT,
) -> list[Chart]:
    return [
        results_chart(study, query, name, found, count, part)
        for (name, found), part in progress.split(results.items())
    ]


def panel_chart(panel: Panel, camera: FloatArray, zoom: float) -> Chart:
    rgba = draw_panel(panel, camera, _PANEL_PIXELS, zoom)
    chart = picture_chart(panel.caption, Raster(rgba, (0, 0, 1, 1), smooth=True))
    return replace(chart, colour_bar=panel.colour_bar)

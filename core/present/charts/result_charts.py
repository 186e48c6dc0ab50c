"""Rows of results and the viewer's panels, as the figures that retrieval papers print."""

import textwrap
from collections.abc import Mapping

import numpy as np

from ...arrays import FloatArray
from ...media.mesh.render.pictures import orbit_camera
from ...model.queries.query import Query
from ...model.study import Study
from ...progress import SILENT, Progress
from ...search.engine import Results
from ...search.pieces.results import matches_with_origin
from ..captions import caption
from ..scenes.mesh_scenes import Panel, draw_panel
from ..scenes.piece_pictures import marked_picture, shown_piece
from ..scenes.previews import Face, query_face, result_face
from .chart import Axis, Chart, Layer, Line, Raster, Texts, picture_chart
from .score_charts import shortened

_CARD_PIXELS = 300
_PANEL_PIXELS = 1000
_HEIGHT = 1.22  # of a card with its caption, in card widths
_GAP = 0.25  # between the query and its results, in card widths


def results_charts(
    study: Study,
    query: Query,
    results: Mapping[str, Results],
    count: int,
    progress: Progress = SILENT,
) -> list[Chart]:
    """Return a row for each space: the query, and `count` results framed as hits or misses."""
    collection, wanted, charts = study.collection, query.label(study.collection), []
    own = caption(collection, collection.row(query.item)) if query.item else ""
    x, y = Axis("", (0, count + 1 + _GAP), shown=False), Axis("", (_HEIGHT, 0), shown=False)
    piece = None
    if query.part:
        piece = shown_piece(collection, query, matches_with_origin(study, query))
    for (space, found), part in progress.split(results.items()):
        rows = found.rows[:count].tolist()
        layers = _card(0, query_face(study, query, _CARD_PIXELS), own or "query", "accent")
        for place, row in enumerate(part.over(rows), 1):
            mark, colour = ("✓ ", "good") if collection.label(row) == wanted else ("✗ ", "bad")
            words = caption(collection, row) or collection.name(row)
            if not wanted:
                mark, colour = "", "line"
            seen: Face
            if piece:
                camera = orbit_camera(*piece.view)
                seen = marked_picture(piece.marked(collection, row), camera, _CARD_PIXELS)
                words = collection.name(row)
            else:
                seen = result_face(study, study.space(space), query, row, _CARD_PIXELS)
            layers += _card(place + _GAP, seen, mark + words, colour)
        hits = sum(collection.label(row) == wanted for row in rows)
        title = f"{space}: {hits} of {len(rows)} in the class" if wanted else space
        charts.append(Chart(title, layers, x, y, square=True))
    return charts


def _card(left: float, preview: Face, words: str, colour: str) -> list[Layer]:
    x, y = np.array([[0.03, 0.97, 0.97, 0.03, 0.03], [0.03, 0.03, 0.97, 0.97, 0.03]])
    middle = [left + 0.5]
    layers: list[Layer] = [
        Line(left + x, y, colour, width=1.2),
        Texts(middle, [1.1], [shortened(words, 15)], anchor=0.5, pitch=0.92),
    ]
    if isinstance(preview, str):
        text = textwrap.fill(preview, 18, max_lines=7, placeholder="…")
        layers.append(Texts(middle, [0.5], [text], anchor=0.5, pitch=0.68))
    elif preview is not None:
        layers.insert(0, Raster(preview, (left + 0.06, 0.06, left + 0.94, 0.94), smooth=True))
    return layers


def panel_chart(panel: Panel, camera: FloatArray, zoom: float) -> Chart:
    rgba = draw_panel(panel, camera, _PANEL_PIXELS, zoom)
    return picture_chart(panel.caption, Raster(rgba, (0, 0, 1, 1), smooth=True), panel.colour_bar)

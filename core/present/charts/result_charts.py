"""Rows of results and the viewer's panels, as the figures that retrieval papers print."""

import textwrap
from collections.abc import Sequence

import numpy as np

from ...arrays import FloatArray
from ...media.mesh.render.pictures import orbit_camera
from ...model.queries.answer import Answer, Grade
from ...progress import SILENT, Progress
from ..captions import caption, graded, result_tally
from ..scenes.mesh_scenes import Panel, draw_panel
from ..scenes.piece_pictures import marked_picture, piece_of
from ..scenes.previews import Face, result_face
from ..scenes.query_views import query_face
from .chart import Axis, Chart, Layer, Line, Raster, Texts, picture_chart
from .score_charts import shortened

_CARD_PIXELS = 300
_PANEL_PIXELS = 1000
_HEIGHT = 1.22  # of a card with its caption, in card widths
_GAP = 0.25  # between the query and its results, in card widths


def results_charts(
    answers: Sequence[Answer], count: int, progress: Progress = SILENT
) -> list[Chart]:
    """Return a row for each answer: the query, and `count` results framed as hits or misses."""
    x, y = Axis("", (0, count + 1 + _GAP), shown=False), Axis("", (_HEIGHT, 0), shown=False)
    charts = []
    for answer, part in progress.split(answers):
        study, query, collection = answer.study, answer.query, answer.study.collection
        other: Grade = "" if answer.classmates is None else "miss"  # in print, all are marked
        own, piece = query.row(collection), piece_of(answer)
        words = "" if own is None else caption(collection, own)
        layers = _card(0, query_face(study, query, _CARD_PIXELS), words or "query", "accent")
        for place, row in enumerate(part.over(answer.rows[:count].tolist())):
            seen: Face
            if piece:
                camera = orbit_camera(*piece.view)
                seen = marked_picture(piece.marked(collection, row), camera, _CARD_PIXELS)
            else:
                seen = result_face(study, study.space(answer.name), query, row, _CARD_PIXELS)
            words = (not piece and caption(collection, row)) or collection.name(row)
            words, colour = graded(words, answer.grade(place) or other)
            layers += _card(place + 1 + _GAP, seen, words, colour or "line")
        tally = result_tally(answer, slice(0, count))
        charts.append(
            Chart(": ".join(filter(None, [answer.name, tally])), layers, x, y, square=True)
        )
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

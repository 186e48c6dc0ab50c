"""An explanation of a match as coloured surfaces, pictures and words, and as numbers."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ...arrays import ByteArray, FloatArray
from ...explanation.explaining import Explanation, Side
from ...media.mesh.mesh import Mesh
from ...media.mesh.orientation.heading import turned_like
from ...media.mesh.render.cutting import coarse
from ...media.mesh.render.pictures import display_pose, orbit_camera
from ...tables.writing import Table, format_number
from ..charts.chart import Axis, Bars, Chart, ColourBar, Raster, picture_chart
from ..charts.result_charts import panel_chart
from ..charts.score_charts import shortened
from ..colours import paint
from ..figures.drawing import Page, save_figure
from .mesh_scenes import MAX_SHOWN_FACES, Body, Panel
from .viewer_items import MAX_SHOWN_LETTERS, Tint, ViewerItem

READING = "Removing a purple part moves the two apart most; removing a yellow one does not."
_DARKEST = 0.68  # of the colour map; beyond it, shading and detail are lost
_WHITE_INK = 0.7  # the strength from which dark letters cannot be read
_FAINTEST = 0.05  # a weaker word stays plain, so that the others stand out
_TINT = 0.55  # of a picture's pixel: more shows the colour better, and the picture worse
_STRONGEST = 10


def _colours(strengths: FloatArray) -> ByteArray:
    return paint(strengths * _DARKEST, "magma_r")


def _strengths(side: Side) -> FloatArray:
    """Each item has its own scale. A region whose removal brings the two closer counts as 0."""
    effects = np.maximum(side.effects, 0)
    return effects / (effects.max() or 1)


def _hex(colour: ByteArray) -> str:
    return f"#{colour[:3].tobytes().hex()}"


def colour_bar(high: str = "most") -> ColourBar:
    return ColourBar(_colours(np.linspace(0, 1, 64)), "no further apart", high)


def _sides(found: Sequence[Explanation]) -> list[tuple[Explanation, Side]]:
    """The query in each space, and then the item in each, so that a space is a column."""
    return [*((each, each.query) for each in found), *((each, each.item) for each in found)]


def _caption(found: Explanation, side: Side) -> str:
    caption = f"{found.space}: {side.name}"
    if side is found.item and found.passage:
        page = f" on page {found.passage.page}" if found.passage.page else ""
        return f"{caption}, its best passage{page}"
    return caption


def match_panels(found: Sequence[Explanation]) -> list[Panel]:
    """Return the 3D viewer's panels for explanations of two meshes."""
    from scipy.spatial import KDTree

    asked, item = found[0].query.regions.shown, found[0].item.regions.shown
    model = display_pose(asked)
    turned = turned_like(model, asked.faces, display_pose(item), item.faces, may_tip=not item.up)
    panels = []
    for each, side in _sides(found):
        posed = model if side is each.query else turned
        all_faces, labels = side.regions.shown.faces, side.regions.labels
        vertices, faces = coarse(posed, all_faces, MAX_SHOWN_FACES // (2 * len(found)))
        if len(faces) < len(all_faces):
            centres = KDTree(posed[all_faces].mean(axis=1))
            labels = labels[centres.query(vertices[faces].mean(axis=1))[1]]
        colours = _colours(_strengths(side))[labels.repeat(3), :3] / 255
        corners = np.arange(faces.size, dtype=np.int32).reshape(-1, 3)
        body = Body(vertices[faces].reshape(-1, 3), corners, colours)
        panels.append(Panel(_caption(each, side), (body,)))
    return panels


def match_items(found: Sequence[Explanation]) -> list[ViewerItem]:
    """Return the flat viewer's items for explanations of two pictures, sounds or texts."""
    return [_viewer_item(_caption(each, side), side) for each, side in _sides(found)]


def _viewer_item(caption: str, side: Side) -> ViewerItem:
    regions, strengths = side.regions, _strengths(side)
    colours = _colours(strengths)
    if not isinstance(regions.shown, str):
        rgba = colours[regions.labels]
        rgba[..., :3] = _TINT * rgba[..., :3] + (1 - _TINT) * 255 * regions.shown[..., None]
        return ViewerItem(caption, rgba)
    text = regions.shown[:MAX_SHOWN_LETTERS]
    tints = [
        Tint(start, min(end, len(text)), _hex(colours[label]), strengths[label] > _WHITE_INK)
        for (start, end), label in zip(regions.spans, regions.labels)
        if strengths[label] > _FAINTEST and start < len(text)
    ]
    return ViewerItem(caption, text=text, tints=tints)


def _words_chart(side: Side) -> Chart:
    order = np.argsort(-side.effects, kind="stable")[:_STRONGEST]
    fills = [_hex(colour) for colour in _colours(_strengths(side))[order]]
    bars = Bars(range(len(order)), side.effects[order], 0.8, fills, lying=True)
    ticks = [(line, shortened(side.regions.names[place], 20)) for line, place in enumerate(order)]
    y = Axis(limits=(_STRONGEST - 0.5, -0.5), ticks=ticks)
    return Chart("", [bars], Axis("How far its removal moves the two apart"), y)


def match_charts(found: Sequence[Explanation]) -> list[Chart]:
    """Return a figure's panels. Of a text, they show the words that matter most."""
    sides, shown = _sides(found), found[0].item.regions.shown
    if isinstance(shown, str):
        charts = [_words_chart(side) for _, side in sides]
    elif isinstance(shown, Mesh):
        charts = [panel_chart(panel, orbit_camera(), 1) for panel in match_panels(found)]
    else:
        pictures = [item.rgba for item in match_items(found) if item.rgba is not None]
        boxes = [(0, 0, rgba.shape[1], rgba.shape[0]) for rgba in pictures]
        charts = [picture_chart("", Raster(*each, smooth=True)) for each in zip(pictures, boxes)]
    titled = []
    for chart, (each, side) in zip(charts, sides):
        title = f"{_caption(each, side)}\n{each.measure} {format_number(each.value)}"
        bar = colour_bar(f"{format_number(max(side.effects.max(), 0), 2)} further, if removed")
        titled.append(replace(chart, title=title, colour_bar=bar if chart.square else None))
    return titled


def save_match_figure(found: Sequence[Explanation], path: Path) -> None:
    save_figure(match_charts(found), path, Page(across=max(2, len(found))))


def match_table(found: Sequence[Explanation], top: int) -> Table:
    rows = [
        (each.space, side.name, name, effect)
        for each in found
        for side in (each.query, each.item)
        for name, effect in side.strongest()[:top]
    ]
    return Table("Why they match", ("Space", "Of", "Without", "Further apart by"), rows)


def match_record(found: Explanation) -> dict[str, Any]:
    record: dict[str, Any] = {"name": found.space, found.measure: found.value}
    record["distance"] = found.distance if np.isfinite(found.distance) else None
    for key, side in (("query", found.query), ("item", found.item)):
        record[key] = [{"region": name, "effect": effect} for name, effect in side.strongest()]
    if passage := found.passage:
        record["passage"] = {"start": passage.start, "end": passage.end, "page": passage.page}
    return record

"""Brushing a piece in the window and on the stage."""

from dataclasses import replace

import pytest
from driving import click, controls_in_view, drag, drop, export_shown, menu, press, settle, until
from PySide6.QtCore import QPoint, Qt
from talks import bookmarks_of

from shapescope.core import api
from shapescope.core.media.mesh.render.pictures import orbit_camera
from shapescope.core.search.queries.item import ItemQuery
from shapescope.qtapp.model.retrieval import search


@pytest.fixture
def window(window, parts, tmp_path):
    api.save_study(replace(parts, spaces=parts.spaces[:1]), tmp_path / "parts.study")
    drop(window, tmp_path / "parts.study")
    settle(window)
    window.go("retrieve")
    window.bench.selection.ask(ItemQuery("bracket.stl"))
    settle(window)
    return window


def brush_a_corner(viewer):
    """Drag from just inside the corner that is nearest to the viewer."""
    mesh, area = viewer.panels[0].marked, viewer.areas()[0]
    seen = mesh.vertices @ orbit_camera(viewer.azimuth, viewer.elevation).T
    x, y = seen[seen[:, 2].argmax(), :2] * viewer.zoom * min(area.width(), area.height()) / 2
    around = [area.center() + QPoint(x + i, j - y) for i in (-4, 4) for j in (-4, 4)]
    start = next(point for point in around if viewer.shows_mesh_at(point.toPointF()))
    drag(viewer, start, (start + area.center()) / 2)


def stop_the_index_after_two_strokes(window, monkeypatch):
    """The strokes do not start it again."""
    starts = []

    def endless(study, progress):
        starts.append(study)
        progress.stop.wait(60)
        progress.check()

    monkeypatch.setattr(search, "piece_index", endless)
    monkeypatch.setattr(search, "has_piece_index", lambda study: False)
    viewer, cause = window.inspector.viewer, window.retrieve.rows.rows[0].cause
    click(window.inspector.pieces.offer)
    until(lambda: hasattr(viewer.panels[0], "marked") and not window.bench.tasks.running("frames"))
    for _ in range(2):
        brush_a_corner(viewer)
        until(lambda: not window.inspector.pieces.is_busy and "being indexed" in cause.text())
    assert len(starts) == 1 and window.bench.tasks.shown
    window.bench.tasks.stop()
    settle(window)
    assert "not finished" in cause.text()


def test_a_brushed_piece_finds_its_part_and_is_kept_for_a_talk(window, user, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        stop_the_index_after_two_strokes(window, patch)
    tools, row = window.inspector.pieces, window.retrieve.rows.rows[0]
    brush_a_corner(window.inspector.viewer)
    settle(window)
    piece, own = window.bench.selection.query, window.bench.study.collection.row("bracket.stl")
    assert piece.kind == "piece" and piece.origin == "bracket.stl"
    assert (
        row.strip.cards.piece.matches[own].is_exact
        and "This piece was found in" in row.title.text()
    )
    assert controls_in_view(window) <= 20 and not window.retrieve.every.isVisible()
    export_shown(window, user, "", tmp_path / "matches.png")
    menu(window, "Add to the Talk")
    menu(window, "Save")
    settle(window)
    assert bookmarks_of(api.open_study(tmp_path / "parts.study")) == (piece,)
    click(tools.clear)
    settle(window)
    assert window.bench.selection.query == ItemQuery("bracket.stl")
    window.talks.present(here=True)
    settle(window)
    press(window, Qt.Key.Key_F)
    settle(window)
    brush_a_corner(window.stage.results.piece_panel.viewer)
    settle(window)
    assert own in window.stage.results.grids[0].portraits and window.search.is_piece
    press(window, Qt.Key.Key_F)
    settle(window)
    assert window.stage.results.query_panel.isVisible() and not window.search.is_piece
    assert not window.failures

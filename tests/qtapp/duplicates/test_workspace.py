"""The duplicates, the switch that counts them once, what changed, and real size."""

import numpy as np
import pytest
from driving import choose, click, drop, menu, pixels, press, settle, shown_rows
from media_samples import photo
from parts import as_mesh, fan
from PySide6.QtCore import Qt

from shapescope.core import api
from shapescope.qtapp.theme import colour


@pytest.fixture
def shown(window, parts, tmp_path):
    api.save_study(parts, tmp_path / "parts.study")
    drop(window, tmp_path / "parts.study")
    settle(window)
    menu(window, "Duplicates")
    settle(window)
    return window


def key(window, name):
    press(window, Qt.Key[f"Key_{name}"])
    settle(window)


def coloured(viewer):
    """How many pixels are orange, and how many are blue."""
    red, _, blue = pixels(viewer).T
    return np.count_nonzero(red > blue + 60), np.count_nonzero(blue > red + 60)


def test_groups_are_decided_by_key_counted_once_and_exported(shown, user, tmp_path):
    view, bench = shown.duplicates, shown.bench

    def listed():
        return [(len(group.rows), group.decision) for group in view.groups.groups]

    def counted():
        return len(bench.analysis.comparison.ranking.rows)

    assert listed() == [(5, "open"), (2, "open")]
    key(shown, "X")
    assert listed() == [(4, "open"), (2, "open"), (2, "rejected")]
    key(shown, "Y")
    key(shown, "N")
    assert listed()[:2] == [(4, "confirmed"), (2, "rejected")]
    click(view.once)
    settle(shown)
    assert counted() == 9 - 3 and shown.filter_bar.state.text() == "6 of 9"
    menu(shown, "Undo")
    settle(shown)
    assert counted() == 9 - 4 and listed()[1] == (2, "open")
    user.paths = [tmp_path / "groups.csv"]
    click(view.export)
    settle(shown)
    assert (tmp_path / "groups.csv").read_text().count("confirmed") == 4
    click(view.once)
    settle(shown)
    assert counted() == 9 and not shown.failures


def test_exact_copies_are_one_item_and_the_place_of_a_change_is_framed(window, tmp_path):
    folder = tmp_path / "photos"
    folder.mkdir()
    for seed in range(6):
        photo(seed).save(folder / f"{seed}.png")
    stamped = photo(0)
    stamped.paste("black", (10, 10, 40, 30))
    for name in ("stamped.png", "stamped-too.png"):
        stamped.save(folder / name)
    api.save_study(api.build(api.Study(), folder).study, tmp_path / "photos.study")
    drop(window, tmp_path / "photos.study")
    settle(window)
    menu(window, "Duplicates")
    settle(window)
    view = window.duplicates
    assert [len(rows) for rows in view.groups.group.members] == [2, 1]
    assert "upper left" in view._pair.text()
    framed = pixels(view.flat)
    key(window, "Left")
    assert view._pair.text().endswith("identical") and not window.failures
    bad = colour("bad").getRgb()[:3]
    assert (framed == bad).all(axis=1).sum() > 50 + (pixels(view.flat) == bad).all(axis=1).sum()


def test_what_changed_is_coloured_and_can_be_cut_open(shown):
    view = shown.duplicates
    solid = coloured(view.viewer)
    click(view.difference.see_through)
    settle(shown)
    assert solid[0] > 20 and coloured(view.viewer)[1] > solid[1] + 50  # the hole's wall
    key(shown, "Right")
    assert "inches" in view.viewer.panels[0].caption and coloured(view.viewer) == (0, 0)
    choose(view.difference.section, "Cut across")
    settle(shown)
    assert min(coloured(view.viewer)) > 40  # both outlines
    assert view.viewer.frames.uses_opengl and not shown.failures


def test_retrieve_keeps_to_a_size_and_knows_a_file_that_it_has(shown, tmp_path):
    collection, card = shown.bench.study.collection, shown.retrieve.card
    click(shown.tabs["retrieve"])
    shown.bench.selection.ask_by(collection.row("bracket"))
    settle(shown)
    assert collection.row("bracket_inch") in shown_rows(shown)
    click(shown.retrieve.more)
    click(card.sized)
    settle(shown)
    assert collection.row("bracket_inch") not in shown_rows(shown) and shown_rows(shown)
    click(shown.inspector.true_scale)
    settle(shown)
    assert shown.inspector.viewer.panels[0].caption.endswith("60×30×25")
    as_mesh(fan(), 9).export(tmp_path / "again.stl")
    drop(shown, tmp_path / "again.stl")
    settle(shown)
    assert shown.retrieve.copies_note.text() == "Already in the collection as fan.stl (same)."
    choose(shown.inspector.mode, "What changed")
    settle(shown)
    assert shown.inspector.viewer.panels[0].caption == "same" and not shown.failures

"""Three whole jobs, done as a new user would."""

import csv
import shutil

import numpy as np
import pytest
from driving import (
    CTRL,
    KEY,
    accept,
    button_called,
    choose,
    click,
    click_tab,
    dialog,
    drop,
    export_data,
    export_shown,
    menu,
    pick_space,
    press,
    settle,
    shown_rows,
    until,
)
from PIL import Image
from PySide6.QtWidgets import QPushButton
from samples import views_of_one_world, write_turned

from shapescope.core import api


def test_tables_to_the_best_space_pruned_and_reported(window, user, tmp_path):
    spaces, labels = views_of_one_world(
        {"a": 1.2, "b": 0.6, "c": 0.05, "d": 0.9, "e": 1.5, "f": 0.7}
    )
    for name, vectors in spaces.items():
        header = ",".join(map(str, range(41)))
        np.savetxt(
            tmp_path / f"{name}.csv",
            np.column_stack([vectors, labels]),
            "%g",
            ",",
            header=header,
            comments="",
        )
    drop(window, *tmp_path.glob("*.csv"))
    choose(dialog(window).form.labels, "The last column")
    click(dialog(window).form.ignore)
    click(dialog(window).for_all)
    settle(window)
    assert "40 (label)" in dialog(window).preview.table.headers
    accept(window)
    assert window.job_bar.summary.text() == "300 items, no labels"
    assert (
        window.compare.verdict.headline.text() == "Too close to call for finding like items: c, b."
    )
    click_tab(window.compare.tabs, "Scores")
    export_shown(window, user, "Table: Scores", tmp_path / "scores.tex")
    assert "Breadth & Consensus" in (tmp_path / "scores.tex").read_text()
    assert window.compare.scores.margin.reason.text().startswith("c comes before b")
    click(window.tabs["prune"])
    click(window.prune.components.suggest)
    settle(window)
    click(window.prune.keep)
    settle(window)
    export_data(window, user, "Ready to index", tmp_path / "small.npz")
    user.paths = [tmp_path / "report.html"]
    press(window, KEY.Key_P, CTRL)
    settle(window)
    accept(window)
    assert np.load(tmp_path / "small.npz")["vectors"].shape == (300, 10)
    assert "faiss.Index" in (tmp_path / "small.npz.recipe.json").read_text()
    assert "c-pruned" in (tmp_path / "report.html").read_text() and not window.failures


@pytest.mark.slow
def test_the_papers_figures_and_a_live_demo(opened, user, tmp_path):
    for what in ("U-Matrices", "Uniformity against First Tier", "Component Planes"):
        export_shown(opened, user, f"All Spaces: {what}", tmp_path / f"{what}.png")
    click(opened.tabs["learn"])
    pick_space(opened, "sprh")
    click_tab(opened.learn.tabs, "Experiment")
    click(opened.learn.sweep)
    settle(opened)
    export_shown(opened, user, "5 trials", tmp_path / "quality.png")
    export_shown(opened, user, "total time", tmp_path / "time.png")
    assert [Image.open(path).width >= 1500 for path in tmp_path.glob("*.png")] == [True] * 5

    press(opened, KEY.Key_F5)
    settle(opened)
    grid = opened.stage.results.grids[0]
    assert opened.isFullScreen() and grid.font().pixelSize() > 16
    press(opened, KEY.Key_R)
    settle(opened)
    first = list(grid.rows)
    for key in (KEY.Key_Right, KEY.Key_Right, KEY.Key_G):
        press(opened, key)
    settle(opened)
    assert grid.rows[0] == first[2]
    press(opened, KEY.Key_B)
    press(opened, KEY.Key_Escape)
    settle(opened)
    assert shown_rows(opened)[0] == first[0] and not opened.bench.selection.query.bad
    assert opened.talks.offer.isVisible()
    press(opened, KEY.Key_V)
    settle(opened)
    assert opened.inspector.viewer.panels[0].colour_bar
    press(opened, KEY.Key_V)
    settle(opened)
    assert len(opened.inspector.viewer.panels) == 9
    export_data(opened, user, "Query results", tmp_path / "results.csv")
    with (tmp_path / "results.csv").open() as file:
        assert next(csv.DictReader(file))["Id"] == opened.bench.study.collection.ids[first[0]]
    assert not opened.isFullScreen() and not opened.failures


@pytest.mark.slow
def test_another_revision_is_found_after_quitting_and_moving_the_folders(
    new_window, meshes, user, tmp_path
):
    for revision in ("old", "new"):
        (tmp_path / "parts" / revision).mkdir(parents=True)
        for seed, path in enumerate(sorted(meshes.glob("*/*-01.ply"))):
            write_turned(
                path,
                tmp_path / f"parts/{revision}/{path.parent.name}-holder.stl",
                seed + ord(revision[0]),
            )
    shutil.copy(tmp_path / "parts/old/teapot-holder.stl", tmp_path / "mine.stl")

    def found(window):
        drop(window, tmp_path / "mine.stl")
        settle(window)
        return [window.bench.study.collection.ids[row] for row in shown_rows(window)[:2]]

    window = new_window()
    drop(window, tmp_path / "parts")
    settle(window)
    assert window.job_bar.summary.text() == "40 items, no labels"
    assert found(window) == ["old/teapot-holder.stl", "new/teapot-holder.stl"]
    menu(window, "Dark")
    user.paths, user.answers = [tmp_path / "parts.study"], ["Save"]
    press(window, KEY.Key_Q, CTRL)
    until(window.isHidden)

    moved = (tmp_path / "parts").rename(tmp_path / "archive")
    window = new_window()
    click(
        next(
            b for b in window.welcome.findChildren(QPushButton) if b.text().endswith("parts.study")
        )
    )
    settle(window)
    user.paths = [moved]
    click(button_called(window, "Relink…"))
    settle(window)
    assert found(window) == ["old/teapot-holder.stl", "new/teapot-holder.stl"]
    assert len(window.inspector.viewer.panels) == 2 and window.theme == "Dark"
    press(window, KEY.Key_S, CTRL)
    settle(window)
    assert (
        api.open_study(tmp_path / "parts.study").collection.folder == moved and not window.failures
    )

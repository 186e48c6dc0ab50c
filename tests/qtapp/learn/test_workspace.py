import numpy as np
import pytest
from driving import (
    choose,
    click,
    click_tab,
    controls_in_view,
    drop,
    figure_entries,
    menu,
    pick_space,
    settle,
)
from PySide6.QtCore import QPointF
from samples import clusters, study_of

from shapescope.core import api


def learn(window, space):
    click(window.tabs["learn"])
    pick_space(window, space)
    click(window.learn.learn)
    settle(window)


def test_a_learned_space_is_shown_beside_its_parent(opened):
    opened.resize(1280, 640)
    learn(opened, "sprh")
    view, ranking = opened.learn.result, opened.bench.analysis.ranking
    assert [(title.name, title.figure) for title in view.titles] == [
        (name, ranking.figure(ranking.scores[name][0])) for name in ("sprh", "sprh-learned")
    ]
    assert opened.learn.headline.text().startswith("Learning ")
    assert opened.learn.form.stages.text().count(" s\n") == 4
    assert opened.bench.selection.space == "sprh-learned" and controls_in_view(opened) <= 15
    assert opened.height() == 640 and view.results.strips
    assert "Export Figure: Before and after…" in figure_entries(opened)

    after = view.maps["U-matrix"][1]
    cell = after.trained.som.cells[0]
    click(after, after.to_pixels.map(QPointF(*after.trained.som.grid.positions[cell])).toPoint())
    assert np.array_equal(opened.bench.selection.rows, after.trained.rows_in([cell]))

    click(opened.learn.settings)
    choose(opened.learn.form.embedding, "PCA")
    opened.learn.form.close()
    click(opened.learn.learn)
    settle(opened)
    again = opened.bench.study.space("sprh-learned-2")
    assert again.parents == ("sprh",) and again.recipe.settings.embedding == "pca"
    assert view.titles[1].name == again.name and not opened.failures


@pytest.mark.slow
def test_the_study_keeps_an_experiment_which_can_be_undone(window, tmp_path):
    api.save_study(study_of({"raw": clusters()[0]}), tmp_path / "s.study")
    drop(window, tmp_path / "s.study")
    settle(window)
    learn(window, "raw")
    assert window.learn.headline.text().startswith("Learning replaces")
    click_tab(window.learn.tabs, "Experiment")
    click(window.learn.sweep)
    settle(window)
    assert "5 trials" in window.learn.line.text() and window.learn.experiment.runs.isVisible()
    menu(window, "Save")
    settle(window)
    assert [each.space for each in api.open_study(tmp_path / "s.study").experiments] == ["raw"]
    menu(window, "Undo")
    settle(window)
    assert window.learn.headline.text().endswith("?") and not window.bench.study.experiments

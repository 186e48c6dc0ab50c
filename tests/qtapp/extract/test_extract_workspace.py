import pytest
from driving import (
    KEY,
    click,
    click_chart,
    controls_in_view,
    drop,
    menu,
    pause,
    pick_space,
    press,
    settle,
    until,
)
from own_extractors import HEIGHTS, LINE_OF_VALUES, failing_on, has_run, write_plugin

from shapescope.core import api
from shapescope.core.build.engineering import own_extractors
from shapescope.core.media import plugins
from shapescope.qtapp.extract import workspace

MUG = "mug/mug-01.ply"


@pytest.fixture
def plugin(tmp_path, monkeypatch):
    monkeypatch.setattr(plugins, "_plugins", {})
    monkeypatch.setattr(workspace, "open_in_editor", lambda path: None)
    return tmp_path / "slices.py"


def test_one_click_tries_a_range_and_lists_it_under_its_descriptor(opened):
    view = opened.extract
    click(opened.tabs["extract"])
    pick_space(opened, "d2")
    assert view.values.text() == "8 16 32 128 256" and list(view.gallery.pictures) == ["d2"]
    view.values.setText("2, 16")
    click(view.try_values)
    settle(opened)
    assert list(view.gallery.pictures) == ["d2:bins=2", "d2:bins=16", "d2"]
    assert all(each.canvas.chart for each in view.gallery.pictures.values())
    assert view.headline.text() == "No value of “bins” is clearly better than the default."
    assert opened.spaces.items["d2:bins=2"].parent() is opened.spaces.items["d2"]
    assert controls_in_view(opened) <= 20
    click_chart(view.by_setting, 0, opened.bench.analysis.ranking.scores["d2:bins=2"][0])
    assert opened.bench.selection.space == "d2:bins=2"
    view.values.setText("99999")
    view.values.setFocus()
    press(opened, KEY.Key_Return)
    settle(opened)
    assert "from 2 to 4,096" in opened.failures.pop()


def test_each_save_is_scored_and_an_error_loses_nothing(opened, user, plugin, meshes, monkeypatch):
    monkeypatch.setattr(own_extractors, "SAMPLE", 30)
    view, bench, headlines = opened.extract, opened.bench, []
    view.live.changed.connect(lambda: headlines.append(view.headline.text()))
    user.paths.append(plugin)
    menu(opened, "New Extractor…")
    until(lambda: "slices" in bench.study.names)
    write_plugin(plugin, HEIGHTS)
    until(lambda: "slices-v1" in bench.study.names)
    settle(opened)
    assert any("On a sample of 30 items" in each and "last version" in each for each in headlines)
    assert view.headline.text().startswith("slices scores") and view.gallery.sample.isHidden()
    assert list(view.gallery.pictures) == ["slices", "slices-v1"]

    before = bench.document.study
    write_plugin(plugin, failing_on(api.read_mesh(meshes / MUG)))
    until(lambda: view.live.error)
    assert view.headline.text() == f"Line {LINE_OF_VALUES} of slices.py failed on {MUG}."
    assert "int('x')" in view.code.text.extraSelections()[0].cursor.selectedText()
    assert bench.document.study is before

    write_plugin(plugin)
    until(lambda: "slices-v2" in bench.study.names)
    settle(opened)
    click(view.drop)
    assert [name for name in bench.study.names if "slices" in name] == ["slices"]
    assert not opened.failures


def test_someone_else_s_file_runs_only_after_agreement(window, user, built, plugin, tmp_path):
    api.save_study(api.run_plugin(built, write_plugin(plugin)), tmp_path / "theirs")
    plugins._plugins.clear()
    assert has_run(plugin)
    drop(window, tmp_path / "theirs")
    settle(window)
    click(window.tabs["extract"])
    pick_space(window, "slices")
    write_plugin(plugin, HEIGHTS)
    pause(150)
    click(window.extract.run_file)
    settle(window)
    assert str(plugin) in user.questions[0] and not has_run(plugin)
    user.answers.append("Run It")
    click(window.extract.run_file)
    settle(window)
    assert has_run(plugin) and "slices-v1" in window.bench.study.names
    assert api.allowed_plugins() == [plugin] and window.extract.run_file.isHidden()

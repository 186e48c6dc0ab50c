import numpy as np
import pytest
import trimesh
from driving import (
    choose,
    click,
    click_chart,
    click_tab,
    controls_in_view,
    drop,
    press,
    settle,
    until,
)
from PIL import Image
from PySide6.QtCore import Qt
from samples import clusters, ok, study_of

from shapescope.core import api
from shapescope.core.media import plugins
from shapescope.core.media.mesh.render.pictures import display_pose
from shapescope.core.present.scenes.query_views import query_pose
from shapescope.core.search.queries.changed import change_named, changed_query
from shapescope.core.search.queries.item import ItemQuery
from shapescope.core.search.queries.text import TextQuery
from shapescope.qtapp.retrieve import workspace


@pytest.fixture
def photos(tmp_path):
    """Each has its own tint and its own pattern of light."""
    rng, folder = np.random.default_rng(0), tmp_path / "photos"
    folder.mkdir()
    for number in range(10):
        light = np.kron(rng.uniform(0.3, 1, (4, 4)), np.ones((8, 8)))[..., None]
        Image.fromarray(np.uint8(light * rng.uniform(60, 255, 3))).save(folder / f"{number}.png")
    return folder


def built_from(folder, *descriptors):
    return api.build(api.Study(), folder, descriptors=descriptors, fuse=False).study


def show(window, study, path):
    api.save_study(study, path)
    drop(window, path)
    settle(window)


def test_ticks_rank_the_spaces_and_a_failure_opens_in_retrieve(window, photos, tmp_path):
    show(window, built_from(photos, "colours", "hog"), tmp_path / "s")
    view = window.compare.robustness
    click_tab(window.compare.tabs, "Robustness")
    window.bench.tasks.stop()
    assert view.start.text() == "Go on" and not view.found
    click(view.start)
    settle(window)
    names = [change.name for change in view.found.changes]
    for column in range(1, len(names)):
        click_chart(view.heat, column + 0.5, -0.1)
    assert view.verdict.text().startswith("After these changes (turned), colours finds")
    click_chart(view.heat, 0.5, 1.5)
    settle(window)
    assert view.failures.title.text() == "hog: turned" and controls_in_view(window) <= 20
    examples = view.failures.examples
    click(examples, examples.boxes()[0].center())
    settle(window)
    assert (
        window.view == "retrieve"
        and window.search.query.caption(window.bench.study) == "turned by 90°"
    )
    assert window.retrieve.rows.active == "hog"
    assert window.retrieve.rows.rows[0].hits.text() in [
        f"original at rank {n}" for n in range(2, 11)
    ]
    slider = window.retrieve.slider
    assert slider.kind.currentText() == "Turned" and slider.strength.value() == 180
    assert controls_in_view(window) <= 20 and not window.failures


def test_a_plug_in_waits_for_a_click_and_imports_get_the_changed_items(
    window, photos, tmp_path, monkeypatch, user
):
    calls = []

    def corner(picture):
        calls.append(1)
        return picture.grey(2).ravel()

    monkeypatch.setattr(plugins, "_plugins", {})
    api.register(corner, medium="image")
    study = built_from(photos, "corner")
    lines = [f"{name},{n},{n * n}" for n, name in enumerate(study.collection.ids)]
    (tmp_path / "mine.csv").write_text("\n".join(["id,a,b", *lines]))
    api.save_study(study, tmp_path / "s")
    ok("import", tmp_path / "s", tmp_path / "mine.csv")
    drop(window, tmp_path / "s")
    settle(window)
    view, before = window.compare.robustness, len(calls)
    click_tab(window.compare.tabs, "Robustness")
    settle(window)
    assert len(calls) == before and "It runs corner" in view.message.text()
    click(view.start)
    settle(window)
    assert "corner" in view.found.hits and "mine" in view.notes.text()
    user.paths.append(tmp_path)
    click(view.export)
    settle(window)
    assert (tmp_path / "changed-items" / "answers.csv").exists() and not window.failures


def test_vectors_alone_are_offered_no_changes(window, tmp_path):
    show(window, study_of({"s": clusters(12)[0]}), tmp_path / "s")
    window.go("retrieve")
    settle(window)
    assert not window.compare.tabs.isTabVisible(4) and not window.retrieve.slider.kind.isVisible()


def test_a_drag_is_one_step_of_the_history_and_few_searches(window, photos, tmp_path, monkeypatch):
    show(window, built_from(photos, "colours"), tmp_path / "s")
    window.go("retrieve")
    settle(window)
    selection, slider, asked = window.bench.selection, window.retrieve.slider, []
    original = selection.query
    monkeypatch.setattr(workspace, "copies_of", lambda *_: asked.extend(["copies"] * 9))
    selection.query_changed.connect(lambda: asked.append(selection.query))
    choose(slider.kind, "Turned")
    for step in range(181, 301):
        slider.strength.setValue(step)
    until(lambda: window.search.query.caption(window.bench.study) == "turned by 150°")
    settle(window)
    assert len(asked) == 2 and window.retrieve.rows.rows[0].strip.cards.grade(0) == "original"
    selection.step(-1)
    assert selection.query == original and slider.strength.value() == 0
    selection.step(1)
    assert slider.strength.value() == 300 and not selection.can_step(1)
    window.talks.present()
    settle(window)
    press(window, Qt.Key.Key_Comma)
    until(lambda: window.search.query.caption(window.bench.study) == "turned by 132°")
    assert "original at rank" in window.stage.results.titles[0].text()
    press(window, Qt.Key.Key_X)
    until(lambda: window.search.query.caption(window.bench.study) == "mirrored")
    press(window, Qt.Key.Key_Comma)
    until(lambda: window.search.query == original)
    assert not selection.can_step(-1) and not window.failures


def test_a_typed_text_is_changed_from_what_was_typed(window, tmp_path):
    (folder := tmp_path / "texts").mkdir()
    for number, text in enumerate(["red apples grow", "green pears grow", "red boats sail"]):
        (folder / f"{number}.txt").write_text(text)
    show(window, built_from(folder, "words"), tmp_path / "s")
    window.go("retrieve")
    typed, changes = TextQuery("green apples grow slowly here"), window.search.changes
    window.bench.selection.ask(typed)
    for title in ("Mistyped", "Words dropped"):
        choose(window.retrieve.slider.kind, title)
        until(
            lambda title=title: (
                title.split()[-1].lower()
                in window.bench.selection.query.caption(window.bench.study)
            )
        )
    assert set(window.bench.selection.query.text.split()) < set(typed.text.split())
    assert window.retrieve.words.text.text() == typed.text
    changes.choose(None)
    until(lambda: window.bench.selection.query == typed)


def test_a_turned_mesh_looks_turned_by_that_angle(tmp_path):
    for number in range(2):
        trimesh.creation.box([1, 2, 4 + number]).export(tmp_path / f"{number}.ply")
    collection = built_from(tmp_path, "d2").collection
    turn, upright = change_named(collection.medium, "turn"), display_pose(collection.load(0))
    for degrees in (0, 40):
        query = changed_query(collection, ItemQuery(collection.ids[0]), turn, degrees)
        shown = query_pose(query, collection, query.content(collection))
        rotation = np.linalg.lstsq(upright, shown, rcond=None)[0]
        assert np.trace(rotation) == pytest.approx(1 + 2 * np.cos(np.radians(degrees)), abs=1e-3)


def test_the_command_draws_the_heat_map(photos, tmp_path):
    api.save_study(built_from(photos, "colours"), tmp_path / "s")
    ok("robustness", tmp_path / "s", "--changes", "turn,grey", "--figure", tmp_path / "map.svg")
    drawn = (tmp_path / "map.svg").read_text()
    assert all(word in drawn for word in ("colours", "Turned", "Grey", "100%", "Ignores turns"))

import threading
from dataclasses import replace

import pytest
import toy_query
from driving import (
    KEY,
    click,
    click_tab,
    drag,
    drop,
    menu,
    pick_space,
    press,
    result_row,
    settle,
    shown_rows,
    until,
)
from listening import with_text_encoder
from media_samples import text_rows, write_rows
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest
from talks import steps

from shapescope.core import api
from shapescope.core.build.demo import write_demo
from shapescope.core.media.mesh.demo import synthetic
from shapescope.core.search.answering import answer
from shapescope.qtapp.shell.actions import files


@pytest.fixture
def listening(window, built, tmp_path, monkeypatch):
    api.save_study(with_text_encoder(built, monkeypatch), tmp_path / "s")
    drop(window, tmp_path / "s")
    settle(window)
    click(window.tabs["retrieve"])
    settle(window)
    return window


def labels(window, rows):
    return [window.bench.study.collection.label(row) for row in rows]


def keys(window, *pressed):
    for key in pressed:
        press(window, key)
        settle(window)


def test_words_are_typed_refined_and_joined_to_an_example(listening):
    box, search = listening.retrieve.words, listening.search
    click(box.text)
    QTest.keyClicks(box.text, "rocket")
    keys(listening, KEY.Key_Return)
    assert labels(listening, shown_rows(listening)[:3]) == ["rocket"] * 3
    assert list(search.answers) == ["fused", "multiview"]
    listening.retrieve.rows.focus()
    keys(listening, KEY.Key_G)
    assert len(search.answers) == 6
    listening.bench.selection.ask_by(listening.bench.study.collection.row("mug-01"))
    box.text.setText("odd")
    click(listening.retrieve.more)
    click(box.qualifying)
    settle(listening)
    assert listening.retrieve.card.name.text() == "mug-01, but “odd”"
    assert listening.bench.study.collection.name(shown_rows(listening, "multiview")[0]) == "mug-02"
    assert not listening.failures


def test_without_a_network_the_box_searches_names(opened):
    click(opened.tabs["retrieve"])
    assert "a name" in opened.retrieve.words.text.placeholderText()
    click(opened.retrieve.words.text)
    QTest.keyClicks(opened.retrieve.words.text, "gear")
    keys(opened, KEY.Key_Return)
    assert labels(opened, shown_rows(opened)) == ["gear"] * 3


def test_one_space_fills_the_results_area(opened):
    click(opened.tabs["retrieve"])
    pick_space(opened, "d2")
    menu(opened, "Show Only This")
    settle(opened)
    rows = opened.retrieve.rows
    assert rows.rows[0].height() > 0.6 * rows.height() and rows.rows[0].strip.lines > 1


def test_cards_glide_and_follow_the_turntable(listening):
    keys(listening, KEY.Key_F5)
    results = listening.stage.results
    grid, table = results.grids[0], results.query_panel.turntable
    assert grid.width() * grid.height() > 0.55 * listening.width() * listening.height()
    start = table.azimuth
    until(lambda: table.azimuth > start + 3)
    before, row = dict(grid.portraits), grid.rows[5]
    drag(table, QPoint(50, 50), QPoint(150, 60))
    settle(listening)
    assert set(before) == set(grid.rows) and grid.portraits[row] != before[row]
    home, place = grid.boxes()[grid.rows[0]], grid.boxes()[row]
    click(grid, place.center().toPoint())
    press(listening, KEY.Key_G)
    until(lambda: grid.rows[0] == row)
    grid.gliding.setCurrentTime(grid.gliding.duration() // 2)
    assert grid.boxes()[row] not in (home, place)
    until(lambda: grid.boxes()[row] == home)


def test_one_key_starts_a_duel_and_others_type_and_show_the_rest(listening):
    keys(listening, KEY.Key_F5, KEY.Key_C, KEY.Key_S)
    stage, hits = listening.stage, [0, 0]
    results = stage.results
    for name in ("mug-01", "car-02"):
        listening.bench.selection.ask_by(listening.bench.study.collection.row(name))
        settle(listening)
    for name in ("aircraft-01", "mug-01", "car-02"):
        for side, space in enumerate(results.names):
            found = api.query(listening.bench.study, name, space=space, top=8)
            hits[side] += sum(each.startswith(name[:-3] + "/") for each, _ in found)
    assert [points.text() for points in results.points] == list(map(str, hits))
    keys(listening, KEY.Key_C, KEY.Key_T)
    QTest.keyClicks(stage.words.text, "gear")
    keys(listening, KEY.Key_Return)
    assert labels(listening, results.grids[0].rows[:3]) == ["gear"] * 3 and stage.words.isHidden()
    keys(listening, KEY.Key_K)
    assert stage.ranking.isVisible() and "multiview" in stage.verdict.text()
    keys(listening, KEY.Key_E)
    assert stage.explorer.shown
    assert listening.job_bar.isHidden() and not listening.failures


def test_a_mark_in_a_duel_moves_no_result(opened):
    keys(opened, KEY.Key_F5, KEY.Key_C)
    results = opened.stage.results
    before = [grid.rows for grid in results.grids]
    keys(opened, *[KEY.Key_Down] * 7, KEY.Key_G)
    assert [grid.rows for grid in results.grids] == before
    assert results.grids[0].caption(7) == ("marked good", "good")
    keys(opened, KEY.Key_C)
    assert results.grids[0].rows[0] == before[0][7]
    keys(opened, KEY.Key_C, KEY.Key_Escape)
    opened.bench.selection.mark(before[0][7], True)
    settle(opened)
    assert opened.search.answers[results.names[0]].rows[0] == before[0][7]


def test_one_key_asks_about_a_file_on_the_stage(opened, meshes, user):
    user.paths = [meshes / "bolt/bolt-01.ply"]
    keys(opened, KEY.Key_F5, KEY.Key_K, KEY.Key_O)
    results = opened.stage.results
    assert results.isVisible() and labels(opened, results.grids[0].rows[:1]) == ["bolt"]


def test_queries_are_added_to_a_talk_in_the_space_that_shows_them(opened):
    click(opened.tabs["retrieve"])
    click(opened.retrieve.more)
    for name, space in (("vase-01", "d2"), ("lamp-02", "fused")):
        opened.bench.selection.ask_by(opened.bench.study.collection.row(name))
        pick_space(opened, space)
        settle(opened)
        click(opened.retrieve.bookmark)
    keys(opened, KEY.Key_F5, KEY.Key_Left)
    results = opened.stage.results
    assert (results.query_panel.name.text(), results.names) == ("vase-01", ["d2"])


def test_the_demo_shows_its_first_maps_before_the_rest_is_made(window, monkeypatch):
    monkeypatch.setattr(synthetic, "CLASSES", synthetic.CLASSES[:2])
    seen = []
    window.bench.analysis.changed.connect(
        lambda: window.bench.analysis.finished and seen.append(len(window.bench.study.spaces))
    )
    click(window.welcome.demo)
    settle(window)
    assert [count for count in seen if count] == [3, 19] and len(
        window.bench.study.collection
    ) == 40
    assert not window.bench.saving.modified and not window.bench.history.past


@pytest.mark.parametrize("is_cancelled", [False, True])
def test_no_verdict_shows_while_the_demo_is_built(window, monkeypatch, is_cancelled):
    def held_back(folder, progress):
        while not gate.wait(0.01):
            progress.check()
        return write_demo(folder, progress)

    gate, analysis, ranked = threading.Event(), window.bench.analysis, set()
    monkeypatch.setattr(synthetic, "CLASSES", synthetic.CLASSES[:2])
    monkeypatch.setattr(files, "write_demo", held_back)
    analysis.changed.connect(lambda: analysis.final and ranked.add(len(analysis.final.costs)))
    click(window.welcome.demo)
    until(lambda: window.bench.edits.queue)
    assert analysis.is_provisional and analysis.comparison.has_all_maps
    assert window.compare.verdict.headline.text() == "Describing the items…"
    assert not (analysis.ranking or window.bench.panels.works)
    click_tab(window.compare.tabs, "Scores")
    scores = window.compare.scores
    assert not (scores.table.isVisible() or scores.margin.reason.text() or ranked)
    if is_cancelled:
        until(window.job_bar.cancel.isVisible)
        click(window.job_bar.cancel)
    gate.set()
    settle(window)
    assert not analysis.is_provisional and scores.table.isVisible()
    assert ranked == {3 if is_cancelled else 19}


def test_the_stage_ticks_known_answers_as_retrieve_does(window, tmp_path):
    rows = [[name, text] for name, _, text in text_rows(4)]
    study = api.build(api.Study(), write_rows(tmp_path / "t.csv", rows, ("id", "text"))).study
    asked = write_rows(tmp_path / "q.csv", [["oven and flour?", "c2"]], ("question", "item"))
    api.save_study(api.queries(study, asked).study, tmp_path / "s")
    drop(window, tmp_path / "s")
    settle(window)
    click(window.tabs["retrieve"])
    QTest.keyClicks(window.retrieve.words.text, "oven and flour?\r")
    settle(window)
    place = shown_rows(window).index(study.collection.row("c2"))
    assert result_row(window).hits.text() == f"answer at rank {place + 1}"
    keys(window, KEY.Key_F5)
    results = window.stage.results
    ticked = [n for n in range(12) if results.grids[0].caption(n) == ("✓ c2", "good")]
    assert ticked == [place] and results.titles[0].text() == f"fused: answer at rank {place + 1}"


def test_a_new_kind_of_query_is_a_step_of_a_talk(window, built, tmp_path):
    between = toy_query.Between(("car/car-01.ply", "mug/mug-01.ply"))
    with toy_query.registered():
        api.save_study(
            replace(
                built,
                talk=steps(
                    between,
                ),
            ),
            tmp_path / "s",
        )
        drop(window, tmp_path / "s")
        settle(window)
    click(window.tabs["retrieve"])
    keys(window, KEY.Key_F5, KEY.Key_Right)
    results = window.stage.results
    assert results.query_panel.name.text() == "Between car-01 and mug-01"
    assert results.grids[0].rows == answer(built, between, built.space("fused"), 12).rows.tolist()
    keys(window, KEY.Key_F5)
    assert shown_rows(window)[:3] == results.grids[0].rows[:3] and not window.failures

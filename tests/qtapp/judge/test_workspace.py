"""Blind judging, and two spaces head to head."""

import pytest
from driving import (
    choose,
    click,
    click_chart,
    click_line,
    drop,
    export_data,
    menu,
    pick_space,
    pixels,
    press,
    settle,
    show_chart,
    shown_rows,
)
from media_samples import WRITERS
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QWidget
from two_meanings import MEANINGS, alike, two_meanings

from shapescope.core import api
from shapescope.core.build.annotations.labelling import relabel
from shapescope.core.evaluation.scoring import score
from shapescope.qtapp.judge.tile import Tile
from shapescope.qtapp.shell.space_row import SHARE
from shapescope.qtapp.widgets.controls import WrappedName


@pytest.fixture
def unsure(window, tmp_path):
    api.save_study(two_meanings(), tmp_path / "s.study")
    drop(window, tmp_path / "s.study")
    settle(window)
    return window


def row_of(question, meaning):
    hits = set(alike(question, meaning))
    return max(range(len(question.choices)), key=lambda n: len(hits & set(question.choices[n])))


@pytest.mark.parametrize("meaning", MEANINGS)
def test_one_click_chooses_a_camp_and_the_verdict_and_fusion_follow(unsure, meaning):
    assert unsure.compare.verdict.headline.text().startswith("What do you mean by alike?")
    before = unsure.bench.study.space("fused").weights[meaning]
    click(unsure.compare.verdict.judge)
    settle(unsure)
    chosen = unsure.judge.choices.rows[row_of(unsure.judge.judging.question, meaning)]
    click(chosen.tiles[1])
    settle(unsure)
    assert unsure.view == "compare" and unsure.bench.analysis.comparison.ranking.best == meaning
    study = unsure.bench.study
    fused, single = (
        score(study, study.space(name), classes=MEANINGS[meaning]).means()["first_tier"]
        for name in ("fused", meaning)
    )
    assert study.space("fused").weights[meaning] > before and fused > 0.95 * single


def test_retrieve_starts_in_a_space_that_beats_the_fusion(window, tmp_path):
    study = api.fuse(two_meanings(MEANINGS["shape"]), weights={"shape": 1, "colour": 2})
    api.save_study(study, tmp_path / "s.study")
    drop(window, tmp_path / "s.study")
    settle(window)
    assert "shape clearly beats fused" in window.compare.verdict.meaning.text()
    assert window.spaces.items["fused"].data(0, SHARE) == "from 2 of 3 spaces"
    scores = show_chart(window, "First tier")
    click(scores.steps)
    settle(window)
    assert {"Whitened", "Re-ranked"} <= set(scores.table.table.headers)
    click(window.tabs["retrieve"])
    settle(window)
    assert window.retrieve.rows.active == "shape"


def shown_tiles(window):
    tiles = [tile for tile in window.judge.findChildren(Tile) if tile.isVisible()]
    assert len(tiles) >= 9
    return tiles


def answer(window, meaning):
    question = window.judge.judging.question
    if question.choices:
        press(window, Qt.Key(Qt.Key.Key_1 + row_of(question, meaning)))
        settle(window)
        return question
    for name in alike(question, meaning):
        number = question.candidates.index(name)
        if number % 2:
            click(window.judge.tiles[number])
        else:
            press(window, Qt.Key(Qt.Key.Key_1 + number))
    press(window, Qt.Key.Key_Return)
    settle(window)
    return question


def test_judging_settles_the_verdict_fits_the_fusion_and_is_saved(unsure, tmp_path, user):
    menu(unsure, "Judge")
    settle(unsure)
    judging = unsure.judge.judging
    skipped = judging.question
    press(unsure, Qt.Key.Key_S)
    settle(unsure)
    first = answer(unsure, "colour")
    assert first.query != skipped.query and len(unsure.bench.study.judgements) == 8
    press(unsure, Qt.Key.Key_Backspace)
    settle(unsure)
    assert judging.question == first and not unsure.bench.study.judgements
    answer(unsure, "colour")
    second = answer(unsure, "colour")
    press(unsure, Qt.Key.Key_Backspace)
    settle(unsure)
    assert (judging.question, judging.marked) == (second, set(alike(second, "colour")))
    press(unsure, Qt.Key.Key_Return)
    settle(unsure)
    for _ in range(6):
        answer(unsure, "colour")
    assert unsure.judge.state.text().startswith("Settled: colour")
    leader = unsure.judge.chances[0]
    assert leader.name.text() == "colour" and leader.bar.value() > 90 and unsure.width() == 1280
    press(unsure, Qt.Key.Key_Escape)
    settle(unsure)
    assert (
        unsure.compare.verdict.headline.text().startswith("Settled")
        and not unsure.compare.verdict.judge.isVisible()
    )
    saved = api.open_study(tmp_path / "s.study")
    assert len(saved.judgements) == 64 and saved.space("fused").weights["colour"] > 0.7
    export_data(unsure, user, "Judgements", tmp_path / "j.csv")
    menu(unsure, "Forget the Judgements")
    settle(unsure)
    assert len((tmp_path / "j.csv").read_text().splitlines()) == 65
    assert unsure.bench.analysis.comparison.ranking.basis == "estimate"
    assert "fitted" not in unsure.bench.study.space("fused").summary and not unsure.failures


@pytest.mark.parametrize("medium", ["mesh", *WRITERS])
def test_a_screen_shows_the_items_and_no_name_or_class(medium, window, saved, tmp_path):
    drop(window, saved if medium == "mesh" else WRITERS[medium](tmp_path / "items"))
    settle(window)
    window.banner.hide()
    menu(window, "Judge")
    settle(window)
    collection = window.bench.study.collection
    shown = [each for each in window.findChildren(QWidget) if each.isVisible()]
    words = [each.toolTip() + each.accessibleName() for each in shown]
    words += [each.text() for each in shown if isinstance(each, QLabel)]
    told = " ".join(words)
    assert [name for name in collection.class_names if name in told.split()] == []
    assert [row for row in range(len(collection)) if collection.name(row) in told] == []
    for tile in shown_tiles(window):
        middle = pixels(tile).reshape(tile.height(), tile.width(), 3)[34:-10, 10:-10]
        assert middle.std(axis=(0, 1)).max() > 5


def test_one_screen_gives_no_chance_and_labels_that_come_later_decide(unsure, tmp_path):
    menu(unsure, "Judge")
    settle(unsure)
    answer(unsure, "colour")
    assert not unsure.judge.chances[0].isVisible() and "after 64" in unsure.judge.state.text()
    press(unsure, Qt.Key.Key_Escape)
    settle(unsure)
    decision = unsure.bench.analysis.comparison.ranking.decision
    assert decision.basis == "judgements" and "chance" not in decision.reason
    lines = [f"{i},c{c}" for i, c in zip(unsure.bench.study.collection.ids, MEANINGS["shape"])]
    (tmp_path / "labels.csv").write_text("\n".join(["id,class", *lines]))
    unsure.bench.edits.run("Labelling", lambda study, _: relabel(study, tmp_path / "labels.csv"))
    settle(unsure)
    ranking = unsure.bench.analysis.comparison.ranking
    assert ranking.basis == "labels" and unsure.compare.verdict.basis.value == "By the labels"


def test_a_screen_shows_long_texts_whole(window, tmp_path):
    (tmp_path / "texts").mkdir()
    for number in range(24):
        words = [f"w{(number % 4) * 20 + place * (number + 1) % 37}" for place in range(150)]
        (tmp_path / "texts" / f"{number}.txt").write_text(" ".join([*words, f"end{number}."]))
    drop(window, tmp_path / "texts")
    settle(window)
    menu(window, "Judge")
    settle(window)
    for tile in shown_tiles(window):
        assert len(tile.face) > 400 and tile.face.endswith(".")


def test_a_name_wraps_between_its_words(qtbot):
    name = WrappedName("pooled_views_of " + "x" * 80)
    qtbot.addWidget(name)
    *words, long = name.breakable(120).replace("\u200b", " ").split()
    assert words == ["pooled_", "views_", "of"] and "…" in long


def test_marks_in_retrieve_are_judgements_until_taken_off(opened):
    click(opened.tabs["retrieve"])
    settle(opened)
    ids, rows = opened.bench.study.collection.ids, shown_rows(opened)
    comparison = opened.bench.analysis.comparison
    for row, key in ((rows[0], Qt.Key.Key_G), (rows[1], Qt.Key.Key_G), (rows[1], Qt.Key.Key_G)):
        click_line(opened.retrieve.rows.rows[0].strip, shown_rows(opened).index(row))
        press(opened, key)
        settle(opened)
    (kept,) = opened.bench.document.study.judgements
    assert (kept.first, kept.second, kept.relation) == (ids[0], ids[rows[0]], "alike")
    assert opened.bench.analysis.comparison is comparison and "unsaved" in opened.windowTitle()
    for left in (2, 1, 0):
        menu(opened, "Undo")
        assert len(opened.bench.study.judgements) == left
    assert "unsaved" not in opened.windowTitle()


def test_a_pair_in_agreement_opens_head_to_head_and_is_kept_in_retrieve(opened):
    show_chart(opened, "Agreement")
    settle(opened)
    click_chart(opened.compare.scores.agreement.matrix, 3.5, 1.5)
    settle(opened)
    names, view = (
        list(opened.bench.analysis.comparison.ranking.estimates),
        opened.compare.head_to_head,
    )
    pair, study = [names[1], names[3]], opened.bench.study
    query = study.collection.ids[api.head_to_head(study, *pair).disputed[0]]
    for name, strip in zip(pair, view.disputes[0].strips):
        found = [study.collection.ids[row] for row in strip.cards.rows]
        assert found == [each for each, _ in api.query(study, query, space=name, top=len(found))]
    assert view.leads.chart and all(each.chart for each in view.maps) and opened.width() == 1280
    click_line(view.disputes[0].query, 0, twice=True)
    settle(opened)
    assert opened.view == "retrieve" and [row.name for row in opened.retrieve.rows.rows[:2]] == pair


def test_any_two_spaces_and_any_class_open_head_to_head(window, tmp_path):
    api.save_study(two_meanings(MEANINGS["shape"]), tmp_path / "s.study")
    drop(window, tmp_path / "s.study")
    settle(window)
    view, tree = window.compare.head_to_head, window.spaces.tree
    pick_space(window, "noise")
    at = tree.visualItemRect(window.spaces.items["colour"]).center()
    click(tree.viewport(), at, Qt.KeyboardModifier.ControlModifier)
    settle(window)
    assert view.isVisible() and view.summary.text().startswith("noise and colour")
    choose(view.second, "shape")
    settle(window)
    assert "shape 10" in view.summary.text()
    show_chart(window, "Classes")
    settle(window)
    heat = window.compare.scores.classes.found
    click_chart(window.compare.scores.classes.heat, 4.5, heat.spaces.index("colour") + 0.5)
    settle(window)
    assert window.bench.selection.pair == ("colour", "shape")
    labels = {window.bench.study.collection.label(d.query.cards.rows[0]) for d in view.disputes}
    assert labels == {heat.classes[4]} and not window.failures

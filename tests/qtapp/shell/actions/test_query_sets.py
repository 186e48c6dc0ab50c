"""Query sets in the window: adding them, and comparing, judging and retrieving for them."""

import threading

import numpy as np
import pytest
from driving import (
    accept,
    choose,
    click,
    click_line,
    click_tab,
    dialog,
    drop,
    export_data,
    menu,
    press,
    result_row,
    settle,
    until,
)
from media_samples import drawing, text_rows, write_images, write_rows
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from shapescope.core import api
from shapescope.core.build.building import build
from shapescope.core.model.study import Study
from shapescope.core.search.encoding import vectors_key

QUESTIONS = {name: " ".join(text.split()[1:4]) + f" {name}?" for name, _, text in text_rows(4)}


def open_built(window, source, descriptors):
    path = source.parent / "s.study"
    api.save_study(build(Study(), source, descriptors=descriptors, jobs=1).study, path)
    drop(window, path)
    settle(window)
    return window


@pytest.fixture
def texts(window, tmp_path):
    rows = [[name, text] for name, _, text in text_rows()]
    table = write_rows(tmp_path / "items.csv", rows, ("id", "text"))
    return open_built(window, table, ["bm25", "words"])


def drop_questions(window, tmp_path):
    rows = [[f"q-{name}", text] for name, text in QUESTIONS.items()]
    drop(window, write_rows(tmp_path / "questions.csv", rows, ("id", "text")))
    settle(window)


def test_questions_and_answers_decide_the_verdict_and_are_exported(texts, tmp_path, user):
    compare = texts.compare
    assert not compare.verdict.basis.isVisible() and compare.verdict.type_questions.isVisible()
    drop_questions(texts, tmp_path)
    assert "these 12 questions" in compare.verdict.headline.text()
    assert texts.bench.analysis.ranking.measure == "Forecast"
    rows = [[f"q-{name}", name] for name in list(QUESTIONS)[1:]] + [["q-c1", "ghost"]]
    drop(texts, write_rows(tmp_path / "answers.csv", rows, ("question", "item")))
    settle(texts)
    assert "ghost" in texts.banner.text.text() and "q-c0" in texts.banner.text.text()
    click_tab(compare.tabs, "Scores")
    assert {"MRR", "Raw vectors", "Query ms"} <= set(compare.scores.table.table.headers)
    click_tab(compare.tabs, "Head to head")
    settle(texts)
    pair = compare.head_to_head
    click_line(pair.won, 0)
    settle(texts)
    name = pair.found.leads[0].group.removeprefix("q-")
    assert pair.disputes[0].title.text() == QUESTIONS[name]
    assert pair.disputes[0].strips[0].cards.answer.known == {texts.bench.study.collection.row(name)}
    export_data(texts, user, "TREC run", tmp_path / "out.run")
    menu(texts, "Tune fused to the Answers")
    settle(texts)
    assert (tmp_path / "out.run").read_text().startswith("q-c0 Q0 ")
    assert "tuned" in texts.job_bar.note.text()
    choose(compare.verdict.basis, "Like items")
    settle(texts)
    assert "like items" in compare.verdict.headline.text() and not pair.found.asked
    menu(texts, "Remove a Set")
    assert not compare.verdict.basis.isVisible()
    menu(texts, "Undo")
    assert compare.verdict.basis.isVisible() and not texts.failures


def test_marks_made_during_a_build_are_kept_with_its_vectors(texts, tmp_path):
    drop_questions(texts, tmp_path)
    bench, gate, runs = texts.bench, threading.Event(), []

    def work(study, progress):
        runs.append(gate.wait(60))
        return build(study, tmp_path / "items.csv", descriptors=["characters"], jobs=1)

    bench.edits.run("Building", work)
    menu(texts, "Judge")
    judging = texts.judge.judging
    until(lambda: judging.question)
    question = judging.question
    assert texts.judge.query.face == question.text and "answer" in texts.judge.asking.text()
    click(texts.judge.tiles[1])
    press(texts, Qt.Key.Key_Return)
    gate.set()
    settle(texts)
    asked = bench.study.query_set("questions")
    assert asked.answers[question.query][question.candidates[1]] == 1 and runs == [True]
    assert vectors_key(bench.study.space("characters")) in asked.vectors
    assert not bench.study.judgements and not texts.failures


def test_a_typed_question_is_kept_with_its_marks(texts):
    click(texts.compare.verdict.type_questions)
    dialog(texts).box.setPlainText("oven and flour\n\nzzz\n")
    accept(texts)
    assert "these 2 questions" in texts.compare.verdict.headline.text()
    click(texts.tabs["retrieve"])
    settle(texts)
    click(texts.retrieve.more)
    click(texts.retrieve.forward)
    settle(texts)
    row = result_row(texts, "bm25")
    assert row.cause.isVisible() and "these words" in row.cause.text()
    box, marked = texts.retrieve.words.text, []
    for line in (0, 1):  # asking again must not lose the earlier mark
        box.selectAll()
        QTest.keyClicks(box, "anchor\r")
        settle(texts)
        marked.append(int(row.strip.cards.rows[line]))
        click_line(row.strip, line)
        QTest.keyClick(row.strip, Qt.Key.Key_G)
        settle(texts)
        assert line or "kept" in texts.job_bar.note.text()
    assert row.strip.cards.answer.known == set(marked)
    menu(texts, "Undo")
    menu(texts, "Undo")
    assert len(texts.bench.study.query_set("typed")) == 2 and not texts.failures


def test_outside_pictures_are_judged_and_saved(window, tmp_path):
    open_built(window, write_images(tmp_path / "photos", 4), ["hog", "colours"])
    (tmp_path / "queries").mkdir()
    for seed in range(3):
        drawing("disc", 900 + seed).save(tmp_path / "queries" / f"{seed}.png")
    drop(window, tmp_path / "queries")
    settle(window)
    menu(window, "Save")
    settle(window)
    fused = window.bench.study.space("fused")
    menu(window, "Judge")
    settle(window)
    assert not window.judge.query.face.isNull()
    for key in ("1", "Return", "Backspace", "Return", "Escape"):
        press(window, Qt.Key[f"Key_{key}"])
        settle(window)
    (marks,) = api.open_study(tmp_path / "s.study").query_set("queries").answers.values()
    assert sum(marks.values()) == 1 and window.bench.study.space("fused") is fused


def test_dropped_vectors_are_asked_for_their_space(window, tmp_path, user):
    rng = np.random.default_rng(0)
    for name, count in (("a", 30), ("b", 30), ("queries", 10)):
        np.save(tmp_path / f"{name}.npy", rng.normal(size=(count, 4)))
    drop(window, tmp_path / "a.npy", tmp_path / "b.npy")
    settle(window)
    accept(window)
    for user.answers in (["Vectors for b"], ["Vectors for a", "queries"]):
        drop(window, tmp_path / "queries.npy")
        until(lambda: not user.answers)
        settle(window)
    assert set(window.bench.questions.asked.vectors) == {"a", "b"} and not window.failures


def test_an_unclear_column_of_questions_is_asked_for(texts, tmp_path, user):
    rows = [("It is fired on Thursdays.", "when is it fired"), ("They go free.", "can dogs go")]
    user.answers = ["Frage"]
    drop(texts, write_rows(tmp_path / "questions.csv", rows, ("Antwort", "Frage")))
    until(lambda: not user.answers)
    settle(texts)
    asked = texts.bench.questions.asked.queries.values()
    assert [query.text for query in asked] == [question for _, question in rows]

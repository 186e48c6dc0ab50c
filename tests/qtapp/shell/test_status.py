import threading

import pytest
from driving import KEY, choose, click, dialog, pause, press, settle, until
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QPlainTextEdit

from shapescope.core.comparison.comparing import compare_in_steps
from shapescope.core.model.study import Outcome
from shapescope.qtapp.model import analysis
from shapescope.qtapp.shell import status


@pytest.fixture
def gate():
    """Jobs wait for it to be set."""
    event = threading.Event()
    yield event
    event.set()


def start_job(window, gate):
    window.bench.edits.run("Pruning", lambda study, _: gate.wait() and Outcome(study, []))
    until(window.job_bar.cancel.isVisible)


def test_a_note_passes_and_stays_behind_the_link(opened, monkeypatch):
    monkeypatch.setattr(status, "NOTE_MILLISECONDS", 200)
    bar = opened.job_bar
    assert not bar.details.isVisible()
    opened.bench.notes.post(["Wrote a.png."])
    opened.bench.notes.post(["It needs: pip install something"])
    assert "pip install" in bar.note.text()
    until(lambda: not bar.note.text(), 5)
    click(bar.details)
    notes = dialog(opened).findChild(QPlainTextEdit).toPlainText()
    assert notes == "It needs: pip install something\nWrote a.png."


def test_escape_asks_about_the_users_job_but_not_once_it_is_stopping(opened, user, gate):
    start_job(opened, gate)
    user.answers = ["Stop"]
    press(opened, KEY.Key_Escape)
    until(opened.isActiveWindow)
    assert opened.bench.tasks.shown and not opened.bench.edits.queue
    press(opened, KEY.Key_Escape)
    assert user.questions == ["Stop this work? Pruning"]


def test_escape_does_not_ask_about_the_comparison(opened, user, gate, monkeypatch):
    def slowly(*arguments, **options):
        gate.wait()
        return compare_in_steps(*arguments, **options)

    monkeypatch.setattr(analysis, "compare_in_steps", slowly)
    choose(opened.compare.verdict.basis, "Without labels")
    until(opened.job_bar.cancel.isVisible)
    press(opened, KEY.Key_Escape)
    assert not user.questions


def test_the_question_goes_away_when_its_job_ends(opened, user, gate):
    def hesitate():
        questions.append(QApplication.activeModalWidget())
        gate.set()
        QTimer.singleShot(10_000, questions[0], lambda: questions.append(questions[0].reject()))

    questions = []
    user.is_away = True
    start_job(opened, gate)
    QTimer.singleShot(50, hesitate)
    press(opened, KEY.Key_Escape)
    settle(opened)
    assert len(questions) == 1 and questions[0] and opened.bench.history.past


def test_nothing_moves_for_a_job_a_note_or_a_notice(opened, gate):
    bar, clicks, words = opened.job_bar, [], "<b>Many</b> items are copies. " * 30
    before = opened.centralWidget().geometry()
    start_job(opened, gate)
    opened.bench.notes.post([words, "More."])
    bar.set_notice(words, "See them", lambda: clicks.append(1))
    pause(50)
    assert opened.centralWidget().geometry() == before
    assert bar.notice.toolTip().count("copies") == 30 and bar.note.width() > 100
    click(bar.notice_link)
    bar.set_notice("")
    assert clicks == [1] and not bar.notice.isVisible() and not bar.notice_link.isVisible()

"""A folder of long texts in the window: another passage length, and the place that matches."""

from driving import accept, dialog, menu, result_row, settle, until
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from shapescope.core import api


def test_a_question_shows_its_passage_in_a_space_of_another_length(window, tmp_path):
    (tmp_path / "papers").mkdir()
    for name in ("otter", "comet", "violin"):
        lines = [f"Clause {number} holds as before." for number in range(300)]
        lines[200] = f"Here the {name} appears."
        (tmp_path / "papers" / f"{name}.txt").write_text("\n\n".join(lines))
    study = api.build(api.Study(), tmp_path / "papers", descriptors=["bm25", "words"]).study
    api.save_study(study, tmp_path / "papers.study")
    window.files.open_paths([tmp_path / "papers.study"])
    settle(window)
    menu(window, "Descriptors and Networks…")
    sheet = dialog(window)
    assert sheet.items["bm25"].isHidden()
    sheet.length.stepUp()
    sheet.items["bm25"].setCheckState(0, Qt.CheckState.Checked)
    accept(window)
    assert window.bench.study.space("bm25@250").recipe.passage_length == 250
    window.go("retrieve")
    settle(window)
    box = window.retrieve.words.text
    box.clear()
    QTest.keyClicks(box, "Where is a comet?")
    QTest.keyClick(box, Qt.Key.Key_Return)
    settle(window)
    cards = result_row(window).strip.cards
    assert cards.collection.ids[cards.rows[0]] == "comet.txt"
    asked = cards.context
    until(lambda: window.bench.pictures.get(cards.collection, int(cards.rows[0]), 0, asked))
    assert (
        "Here the comet"
        in window.bench.pictures.get(cards.collection, int(cards.rows[0]), 0, asked)[:120]
    )
    pane = window.inspector.flat.panes[1]
    start, end = pane.viewer_item.passage
    assert "comet" in pane.viewer_item.text[start:end]
    assert pane.text.viewport().rect().intersects(pane.text.cursorRect())
    assert pane.text.textCursor().position() == start > 1000

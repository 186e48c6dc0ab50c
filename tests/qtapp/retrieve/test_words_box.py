import pytest
from driving import click, drop, menu, settle
from media_samples import text_rows, write_rows
from PySide6.QtTest import QTest
from samples import clusters, ok

from shapescope.core import api


def numbered_texts(folder):
    rows = [[60 + number, text] for number, (_, _, text) in enumerate(text_rows(4))]
    table = write_rows(folder / "t.csv", rows, ("id", "text"))
    return api.build(api.Study(), table, descriptors=["words"]).study


def numbered_vectors(folder):
    rows = [[60 + number, *vector] for number, vector in enumerate(clusters(24, width=4)[0])]
    table = write_rows(folder / "v.csv", rows, ("id", *"abcd"))
    return api.import_tables(api.Study(), [table]).study


def type_into(window, field, text):
    field.selectAll()
    QTest.keyClicks(field, text)
    settle(window)


@pytest.mark.parametrize("make", [numbered_texts, numbered_vectors])
def test_the_name_on_a_card_finds_its_item(window, tmp_path, make):
    study, path = make(tmp_path), tmp_path / "s"
    assert study.collection.name(1) == "#61" and study.collection.row("#61") == 1
    api.save_study(study, path)
    assert ok("query", path, "#61", "--json") == ok("query", path, "61", "--json")
    drop(window, path)
    settle(window)
    click(window.tabs["retrieve"])
    type_into(window, window.retrieve.words.text, "#61\r")
    assert window.bench.selection.query.row(study.collection) == 1
    menu(window, "Find Item")
    type_into(window, window.inspector.typed, "#62")
    assert window.inspector.cards.cards.rows.tolist() == [2]


def test_another_query_clears_the_last_question_but_not_one_being_typed(window, tmp_path):
    api.save_study(numbered_texts(tmp_path), tmp_path / "s")
    drop(window, tmp_path / "s")
    settle(window)
    click(window.tabs["retrieve"])
    box = window.retrieve.words.text
    for keys, left in (("a question\r", ""), ("#61\r", ""), ("half a quest", "half a quest")):
        type_into(window, box, keys)
        window.retrieve.rows.setFocus()
        window.bench.selection.ask_by(len(keys) % 5 + 2)
        settle(window)
        assert box.text() == left


def test_among_texts_a_bare_number_is_a_question_and_a_shared_name_is_explained(window, tmp_path):
    for number, (_, topic, text) in enumerate(text_rows(4)):
        (folder := tmp_path / "texts" / topic).mkdir(parents=True, exist_ok=True)
        (folder / f"{number % 6}.txt").write_text(text)
    study = api.build(api.Study(), tmp_path / "texts", descriptors=["words"]).study
    api.save_study(study, tmp_path / "s")
    drop(window, tmp_path / "s")
    settle(window)
    click(window.tabs["retrieve"])
    box, selection = window.retrieve.words.text, window.bench.selection
    collection = study.collection
    type_into(window, box, "2\r")
    assert selection.query.text == "2"
    first, second = collection.rows_named("#2")
    type_into(window, box, "#2\r")
    assert selection.query.row(collection) == first
    assert collection.ids[second] in window.job_bar.note.text()
    type_into(window, box, f"{collection.ids[second]}\r")
    assert selection.query.row(collection) == second

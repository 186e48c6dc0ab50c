"""The questions of a test set are asked, and never its answers or its raw lines."""

import json

import pytest
from media_samples import write_rows

from shapescope.core.errors import TableError
from shapescope.core.tables.questions.column_choice import UnclearQuestions
from shapescope.core.tables.questions.reading import read_answers, read_questions

ASKED = ["when is the kiln fired", "can bicycles go on the ferry", "who signs the sheets"]
REPLIES = ["It is fired on Thursdays, at noon.", "They travel free of charge.", "The foreman does."]
FILES = ["kiln.txt", "ferry.txt", "pay roll.txt"]
ANSWERS = {str(n): {name: 1} for n, name in enumerate(FILES)}


def is_item(name):
    return name in (*FILES, "1", "2", "3")


def read(path, content=None, **options):
    if content is not None:
        path.write_text(content if isinstance(content, str) else json.dumps(content), "utf-8")
    return read_questions(path, is_item, **options)


@pytest.fixture(params=[",", ";", "\t", "jsonl"])
def table(request, tmp_path):
    def write(columns):
        rows = list(zip(*columns.values()))
        if request.param != "jsonl":
            return write_rows(tmp_path / "q.csv", rows, list(columns), delimiter=request.param)
        path = tmp_path / "q.jsonl"
        path.write_text("\n".join(json.dumps(dict(zip(columns, row))) for row in rows))
        return path

    return write


@pytest.mark.parametrize(
    ("question", "reply"),
    [
        ("user_input", "reference"),
        ("input", "expected_output"),
        ("question", "answer"),
        ("inputs.question", "outputs.answer"),
        ("prompt", "text"),
        ("wish", "ground_truth"),
        ("Question", "What the handbook says about it"),
    ],
)
def test_the_answers_are_never_asked(question, reply, table):
    found = read(table({reply: REPLIES, question: ASKED}))
    assert (list(found.texts.values()), found.answers) == (ASKED, {})


def test_an_unclear_column_is_asked_for(table):
    path = table({"Frage": ASKED, "Antwort": REPLIES})
    with pytest.raises(UnclearQuestions, match=r"q\.\w+: .* among 'Frage', 'Antwort'"):
        read(path)
    assert list(read(path, column="frage").texts.values()) == ASKED


def test_a_header_in_unknown_words_is_no_question(table):
    found = read(table({"Frage": ASKED, "Datei": FILES}))
    assert (list(found.texts.values()), found.answers) == (ASKED, ANSWERS)


def test_question_marks_tell_the_column(table):
    asked = [f"{each}?" for each in ASKED]
    assert list(read(table({"Antwort": REPLIES, "Frage": asked})).texts.values()) == asked


@pytest.mark.parametrize(
    "columns",
    [
        {"id": "abc", "answer": REPLIES},
        {"id": "abc", "reference": REPLIES},
        {"reference": REPLIES, "where": FILES},
        {"Stichwort": ["kiln", "ferry", "sheets"], "Antwort": REPLIES},
        {"Frage": [f"{each}?" for each in ASKED], "text": REPLIES},
    ],
)
def test_answers_are_not_asked_for_want_of_questions(columns, table):
    with pytest.raises(UnclearQuestions):
        read(table(columns))


def test_two_columns_of_sentences_need_a_choice_without_a_header_too(tmp_path):
    rows = write_rows(tmp_path / "q.tsv", list(zip(ASKED, REPLIES)), None, delimiter="\t")
    (keyed := tmp_path / "q.json").write_text(json.dumps(dict(zip(ASKED, REPLIES))))
    for path in (rows, keyed):
        with pytest.raises(UnclearQuestions, match="'column 0', 'column 1'"):
            read(path)
        assert list(read(path, column="0").texts.values()) == ASKED


def test_the_column_that_names_items_holds_the_answers(table):
    columns = {"question": ASKED, "answer": REPLIES, "page": "123", "negative": FILES[::-1]}
    path = table(columns | {"where": FILES, "level": ["easy"] * 3})
    assert read(path).answers == ANSWERS
    assert list(read_answers(path, is_item).answers.values()) == list(ANSWERS.values())
    assert read(table(columns)).answers == {}


@pytest.mark.parametrize("cell", [str(FILES), json.dumps(FILES), "; ".join(FILES)])
def test_a_cell_may_list_several_answers(cell, table):
    found = read(table({"user_input": ASKED[:1], "reference_context_ids": [cell]}))
    assert found.answers == {"0": dict.fromkeys(FILES, 1)}


def test_members_that_are_keyed_by_the_questions_ids_are_columns(tmp_path):
    value = {
        "corpus": dict(zip(FILES, REPLIES)),
        "queries": dict(zip("abc", ASKED)),
        "qrels": {"a": {"kiln.txt": 2}, "c": {"ferry.txt": 1}},
    }
    found = read(tmp_path / "q.json", value)
    assert (found.texts, found.answers) == (value["queries"], value["qrels"])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "topic",
    [
        "<top>\n<num> Number: 0{n}\n<title> Topic: {q}\n<desc> Description:\n{d}\n</top>\n",
        "<TOP><NUM>{n}</NUM><EN-title>\n{q}\n</EN-title><EN-desc>{d}</EN-desc></TOP>",
        '<topic number="{n}" type="x">\n <query>{q}</query>\n <desc>{d}</desc>\n</topic>\n',
    ],
)
def test_a_topic_is_one_query_under_its_number(topic, encoding, tmp_path):
    topics = [topic.format(n=51, q="R&amp;D\ncosts", d="x < y"), topic.format(n=52, q="b", d="c")]
    start = '<?xml version="1.0"?>\n<topics>\n' if "number=" in topic else ""
    (path := tmp_path / "topics.51-52").write_text(start + "".join(topics), encoding)
    assert read(path).texts == {"51": "R&D costs", "52": "b"}
    assert read(path, column="desc").texts == {"51": "x < y", "52": "c"}


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("q.txt", "Q: one thing\nA: this\n\nQ: another\nA: that\n", "fields of records"),
        ("q.yaml", "- question: a b\n  answer: c\n- question: d\n  answer: e", "fields of records"),
        ("q.qry", ".I 1\n.W\none thing\n.I 2\n.W\nanother\n", "fields of records"),
        ("q.txt", "<DOC>\n<DOCNO>1</DOCNO>\none thing\n</DOC>\n", "tagged records"),
        ("q.json", [{"user_input": [{"content": "hello"}]}] * 2, "a list or a record"),
        ("q.json", {"data": [{"title": "A b", "qas": [{"question": "c"}]}]}, "unclear"),
    ],
)
def test_other_records_are_refused_and_not_asked_by_the_line(name, content, cause, tmp_path):
    with pytest.raises(TableError, match=cause):
        read(tmp_path / name, content)


@pytest.mark.parametrize(
    "lines",
    [
        ["Error: no disk", "Warning: low ink", "Error: no paper", "Warning: hot"],
        ["well, is it", "so, why not", "and, who", "yes, when"],
        ["what does <topic> mean", "is 1,000 much", "why"],
    ],
)
def test_a_list_stays_a_list(lines, tmp_path):
    assert list(read(tmp_path / "q.txt", "\n".join(lines)).texts.values()) == lines


def test_a_markdown_table_is_a_table(tmp_path):
    rows = [("Question", "File"), ("---", ":---:"), *zip(ASKED, FILES)]
    found = read(tmp_path / "q.md", "".join(f"| {a} | {b} |\n" for a, b in rows))
    assert (list(found.texts.values()), found.answers) == (ASKED, ANSWERS)

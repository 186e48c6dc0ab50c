"""Adding queries and answers to a study, and keeping them true through later builds."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
from media_samples import text_rows, write_rows, write_texts
from samples import clusters, ok, run, study_of, write_turned

from shapescope.core import api
from shapescope.core.build.items.sources import offers
from shapescope.core.build.query_sets.adding import looks_like_queries, queries, remove_queries
from shapescope.core.build.query_sets.beir import is_beir
from shapescope.core.errors import ShapescopeError
from shapescope.core.evaluation.answer_measures import score_set
from shapescope.core.search.encoding import encode, vectors_key

ROWS = text_rows()
IDS = ["007", "7", *(row[0] for row in ROWS[2:])]
TEXTS = [row[2] for row in ROWS]
ASKED = {"q1": "Why, and when?", "q2": 'No, the "other" one', "q3": "café; or tea"}


def build(source, study=None):
    return api.build(study or api.Study(), source, descriptors=["lsa", "bm25"])


@pytest.fixture(scope="module")
def texts(tmp_path_factory):
    path = tmp_path_factory.mktemp("texts") / "t.csv"
    return build(write_rows(path, list(zip(IDS, TEXTS)), ("id", "text"))).study


def added(study, source, **options):
    return queries(study, source, **options).study.query_sets[-1]


def written(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode())
    return path


def texts_by_id(asked):
    return {name: query.text for name, query in asked.queries.items()}


@pytest.mark.parametrize("header", ["", "Question\r\n", "\ufeff"])
def test_a_list_is_never_cut_at_its_punctuation(header, texts, tmp_path):
    path = written(tmp_path / "mine.txt", header + "\r\n\r\n".join(ASKED.values()))
    asked = added(texts, path)
    assert (asked.name, texts_by_id(asked)) == ("mine", dict(zip("012", ASKED.values())))


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("header", [None, ("_id", "text"), ("QID", "Query"), ("Nr", "Frage")])
def test_tables_of_questions_keep_their_ids(header, separator, texts, tmp_path):
    rows = [["Our questions", ""], [], *filter(None, [header]), *ASKED.items(), ["", ""]]
    path = write_rows(tmp_path / "q.csv", rows, None, "utf-8-sig", delimiter=separator)
    assert texts_by_id(added(texts, path)) == ASKED


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (",question\n0,shoes\n1,red hats\n", ["shoes", "red hats"]),
        ("shoes\nmessage\nhats\n", ["shoes", "message", "hats"]),
        ("Our list\n\nQuestion\nshoes\n", ["shoes"]),
        ("1990, who?\n2001, what?\nwhat else\n", ["1990, who?", "2001, what?", "what else"]),
    ],
)
def test_no_question_is_taken_for_a_header_or_an_id(content, expected, texts, tmp_path):
    assert (
        list(texts_by_id(added(texts, written(tmp_path / "q.csv", content))).values()) == expected
    )


def test_a_fence_is_no_question_and_vectors_are_no_texts(texts, tmp_path):
    fenced = written(tmp_path / "q.tsv", "```tsv\nq1\tone thing\nq2\tanother\n```\n")
    assert added(texts, fenced).ids == ["q1", "q2"]
    np.save(tmp_path / "v.npy", vectors := clusters()[0][:9])
    np.savetxt(tmp_path / "v.csv", vectors, delimiter=",")
    np.savetxt(tmp_path / "v.txt", vectors)
    for suffix in ("npy", "csv", "txt"):
        with pytest.raises(ShapescopeError, match="seems to hold vectors"):
            queries(texts, tmp_path / f"v.{suffix}")


def test_a_table_gives_its_own_answers_on_several_rows(texts, tmp_path):
    rows = [("first one", "007", 2), ("first one", "7", 1), ("second one", "", "")]
    path = write_rows(tmp_path / "q.csv", rows, ("question", "answer", "grade"))
    study, notes = queries(texts, path)
    assert study.query_set("q").answers == {"0": {"007": 2, "7": 1}}
    assert "lack of an answer: 1 query (1)" in notes[-1]


@pytest.mark.parametrize(
    "content",
    [
        "query-id\tcorpus-id\tscore\nq1\t007\t2\nq1\t7\t-1\nq2\tgone\t1\nq9\t7\t1\n",
        "q1 0 007 2\nq1\t0  7 -1\nq2 Q0 gone 1\nq9 0 7 1\n",
        "Q1;007;2\r\nq1;7;0\r\n\r\nq2;gone;1\r\nq9;7;1\r\n",
        'Grade,Item,Question\n2,007,"why, and when?"\n0,7,q1\n1,gone,q2\n1,7,q9\n',
        "Frage;Treffer;Note\nq1;007;2\nq1;7;0\nq2;gone;1\nq9;7;1\n",
    ],
)
def test_every_form_of_answers_gives_the_same_grades(content, texts, tmp_path):
    path = written(tmp_path / "a.txt", content)
    study, notes = queries(texts, ASKED, answers=path)
    expected = {"q1": {"007": 2, "7": 0}, "q2": {"gone": 1}}
    assert study.query_set("queries").answers == expected
    assert all(named in " ".join(notes) for named in ("(q9)", "(gone)", "(q3)"))
    assert added(queries(texts, ASKED).study, None, answers=path).answers == expected


def test_a_file_of_answers_as_the_source_goes_to_the_named_set(texts, tmp_path):
    study = queries(texts, ASKED, name="mine").study
    asked = added(study, written(tmp_path / "a.tsv", "q1\t007\nq2\t7\n"), name="mine")
    assert (texts_by_id(asked), asked.answers) == (ASKED, {"q1": {"007": 1}, "q2": {"7": 1}})


@pytest.mark.parametrize(
    ("source", "options", "cause"),
    [
        (ASKED, {"name": "None"}, "cannot be called"),
        (ASKED, {"name": "12"}, "cannot be called"),
        (ASKED, {"answers": {"q9": ["7"]}}, "none of its questions"),
        (ASKED, {"answers": {"q1": ["x"]}}, "none of its answers"),
        (ASKED, {"answers": {"q1": {"7": "high"}}}, "the grade 'high'"),
        (["a", "b"], {"answers": {1: ["7"], 2: ["7"]}}, "numbered from 0"),
        ([], {}, "no query"),
        (["a"] * 100_001, {}, "over the limit"),
        (np.ones((2, 3)), {}, "name their space"),
        (np.ones((2, 3)), {"space": "lsa"}, "was not imported"),
    ],
)
def test_mistakes_name_their_cause(source, options, cause, texts):
    with pytest.raises(ShapescopeError, match=cause):
        queries(texts, source, **options)


def test_replacing_a_set_keeps_the_marks_on_unchanged_questions(texts):
    study = queries(texts, ASKED).study
    marked = study.query_sets[0].with_marks("q1", {"7": 1}).with_marks("q2", {"007": 1})
    asked = added(study.with_query_set(marked), ASKED | {"q2": "another"})
    assert (asked.answers, asked.marked) == ({"q1": {"7": 1}}, {"q1"})
    fresh = encode(study, study.space("lsa"), replace(asked, vectors={}))
    assert list(asked.vectors) == [vectors_key(study.space("lsa"))]
    assert np.array_equal(*asked.vectors.values(), fresh)


def test_outside_meshes_with_two_grades_are_scored_without_their_files(built, meshes, tmp_path):
    (folder := tmp_path / "scans").mkdir()
    shutil.copy(meshes / "mug/mug-01.ply", folder / "a.ply")
    write_turned(meshes / "mug/mug-02.ply", folder / "b.off")
    written(folder / "broken.obj", "v 1")
    answers = written(tmp_path / "a.csv", "query,model,grade\na,MUG-01,2\na,mug-02,1\nb,mug-02,2\n")
    study, notes = queries(built, folder, answers=answers)
    asked = study.query_set("scans")
    assert asked.answers["a.ply"] == {"mug/mug-01.ply": 2, "mug/mug-02.ply": 1}
    assert asked.ids == ["a.ply", "b.off"] and any("Skipped broken.obj" in n for n in notes)
    shutil.rmtree(folder)
    assert all(score_set(study, space, asked).values[0, 1] == 1 for space in study.originals)
    with pytest.raises(ShapescopeError, match="holds texts, but the study holds meshes"):
        queries(built, ["a mug"])


def test_an_unavailable_extractor_gives_a_note(texts):
    space = texts.space("lsa")
    study = texts.replacing(replace(space, recipe=replace(space.recipe, extractor="absent")))
    study, notes = queries(study, ["A question that no other test has described"])
    assert not study.query_sets[0].vectors and "no vectors for 'lsa'" in notes[-1]


def test_vectors_of_several_spaces_join_one_set(tmp_path):
    one, two = clusters(width=4)[0], clusters(width=3, seed=1)[0]
    study = study_of({"one": one, "two": two})
    header = ("qid", *study.space("one").components)
    path = write_rows(tmp_path / "v.csv", [(10 + i, *one[i]) for i in range(3)], header)
    study = queries(study, path, space="one").study
    by_id = added(study, {12: two[2], 10: two[0], 11: two[1]}, space="two", name="v")
    by_order = added(study, two[:3], space="two", name="v")
    for asked in (by_id, by_order):
        assert asked.ids == ["10", "11", "12"]
        assert np.allclose(asked.vectors["one"], one[:3]) and np.allclose(
            asked.vectors["two"], two[:3]
        )
    with pytest.raises(ShapescopeError, match="no ids and 2 whole rows"):
        queries(study, two[:2], space="two", name="v")
    renewed = study_of({"one": two, "two": two}, study=study.with_query_set(by_id))
    assert list(renewed.query_set("v").vectors) == ["two"]


def test_answers_follow_renamed_files(tmp_path):
    write_texts(tmp_path / "t")
    study = build(tmp_path / "t").study
    name = study.collection.ids[0]
    written(tmp_path / "asked/in/q.txt", "A question\n")
    study = queries(study, tmp_path / "asked", answers={"q": [name]}).study
    (tmp_path / "t" / name).rename(tmp_path / "t/moved.txt")
    asked = build(tmp_path / "t", study).study.query_set("asked")
    assert texts_by_id(asked) == {"in/q.txt": "A question"}
    assert asked.answers == {"in/q.txt": {"moved.txt": 1}}


def test_answers_do_not_slide_in_a_table_without_ids(tmp_path):
    path = write_rows(tmp_path / "t.csv", [[each] for each in TEXTS], ["text"])
    last = str(len(TEXTS) - 1)
    study = queries(build(path).study, ["a"], answers={0: ["0", "5", last]}).study
    write_rows(path, [[each] for each in [*TEXTS[1:-1], "Quite new.", "Also new."]], ["text"])
    study, notes = build(path, study)
    assert list(study.query_sets[0].answers["0"]) == ["0 (removed)", "4", f"{last} (removed)"]
    assert any("whose items are gone" in note for note in notes)


@pytest.fixture
def beir(tmp_path):
    corpus = [
        {"_id": n, "title": row[1], "text": row[2], "metadata": {}} for n, row in zip(IDS, ROWS)
    ]
    asked = [{"_id": name, "text": text} for name, text in ASKED.items()]
    for name, records in (("corpus", corpus), ("queries", asked)):
        written(tmp_path / f"beir/{name}.jsonl", "\n".join(map(json.dumps, records)))
    for name, line in (("test", "q1\t007\t1"), ("train", "q2\t7\t1")):
        written(tmp_path / f"beir/qrels/{name}.tsv", f"query-id\tcorpus-id\tscore\n{line}\n")
    return tmp_path / "beir"


def test_a_beir_folder_builds_with_its_sets_and_renews_them(beir):
    assert is_beir(beir) and [offer.size for offer in offers(beir)] == [len(IDS)]
    study = build(beir).study
    assert study.collection.ids == IDS and not study.collection.label_sets
    assert study.collection.load(0).text == f"{ROWS[0][1]}\n{ROWS[0][2]}"
    assert [(each.name, each.ids) for each in study.query_sets] == [
        ("train", ["q2"]),
        ("test", ["q1"]),
    ]
    written(beir / "qrels/test.tsv", "q3\t7\t2\n")
    for source in (beir, study.collection.origin):
        asked = build(source, study).study.query_set("test")
        assert asked.answers == {"q3": {"7": 2}} and len(asked.vectors) == 1
    for source in (beir, beir / "qrels", beir / "qrels/test.tsv"):
        assert added(remove_queries(study, "test"), source).answers == {"q3": {"7": 2}}


def test_drops_are_told_by_their_names(beir, texts, tmp_path):
    meant = [beir / "queries.jsonl", beir / "qrels/test.tsv", tmp_path / "My Questions.xlsx"]
    assert all(looks_like_queries(texts, path) for path in meant)
    assert not any(looks_like_queries(texts, path) for path in (beir, tmp_path / "vectors.csv"))
    assert not looks_like_queries(api.Study(), meant[0])


def test_the_command_adds_lists_and_removes(texts, tmp_path):
    api.save_study(texts, home := tmp_path / "t.study")
    ok("queries", home, written(tmp_path / "mine.tsv", "q1\tone thing\nq2\tanother thing\n"))
    ok("queries", home, "--answers", written(tmp_path / "a.txt", "q1 0 007 1\n"))
    assert "Queries 'mine': 2 texts, with 1 answer to 1 of them." in ok("info", home).stdout
    ok("queries", home, "--remove", "mine")
    assert "no query set 'mine'" in run("queries", home, "--remove", "mine").stderr

"""Building from a table's column of texts or images."""

import json
import os

import numpy as np
import pandas
import pytest
from media_samples import sentence, text_rows, write_images, write_rows
from samples import ok, run

from shapescope.core import api
from shapescope.core.reporting.previews import face

AWKWARD = [
    '"Quoted" at the start, with a comma; and a semicolon | and a bar',
    "<b>bold</b> & <script>alert(1)</script> =SUM(A1)",
    "Total",
    "1, 2, 3, 4",
    "N/A",
    "ünïcödé, très bien",
]


def texts_of(study):
    return [study.collection.load(row).text for row in range(len(study.collection))]


@pytest.mark.parametrize("separator", [",", ";", "\t"])
@pytest.mark.parametrize(
    "header", [("id", "class", "text"), ("Text", "Label"), ("sentence",), ("document", "class")]
)
def test_every_text_arrives_as_it_was_written(header, separator, tmp_path):
    texts = [text for *_, text in text_rows()] + [*AWKWARD, "Two lines,\nin one cell"]
    classes = ["a", "b", ""] * 20
    cells = {"id": [f"n{i}" for i in range(60)], "class": classes, "label": classes}
    rows = zip(*(cells.get(name.lower(), texts) for name in header))
    path = write_rows(tmp_path / "t.csv", list(rows), header, delimiter=separator)
    study = api.build(api.Study(), path, descriptors=["lsa"]).study
    assert texts_of(study) == texts
    assert study.collection.class_names == (["a", "b"] if len(header) > 1 else [])


def test_quotes_in_a_plain_tab_separated_file_swallow_nothing(tmp_path):
    texts = ['"Never closed, he said', 'and one more "quote" here', '"Opens" and goes on'] * 2
    lines = [f"n{i}\t{text} {i}" for i, text in enumerate(texts)]
    (tmp_path / "t.tsv").write_text("\n".join(["id\ttext", *lines]))
    study = api.build(api.Study(), tmp_path / "t.tsv").study
    assert texts_of(study) == [line.partition("\t")[2] for line in lines]


def test_sentences_of_equal_length_are_not_cut_at_their_spaces(tmp_path):
    rows = [[f"n{i}", "a", " ".join(["word"] * 20 + [f"{i}"])] for i in range(80)]
    assert api.read_table(write_rows(tmp_path / "t.csv", rows)).ids == [row[0] for row in rows]


@pytest.mark.parametrize("suffix", [".jsonl", ".parquet", ".xlsx"])
def test_other_formats_keep_their_numbers_as_columns(suffix, tmp_path):
    frame = pandas.DataFrame(text_rows(), columns=["id", "class", "body"]).assign(stars=4.5)
    path = tmp_path / f"t{suffix}"
    {
        ".jsonl": lambda: frame.to_json(path, orient="records", lines=True),
        ".parquet": lambda: frame.to_parquet(path),
        ".xlsx": lambda: frame.to_excel(path, index=False),
    }[suffix]()
    study = api.build(api.Study(), path).study
    assert texts_of(study) == list(frame.body) and study.collection.column("stars").value(0) == 4.5


def test_two_columns_of_text_ask_and_the_answer_is_remembered(tmp_path):
    rows = [[name, text, sentence("sailing", i)] for i, (name, _, text) in enumerate(text_rows())]
    table = write_rows(tmp_path / "t.csv", rows, ["id", "asked", "answered"])
    done = run("build", tmp_path / "s", table)
    assert "'asked' and 30 texts in 'answered'" in done.stderr and "--text-column" in done.stderr
    ok("build", tmp_path / "s", table, "--text-column", "Answered")
    assert "30 needed no work" in ok("build", tmp_path / "s", table).stderr
    assert texts_of(api.open_study(tmp_path / "s")) == [row[2] for row in rows]
    assert "one of the inputs" in run("export", tmp_path / "s", "lsa", table).stderr


def test_a_table_is_followed_as_its_rows_change(tmp_path):
    rows, table, study = text_rows(), tmp_path / "t.csv", tmp_path / "s"
    ok("build", study, write_rows(table, rows))
    before = api.open_study(study)
    rows[0][2], rows[1][1], rows[2][2] = "A zeppelin over the harbour", "other", ""
    told = ok(
        "build", study, write_rows(table, [["new", "banking", "An ocelot's loan"], *rows[:-1]])
    )
    assert "Described 2 texts; 27 needed no work" in told.stderr
    assert "Skipped c2: it has no text" in told.stderr and "removed: b9" in told.stderr
    after = api.open_study(study)
    assert after.space("lsa").recipe == before.space("lsa").recipe
    assert after.collection.label(after.collection.row("c1")) == "other"
    table.unlink()  # the study holds its texts and its fit
    for word, name in (("zeppelin", "c0"), ("ocelot", "new")):
        found = ok("query", study, "--text", word, "--space", "words", "--json")["results"]
        assert found[0]["id"] == name


def test_a_fit_is_renewed_for_many_new_texts_unless_a_space_depends_on_it(tmp_path):
    rows, table = text_rows(), tmp_path / "t.csv"
    first = api.prune(api.build(api.Study(), write_rows(table, rows[:20])).study, "lsa", name="p")
    grown, notes = api.build(first, write_rows(table, rows))
    cold = api.build(api.Study(), table).study
    assert "Fitted anew, as so many items are new: words, characters, contexts, bm25." in notes
    assert np.array_equal(grown.space("words").vectors, cold.space("words").vectors)
    assert np.array_equal(grown.space("p").vectors[:20], first.space("p").vectors)


def test_a_damaged_fit_is_made_again(tmp_path):
    study = tmp_path / "s"
    ok("build", study, table := write_rows(tmp_path / "t.csv", text_rows()))
    spaces = {
        each["name"]: each for each in json.loads((study / "study.json").read_text())["spaces"]
    }
    (study / "arrays" / spaces["lsa"]["recipe"]["fit"]["axes"]).unlink()
    assert "lsa" in [each.name for each in api.open_study(study).damaged]
    ok("build", study, table)
    assert not api.open_study(study).damaged


def test_vectors_beside_the_texts_become_a_space(tmp_path):
    frame = pandas.DataFrame(text_rows(), columns=["id", "class", "text"])
    vectors = np.random.default_rng(0).normal(size=(30, 20)).astype(np.float32)
    frame.assign(embedding=list(vectors)).to_parquet(tmp_path / "theirs.parquet")
    study = api.build(api.Study(), tmp_path / "theirs.parquet").study
    study = api.build(study, tmp_path / "theirs.parquet").study
    assert np.array_equal(study.space("theirs").vectors, vectors) and len(study.originals) == 6


@pytest.mark.parametrize("form", ["paths", "only paths", "bytes"])
def test_images_in_a_column_give_the_vectors_of_their_folder(form, tmp_path):
    files = sorted(write_images(tmp_path / "photos").glob("*/*"))
    paths = [os.path.relpath(file, tmp_path) for file in files]
    if form == "bytes":
        images = [{"bytes": file.read_bytes(), "path": None} for file in files]
        pandas.DataFrame({"image": images}).to_parquet(table := tmp_path / "t.parquet")
    elif form == "paths":
        table = write_rows(
            tmp_path / "t.csv", [[f"n{i}", p] for i, p in enumerate(paths)], ["id", "photo"]
        )
    else:
        table = write_rows(tmp_path / "t.csv", [[path] for path in paths], ["file"])
    ok("build", tmp_path / "s", table, "--descriptors", "hog")
    study = api.open_study(tmp_path / "s")
    expected = api.build(api.Study(), tmp_path / "photos", descriptors=["hog"]).study
    assert np.array_equal(study.space("hog").vectors, expected.space("hog").vectors)
    assert api.query(study, files[5])[0][0] == study.collection.ids[5]


def test_texts_stay_text_in_the_report(tmp_path):
    rows = [[name, topic, f"<img src=x> {text}"] for name, topic, text in text_rows()]
    api.write_report(
        api.build(api.Study(), write_rows(tmp_path / "t.csv", rows)).study, tmp_path / "r.html"
    )
    page = (tmp_path / "r.html").read_text()
    assert "&lt;img src=x&gt; The" in page and "<img src=x>" not in page


def test_imported_vectors_are_shown_by_the_texts_beside_them(tmp_path):
    frame = pandas.DataFrame(text_rows(), columns=["id", "class", "said"])
    frame.assign(embedding=list(np.eye(30))).to_parquet(tmp_path / "t.parquet")
    study = api.add_table(api.Study(), api.read_table(tmp_path / "t.parquet")).study
    assert face(study, 4, 64) == frame.said[4]

"""Building from a table's column of texts or images."""

import json
import os

import numpy as np
import pandas
import pytest
from media_samples import sentence, text_rows, write_images, write_rows
from samples import ok, run

from shapescope.core import api
from shapescope.core.algorithms.manifold.learning import Settings
from shapescope.core.present.scenes.previews import face
from shapescope.core.transforms.learn.learning import learn
from shapescope.core.transforms.shrink.shrinking import shrink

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
    rows[0][2], rows[1][1], rows[2][2] = "A zeppelin over the harbour", "other", ""
    told = ok(
        "build", study, write_rows(table, [["new", "banking", "An ocelot's loan"], *rows[:-1]])
    )
    assert "Fitted anew, as the items have changed" in told.stderr
    assert "Skipped c2: it has no text" in told.stderr and "removed: c2, b9" in told.stderr
    after = api.open_study(study)
    assert after.collection.label(after.collection.row("c1")) == "other"
    table.unlink()  # the study holds its texts and its fit
    for word, name in (("zeppelin", "c0"), ("ocelot", "new")):
        found = ok("query", study, "--text", word, "--space", "words", "--json")["results"]
        assert found[0]["id"] == name


def built(table, study=None, descriptors=("lsa",)):
    return api.build(study or api.Study(), table, descriptors=descriptors, jobs=1)


def test_new_texts_renew_the_fit_and_all_that_was_made_from_it(tmp_path):
    def with_children(study):
        study = api.prune(study, "lsa", name="p", keep=6 / study.space("lsa").dimensions)
        study = shrink(study, "p", name="s", budget=4, method="axes", precision="int8").study
        return learn(study, "lsa", name="l", settings=Settings(embedding="pca")).study

    rows, table = text_rows(), tmp_path / "t.csv"
    first = with_children(built(write_rows(table, rows[:28]), None, ["lsa", "words"]).study)
    same, notes = built(table, first)
    assert same.spaces == first.spaces and "out of date" not in " ".join(notes)
    grown, notes = built(write_rows(table, rows), first)
    fresh = with_children(built(table, None, ["lsa", "words"]).study)
    assert any("p, s, l" in note and "out of date" in note for note in notes)
    for space in fresh.spaces:
        assert np.array_equal(grown.space(space.name).vectors, space.vectors)


def test_nothing_that_the_table_has_lost_stays_in_a_saved_file(tmp_path):
    def saved():
        return b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file())

    home, table = tmp_path / "s", tmp_path / "t.csv"
    header = ["id", "class", "text", "note", "owner"]
    rows = [[*row, "", "zzowner"] for row in text_rows()]
    rows[0][1], rows[1][3] = "zzclass", "zznote"
    rows[2][2] = rows[3][2] = "zzword is what these two say"
    ok("build", home, write_rows(table, rows, header))
    study = api.prune(api.judge(api.open_study(home), "c2", "c5"), "words", name="p", keep=1)
    api.save_study(study, home)
    secrets = [
        b"zzowner",
        b"zzclass",
        b"zznote",
        b"zzword",
        study.collection.files["c2"].digest.encode(),
    ]
    assert all(each in saved() for each in secrets)
    rows[0][1] = rows[1][3] = rows[3][2] = ""
    del rows[2]
    ok("build", home, write_rows(table, [row[:4] for row in rows], header[:4]))
    assert not [each for each in secrets if each in saved()]


def test_vectors_beside_the_texts_go_with_their_row_or_column(tmp_path):
    frame = pandas.DataFrame(text_rows(), columns=["id", "class", "text"])
    vectors = np.random.default_rng(0).normal(size=(30, 20)).astype(np.float32)
    frame.assign(embedding=list(vectors)).to_parquet(table := tmp_path / "t.parquet")
    study = built(table).study
    frame.assign(embedding=list(vectors))[1:].to_parquet(table)
    study = built(table, study).study
    assert study.collection.ids == list(frame.id[1:])
    assert np.array_equal(study.space("t").vectors, vectors[1:])
    frame.drop(columns="class").to_parquet(table)
    study = built(table, study).study
    assert "t" not in study.names and study.collection.labels is None


def test_a_label_file_and_an_imported_table_lose_cells_and_columns_too(tmp_path):
    rows, table, labels = text_rows(), tmp_path / "t.csv", tmp_path / "labels.csv"
    write_rows(labels, [[*row[:2], "me"] for row in rows], ["id", "class", "by"])
    study = api.build(api.Study(), write_rows(table, rows), labels=labels, descriptors="lsa").study
    write_rows(labels, [row[:2] for row in rows[1:]], ["id", "class"])
    collection = built(table, study).study.collection
    assert collection.label(0) == "" != collection.label(1) and not collection.find_column("by")

    table.write_text(
        "id,note,owner,x,y\na,one,me,1,.5\nb,two,me,2,.1\nc,six,me,4,.2\nd,ten,me,3,.9\n"
    )
    study = api.add_table(api.Study(), api.read_table(table)).study
    table.write_text("id,note,x,y\na,,1,.5\nb,two,2,.1\nd,ten,3,.9\n")
    (note,) = api.add_table(study, api.read_table(table)).study.collection.columns
    assert note.values.tolist() == ["", "two", "ten"]


def test_equal_texts_without_ids_are_told_apart_by_their_other_cells(tmp_path):
    rows = [[text, "nobody"] for *_, text in text_rows()[:6]]
    rows += [["The very same words", who] for who in ("ann", "bob", "cy")]
    table = write_rows(tmp_path / "t.csv", rows, ["text", "customer"])
    study = api.tag(built(table).study, ["7"], "seen")
    write_rows(table, [*rows[:6], *rows[7:]], ["text", "customer"])
    collection = built(table, study).study.collection
    assert list(collection.column("customer").values[collection.column("seen").values == 1]) == [
        "bob"
    ]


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


@pytest.mark.slow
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

"""Exports go into the faiss index that their recipe names, and give the study's top ten."""

import csv
import json
import shutil

import faiss
import numpy as np
import pytest
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
from media_samples import TOPICS, sentence, write_images, write_rows, write_texts
from mock_service import serving
from pyarrow import parquet
from samples import clusters, ok, run, study_of

from shapescope.core import api
from shapescope.core.arrays import unit_rows
from shapescope.core.estimators import Pruner
from shapescope.core.media.registry import IMAGE
from shapescope.core.model.queries.query_set import QuerySet
from shapescope.core.search.engine import Batch, search
from shapescope.core.search.queries.text import TextQuery
from shapescope.core.search.queries.vector import VectorRow
from shapescope.core.search.questions import search_set

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

ALL = clusters(212, width=32)[0] * np.geomspace(0.3, 6, 32, dtype=np.float32) + 2
VECTORS, OUTSIDE = ALL[:200], ALL[200:]
QUESTIONS = [sentence(topic, 9000 + n) for n, topic in enumerate(TOPICS)]
SHRINKINGS = [
    ("cosine", "axes", "float32"),
    ("cosine", "axes", "int8"),
    ("l1", "selection", "int8"),
    ("l2", "selection", "int8"),
    ("cosine", "axes", "bits"),
    ("cosine", "detail", "packed"),
    ("l2", "detail", "packed"),
    ("l1", "detail", "packed"),
]


def recipe_of(path):
    return path.with_name(f"{path.name}.recipe.json")


def index_of(path, vectors=None):
    """The index that the recipe beside `path` names, with the exported rows in it."""
    index = eval(json.loads(recipe_of(path).read_text())["index"]["faiss"])
    index.add(np.load(path)["vectors"] if vectors is None else vectors)
    return index


def assert_same_top_ten(found, ours):
    """`ours` ranks all items. Only those at the same distance may change places."""
    for theirs, rows, distances in zip(found, *ours, strict=True):
        by_row = dict(zip(rows.tolist(), distances.tolist()))
        assert len(set(theirs[:10])) == 10
        assert [by_row[row] for row in theirs[:10]] == pytest.approx(distances[:10], 1e-5, 1e-6)


def assert_finds_like_items(study, name, tmp_path):
    api.export(study, name, path := tmp_path / "x.npz", use="items")
    asked = np.arange(12)
    found = index_of(path).search(np.load(path)["vectors"][asked], 11)[1]
    others = [[row for row in rows if row != own] for own, rows in enumerate(found.tolist())]
    assert_same_top_ten(others, search(study.space(name), Batch(rows=asked)))


def assert_takes_outside_vectors(study, name, outside, use, tmp_path):
    api.export(study, name, path := tmp_path / "x.npz", use=use)
    np.save(tmp_path / "q.npy", outside)
    api.apply(recipe_of(path), tmp_path / "q.npy", tmp_path / "q.npz", as_queries=True)
    found = index_of(path).search(np.load(tmp_path / "q.npz")["vectors"], 10)[1]
    asked = QuerySet(
        "q", {str(n): VectorRow() for n in range(len(outside))}, vectors={"s": outside}
    )
    assert_same_top_ten(found.tolist(), search_set(study, study.space(name), asked, None))


@pytest.mark.parametrize("scaling", ["none", "centred", "balanced", "standard"])
@pytest.mark.parametrize("metric", ["cosine", "l2", "l1"])
def test_each_metric_and_scaling_ranks_alike_in_faiss(metric, scaling, tmp_path):
    study = api.regauge(study_of({"s": VECTORS}), "s", metric, scaling)
    assert_finds_like_items(study, "s", tmp_path)
    assert_takes_outside_vectors(study, "s", OUTSIDE, "items", tmp_path)


def test_square_roots_rank_alike_in_faiss_and_the_raw_vectors_do_not(tmp_path):
    counts = np.exp(clusters(200, width=32)[0])
    study = api.regauge(study_of({"s": counts}), "s", "cosine", "centred")
    assert study.space("s").metric.roots
    assert_finds_like_items(study, "s", tmp_path)
    with pytest.warns(UserWarning, match="export it ready"):
        assert api.export(study, "s", tmp_path / "raw.npz") == [tmp_path / "raw.npz"]
    raw = np.load(tmp_path / "raw.npz")["vectors"]
    assert np.array_equal(raw, counts)
    found = faiss.knn(unit_rows(raw[:12]), unit_rows(raw), 11)[1][:, 1:]
    assert not np.array_equal(found, search(study.space("s"), Batch(rows=np.arange(12)), 10).rows)


@pytest.mark.parametrize(("metric", "method", "precision"), SHRINKINGS)
def test_a_shrunk_space_ranks_alike_in_faiss(metric, method, precision, tmp_path):
    study = api.regauge(study_of({"s": unit_rows(VECTORS)}), "s", metric, "centred")
    size = {"float32": 48, "bits": 8}.get(precision, 12)
    study = api.prune(study, "s", name="p", bytes=size, method=method, precision=precision)
    assert_finds_like_items(study, "p", tmp_path)
    assert ("Binary" in recipe_of(tmp_path / "x.npz").read_text()) == (precision == "bits")
    assert_takes_outside_vectors(study, "p", unit_rows(OUTSIDE), "questions", tmp_path)


def test_pruned_and_learned_spaces_rank_alike_in_faiss(tmp_path):
    study = api.prune(study_of({"s": unit_rows(VECTORS)}), "s", name="p", keep=0.75)
    study = api.learn(study, "p", name="l")
    for name in study.names:
        assert_finds_like_items(study, name, tmp_path)
        assert_takes_outside_vectors(study, name, unit_rows(OUTSIDE), "questions", tmp_path)


def test_the_three_formats_hold_the_same_rows_and_only_parquet_is_ready_unasked(tmp_path):
    study = study_of({"s": VECTORS})
    api.save_study(study, tmp_path / "s")
    said = ok("export", tmp_path / "s", "s", tmp_path / "x.parquet")
    assert "faiss.IndexFlatIP(32)" in said.stderr and "x.parquet.recipe.json" in said.stdout
    assert "--ready" in ok("export", tmp_path / "s", "s", tmp_path / "raw.npz").stderr
    ok("export", tmp_path / "s", "s", tmp_path / "raw.parquet", "--raw")
    for name in ("x.npz", "x.csv"):
        ok("export", tmp_path / "s", "s", tmp_path / name, "--ready")
    ok("apply", tmp_path / "x.csv.recipe.json", tmp_path / "raw.parquet", tmp_path / "y.npz")
    ready, table = np.load(tmp_path / "x.npz"), parquet.read_table(tmp_path / "x.parquet")
    assert table["id"].to_pylist() == ready["ids"].tolist() == study.collection.ids
    cells = np.loadtxt(
        tmp_path / "x.csv", np.float32, delimiter=",", skiprows=1, usecols=range(1, 33)
    )
    for same in (table["vector"].to_pylist(), cells, np.load(tmp_path / "y.npz")["vectors"]):
        assert np.array_equal(same, ready["vectors"])
    assert np.array_equal(np.load(tmp_path / "raw.npz")["vectors"], VECTORS)
    assert np.array_equal(
        Pruner.from_recipe(tmp_path / "x.csv.recipe.json").transform(VECTORS), VECTORS
    )


@pytest.fixture(scope="module")
def documents(tmp_path_factory):
    folder = tmp_path_factory.mktemp("documents")
    topics = list(TOPICS)
    for n in range(24):
        lines = [sentence(topics[(n + i // 3) % len(topics)], 20 * n + i) for i in range(1 + n % 8)]
        (folder / f"d{n:02}.txt").write_text("\n\n".join(lines))
    study = api.build(api.Study(), folder, descriptors=["lsa@120", "words", "bm25"]).study
    return api.prune(study, "lsa@120", name="bits", bytes=8, method="axes", precision="bits")


@pytest.fixture(scope="module")
def documents_folder(documents, tmp_path_factory):
    api.save_study(documents, folder := tmp_path_factory.mktemp("study"))
    return folder


@pytest.mark.parametrize("name", ["lsa@120", "bits", "words"])
def test_questions_find_the_same_documents_by_their_best_passages(documents, name, tmp_path):
    api.export(documents, name, path := tmp_path / "x.npz", ready=True)
    api.apply(recipe_of(path), None, tmp_path / "q.npz", texts=QUESTIONS, as_queries=True)
    exported = np.load(path)
    rows = documents.collection.rows(exported["ids"].tolist())
    assert (len(rows) > 24) == (name != "words")
    found = index_of(path).search(np.load(tmp_path / "q.npz")["vectors"], len(rows))[1]
    best = [list(dict.fromkeys(each)) for each in rows[found].tolist()]
    asked = QuerySet("q", {text: TextQuery(text) for text in QUESTIONS})
    assert_same_top_ten(best, search_set(documents, documents.space(name), asked, None))
    for row, start, end, text in zip(rows, *(exported[k] for k in ("starts", "ends", "texts"))):
        assert text and documents.collection.load(row).text[start:end] == text


@pytest.mark.parametrize("use", ["questions", "items"])
def test_documents_through_the_recipe_give_the_exported_rows(documents, use, tmp_path):
    api.export(documents, "lsa@120", path := tmp_path / "x.parquet", use=use)
    ok("apply", recipe_of(path), documents.collection.folder, tmp_path / "y.parquet")
    ours, again = (parquet.read_table(tmp_path / f"{n}.parquet").to_pydict() for n in "xy")
    assert np.array(again.pop("vector")) == pytest.approx(np.array(ours.pop("vector")), abs=1e-5)
    assert again == ours
    assert list(ours) == (["id", "start", "end", "page", "text"] if use == "questions" else ["id"])


@pytest.mark.parametrize("name", ["lsa@120", "bm25"])
def test_texts_find_like_texts(documents, name, tmp_path):
    assert_finds_like_items(documents, name, tmp_path)


def test_questions_come_from_a_table_as_from_the_command_line(documents, tmp_path):
    api.export(documents, "lsa@120", recipe := tmp_path / "r.json", ready=True)
    table = write_rows(tmp_path / "q.csv", enumerate(QUESTIONS), ("id", "question"))
    typed = [word for text in QUESTIONS for word in ("--text", text)]
    ok("apply", recipe, tmp_path / "a.npz", *typed, "--as-queries")
    ok("apply", recipe, table, tmp_path / "b.npz", "--as-queries")
    first, second = (np.load(tmp_path / f"{name}.npz")["vectors"] for name in "ab")
    assert len(first) == len(QUESTIONS) and np.array_equal(first, second)


def test_a_filter_and_a_lost_file_leave_the_other_passages_whole(documents, tmp_path):
    copy = shutil.copytree(documents.collection.folder, tmp_path / "copy")
    study = api.relink(documents, copy)
    (copy / "d07.txt").unlink()
    with pytest.warns(UserWarning, match="1 document have no text"):
        api.export(study.only(np.array([6, 7])), "lsa@120", tmp_path / "x.csv", ready=True)
    with (tmp_path / "x.csv").open(newline="") as file:
        found = {(row["id"], bool(row["text"])) for row in csv.DictReader(file)}
    assert found == {("d06.txt", True), ("d07.txt", False)}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["bm25", "x.parquet"], "--for items"),
        (["fused", "x.parquet"], "no index of vectors ranks"),
        (["fused", "x.json"], "has no recipe"),
        (["words", "x.npz", "--raw", "--for", "items"], "ask for one form"),
        (["words", "x.npz", "--ready", "--distances"], "ask for one form"),
        (["words", "x.txt", "--ready"], ".parquet"),
    ],
)
def test_what_cannot_be_indexed_is_refused(documents_folder, arguments, message, tmp_path):
    name, out, *options = arguments
    done = run("export", documents_folder, name, tmp_path / out, *options)
    assert done.returncode == 1 and message in done.stderr
    assert not list(tmp_path.glob("x*"))


def test_photos_through_the_recipe_give_the_exported_rows_and_a_broken_one_is_named(tmp_path):
    write_images(folder := tmp_path / "photos", each=2)
    name = next(iter(IMAGE.built_in))
    study = api.build(api.Study(), folder, descriptors=[name]).study
    api.export(study, name, path := tmp_path / "x.npz", ready=True)
    (folder / "broken.png").write_bytes(b"not a picture")
    assert "broken.png" in ok("apply", recipe_of(path), folder, tmp_path / "y.npz").stderr
    ours, again = np.load(path), np.load(tmp_path / "y.npz")
    assert again["ids"].tolist() == ours["ids"].tolist()
    assert again["vectors"] == pytest.approx(ours["vectors"], abs=1e-6)
    ok("apply", recipe_of(path), *(folder / id for id in ours["ids"][:2]), tmp_path / "z.npz")
    assert np.array_equal(np.load(tmp_path / "z.npz")["vectors"], again["vectors"][:2])
    for given, message in (["--text=a", "not texts"], [folder / "broken.png", "No item could"]):
        assert message in run("apply", recipe_of(path), given, tmp_path / "no.npz").stderr


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"name": "os.system"}, "There is no descriptor"),
        ({"version": "lsa@120 0 0 1"}, "has changed"),
        ({"medium": "smell"}, "not a recipe"),
        ({"fit": {"terms": {"type": "object", "shape": [1], "base64": ""}}}, "not a recipe"),
        ({"fit": {"terms": {"type": "uint8", "shape": [0], "base64": ""}}}, "damaged"),
    ],
)
def test_an_edited_extractor_is_refused(documents, change, message, tmp_path):
    api.export(documents, "lsa@120", path := tmp_path / "r.json")
    recipe = json.loads(path.read_text())
    recipe["extractor"] |= change
    path.write_text(json.dumps(recipe))
    assert message in run("apply", path, tmp_path / "q.npz", "--text", "a pear").stderr


def test_an_imported_space_takes_only_vectors(tmp_path):
    api.export(study_of({"s": VECTORS}), "s", tmp_path / "r.json", ready=True)
    done = run("apply", tmp_path / "r.json", tmp_path / "q.npz", "--text", "a pear")
    assert "names no extractor" in done.stderr


def test_a_table_with_two_columns_of_text_asks_which(documents, tmp_path):
    api.export(documents, "words", recipe := tmp_path / "r.json", ready=True)
    rows = [(n, f"{text} Is it so?" * 3, text * 4) for n, text in enumerate(QUESTIONS)]
    table = write_rows(tmp_path / "q.csv", rows, ("id", "first", "second"))
    assert "--text-column" in run("apply", recipe, table, tmp_path / "q.npz").stderr
    ok("apply", recipe, table, tmp_path / "q.npz", "--text-column", "second")
    assert np.load(tmp_path / "q.npz")["texts"].tolist() == [row[2] for row in rows]


def test_the_passages_of_a_pdf_have_their_pages(documents, tmp_path):
    with PdfPages(tmp_path / "a.pdf") as pdf:
        for word in ("first", "second"):
            figure = Figure((12, 2))
            figure.text(
                0, 0.5, f"This is the {word} page, " + "and it goes on " * 5 + "to its end."
            )
            pdf.savefig(figure)
    api.export(documents, "lsa@120", recipe := tmp_path / "r.json", ready=True)
    api.apply(recipe, tmp_path / "a.pdf", tmp_path / "a.parquet")
    found = parquet.read_table(tmp_path / "a.parquet").to_pydict()
    assert found["id"] == ["a.pdf"] * 2 and found["page"] == [1, 2]
    assert "second page" in found["text"][1]


def test_a_recipe_sends_nothing_to_a_service_that_is_not_allowed(tmp_path):
    with serving() as mock:
        api.allow_service(mock.address)
        folder = write_texts(tmp_path / "texts", each=2)
        study = api.build(api.Study(), folder, descriptors=[mock.name], fuse=False).study
        api.export(study, study.names[0], path := tmp_path / "x.npz", ready=True)
        ok("apply", recipe_of(path), folder, tmp_path / "y.npz")
        assert np.load(tmp_path / "y.npz")["vectors"] == pytest.approx(np.load(path)["vectors"])
        ok("services", "--withdraw", mock.address)
        mock.requests.clear()
        done = run("apply", recipe_of(path), tmp_path / "q.npz", "--text", "private")
        assert "not been allowed" in done.stderr and not mock.requests

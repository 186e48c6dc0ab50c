import base64
import csv
import json

import faiss
import numpy as np
import pytest
from media_samples import text_rows, write_rows
from samples import QUICK, ok, run, study_of, views_of_one_world, write_turned

from shapescope.core import api
from shapescope.core.algorithms.fusion import joining
from shapescope.core.deploy.script import python_script
from shapescope.core.search.answering import answer
from shapescope.core.search.queries.vector import VectorQuery

pytestmark = pytest.mark.filterwarnings("ignore::shapescope.core.api.NoteWarning")


@pytest.fixture(scope="module")
def views():
    return views_of_one_world({"a": 0.9, "b": 1.0, "c": 1.1})


@pytest.fixture(scope="module")
def joined(built):
    study = api.prune(built, "sprh", name="part", keep=0.2)
    return api.join(study, ["depth", "part", "ray"], name="one", dimensions=24)


def tier(study, name):
    return api.evaluate(study, name)["first_tier"]


@pytest.mark.parametrize("samples", [2000, 120])
def test_a_join_beats_its_members_and_comes_near_the_fusion(views, samples, monkeypatch):
    monkeypatch.setattr(joining, "DEFAULT_SAMPLES", samples)
    study = api.join(api.fuse(study_of(*views)), name="one", dimensions=32)
    assert len(study.space("one").recipe.state.network.centres) == min(samples, 300)
    assert study.space("one").vectors.shape == (300, 32)
    assert tier(study, "one") > 1.2 * max(tier(study, name) for name in "abc")
    assert tier(study, "one") > 0.85 * tier(study, "fused")  # held out, unlike the fusion


def test_a_pruned_member_of_a_strong_space_outweighs_a_weak_space(built):
    study = api.prune(built, "sprh", name="part", keep=0.25)
    joined = api.join(study, ["d2", "part"], name="one", dimensions=24).space("one")
    assert joined.parents[0] == "part"
    assert "part" in api.fuse(study, ["d2", "part"], name="mix").space("mix").weights


def test_it_reads_no_labels(views):
    with_labels, without = (
        api.join(study_of(views[0], labels), name="one").space("one") for labels in (views[1], None)
    )
    assert np.array_equal(with_labels.vectors, without.vectors)


def test_its_score_is_that_of_joins_which_never_had_the_queries(views, monkeypatch):
    study, fitted_to = api.join(study_of(*views), name="one"), []
    fit = joining.fit_joining
    monkeypatch.setattr(
        "shapescope.core.transforms.join.transform.fit_joining",
        lambda parents, *rest: fitted_to.append(len(parents[0])) or fit(parents, *rest),
    )
    tier(study, "one")
    assert fitted_to == [200, 200, 200]


def test_an_outside_file_finds_its_original(joined, meshes, tmp_path):
    copy = write_turned(meshes / "chair/chair-02.ply", tmp_path / "mine.obj")
    assert api.query(joined, copy, space="one", top=1)[0][0] == "chair/chair-02.ply"


@pytest.mark.parametrize("shrunk", [False, True])
def test_one_recipe_computes_all_members_and_an_index_ranks_as_the_study_does(
    joined, meshes, tmp_path, shrunk
):
    study, name = joined, "one"
    if shrunk:
        study, name = api.prune(joined, "one", name="small", bytes=16, method="axes"), "small"
    api.export(study, name, tmp_path / "v.npz", ready=True)
    api.apply(tmp_path / "v.npz.recipe.json", meshes, tmp_path / "again.npz")
    stored, again = (np.load(tmp_path / file) for file in ("v.npz", "again.npz"))
    assert list(stored["ids"]) == list(again["ids"])
    assert again["vectors"] == pytest.approx(stored["vectors"], abs=0.02 if shrunk else 1e-3)
    recipe = json.loads((tmp_path / "v.npz.recipe.json").read_text())
    assert {each["name"] for each in recipe["extractors"]} == {"depth", "sprh", "ray"}

    index = faiss.IndexFlatIP(recipe["index"]["dimensions"])
    assert recipe["index"]["faiss"] == f"faiss.IndexFlatIP({index.d})"
    index.add(stored["vectors"])
    found = stored["ids"][index.search(stored["vectors"][7:8], 6)[1][0, 1:]]
    assert list(found) == [
        each for each, _ in api.query(study, stored["ids"][7], space=name, top=5)
    ]


def test_imported_members_take_one_table_with_their_columns(views, tmp_path):
    study = api.join(study_of(*views), ["a", "c"], name="one")
    api.export(study, "one", tmp_path / "r.json")
    header = [f"{name}: c{number}" for name in "ca" for number in range(40)]
    rows = np.hstack([views[0]["c"], views[0]["a"]])[:5]
    with (tmp_path / "new.csv").open("w", newline="") as file:
        csv.writer(file).writerows([header, *rows.tolist()])
    api.apply(tmp_path / "r.json", tmp_path / "new.csv", tmp_path / "out.npz")
    expected = study.space("one").vectors[:5]
    assert np.load(tmp_path / "out.npz")["vectors"] == pytest.approx(expected, abs=1e-4)
    with pytest.raises(api.ShapescopeError, match=r"'one' needs 'c'"):
        answer(study, VectorQuery(tuple(views[0]["a"][0]), "a"), study.space("one"))


def test_chosen_components_are_all_that_it_reads(views):
    spaces, labels = views
    spoilt = spaces | {"a": np.hstack([spaces["a"][:, :10], 50 * spaces["c"][::-1, :30]])}
    first, second = (
        api.join(
            study_of(each, labels, metric="l2", scale="none"),
            ["b"],
            name="one",
            components={"a": [*range(9), "c9"]},
        ).space("one")
        for each in (spaces, spoilt)
    )
    assert set(first.parents) == {"b", "a-in-one"}
    assert first.vectors @ first.vectors.T == pytest.approx(
        second.vectors @ second.vectors.T, abs=0.02
    )


def test_it_is_saved_scripted_and_keeps_its_vectors_when_items_are_added(own_meshes, tmp_path):
    study = api.join(api.build(api.Study(), own_meshes, descriptors=QUICK[1:]).study, name="one")
    study = api.prune(study, "one", name="small", keep=0.5)
    before = dict(zip(study.collection.ids, study.space("small").vectors))
    scope = {}
    exec(python_script(study, "small"), scope)
    assert scope["space"].vectors == pytest.approx(study.space("small").vectors, abs=1e-4)

    api.save_study(study, tmp_path / "s.study")
    write_turned(next(own_meshes.rglob("*.ply")), own_meshes / "added.obj")
    after = api.build(api.open_study(tmp_path / "s.study"), own_meshes).study
    now = dict(zip(after.collection.ids, after.space("small").vectors, strict=True))
    assert len(now) == len(before) + 1
    assert all(now[name] == pytest.approx(vector, abs=1e-4) for name, vector in before.items())


def test_texts_that_are_fitted_anew_renew_the_join_and_its_children(tmp_path):
    def built(study, each):
        table = write_rows(tmp_path / "t.csv", text_rows(each))
        return api.build(study, table, descriptors=["words", "characters"])

    study = api.join(built(api.Study(), 8).study, ["words", "characters"], name="one", dimensions=8)
    study = api.learn(study, "one", name="learned")
    after, notes = built(study, 12)
    assert "one, learned" in " ".join(notes) and tier(after, "learned") > 0.8
    assert after.space("learned").recipe.state is not study.space("learned").recipe.state


def test_an_index_of_joined_texts_answers_a_question_as_the_study_does(tmp_path):
    table = write_rows(tmp_path / "t.csv", text_rows())
    study = api.build(api.Study(), table, descriptors=["bm25", "words"]).study
    study = api.join(study, ["bm25", "words"], name="one")
    api.export(study, "one", tmp_path / "v.npz", ready=True)
    question = "Which oven for the dough?"
    api.apply(
        tmp_path / "v.npz.recipe.json", None, tmp_path / "q.npz", texts=question, as_queries=True
    )
    stored = np.load(tmp_path / "v.npz")
    best = np.argsort(-stored["vectors"] @ np.load(tmp_path / "q.npz")["vectors"][0])[:5]
    found = api.query(study, text=question, space="one", top=5)
    assert list(stored["ids"][best]) == [name for name, _ in found]


def test_a_filtered_recipe_holds_no_word_of_an_excluded_text_in_any_member(tmp_path):
    rows = [
        [name, kind, text + " zanzibar" * (int(name[1:]) < 2)] for name, kind, text in text_rows()
    ]
    study = api.build(
        api.Study(), write_rows(tmp_path / "t.csv", rows), descriptors=["words", "lsa"]
    ).study
    study = api.join(study, ["lsa", "words"], name="one")
    kept = [name for name, _, text in rows if "zanzibar" not in text]

    def holds_the_word(study):
        api.export(study, "one", tmp_path / "r.json")
        recipe = json.loads((tmp_path / "r.json").read_text())
        fits = (base64.b64decode(each["fit"]["terms"]["base64"]) for each in recipe["extractors"])
        return ["zanzib" in json.dumps(recipe["stages"]), *(b"zanzib" in fit for fit in fits)]

    assert all(holds_the_word(study))
    assert not any(holds_the_word(study.only(study.collection.rows(kept))))


def test_the_command_joins_the_best_and_refuses_what_it_cannot(saved):
    said = ok("join", saved, "--name", "one", "--dimensions", "500").stdout
    assert "59 dimensions" in said and "cannot have 500" in said
    study = api.open_study(saved)
    assert set(study.space("one").parents) == set(study.space("fused").parents)
    ok("prune", saved, "d2", "--name", "bits", "--bytes", "4", "--precision", "bits")
    assert "holds codes" in run("join", saved, "bits", "ray", "--name", "two").stderr

import json
import re
from dataclasses import replace
from functools import partial
from unittest import mock

import h5py
import numpy as np
import pandas as pd
import pytest
from samples import clusters, ok, run, study_of, views_of_one_world
from scipy.spatial.distance import cdist

from shapescope.core import api, arrays
from shapescope.core.algorithms.compression.shrinking import METHODS, CodeSize, Shrinker
from shapescope.core.algorithms.distances import codebook
from shapescope.core.algorithms.distances.encoding import BITS
from shapescope.core.algorithms.distances.neighbours import shared_share
from shapescope.core.arrays import unit_rows
from shapescope.core.deploy.script import python_script
from shapescope.core.estimators import Pruner
from shapescope.core.evaluation.answer_measures import score_set
from shapescope.core.model import space as spaces
from shapescope.core.model.queries.query_set import QuerySet
from shapescope.core.search.engine import Batch, search
from shapescope.core.search.queries.vector import VectorRow
from shapescope.core.tables.columns import precision
from shapescope.core.tables.formats import arrays as array_files
from shapescope.core.tables.formats import arrow, recognition
from shapescope.core.transforms.shrink import shrinking, transform
from shapescope.core.transforms.shrink.fidelity import (
    Kept,
    Wanted,
    all_distances,
    diffusion_classes,
    reference_for,
)
from shapescope.core.transforms.shrink.shrinking import reduce_space
from shapescope.core.transforms.shrink.size_curve import Point, TradeOff

VECTORS, LABELS = clusters(300, classes=12, width=96, noise=2.0)


@pytest.fixture(scope="module")
def study():
    return study_of({"s": VECTORS}, LABELS)


@pytest.mark.parametrize("precision", BITS)
@pytest.mark.parametrize("method", [each for each in METHODS if each != "detail"])
def test_a_space_is_stored_searched_and_applied_within_its_budget(
    study, tmp_path, method, precision
):
    made = api.prune(study, "s", name="p", bytes=8, method=method, precision=precision)
    api.save_study(made, tmp_path / "s")
    small = api.open_study(tmp_path / "s").space("p")
    assert small.vectors.nbytes == 300 * 8 and small.dimensions == 64 // BITS[precision]
    values = np.unpackbits(small.vectors, axis=1) if precision == "bits" else small.vectors
    name = {"hamming": "cityblock", "l2": "euclidean"}.get(small.metric.name, small.metric.name)
    expected = cdist(values[:4].astype(float), values.astype(float), name)
    assert small.distances_from(np.arange(4)) == pytest.approx(expected, abs=1e-4)
    assert small.distances_among(np.arange(4)) == pytest.approx(expected[:, :4], abs=1e-4)
    for space, file in (("p", "r.json"), ("s", "new.npz"), ("p", "own.npz")):
        api.export(made, space, tmp_path / file)
    api.apply(tmp_path / "r.json", tmp_path / "new.npz", tmp_path / "out.npz")
    for file in ("out.npz", "own.npz"):
        found = np.load(tmp_path / file)["vectors"]
        assert found.dtype == small.vectors.dtype and np.array_equal(found, small.vectors)
    found = dict(api.query(made, vector=VECTORS[7], space="p", top=300))
    own = small.transform.transform_queries(VECTORS[7:8]).astype(float)
    if precision == "bits":  # a bit that differs counts by how sure the query is of it
        expected = ((own > 0.5) != values) @ np.abs(2 * own[0] - 1)
    else:
        expected = cdist(own, values.astype(float), name)[0]
    assert [found[f"item{i}"] for i in range(300)] == pytest.approx(expected, rel=1e-3, abs=1e-3)
    if precision != "float32":
        assert np.abs(own - values[7]).mean() > 0.1


def test_the_budget_is_spent_without_labels_and_sheds_noise(study):
    blind = shrunk(study_of({"s": VECTORS}), 16, classes_only=True).space("p")
    made = shrunk(study, 16, classes_only=True)
    assert np.array_equal(blind.vectors, made.space("p").vectors)
    assert api.evaluate(made, "p")["first_tier"] > api.evaluate(made, "s")["first_tier"]


def shrunk(study, budget, **how):
    return shrinking.shrink(study, "s", name="p", budget=budget, **how).study


def embedded(count=600, width=64, seed=0):
    """Unit vectors off the origin, as networks give them, and a question for some of them."""
    rng = np.random.default_rng(seed)
    vectors = clusters(count, classes=10, width=width, noise=1.2, seed=seed)[0] + 2
    questions = vectors[:200] + 3 * rng.normal(size=(200, width)) + rng.normal(size=width)
    return unit_rows(vectors), unit_rows(questions).astype(np.float32)


@pytest.fixture(scope="module")
def asked():
    vectors, questions = embedded()
    names = [f"q{i}" for i in range(len(questions))]
    answers = {name: {f"item{i}": 1.0} for i, name in enumerate(names)}
    queries = QuerySet("test", dict.fromkeys(names, VectorRow()), answers, vectors={"s": questions})
    return study_of({"s": vectors}, np.arange(600) % 10).with_query_set(queries)


def ndcg_kept(study, name):
    scores = [score_set(study, study.space(each), study.query_set("test")) for each in (name, "s")]
    return scores[0].ndcg.mean() / scores[1].ndcg.mean()


def at(study, size):
    how = {"bytes": size.bytes, "method": size.method, "precision": size.precision}
    return api.prune(study, "s", name="p", **how)


@pytest.mark.parametrize(
    ("metric", "scale"),
    [
        ("cosine", "centred"),
        ("cosine", "standard"),
        ("cosine", "none"),
        ("l2", "none"),
        ("l1", "standard"),
    ],
)
def test_packed_codes_measure_as_their_parent_does(metric, scale, tmp_path, monkeypatch):
    monkeypatch.setattr(codebook, "_FEW_CODES", 100)
    vectors, questions = embedded(300)
    vectors[5] = 0
    made = study_of({"s": vectors}, metric=metric, scale=scale)
    api.save_study(api.prune(made, "s", name="p", bytes=48, method="detail"), tmp_path / "s")
    made = api.open_study(tmp_path / "s")
    parent, small = made.spaces
    assert small.vectors.nbytes == 300 * 48
    for count in (1, 30):  # by looking bytes up, and by unpacking them
        places = np.arange(count)
        found = small.distances_from(places)
        assert found[:, :30] == pytest.approx(
            small.distances_among(np.arange(30))[:count], abs=2e-3
        )
        for ours, theirs in (
            (found, parent.distances_from(places)),
            [each.uncentred.distances_to(questions[places]) for each in (small, parent)],
        ):
            assert np.abs(ours - theirs).mean() < 0.1 * theirs[:, 6:].std()
    api.export(made, "p", tmp_path / "r.json")
    pruner = Pruner.from_recipe(tmp_path / "r.json")
    assert np.array_equal(pruner.transform(vectors), small.vectors)
    found = pruner.distances(pruner.transform_queries(questions), small.vectors, questions=True)
    assert found == pytest.approx(small.uncentred.distances_to(questions), abs=1e-5)


def test_a_budget_is_safe_for_questions_unless_it_is_for_classes_only(asked):
    safe = api.prune(asked, "s", name="p", bytes=24, queries="none")
    narrow = shrunk(asked, 24, classes_only=True)
    assert ndcg_kept(safe, "p") > 0.9 > ndcg_kept(narrow, "p")


def test_the_learned_step_has_a_head_start_for_classes():
    tight = study_of({"s": clusters(300, classes=6, noise=0.5)[0]})
    chosen, axes = (
        shrunk(tight, 32, classes_only=True, method=m).space("p") for m in (None, "axes")
    )
    wanted = Wanted.first_tier(diffusion_classes(all_distances(tight.space("s")), squared=True))
    ours, theirs = (wanted.scores(all_distances(each)).mean() for each in (chosen, axes))
    assert chosen.recipe.size.method == "learned" and ours < theirs


@pytest.mark.slow
def test_the_marked_size_holds_for_questions_that_it_never_saw(asked):
    curve, narrow = (api.trade_off(asked, "s", classes_only=only) for only in (False, True))
    assert curve.basis == "labels" and {p.size.method for p in curve.points} == set(METHODS)
    assert curve.lossless.size.bytes <= 64 and ndcg_kept(at(asked, curve.lossless.size), "p") > 0.97
    assert ndcg_kept(at(asked, narrow.lossless.size), "p") < 0.8
    assert "loses nothing is" in curve.summary and "loses nothing of classes" in narrow.summary


@pytest.mark.parametrize(
    ("quality", "neighbours", "queries", "marked"),
    [
        ((1, 0.98, 1.02), (0.93, 0.92, 0.94), 100, True),
        ((0.98, 0.97, 0.99), (1, 1, 1), 100, False),
        ((1, 0.9, 1.1), (1, 1, 1), 100, False),
        ((1.2, 1.1, 1.3), (0.9, 0.88, 0.92), 100, False),
        ((1, 1, 1), (1, 1, 1), 10, False),
    ],
)
def test_losing_nothing_needs_both_and_enough_queries(quality, neighbours, queries, marked):
    point = Point(CodeSize("axes", "int8", 8), Kept(*quality), Kept(*neighbours))
    curve = TradeOff("s", 64, "labels", 0.5, queries, points=(point,))
    assert bool(curve.lossless) == marked == ("loses nothing" in curve.summary)


def test_the_interval_is_that_of_paired_scores():
    rng = np.random.default_rng(0)
    parent = rng.uniform(size=(1000, 60))
    found = [Kept.of(0.8 * each + rng.normal(0, 0.1, 60), each) for each in parent]
    assert np.mean([kept.low < 0.8 < kept.high for kept in found]) == pytest.approx(0.95, abs=0.02)


@pytest.mark.slow
def test_the_curve_is_measured_on_items_outside_its_fit():
    vectors = np.random.default_rng(0).normal(size=(60, 400))
    noise = study_of({"s": vectors}, metric="l2", scale="none")
    held = reference_for(noise.collection.classes, noise.space("s"))
    assert len(held.queries) == 20 and cdist(held.queries, held.training.vectors).min() > 1
    with mock.patch.object(transform, "Shrinker", wraps=Shrinker) as made:
        curve = api.trade_off(noise, "s")
    assert curve.queries == 20 and made.call_count
    assert all(cdist(held.queries, call.args[0]).min() > 1 for call in made.call_args_list)


@pytest.mark.slow
def test_a_query_set_measures_the_curve_but_its_answers_choose_nothing(asked, tmp_path):
    api.save_study(asked, tmp_path / "s")
    found = ok("sizes", tmp_path / "s", "s", "--queries", "test", "--json")
    assert found["basis"] == "answers" and found["queries"] == 200
    for point in found["points"][::19]:
        size = CodeSize(point["method"], point["precision"], point["components"])
        assert point["share"] == pytest.approx(ndcg_kept(at(asked, size), "p"), abs=0.01)
        assert point["neighbours_interval"][0] <= point["neighbours"]
    bare = asked.with_query_set(replace(asked.query_set("test"), answers={}))
    assert api.trade_off(bare, "s", queries="test").basis == "queries"
    both = [shrunk(each, 8, queries="test") for each in (asked, bare)]
    assert np.array_equal(*(each.space("p").vectors for each in both))
    assert "nDCG@10" in ok("prune", tmp_path / "s", "s", "--bytes", 8, "--queries", "test").stdout


def test_judgements_of_near_pairs_do_not_hide_a_loss():
    spaces, labels = views_of_one_world({"a": 0.5, "b": 0.7, "c": 0.9})
    blind = study_of(spaces)
    for seed in range(8):
        question = api.next_question(blind, seed)
        own = labels[int(question.query[4:])]
        blind = api.answer(
            blind, question, [c for c in question.candidates if labels[int(c[4:])] == own]
        )
    judged, labelled = api.trade_off(blind, "a"), api.trade_off(study_of(spaces, labels), "a")
    assert judged.basis == "judgements"
    pairs = np.array([(a.share, b.share) for a, b in zip(judged.points, labelled.points)])
    lossy = pairs[pairs[:, 1] < 0.85]
    assert len(lossy) > 5 and lossy[:, 0].max() < 0.92
    assert np.abs(pairs[:, 0] - pairs[:, 1]).mean() < 0.06


def test_an_index_of_words_is_not_shrunk(tmp_path):
    lines = (f"{i},parcel number{i} came late{i % 3} to street{i % 7}\n" for i in range(40))
    (tmp_path / "t.csv").write_text("id,text\n" + "".join(lines))
    texts = api.build(
        api.Study(), tmp_path / "t.csv", descriptors=["bm25"], text_column="text"
    ).study
    for shrink in (api.prune, api.trade_off, partial(api.prune, bytes=8)):
        with pytest.raises(api.ShapescopeError, match="index of words"):
            shrink(texts, "bm25")


def test_pca_is_measured_as_its_parent_is():
    counts = np.random.default_rng(0).gamma(0.3, size=(200, 60)) * np.linspace(0.1, 3, 60)
    study = study_of({"s": counts}, metric="l1", scale="none")
    reference = reference_for(study.collection.classes, study.space("s"))
    assert reference.of_pca(60).neighbours_kept > 0.99
    assert reference.of_pca(45).neighbours_kept > reference.of_chance(45).neighbours_kept


@pytest.mark.parametrize("precision", ["int8", "bits", "packed"])
def test_codes_work_wherever_a_space_does(study, precision, tmp_path):
    made = shrunk(study, 12, precision=precision, classes_only=precision != "packed")
    made = api.fuse(api.learn(made, "p", name="l"), weights={"p": 1, "s": 1})
    tiers = api.compare(made, settings=api.MapSettings(seeds=1)).first_tiers
    assert min(tiers.values()) > 0.8 * tiers["s"]
    assert "precision=" + repr(precision) in python_script(made, "l")
    api.export(made, "l", tmp_path / "r.json")
    api.export(made, "s", tmp_path / "s.npz")
    api.apply(tmp_path / "r.json", tmp_path / "s.npz", tmp_path / "l.npz")
    assert np.load(tmp_path / "l.npz")["vectors"] == pytest.approx(
        made.space("l").vectors, abs=1e-5
    )
    with pytest.raises(api.ShapescopeError, match="codes"):
        api.regauge(made, "p", "l1")


def test_codes_follow_rows_that_are_appended(tmp_path):
    for name, rows in (("s", slice(200)), ("more", slice(200, None))):
        np.savez(
            tmp_path / f"{name}.npz", ids=[f"i{i}" for i in range(300)][rows], vectors=VECTORS[rows]
        )
    ok("import", tmp_path / "study", tmp_path / "s.npz")
    assert "s-16b: 16 bytes of 384" in ok("prune", tmp_path / "study", "s", "--bytes", 16).stdout
    before = api.open_study(tmp_path / "study").space("s-16b")
    ok("import", tmp_path / "study", tmp_path / "more.npz", "--append")
    after = api.open_study(tmp_path / "study").space("s-16b")
    assert after.vectors.shape == (300, 16) and np.array_equal(after.vectors[:200], before.vectors)
    assert ok("sizes", tmp_path / "study", "s", "--json")["lossless"]["bytes"] <= 96


def write(path, frame):
    if path.suffix == ".csv":
        rows = frame.assign(note='two\n"lines"').to_csv(sep=";", decimal=",", lineterminator="\r\n")
        path.write_text(f"A title\n\n{rows}", newline="\r\n")  # as Python does it on Windows
    elif path.suffix == ".parquet":
        pd.DataFrame({"v": list(frame.to_numpy())}, frame.index).to_parquet(path, row_group_size=70)
    elif path.suffix == ".jsonl":
        path.write_text(
            "".join(
                json.dumps({"id": i, "v": v}) + "\n"
                for i, v in zip(frame.index, frame.to_numpy().tolist())
            )
        )
    elif path.suffix == ".h5":
        with h5py.File(path, "w") as file:
            file["vectors"], file["ids"] = frame.to_numpy(), frame.index.to_numpy().astype("S")
    elif path.suffix == ".npz":
        np.savez_compressed(path, ids=frame.index.to_numpy().astype(str), vectors=frame.to_numpy())
    else:
        np.save(path, frame.to_numpy())


FRAME = pd.DataFrame(
    VECTORS, pd.Index([f"item{i}" for i in range(300)], name="id"), [f"c{i}" for i in range(96)]
)


@pytest.mark.parametrize("suffix", [".csv", ".parquet", ".jsonl", ".h5", ".npz", ".npy"])
def test_a_table_past_the_limit_streams_through_a_chain(study, tmp_path, monkeypatch, suffix):
    made = api.learn(api.prune(study, "s", name="p", keep=0.5), "p", name="l")
    api.export(made, "l", tmp_path / "r.json")
    write(table := tmp_path / f"t{suffix}", FRAME)
    for module in (recognition, arrow, array_files):
        monkeypatch.setattr(module, "PART_BYTES", 20_000)
    monkeypatch.setattr("shapescope.core.tables.frame.MAX_ROWS", 200)
    assert "limit" in run("import", tmp_path / "s", table).stderr
    ok("apply", tmp_path / "r.json", table, tmp_path / "out.npz")
    found = np.load(tmp_path / "out.npz")
    assert found["vectors"] == pytest.approx(made.space("l").vectors, abs=1e-5)
    assert found["ids"].tolist() == (
        list(map(str, range(300))) if suffix == ".npy" else list(FRAME.index)
    )


@pytest.mark.parametrize("suffix", [".parquet", ".npz", ".npy", ".csv"])
def test_a_huge_table_is_mapped_from_a_copy_and_searched_the_same(
    study, tmp_path, monkeypatch, suffix
):
    write(table := tmp_path / f"t{suffix}", FRAME)
    for module in (precision, arrow, array_files, spaces):
        monkeypatch.setattr(module, "HUGE_VALUES", 25_000)
    monkeypatch.setattr(arrays, "SPILL_VALUES", 25_000)
    monkeypatch.setattr(arrays, "BLOCK_VALUES", 5_000)
    monkeypatch.setattr(spaces, "_SCANNED_VALUES", 5_000)
    made = api.add_table(api.Study(), api.read_table(table)).study
    table.write_bytes(bytes(table.stat().st_size))
    space = made.space("t")
    assert arrays.mapping_of(space.vectors) is not None and np.array_equal(space.vectors, VECTORS)
    scanned = space.distances_from(np.array([5]))
    assert "points" not in vars(space)
    space.prepare()
    assert np.array_equal(scanned, space.distances_from(np.array([5])))


def test_a_query_notices_damage_in_the_large_space_that_it_searches(study, tmp_path, monkeypatch):
    monkeypatch.setattr("shapescope.core.storage.arrays.SPILL_VALUES", 1000)
    api.save_study(api.prune(study, "s", name="p", bytes=8), tmp_path / "s")
    assert ok("query", tmp_path / "s", "item3", "--space", "s", "--json")["results"]
    file = max((tmp_path / "s/arrays").iterdir(), key=lambda path: path.stat().st_size)
    file.write_bytes(file.read_bytes()[:-4] + bytes(4))
    assert "is damaged" in run("query", tmp_path / "s", "item3", "--space", "s").stderr


@pytest.mark.parametrize("damage", ["stages", "outputs", "kind", "shape"])
def test_a_broken_recipe_is_refused(study, tmp_path, damage):
    api.export(api.prune(study, "s", name="p", bytes=8, method="axes"), "p", tmp_path / "r.json")
    recipe = json.loads((tmp_path / "r.json").read_text())
    step = recipe["stages"][0]["steps"][0]
    if damage == "kind":
        step["kind"] = "os.system"
    elif damage == "shape":
        step["linear"]["axes"]["values"].pop()
    else:
        recipe[damage].pop()
    (tmp_path / "r.json").write_text(json.dumps(recipe))
    write(tmp_path / "t.npy", FRAME)
    assert (
        "not a recipe"
        in run("apply", tmp_path / "r.json", tmp_path / "t.npy", tmp_path / "o.csv").stderr
    )


def test_a_codebook_and_its_data_place_the_items_as_the_map_does(study, tmp_path):
    settings = api.MapSettings(api.Grid(5, 4, True), seeds=1)
    for name in ("m.cod", "m.dat"):
        api.export(study, "s", tmp_path / name, settings=settings)
    assert (tmp_path / "m.cod").read_text().startswith("96 hexa 5 4 gaussian\n#n c0 c1")
    prototypes = np.loadtxt(tmp_path / "m.cod", skiprows=1, usecols=range(96))
    cells = cdist(api.read_table(tmp_path / "m.dat").vectors, prototypes).argmin(axis=1)
    assert cells.tolist() == api.compare(study, settings=settings).maps["s"].som.cells.tolist()


@pytest.mark.slow
def test_a_large_collection_keeps_the_neighbours_that_are_stated():
    vectors = clusters(12_150, 120, 48, noise=0.5)[0]
    study = api.from_arrays({"e": vectors[:-150]}, fuse=False)

    def really_kept(small):
        asked = Batch(vectors=vectors[-150:])
        given = Batch(vectors=small.transform.transform_queries(asked.vectors))
        return shared_share(search(study.space("e"), asked, 10).rows, search(small, given, 10).rows)

    point = api.trade_off(study, "e").lossless
    size = {
        "bytes": point.size.bytes,
        "method": point.size.method,
        "precision": point.size.precision,
    }
    marked = api.prune(study, "e", name="small", **size).space("small")
    assert really_kept(marked).mean() == pytest.approx(point.neighbours.share, abs=0.025)
    tiny, notes = reduce_space(study, "e", name="tiny", budget=8)
    stated = int(re.search(r"(\d+)% \S+ of exact", notes[0])[1]) / 100
    assert really_kept(tiny.space("tiny")).mean() == pytest.approx(stated, abs=0.05)


def test_a_share_and_a_plan_together_are_refused():
    study = study_of({"a": clusters(24)[0]})
    with pytest.raises(api.ShapescopeError, match="either a share"):
        api.prune(study, "a", keep=0.5, plan=((0,), (1,)))

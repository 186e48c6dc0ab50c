import json

import h5py
import numpy as np
import pandas as pd
import pytest
from samples import clusters, ok, run, study_of
from scipy.spatial.distance import cdist

from shapescope.core import api, arrays
from shapescope.core.derive.fidelity import reference_for
from shapescope.core.metrics.encoding import BITS
from shapescope.core.model import space as spaces
from shapescope.core.quality.shrinking import METHODS
from shapescope.core.reporting.script import python_script
from shapescope.core.tables import precision
from shapescope.core.tables.formats import arrays as array_files
from shapescope.core.tables.formats import arrow, recognition

VECTORS, LABELS = clusters(300, classes=12, width=96, noise=2.0)


@pytest.fixture(scope="module")
def study():
    return study_of({"s": VECTORS}, LABELS)


@pytest.mark.parametrize("precision", BITS)
@pytest.mark.parametrize("method", METHODS)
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
    assert api.query(made, vector=VECTORS[7], space="p")[0][1] < 1e-4


def test_the_budget_is_spent_without_labels_and_sheds_noise(study):
    blind = api.prune(study_of({"s": VECTORS}), "s", name="p", bytes=16).space("p")
    made = api.prune(study, "s", name="p", bytes=16)
    assert np.array_equal(blind.vectors, made.space("p").vectors)
    assert api.evaluate(made, "p")["first_tier"] > api.evaluate(made, "s")["first_tier"]


def test_the_curve_gives_the_first_tiers_of_the_spaces_that_can_be_kept(study):
    curve = api.trade_off(study, "s")
    assert curve.basis == "labels" and {p.size.method for p in curve.points} == set(METHODS)
    for size, share in [*curve.points[::17], curve.lossless]:
        made = api.prune(
            study, "s", name="p", bytes=size.bytes, method=size.method, precision=size.precision
        )
        assert share * curve.original == pytest.approx(
            api.evaluate(made, "p")["first_tier"], abs=2e-3
        )
    assert all(p.share < 1 for p in curve.points if p.size.bytes < curve.lossless.size.bytes)


def test_judgements_measure_the_curve_where_there_are_no_labels():
    study = study_of({"s": VECTORS[:, :24]})
    assert api.trade_off(study, "s").basis == "estimate"
    for item in range(12, 60):
        study = api.judge(study, f"item{item % 12}", f"item{item}")
    curve = api.trade_off(study, "s")
    assert curve.basis == "judgements"
    assert curve.original == pytest.approx(api.evaluate(study, "s", judged=True)["first_tier"])


def test_pca_is_measured_as_its_parent_is():
    counts = np.random.default_rng(0).gamma(0.3, size=(200, 60)) * np.linspace(0.1, 3, 60)
    study = study_of({"s": counts}, metric="l1", scale="none")
    reference = reference_for(study.collection, study.space("s"))
    assert reference.of_pca(60).neighbours_kept > 0.99
    assert reference.of_pca(45).neighbours_kept > reference.of_chance(45).neighbours_kept


@pytest.mark.parametrize("precision", ["int8", "bits"])
def test_codes_work_wherever_a_space_does(study, precision, tmp_path):
    made = api.prune(study, "s", name="p", bytes=12, precision=precision)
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
    assert ok("sizes", tmp_path / "study", "s", "--json")["lossless"]["bytes"] <= 64


def write(path, frame):
    if path.suffix == ".csv":
        path.write_text(
            "A title\n\n" + frame.assign(note='two\n"lines"').to_csv(sep=";", decimal=",")
        )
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

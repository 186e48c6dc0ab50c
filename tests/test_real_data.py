"""The floors that releases are held to, on the public data in `SHAPESCOPE_DATA`."""

from dataclasses import replace

import numpy as np
import pytest
from samples import ok
from scipy.stats import spearmanr

from shapescope.core import api

FIRST_TIERS = {
    "shells": 0.146,
    "a3": 0.15,
    "moments": 0.158,
    "egi": 0.179,
    "d2": 0.188,
    "voxel-fourier": 0.228,
    "shell-harmonics": 0.239,
    "sprh": 0.239,
    "voxel": 0.263,
    "cords": 0.286,
    "ray": 0.304,
    "silhouette": 0.312,
    "sprh-unsigned": 0.319,
    "depth": 0.329,
    "depth-gradients": 0.41,
    "pooled-views": 0.5,
}


@pytest.fixture(scope="module")
def psb(data):
    folder = data / "psb-train"
    return api.build(api.Study(), folder, labels=folder / "classification/v1/base/train.cla").study


def rho(study):
    found = api.compare(
        study, [name for name in study.names if name != "fused"], api.MapSettings(seeds=1)
    )
    return spearmanr(
        [e.value for e in found.ranking.estimates.values()], [*found.first_tiers.values()]
    )[0]


def test_psb_has_904_items_and_three_absent_ones(psb):
    assert len(psb.collection) == 904
    assert sorted(entry.id for entry in psb.collection.skipped) == ["1120", "1541", "1755"]


@pytest.mark.parametrize("name", FIRST_TIERS)
def test_each_descriptor_retrieves_as_well_as_its_kind_does(psb, name):
    assert api.evaluate(psb, name)["first_tier"] >= FIRST_TIERS[name] - 0.02


def test_fusion_is_far_ahead(psb):
    found = api.evaluate(psb)
    assert found["nn"] >= 0.79 and found["first_tier"] >= 0.65


def test_the_estimate_follows_first_tier_on_psb(psb):
    assert rho(psb) >= 0.88


def test_a_quarter_of_the_components_keeps_first_tier(psb):
    wide = [s.name for s in psb.spaces if s.dimensions >= 200 and not s.fusion]
    kept = [
        api.evaluate(api.prune(psb, n, name="p"), "p")["first_tier"]
        / api.evaluate(psb, n)["first_tier"]
        for n in wide
    ]
    assert np.mean(kept) >= 0.97


def test_learning_from_other_classes_gains_what_the_paper_gained(psb, data, tmp_path):
    folder = data / "psb-train"
    corpus, database = (
        api.build(psb, folder, labels=folder / f"halves/train-{half}.cla").study for half in "ab"
    )
    api.save_study(corpus, tmp_path)
    learned = api.evaluate(api.learn(database, "sprh", name="new", corpus=tmp_path), "new")["map"]
    assert learned >= 1.29 * api.evaluate(api.regauge(database, "sprh", "l2"), "sprh")["map"]


def test_mfeat_is_imported_ranked_and_fused(data, tmp_path):
    ok("import", tmp_path, *sorted(data.glob("mfeat/*.csv")), "--label-column", "-1")
    study = api.open_study(tmp_path)
    assert [space.vectors.shape for space in study.originals] == [
        (2000, n) for n in (216, 76, 64, 6, 240, 47)
    ]
    assert np.bincount(study.collection.classes).tolist() == [200] * 10
    best = api.compare(study, use_labels=False, settings=api.MapSettings(seeds=1)).ranking.best
    assert api.evaluate(study, best)["first_tier"] > 0.95 * 0.613  # the best one's
    assert rho(study) >= 0.55 and api.evaluate(study)["first_tier"] > 0.85


def test_every_prusa_part_loads_and_a_revision_finds_the_other(data):
    study = api.build(api.Study(), data / "prusa-parts").study
    assert study.collection.summary() == "66 items, no labels"
    assert api.query(study, "MK3/x-end-motor.stl")[0][0] == "MK2S/x-end-motor.stl"


@pytest.mark.parametrize("name", ["plantvillage", "flowers5", "eurosat"])
def test_where_colour_matters_it_contends_and_is_fused(name, data):
    study = api.build(api.Study(), data / "collections" / name).study
    tiers = {space.name: api.evaluate(study, space.name)["first_tier"] for space in study.originals}
    ranking = api.compare(study, settings=api.MapSettings(seeds=1), use_labels=False).ranking
    assert ranking.camps and max(tiers, key=tiers.get) in ranking.contenders
    assert api.evaluate(study)["first_tier"] > 0.97 * max(tiers.values())


def test_a_lone_network_keeps_its_lead_in_the_fusion_of_few_items(data):
    folder, study = data / "embeddings/caltech101", api.Study()
    for name in ("dinov2-cls", "colour-moments", "gist", "hog", "hsv-hist", "lbp", "pixels"):
        study = api.add_table(study, api.read_table(folder / f"{name}.npz"), fuse=False).study
    rows = np.sort(np.random.default_rng(0).choice(800, 100, replace=False))
    spaces = tuple(replace(s, rows=rows, vectors=s.vectors_of(rows)) for s in study.spaces)
    study = api.fuse(replace(api.relabel(study, folder / "labels.csv").study, spaces=spaces))
    fused, network = (api.evaluate(study, name)["first_tier"] for name in ("fused", "dinov2-cls"))
    assert fused > 0.95 * network


def test_a_network_among_classic_features_is_named_and_fused(data, tmp_path):
    for sample, network, classic in (
        ("caltech101", "dinov2-cls", ["pixels", "colour-moments"]),
        ("agnews", "minilm-l12", ["char-svd", "tfidf-raw", "tfidf-svd"]),
    ):
        folder, study = data / "embeddings" / sample, tmp_path / sample
        ok("import", study, *(folder / f"{name}.npz" for name in [*classic, network]))
        found = ok("compare", study, "--json", "--seeds", 1)
        assert (found["best"], found["basis"]) == (network, "estimate")
        measures = ok("evaluate", study, "--labels", folder / "labels.csv", "--json")["spaces"]
        tiers = {entry["name"]: entry["first_tier"] for entry in measures}
        assert tiers["fused"] > 0.97 * tiers[network]


@pytest.mark.parametrize(
    ("source", "descriptors", "floor"),
    [
        ("caltech101", "default", 1.15 * 0.249),  # times the best classic space in `embeddings`
        ("cifar10", "default", 1.15 * 0.19),
        ("agnews.csv", "default", 1.15 * 0.316),
        ("banking77.csv", "default", 1.15 * 0.431),
        ("digits", "default", 0.5),
        ("caltech101", "default,dinov2", 0.84),
        ("banking77.csv", "default,networks", 0.68),
    ],
)
def test_fusion_of_images_texts_and_sounds(source, descriptors, floor, data, tmp_path, request):
    if descriptors != "default":
        request.getfixturevalue("downloads")
    ok("build", tmp_path / "s", data / "media" / source, "--descriptors", descriptors)
    if source == "digits":
        ok("import", tmp_path / "s", data / "media/digits.csv", "--label-column", "digit")
    assert api.evaluate(api.open_study(tmp_path / "s"))["first_tier"] > floor


def test_prusa_revisions_are_paired_and_different_parts_are_not_the_same(data):
    pairs = api.duplicates(api.build(api.Study(), data / "prusa-parts", labels="none").study).pairs
    named_alike = [pair for pair in pairs if pair.a.split("/")[1] == pair.b.split("/")[1]]
    assert len(named_alike) >= 8 and len(pairs) <= 20
    assert not any(pair.note for pair in named_alike)  # none was mirrored
    same = [pair.b for pair in pairs if pair.relation != "revised"]
    assert same == ["MK3/LCD-knob.stl", "MK3/z-screw-cover.stl"]

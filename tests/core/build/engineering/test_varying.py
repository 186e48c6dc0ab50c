import shutil
from dataclasses import replace

import numpy as np
import pytest
from media_samples import write_texts
from samples import ok, run

from shapescope.core import api
from shapescope.core.build.extraction import examining
from shapescope.core.build.extraction.prepared_items import PreparedItems
from shapescope.core.comparison.variation import held_out
from shapescope.core.evaluation.verdict.rank_spaces import rank
from shapescope.core.media.registry import TEXT

MUG = "mug/mug-01.ply"


@pytest.fixture(scope="module")
def varied(built):
    return api.vary(built, "d2", "bins", [8, 16, 32])


def test_the_command_lists_settings_and_adds_variants(saved, meshes):
    (setting,) = ok("vary", saved, "d2", "--json")["settings"]
    assert (setting["name"], setting["default"]) == ("bins", 64)
    found = ok("vary", saved, "d2", "bins", 16, 64, "--json")["variants"]
    listed = [(each["name"], each["value"], each["dimensions"]) for each in found]
    assert listed == [("d2:bins=16", 16, 16), ("d2", 64, 64)]
    results = ok("query", saved, meshes / MUG, "--space", "d2:bins=16", "--json")["results"]
    assert results[0]["id"] == MUG
    refused = run("vary", saved, "d2", "bins", -3)
    assert refused.returncode == 1 and "from 2 to 4,096" in refused.stderr


def test_each_item_is_read_once_for_all_values(built, monkeypatch):
    read, sources = examining._read, []
    monkeypatch.setattr(examining, "_read", lambda *a, **k: sources.append(a[1]) or read(*a, **k))
    api.vary(built, "ray", "degrees", [4, 8, 12])
    assert len(sources) == len(set(sources)) == 60


def test_a_variant_is_what_a_build_makes_and_stays_so(varied, meshes):
    variant = varied.space("d2:bins=16")
    fresh = api.build(api.Study(), meshes, descriptors=variant.name, fuse=False).study
    assert np.array_equal(fresh.space(variant.name).vectors, variant.vectors)
    assert api.build(varied, meshes).study.space(variant.name).key == variant.key


def test_variants_change_neither_other_estimates_nor_fused(built, varied):
    before, after = (rank(study, use_labels=False).estimates for study in (built, varied))
    assert {n: after[n].value for n in before} == pytest.approx(
        {n: e.value for n, e in before.items()}
    )
    assert api.fuse(varied).space("fused").weights == pytest.approx(built.space("fused").weights)
    assert "d2:bins=32" in api.fuse(varied, ["d2:bins=32"]).space("fused").weights


def test_a_renamed_space_is_rebuilt_under_its_new_name(own_meshes):
    study = api.build(api.Study(), own_meshes / "mug", descriptors="d2", fuse=False).study
    study = replace(study, spaces=(replace(study.space("d2"), name="chords"),))
    shutil.copy(own_meshes / "chair/chair-01.ply", own_meshes / "mug")
    study = api.build(study, own_meshes / "mug", descriptors="d2", fuse=False).study
    assert study.names == ["chords"] and len(study.space("chords").rows) == 4
    assert api.vary(study, "chords", "bins", 8).names == ["chords", "d2:bins=8"]


def test_changed_files_are_not_mixed_into_a_variant(own_meshes):
    study = api.build(api.Study(), own_meshes / "mug", descriptors="d2", fuse=False).study
    shutil.copy(own_meshes / "chair/chair-01.ply", own_meshes / MUG)
    with pytest.raises(api.ShapescopeError, match=r"mug-01\.ply.*build the study again"):
        api.vary(study, "d2", "bins", 8)


def test_a_variant_of_keyword_search_has_its_own_index_and_keeps_its_passages(tmp_path):
    texts = write_texts(tmp_path / "texts")
    study = api.build(api.Study(), texts, descriptors="bm25@500", fuse=False).study
    usual, flat = api.vary(study, "bm25@500", "k1", 0).spaces
    assert (flat.name, flat.extracted.passage_length) == ("bm25:k1=0@500", 500)
    assert not np.allclose(flat.index.weights, usual.index.weights)


def test_a_winner_by_luck_gains_nothing_on_other_classes():
    rng, classes = np.random.default_rng(0), np.arange(400) // 10
    trials = [0.5 + rng.normal(0, 0.1, (12, 40))[:, classes] for _ in range(40)]
    found = [held_out(scores, 0, classes) for scores in trials]
    flattered = np.mean([scores.mean(axis=1).max() for scores in trials])
    assert flattered > 0.52 and np.mean([each.score for each in found]) < 0.507
    assert sum(each.is_clear for each in found) <= 2
    trials[0][5] += 0.15
    assert held_out(trials[0], 0, classes).is_clear


def test_kept_items_are_bounded_and_safe_from_an_extractor_that_changes_them():
    kept, reads = PreparedItems(room=16_000), []

    def get(name):
        return kept.get(TEXT, name, None, lambda: reads.append(name) or np.zeros(1000))

    for name in "abc" * 2:
        get(name)[:] = 1
    assert reads == list("abcc") and not get("a").any()

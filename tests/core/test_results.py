import shutil
from dataclasses import replace

import numpy as np
import pytest

from shapescope.core import api, results
from shapescope.core.comparison import fusion_steps
from shapescope.core.evaluation import answer_measures, scoring
from shapescope.core.evaluation.verdict import findings, fusion_rival
from shapescope.core.mapping import maps
from shapescope.core.memo import Memo
from shapescope.core.results import KeptMemo, digest

SETTINGS = api.MapSettings(seeds=1)


@pytest.fixture
def restart(monkeypatch):
    """Return what forgets the results in memory, as a new process would."""

    def forget():
        for module in (fusion_steps, answer_measures, scoring, findings, fusion_rival, maps):
            for each in vars(module).values():
                if isinstance(each, KeptMemo):
                    monkeypatch.setattr(each, "_memo", Memo(64))

    forget()
    return forget


@pytest.fixture
def saved(tmp_path):
    rng, classes = np.random.default_rng(0), np.arange(90) % 6
    arrays = {
        n: np.eye(8)[classes] + rng.normal(0, s, (90, 8)) for n, s in (("a", 0.2), ("b", 0.5))
    }
    api.save_study(api.from_arrays(arrays, labels=classes), tmp_path / "s")
    return tmp_path / "s"


def record(study, **options):
    return api.listing(study, api.compare(study, settings=SETTINGS, **options)).record


def forbid_computing(monkeypatch):
    for module, name in ((findings, "estimate_spaces"), (scoring, "_evaluate"), (maps, "Training")):
        monkeypatch.setattr(module, name, None)


def test_a_second_start_finds_the_same_without_computing(saved, restart, monkeypatch):
    first = record(api.open_study(saved))
    restart()
    forbid_computing(monkeypatch)
    assert record(api.open_study(saved)) == first


def test_what_was_computed_before_a_study_was_saved_is_kept_too(saved, restart, monkeypatch):
    study = replace(api.open_study(saved), revisions={})
    first = record(study)
    api.save_study(study, saved.with_name("copy"))
    record(study)
    restart()
    forbid_computing(monkeypatch)
    assert record(api.open_study(saved.with_name("copy"))) == first


@pytest.mark.parametrize("change", ["labels", "metric", "filter", "space", "no labels"])
def test_no_change_gets_the_results_of_before(saved, restart, change, tmp_path):
    study = api.open_study(saved)
    before, options = record(study), {}
    if change == "labels":
        rows = [f"{name},{row % 5}" for row, name in enumerate(study.collection.ids)]
        (tmp_path / "other.csv").write_text("\n".join(["id,class", *rows]))
        study = api.relabel(study, tmp_path / "other.csv").study
    elif change == "metric":
        study = study.replacing(study.space("b").measured_by("l1", "standard"))
    elif change == "filter":
        study = study.only(np.arange(60))
    elif change == "space":
        study = study.without("b")
    else:
        options = {"use_labels": False}
    found = record(study, **options)
    restart()
    assert found == record(replace(study, revisions={}), **options) != before


def test_damaged_results_and_those_of_other_code_are_computed_again(saved, restart, monkeypatch):
    first = record(api.open_study(saved))
    files = sorted(saved.glob("cache/results/*"))
    for number, file in enumerate(files):
        data = file.read_bytes()
        file.write_bytes([b"", data[:-40], data[:300] + b"\xff" * 9 + data[309:]][number % 3])
    restart()
    assert record(api.open_study(saved)) == first
    restart()
    monkeypatch.setattr(results, "code_digest", lambda: "a later release")
    record(api.open_study(saved))
    assert len([*saved.glob("cache/results/*")]) == 2 * len(files)


def test_removing_a_space_leaves_nothing_of_it_in_the_cache(saved, restart):
    study = api.open_study(saved)
    record(study)
    assert any(saved.glob("cache/results/*"))
    api.save_study(study.without("b"), saved)
    assert not any(saved.glob("cache/results/*"))


def test_the_oldest_results_go_and_a_linked_cache_is_not_written(saved, restart, monkeypatch):
    monkeypatch.setattr(results, "_MOST_BYTES", 3 * 2**19)
    record(api.open_study(saved))
    assert len([*saved.glob("cache/results/*")]) <= 3
    shutil.rmtree(saved / "cache")
    (elsewhere := saved.with_name("elsewhere")).mkdir()
    (saved / "cache").symlink_to(elsewhere)
    record(api.open_study(saved))
    assert not any(elsewhere.iterdir())


def test_digests_tell_apart_what_prints_alike():
    wide = np.zeros(5000)
    other = wide.copy()
    other[2500] = 1
    values = [
        wide,
        other,
        wide.reshape(50, 100),
        wide.view(np.int64),
        ["a", "b"],
        ["a,b"],
        [["a"], "b"],
    ]
    assert len({*map(digest, values), digest(1), digest("1")}) == len(values) + 2
    with pytest.raises(TypeError):
        digest(object())

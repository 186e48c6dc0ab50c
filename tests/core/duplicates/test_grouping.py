"""Exact copies within groups, decisions that outlive changes, and the search that is kept."""

import csv
import shutil

import numpy as np
import pytest
from media_samples import text_rows, write_rows
from samples import clusters, ok, study_of

from shapescope.core import api
from shapescope.core.duplicates import finding as searching
from shapescope.core.duplicates.grouping import decide, duplicate_groups
from shapescope.core.memo import Memo

LETTER = "My card has not arrived, although it was ordered more than three weeks ago."
REVISED = {"a": LETTER, "b": LETTER.replace("three", "four"), "c": LETTER.replace("three", "five")}


def texts(folder, named, study=None):
    rows = [[name, "banking", text] for name, text in named.items()] + text_rows()
    return api.build(study or api.Study(), write_rows(folder / "t.csv", rows)).study


def groups(study):
    ids = study.collection.ids
    return [
        (sorted(ids[row] for row in group.rows), group.decision)
        for group in duplicate_groups(study).groups
    ]


def counted(study):
    collection = api.count_once(study).collection
    return {collection.ids[row] for row in collection.kept(np.arange(len(collection)))}


def decided(study, relation, member=None):
    return decide(study, duplicate_groups(study).groups[0], relation, member)


def test_exact_copies_come_first_as_one_item(tmp_path):
    study = texts(tmp_path, {"a": LETTER, "b": REVISED["b"], "c": REVISED["b"]})
    (group,) = duplicate_groups(study).groups
    assert [[study.collection.ids[row] for row in rows] for rows in group.members] == [
        ["b", "c"],
        ["a"],
    ]
    api.save_study(study, tmp_path / "s")
    ok("duplicates", tmp_path / "s", "--table", tmp_path / "groups.csv")
    rows = csv.DictReader((tmp_path / "groups.csv").open(encoding="utf-8-sig"))
    assert [(row["Item"], row["Relation"], row["Against"]) for row in rows] == [
        ("b", "first", ""),
        ("c", "same", "b"),
        ("a", "revised", "b"),
    ]


def test_a_negation_counts_as_another_item_until_it_is_confirmed(tmp_path):
    said = "The patient in the second bed of the east ward is {}allergic to penicillin."
    study = texts(tmp_path, {"a": said.format(""), "b": said.format("not ")})
    assert {"a", "b"} <= counted(study)
    assert {"a", "b"} & counted(api.judge(study, "a", "b", "copy")) == {"a"}


def test_notices_from_one_template_are_no_duplicates(tmp_path):
    notice = (
        "Thank you for your order {}. It has left our warehouse and will reach you within three "
        "working days. You can follow the parcel on our site, or call us if anything is wrong."
    )
    study = texts(tmp_path, {f"n{n}": notice.format(48200 + 37 * n) for n in range(40)})
    assert not api.duplicates(study).pairs and len(counted(study)) == len(study.collection)


@pytest.mark.parametrize(
    ("relation", "decision"), [("copy", "confirmed"), ("distinct", "rejected")]
)
def test_a_decision_outlives_reordering_and_its_first_item(tmp_path, relation, decision):
    study = decided(texts(tmp_path, REVISED), relation)
    study = texts(tmp_path, dict(reversed(REVISED.items())), study)
    assert groups(study) == [(["a", "b", "c"], decision)]
    for gone in "ac":
        left = {name: text for name, text in REVISED.items() if name != gone}
        assert groups(texts(tmp_path, left, study)) == [(sorted(left), decision)]


@pytest.mark.parametrize("count", [3, 20])
def test_taking_out_the_first_item_leaves_the_rest_a_group(count):
    vectors = clusters(60)[0]
    vectors[:count] = vectors[0]
    study = decided(study_of({"a": vectors}), "distinct", member=0)
    assert api.duplicates(study).groups == [[f"item{n}" for n in range(1, count)]]
    assert len(counted(study)) == 60 - (count - 2)


def test_a_decision_lapses_when_its_item_is_rewritten(tmp_path):
    study = decided(texts(tmp_path, REVISED), "copy")
    study = texts(tmp_path, REVISED | {"a": "Please close my account today."}, study)
    assert groups(study) == [(["b", "c"], "confirmed")] and "a" in counted(study)


def test_a_decision_lapses_when_a_vector_is_replaced():
    vectors = clusters(60)[0]
    study = api.judge(study_of({"a": vectors}), "item0", "item1", "copy")
    assert "item1" not in counted(study)
    vectors = vectors + np.eye(*vectors.shape, k=-1)
    assert "item1" in counted(study_of({"a": vectors}, study=study))


def test_compare_and_duplicates_count_the_same_copies(tmp_path):
    twins = {f"{kind}{n}": row[2] for kind in "xy" for n, row in enumerate(text_rows()[:5])}
    study = texts(tmp_path, REVISED | twins)
    said = api.compare(study, use_labels=False).ranking.copies
    assert said.startswith("10 items of") and len(study.collection) - len(counted(study)) == 10
    api.save_study(study, tmp_path / "s")
    assert "leaves out 10 copies" in ok("duplicates", tmp_path / "s").stdout


def test_a_second_command_searches_only_if_a_file_has_changed(parts, tmp_path, monkeypatch):
    folder = shutil.copytree(parts.collection.folder, tmp_path / "parts")
    api.save_study(api.build(api.Study(), folder, descriptors=["d2"]).study, tmp_path / "s")
    first, searches, run = ok("duplicates", tmp_path / "s", "--json"), [], searching._Search.run
    monkeypatch.setattr(searching, "_found", Memo(4))
    monkeypatch.setattr(searching._Search, "run", lambda *given: searches.append(1) or run(*given))
    assert ok("duplicates", tmp_path / "s", "--json") == first and not searches
    shutil.copy(folder / "fan.stl", folder / "flange.stl")
    assert len(ok("duplicates", tmp_path / "s", "--json")["groups"]) == 1 and searches

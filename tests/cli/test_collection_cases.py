"""Small collections that are easily misread, or give false duplicates."""

import json
from pathlib import PurePosixPath

import pytest
from samples import CASES, ok, run

from shapescope.core import api

FOLDER = CASES / "collections"
EXPECTED = json.loads((FOLDER / "expected.json").read_bytes())


@pytest.mark.parametrize("name", EXPECTED)
def test_the_study_holds_what_the_files_say(name, tmp_path):
    case, path = EXPECTED[name], tmp_path / "s"

    def filled(words):
        return [path if w == "STUDY" else w.replace("CASE", str(FOLDER / name)) for w in words]

    if "before" in case:
        ok(*filled(case["before"]))
    done = run(*filled(case["args"]))
    if "refuse" in case or (done.returncode and "or_refuse" in case):
        assert done.returncode and case.get("refuse", case.get("or_refuse")) in done.stderr
        return
    assert done.returncode == 0, done.stderr
    study = api.open_study(path)
    collection = study.collection
    held = {
        "classes": len(collection.class_names),
        "medium": collection.medium and collection.medium.name,
    }
    assert len(collection) in (case["items"], case.get("or_items"))
    assert {key: case.get(key, held[key]) for key in held} == held
    assert set(case.get("ids", ())) <= set(collection.ids)
    assert set(case.get("lengths", ())) <= {space.dimensions for space in study.originals}
    for column, values in case.get("column", {}).items():
        assert {collection.column(column).value(n) for n in range(len(collection))} == set(values)
    if {"pairs", "never_same"} & set(case):
        pairs = ok("duplicates", path, "--json")["pairs"]
        stems = sorted(sorted(PurePosixPath(pair[end]).stem for end in "ab") for pair in pairs)
        assert stems == case.get("pairs", stems)
        assert "pairs" in case or {pair["relation"] for pair in pairs} <= {"revised"}

"""Small collections that are easily misread, or give false duplicates."""

import json
from pathlib import PurePosixPath

import pytest
from samples import CASES, ok

from shapescope.core import api

FOLDER = CASES / "collections"
EXPECTED = json.loads((FOLDER / "expected.json").read_bytes())
ON_DUPLICATES = [name for name, case in EXPECTED.items() if {"pairs", "never_same"} & set(case)]
ON_DUPLICATES.remove("nas_thumbnails")


@pytest.mark.parametrize("name", ON_DUPLICATES)
def test_only_copies_are_listed_as_duplicates(name, tmp_path):
    case, study = EXPECTED[name], tmp_path / "s"
    ok("build", study, FOLDER / name)
    assert len(api.open_study(study).collection) in (case["items"], case.get("or_items"))
    pairs = ok("duplicates", study, "--json")["pairs"]
    if "pairs" in case:
        stems = (sorted(PurePosixPath(pair[end]).stem for end in "ab") for pair in pairs)
        assert sorted(stems) == case["pairs"]
    else:
        assert {pair["relation"] for pair in pairs} <= {"revised"}

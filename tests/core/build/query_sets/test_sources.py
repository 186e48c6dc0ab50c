"""Question files and folders give what a person sees in them, or a message with the cause."""

import json

import pytest
from samples import CASES, ok, run

from shapescope.core import api

FOLDER = CASES / "question-files"
EXPECTED = json.loads((FOLDER / "expected.json").read_bytes())


@pytest.mark.parametrize("name", EXPECTED)
def test_the_study_holds_what_a_person_sees(name, tmp_path):
    case, path = EXPECTED[name], tmp_path / "s"

    def filled(words):
        return [path if w == "STUDY" else w.replace("CASE", str(FOLDER / name)) for w in words]

    for command in case.get("before", ()):
        ok(*filled(command))
    done = run(*filled(case["args"]))
    if "refuse" in case or (done.returncode and "or_refuse" in case):
        assert done.returncode and case.get("refuse", case.get("or_refuse")) in done.stderr
        return
    assert done.returncode == 0 and case.get("says", "") in done.stderr, done.stderr
    study = api.open_study(path)
    assert len(study.collection) == case["items"]
    for typed, first in case.get("finds", ()):
        found = [result[0] for result in api.query(study, text=typed)]
        assert found[0] == first
        assert not [word for word in case.get("absent", ()) if word in " ".join(found)]
    if "queries" in case:
        (asked,) = study.query_sets
        assert (len(asked), len(asked.answers)) == (case["queries"], case.get("answered", 0))
        assert set(case.get("asked", ())) <= {query.text for query in asked.queries.values()}

"""Studies and a recipe that version 0.3.0 wrote, with the results that it gave."""

import json
import shutil

import numpy as np
import pytest
from samples import CASES
from talks import bookmarks_of

from shapescope.core import api
from shapescope.core.search.passages import passage_space

HOME = CASES / "format-3"


@pytest.fixture(params=["as released", "saved again"])
def opened(request, tmp_path):
    home = shutil.copytree(HOME, tmp_path / "copy")
    paths = home / "papers.study", home / "meshes.study"
    if request.param == "saved again":
        for path in paths:
            api.save_study(api.open_study(path), path)
    return [*map(api.open_study, paths)]


def test_questions_find_the_passages_that_they_did(opened):
    study, results = opened[0], json.loads((HOME / "results.json").read_text())
    assert study.names == list(results) and study.space("lsa@120").recipe.cost
    for space, expected in results.items():
        found = api.query(study, text="the comet", space=space, top=1)
        assert dict(found) == pytest.approx(expected, rel=1e-3)
        assert "comet" in api.passage(study, "comet.txt", "the comet", space=space).text
    assert api.evaluate(study, "bm25@120", queries="asked")["mrr"] == 1


def test_an_up_and_a_bookmarked_piece_are_there(opened):
    study = opened[1]
    assert study.collection.ups == {study.collection.ids[1]: (-1, 0, 0)}
    assert [each.kind for each in bookmarks_of(study)] == ["piece"]


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_ready_recipe_gives_the_passages_vectors(tmp_path):
    study = api.open_study(HOME / "papers.study")
    api.apply(HOME / "ready.json", HOME / "papers", tmp_path / "out.npz")
    stored = passage_space(study, study.space("lsa@120")).vectors
    assert np.load(tmp_path / "out.npz")["vectors"] == pytest.approx(stored, abs=1e-4)

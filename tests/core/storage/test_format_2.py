"""Studies and recipes that version 0.2.0 wrote, with the results that it gave."""

import json
import shutil

import numpy as np
import pytest
from samples import CASES
from talks import bookmarks_of

from shapescope.core import api
from shapescope.core.search.queries.item import ItemQuery
from shapescope.core.search.queries.words import WordsQuery

HOME = CASES / "format-2"
RESULTS = json.loads((HOME / "results.json").read_text())


@pytest.fixture(params=["as released", "saved again"])
def opened(request, tmp_path):
    home = shutil.copytree(HOME, tmp_path / "copy")
    if request.param == "saved again":
        for name in RESULTS:
            api.save_study(api.open_study(home / name), home / name)
    return {name: api.open_study(home / name) for name in RESULTS}


def test_every_space_retrieves_what_it_did(opened):
    for name, study in opened.items():
        assert study.names == list(RESULTS[name]) and not study.damaged
        for space, expected in RESULTS[name].items():
            found = api.query(study, study.collection.ids[0], space=space, top=3)
            assert dict(found) == pytest.approx(expected["item"], abs=1e-4)


def test_a_saved_fit_still_describes_a_new_text(opened):
    found = api.query(opened["notes.study"], text="a late parcel", space="words", top=3)
    assert dict(found) == pytest.approx(RESULTS["notes.study"]["words"]["text"], abs=1e-4)


def test_the_users_own_work_is_all_there(opened):
    study = opened["meshes.study"]
    ids = study.collection.ids
    assert [(each.first, each.second, each.relation) for each in study.judgements] == [
        (ids[0], ids[1], "alike"),
        (ids[0], ids[5], "unlike"),
        (ids[3], ids[4], "distinct"),
        (ids[6], ids[7], "copy"),
    ]
    assert bookmarks_of(study) == (
        ItemQuery(ids[2]),
        WordsQuery("mug"),
        ItemQuery(ids[1], words="with arms"),
        ItemQuery(ids[0], good=frozenset([ids[1]]), bad=frozenset([ids[5]])),
    )


@pytest.mark.parametrize(
    ("space", "origin"), [("bits", "extra"), ("integers", "extra"), ("learned", "d2")]
)
def test_an_exported_recipe_gives_the_vectors_that_it_did(space, origin, tmp_path):
    study = api.open_study(HOME / "meshes.study")
    api.export(study, origin, tmp_path / "in.npz")
    api.apply(HOME / f"{space}.json", tmp_path / "in.npz", tmp_path / "out.npz")
    made = np.load(tmp_path / "out.npz")["vectors"]
    assert made == pytest.approx(study.space(space).vectors, abs=1e-3)

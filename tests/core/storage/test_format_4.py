"""Studies in format 4, with the results that they gave when they were written."""

import json
import shutil

import pytest
from samples import CASES

from shapescope.core import api

HOME = CASES / "format-4"


@pytest.fixture(params=["as released", "saved again"])
def opened(request, tmp_path):
    home = shutil.copytree(HOME, tmp_path / "copy")
    paths = home / "tables.study", home / "notes.study"
    if request.param == "saved again":
        for path in paths:
            api.save_study(api.open_study(path), path)
    return [*map(api.open_study, paths)]


def test_a_soft_fusion_finds_what_it_did(opened):
    study, expected = opened[0], json.loads((HOME / "results.json").read_text())
    assert study.space("fused").fusion.softness == 3
    found = api.query(study, "part-0", space="fused", top=5)
    assert dict(found) == pytest.approx(expected, rel=1e-3)


def test_shards_and_a_shared_column_know_their_files(opened, tmp_path):
    study = opened[0]
    assert study.space("shape").recipe.options.shards == ("shape-00001-of-00002.csv",)
    (room,) = study.collection.columns
    assert room.shared_with == (tmp_path / "copy/colour.csv",)


def test_a_service_keeps_its_prompts_and_its_probe(opened):
    recipe = opened[1].spaces[0].recipe
    assert (recipe.prompts.query, recipe.prompts.document) == ("ask: ", "note: ")
    assert recipe.prompts.are_chosen and len(recipe.probe.values) == 16

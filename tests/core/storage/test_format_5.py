"""A study in format 5, with the results that it gave when it was written."""

import json
import shutil

import pytest
from samples import CASES

from shapescope.core import api

HOME = CASES / "format-5"


@pytest.mark.parametrize("name", ["fused", "pruned", "shrunk", "learned"])
def test_each_transform_takes_new_vectors_as_it_did(name, tmp_path):
    study = api.open_study(shutil.copytree(HOME, tmp_path / "copy") / "transforms.study")
    expected = json.loads((HOME / "results.json").read_text())[name]
    assert dict(api.query(study, "part-0", space=name, top=5)) == pytest.approx(expected, rel=1e-3)

    space = study.space(name)
    parents = [parent.vectors for parent in study.chosen(space.recipe.parents)]
    assert space.recipe.transform(*parents) == pytest.approx(space.vectors, abs=1e-4)

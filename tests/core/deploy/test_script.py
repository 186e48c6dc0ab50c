"""The script of Copy as Python makes the same space again."""

import numpy as np
import pytest
from samples import views_of_one_world

from shapescope.core import api
from shapescope.core.deploy.script import python_script


def test_the_script_uses_the_metric_that_a_parent_had_then(tmp_path):
    spaces, study = views_of_one_world({"a": 0.3, "b": 0.5}, count=120)[0], api.Study()
    for name, vectors in spaces.items():
        np.save(tmp_path / f"{name}.npy", vectors)
        study = api.add_table(study, api.read_table(tmp_path / f"{name}.npy")).study
    study = api.learn(api.prune(study, "a", name="pruned"), "a", name="learned")
    study = api.regauge(study, "a", "l1", "standard")
    for name in ("pruned", "learned", "fused", "a"):
        exec(python_script(study, name), made := {})
        expected = study.space(name).distances_from(np.arange(5))
        assert made["space"].distances_from(np.arange(5)) == pytest.approx(expected, abs=1e-4)

"""Derived spaces follow their parents through a rebuild."""

import pytest
from media_samples import text_rows, write_rows
from projects import damage, write
from samples import clusters, ok

from shapescope.core import api


def test_children_of_a_damaged_parent_are_made_again_or_stay_closed(tmp_path):
    ids, path = [f"i{n}" for n in range(40)], tmp_path / "s"
    ok("import", path, write(tmp_path / "t.csv", ids, clusters(40)[0]))
    ok("prune", path, "t", "--name", "p")
    damage(path, "t")
    ok("import", path, write(tmp_path / "t.csv", ids, clusters(40, seed=1)[0]))
    study = api.open_study(path)
    assert study.space("p").vectors == pytest.approx(
        study.space("p").transform.transform(study.space("t").vectors)
    )
    damage(path, "t")
    for _ in range(2):
        ok("import", path, write(tmp_path / "t.csv", ids, clusters(40, width=30)[0]))
        study = api.open_study(path)
        assert study.names == ["t"] and "earlier 't'" in study.damaged[0].cause
    ok("remove", path, "p")
    assert not api.open_study(path).damaged


def test_a_build_restores_a_damaged_fusion_with_its_own_weights(project, own_meshes):
    ok("fuse", project, "d2", "mine", "--weight", 1, "--weight", 4)
    damage(project, "fused")
    ok("build", project, own_meshes)
    assert api.open_study(project).space("fused").weights == {"mine": 0.8, "d2": 0.2}


def test_a_new_fit_of_texts_keeps_each_derived_spaces_own_metric(tmp_path):
    table = write_rows(tmp_path / "t.csv", text_rows())
    study = api.build(api.Study(), table, descriptors=["lsa"], fuse=False).study
    study = api.regauge(api.prune(study, "lsa", name="changed", keep=0.5), "changed", "l1")
    study = api.regauge(api.learn(study, "lsa", name="learned"), "learned", "l2", "standard")
    study = api.regauge(api.prune(study, "lsa", name="as made", keep=0.5), "lsa", "l2", "none")
    rebuilt = api.build(study, write_rows(table, text_rows(11)), fuse=False).study
    for space in study.spaces:
        again = rebuilt.space(space.name)
        assert len(again.rows) == 33 and again.metric.choice == space.metric.choice

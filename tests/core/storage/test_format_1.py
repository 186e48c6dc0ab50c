"""Studies that version 0.1.0 wrote."""

import shutil

from projects import vectors_by_id
from samples import CASES, ok

from shapescope.core import api
from shapescope.core.present.scenes.previews import preview


def test_a_format_1_project_keeps_its_previews_choices_and_weights(tmp_path):
    home = shutil.copytree(CASES / "format-1-project", tmp_path / "project")
    before = vectors_by_id(api.open_study(home / "s.study"), "small")
    assert "Renewed 'table'" in ok("import", home / "s.study", home / "table.csv").stderr
    for study in (
        api.open_study(CASES / "format-1-project/s.study"),
        api.open_study(home / "s.study"),
    ):
        assert (
            study.collection.class_names == ["a", "b"] and study.space("table").metric.name == "l2"
        )
        assert study.space("fused").weights == {"table": 0.75, "small": 0.25}
        assert preview(study.collection, 3, 4)[1, 1].tolist() == [90, 0, 0, 255]
        assert vectors_by_id(study, "small") == before
    assert "examples" not in (home / "s.study/study.json").read_text()

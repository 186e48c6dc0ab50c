import shutil

from samples import ok

from shapescope.core import api


def test_a_copied_project_reads_its_own_files_and_names_no_one_elses(
    own_meshes, tmp_path, tmp_path_factory
):
    (tmp_path / "labels.csv").write_text("id,class\ncar-01,old\n")
    ok(
        "build",
        tmp_path / "s",
        own_meshes,
        "--descriptors",
        "d2",
        "--labels",
        tmp_path / "labels.csv",
    )
    assert tmp_path.name not in (tmp_path / "s/study.json").read_text()
    copy = shutil.copytree(tmp_path, tmp_path_factory.mktemp("copies") / "copy")
    (copy / "labels.csv").write_text("id,class\ncar-01,new\n")
    ok("build", copy / "s", copy / "meshes")
    assert api.open_study(copy / "s").collection.class_names == ["new"]
    alone = shutil.move(tmp_path / "s", tmp_path_factory.mktemp("alone") / "s")
    assert api.open_study(alone).collection.folder == own_meshes

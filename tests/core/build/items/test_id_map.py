"""Items keep their vectors and labels when their files move."""

import shutil

import numpy as np
from projects import vectors_by_id, write
from samples import CASES, ok, run

from shapescope.core import api


def test_vectors_and_labels_follow_meshes_that_move_swap_or_change(project, own_meshes, tmp_path):
    before = vectors_by_id(api.open_study(project), "mine")
    (own_meshes / "mug").rename(own_meshes / "cups")
    for old, new in (("car/car-01", "x"), ("vase/vase-01", "car/car-01"), ("x", "vase/vase-01")):
        (own_meshes / f"{old}.ply").rename(own_meshes / f"{new}.ply")
    (own_meshes / "car/car-02.ply").unlink()
    shutil.copy(CASES / "meshes/ply_pentagon.ply", own_meshes / "car/car-02.ply")
    said = ok("build", project, own_meshes).stderr
    assert "old imported vectors: car/car-02.ply" in said and "removed" not in said
    study = api.open_study(project)
    after, collection = vectors_by_id(study, "mine"), study.collection
    assert (
        len(collection) == len(after) == 60 and after["cups/mug-02.ply"] == before["mug/mug-02.ply"]
    )
    assert after["car/car-01.ply"] == before["vase/vase-01.ply"]
    assert collection.label(collection.row("car/car-01.ply")) == "vase"
    ok("compare", project, "--seeds", 1)
    ok("import", project, tmp_path / "mine.csv")
    assert (
        vectors_by_id(api.open_study(project), "mine")["cups/mug-02.ply"]
        == before["mug/mug-02.ply"]
    )


def test_a_renamed_mesh_stays_in_a_study_that_a_classification_selects(own_meshes, tmp_path):
    (tmp_path / "a.cla").write_text("PSB 1 2 4 car 0 2 car-01 car-02 mug 0 2 mug-01 mug-02")
    ok("build", tmp_path / "s", own_meshes, "--descriptors", "d2", "--labels", tmp_path / "a.cla")
    (own_meshes / "car/car-01.ply").rename(own_meshes / "new.ply")
    for _ in range(2):
        ok("build", tmp_path / "s", own_meshes)
        collection = api.open_study(tmp_path / "s").collection
        assert len(collection) == 4 and collection.label(collection.row("new.ply")) == "car"


def test_shared_file_names_do_not_make_another_folder_the_right_one(project, own_meshes, tmp_path):
    for path in own_meshes.glob("*/*"):
        (tmp_path / "wrong" / path.parent.name).mkdir(parents=True, exist_ok=True)
        shutil.copy(
            own_meshes / "mug/mug-01.ply", tmp_path / "wrong" / path.relative_to(own_meshes)
        )
    assert "holds 1 of the study's 60" in run("build", project, tmp_path / "wrong").stderr


def test_a_path_elsewhere_is_never_taken_for_a_stored_item(tmp_path):
    ok("import", tmp_path / "s", write(tmp_path / "t.csv", ["img1", "img2"], np.eye(2)))
    assert "no item" in run("query", tmp_path / "s", "elsewhere/img1.jpg").stderr
    (tmp_path / "img1.jpg").write_bytes(b"another picture")
    assert "cannot describe an image" in run("query", tmp_path / "s", tmp_path / "img1.jpg").stderr

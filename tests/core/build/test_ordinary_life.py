"""Files are moved, tables imported again and projects copied, and nothing is lost or mixed up."""

import functools
import json
import os
import shutil

import numpy as np
import pytest
from samples import CASES, clusters, ok, run, study_of, views_of_one_world
from threadpoolctl import threadpool_info

from shapescope.core import api, parallel
from shapescope.core.deploy.script import python_script
from shapescope.core.present.scenes.previews import preview


def write(path, ids, vectors, **columns):
    names = [f"f{i}" for i in range(vectors.shape[1])]
    rows = zip(ids, *columns.values(), *vectors.T)
    lines = [",".join(map(str, row)) for row in [("id", *columns, *names), *rows]]
    path.parent.mkdir(exist_ok=True)
    path.write_text("\n".join(lines) + "\n")
    return path


def vectors_by_id(study, name):
    space = study.space(name)
    return {study.collection.ids[row]: v.tolist() for row, v in zip(space.rows, space.vectors)}


def damage(study, name):
    entries = json.loads((study / "study.json").read_text())["spaces"]
    file = next(entry["vectors"] for entry in entries if entry["name"] == name)
    (study / "arrays" / file).write_bytes(b"")


@pytest.fixture
def project(own_meshes, tmp_path):
    """A study of 60 meshes with a descriptor, an imported space and its labels."""
    ok("build", tmp_path / "s", own_meshes, "--descriptors", "d2", "--labels", "none")
    ids = api.open_study(tmp_path / "s").collection.ids
    labels = [name.split("/")[0] for name in ids]
    ok("import", tmp_path / "s", write(tmp_path / "mine.csv", ids, clusters(60)[0], label=labels))
    return tmp_path / "s"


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


@pytest.mark.parametrize(
    "members", [[], ["d2", "third"], ["d2", "third", "--weight=1", "--weight=1"]]
)
def test_fused_has_every_item_whatever_a_table_covers(own_meshes, tmp_path, members):
    path = tmp_path / "s"
    ok("build", path, own_meshes, "--descriptors", "d2")
    ids = api.open_study(path).collection.ids[:20]
    ok("import", path, write(tmp_path / "third.csv", ids, clusters(20)[0]))
    ok("fuse", path, *members)
    shutil.copy(CASES / "meshes/off_plain.off", own_meshes / "late.off")
    ok("build", path, own_meshes)
    assert len(api.open_study(path).space("fused").rows) == 61
    assert len(ok("query", path, "late.off", "--top", 99, "--json")["results"]) == 60


def test_importing_again_renews_the_space_with_its_earlier_choices(tmp_path):
    vectors, labels = clusters(40, width=5)
    ids, home = [f"i{n}" for n in range(40)], tmp_path / "project"
    home.mkdir()
    files = [write(home / part / "t.csv", ids, vectors, digit=labels) for part in "ab"]
    options = ["--label-column", "digit", "--metric", "l2", "--scale", "none", "--no-fuse"]
    ok("import", home / "s", *files, *options)
    home = home.rename(tmp_path / "moved")
    write(home / "b/t.csv", ids, 2 * vectors, digit=labels)
    ok("import", home / "s", home / "b/t.csv", home / "a/t.csv", "--no-fuse")
    other = write(tmp_path / "other.csv", ids, 3 * vectors, digit=labels)
    ok("import", home / "s", other, "--name", "t", "--no-fuse")
    study = api.open_study(home / "s")
    assert study.names == ["t", "t-2"]
    for space, factor in zip(study.spaces, (3, 2)):
        assert space.vectors == pytest.approx(factor * vectors)
        assert (space.metric.name, space.metric.scaling) == ("l2", "none")
    renewed = api.add_table(study, api.read_table(home / "b/t.csv"), fuse=False).study
    assert renewed.space("t-2").dimensions == 5


def test_no_output_overwrites_an_input_or_a_study(project, own_meshes, tmp_path):
    labels = tmp_path / "labels.csv"
    labels.write_text("id,class\n" + "".join(f"car-0{n},car\n" for n in (1, 2, 3)))
    ok("prune", project, "mine", "--name", "p")
    (tmp_path / "link.csv").hardlink_to(tmp_path / "mine.csv")
    files = [labels, tmp_path / "mine.csv", project / "study.json", own_meshes / "car/car-01.ply"]
    before = [path.read_bytes() for path in files]
    for arguments in (
        ["export", project, "mine", tmp_path / "mine.csv"],
        ["export", project, "mine", tmp_path / "link.csv"],
        ["export", project, "p", project / "study.json"],
        ["report", project, project / "study.json"],
        ["report", project, own_meshes / "car/car-01.ply"],
        ["evaluate", project, "--labels", labels, "--table", labels],
        ["query", project, "car-01", "--table", tmp_path / "mine.csv"],
    ):
        assert "write to another file" in run(*arguments).stderr
    assert [path.read_bytes() for path in files] == before


def test_the_api_saves_over_its_own_work_but_not_over_another_writers(saved):
    study = api.open_study(saved)
    api.save_study(api.prune(study, "d2", name="first"), saved)
    api.save_study(api.prune(study, "d2", name="second"), saved)
    ok("prune", saved, "d2", "--name", "theirs")
    with pytest.raises(api.ShapescopeError, match="someone else"):
        api.save_study(api.remove(study, "fused"), saved)
    assert "theirs" in api.open_study(saved).names


def test_labels_chosen_after_a_build_select_nothing(project, own_meshes, tmp_path):
    (tmp_path / "few.cla").write_text("PSB 1 1 2 car 0 2 car-01 car-02")
    ok("relabel", project, tmp_path / "few.cla")
    assert "60 items, 1 class" in ok("build", project, own_meshes).stdout


def test_an_unreadable_folder_keeps_its_items(project, own_meshes, monkeypatch):
    scandir = os.scandir

    def refuse(path):  # permissions do not bind root, who often runs the tests
        if str(path).endswith("mug"):
            raise PermissionError(13, "Permission denied", str(path))
        return scandir(path)

    monkeypatch.setattr(os, "scandir", refuse)
    said = ok("build", project, own_meshes).stderr
    assert "mug: Permission denied" in said and "removed" not in said
    assert len(api.open_study(project).space("d2").rows) == 60


def test_shared_file_names_do_not_make_another_folder_the_right_one(project, own_meshes, tmp_path):
    for path in own_meshes.glob("*/*"):
        (tmp_path / "wrong" / path.parent.name).mkdir(parents=True, exist_ok=True)
        shutil.copy(
            own_meshes / "mug/mug-01.ply", tmp_path / "wrong" / path.relative_to(own_meshes)
        )
    assert "holds 1 of the study's 60" in run("build", project, tmp_path / "wrong").stderr


def test_children_of_a_damaged_parent_are_made_again_or_stay_closed(tmp_path):
    ids, path = [f"i{n}" for n in range(40)], tmp_path / "s"
    ok("import", path, write(tmp_path / "t.csv", ids, clusters(40)[0]))
    ok("prune", path, "t", "--name", "p")
    damage(path, "t")
    ok("import", path, write(tmp_path / "t.csv", ids, clusters(40, seed=1)[0]))
    study = api.open_study(path)
    assert study.space("p").vectors == pytest.approx(
        study.space("p").recipe.apply(study.space("t").vectors)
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


def test_arrays_without_their_manifest_are_left_alone(project, tmp_path):
    (project / "study.json").unlink()
    arrays = sorted(project.glob("arrays/*"))
    assert "no study.json" in run("import", project, tmp_path / "mine.csv").stderr
    assert sorted(project.glob("arrays/*")) == arrays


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


def test_a_path_elsewhere_is_never_taken_for_a_stored_item(tmp_path):
    ok("import", tmp_path / "s", write(tmp_path / "t.csv", ["img1", "img2"], np.eye(2)))
    assert "no item" in run("query", tmp_path / "s", "elsewhere/img1.jpg").stderr
    (tmp_path / "img1.jpg").write_bytes(b"another picture")
    assert "cannot describe an image" in run("query", tmp_path / "s", tmp_path / "img1.jpg").stderr


def test_a_recipe_finds_columns_by_name_in_any_case_or_refuses(tmp_path):
    recipe, out = CASES / "format-1-project/recipe.json", tmp_path / "out.npz"
    found = []
    for header, row in (("w,x,y,z", "1,2,3,4"), ("Z,y,x,w", "4,3,2,1"), ("a,b,c,d", "1,2,3,4")):
        (tmp_path / "t.csv").write_text(f"{header}\n{row}\n")
        api.apply(recipe, tmp_path / "t.csv", out)
        found.append(np.load(out)["vectors"].tolist())
    assert found[0] == found[1] == found[2] and found[0][0][1] == 4
    (tmp_path / "t.csv").write_text("z,y,x,other\n4,3,2,1\n")
    assert "lacks w" in run("apply", recipe, tmp_path / "t.csv", out).stderr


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


def test_exported_fused_vectors_come_with_a_word_on_how_they_rank(saved, tmp_path):
    assert "do not rank as 'fused' does" in ok("export", saved, "fused", tmp_path / "f.npz").stderr
    with pytest.warns(UserWarning, match="do not rank"):
        api.export(api.open_study(saved), "fused", tmp_path / "f.npz")


def reach(shape, factor):
    return [factor * shape.radii.max(), 1]


@pytest.mark.parametrize("kind", ["closure", "partial", "array"])
def test_a_plugin_is_computed_again_only_when_a_value_that_it_uses_changes(meshes, kind):
    calls = []

    def closure(factor):
        return lambda shape: calls.append(1) or reach(shape, factor)

    make = {
        "closure": closure,
        "partial": lambda factor: functools.partial(reach, factor=factor),
        "array": lambda factor: closure(np.array(factor)),
    }[kind]
    study, found = api.Study(), []
    for factor in (1, 2):
        calls.clear()
        api.register(make(factor), name="reach")
        study = api.build(study, meshes / "mug", descriptors=["reach"]).study
        assert api.build(study, meshes / "mug").study.spaces == study.spaces
        found.append(study.space("reach").vectors[:, 0])
    assert found[1] == pytest.approx(2 * found[0])


def test_no_array_of_a_space_can_be_written_to():
    study = api.prune(study_of({"a": clusters()[0]}), "a", name="p")
    space = study.space("p")
    for array in (space.vectors, space.rows, space.points, space.recipe.merge.weights):
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 0


def test_limits_on_blas_that_overlap_are_all_undone():
    before = [library["num_threads"] for library in threadpool_info()]
    first, second = parallel.blas_threads(1), parallel.blas_threads(1)
    first.__enter__(), second.__enter__()
    first.__exit__(None, None, None)
    assert {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"} == {1}
    second.__exit__(None, None, None)
    assert [library["num_threads"] for library in threadpool_info()] == before

"""The up that a user sets: where it holds, and what a build does with it."""

import shutil
from dataclasses import replace

import numpy as np
import pytest
from samples import ok, run

from shapescope.core import api
from shapescope.core.media import plugins
from shapescope.core.media.mesh.descriptors import multiview
from shapescope.core.media.mesh.render.pictures import display_pose
from shapescope.core.media.pretrained.weights import exact
from shapescope.core.model.ups import followed, up_at
from shapescope.core.present.scenes.up_choices import up_choices

X, Z = (1, 0, 0), (0, 0, 1)


@pytest.fixture
def folder(meshes, tmp_path):
    for name in ("chair", "mug"):
        shutil.copytree(meshes / name, tmp_path / "few" / name)
    return tmp_path / "few"


@pytest.fixture
def viewed(folder, tmp_path, monkeypatch):
    """A study whose `multiview` vectors are the views' own pixels."""

    def pixels(model, pictures):
        return np.float32(pictures)[..., 3].reshape(len(pictures), -1) + 1

    monkeypatch.setattr(plugins, "pinned", exact)  # which needs no torch
    monkeypatch.setattr(multiview, "_size", lambda model: 12)
    monkeypatch.setattr(multiview, "_embed_pictures", pixels)
    (model := tmp_path / "model").mkdir()
    (model / "config.json").write_text("{}")
    return api.build(api.Study(), folder, descriptors=[f"multiview:{model}", "d2"]).study


def changed_ids(before, after, place):
    differs = (before.spaces[place].vectors != after.spaces[place].vectors).any(axis=1)
    return [after.collection.ids[row] for row in np.flatnonzero(differs)]


@pytest.mark.parametrize(("up", "direction"), [("x", X), ("-Y", (0, -1, 0)), ("0,3,4", (0, 3, 4))])
@pytest.mark.parametrize("z_is_up", [False, True])
def test_heights_in_pictures_are_along_the_users_up(built, up, direction, z_is_up):
    mesh = replace(api.set_up(built, up).study.collection.load(0), z_is_up=z_is_up)
    assert np.corrcoef(display_pose(mesh)[:, 1], mesh.vertices @ direction)[0, 1] > 0.9999


def test_the_narrowest_setting_holds_until_a_wider_one_replaces_it(built):
    study = api.set_up(api.set_up(built, "z").study, "x", "mug").study
    study = api.set_up(study, "auto", "mug-02").study
    rows = study.collection.rows(["chair-01", "mug-01", "mug-02"])
    assert [study.collection.up(row) for row in rows] == [Z, X, None]
    assert api.set_up(study, "auto").study.collection.ups == {}


@pytest.mark.parametrize(
    ("ups", "successors", "expected"),
    [
        ({"a/1": X}, {"a/1": "a/2", "a/2": "a/1"}, {"a/2": X, "a/1": None}),
        ({"a/": X}, {"a/1": "b/1", "a/c/2": "b/c/2"}, {"b/1": X, "b/c/2": X, "b/new": X}),
        ({"a/": X}, {"a/1": "b/1", "b/2": "b/2"}, {"b/1": X, "b/2": None}),
        ({"a/": X, "b/": Z}, {"a/1": "b/1", "a/2": "a/2"}, {"b/1": Z, "a/2": X}),
        ({"a/1": X, "b/": Z}, {"a/1": "b/1"}, {"b/1": X}),
    ],
    ids=["swapped", "folder renamed", "moved out", "moved in", "moved in with its own"],
)
def test_ups_follow_moved_files(ups, successors, expected):
    assert {name: up_at(followed(ups, successors), name) for name in expected} == expected


def test_a_build_renews_only_the_views_of_meshes_with_a_new_up(viewed, folder, tmp_path):
    edited, notes = api.set_up(viewed, "z", "mug-02")
    assert "next build renews 1 mesh" in notes[1]
    api.save_study(edited, tmp_path / "s")
    (folder / "mug/mug-02.ply").rename(folder / "mug/mug-02b.ply")
    renewed, notes = api.build(api.open_study(tmp_path / "s"), folder)
    assert "Described 1 mesh" in notes[0] and "up has changed: mug/mug-02b.ply" in notes[1]
    assert changed_ids(viewed, renewed, 0) == ["mug/mug-02b.ply"]
    assert changed_ids(viewed, renewed, 1) == []
    api.save_study(renewed, tmp_path / "t")
    assert "Described 0" in api.build(api.open_study(tmp_path / "t"), folder).notes[0]
    restored = api.build(api.set_up(renewed, "auto").study, folder).study
    assert changed_ids(viewed, restored, 0) == []


def test_a_copy_that_comes_into_a_folder_is_described_with_its_up(viewed, folder):
    shutil.copy(folder / "chair/chair-01.ply", folder / "mug/seat.ply")
    study = api.build(api.set_up(viewed, "x", folder / "mug").study, folder).study
    rows = study.collection.rows(["chair-01", "seat"])
    assert [study.collection.up(row) for row in rows] == [None, X]
    assert not np.allclose(*study.spaces[0].vectors[rows])


def test_a_space_of_the_former_views_answers_files_until_a_build_renews_it(viewed, folder):
    space = viewed.spaces[0]
    version = space.recipe.version.replace("upright 3", "upright 2")
    space = replace(space, recipe=replace(space.recipe, version=version))
    old = replace(viewed, spaces=(space, *viewed.spaces[1:]))
    outside = shutil.copy(folder / "mug/mug-01.ply", folder.parent / "asked.ply")
    assert api.query(old, outside, space=space.name)[0][0] == "mug/mug-01.ply"
    notes = api.build(old, folder).notes
    assert "Described 6" in notes[0] and "as the descriptor has changed" in " ".join(notes)


def test_an_askew_mesh_is_offered_its_own_ups_and_a_folder_the_axes(built):
    row = built.collection.row("chair-01")
    own, shared = (up_choices(built.collection, row, 8, shared=each) for each in (False, True))
    assert len(own) == 6 and 0.9 < own[0].up[1] < 1
    assert [choice.axis for choice in shared] == ["x", "y", "z", "-x", "-y", "-z"]


def test_the_command_takes_a_negative_axis_and_refuses_nonsense(saved):
    assert "4 meshes" in ok("up", saved, "-z", "mug", "chair-01").stdout
    assert api.open_study(saved).collection.ups["mug/"] == (0, 0, -1)
    for wrong in ("w", "0,0,0", "1,2", "nan,0,1"):
        assert "is no direction" in run("up", saved, wrong).stderr
    assert "There is no item" in run("up", saved, "z", "cups").stderr

import functools
import shutil
import sys

import numpy as np
import pytest
from samples import ok, run, write_turned

from shapescope.core import api, errors
from shapescope.core.media.pretrained import networks


def test_an_entry_point_becomes_a_descriptor(meshes, tmp_path, monkeypatch):
    (tmp_path / "their_package.py").write_text(
        "def spans(shape):\n    return shape.points.std(axis=0)\n"
    )
    (info := tmp_path / "their_package-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: their-package\nVersion: 1\n")
    (info / "entry_points.txt").write_text(
        "[shapescope.descriptors]\ntheir-spans = their_package:spans\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    space = api.build(api.Study(), meshes, descriptors=["their-spans"]).study.space("their-spans")
    assert space.vectors.shape == (60, 3)
    assert (np.diff(space.vectors) < 0.02).all()


def test_an_extractor_that_fails_on_one_mesh_loses_only_that_vector(meshes):
    victim = api.read_mesh(meshes / "mug/mug-01.ply").digest

    @api.register
    def fussy(shape):
        return [shape.radii.max() / (1 if shape.mesh.digest != victim else int("x"))]

    study = api.build(api.Study(), meshes, descriptors=["d2", "fussy"]).study
    assert [len(study.space(name).rows) for name in ("d2", "fussy")] == [60, 59]
    assert [(s.id, "'fussy' failed" in s.cause) for s in study.collection.skipped] == [
        ("mug/mug-01.ply", True)
    ]


@pytest.mark.usefixtures("downloads")
def test_multiview_runs_the_real_model_and_answers_words(meshes, tmp_path):
    for kind in ("chair", "aircraft", "mug"):
        shutil.copytree(meshes / kind, tmp_path / "few" / kind)
    ok("build", tmp_path / "s", tmp_path / "few", "--descriptors", "multiview,d2,depth")
    assert not networks.needs_download("google/siglip-base-patch16-224")
    assert ok("evaluate", tmp_path / "s", "--space", "multiview", "--json")["spaces"][0]["nn"] == 1
    copy = write_turned(meshes / "chair/chair-02.ply", tmp_path / "copy.stl")
    assert ok("query", tmp_path / "s", copy, "--json")["results"][0]["id"] == "chair/chair-02.ply"
    for words, kind in (("something to sit on", "chair"), ("aeroplane", "aircraft")):
        found = ok("query", tmp_path / "s", "--text", words, "--top", 3, "--json")["results"]
        assert [each["label"] for each in found] == [kind] * 3


def test_a_model_that_cannot_be_loaded_is_explained(meshes, tmp_path):
    pytest.importorskip("transformers")
    done = run("build", tmp_path / "s", meshes, "--descriptors", f"multiview:{tmp_path}")
    assert done.returncode == 1 and "could not be loaded" in done.stderr


def test_a_missing_extra_is_named(meshes, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    done = run("build", tmp_path / "s", meshes, "--descriptors", f"multiview:{tmp_path}")
    assert done.returncode == 1 and "'neural' extra" in done.stderr


def test_the_command_for_an_extra_installs_into_this_environment(tmp_path, monkeypatch):
    monkeypatch.setattr(errors, "find_spec", lambda name: True)
    message = errors.needs_extra("cluster", "A scheduler")
    assert sys.executable in message and "-m pip install" in message
    assert "distributed>=" in message and "torch" not in message
    monkeypatch.setattr(errors, "find_spec", lambda name: None)
    monkeypatch.setattr(shutil, "which", lambda name: name)
    assert "run: uv pip install --python " in errors.needs_extra("cad", "STEP")
    monkeypatch.setattr(sys, "prefix", str(tmp_path))
    (tmp_path / "pipx_metadata.json").write_text("{}")
    assert f"run: pipx inject {tmp_path.name} " in errors.needs_extra("cad", "STEP")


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

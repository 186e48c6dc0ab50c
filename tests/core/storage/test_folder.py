import errno
import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from samples import CASES, COMMAND, QUICK, clusters, ok, run, study_of

from shapescope.core import api
from shapescope.core.errors import StudyError
from shapescope.core.storage.folder import StudyFolder

posix = pytest.mark.skipif(os.name != "posix", reason="uses POSIX limits and signals")


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def same(first, second):
    assert (first.names, first.collection.ids, first.damaged) == (
        second.names,
        second.collection.ids,
        (),
    )
    for a, b in zip(first.spaces, second.spaces):
        assert np.array_equal(a.distances_from(np.arange(3)), b.distances_from(np.arange(3)))


def edit_manifest(study, change):
    manifest = json.loads((study / "study.json").read_text())
    change(manifest)
    (study / "study.json").write_text(json.dumps(manifest))
    return manifest


def test_every_kind_of_space_survives_saving(built, tmp_path):
    study = api.regauge(
        api.learn(api.prune(built, "sprh", name="p"), "p", name="l"), "d2", "cosine", "standard"
    )
    api.save_study(study, tmp_path / "s")
    same(api.open_study(tmp_path / "s"), study)


def test_the_format_1_fixture_opens_whole():
    study, expected = (
        api.open_study(CASES / "format-1.study"),
        json.loads((CASES / "format-1.json").read_text()),
    )
    assert study.names == list(expected) and not study.damaged
    assert {space.recipe.kind for space in study.spaces} == {
        "extract",
        "import",
        "prune",
        "learn",
        "fuse",
    }
    assert study.collection.load(0).area > 0 and len(study.collection.class_names) == 4
    for name, results in expected.items():
        assert dict(api.query(study, study.collection.ids[0], space=name, top=3)) == pytest.approx(
            results, abs=1e-4
        )
        space = study.space(name)
        if space.parents:
            assert space.transform.transform(
                *(p.vectors for p in study.parents(space))
            ) == pytest.approx(space.vectors, abs=1e-3)


KILL_AT_EACH_STEP = """
import os, signal, sys
from shapescope.core import api
study = api.prune(api.open_study(sys.argv[1]).without("ray"), "sprh", name="new")
study.revisions.clear()  # each child is to replace what the last one left
for stop in range(1000):
    if (child := os.fork()) == 0:
        steps = iter(range(10**6))
        def watch(event, arguments):
            if event in ("open", "os.rename", "os.remove", "os.mkdir") and next(steps) == stop:
                os.kill(os.getpid(), signal.SIGKILL)
        sys.addaudithook(watch)
        api.save_study(study, sys.argv[1])
        os._exit(0)
    ended = os.waitpid(child, 0)[1]
    found = api.open_study(sys.argv[1])
    print(ended, len(found.damaged), "new" in found.names, "ray" in found.names)
    if ended != signal.SIGKILL:
        break
"""


@posix
def test_a_kill_at_any_step_of_a_save_leaves_the_old_study_or_the_new(saved):
    lines = subprocess.run(
        [sys.executable, "-c", KILL_AT_EACH_STEP, saved], capture_output=True, text=True, check=True
    ).stdout.splitlines()
    assert lines[0] == "9 0 False True" and lines[-1] == "0 0 True False"
    assert set(lines[:-1]) == {"9 0 False True", "9 0 True False"}


@posix
@pytest.mark.slow
def test_a_killed_build_leaves_the_study_whole_and_resumes(saved, built, meshes, tmp_path):
    plugin, calls = tmp_path / "slow.py", tmp_path / "calls"
    plugin.write_text(
        "import time\nfrom shapescope.core import api\n@api.register\ndef slow(shape):\n"
        f"    time.sleep(0.05)\n    open({str(calls)!r}, "
        f"'a').write('.')\n    return [shape.radii.max()]\n"
    )
    arguments = ["--plugin", plugin, "build", saved, meshes, "--descriptors", "slow", "--jobs", "1"]
    with subprocess.Popen([*COMMAND, *arguments]) as child:
        while child.poll() is None and not (calls.exists() and calls.stat().st_size > 30):
            time.sleep(0.01)
        child.kill()
    same(api.open_study(saved), built)
    assert "needed no work" in ok(*arguments).stderr
    assert len(api.open_study(saved).space("slow").rows) == 60


@posix
def test_a_full_disk_leaves_the_study_whole(saved, built, tmp_path):
    import resource

    np.save(tmp_path / "big.npy", clusters(60, width=2000)[0])
    done = subprocess.run(
        [*COMMAND, "import", saved, tmp_path / "big.npy"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000)),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 1 and "has room" in done.stderr and "Traceback" not in done.stderr
    same(api.open_study(saved), built)
    assert not list(saved.rglob("*.partial"))


def test_a_read_only_folder_gets_a_clear_error(built, tmp_path, monkeypatch):
    def refuse(*_):  # permissions do not bind root, who often runs the tests
        raise OSError(errno.EROFS, "Read-only file system")

    monkeypatch.setattr(os, "mkdir", refuse)
    with pytest.raises(
        StudyError, match=r"cannot be written \(Read-only file system\); save to another"
    ):
        api.save_study(built, tmp_path / "s")


def test_a_second_writer_is_refused_and_a_reader_is_not(saved):
    with StudyFolder(saved).writing():
        writer = subprocess.run(
            [*COMMAND, "prune", saved, "d2", "--name", "p"], capture_output=True, text=True
        )
        reader = subprocess.run([*COMMAND, "info", saved], capture_output=True, text=True)
    assert writer.returncode == 1 and "another program" in writer.stderr
    assert reader.returncode == 0 and "60 items" in reader.stdout


def test_a_save_never_overwrites_what_another_writer_saved_meanwhile(saved):
    folder = StudyFolder(saved)
    study = folder.load()
    ok("prune", saved, "d2", "--name", "theirs")
    with pytest.raises(StudyError, match="someone else"):
        folder.save(study)
    assert "theirs" in api.open_study(saved).names


@pytest.mark.parametrize(
    "damage", [lambda data: data[:200], lambda data: data[:-1] + b"\x55", lambda data: b""]
)
def test_a_damaged_array_is_named_and_the_rest_opens(tmp_path, damage):
    api.save_study(study_of({"a": clusters()[0], "b": clusters(seed=1)[0]}), tmp_path)
    path = tmp_path / "arrays" / edit_manifest(tmp_path, len)["spaces"][0]["vectors"]
    whole = path.read_bytes()
    path.write_bytes(damage(whole))
    assert path.name in ok("prune", tmp_path, "b", "--name", "p").stderr
    assert api.open_study(tmp_path).names == ["b", "p"]
    path.write_bytes(whole)
    assert sorted(api.open_study(tmp_path).names) == ["a", "b", "p"]


def test_a_newer_format_is_refused_and_left_untouched(saved, meshes):
    edit_manifest(saved, lambda manifest: manifest.update(version=manifest["version"] + 1))
    before = snapshot(saved)
    for arguments in (["compare", saved], ["build", saved, meshes]):
        assert "newer format" in run(*arguments).stderr
    assert snapshot(saved) == before


def test_build_never_overwrites_a_folder_that_is_not_a_study(own_meshes):
    before = snapshot(own_meshes)
    assert "is not a study" in run("build", own_meshes, own_meshes).stderr
    assert snapshot(own_meshes) == before


class Bomb:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def test_someone_elses_study_runs_no_code_and_writes_nothing_outside(saved, tmp_path):
    def tamper(manifest):
        np.save(
            saved / "arrays" / manifest["spaces"][0]["vectors"], np.array([Bomb(tmp_path / "ran")])
        )
        manifest["spaces"][1]["vectors"] = "../../outside.npy"
        manifest["spaces"][2]["recipe"]["kind"] = "os.system"

    np.save(tmp_path / "outside.npy", np.zeros((60, 625), np.float32))
    edit_manifest(saved, tamper)
    before = snapshot(tmp_path)
    assert api.open_study(saved).names == QUICK[3:]
    ok("compare", saved)
    shutil.rmtree(saved / "cache")  # which now has the maps and scores
    assert snapshot(tmp_path) == before


@posix
def test_a_link_inside_a_study_is_not_written_through(saved, meshes, tmp_path):
    (tmp_path / "private").mkdir()
    (saved / "cache").symlink_to(tmp_path / "private")
    assert "leads out of the study" in run("build", saved, meshes).stderr
    assert not list((tmp_path / "private").iterdir())


def test_moved_meshes_can_be_relinked_and_a_changed_one_is_noticed(own_meshes, tmp_path):
    ok("build", tmp_path / "s", own_meshes, "--descriptors", "d2")
    moved = own_meshes.rename(tmp_path / "elsewhere")
    assert "relink" in ok("query", tmp_path / "s", "mug-01").stderr
    assert ok("relink", tmp_path / "s", moved).stderr == ""
    shutil.copy(moved / "car/car-01.ply", moved / "mug/mug-01.ply")
    assert "mug/mug-01.ply" in ok("info", tmp_path / "s").stderr


def test_a_study_that_moves_with_its_meshes_finds_them(own_meshes, tmp_path, tmp_path_factory):
    ok("build", tmp_path / "s", own_meshes, "--descriptors", "d2")
    copy = shutil.copytree(tmp_path, tmp_path_factory.mktemp("moved") / "copy")
    assert api.open_study(copy / "s").collection.folder == copy / "meshes"


@posix
@pytest.mark.parametrize("name", ["huge.off", "huge.stl", "huge.csv", "huge.npy"])
def test_input_past_the_limits_is_refused_under_a_memory_cap(tmp_path, name):
    import resource

    path = tmp_path / name
    if name == "huge.off":
        path.write_text("OFF\n2000000000 2000000000 0\n0 0 0\n")
    elif name == "huge.npy":
        np.lib.format.open_memmap(path, "w+", np.float32, (3_000_000, 500))
    else:
        with path.open("wb") as sparse:
            sparse.truncate(5 * 2**30)
    done = subprocess.run(
        [
            *COMMAND,
            *(["import", tmp_path / "s"] if name in ("huge.csv", "huge.npy") else ["inspect"]),
            path,
        ],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30)),
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 1 and "limit" in done.stderr and len(done.stderr.splitlines()) == 1


def test_the_api_saves_over_its_own_work_but_not_over_another_writers(saved):
    study = api.open_study(saved)
    api.save_study(api.prune(study, "d2", name="first"), saved)
    api.save_study(api.prune(study, "d2", name="second"), saved)
    ok("prune", saved, "d2", "--name", "theirs")
    with pytest.raises(api.ShapescopeError, match="someone else"):
        api.save_study(api.remove(study, "fused"), saved)
    assert "theirs" in api.open_study(saved).names


def test_arrays_without_their_manifest_are_left_alone(project, tmp_path):
    (project / "study.json").unlink()
    arrays = sorted(project.glob("arrays/*"))
    assert "no study.json" in run("import", project, tmp_path / "mine.csv").stderr
    assert sorted(project.glob("arrays/*")) == arrays

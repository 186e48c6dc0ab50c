"""Machines unlike the developer's: no home folder, an ASCII locale, and Windows's file rules."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from samples import COMMAND, ok

from shapescope.core import files
from shapescope.core.errors import ShapescopeError
from shapescope.core.storage.arrays import ArrayStore

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="It imitates others on Linux")
KERNEL = """
from shapescope.core.kernels import kernel

@kernel()
def double(number):
    return 2 * number

print(double(21))
"""


@linux_only
@pytest.mark.parametrize("private", [True, False])
def test_kernels_run_with_a_read_only_install_and_no_home(tmp_path, private):
    (tmp_path / "program.py").write_text(KERNEL)
    blocked = tmp_path / "__pycache__"
    blocked.touch()  # permissions would not stop root
    cache = tmp_path / f"shapescope-kernels-{os.getuid()}"
    if not private:
        cache.mkdir()
        cache.chmod(0o777)
    settings = {"HOME": str(blocked), "TMPDIR": str(tmp_path)}
    done = subprocess.run(
        [sys.executable, tmp_path / "program.py"], env=settings, capture_output=True, text=True
    )
    assert done.stdout == "42\n", done.stderr
    assert any(cache.rglob("*.nbi")) == private


@linux_only
@pytest.mark.slow
def test_a_study_with_accented_names_works_in_an_ascii_locale(meshes, tmp_path):
    folder, study = tmp_path / "modèles", tmp_path / "étude"
    shutil.copytree(meshes / "mug", folder)
    (folder / "mug-01.ply").rename(folder / "tasse à café.ply")
    ok("build", study, folder, "--descriptors", "d2")
    shutil.copy(meshes / "chair/chair-02.ply", folder / "椅子.ply")
    settings = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}

    def command(*arguments):
        done = subprocess.run([*COMMAND, *arguments], env=settings, capture_output=True)
        assert done.returncode == 0, done.stderr
        return done

    built = command("build", study, folder)
    assert b"Described 1 mesh; 3 needed no work" in built.stdout + built.stderr
    found = json.loads(command("query", study, "tasse à café.ply", "--json").stdout)
    assert "椅子" in json.dumps(found, ensure_ascii=False)


def refuse_replacing(monkeypatch, in_use):
    """Windows's rule, for the files of which `in_use` is true."""
    replace = Path.replace

    def strict(source, target):
        if in_use(target):
            raise PermissionError(13, "Access is denied")
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", strict)
    monkeypatch.setattr(files.time, "sleep", lambda seconds: None)


@linux_only
def test_a_damaged_array_is_unmapped_before_it_is_replaced(tmp_path, monkeypatch):
    array = np.arange(100.0)
    store = ArrayStore(tmp_path)
    name = store.write(array)
    store.flush()
    np.save(tmp_path / name, array + 1)
    refuse_replacing(monkeypatch, lambda path: str(path) in Path("/proc/self/maps").read_text())
    with pytest.raises(ShapescopeError) as kept:
        ArrayStore(tmp_path).read(name)
    store.write(array)
    store.flush()
    assert "damaged" in str(kept.value)
    assert np.array_equal(ArrayStore(tmp_path).read(name), array)


def test_a_save_waits_for_a_reader_to_let_go(tmp_path, monkeypatch):
    held = iter([True, True, False])
    refuse_replacing(monkeypatch, lambda path: next(held))
    files.write_text(tmp_path / "a.csv", "new")
    assert (tmp_path / "a.csv").read_text() == "new"


def test_a_file_that_stays_open_is_kept_and_the_remedy_named(tmp_path, monkeypatch):
    (tmp_path / "a.csv").write_text("old")
    refuse_replacing(monkeypatch, lambda path: True)
    with pytest.raises(ShapescopeError, match="close any program"):
        files.write_text(tmp_path / "a.csv", "new")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]

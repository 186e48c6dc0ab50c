"""Small data with known structure, and the command line as a function."""

import contextlib
import io
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import trimesh
from scipy.spatial.transform import Rotation

from shapescope.cli.main import main
from shapescope.core import api
from shapescope.core.model.columns import Column
from shapescope.core.tables.table import FeatureTable

CASES = Path(__file__).parents[1] / "cases"
COMMAND = [sys.executable, "-m", "shapescope.cli"]
QUICK = ["depth", "sprh", "d2", "ray"]


def clusters(count=240, classes=8, width=24, noise=1.0, seed=0):
    """Vectors around class centres, in a space of their own for each seed, and their classes."""
    rng, labels = np.random.default_rng(seed), np.arange(count) % classes
    vectors = rng.normal(size=(classes, width))[labels] + noise * rng.normal(size=(count, width))
    return vectors.astype(np.float32), labels


def views_of_one_world(noises, count=300, width=40):
    """Spaces that all see the same hidden points, each through its own distortion and noise."""
    hidden, labels = clusters(count, classes=15, width=6, noise=0.45)
    spaces = {}
    for seed, (name, noise) in enumerate(noises.items(), 1):
        rng = np.random.default_rng(seed)
        seen = np.sin(hidden @ rng.normal(size=(6, width)) * 0.4 + rng.uniform(0, 6, width))
        spaces[name] = (seen + noise * rng.normal(size=seen.shape)).astype(np.float32)
    return spaces, labels


def study_of(spaces, labels=None, study=None, **options):
    study = study or api.Study()
    for name, vectors in spaces.items():
        table = FeatureTable(
            Path(f"{name}.csv"),
            np.asarray(vectors, np.float32),
            tuple(f"c{i}" for i in range(vectors.shape[1])),
            [f"item{i}" for i in range(len(vectors))],
            ()
            if labels is None
            else (Column.of("class", "text", [f"kind{n}" if n != -1 else "" for n in labels]),),
            None if labels is None else "class",
        )
        study = api.add_table(study, table, name=name, fuse=False, **options).study
    return study


def write_turned(source, target, seed=0):
    """A copy of a mesh file that is turned, scaled and moved."""
    mesh, rng = api.read_mesh(source), np.random.default_rng(seed)
    vertices = Rotation.random(rng=rng).apply(mesh.vertices) * rng.uniform(0.1, 20) + rng.normal(
        size=3
    )
    trimesh.Trimesh(vertices, mesh.faces, process=False).export(target)
    return target


def run(*arguments):
    """A command's exit code, stdout and stderr, from the real entry point but in this process."""

    out, err = io.StringIO(), io.StringIO()
    with (
        pytest.MonkeyPatch.context() as patch,
        contextlib.redirect_stdout(out),
        contextlib.redirect_stderr(err),
    ):
        patch.setattr(sys, "argv", ["shapescope", *map(str, arguments)])
        with pytest.raises(SystemExit) as exit:
            main()
    return subprocess.CompletedProcess(arguments, exit.value.code, out.getvalue(), err.getvalue())


def ok(*arguments):
    done = run(*arguments)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout) if "--json" in arguments else done

"""How often a mesh is stood up rightly, as it lies and turned at random."""

from itertools import product
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from shapescope.core import api
from shapescope.core.media.mesh.demo import synthetic
from shapescope.core.media.mesh.mesh import Mesh, make_mesh, with_triangles
from shapescope.core.media.mesh.render.pictures import file_ups

from ..harness import CLASSIFICATIONS, Bench, table

Known = tuple[Mesh, np.ndarray]  # a mesh, and its true up


def demo(seed: int) -> list[Known]:
    places = product(range(len(synthetic.CLASSES)), range(20))
    solids = (synthetic.example(kind, number, seed) for kind, number in places)
    return [(make_mesh(solid.vertices, solid.faces), up) for solid, up in solids]


def prusa(bench: Bench) -> list[Known]:
    """A part's up is taken to be the one in which it is printed."""
    files = sorted((bench.data / "prusa-parts").rglob("*.stl"))
    return [(api.read_mesh(file), np.eye(3)[2]) for file in files]


def psb_meshes(psb: Path, half: str) -> list[Mesh]:
    lines = (psb / CLASSIFICATIONS[half]).read_text().splitlines()
    names = {f"m{line.strip()}" for line in lines if line.strip().isdigit()}
    return [api.read_mesh(file) for file in sorted(psb.rglob("*.off")) if file.stem in names]


def train_b(bench: Bench) -> list[Known]:
    """The up is taken to be y. Some files have another, so no method can reach 100%."""
    return [(mesh, np.eye(3)[1]) for mesh in psb_meshes(bench.psb, "train-b")]


def turned(known: Known, seed: int) -> Known:
    mesh, up = known
    turn = Rotation.random(rng=seed)
    return with_triangles(mesh, turn.apply(mesh.vertices), mesh.faces), turn.apply(up)


def shares(meshes: list[Known]) -> list[float]:
    cosines = [file_ups(mesh)[:2] @ up for mesh, up in meshes]
    first = np.array([each[0] for each in cosines])
    either = np.array([each.max() for each in cosines])
    near, close = np.cos(np.radians([25, 10]))
    return [np.mean(first > near), np.mean(first > close), np.mean(either > close)]


def run(bench: Bench) -> None:
    rows = []
    collections = {
        "Demo": demo(0),
        "Another seed": demo(1),
        "Prusa": prusa(bench),
        "PSB train-b": train_b(bench),
    }
    for name, meshes in collections.items():
        rows.append([name, *shares(meshes)])
        rows.append([f"{name}, turned", *shares([*map(turned, meshes, range(len(meshes)))])])
    table(["Meshes", "Within 25 degrees", "Within 10", "One of the first two within 10"], rows)

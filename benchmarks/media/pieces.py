"""Pieces of machine parts as queries: how often their part comes first, and how quickly."""

import shutil
import time
from pathlib import Path

import numpy as np
import trimesh
from scipy.spatial.transform import Rotation

from shapescope.core import api
from shapescope.core.media.mesh.mesh import Mesh, make_mesh
from shapescope.core.media.mesh.pieces.matches import PieceMatch, PieceMatches
from shapescope.core.media.mesh.registration.icp import moved
from shapescope.core.media.mesh.render.cutting import halved
from shapescope.core.media.mesh.writing import mesh_bytes
from shapescope.core.search.pieces import index
from shapescope.core.search.pieces.matching import find_piece, surface_of

from ..harness import Bench, command, table

SHARES = (0.25, 0.1)


def piece_of(mesh: Mesh, share: float, rng: np.random.Generator, scale: float = 1) -> Mesh:
    """The share of the surface nearest to a random point: cut finer, jittered and moved."""
    triangles, size, done = mesh.vertices[mesh.faces], mesh.area**0.5, []
    while len(triangles):
        is_long = np.linalg.norm(triangles - np.roll(triangles, 1, 1), axis=2).max(1) > size / 40
        done.append(triangles[~is_long])
        triangles = halved(triangles[is_long])
    triangles = np.concatenate(done)
    areas, centres = trimesh.triangles.area(triangles), triangles.mean(axis=1)
    middle = centres[rng.choice(len(areas), p=areas / areas.sum())]
    order = np.argsort(np.linalg.norm(centres - middle, axis=1))
    corners = triangles[order[np.cumsum(areas[order]) <= share * mesh.area]].reshape(-1, 3)
    # Nearby vertices are joined, so that no face of the original is left as it was.
    _, kept, joined = np.unique(
        np.round(corners / (size / 2000)), axis=0, return_index=True, return_inverse=True
    )
    faces = joined.reshape(-1, 3)
    faces = faces[(faces != np.roll(faces, 1, 1)).all(axis=1)]
    vertices = (
        Rotation.random(random_state=rng).apply(corners[kept]) * scale + rng.normal(size=3) * size
    )
    return make_mesh(vertices, rng.permutation(faces))


def gap(study: api.Study, found: PieceMatches, match: PieceMatch) -> float:
    """The largest distance in millimetres from the placed piece's vertices to the mesh."""
    surface, pose = surface_of(study.collection, match.row), match.places[0].pose
    return float(
        surface.tree.nearest(moved(pose, found.piece.vertices)).distances.max() * surface.radius
    )


def tried(
    study: api.Study, rows: np.ndarray, share: float, seeds: int, any_scale: bool
) -> list[object]:
    """A first result is right if it is the part, or an exact match that lies within 0.1 mm."""
    own = right = featureless = exact = false = 0
    times, gaps = [], [0.0]
    for row in np.repeat(rows, seeds).tolist():
        rng = np.random.default_rng([row, len(times) + featureless, int(100 * share)])
        scale = rng.uniform(0.3, 3) if any_scale else 1
        piece, start = piece_of(study.collection.load(row), share, rng, scale), time.perf_counter()
        try:
            found = find_piece(study, piece, any_scale=any_scale)
        except api.ShapescopeError:
            featureless += 1
            continue
        times.append(time.perf_counter() - start)
        digests = [study.collection.file(match.row).digest for match in found.matches]
        is_own = [each == study.collection.file(row).digest for each in digests]
        others = [
            gap(study, found, m)
            for m, mine in zip(found.matches, is_own)
            if m.is_exact and not mine
        ]
        own += any(is_own[:1])
        right += any(is_own[:1]) or bool(others and found.matches[0].is_exact and others[0] < 0.1)
        exact += any(mine and match.is_exact for match, mine in zip(found.matches, is_own))
        false += sum(each >= 0.1 for each in others)
        gaps += others
    count = len(times)
    return [
        count,
        featureless,
        own / count,
        right / count,
        exact / count,
        false,
        max(gaps),
        float(np.median(times)),
    ]


HEADERS = [
    "Pieces",
    "Featureless",
    "Own part first",
    "Or an equal place",
    "Own part exact",
    "Other exact over 0.1 mm",
    "Their largest gap",
    "Seconds",
]


def prusa(bench: Bench) -> api.Study:
    path = bench.work / "prusa-d2.study"
    if not path.exists():
        command("build", path, bench.data / "prusa-parts", "--descriptors", "d2")
    return api.open_study(path)


def halves(study: api.Study) -> list[np.ndarray]:
    """The rows on which settings were chosen, and the others. Revisions stay together."""
    names = [Path(name).stem.lower() for name in study.collection.ids]
    numbers = np.unique(names, return_inverse=True)[1]
    return [np.flatnonzero(numbers % 2 == half) for half in range(2)]


def quality(bench: Bench) -> None:
    study = prusa(bench)
    rows = [[f"{share:.0%}", *tried(study, halves(study)[1], share, 3, False)] for share in SHARES]
    rows.append(["25%, at any scale", *tried(study, halves(study)[1], 0.25, 1, True)])
    table(["Held-out parts", *HEADERS], rows)


def crowd(bench: Bench, count: int) -> Path:
    """The parts among stretched versions of their lighter half, which are much like them."""
    folder, rng = bench.work / f"parts-{count}", np.random.default_rng(0)
    if not folder.exists():
        shutil.copytree(bench.data / "prusa-parts", folder)
        meshes = sorted(
            map(api.read_mesh, sorted(folder.rglob("*.stl"))), key=lambda m: len(m.faces)
        )
        for number in range(count - len(meshes)):
            mesh = meshes[number % (len(meshes) // 2)]
            stretched = mesh.vertices * np.exp(rng.uniform(-0.5, 0.5, 3))
            (folder / f"x{number}.ply").write_bytes(
                mesh_bytes(stretched, mesh.faces, z_is_up=False)
            )
    return folder


def speed(bench: Bench, counts: tuple[int, ...] = (1000, 10_000)) -> None:
    rows, held_out = [], [prusa(bench).collection.ids[row] for row in halves(prusa(bench))[1]]
    for count in counts:
        path = bench.work / f"parts-{count}.study"
        shutil.rmtree(path, ignore_errors=True)
        descriptors = "default" if count == counts[0] else "shells"
        built = command("build", path, crowd(bench, count), "--descriptors", descriptors)[0]
        study, start = api.open_study(path), time.perf_counter()
        index.piece_index(study, api.Progress())
        indexed = time.perf_counter() - start
        ratio = indexed / built if count == counts[0] else ""
        rows.append(
            [count, indexed, ratio, *tried(study, study.collection.rows(held_out), 0.25, 1, False)]
        )
    table(["Parts", "Index, s", "Over a default build", *HEADERS], rows)


def run(bench: Bench) -> None:
    quality(bench)
    speed(bench)

import numpy as np
import pytest
import trimesh
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import pdist
from scipy.spatial.transform import Rotation

from shapescope.core.media.mesh.descriptors.registry import BUILT_IN
from shapescope.core.media.mesh.mesh import make_mesh
from shapescope.core.media.mesh.reading import read_mesh
from shapescope.core.media.mesh.shape import Shape


def describe(vertices, faces):
    shape = Shape(make_mesh(np.asarray(vertices, float), np.asarray(faces)))
    return {name: descriptor.describe([shape])[0] for name, descriptor in BUILT_IN.items()}


@pytest.fixture(scope="module")
def known(meshes):
    """Meshes with their vectors, and each descriptor's usual distance between two of them."""
    found = [
        read_mesh(meshes / f"{kind}/{kind}-01.ply")
        for kind in ("chair", "helicopter", "animal", "teapot", "car")
    ]
    vectors = [describe(mesh.vertices, mesh.faces) for mesh in found]
    usual = {name: pdist([v[name] for v in vectors], "cityblock").mean() for name in BUILT_IN}
    return list(zip(found, vectors)), usual


def flipped(vertices, faces, rng):
    return vertices, np.where(rng.random((len(faces), 1)) < 0.5, faces, faces[:, ::-1])


CHANGES = {
    "translation": lambda v, f, rng: (v + 100 * rng.normal(size=3), f),
    "scale": lambda v, f, rng: (v * 10 ** rng.uniform(-6, 6), f),
    "rotation": lambda v, f, rng: (Rotation.random(rng=rng).apply(v), f),
    "face order": lambda v, f, rng: (v, np.roll(rng.permutation(f), 1, axis=1)),
    "subdivision": lambda v, f, rng: trimesh.remesh.subdivide(v, f),
    "winding": flipped,
}


@pytest.mark.parametrize("change", CHANGES)
@settings(max_examples=6)
@given(seed=st.integers(0, 1000))
def test_a_changed_mesh_moves_far_less_than_to_another_shape(known, change, seed):
    shapes, usual = known
    mesh, before = shapes[seed % len(shapes)]
    after = describe(*CHANGES[change](mesh.vertices, mesh.faces, np.random.default_rng(seed)))
    claimed = [name for name in BUILT_IN if name != "sprh" or change != "winding"]
    moved = {name: np.abs(after[name] - before[name]).sum() / usual[name] for name in claimed}
    # What is left is the noise of new surface samples, which is largest in thin outlines.
    assert {name: share for name, share in moved.items() if share > 0.4} == {}


def test_signed_sprh_does_see_the_winding(known):
    (mesh, before), usual = known[0][0], known[1]
    after = describe(*flipped(mesh.vertices, mesh.faces, np.random.default_rng(0)))
    assert np.abs(after["sprh"] - before["sprh"]).sum() > 0.3 * usual["sprh"]


@pytest.mark.parametrize(
    "solid",
    [
        trimesh.Trimesh([[0, 0, 0], [1, 0, 0], [0, 1, 0]], [[0, 1, 2]]),
        trimesh.Trimesh([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]], [[0, 1, 2], [0, 2, 3]]),
        trimesh.creation.box([1, 1e-6, 1e-6]),
        trimesh.creation.box(),
        trimesh.creation.icosphere(2),
        trimesh.creation.cylinder(1, 1),
    ],
    ids=["triangle", "flat", "needle", "cube", "sphere", "cylinder"],
)
def test_degenerate_shapes_give_finite_vectors(solid):
    for name, vector in describe(solid.vertices, solid.faces).items():
        assert np.isfinite(vector).all() and vector.any(), name


def test_each_descriptor_names_its_components():
    assert len(BUILT_IN) >= 14
    assert len(BUILT_IN["sprh"].components) == 625
    for descriptor in BUILT_IN.values():
        assert len(set(descriptor.components)) == len(descriptor.components)


def test_sprh_matches_its_definition_with_trigonometry(meshes):
    shape, rng = Shape(read_mesh(meshes / "teapot/teapot-01.ply")), np.random.default_rng(0)
    a, b = rng.integers(len(shape.points), size=(2, 400_000))
    a, b = a[a != b], b[a != b]
    line = shape.points[b] - shape.points[a]
    length = np.linalg.norm(line, axis=1)
    d, first, second = line / length[:, None], shape.normals[a], shape.normals[b]
    keep = (abs(np.vecdot(first, d)) <= abs(np.vecdot(second, d)))[:, None]
    u, n, d = np.where(keep, first, second), np.where(keep, second, first), np.where(keep, d, -d)
    v = np.cross(d, u)
    v /= np.linalg.norm(v, axis=1, keepdims=True) + 1e-12
    alpha = np.arctan2(np.vecdot(np.cross(u, v), n), np.vecdot(u, n)) / np.pi
    features = np.column_stack(
        [alpha, np.vecdot(v, n), np.vecdot(u, d), 2 * length / length.max() - 1]
    )
    expected = np.histogramdd(features.clip(-1, 1), 5, [(-1, 1)] * 4)[0].ravel() / len(a)
    assert np.abs(BUILT_IN["sprh"].describe([shape])[0] - expected).sum() < 0.1

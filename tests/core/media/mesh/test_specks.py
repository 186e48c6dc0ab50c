import numpy as np
import pytest
import trimesh

from shapescope.core.media.mesh.descriptors.registry import BUILT_IN
from shapescope.core.media.mesh.mesh import make_mesh
from shapescope.core.media.mesh.reading import read_mesh
from shapescope.core.media.mesh.render.pictures import thumbnail
from shapescope.core.media.mesh.shape import Shape
from shapescope.core.media.mesh.specks import find_specks


def joined(first, vertices, faces):
    """The new faces come first, so that nothing can rely on the first vertex."""
    return make_mesh(
        np.vstack([vertices, first.vertices]),
        np.vstack([faces, first.faces + len(vertices)]),
        z_is_up=first.z_is_up,
    )


def with_specks(mesh, *distances):
    size, middle = mesh.extents.max(), mesh.vertices.mean(axis=0)
    for distance in distances:
        corners = middle + size * (0.02 * np.eye(3) + distance * np.array([0.6, 0.48, 0.64]))
        mesh = joined(mesh, corners, [[0, 1, 2]])
    return mesh


@pytest.fixture
def chair(meshes):
    return read_mesh(meshes / "chair/chair-02.ply")


@pytest.mark.parametrize("distances", [[3], [10], [10_000], [10, -10, 300]], ids=str)
def test_specks_change_neither_vectors_nor_thumbnail(chair, distances):
    dirty = with_specks(chair, *distances)
    shapes = [Shape(chair), Shape(dirty)]
    for extractor in BUILT_IN.values():
        assert np.array_equal(*extractor.describe(shapes)), extractor.name
    assert np.abs(thumbnail(dirty, 64).astype(int) - thumbnail(chair, 64)).mean() < 0.1


def test_no_generated_mesh_has_specks(meshes):
    assert [path.name for path in meshes.glob("*/*") if find_specks(read_mesh(path)).any()] == []


def test_a_distant_part_of_some_size_belongs_to_the_model(chair):
    pair = joined(chair, 0.3 * chair.vertices + 10 * chair.extents.max(), chair.faces)
    assert not find_specks(pair).any()


def test_a_thin_mast_belongs_to_the_model():
    ball = trimesh.creation.icosphere(2)
    mast = trimesh.creation.cylinder(0.001, segment=[[0, 0, 1], [0, 0, 20]])
    whole = joined(make_mesh(ball.vertices, ball.faces), mast.vertices, mast.faces)
    assert not find_specks(whole).any()

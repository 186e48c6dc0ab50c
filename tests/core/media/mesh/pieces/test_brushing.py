"""The brush takes what lies within its reach, however large the triangles are."""

import numpy as np
import pytest
import trimesh

from shapescope.core.media.mesh.mesh import make_mesh
from shapescope.core.media.mesh.pieces.brushing import NO_PIECE, brushed, first_hits, grown


def area(triangles):
    return trimesh.triangles.area(triangles).sum()


@pytest.fixture
def cube():
    box = trimesh.creation.box([100, 100, 100])
    return make_mesh(box.vertices, box.faces)


def test_a_ball_cuts_three_quarter_discs_from_the_corner_of_twelve_triangles(cube):
    piece = brushed(cube, NO_PIECE, np.array([[50.0, 50, 50]]), 10, erasing=False)
    assert area(piece) == pytest.approx(0.75 * np.pi * 100, rel=0.02)
    assert np.linalg.norm(piece - 50, axis=2).max() < 10.01


def test_brushing_again_adds_nearly_nothing_and_erasing_leaves_a_ring(cube):
    centre = np.array([[0.0, 0, 50]])
    disc = brushed(cube, NO_PIECE, centre, 10, erasing=False)
    again = brushed(cube, disc, centre, 10, erasing=False)
    assert area(again) == pytest.approx(area(disc), rel=0.05)
    ring = brushed(cube, disc, centre, 5, erasing=True)
    assert area(ring) == pytest.approx(np.pi * 75, rel=0.02)


def test_a_patch_goes_round_a_tube_and_only_a_rim_further():
    tube = trimesh.creation.cylinder(5, 20, sections=32)
    mesh = make_mesh(tube.triangles.reshape(-1, 3), np.arange(tube.faces.size).reshape(-1, 3))
    side = int(np.abs(tube.face_normals[:, 2]).argmin())
    piece = grown(mesh, NO_PIECE, side, 1, erasing=False)
    assert area(piece) == pytest.approx(np.pi * (2 * 5 * 20 + 2 * (5**2 - 4**2)), rel=0.01)
    assert area(grown(mesh, piece, side, 1, erasing=False)) == pytest.approx(area(piece), rel=0.01)
    assert area(grown(mesh, piece, side, 1, erasing=True)) < 0.01 * area(piece)


def test_the_pointer_meets_the_nearest_face_or_none(cube):
    hits, _ = first_hits(cube.vertices / 100, cube.faces, np.array([[0.1, -0.2], [0.9, 0], [3, 0]]))
    assert hits == pytest.approx(np.array([[0.1, -0.2, 0.5]]))

import numpy as np
import pytest
import trimesh

from shapescope.core.media.mesh.render.normals import corner_normals


def normals_of(solid):
    return corner_normals(np.array(solid.vertices), np.array(solid.faces, np.int32))


def test_a_soup_of_mixed_winding_is_as_smooth_as_its_sphere():
    triangles = np.array(trimesh.creation.icosphere(2).triangles)
    triangles[::3] = triangles[::3, ::-1]
    soup = trimesh.Trimesh(**trimesh.triangles.to_kwargs(triangles), process=False)
    outwards = (normals_of(soup) * triangles).sum(axis=2)
    assert outwards[::3] == pytest.approx(-1, abs=1e-3)
    assert outwards[1::3] == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize(("sides", "is_round"), [(6, False), (8, True), (300, True)])
def test_a_rod_is_round_unless_it_is_a_nut_and_its_caps_stay_flat(sides, is_round):
    rod = trimesh.creation.cylinder(1, 9, sections=sides)
    expected = np.repeat(rod.face_normals[:, None], 3, axis=1)
    if is_round:
        is_wall = np.abs(rod.face_normals[:, 2]) < 0.5
        expected[is_wall] = rod.triangles[is_wall] * [1, 1, 0]
    assert normals_of(rod) == pytest.approx(expected, abs=0.02)


def test_a_chamfer_stays_sharp():
    outline = [(0, 0), (4, 0), (4, 3), (3, 4), (0, 4)]
    block = trimesh.convex.convex_hull([(*point, z) for point in outline for z in (0, 5)])
    assert (normals_of(block) * block.face_normals[:, None]).sum(axis=2) == pytest.approx(1)


def test_a_face_without_area_spoils_no_neighbour():
    vertices = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0]], np.float32)
    normals = corner_normals(vertices, np.array([[0, 1, 2], [0, 0, 1]], np.int32))
    assert normals[0].tolist() == [[0, 0, 1]] * 3
    assert np.isfinite(normals).all()

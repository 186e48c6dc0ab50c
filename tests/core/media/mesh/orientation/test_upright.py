from dataclasses import replace

import numpy as np
import pytest
import trimesh
from scipy.spatial.transform import Rotation

from shapescope.core import api
from shapescope.core.media.mesh.demo import synthetic
from shapescope.core.media.mesh.mesh import make_mesh
from shapescope.core.media.mesh.orientation.heading import turned_like
from shapescope.core.media.mesh.render.pictures import display_pose, display_poses, file_ups


def furniture(*extra):
    """A table with y up. Its first eight vertices are those of the top."""
    legs = [((0.1, 1, 0.1), (x, -0.5, z)) for x in (-0.9, 0.9) for z in (-0.5, 0.5)]
    parts = [((2, 0.1, 1.2), (0, 0, 0)), *legs, *extra]
    solid = trimesh.util.concatenate(
        [trimesh.creation.box(size).apply_translation(at) for size, at in parts]
    )
    return np.array(solid.vertices), np.array(solid.faces)


def top_is_level(pose):
    return np.ptp(pose[:8, 1]) < 0.12


@pytest.mark.parametrize("turn", [0, 90, -90])
def test_a_table_stands_whether_its_file_has_y_or_z_up(turn):
    vertices, faces = furniture()
    (pose,) = display_poses(
        make_mesh(Rotation.from_euler("x", turn, True).apply(vertices), faces), 4
    )
    assert top_is_level(pose) and pose[:8, 1].mean() > 0.2


@pytest.mark.parametrize("seed", range(4))
def test_a_table_that_lies_askew_stands_in_one_of_two_poses(seed):
    vertices, faces = furniture()
    poses = display_poses(make_mesh(Rotation.random(rng=seed).apply(vertices), faces), 2)
    assert any(top_is_level(pose) and pose[:8, 1].mean() > 0.2 for pose in poses)


@pytest.mark.parametrize("seed", range(3))
def test_a_pose_is_never_a_mirror_image(seed):
    points = np.random.default_rng(seed).normal(size=(4, 3)) * [3, 2, 1]
    pose = display_pose(make_mesh(points, np.array([[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]])))
    order = [0, 2, 1, 3]  # in which the faces first name them
    assert np.linalg.det(pose[1:] - pose[0]) * np.linalg.det(points[order][1:] - points[0]) > 0


@pytest.mark.parametrize("turn", [0, 25])
def test_a_single_flat_triangle_has_a_pose(turn):
    flat = Rotation.from_rotvec([turn, turn, 0], True).apply([[0, 0, 0], [1, 0, 0], [0, 2, 0]])
    assert np.isfinite(display_pose(make_mesh(flat, np.array([[0, 1, 2]])))).all()


def test_a_result_is_turned_to_face_as_the_query_does():
    vertices, faces = furniture(((2, 1, 0.1), (0, 0.5, -0.55)))
    bench = np.float32(vertices)
    assert turned_like(bench, faces, bench * np.float32([-1, 1, -1]), faces) == pytest.approx(bench)


def test_a_result_that_lies_on_its_side_is_stood_up_unless_the_user_laid_it_so():
    vertices, faces = furniture(((2, 1, 0.1), (0, 0.5, -0.55)))
    bench = np.float32(vertices)
    fallen = bench[:, [1, 0, 2]] * np.float32([-1, 1, 1])
    assert turned_like(bench, faces, fallen, faces) == pytest.approx(bench)
    kept = turned_like(bench, faces, fallen, faces, may_tip=False)
    assert kept[:, 1] == pytest.approx(fallen[:, 1])


@pytest.mark.parametrize(
    ("query", "result", "is_tipped"), [(849, 863, False), (849, 867, False), (1298, 1205, True)]
)
def test_a_jet_leaves_its_wingtip_but_a_tall_bookcase_stays_upright(data, query, result, is_tipped):
    files = (next(data.glob(f"psb-train/db/*/*/m{number}.off")) for number in (query, result))
    model, (posed, faces) = ((display_pose(m), m.faces) for m in map(api.read_mesh, files))
    assert np.allclose(turned_like(*model, posed, faces)[:, 1], posed[:, 1]) != is_tipped


def test_a_result_stays_upright_beside_a_query_that_is_upside_down():
    vertices, faces = furniture()
    table = np.float32(vertices)
    turned = turned_like(table * np.float32([1, -1, -1]), faces, table, faces)
    assert turned[:, 1] == pytest.approx(table[:, 1])


def test_a_chair_shows_the_same_side_however_it_lay():
    vertices, faces = furniture(((2, 1.4, 0.1), (0, 0.7, -0.55)))
    for seed in range(6):
        turn = Rotation.random(rng=seed)
        mesh = replace(make_mesh(turn.apply(vertices), faces), up=tuple(turn.apply([0, 1, 0])))
        assert display_pose(mesh)[-8:, 2].max() < 0


@pytest.mark.slow
def test_nearly_all_generated_meshes_stand_up():
    cosines = []
    for kind, number in np.ndindex(len(synthetic.CLASSES), 3):
        solid, up = synthetic.example(kind, number, seed=2)
        cosines.append(file_ups(make_mesh(solid.vertices, solid.faces))[0] @ up)
    assert np.mean(np.array(cosines) > 0.9) > 0.9

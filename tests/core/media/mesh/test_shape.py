import numpy as np
import pytest
import trimesh

from shapescope.core.media.mesh.demo.synthetic import write_collection
from shapescope.core.media.mesh.mesh import make_mesh
from shapescope.core.media.mesh.reading import read_mesh
from shapescope.core.media.mesh.render.pictures import draw
from shapescope.core.media.mesh.shape import Shape
from shapescope.core.model.collection import Collection
from shapescope.core.present.scenes.mesh_scenes import MAX_SHOWN_FACES, scene
from shapescope.core.search.queries.file import FileQuery


def mesh_of(solid):
    return make_mesh(solid.vertices, solid.faces)


def test_the_pose_is_centred_scaled_and_on_the_principal_axes(meshes):
    shape = Shape(read_mesh(meshes / "chair/chair-01.ply"))
    points = trimesh.sample.sample_surface(
        trimesh.Trimesh(shape.vertices, shape.faces), 100_000, seed=0
    )[0]
    covariance = np.cov(points.T)
    assert points.mean(axis=0) == pytest.approx([0, 0, 0], abs=0.01)
    assert np.linalg.norm(points, axis=1).mean() == pytest.approx(1, abs=0.01)
    assert covariance == pytest.approx(
        np.diag(sorted(covariance.diagonal(), reverse=True)), abs=0.01
    )


def test_samples_fall_on_faces_in_proportion_to_their_area():
    normals = Shape(mesh_of(trimesh.creation.box([3, 2, 1]))).normals
    assert np.abs(normals).mean(axis=0) == pytest.approx(np.array([2, 3, 6]) / 11, abs=0.005)


def test_a_spheres_depth_image_is_a_hemisphere():
    front = Shape(mesh_of(trimesh.creation.icosphere(4))).depth_images(np.eye(3)[None], 64, 1.25)[
        0, 0
    ]
    x, y = np.meshgrid(*[(np.arange(64) - 31.5) * 2.5 / 64] * 2)
    inside = x**2 + y**2 < 0.8
    assert front[inside] == pytest.approx(1 + np.sqrt(1 - (x**2 + y**2)[inside]) / 2.5, abs=0.03)
    assert not front[x**2 + y**2 > 1.1].any()


def test_a_picture_of_a_sphere_covers_a_disc():
    ball = trimesh.creation.icosphere(4)
    picture = draw(ball.vertices.astype(np.float32), ball.faces.astype(np.int32), np.eye(3), 100)
    assert picture[..., 3].mean() / 255 == pytest.approx(0.92**2 * np.pi / 4, abs=0.01)


def test_the_viewer_gets_a_coarser_scan_of_the_same_surface(tmp_path):
    trimesh.creation.icosphere(7).export(tmp_path / "scan.ply")
    ((body,),) = (
        panel.bodies for panel in scene(Collection(), FileQuery(tmp_path / "scan.ply"), [])
    )
    assert len(body.faces) <= MAX_SHOWN_FACES
    assert trimesh.Trimesh(body.vertices, body.faces).area == pytest.approx(4 * np.pi, rel=0.03)


def test_the_generator_is_seeded(meshes, tmp_path):
    write_collection(tmp_path, per_class=1)
    assert len(list(tmp_path.iterdir())) >= 16
    for path in tmp_path.glob("*/*"):
        assert path.read_bytes() == (meshes / path.relative_to(tmp_path)).read_bytes()


@pytest.mark.parametrize("seed", range(8))
def test_the_pose_never_turns_a_solid_inside_out(seed):
    solid = trimesh.convex.convex_hull(np.random.default_rng(seed).normal(size=(12, 3)))
    shape = Shape(mesh_of(solid))
    assert (np.vecdot(shape.points, shape.normals) > 0).all()

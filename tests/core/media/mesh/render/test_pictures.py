import numpy as np
import pytest
import trimesh

from shapescope.core.media.mesh.render.pictures import draw, orbit_camera
from shapescope.core.media.mesh.render.shadow import DARKEST, ground_shadow


def ball(subdivisions):
    solid = trimesh.creation.icosphere(subdivisions)
    return np.array(solid.vertices, np.float32), np.array(solid.faces, np.int32)


@pytest.mark.parametrize("subdivisions", [2, 5])
def test_a_coarse_or_a_dense_ball_shows_no_facets_however_it_is_wound(subdivisions):
    vertices, faces = ball(subdivisions)
    faces[::2] = faces[::2, ::-1]
    ours = draw(vertices, faces, orbit_camera(), 128).astype(int)
    fine = draw(*ball(4), orbit_camera(), 128)
    assert np.abs(ours - fine)[25:100, 25:100].max() <= 6


def test_the_shadow_is_translucent_lies_below_and_fades_before_the_edge():
    shaded, bare = (draw(*ball(3), orbit_camera(), 128, has_shadow=has) for has in (True, False))
    shadow = np.where(bare[..., 3] == 0, shaded[..., 3], 0)
    assert 25 < shadow.max() <= 255 * DARKEST
    assert shadow[:64].max() <= 1
    assert not shaded[[0, -1], :, 3].any() and not shaded[:, [0, -1], 3].any()
    assert np.array_equal(shaded[bare[..., 3] == 255], bare[bare[..., 3] == 255])


@pytest.mark.parametrize("elevation", [0, -30])
def test_no_shadow_shows_from_the_side_or_from_below(elevation):
    camera = orbit_camera(30, elevation)
    shaded, bare = (draw(*ball(2), camera, 64, has_shadow=has) for has in (True, False))
    assert np.array_equal(shaded[..., 3], bare[..., 3])


def test_a_stray_speck_does_not_lower_the_ground():
    vertices, faces = ball(2)
    with_speck = np.vstack([vertices, np.float32([[0, -40, 0]])])
    assert ground_shadow(with_speck, faces).floor == vertices[:, 1].min()

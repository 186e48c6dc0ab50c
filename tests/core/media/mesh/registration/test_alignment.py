"""Meshes laid on each other: the relation, the scale and the deviation."""

import numpy as np
import pytest
import trimesh
from manifold3d import Manifold
from parts import as_mesh, bracket, fan, flange, pin, strap

from shapescope.core.media.mesh.mesh import make_mesh
from shapescope.core.media.mesh.registration.alignment import match_meshes
from shapescope.core.media.mesh.registration.nearest import FaceTree
from shapescope.core.media.mesh.registration.surface import Surface

SYMMETRIC = {
    "flange": flange,
    "cube": lambda sides=0: Manifold.cube((20, 20, 20), True),
    "washer": lambda sides=40: pin(10, (0, 0, 0), sides, 2) - pin(5, (0, 0, 0), sides),
    "ball": lambda sides=32: Manifold.sphere(15, sides),
    "shaft": lambda sides=32: pin(4, (0, 0, 0), sides, 100),
    "plate": lambda sides=0: Manifold.cube((200, 120, 1), True),
}


def surface(solid, seed=None, millimetres=None):
    mesh = as_mesh(solid, seed)
    return Surface(make_mesh(np.array(mesh.vertices), np.array(mesh.faces), millimetres))


def relation(first, second, seed=0):
    match = match_meshes(surface(first, seed + 100), surface(second, seed))
    return match and match.relation


def test_nearest_points_are_those_of_a_brute_search():
    rng = np.random.default_rng(0)
    vertices, faces = rng.normal(size=(90, 3)), rng.integers(90, size=(200, 3), dtype=np.int32)
    points = 2 * rng.normal(size=(100, 3))
    proper = faces[(faces != np.roll(faces, 1, axis=1)).all(axis=1)]
    peer = trimesh.Trimesh(vertices, proper, process=False)
    expected = trimesh.proximity.closest_point_naive(peer, points)[1]
    assert FaceTree(vertices, proper).nearest(points).distances == pytest.approx(expected, abs=1e-5)
    assert (FaceTree(vertices, faces).nearest(points).distances <= expected + 1e-5).all()


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    "make", [bracket, fan, *SYMMETRIC.values()], ids=["bracket", "fan", *SYMMETRIC]
)
def test_another_pose_or_meshing_is_the_same_part(make, seed):
    assert relation(make(), make(), seed) == "same"
    assert relation(make(), make().refine(3), seed) == "same"
    assert relation(make(), make(90), seed) == "same"


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    "make", [bracket, fan, *SYMMETRIC.values()], ids=["bracket", "fan", *SYMMETRIC]
)
def test_one_more_hole_is_a_revision_and_its_copy_is_the_same(make, seed):
    middle = np.reshape(make().bounding_box(), (2, 3)).mean(axis=0)
    hollow = make in (flange, SYMMETRIC["washer"])
    drilled = make() - pin(0.4, (middle[0] + 2, middle[1] + 8 * hollow, 0))
    assert drilled.volume() < make().volume()
    assert relation(make(), drilled, seed) == relation(drilled, make(), seed) == "revised"
    assert not match_meshes(surface(make()), surface(drilled, seed)).is_mirrored
    assert relation(drilled, drilled, seed) == "same"


def test_a_hole_shows_through_another_meshing():
    assert relation(flange(32), flange(90) - pin(0.5, (17, 5, 0))) == "revised"


@pytest.mark.parametrize(
    ("changed", "deviation"), [({"bore": 4.15}, 0.15), ({"thickness": 4.2}, 0.2)]
)
def test_a_slight_change_is_a_revision_of_that_depth(changed, deviation):
    match = match_meshes(surface(bracket()), surface(bracket(**changed), 1))
    assert match.relation == "revised"
    assert 0.45 * deviation < match.deviation < 1.2 * deviation


def test_only_a_handed_part_has_a_mirror_image():
    for make in (bracket, fan):
        assert relation(make(), make().mirror((1, 0, 0))) == "mirrored"
    for make in SYMMETRIC.values():
        assert relation(make(), make().mirror((1, 0, 0))) == "same"
    marked = flange() - pin(0.5, (17, 5, 0))
    assert relation(marked, marked.mirror((1, 0, 0))) == "mirrored"


@pytest.mark.parametrize("factor", [25.4, 0.001, 10, 1.02, 0.995])
@pytest.mark.parametrize("make", [bracket, flange])
def test_the_scale_is_the_second_over_the_first(make, factor):
    match = match_meshes(surface(make()), surface(make().scale([factor] * 3), 2))
    assert (match.relation, match.scale) == ("scaled", pytest.approx(factor, rel=1e-4))


def test_stated_units_are_heeded():
    metric, inches = surface(bracket(), None, 1.0), bracket().scale([1 / 25.4] * 3)
    assert match_meshes(metric, surface(inches, 1, 25.4)).relation == "same"
    assert match_meshes(metric, surface(bracket(), 1, 25.4)).scale == 25.4
    assert match_meshes(metric, surface(bracket(), 1, 1000.0)).relation == "same"
    assert match_meshes(metric, surface(bracket().scale([1e-3] * 3), 1, 1000.0)).relation == "same"


def test_different_parts_are_unrelated():
    parts = [bracket(), fan(), *(make() for make in SYMMETRIC.values())]
    parts += [Manifold.cube((16, 20, 27)), Manifold.cube((10, 24, 33))]
    surfaces = [surface(part, seed) for seed, part in enumerate(parts)]
    assert not any(match_meshes(a, b) for a in surfaces for b in surfaces if a is not b)


@pytest.mark.parametrize("length", [40, 126, 600])
@pytest.mark.parametrize("sides", [6, 8, 12, 32])
def test_facets_do_not_hide_a_changed_hole(sides, length):
    part = strap(length, sides=sides)
    assert relation(part, strap(length, 4.3, sides)) == "revised"
    assert relation(part, strap(length, 4.4, 16)) == "revised"
    assert relation(part, strap(length, sides=sides, shift=0.3)) == "revised"
    assert relation(part, strap(length, sides=50)) == ("revised" if sides == 6 else "same")


def test_a_coarse_prism_is_a_shape_of_its_own():
    assert relation(pin(5, (0, 0, 0), 8, 120), pin(5, (0, 0, 0), 12, 120)) in ("revised", None)


def test_a_small_mark_shows_on_a_large_part():
    marked = strap(600) + Manifold.cube((3, 1, 0.2), True).translate((50, 10, 4))
    assert relation(strap(600), marked) == "revised"


def test_plain_parts_of_nearly_equal_proportions_differ():
    for plain in (Manifold.cube((40, 22, 14)), pin(10, (0, 0, 0), 48, 40)):
        assert relation(plain, plain.scale((1, 1, 1.001))) == "revised"


@pytest.mark.parametrize("make", [bracket, flange, SYMMETRIC["cube"]])
@pytest.mark.parametrize("step", [0.01, 0.001, 0.0037])
def test_rounded_coordinates_are_no_change(make, step):
    mesh = as_mesh(make().refine(2), 1)
    rounded = make_mesh(step * np.round(np.array(mesh.vertices) / step), np.array(mesh.faces))
    assert match_meshes(surface(make().refine(2)), Surface(rounded)).relation == "same"


def test_a_revision_says_where_it_differs():
    part = surface(strap(), 1, 1.0)
    longer = match_meshes(part, surface(strap(130), 2, 1.0))
    assert longer.where == ("in length, 126 to 130 mm", "in length, 130 to 126 mm")
    inches = match_meshes(part, surface(strap(130).scale([1 / 25.4] * 3), 2, 25.4))
    assert inches.where == ("in length, 126 to 130 mm", "in length, 5.12 to 4.96 in")
    wider = match_meshes(surface(strap(sides=32), 1, 1.0), surface(strap(126, 4.6, 32), 2, 1.0))
    assert wider.where[0] == "in a spot 4.6 mm wide, by up to 0.2 mm"


def test_a_shared_body_with_a_limb_of_its_own_is_another_part():
    arm = Manifold.cube((6, 6, 30)).translate((28, 2, 0))
    assert relation(bracket(), bracket() + arm) is None
    assert relation(bracket(), bracket() + arm.scale((1, 1, 0.3))) == "revised"

"""A piece of surface finds the parts that hold it, in any pose, and only those."""

import shutil
from dataclasses import replace

import numpy as np
import pytest
import trimesh
from scipy.spatial.transform import Rotation

from shapescope.core import api
from shapescope.core.errors import ShapescopeError
from shapescope.core.media.mesh.mesh import make_mesh
from shapescope.core.media.mesh.registration.icp import moved
from shapescope.core.search.pieces import index
from shapescope.core.search.pieces.matching import find_piece, surface_of


def box(extents, at):
    return trimesh.creation.box(extents).apply_translation(at)


def clamp(x=0.0, bore=3.0, sections=32):
    """A block with a bore and a step, and so neither symmetric nor its own mirror image."""
    hole = trimesh.creation.cylinder(bore, 12, sections=sections).apply_translation(
        [x + 1.5, 1, 12]
    )
    block = box([14, 10, 10], [x, 0, 6]).difference(hole)
    return block.difference(box([6, 5, 6], [x - 7, -5, 10]))


def part(plate, *clamps):
    return trimesh.boolean.union([box(plate, [0, 0, 0]), *clamps])


def as_piece(solid, scale=1.0, keep=lambda centres: centres[:, 2] > 3):
    """The surface above the plate, meshed anew and moved."""
    solid = solid.subdivide_to_size(2.5)
    faces = solid.faces[keep(solid.triangles_center)]
    return make_mesh(Rotation.random(random_state=1).apply(solid.vertices) * scale + 40, faces)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clamps")
    solids = {
        "one": part([40, 24, 4], clamp(5)),
        "two": part([70, 20, 3], clamp(-20), clamp(18)),
        "wider": part([40, 30, 4], clamp(bore=3.3)),
        "mirrored": part([44, 24, 4], clamp(5)).apply_scale([1, -1, 1]),
        "large": part([30, 24, 4], clamp()).apply_scale(2.5),
        "ball": trimesh.creation.icosphere(2, 12),
    }
    for number, (name, solid) in enumerate(solids.items()):
        turn = trimesh.transformations.random_rotation_matrix(
            np.random.default_rng(number).random(3)
        )
        solid.apply_transform(turn).export(folder / f"{name}.stl")
    return folder


@pytest.fixture(scope="module")
def study(folder):
    return api.build(api.Study(), folder, descriptors=["shells"], fuse=False).study


def exact(study, found):
    return {study.collection.ids[m.row]: len(m.places) for m in found.matches if m.is_exact}


def test_exact_places_are_counted_and_told_from_similar_ones(study):
    found = find_piece(study, as_piece(clamp()))
    assert exact(study, found) == {"one.stl": 1, "two.stl": 2}
    assert study.collection.ids[found.matches[2].row] == "wider.stl"
    assert "ball.stl" not in [study.collection.ids[match.row] for match in found.matches]
    for match in found.matches[:2]:
        surface = surface_of(study.collection, match.row)
        for place in match.places:
            points = moved(place.pose, found.piece.points[:20]) * surface.radius + surface.centre
            solid = trimesh.Trimesh(surface.mesh.vertices, surface.faces)
            assert trimesh.proximity.closest_point_naive(solid, points)[1].max() < 0.01


def test_another_faceting_is_exact_but_a_small_hole_is_not(study):
    assert set(exact(study, find_piece(study, as_piece(clamp(sections=50))))) == {
        "one.stl",
        "two.stl",
    }
    pin = trimesh.creation.cylinder(0.3, 4).apply_translation([-4, 3, 11])
    found = find_piece(study, as_piece(clamp().difference(pin)))
    assert not exact(study, found) and found.matches[0].fit > 0.95
    assert found.summary.startswith("No mesh")


def test_any_scale_finds_the_larger_part_too(study):
    found = find_piece(study, as_piece(clamp(), scale=0.5), any_scale=True)
    scales = {study.collection.ids[m.row]: m.scale for m in found.matches if m.is_exact}
    assert scales == pytest.approx({"one.stl": 2, "two.stl": 2, "large.stl": 5}, rel=0.005)
    assert not exact(study, find_piece(study, as_piece(clamp(), scale=0.5)))


def test_a_unit_is_heeded_and_the_filter_kept(study):
    in_metres = replace(as_piece(clamp(), scale=0.001), millimetres=1000.0)
    only = study.only(study.collection.rows(["two.stl", "ball.stl"]))
    assert exact(study, find_piece(only, in_metres)) == {"two.stl": 2}


@pytest.mark.parametrize(
    ("solid", "keep"),
    [
        (box([9, 9, 9], [0, 0, 0]), lambda c: c[:, 2] > 4.49),
        (box([9, 9, 9], [0, 0, 0]), lambda c: (c[:, 2] > 4.49) | (c[:, 0] > 4.49)),
        (trimesh.creation.cylinder(4, 12), lambda c: np.abs(c[:, 2]) < 5),
        (trimesh.creation.icosphere(3, 8), lambda c: c[:, 2] > 0),
    ],
)
def test_a_featureless_piece_gets_a_message(study, solid, keep):
    with pytest.raises(ShapescopeError, match="featureless"):
        find_piece(study, as_piece(solid, keep=keep))


def test_the_index_is_kept_and_follows_a_rebuild(folder, tmp_path, monkeypatch):
    folder = shutil.copytree(folder, tmp_path / "parts")
    (folder / "ball.stl").unlink()
    api.save_study(
        api.build(api.Study(), folder, descriptors=["shells"]).study, tmp_path / "s.study"
    )
    study = api.open_study(tmp_path / "s.study")
    assert len(exact(study, find_piece(study, as_piece(clamp())))) == 2
    (folder / "one.stl").unlink()
    part([25, 25, 4], clamp()).export(folder / "a new one.stl")
    read, stored = [], index.stored_patches
    monkeypatch.setattr(index, "stored_patches", lambda mesh: read.append(1) or stored(mesh))
    study = api.build(study, folder).study
    assert set(exact(study, find_piece(study, as_piece(clamp())))) == {"a new one.stl", "two.stl"}
    assert len(read) == 1


@pytest.mark.parametrize("width", [0.3, 1.0])
@pytest.mark.parametrize("flaw", ["hole", "dent", "stud"])
def test_a_small_flaw_in_the_part_makes_a_match_only_similar(flaw, width, tmp_path):
    plain = part([40, 24, 4], clamp())
    height = {"hole": 30, "dent": 1, "stud": 1}[flaw]
    pin = box([width, width, height], [-4.3, 3.1, 11])
    flawed = plain.union(pin) if flaw == "stud" else plain.difference(pin)
    plain.export(tmp_path / "plain.stl")
    flawed.export(tmp_path / "flawed.stl")
    study = api.build(api.Study(), tmp_path, descriptors=["shells"], fuse=False).study
    found = find_piece(study, as_piece(clamp()))
    assert exact(study, found) == {"plain.stl": 1} and len(found.matches) == 2


def test_an_edited_mesh_is_named_and_a_moved_set_is_not_scored(tmp_path):
    for folder in ("parts", "pieces"):
        (tmp_path / folder).mkdir()
    for width in (25, 27):
        part([41, width, 4], clamp()).export(tmp_path / f"parts/{width}.stl")
    piece = as_piece(clamp())
    trimesh.Trimesh(piece.vertices, piece.faces).export(tmp_path / "pieces/p.stl")
    study = api.build(api.Study(), tmp_path / "parts", descriptors=["shells"], fuse=False).study
    answers = {"p.stl": ["25.stl"]}
    study = api.queries(study, tmp_path / "pieces", answers=answers, part=True).study
    index.piece_index(study, api.Progress())
    part([41, 29, 4], clamp()).export(tmp_path / "parts/27.stl")
    found = find_piece(study, piece)
    assert exact(study, found) == {"25.stl": 1} and "changed" in found.notes[0]
    assert "27.stl" in found.notes[0]
    (tmp_path / "pieces").rename(tmp_path / "moved")
    with pytest.raises(ShapescopeError, match=r"p\.stl cannot be read"):
        api.evaluate(study, queries="pieces")

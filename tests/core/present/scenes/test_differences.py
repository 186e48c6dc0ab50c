"""What the viewer is given to show of two meshes."""

import numpy as np
import pytest
import trimesh
from media_samples import text_rows, write_rows
from parts import as_mesh, bracket

from shapescope.core import api
from shapescope.core.media.mesh.render.cutting import cut
from shapescope.core.present.scenes.differences import difference_of, difference_panel
from shapescope.core.present.scenes.mesh_scenes import scene
from shapescope.core.present.scenes.viewer_items import pair_of_copies
from shapescope.core.search.queries.item import ItemQuery


def area(triangles):
    return trimesh.triangles.area(np.asarray(triangles[..., :3], float))


def test_only_the_new_hole_is_coloured_and_in_the_files_units(parts):
    collection = parts.collection
    found = difference_of(collection, ItemQuery("bracket"), collection.row("bracket_drilled"))
    assert found.largest == pytest.approx(2, rel=0.1)
    to_real = bracket().surface_area() / area(found.triangles[0]).sum()
    caps, wall = (area(each)[each[..., 3].mean(axis=1) > 0.05].sum() for each in found.triangles)
    assert caps * to_real == pytest.approx(2 * np.pi * 1.5**2, rel=0.3)
    assert wall * to_real == pytest.approx(2 * np.pi * 1.5 * 4, rel=0.3)
    assert "bracket_drilled" in difference_panel(found).colour_bar.high


@pytest.mark.parametrize("copy", ["bracket_inch", "bracket_left"])
def test_a_congruent_copy_shows_no_change(parts, copy):
    collection = parts.collection
    found = difference_of(collection, ItemQuery("bracket"), collection.row(copy))
    assert not any(each[..., 3].any() for each in found.triangles)


@pytest.mark.parametrize("axis", range(3))
def test_a_section_agrees_with_trimesh(axis):
    mesh = as_mesh(bracket(), 1)
    level, normal = mesh.centroid[axis], -np.eye(3)[axis]
    kept, segments = cut(np.array(mesh.triangles), axis, level)
    vertices, faces, _ = trimesh.intersections.slice_faces_plane(
        mesh.vertices, mesh.faces, normal, mesh.centroid
    )
    lines = trimesh.intersections.mesh_plane(mesh, normal, mesh.centroid)
    ours, theirs = (
        np.linalg.norm(np.diff(each, axis=1), axis=2).sum() for each in (segments, lines)
    )
    assert area(kept).sum() == pytest.approx(area(vertices[faces]).sum())
    assert ours == pytest.approx(theirs)


def test_true_scale_draws_an_inch_as_25_millimetres(parts):
    collection = parts.collection
    asked = collection, ItemQuery("bracket"), [collection.row("bracket_inch")]
    for true_scale, ratio in ((False, 1), (True, 25.4)):
        bodies = [panel.bodies[0] for panel in scene(*asked, true_scale)]
        large, small = (area(body.vertices[body.faces]).sum() for body in bodies)
        assert np.sqrt(large / small) == pytest.approx(ratio, rel=1e-3 if true_scale else 0.2)


def test_in_two_texts_the_words_that_differ_are_marked(tmp_path):
    rows = [["a", "x", "My card came in May."], ["b", "x", "My card came in June."], *text_rows()]
    study = api.build(
        api.Study(), write_rows(tmp_path / "t.csv", rows), descriptors=["words"]
    ).study
    shown = pair_of_copies(study.collection, tuple(map(study.collection.row, "ab")))
    assert [each.text[slice(*span)] for each in shown for span in each.marks] == ["May", "June"]

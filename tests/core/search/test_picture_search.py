import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
from listening import with_sight
from PIL import Image
from samples import ok
from talks import bookmarks_of, steps

from shapescope.core import api
from shapescope.core.media.image.drawings import strokes_image
from shapescope.core.search.answering import answer
from shapescope.core.search.feedback import with_neighbours
from shapescope.core.search.queries import file
from shapescope.core.search.queries.picture import SketchQuery

TALL = (((400, 100), (600, 100), (600, 900), (400, 900), (400, 100)),)


@pytest.fixture
def study(built, monkeypatch):
    return with_sight(built, monkeypatch)


@pytest.fixture
def sketch(tmp_path):
    strokes_image(TALL, 200).save(tmp_path / "tall.png")
    return tmp_path / "tall.png"


def kinds(found):
    return [name.split("/")[0] for name, _ in found]


@pytest.mark.parametrize("space", [None, "multiview"])
def test_a_drawing_loses_its_style_and_a_photo_is_taken_as_it_is(study, sketch, tmp_path, space):
    assert kinds(api.query(study, sketch, space=space, top=1)) == ["vase"]
    noise = np.random.default_rng(0).integers(0, 255, (40, 40, 3), np.uint8)
    Image.fromarray(noise).save(tmp_path / "photo.jpg")
    assert kinds(api.query(study, tmp_path / "photo.jpg", space=space, top=1)) == ["mug"]


def test_words_qualify_a_sketch_and_a_mark_brings_in_a_descriptor(study, sketch):
    assert api.query(study, sketch, text="odd", space="multiview")[0][0] == "vase/vase-02.ply"
    with pytest.raises(api.ShapescopeError, match="cannot be searched by a picture"):
        api.query(study, sketch, space="d2")
    found = api.query(study, sketch, space="d2", good=["vase-01"], bad=["vase-03"], top=999)
    assert (found[0][0], found[-1][0]) == ("vase/vase-01.ply", "vase/vase-03.ply")


def test_a_good_fit_among_bad_neighbours_falls_but_stays_ahead_of_the_rest():
    misfits = np.array([0, 1, 1.2, 2, 9.0])
    shared = with_neighbours(misfits, np.arange(3), np.array([[4], [2], [1]]))
    assert np.argsort(shared, kind="stable").tolist() == [1, 2, 0, 3, 4]


def test_the_command_takes_a_picture_or_names_the_network(study, built, sketch, tmp_path):
    api.save_study(study, tmp_path / "s")
    found = ok("query", tmp_path / "s", sketch, "--top", "1", "--json")
    assert "vase/" in json.dumps(found)
    with pytest.raises(api.ShapescopeError, match="needs the network 'multiview'"):
        api.query(built, sketch)


def test_bookmarks_outlive_their_files(study, sketch, meshes, tmp_path):
    mesh = shutil.copy(meshes / "bolt/bolt-01.ply", tmp_path / "mine.ply")
    study = api.bookmark(api.bookmark(study, sketch), mesh)
    study = replace(study, talk=study.talk + steps(SketchQuery(TALL)))
    api.save_study(study, tmp_path / "s")
    sketch.unlink()
    mesh.unlink()
    study = api.open_study(tmp_path / "s")
    collection, spaces = study.collection, map(study.space, ["fused", "d2", "fused"])
    found = [answer(study, each, space) for space, each in zip(spaces, bookmarks_of(study))]
    firsts = [collection.label(each.rows[0]) for each in found]
    assert firsts == ["vase", "bolt", "vase"]
    assert [each.name(collection) for each in bookmarks_of(study)[:2]] == ["tall.png", "mine.ply"]


def test_a_file_too_large_to_keep_is_reported(study, sketch, monkeypatch):
    monkeypatch.setattr(file, "MOST_KEPT_MIB", 0)
    with pytest.warns(UserWarning, match="no copy of tall.png"):
        assert not bookmarks_of(api.bookmark(study, sketch))[0].copy

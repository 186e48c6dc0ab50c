"""Studies in format 4, with the results that they gave when they were written."""

import json
import shutil

import pytest
from samples import CASES
from talks import bookmarks_of

from shapescope.core import api
from shapescope.core.search.answering import answer

HOME = CASES / "format-4"


@pytest.fixture(params=["as released", "saved again"])
def opened(request, tmp_path):
    home = shutil.copytree(HOME, tmp_path / "copy")
    paths = home / "tables.study", home / "notes.study"
    if request.param == "saved again":
        for path in paths:
            api.save_study(api.open_study(path), path)
    return [*map(api.open_study, paths)]


def test_a_soft_fusion_finds_what_it_did(opened):
    study, expected = opened[0], json.loads((HOME / "results.json").read_text())
    assert study.space("fused").fusion.softness == 3
    found = api.query(study, "part-0", space="fused", top=5)
    assert dict(found) == pytest.approx(expected, rel=1e-3)


def test_shards_and_a_shared_column_know_their_files(opened, tmp_path):
    study = opened[0]
    assert study.space("shape").recipe.options.shards == ("shape-00001-of-00002.csv",)
    (room,) = study.collection.columns
    assert room.shared_with == (tmp_path / "copy/colour.csv",)


def test_a_service_keeps_its_prompts_and_its_probe(opened):
    recipe = opened[1].spaces[0].recipe
    assert (recipe.prompts.query, recipe.prompts.document) == ("ask: ", "note: ")
    assert recipe.prompts.are_chosen and len(recipe.probe.values) == 16


@pytest.fixture(params=["as released", "saved again"])
def talks(request, tmp_path):
    home = shutil.copytree(HOME / "talks", tmp_path / "copy")
    (home / "beam.off").unlink()  # the bookmark has its copy
    paths = {name: home / f"{name}.study" for name in ("boxes", "lines")}
    if request.param == "saved again":
        for path in paths.values():
            api.save_study(api.open_study(path), path)
    return {name: api.open_study(path) for name, path in paths.items()}


def test_bookmarks_have_their_names_and_find_what_they_did(talks):
    for name, results in json.loads((HOME / "talks/results.json").read_text()).items():
        study = talks[name]
        for query, expected in zip(bookmarks_of(study), results):
            found = [
                study.collection.ids[row] for row in answer(study, query, study.spaces[0]).rows
            ]
            assert {"name": query.name(study.collection), "ids": found} == expected


def test_each_bookmark_gets_its_kind_and_keeps_its_details(talks):
    bookmarks = [*bookmarks_of(talks["boxes"]), *bookmarks_of(talks["lines"])]
    assert [each.kind for each in bookmarks] == [
        *("file", "item", "words", "vector", "changed file", "picture", "picture"),
        *("sketch", "piece", "text", "changed text"),
    ]
    turned, _, pasted, sketch, piece, _, mistyped = bookmarks[4:]
    assert (turned.change, turned.origin) == ("turn", "plank.off")
    assert turned.strength == pytest.approx(90, abs=0.5) and mistyped.strength == 1
    assert pasted.file == (HOME / "talks/photo.png").read_bytes()
    assert (sketch.strokes, sketch.words) == ((((1, 2), (30, 40)),), "round")
    assert (piece.origin, piece.any_scale) == ("rod.off", True)

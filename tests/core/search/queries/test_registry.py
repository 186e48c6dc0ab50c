"""Every kind of query is saved, and a new one needs its class, one line and its view."""

from dataclasses import replace

import numpy as np
import pytest
import toy_query
from talks import bookmarks_of, steps
from toy_query import Between

from shapescope.core import api
from shapescope.core.evaluation.verdict.default_space import space_to_search
from shapescope.core.present.charts.result_charts import results_charts
from shapescope.core.present.scenes.previews import face
from shapescope.core.present.scenes.query_views import query_face
from shapescope.core.search.answering import answer
from shapescope.core.search.queries.changed import ChangedFile, ChangedText
from shapescope.core.search.queries.file import FileQuery
from shapescope.core.search.queries.item import ItemQuery
from shapescope.core.search.queries.picture import PictureQuery, SketchQuery
from shapescope.core.search.queries.piece import PieceQuery
from shapescope.core.search.queries.registry import QUERIES
from shapescope.core.search.queries.text import TextQuery
from shapescope.core.search.queries.vector import VectorQuery, VectorRow
from shapescope.core.search.queries.words import WordsQuery

ENDS = ("car/car-01.ply", "mug/mug-01.ply")


@pytest.fixture(autouse=True)
def registered():
    with toy_query.registered():
        yield


def test_every_kind_of_query_is_saved(built, meshes, tmp_path):
    ids = built.collection.ids
    queries = (
        ItemQuery(ids[0], words="with arms", good=frozenset(ids[1:3]), same_size=True),
        FileQuery(meshes / ids[4], bad=frozenset(ids[:1]), copy=b"its copy"),
        TextQuery("a question"),
        VectorQuery((0.1, 2.0), "d2"),
        VectorRow(),
        WordsQuery("a mug"),
        PictureQuery(b"a picture"),
        SketchQuery((((1, 2), (3, 4)),)),
        PieceQuery(b"a piece", origin=ids[2], any_scale=True),
        ChangedFile(b"a mesh", change="turn", strength=90, phrase="turned", origin=ids[1]),
        ChangedText("a qeustion", change="typos", strength=0.5, phrase="mistyped"),
        Between(ENDS, good=frozenset(ids[:1])),
    )
    assert [type(each) for each in queries] == QUERIES
    api.save_study(replace(built, talk=steps(*queries)), tmp_path / "s")
    opened = bookmarks_of(api.open_study(tmp_path / "s"))
    assert opened == queries and (opened[1].copy, opened[9].strength) == (b"its copy", 90)


def test_a_lost_file_of_a_bookmark_does_not_keep_the_study_from_opening(built, tmp_path):
    api.save_study(built, tmp_path / "s")
    before = set((tmp_path / "s/arrays").iterdir())
    api.save_study(
        replace(
            built,
            talk=steps(
                FileQuery(b"a mesh"),
            ),
        ),
        tmp_path / "s",
    )
    (kept,) = set((tmp_path / "s/arrays").iterdir()) - before
    kept.unlink()
    study = api.open_study(tmp_path / "s")
    with pytest.raises(api.ShapescopeError):
        answer(study, bookmarks_of(study)[0], study.space("d2"))


def test_a_new_kind_searches_and_takes_marks(built):
    space, rows = built.space("d2"), built.collection.rows(ENDS)
    expected = api.query(built, vector=space.vectors[rows].mean(axis=0), space="d2", top=60)
    found = answer(built, Between(ENDS), space)
    assert [built.collection.ids[row] for row in found.rows] == [name for name, _ in expected]
    marked = answer(built, Between(ENDS).marking(expected[-1][0], good=True), space)
    assert found.rows[-1] in marked.rows[:10]
    assert space_to_search(built, None, Between(ENDS)).name == "fused"


def test_a_new_kind_is_shown_by_its_own_view(built):
    faces = [face(built, row, 32) for row in built.collection.rows(ENDS)]
    assert query_face(built, Between(ENDS), 32) == pytest.approx(np.mean(faces, axis=0), abs=1)
    (chart,) = results_charts([answer(built, Between(ENDS), built.space("d2"))], 3)
    assert chart.title == "d2"


def test_bookmarks_of_any_kind_follow_their_items_through_a_rebuild(own_meshes):
    study = api.build(api.Study(), own_meshes, descriptors=["d2"]).study
    car, mug = ENDS
    bookmarks = (
        Between(ENDS),
        ItemQuery(car, good=frozenset([mug])),
        PieceQuery(b"a piece", origin=car),
        ChangedFile(b"a mesh", change="turn", strength=90, phrase="turned", origin=car),
    )
    (own_meshes / car).rename(own_meshes / "moved.ply")
    (own_meshes / mug).rename(own_meshes / car)
    between, item, piece, changed = bookmarks_of(
        api.build(replace(study, talk=steps(*bookmarks)), own_meshes).study
    )
    assert between.ends == ("moved.ply", car) and item.good == {car}
    assert item.item == piece.origin == changed.origin == "moved.ply"


def test_a_changed_query_forgets_an_original_whose_id_now_means_another_text(tmp_path):
    lines = ["red apples grow here", "ships sail far", "bread needs flour", "cats sleep all day"]
    table = tmp_path / "t.csv"
    table.write_text("\n".join(["text", *lines]))
    study = api.build(api.Study(), table, descriptors=["bm25"], text_column="text").study
    bookmarks = tuple(
        ChangedText("x", change="typos", strength=1, phrase="mistyped", origin=name)
        for name in study.collection.ids[:2]
    )
    table.write_text("\n".join(["text", *lines[1:]]))
    study = api.build(replace(study, talk=steps(*bookmarks)), table).study
    gone, moved = (each.original(study.collection) for each in bookmarks_of(study))
    assert gone is None and study.collection.load(moved).text == lines[1]

import shutil

import pytest
from driving import finish_jobs

from shapescope.core.search.queries.file import FileQuery
from shapescope.core.search.queries.item import ItemQuery
from shapescope.qtapp.model.retrieval.bookmarks import Bookmarks


@pytest.fixture
def bookmarks(bench):
    """Items 3 and 5 are bookmarked."""
    bookmarks = Bookmarks(bench)
    for row in (3, 5):
        bench.selection.ask_by(row)
        bookmarks.toggle()
    return bookmarks


def test_a_bookmark_is_dropped_by_the_same_key_and_restored_by_undo(bench, bookmarks):
    assert bookmarks.has_query and bench.saving.modified
    bookmarks.toggle()
    assert bench.study.bookmarks == (ItemQuery("item3"),)
    bench.history.undo()
    assert bench.study.bookmarks == (ItemQuery("item3"), ItemQuery("item5"))


def test_steps_ask_the_bookmarks_in_order_and_stop_at_the_ends(bench, bookmarks):
    asked = []
    for step in (1, 1, 1, -1, -1):
        bookmarks.step(step)
        finish_jobs(bench)
        asked.append(bench.selection.query.item)
    assert asked == ["item3", "item5", "item5", "item3", "item3"]


def test_a_bookmarked_file_can_be_asked_after_it_is_gone(open_bench, built, meshes, tmp_path):
    bench = open_bench(built)
    bookmarks = Bookmarks(bench)
    path = shutil.copy(meshes / "mug/mug-01.ply", tmp_path / "outside.ply")
    bench.selection.ask(FileQuery(path))
    bookmarks.toggle()
    finish_jobs(bench)
    path.unlink()
    assert len(bench.study.bookmarks[0].content(built.collection).faces)

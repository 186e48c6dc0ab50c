from dataclasses import replace

import numpy as np
import pytest
import trimesh
from driving import emissions, finish_jobs
from PySide6.QtWidgets import QApplication

from shapescope.core import api
from shapescope.core.search.queries.file import FileQuery
from shapescope.core.search.queries.item import ItemQuery
from shapescope.core.search.queries.words import WordsQuery


@pytest.fixture(scope="module")
def benches(tmp_path_factory):
    """A bench with a back, the same half turned, and others to make a study."""
    folder = tmp_path_factory.mktemp("benches")
    parts = ((2, 0.1, 1), (0, 0, 0)), ((2, 1, 0.1), (0, 0.5, -0.5))
    parts += tuple(((0.1, 0.6, 1), (x, -0.3, 0)) for x in (-0.9, 0.9))
    bench = trimesh.util.concatenate(
        [trimesh.creation.box(size).apply_translation(at) for size, at in parts]
    )
    bench.export(folder / "a.off")
    bench.apply_transform(np.diag([-1, 1, -1, 1])).export(folder / "b.off")
    for number in range(3):
        trimesh.creation.box((1, 2 + number, 3)).export(folder / f"c{number}.off")
    return api.build(api.Study(), folder, descriptors=["d2"]).study


def drawn(bench, row, query):
    bench.facing_pictures.get(bench.study.collection, row, 100, query)
    finish_jobs(bench)
    return bench.facing_pictures.get(bench.study.collection, row, 100, query)


def gap(first, second):
    first, second = (np.frombuffer(each.constBits(), np.uint8) for each in (first, second))
    return np.abs(first.astype(int) - second).mean()


def test_a_result_looks_like_whichever_of_its_turned_copies_is_the_query(open_bench, benches):
    bench, collection = open_bench(benches), benches.collection
    for row in (0, 1):
        bench.pictures.get(collection, row, 100)
    finish_jobs(bench)
    front, back = (bench.pictures.get(collection, row, 100) for row in (0, 1))
    assert gap(front, back) > 3
    assert gap(drawn(bench, 1, ItemQuery("a.off")), front) < 0.5
    assert gap(drawn(bench, 0, ItemQuery("b.off")), back) < 0.5
    assert gap(drawn(bench, 1, FileQuery(collection.folder / "a.off")), front) < 0.5


def test_a_mark_keeps_the_pictures(open_bench, benches):
    bench, query = open_bench(benches), ItemQuery("a.off")
    picture = drawn(bench, 1, query)
    marked = replace(query, good=frozenset({"b.off"}))
    assert bench.facing_pictures.get(benches.collection, 1, 100, marked) is picture


def test_a_query_that_is_dropped_midway_leaves_the_next_its_own_pictures(open_bench, benches):
    bench = open_bench(benches)
    wanted = drawn(bench, 1, ItemQuery("a.off"))
    bench.facing_pictures.get(benches.collection, 1, 100, ItemQuery("b.off"))
    QApplication.processEvents()
    assert drawn(bench, 1, ItemQuery("a.off")) == wanted


def test_without_a_mesh_to_face_like_nothing_arrives(open_bench, benches, tmp_path):
    bench = open_bench(benches)
    arrived, failed = emissions(bench.facing_pictures.arrived), emissions(bench.tasks.failed)
    for query in (WordsQuery("bench"), FileQuery(tmp_path / "gone.off")):
        assert drawn(bench, 1, query) is None
    assert not arrived and not failed

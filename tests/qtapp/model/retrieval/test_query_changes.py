import pytest
from driving import emissions, finish_jobs

from shapescope.core.search.queries.item import ItemQuery
from shapescope.qtapp.model.retrieval.query_changes import STEPS, QueryChanges


@pytest.fixture
def bench(open_bench, built):
    return open_bench(built)


@pytest.fixture
def changes(bench):
    """The first mesh is the query, under a change that has several strengths."""
    changes = QueryChanges(bench)
    bench.selection.ask_by(0)
    changes.choose(next(each for each in changes.offered if len(each.strengths) > 1))
    finish_jobs(bench)
    return changes


def test_a_drag_skips_to_the_latest_strength_in_one_step_of_the_history(bench, changes):
    asked = emissions(bench.selection.query_changed)
    for step in range(1, STEPS + 1):
        changes.move_to(step)
    finish_jobs(bench)
    assert len(asked) == 2 and bench.selection.query.strength == changes.change.strengths[-1]
    assert bench.selection.previous_query == ItemQuery(bench.study.collection.ids[0])


def test_no_change_returns_to_the_original(bench, changes):
    changes.choose(None)
    assert bench.selection.query == ItemQuery(bench.study.collection.ids[0])
    assert bench.selection.previous_query is None


def test_the_slider_follows_the_history_of_queries(bench, changes):
    step = changes.step
    bench.selection.ask_by(1)
    assert changes.step == 0
    bench.selection.step(-1)
    assert changes.step == step > 0


def test_imported_vectors_cannot_be_changed(open_bench, vectors, changes):
    open_bench(vectors)
    assert not changes.offered and changes.change is None

import pytest
from driving import finish_jobs

from shapescope.core import api
from shapescope.core.search.queries.item import ItemQuery
from shapescope.qtapp.model.retrieval.search import Search


@pytest.fixture
def search(bench):
    return Search(bench)


def run(bench, search, row):
    bench.selection.ask_by(row)
    search.run()
    finish_jobs(bench)


def test_every_shown_space_ranks_all_other_items(bench, search):
    run(bench, search, 0)
    assert list(search.answers) == ["clear", "noisy"]
    rows = search.answers["clear"].rows.tolist()
    assert sorted(rows[:11]) == list(range(4, 48, 4)) and sorted(rows) == list(range(1, 48))
    bench.selection.hide(frozenset({"clear"}))
    run(bench, search, 0)
    assert list(search.answers) == ["noisy"]


def test_only_the_latest_query_is_answered(bench, search):
    answered = []
    search.answered.connect(lambda: answered.append(search.query))
    bench.selection.ask_by(0)
    search.run()
    run(bench, search, 1)
    assert answered == [ItemQuery("item1")]


def test_a_pair_that_is_being_compared_comes_first(bench, search):
    bench.selection.compare_spaces("noisy", "clear")
    assert [space.name for space in search.spaces] == ["noisy", "clear"]


def test_queries_and_results_pass_the_filter(bench, search):
    run(bench, search, 0)
    bench.view.filter_by("class == kind2")
    finish_jobs(bench)
    assert not search.answers
    for _ in range(10):
        search.ask_at_random()
        assert bench.selection.query.row(bench.study.collection) % 4 == 2
    run(bench, search, 2)
    assert sorted(search.answers["noisy"].rows) == list(range(6, 48, 4))


def test_switching_re_ranking_off_leaves_the_studys_fusion_alone(open_bench, vectors, search):
    bench = open_bench(api.fuse(vectors))
    search.toggle_reranking()
    (fused,) = [space for space in search.spaces if space.fusion]
    assert not fused.fusion.rerank and bench.study.space("fused").fusion.rerank
    assert search.title("fused") == "fused, without re-ranking"

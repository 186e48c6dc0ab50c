from dataclasses import replace

from driving import emissions, finish_jobs
from talks import steps

from shapescope.core.search.queries.item import ItemQuery
from shapescope.qtapp.model.document import same_but_for_judgements


def test_a_new_document_is_announced_before_its_study(bench, vectors):
    order = []
    bench.document.replaced.connect(lambda: order.append("replaced"))
    bench.document.changed.connect(lambda: order.append("changed"))
    bench.document.start(vectors.without("noisy"), "other")
    assert order == ["replaced", "changed"]
    assert bench.document.title == "other" and bench.study.names == ["clear"]


def test_judgements_reach_the_view_without_disturbing_it_or_its_filter(bench, vectors):
    bench.view.filter_by("class == kind0")
    finish_jobs(bench)
    changed = emissions(bench.document.changed)
    judged = emissions(bench.document.judged)
    bench.document.take_judgements(replace(vectors, talk=steps(ItemQuery("item1"))))
    assert len(judged) == 1 and not changed
    assert bench.study.talk == steps(ItemQuery("item1"))
    assert bench.study.collection.mask.sum() == 12
    assert bench.document.study.collection.mask is None


def test_bookmarks_count_as_judgements_but_spaces_and_vocabulary_do_not(vectors):
    assert same_but_for_judgements(vectors, replace(vectors, talk=steps(ItemQuery("item1"))))
    assert not same_but_for_judgements(vectors, vectors.without("noisy"))
    assert not same_but_for_judgements(vectors, replace(vectors, vocabulary=("chair",)))

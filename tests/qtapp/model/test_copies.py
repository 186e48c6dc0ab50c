import pytest
from driving import finish_jobs
from samples import clusters, study_of


@pytest.fixture
def with_copy(open_bench):
    """Items 0 and 1 have the same vector."""
    points, _ = clusters(48)
    points[1] = points[0]
    return open_bench(study_of({"space": points}))


def test_duplicates_are_not_sought_until_they_are_wanted(with_copy):
    assert with_copy.copies.grouping is None
    with_copy.copies.watch(True)
    finish_jobs(with_copy)
    assert with_copy.copies.grouping.same == [(0, 1)]
    assert with_copy.study.collection.mask is None


def test_counting_once_hides_a_copy_from_views_but_not_from_the_study(with_copy):
    with_copy.copies.count_once(True)
    finish_jobs(with_copy)
    assert with_copy.study.collection.mask.tolist() == [True, False] + [True] * 46
    assert with_copy.document.study.collection.mask is None
    with_copy.copies.count_once(False)
    assert with_copy.study.collection.mask is None


def test_a_cancelled_search_waits_until_the_user_asks_again(with_copy):
    copies = with_copy.copies
    copies.count_once(True)
    with_copy.tasks.stop()
    copies.watch(True)
    finish_jobs(with_copy)
    assert "cancelled" in copies.trouble and copies.grouping is None and not copies.counts_once
    copies.search_again()
    finish_jobs(with_copy)
    assert copies.grouping and not copies.trouble

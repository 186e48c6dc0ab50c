import numpy as np
import pytest
from scipy import stats

from shapescope.core.search.feedback import combine, with_seed_neighbours, with_words


def test_good_examples_give_a_power_mean_and_bad_ones_demote_what_is_nearer_to_them():
    good, bad = np.random.default_rng(0).uniform(0.1, 2, (2, 3, 50))
    plain = combine(good, bad[:0])
    assert plain == pytest.approx(stats.pmean(good, -3), rel=1e-5)
    assert np.array_equal(combine(good, bad) > plain, stats.pmean(bad, -3) < plain)
    assert combine(1000 * good, 1000 * bad) == pytest.approx(1000 * combine(good, bad), rel=1e-5)


def test_a_marked_item_is_at_no_distance():
    good = np.float32([[0, 2, 1], [2, 0, 1]])
    assert combine(good, good[:0]).tolist() == [0, 0, 1]


def test_words_reorder_by_their_weight_whatever_the_units():
    distances, text = np.random.default_rng(0).random((2, 200), np.float32)
    plain, some, more = (with_words(distances, text, weight) for weight in (0, 0.5, 1))
    assert np.array_equal(np.argsort(plain), np.argsort(distances))
    near = text[np.argsort(distances)[:40]]
    assert more - plain == pytest.approx(np.maximum(text - near.min(), 0) / near.std(), abs=1e-4)
    assert some == pytest.approx((plain + more) / 2, abs=1e-4)
    assert with_words(distances**2, 7 * text + 3, 1) == pytest.approx(more, abs=1e-4)


def test_words_that_only_match_or_not_filter_the_ranking():
    found = with_words(np.float32([4, 1, 3, 2]), np.array([0, np.inf, 0, 0]), 0.7)
    assert np.argsort(found).tolist() == [3, 2, 0, 1] and found[1] == np.inf


def test_of_equal_matches_of_words_the_one_near_the_best_matches_comes_first():
    from_best = np.float32([[0.3, 0.1, 0.2, 0], [0.9, 0.2, 0.5, 0]])
    found = with_seed_neighbours(np.array([1, 1, 1, 9.0]), from_best)
    assert np.argsort(found).tolist() == [1, 2, 0, 3]

import numpy as np
from samples import clusters, study_of

from shapescope.core.search.queries.item import ItemQuery


def test_a_suggested_space_gives_way_to_the_users_choice(bench):
    selection = bench.selection
    selection.suggest_space("clear")
    assert selection.space == "clear"
    selection.choose_space("noisy")
    selection.suggest_space("clear")
    assert selection.space == "noisy"


def test_a_removed_space_leaves_the_selection_but_the_items_stay(bench, vectors):
    selection = bench.selection
    selection.select(np.array([3, 5]))
    selection.choose_space("noisy")
    selection.compare_spaces("noisy", "clear")
    selection.hide(frozenset({"noisy"}))
    bench.history.apply("Removing", vectors.without("noisy"))
    assert selection.space == "clear" and not selection.pair and not selection.hidden
    assert selection.rows.tolist() == [3, 5] and selection.current == 3


def test_rows_and_queries_are_dropped_once_they_would_mean_other_items(bench):
    bench.selection.select(np.array([40]))
    bench.selection.ask_by(40)
    bench.history.apply("Rebuilding", study_of({"few": clusters(10)[0]}))
    assert not len(bench.selection.rows)
    assert bench.selection.current is None and bench.selection.query is None


def test_a_new_query_ends_the_way_forward_and_a_repeated_one_adds_no_step(bench):
    selection = bench.selection
    for row in (0, 1, 1, 2):
        selection.ask_by(row)
    selection.step(-1)
    assert selection.previous_query == ItemQuery("item0") and selection.can_step(1)
    selection.ask_by(3)
    assert selection.previous_query == ItemQuery("item1") and not selection.can_step(1)


def test_a_mark_is_a_judgement_and_the_same_mark_again_withdraws_it(bench):
    bench.selection.ask_by(0)
    bench.selection.mark(1, good=False)
    assert bench.selection.query.bad == {"item1"} and len(bench.study.judgements) == 1
    bench.selection.mark(1, good=False)
    assert bench.selection.query == ItemQuery("item0") and not bench.study.judgements

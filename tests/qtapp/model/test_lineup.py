import pytest
from driving import finish_jobs
from samples import study_of, views_of_one_world


@pytest.fixture
def bench(open_bench):
    noises = {"first": 0.05, "second": 0.8, "third": 1.3, "fourth": 2.0, "fifth": 5.0}
    return open_bench(study_of(*views_of_one_world(noises, count=150)))


def test_it_opens_on_the_best_a_middling_one_and_the_weakest(bench):
    assert bench.lineup.names == ["first", "third", "fifth"]
    bench.selection.hide(frozenset({"first", "fourth", "fifth"}))
    finish_jobs(bench)
    assert bench.lineup.names == ["second", "third"]


def test_a_new_space_never_takes_the_place_of_a_pinned_one(bench):
    lineup = bench.lineup
    lineup.bring("second")
    lineup.toggle_pin("second")
    lineup.bring("fourth")
    assert lineup.names == ["first", "second", "fourth"]
    lineup.toggle_pin("fourth")
    lineup.bring("third")
    assert lineup.names == ["third", "second", "fourth"]
    lineup.toggle_pin("third")
    lineup.bring("first")
    assert "first" not in lineup.names and "pinned" in bench.posted[-1]


def test_a_narrower_window_keeps_the_pinned_spaces(bench):
    bench.lineup.make_room(5)
    bench.lineup.toggle_pin("fifth")
    bench.lineup.make_room(3)
    assert bench.lineup.names == ["first", "second", "fifth"]

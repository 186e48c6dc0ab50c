from dataclasses import replace

import pytest
from driving import emissions

from shapescope.core.evaluation.relevance import NO_QUERIES
from shapescope.core.model.queries.query_set import QuerySet
from shapescope.core.search.queries.text import TextQuery


@pytest.fixture
def with_sets(open_bench, vectors):
    sets = [QuerySet(name, {"q": TextQuery(f"the {name} question")}) for name in ("old", "new")]
    return open_bench(replace(vectors, query_sets=tuple(sets)))


def test_without_a_set_the_spaces_are_compared_for_like_items(bench):
    assert bench.questions.name == NO_QUERIES and not bench.questions.examples


def test_only_a_new_choice_is_announced(with_sets):
    questions = with_sets.questions
    questions.choose(NO_QUERIES)
    changed = emissions(questions.changed)
    questions.choose("old")
    questions.choose("old")
    assert len(changed) == 1 and questions.examples == [TextQuery("the old question")]


def test_a_choice_lapses_with_its_set_and_returns_with_undo(with_sets, vectors):
    with_sets.questions.choose("old")
    with_sets.history.apply("Removing", vectors)
    assert with_sets.questions.name == NO_QUERIES
    with_sets.history.undo()
    assert with_sets.questions.name == "old"

from dataclasses import replace

import numpy as np

from shapescope.core import api
from shapescope.core.comparison.duel import Duel
from shapescope.core.model.queries.answer import Answer
from shapescope.core.search.queries.item import ItemQuery


def answers(study, query, *results, known=()):
    return [
        Answer(study, query, study.spaces[0], np.array(rows), np.ones(2), known=frozenset(known))
        for rows in results
    ]


def test_a_duel_counts_a_mark_for_the_space_that_shows_the_item(built):
    study, duel = api.relabel(built, "none").study, Duel(("a", "b"))
    query = ItemQuery(study.collection.ids[0])
    duel.note(answers(study, query, [1, 2], [2, 3]), 2)
    marked = replace(query, good=frozenset({study.collection.ids[1]}))
    duel.note(answers(study, marked, [1, 2], [2, 3]), 2)
    assert (duel.scores, duel.queries) == ([1, 0], 1)


def test_classmates_and_known_answers_are_hits_as_far_as_they_are_shown(built):
    duel, query = Duel(("a", "b")), ItemQuery(built.collection.ids[0])
    duel.note(answers(built, query, [1, 2, 9], [9, 1, 2]), 2)
    assert duel.scores == [2, 1]
    unlabelled, query = api.relabel(built, "none").study, ItemQuery(built.collection.ids[5])
    duel.note(answers(unlabelled, query, [1, 2], [9, 1], known=[9]), 2)
    assert (duel.scores, duel.queries) == ([2, 2], 2)

"""Gathering each question's likely answers from all the spaces, for the model of answers."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...algorithms.distances.pairwise import smallest
from ...algorithms.preference.answer_model import Pool
from ...arrays import IntArray, blocks, sample_rows
from ...memo import Memo, rows_key
from ...model.queries.query_set import QuerySet
from ...model.space import Space
from ...model.study import Study
from ...progress import Progress
from ...search.known_answers import graded_rows
from ...search.own_items import own_rows
from ...search.questions import evidence, search_set
from ..answer_measures import DISCOUNTS

MOST_QUESTIONS = 500  # more would change a forecast or a tuning by less than their own error
_SPARE = 20  # candidates beyond every space's first ten
_pools: Memo[Pool] = Memo(4)


def pooled_places(asked: QuerySet) -> IntArray:
    """The questions that speak for the set: a sample, and all that the user has marked."""
    marked = np.flatnonzero([name in asked.marked for name in asked.ids])
    return np.union1d(sample_rows(len(asked), MOST_QUESTIONS), marked)


def pool_of(
    study: Study,
    members: Sequence[Space],
    scored: Sequence[Space],
    asked: QuerySet,
    rows: IntArray,
    progress: Progress,
) -> Pool:
    """The pool among `rows` for all of `asked`, with the answers that it has."""

    def gather() -> Pool:
        view, parts = study.only(rows), []
        firsts = [
            search_set(view, s, asked, 10, p).rows for s, p in progress.part(0, 0.5).split(scored)
        ]
        tops = np.stack(firsts, axis=1) if scored else np.empty((len(asked), 0, 10), np.int64)
        found = evidence(study, members, asked, rows, progress.quiet())
        for block in blocks(len(asked), len(rows) * len(members) // 4, progress.part(0.5, 1)):
            own, top = found[np.arange(len(asked))[block]], tops[block]
            # A query that is an item would seem to be its own surest answer.
            itself = rows == own_rows(study, asked.take(np.arange(len(asked))[block]))[:, None]
            own = np.where(itself[:, None], own.min(axis=2, keepdims=True), own)
            order = -own.sum(axis=1)
            question = np.nonzero(top >= 0)[0]
            order[question, rows.searchsorted(top[top >= 0])] -= 1e6
            best = smallest(order, 10 * max(len(scored), len(members)) + _SPARE)
            discounts = (top[..., None] == rows[best][:, None, None]) * DISCOUNTS[
                : top.shape[2], None
            ]
            parts.append(
                (rows[best], np.take_along_axis(own, best[:, None], 2), discounts.sum(axis=2))
            )
        items, said, ranks = map(np.concatenate, zip(*parts))
        return Pool(
            items,
            said,
            ranks.astype(np.float32),
            np.zeros(items.shape, np.float32),
            np.zeros(items.shape, bool),
        )

    vectors = tuple(rows_key(each) for each in asked.vectors.values())
    key = (*members, None, *scored, tuple(asked.queries.values()), vectors, rows_key(rows))
    pool = _pools.get(key, gather)
    grades, wrong = pool.grades.copy(), pool.wrong.copy()
    for place, said in graded_rows(study, asked)[0].items():
        given = np.array([said.get(row, np.nan) for row in pool.items[place].tolist()])
        grades[place] = np.nan_to_num(given)
        wrong[place] = given == 0 if asked.ids[place] in asked.marked else ~(given > 0)
    return replace(pool, grades=grades, wrong=wrong)

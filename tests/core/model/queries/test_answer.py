"""How results are graded, for Retrieve, the stage and figures alike."""

import numpy as np
import pytest
from samples import clusters, study_of

from shapescope.core.model.queries.answer import Answer
from shapescope.core.present.captions import result_tally
from shapescope.core.search.queries.changed import ChangedFile
from shapescope.core.search.queries.item import ItemQuery
from shapescope.core.search.queries.text import TextQuery

STUDY = study_of({"a": clusters(9)[0]}, [0, 0, 0, 1, 1, 1, 2, -1, -1])
TURNED = ChangedFile(b"", change="turn", strength=1, phrase="turned", origin="item0")


def found(query, rows, known=(), study=STUDY):
    rows = np.array(rows)
    return Answer(study, query, study.spaces[0], rows, np.ones(len(rows)), known=frozenset(known))


@pytest.mark.parametrize(
    ("answer", "grades", "tally"),
    [
        (found(ItemQuery("item0"), [1, 3, 4]), ["hit", "miss", "miss"], "1 of 3 in the class"),
        (
            found(ItemQuery("item0"), [3, 1, 2, 4]),
            ["miss", "hit", "hit", ""],
            "all 2 others of the class found",
        ),
        (
            found(ItemQuery("item0"), [1, 3], study=STUDY.only(np.array([0, 1, 3]))),
            ["hit", ""],
            "the only other of the class found",
        ),
        (found(ItemQuery("item6"), [1, 2]), ["", ""], "the class has no other item"),
        (found(ItemQuery("item7"), [8, 2]), ["", ""], ""),
        (found(TextQuery("why?"), [4, 5], known=[5]), ["", "hit"], "answer at rank 2"),
        (found(TURNED, [3, 0, 1]), ["miss", "original", "hit"], "original at rank 2"),
        (found(TURNED, [1]), ["hit"], "original not found"),
    ],
)
def test_each_result_has_a_grade_and_the_page_a_tally(answer, grades, tally):
    assert [answer.grade(place) for place in range(len(grades))] == grades
    assert result_tally(answer, slice(0, len(grades))) == tally

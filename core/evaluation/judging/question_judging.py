"""Ranking spaces for a query set that has few answers or none, and asking the user for more."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from ...algorithms.preference import answer_model
from ...algorithms.preference.answer_model import VERDICT_DOUBT, Pool, Weights
from ...arrays import IntArray
from ...errors import ShapescopeError
from ...model.queries.query_set import QuerySet
from ...model.space import Space
from ...model.study import Study
from ...progress import SILENT, Progress
from ...search.encoding import can_encode
from ...wording import Note, counted
from ..relevance import FEWEST_QUERIES, choose_queries
from . import item_judging
from .item_judging import CANDIDATES, Assessment, PairAssessment, Question
from .pooling import pool_of, pooled_places


def purpose_of(asked: QuerySet) -> str:
    if len(asked) == 1:
        return "for this query"
    if asked.files:
        return f"for these {counted(len(asked), 'query')}"
    return f"for answering these {counted(len(asked), 'question')}"


def invitation_to_ask(study: Study) -> str:
    if large := [each.name for each in study.query_sets if len(each) >= FEWEST_QUERIES]:
        return Note(f"The queries '{large[-1]}' may want another space.", "query_set")
    if study.collection.takes_texts:
        text = "Questions often want another space. Type ten that users would ask, to see which."
        return Note(text, "add_queries")
    return ""


@dataclass(frozen=True, eq=False)
class SetAssessment(Assessment):
    """A forecast of nDCG@10 for the questions `asked`, from their `pool` and fitted `weights`."""

    asked: QuerySet
    pool: Pool
    weights: Weights

    @property
    def is_decidable(self) -> bool:
        """Questions alone may be enough, as the forecast's own doubt is then wide."""
        return len(self.asked) >= FEWEST_QUERIES


def assess_set(
    study: Study,
    spaces: Sequence[Space],
    asked: QuerySet,
    rows: IntArray,
    progress: Progress = SILENT,
) -> SetAssessment:
    """Every extracted or imported space has a say, so hiding one changes no other's forecast."""
    members = [space for space in study.originals if can_encode(study, space, asked)]
    used = asked.take(pooled_places(asked))
    pool = pool_of(study, members or spaces, spaces, used, rows, progress)
    weights = answer_model.fit_weights(pool, VERDICT_DOUBT)
    marks = [grade for name in used.ids for grade in used.answers.get(name, {}).values()]
    right = sum(grade > 0 for grade in marks)
    return SetAssessment(
        spaces=spaces,
        forecast=answer_model.forecast(pool, weights),
        alike=right,
        unlike=len(marks) - right,
        purpose=purpose_of(asked),
        asked=used,
        pool=pool,
        weights=weights,
    )


def assess_singles(
    study: Study,
    names: Iterable[str] | None = None,
    queries: str | None = None,
    progress: Progress = SILENT,
) -> Assessment:
    """The assessment of the unfused spaces among `names`, for a query set or for like items."""
    singles = [space for space in study.chosen(names) if not space.fusion]
    asked = choose_queries(study, queries)
    if asked:
        singles = [space for space in singles if can_encode(study, space, asked)]
    if len(singles) < 2:
        raise ShapescopeError("Judging compares spaces, so it needs two that are not fused.")
    rows = study.shared_rows(singles)
    if asked:
        return assess_set(study, singles, asked, rows, progress)
    return item_judging.assess(study, singles, rows, progress=progress)


def ask(study: Study, found: Assessment, seed: int = 0, skip: Iterable[str] = ()) -> Question:
    """The next screen, about a query that has no answer yet and is not to be skipped."""
    if isinstance(found, PairAssessment):
        return item_judging.ask(study, found, seed, skip)
    assert isinstance(found, SetAssessment)
    asked, done = found.asked, {*found.asked.answers, *skip}
    allowed = np.array([name not in done for name in asked.ids])
    if not allowed.any():
        raise ShapescopeError("There is nothing left to ask; every query was answered or skipped.")
    rng = np.random.default_rng([abs(seed), len(done)])
    place, rows = answer_model.most_informative_screen(
        found.pool, found.weights, allowed, CANDIDATES, rng
    )
    name, candidates = (
        asked.ids[place],
        (study.collection.ids[row] for row in rng.permutation(rows)),
    )
    return Question(name, tuple(candidates), asked.name, asked.queries[name].text)

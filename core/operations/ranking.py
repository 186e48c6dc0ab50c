"""Ranking a study's spaces without labels."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ..arrays import FloatArray, IntArray, sample_rows
from ..collection import listed
from ..parallel import spread
from ..progress import SILENT, Progress
from ..quality.estimate import Estimate, agreement_matrix, estimate
from ..quality.survey import FEWEST_ROWS, Survey, survey
from ..retrieval.neighbours import shared_share
from ..space import Space
from ..study import Study, shared_rows
from .memo import Memo

ESTIMATE_ROWS = 2000
_surveys: Memo[Survey] = Memo(40)


@dataclass(frozen=True, eq=False)
class Ranking:
    """`estimates` run from best to worst. `neighbours` index the `rows` that they were made on."""

    estimates: dict[str, Estimate]
    rows: IntArray
    neighbours: dict[str, IntArray]
    agreement: FloatArray
    verdict: str
    reason: str
    notes: list[str]

    def too_close_to_next(self) -> dict[str, bool]:
        pairs = pairwise(self.estimates.items())
        return {name: not above.clearly_above(below) for (name, above), (_, below) in pairs}

    def disagreements(self, first: str, second: str, count: int = 24) -> IntArray:
        """The items whose neighbours differ most between two spaces."""
        shared = shared_share(self.neighbours[first], self.neighbours[second])
        return self.rows[np.argsort(shared, kind="stable")[:count]]


def rows_key(rows: IntArray) -> bytes:
    return hashlib.sha256(np.ascontiguousarray(rows).data).digest()


def survey_of(space: Space, rows: IntArray) -> Survey:
    def compute() -> Survey:
        return survey(space.gauge.apply(space.vectors_of(rows)), space.gauge.metric)

    return _surveys.get((space.key, rows_key(rows)), compute)


def rank(study: Study, names: Iterable[str] | None = None, progress: Progress = SILENT) -> Ranking:
    """Rank the spaces called `names`, or all, on the items that they share.

    Every extracted or imported space that has those items sits on the jury, so hiding a space does
    not change the others' estimates.
    """
    chosen = study.chosen(names)
    shared = shared_rows(chosen)
    rows = shared[sample_rows(len(shared), ESTIMATE_ROWS)]
    jury = [s for s in study.spaces if not s.recipe.parents and (s.places(rows) >= 0).all()]
    spaces = list(dict.fromkeys([*jury, *chosen]))
    surveys = spread(lambda space: survey_of(space, rows), spaces, progress.part(0, 0.5))
    origins = [{spaces.index(origin) for origin in study.origins(space)} for space in spaces]
    results = estimate(surveys, origins, progress.part(0.5, 1))
    order = sorted((spaces.index(space) for space in chosen), key=lambda i: -results[i].value)
    estimates = {spaces[i].name: results[i] for i in order}
    notes = _caveats(estimates, spaces)
    if len(shared) < max(len(space.rows) for space in chosen):
        notes.append(f"The spaces are compared on the {len(shared):,} items that they share.")
    if len(rows) < len(shared):
        notes.append(f"The estimate uses a sample of {len(rows):,} of the {len(shared):,} items.")
    if len(rows) < FEWEST_ROWS:
        notes.append(
            f"With fewer than {FEWEST_ROWS} items, the estimate is little better than a guess."
        )
    neighbours = {spaces[i].name: surveys[i].near for i in order}
    single = {name: e for name, e in estimates.items() if not study.space(name).fusion} or estimates
    agreement = agreement_matrix([surveys[i] for i in order])
    return Ranking(estimates, rows, neighbours, agreement, _verdict(single), _reason(single), notes)


def _verdict(estimates: dict[str, Estimate]) -> str:
    (best, top), *rest = estimates.items()
    if not top.credible:
        return "No space can be told from noise."
    if not rest:
        return f"There is nothing to rank {best} against."
    close = [name for name, other in rest if not top.clearly_above(other)]
    return (
        f"Too close to call: {listed([best, *close], 4)}."
        if close
        else f"{best} is the best single space."
    )


def _reason(estimates: dict[str, Estimate]) -> str:
    """How the first two differ."""
    if len(estimates) < 2:
        return ""
    (best, top), (name, other) = list(estimates.items())[:2]
    held = f"its neighbourhoods hold together at {top.cohesion:.0%}, against {other.cohesion:.0%}"
    if top.consensus is None or other.consensus is None:
        return f"{best} comes before {name} on cohesion alone: {held}."
    return (
        f"{best} comes before {name}: the other spaces confirm {top.consensus:.0%} of its "
        f"neighbours, against {other.consensus:.0%}, and {held}."
    )


def _caveats(estimates: dict[str, Estimate], spaces: list[Space]) -> list[str]:
    notes = []
    jurors = max((e.jurors for e in estimates.values() if e.credible), default=2)
    if jurors == 0:
        notes.append(
            "No independent space can judge, so consensus is unknown. The estimate is cohesion "
            "alone, which cannot know whether near items are really alike."
        )
    elif jurors == 1:
        notes.append(
            "Two spaces can only judge each other, so the estimate cannot know which is right "
            "where they disagree. A third, independent space would tell."
        )
    if noise := [name for name, e in estimates.items() if not e.credible]:
        notes.append(f"No more structure or agreement than noise has: {listed(noise)}.")
    for index, space in enumerate(spaces):
        later = (
            [spaces[i].name for i in estimates[space.name].copies if i > index]
            if space.name in estimates
            else []
        )
        if later:
            notes.append(
                f"{space.name} overlaps with {listed(later)}, so they do not judge each other."
            )
        if space.name in estimates and len(space.recipe.parents) > 1:
            notes.append(f"{space.name} is partly judged by its own members, which flatters it.")
    return notes

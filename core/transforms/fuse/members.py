"""Choosing a fusion's members and weights: by the estimate, and by any judgements."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import reduce

import numpy as np

from ...algorithms.estimate.estimate import STRUCTURE_FLOOR, Estimate
from ...algorithms.fusion.fusion import choose_weights
from ...arrays import IntArray
from ...errors import ShapescopeError
from ...evaluation.judging.item_judging import PairAssessment, assess
from ...evaluation.verdict.estimating import Estimation, estimate_spaces
from ...evaluation.verdict.pseudo_labels import sampled_members, varies
from ...model.recipes import heads
from ...model.space import Space
from ...model.study import Study
from ...parallel import spread
from ...progress import Progress

_SHORTLIST = 10
_FALLBACK_WEIGHT = 0.02  # enough to place items that the members lack, too little to reorder others
_OVERLAP_DOUBT = 0.25  # higher spreads the weight over more members that say the same
# Higher floors protect a space that has none of that quality.
_ESTIMATE_FLOOR, _MERIT_FLOOR, _BREADTH_FLOOR, _COHESION_FLOOR = 0.01, 0.005, 5, 0.1
# Below so many items merit counts more, up to this power. Higher keeps a lone strong space purer.
_ENOUGH_ITEMS, _SCARCE_POWER = 300, 2.0
_AMPLE_BREADTH = 60  # more comes from sparse counts of words, and is no sign of a better space
_UNRELATED = 0.03  # spaces that agree less than this cannot both be what the user means
JUDGEMENTS_TO_FIT = 8  # one screen
_FEWEST_OF_EACH = 2  # of "alike" and of "unlike"


@dataclass(frozen=True)
class Exponents:
    """How much each measurement counts for a member. `benchmarks/quality/fusion.py` chooses these.

    The estimate speaks of a space as it is. Breadth and close cohesion say what it gains from the
    linear step and from diffusion. The `lift` is how far judgements raised its forecast score.
    """

    estimate: float = 0.1
    structure: float = 0.25
    breadth: float = 0.5
    close_cohesion: float = 0.3
    lift: float = 0.6

    def merit(self, own: Estimate, close_cohesion: float, lift: float) -> float:
        return (
            (own.value + _ESTIMATE_FLOOR) ** self.estimate
            * (own.structure + STRUCTURE_FLOOR) ** self.structure
            * (min(own.breadth or 0, _AMPLE_BREADTH) + _BREADTH_FLOOR) ** self.breadth
            * (close_cohesion + _COHESION_FLOOR) ** self.close_cohesion
            * lift**self.lift
        )


def check_weights(weights: Mapping[str, float]) -> None:
    given = np.array(list(weights.values()), float)
    if not (np.isfinite(given).all() and given.min() >= 0 and given.max() > 0):
        raise ShapescopeError("Weights must be 0 or more, and one of them above 0.")


def choose_members(
    study: Study,
    candidates: list[Space],
    progress: Progress,
    exponents: Exponents = Exponents(),
    *,
    with_fallbacks: bool = True,
) -> tuple[dict[Space, float], int]:
    """Return the members' weights, and the number of judgements that they were fitted to."""
    candidates = [space for space in candidates if varies(space.vectors)] or candidates
    full = fullest(candidates)
    rows = study.shared_rows(full)
    found = estimate_spaces(study, full, rows, progress.part(0, 0.6))
    estimates = found.estimates
    judged = _assessment(study, full, rows, progress.part(0.6, 0.8))
    lifts = judged.lifts if judged else dict.fromkeys(estimates, 1.0)
    favourites = judged.favourites if judged else []
    usable = [s for s in full if s.name in favourites or s.name not in found.shuffled] or full
    ranked = sorted(usable, key=lambda space: -estimates[space.name].value * lifts[space.name])
    wanted = {*found.trusted, *_derived_from(study, full, found.trusted), *favourites}
    if judged:
        wanted -= _ruled_out(found, judged)
    shortlist = ([space for space in ranked if space.name in wanted] or ranked)[:_SHORTLIST]
    used = _weights(shortlist, found, lifts, exponents, progress.part(0.8, 1))
    # An item that the chosen spaces lack must still be found, by the best space that has it.
    for space in dict.fromkeys([*ranked, *candidates]) if with_fallbacks else ():
        covered = reduce(np.union1d, (member.rows for member in used))
        if not np.isin(space.rows, covered).all():
            used[space] = _FALLBACK_WEIGHT
    return used, judged.count if judged else 0


def _derived_from(study: Study, spaces: list[Space], trusted: list[str]) -> list[str]:
    """Return the derived `spaces` that have a `trusted` origin. They have no vote of their own."""
    head_of = heads(study.originals)
    return [
        space.name
        for space in spaces
        if space.parents
        and any(head_of.get(origin, origin).name in trusted for origin in study.origins(space))
    ]


def _ruled_out(found: Estimation, judged: PairAssessment) -> set[str]:
    """Return the spaces of any camp that has nothing in common with the one that was chosen."""
    chosen = next((camp for camp in judged.camps if next(iter(judged.shares)) in camp), None)
    if not chosen:
        return set()
    unrelated = (c for c in judged.camps if found.agreement([chosen[0], c[0]])[0, 1] < _UNRELATED)
    return {name for camp in unrelated for name in camp}


def _weights(
    spaces: list[Space],
    found: Estimation,
    lifts: Mapping[str, float],
    exponents: Exponents,
    progress: Progress,
) -> dict[Space, float]:
    if len(spaces) == 1:
        return {spaces[0]: 1.0}
    members = sampled_members(spaces, found.rows, progress)
    cohesions = spread(lambda member: member.close_cohesion, members, progress.quiet())
    estimates = [found.estimates[space.name] for space in spaces]
    merits = np.array(
        [*map(exponents.merit, estimates, cohesions, (lifts[s.name] for s in spaces))]
    )
    # Diffusion needs many items to average out a weak member's mistakes.
    scarcity = max(0, 1 - len(found.rows) / _ENOUGH_ITEMS)
    merits *= np.array([each.merit + _MERIT_FLOOR for each in estimates]) ** (
        _SCARCE_POWER * scarcity
    )
    shares = choose_weights([each.sample for each in members], merits, _OVERLAP_DOUBT)
    return {space: float(share) for space, share in zip(spaces, shares) if share > 0}


def _assessment(
    study: Study, spaces: list[Space], rows: IntArray, progress: Progress
) -> PairAssessment | None:
    """Return what the judgements say, if there are enough of both kinds to tell spaces apart."""
    if len(study.likenesses) < JUDGEMENTS_TO_FIT or len(spaces) < 2:
        return None
    found = assess(study, spaces, rows, progress=progress)
    is_balanced = min(found.alike, found.unlike) >= _FEWEST_OF_EACH
    return found if is_balanced and found.count >= JUDGEMENTS_TO_FIT else None


def fullest(spaces: list[Space]) -> list[Space]:
    """Return the spaces, taken largest first, that share at least half of the largest's items."""
    by_size = sorted(spaces, key=lambda space: -len(space.rows))
    kept, rows = [], by_size[0].rows
    for space in by_size:
        common = np.intersect1d(rows, space.rows, assume_unique=True)
        if 2 * len(common) >= len(by_size[0].rows):
            kept.append(space)
            rows = common
    return [space for space in spaces if space in kept]

"""Choosing a fusion's members and weights: by the judgements, or else by the estimate."""

from collections.abc import Mapping
from functools import reduce

import numpy as np

from ..analysis.estimating import estimate_spaces, extractor_name
from ..analysis.judging import PairAssessment, assess
from ..arrays import FloatArray, IntArray, blocks, sample_rows
from ..model.space import Space
from ..model.study import Study
from ..parallel import spread
from ..progress import Progress
from ..quality.estimate import Estimate
from ..retrieval.fusion import SAMPLE_ROWS, choose_weights, coordinates, fit_member
from ..search.relevance import FEWEST_JUDGEMENTS

_SHORTLIST = 10
_FALLBACK_WEIGHT = 0.02  # enough to place items that the members lack, too little to reorder others
_LEAST_WEIGHT = (
    0.15  # of the largest: higher gives a smaller fusion, which fits the judgements worse
)
_MERIT_POWER = 0.25  # higher trusts a built-in descriptor's estimate more, and its prior less
_STRUCTURE_FLOOR = 0.02  # higher gives more weight to spaces without structure
JUDGEMENTS_TO_FIT = 24


def choose_members(
    study: Study, candidates: list[Space], progress: Progress
) -> tuple[dict[Space, float], int]:
    """Return the members' weights, and the number of judgements that they were fitted to."""
    candidates = [space for space in candidates if varies(space)] or candidates
    full = _fullest(candidates)
    rows = study.shared_rows(full)
    found = estimate_spaces(study, full, rows, progress.part(0, 0.7))
    estimates = found.estimates
    trusted = [space for space in full if space.name not in found.shuffled] or full
    ranked = sorted(trusted, key=lambda space: -estimates[space.name].value)
    credible = [space for space in ranked if estimates[space.name].credible]
    shortlist = (credible or ranked)[:_SHORTLIST]
    judged = _assessment(study, trusted, rows, progress.quiet())
    if judged:
        used = _judged_weights(judged)
    else:
        used = _estimated_weights(study, shortlist, estimates, rows, progress.part(0.7, 1))
    # An item that the chosen spaces lack must still be found, by the best space that has it.
    for space in dict.fromkeys([*ranked, *candidates]):
        covered = reduce(np.union1d, (member.rows for member in used))
        if not np.isin(space.rows, covered).all():
            used[space] = _FALLBACK_WEIGHT
    return used, judged.count if judged else 0


def _estimated_weights(
    study: Study,
    spaces: list[Space],
    estimates: Mapping[str, Estimate],
    rows: IntArray,
    progress: Progress,
) -> dict[Space, float]:
    sample = rows[sample_rows(len(rows), SAMPLE_ROWS)]

    def sampled(space: Space) -> FloatArray:
        return coordinates(fit_member(space.vectors, space.metric), space.vectors_of(sample))

    samples = spread(sampled, spaces, progress)
    # Weakness matters more in a fusion than in a verdict, so structure counts a second time.
    found = [estimates[space.name] for space in spaces]
    merits = np.array([e.merit * (e.structure + _STRUCTURE_FLOOR) ** 0.5 for e in found])
    shares = choose_weights(samples, _with_priors(study, spaces, merits))
    return {space: float(share) for space, share in zip(spaces, shares) if share > 0}


def _assessment(
    study: Study, spaces: list[Space], rows: IntArray, progress: Progress
) -> PairAssessment | None:
    if len(study.likenesses) < JUDGEMENTS_TO_FIT or len(spaces) < 2:
        return None
    found = assess(study, spaces, rows, progress=progress)
    balanced = min(found.alike, found.unlike) >= FEWEST_JUDGEMENTS
    return found if balanced and found.count >= JUDGEMENTS_TO_FIT else None


def _judged_weights(judged: PairAssessment) -> dict[Space, float]:
    """Return the weights that best predict the judgements, without the small ones."""
    weights = judged.preference.weights / judged.preference.weights.max()
    leading = np.argsort(-weights, kind="stable")[:_SHORTLIST]
    kept = leading[weights[leading] > _LEAST_WEIGHT]
    return {judged.spaces[place]: float(weights[place] / weights[kept].sum()) for place in kept}


def _with_priors(study: Study, spaces: list[Space], merits: FloatArray) -> FloatArray:
    """Return `merits` with those of built-in descriptors set mostly by the medium's priors,
    because the estimate orders weak spaces poorly and overrates colour."""
    medium = study.collection.medium
    priors = medium.priors if medium else {}
    ids = [extractor_name(study, space) for space in spaces]
    known = np.flatnonzero([name in priors for name in ids])
    blended = np.array([priors[ids[i]] * merits[i] ** _MERIT_POWER for i in known])
    merits = merits.copy()
    if blended.any():
        merits[known] = merits[known].max() * blended / blended.max()
    return merits


def varies(space: Space) -> bool:
    return any((space.vectors[b] != space.vectors[0]).any() for b in blocks(*space.vectors.shape))


def _fullest(spaces: list[Space]) -> list[Space]:
    """Return the spaces, taken largest first, that share at least half of the largest's items."""
    by_size = sorted(spaces, key=lambda space: -len(space.rows))
    kept, rows = [], by_size[0].rows
    for space in by_size:
        common = np.intersect1d(rows, space.rows, assume_unique=True)
        if 2 * len(common) >= len(by_size[0].rows):
            kept.append(space)
            rows = common
    return [space for space in spaces if space in kept]

"""Choosing a fusion's members and weights: by the judgements, or else by the estimate."""

from collections.abc import Mapping
from functools import reduce

import numpy as np

from ..analysis.estimating import estimate_spaces
from ..analysis.judging import Assessment, assess
from ..arrays import FloatArray, IntArray, blocks, sample_rows
from ..model.recipes import Extracted
from ..model.space import Space
from ..model.study import Study
from ..parallel import spread
from ..progress import Progress
from ..quality.estimate import Estimate
from ..retrieval.fusion import SAMPLE_ROWS, choose_weights, coordinates, fit_member
from ..search.relevance import FEWEST_JUDGEMENTS

_SHORTLIST = 10
_STAND_IN_WEIGHT = 0.02
JUDGEMENTS_TO_FIT = 24


def choose_members(
    study: Study, candidates: list[Space], progress: Progress
) -> tuple[dict[Space, float], int]:
    """The spaces to use, with their weights, and the number of judgements that had a say."""
    candidates = [space for space in candidates if varies(space)] or candidates
    full = _fullest(candidates)
    rows = study.shared_rows(full)
    found = estimate_spaces(study, full, rows, progress.part(0, 0.7))
    estimates = found.estimates
    trusted = [space for space in full if space.name not in found.shuffled] or full
    ranked = sorted(trusted, key=lambda space: -estimates[space.name].value)
    shortlist = ([space for space in ranked if estimates[space.name].credible] or ranked)[
        :_SHORTLIST
    ]
    judged = _assessment(study, trusted, rows, progress.quiet())
    if judged:
        used = _judged_weights(judged)
    else:
        used = _estimated_weights(study, shortlist, estimates, rows, progress.part(0.7, 1))
    # An item that the chosen spaces lack must still be found, by the best space that has it.
    for space in dict.fromkeys([*ranked, *candidates]):
        covered = reduce(np.union1d, (member.rows for member in used))
        if not np.isin(space.rows, covered).all():
            used[space] = _STAND_IN_WEIGHT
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
    merits = np.array([_worth(estimates[space.name]) for space in spaces])
    shares = choose_weights(samples, _with_priors(study, spaces, merits))
    return {space: float(share) for space, share in zip(spaces, shares) if share > 0}


def _assessment(
    study: Study, spaces: list[Space], rows: IntArray, progress: Progress
) -> Assessment | None:
    if len(study.likenesses) < JUDGEMENTS_TO_FIT or len(spaces) < 2:
        return None
    found = assess(study, spaces, rows, progress=progress)
    telling = (
        found.count >= JUDGEMENTS_TO_FIT and min(found.alike, found.unlike) >= FEWEST_JUDGEMENTS
    )
    return found if telling else None


def _judged_weights(judged: Assessment) -> dict[Space, float]:
    """The weights by which the spaces together best foretell the answers, less the slight ones."""
    weights = judged.preference.weights / judged.preference.weights.max()
    leading = np.argsort(-weights, kind="stable")[:_SHORTLIST]
    kept = leading[weights[leading] > 0.15]
    return {judged.spaces[place]: float(weights[place] / weights[kept].sum()) for place in kept}


def _with_priors(study: Study, spaces: list[Space], merits: FloatArray) -> FloatArray:
    """Among weak spaces the estimate orders poorly, and overrates colours. So built-in extractors
    share their merit mostly by what is known of them, and only a little by their own."""
    priors = study.collection.medium.priors if study.collection.medium else {}
    ids = [s.recipe.extractor if isinstance(s.recipe, Extracted) else "" for s in spaces]
    known = np.flatnonzero([name in priors for name in ids])
    blended = np.array([priors[ids[i]] * merits[i] ** 0.25 for i in known])
    merits = merits.copy()
    if blended.any():
        merits[known] = merits[known].max() * blended / blended.max()
    return merits


def _worth(estimate: Estimate) -> float:
    """Weak members cost a fusion more than a verdict, so structure counts once more."""
    return estimate.merit * (estimate.structure + 0.02) ** 0.5


def varies(space: Space) -> bool:
    return any((space.vectors[b] != space.vectors[0]).any() for b in blocks(*space.vectors.shape))


def _fullest(spaces: list[Space]) -> list[Space]:
    """From the largest down, the spaces that leave at least half of its items in common."""
    by_size = sorted(spaces, key=lambda space: -len(space.rows))
    kept, rows = [], by_size[0].rows
    for space in by_size:
        common = np.intersect1d(rows, space.rows, assume_unique=True)
        if 2 * len(common) >= len(by_size[0].rows):
            kept.append(space)
            rows = common
    return [space for space in spaces if space in kept]

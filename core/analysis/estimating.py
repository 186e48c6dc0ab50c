"""The label-free estimate of a study's spaces. Nothing here reads a label."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import IntArray, sample_rows
from ..media.chunking import base_name
from ..memo import Memo, rows_key
from ..model.recipes import Extracted, Imported
from ..model.space import Space
from ..model.study import Study
from ..parallel import spread
from ..progress import SILENT, Progress
from ..quality.estimate import Estimate, estimate
from ..quality.evidence import Evidence, gather_evidence
from ..quality.neighbourhoods import FEWEST_ROWS, Neighbourhoods, distinct_rows, find_neighbourhoods
from ..wording import counted, listed

ESTIMATE_ROWS = 2000
_DISTINCT_SHARE = 0.97  # with more distinct items, near-copies are too rare to be worth removing
_found: Memo[Neighbourhoods] = Memo(48)


@dataclass(frozen=True, eq=False)
class Estimation:
    """Each space's estimate and neighbourhoods on the collection's `rows`, with caveats in `notes`.

    `shuffled` names the spaces that were joined by row order and agree with no other. Each row in
    `near_copies` nearly coincides with an earlier item in most spaces.
    """

    estimates: dict[str, Estimate]
    neighbourhoods: dict[str, Neighbourhoods]
    evidence: Evidence
    rows: IntArray
    shuffled: list[str]
    near_copies: IntArray
    notes: list[str]


def neighbourhoods_of(space: Space, rows: IntArray) -> Neighbourhoods:
    def compute() -> Neighbourhoods:
        places = space.places(rows)
        points = space.metric.apply(space.vectors[places])
        by_angle = space.metric.name == "cosine"
        return find_neighbourhoods(points, space.distances_among(places), by_angle=by_angle)

    return _found.get((space.key, rows_key(rows)), compute)


def estimate_spaces(
    study: Study, chosen: Sequence[Space], shared: IntArray, progress: Progress = SILENT
) -> Estimation:
    """Estimate the `chosen` spaces on the items `shared`, which all of them describe.

    Every extracted or imported space that has those items votes, so hiding a space does not change
    the others' estimates.
    """
    notes = []
    sample = shared[sample_rows(len(shared), ESTIMATE_ROWS)]
    if len(sample) < len(shared):
        notes.append(f"The estimate uses a sample of {len(sample):,} of the {len(shared):,} items.")
    voters = [s for s in study.spaces if not s.recipe.parents and (s.places(sample) >= 0).all()]
    found = _all_neighbourhoods(voters or chosen, sample, progress.part(0, 0.2))
    rows = sample[distinct_rows(found)]
    near_copies = np.setdiff1d(sample, rows)
    if FEWEST_ROWS // 2 <= len(rows) < _DISTINCT_SHARE * len(sample):
        notes.append(f"The estimate leaves out {counted(len(sample) - len(rows), 'near-copy')}.")
    else:
        rows = sample
    spaces = list(dict.fromkeys([*voters, *chosen]))
    found = _all_neighbourhoods(spaces, rows, progress.part(0.2, 0.3))
    origins = [
        {spaces.index(origin) for origin in study.origins(space) if origin in voters} or {place}
        for place, space in enumerate(spaces)
    ]
    evidence = gather_evidence(found, origins, progress.part(0.3, 1))
    results = dict(zip(spaces, estimate(evidence)))
    estimates = {space.name: results[space] for space in chosen}
    return Estimation(
        estimates=estimates,
        neighbourhoods={space.name: found[spaces.index(space)] for space in chosen},
        evidence=evidence,
        rows=rows,
        shuffled=[s.name for s in chosen if not s.fusion and _seems_shuffled(study, s, results)],
        near_copies=near_copies,
        notes=_caveats(estimates, spaces, len(rows)) + notes,
    )


def extractor_name(study: Study, space: Space) -> str:
    """Return the name by which the medium knows the space's extractor, or "" if it has none."""
    medium = study.collection.medium
    if medium and isinstance(space.recipe, Extracted):
        return base_name(medium, space.recipe.extractor)
    return ""


def _seems_shuffled(study: Study, space: Space, estimates: dict[Space, Estimate]) -> bool:
    """Return whether the rows seem joined in the wrong order: structured, but unlike any space."""
    (origin,) = study.origins(space)
    by_order = isinstance(origin.recipe, Imported) and origin.recipe.by_order
    return by_order and origin in estimates and estimates[origin].isolated


def _all_neighbourhoods(
    spaces: Sequence[Space], rows: IntArray, progress: Progress
) -> list[Neighbourhoods]:
    return spread(lambda space: neighbourhoods_of(space, rows), spaces, progress)


def _caveats(estimates: dict[str, Estimate], spaces: list[Space], rows: int) -> list[str]:
    notes = []
    if any(e.credible and e.consensus is None for e in estimates.values()):
        notes.append(
            "There is no independent space to compare with, so consensus is unknown. The estimate "
            "uses cluster structure alone, which cannot show whether neighbours are really alike."
        )
    if noise := [name for name, e in estimates.items() if not e.credible]:
        notes.append(f"No more structure or agreement than random noise: {listed(noise)}.")
    for place, space in enumerate(spaces):
        copies = estimates[space.name].copies if space.name in estimates else ()
        if later := [spaces[other].name for other in copies if other > place]:
            notes.append(f"{space.name} overlaps with {listed(later)}, so they share one vote.")
    if rows < FEWEST_ROWS:
        notes.append(f"With fewer than {FEWEST_ROWS} items, the estimate is only a rough guess.")
    return notes

"""The label-free estimate of a study's spaces. Nothing here reads a label."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...algorithms.estimate.estimate import (
    Estimate,
    Weighting,
    estimate,
    pseudo_first_tiers,
    trusted_voters,
    weigh_merits,
)
from ...algorithms.estimate.evidence import Evidence, gather_evidence
from ...algorithms.estimate.neighbourhoods import (
    FEWEST_ROWS,
    Neighbourhoods,
    distinct_rows,
    find_neighbourhoods,
)
from ...arrays import FloatArray, IntArray, sample_rows
from ...memo import Memo, rows_key
from ...model.recipes import heads
from ...model.space import Space
from ...model.study import Study
from ...parallel import spread
from ...progress import SILENT, Progress
from ...wording import counted, listed
from .pseudo_labels import pseudo_classes, query_places, varies

ESTIMATE_ROWS = 2000
_DISTINCT_SHARE = 0.97  # with more distinct items, near-copies are too rare to be worth removing
_MOST_VOTERS = 10  # weaker ones would get next to no weight
_found: Memo[Neighbourhoods] = Memo(48)


@dataclass(frozen=True, eq=False)
class Estimation:
    """Each space's estimate and neighbourhoods on the collection's `rows`, with caveats in `notes`.

    The `voters` are the extracted and imported spaces, and the `trusted` ones are worth fusing.
    `shuffled` names the spaces that were joined by row order and agree with no other. Each row in
    `near_copies` nearly coincides with an earlier item in most spaces.
    """

    estimates: dict[str, Estimate]
    neighbourhoods: dict[str, Neighbourhoods]
    evidence: Evidence
    voters: list[str]
    trusted: list[str]
    rows: IntArray
    shuffled: list[str]
    near_copies: IntArray
    notes: list[str]

    def agreement(self, voters: Sequence[str]) -> FloatArray:
        """Return the share of neighbours, beyond chance, on which each two of `voters` agree."""
        places = [self.voters.index(name) for name in voters]
        agreement = self.evidence.agreement[np.ix_(places, places)]
        return (agreement + agreement.T) / 2


def neighbourhoods_of(space: Space, rows: IntArray) -> Neighbourhoods:
    def compute() -> Neighbourhoods:
        places = space.places(rows)
        points = space.metric.apply(space.vectors[places])
        by_angle = space.metric.name == "cosine"
        return find_neighbourhoods(points, space.distances_among(places), by_angle=by_angle)

    return _found.get((space.key, rows_key(rows)), compute)


def estimate_spaces(
    study: Study,
    chosen: Sequence[Space],
    shared: IntArray,
    progress: Progress = SILENT,
    weighting: Weighting = Weighting(),
) -> Estimation:
    """Estimate the `chosen` spaces on the items `shared`, which all of them describe.

    Every extracted or imported space that has those items votes, so hiding a space does not change
    the others' estimates. A descriptor has one vote, however many variants and versions it has.
    """
    notes = []
    sample = shared[sample_rows(len(shared), ESTIMATE_ROWS)]
    if len(sample) < len(shared):
        notes.append(f"The estimate uses a sample of {len(sample):,} of the {len(shared):,} items.")
    head_of = heads(s for s in study.originals if (s.places(sample) >= 0).all())
    voters = [space for space, head in head_of.items() if space is head]
    found = _all_neighbourhoods(voters or chosen, sample, progress.part(0, 0.2))
    rows = sample[distinct_rows(found)]
    near_copies = np.setdiff1d(sample, rows)
    if FEWEST_ROWS // 2 <= len(rows) < _DISTINCT_SHARE * len(sample):
        notes.append(f"The estimate leaves out {counted(len(sample) - len(rows), 'near-copy')}.")
    else:
        rows = sample
    spaces = list(dict.fromkeys([*voters, *chosen]))
    found = _all_neighbourhoods(spaces, rows, progress.part(0.2, 0.3))
    places = {space: place for place, space in enumerate(spaces)}
    origins = [
        {places[head_of[origin]] for origin in study.origins(space) if origin in head_of}
        for space in spaces
    ]
    for space, own in zip(spaces, origins):
        if not (own and space.parents):  # a variant is believed for its own structure too
            own.add(places[space])
    evidence = gather_evidence(found, origins, progress.part(0.3, 0.7))
    values, trusted = _estimates(spaces, found, evidence, rows, weighting, progress.part(0.7, 1))
    # A variant stands in for its descriptor, if only the variant was chosen.
    stand_ins = {head_of[each]: head for each, head in heads(chosen).items() if each in head_of}
    results = dict(zip(spaces, values))
    estimates = {space.name: results[space] for space in chosen}
    return Estimation(
        estimates=estimates,
        neighbourhoods={space.name: found[spaces.index(space)] for space in chosen},
        evidence=evidence,
        voters=[space.name for space in voters],
        trusted=[stand_ins.get(space, space).name for space in trusted],
        rows=rows,
        shuffled=[s.name for s in chosen if not s.fusion and _seems_shuffled(study, s, results)],
        near_copies=near_copies,
        notes=_caveats(estimates, spaces, len(rows)) + notes,
    )


def _estimates(
    spaces: list[Space],
    found: list[Neighbourhoods],
    evidence: Evidence,
    rows: IntArray,
    weighting: Weighting,
    progress: Progress,
) -> tuple[list[Estimate], list[Space]]:
    """Return the estimate of each space, and the spaces that were trusted to form the classes."""
    merits, queries = weigh_merits(evidence), query_places(rows)
    trusted = [place for place in trusted_voters(evidence, merits) if varies(found[place].points)]
    tiers = np.zeros((len(spaces), len(queries)))
    if voters := trusted[:_MOST_VOTERS]:
        classes = pseudo_classes(
            [spaces[place] for place in voters],
            merits.merit[0, voters] ** weighting.sharpness,
            rows,
            min(weighting.class_size, max(1, len(rows) // 5), found[0].wide.shape[1]),
            progress,
        )
        tiers[:] = [pseudo_first_tiers(each.wide[queries], classes, len(rows)) for each in found]
    return estimate(evidence, merits, tiers, queries, weighting), [spaces[p] for p in trusted]


def _seems_shuffled(study: Study, space: Space, estimates: dict[Space, Estimate]) -> bool:
    """Return whether the rows seem joined in the wrong order: structured, but unlike any space."""
    origin, *others = study.origins(space)
    by_order = bool(origin.imported and origin.imported.by_order) and not others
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

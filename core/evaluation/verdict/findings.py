"""What a ranking needs of the label-free estimate, which is little enough to keep on disk."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...algorithms.estimate.estimate import Estimate
from ...algorithms.estimate.evidence import agreement_matrix
from ...arrays import FloatArray, IntArray
from ...model.space import Space
from ...model.study import Study
from ...progress import Progress
from ...results import KeptMemo
from .camps import Camp, find_camps
from .estimating import estimate_spaces


@dataclass(frozen=True, eq=False)
class Findings:
    """An `Estimation` in short, with each space's nearest `neighbours` and how far they agree."""

    estimates: dict[str, Estimate]
    neighbours: dict[str, IntArray]
    agreement: FloatArray
    camps: list[Camp]
    rows: IntArray
    shuffled: list[str]
    near_copies: IntArray
    notes: list[str]

    def agreement_in(self, order: Sequence[str]) -> FloatArray:
        places = [list(self.estimates).index(name) for name in order]
        return self.agreement[np.ix_(places, places)]


_findings = KeptMemo(8, Findings)


def label_free_findings(
    study: Study, chosen: Sequence[Space], shared: IntArray, progress: Progress
) -> Findings:
    def compute() -> Findings:
        found = estimate_spaces(study, chosen, shared, progress)
        singles = [space.name for space in chosen if not space.fusion] or list(found.estimates)
        return Findings(
            estimates=found.estimates,
            neighbours={name: each.near for name, each in found.neighbourhoods.items()},
            agreement=agreement_matrix(list(found.neighbourhoods.values())),
            camps=find_camps(found, singles),
            rows=found.rows,
            shuffled=found.shuffled,
            near_copies=found.near_copies,
            notes=found.notes,
        )

    key = [[space.full_key for space in spaces] for spaces in (study.originals, chosen)], shared
    return _findings.get(key, compute, study.revisions)

"""Ranking a study's spaces: by its labels, else by its judgements, and else by the estimate."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import FloatArray, IntArray
from ..model.collection import Collection
from ..model.queries import Query
from ..model.space import Space
from ..model.study import FUSED, Study
from ..parallel import spread
from ..progress import SILENT, Progress
from ..quality.estimate import Estimate, agreement_matrix
from ..search.evaluation import MEASURES
from ..search.queries import outside_medium, reaches
from ..search.relevance import FEWEST_JUDGEMENTS, Basis, choose_basis
from ..search.scoring import QUICK_QUERIES, quick_score
from ..search.words import find_text_encoder
from ..wording import Note, counted, listed
from .duplicates import without_known_copies
from .estimating import estimate_spaces
from .judging import Assessment, assess
from .verdict import Verdict, by_estimate, by_judgements, by_labels

_MANY_COPIES = 0.01  # a smaller share of duplicates is not worth a warning
_INFLATED = 0.01  # nor is a smaller rise of the score
_NEARLY_ALL = 0.9  # a space with fewer of the items is not searched by default, however good


@dataclass(frozen=True, eq=False)
class Ranking:
    """The spaces in order, with the `best`, whether that is `sure`, and the `verdict` in words.

    `decision` has the `basis`, the `contenders` and the `reason`. `estimates` has each space's
    label-free estimate, best first. `tiers` has each query's first tier if labels decide, and
    `judged` what the judgements say if they do. `fusions` are never named the best, nor are spaces
    that seem `shuffled`, unless by labels. `agreement` is the share of their `neighbours` that two
    spaces have in common on the sample `rows`. `copies` is a warning, set when duplicates raise the
    scores, and `notes` has all warnings.
    """

    estimates: dict[str, Estimate]
    tiers: dict[str, FloatArray]
    judged: Assessment | None
    decision: Verdict
    fusions: list[str]
    shuffled: list[str]
    rows: IntArray
    neighbours: dict[str, IntArray]
    agreement: FloatArray
    copies: str
    notes: list[str]

    @property
    def best(self) -> str:
        return self.decision.best

    @property
    def sure(self) -> bool:
        return self.decision.sure

    @property
    def basis(self) -> Basis:
        return self.decision.basis

    @property
    def contenders(self) -> list[str]:
        return list(self.decision.contenders)

    @property
    def reason(self) -> str:
        return self.decision.reason

    @property
    def can_be_settled(self) -> bool:
        """Whether judging could still tell the single spaces apart."""
        equal = self.judged and self.judged.outcome == "equal"
        return not self.sure and not equal and len(self.estimates) - len(self.fusions) > 1

    @property
    def aside(self) -> str:
        """A sentence on why a fusion is not named the best, however high it stands."""
        if not self.fusions:
            return ""
        if len(self.fusions) == 1:
            return f"{self.fusions[0]} is left out, as it combines spaces."
        return f"{listed(self.fusions, 3)} are left out, as they combine spaces."

    @property
    def warning(self) -> str:
        if not self.shuffled:
            return ""
        return (
            f"Probably shuffled: {listed(self.shuffled, 3)}. Joined by row order, it agrees with "
            "no other space; give it ids."
        )

    @property
    def verdict(self) -> str:
        return " ".join(filter(None, [self.decision.headline, self.aside, self.warning]))

    @property
    def first_tiers(self) -> dict[str, float]:
        return {name: float(values.mean()) for name, values in self.tiers.items()}

    def score_text(self, name: str) -> str:
        """A space's score by the verdict's basis, in words."""
        if self.tiers:
            return f"first tier {self.first_tiers[name]:.2f}"
        if self.judged and name in self.judged.shares:
            return f"judged {self.judged.shares[name]:.2f}"
        return f"estimate {self.estimates[name].value:.2f}"

    def clearly_above(self, name: str, other: str) -> bool:
        """Whether the verdict on just these two would be sure of `name`."""
        if self.judged:
            return self.judged.outcome == "settled" and name == self.best
        pair = by_estimate({each: self.estimates[each] for each in (name, other)}, len(self.rows))
        if self.tiers:
            pair = by_labels({each: self.tiers[each] for each in (name, other)}, pair)
        return pair.sure and pair.best == name

    def standing(self, name: str) -> str:
        """A word on where the verdict leaves a space."""
        if name in self.fusions:
            return "left out"
        if name not in self.contenders:
            return "shuffled?" if name in self.shuffled else ""
        if self.judged and self.judged.outcome == "equal":
            return "as good"
        return "best" if self.sure else "contender"


def rank(
    study: Study,
    names: Iterable[str] | None = None,
    *,
    use_labels: bool = True,
    progress: Progress = SILENT,
) -> Ranking:
    """Rank the spaces called `names`, or all, on the items that they share."""
    chosen = study.chosen(names)
    shared = study.shared_rows(chosen)
    found = estimate_spaces(study, chosen, shared, progress.part(0, 0.7))
    notes = list(found.notes)
    if len(shared) < max(len(space.rows) for space in chosen):
        notes.append(f"The spaces are compared on the {len(shared):,} items that they share.")
    singles = [space.name for space in chosen if not space.fusion] or list(found.estimates)
    trusted = [name for name in singles if name not in found.shuffled] or singles
    decision = by_estimate({name: found.estimates[name] for name in trusted}, len(found.rows))
    if found.shuffled:
        decision = replace(decision, sure=False)
    scores = {name: each.value for name, each in found.estimates.items()}
    basis, tiers, judged = choose_basis(study, shared, use_labels=use_labels), {}, None
    if basis == "labels":
        tiers = _first_tiers(study.collection, chosen, shared, notes, progress.part(0.7, 1))
        decision = by_labels({name: tiers[name] for name in singles}, decision)
        scores = {name: float(values.mean()) for name, values in tiers.items()}
        if len(study.likenesses) >= FEWEST_JUDGEMENTS:
            judgements = counted(len(study.likenesses), "judgement")
            notes.append(f"Labels decide, and not the {judgements}.")
    elif use_labels and study.collection.class_names:
        notes.append("Too few of these items share a class for the labels to decide.")
    # Fusions get no score by judgements, since they may have been fitted to them.
    if basis == "judgements" and (unfused := [space for space in chosen if not space.fusion]):
        judged = assess(study, unfused, shared, progress=progress.part(0.7, 1))
    if judged:
        decision = by_judgements(judged, decision)
        scores = dict.fromkeys(scores, -1.0) | judged.shares
    best = study.space(decision.best) if tiers else None
    copies = _on_copies(study, shared, found.near_copies, best, progress.quiet())
    order = sorted(scores, key=lambda name: -scores[name])
    return Ranking(
        estimates={name: found.estimates[name] for name in order},
        tiers={name: tiers[name] for name in order if tiers},
        judged=judged,
        decision=decision,
        fusions=[name for name in order if name not in singles],
        shuffled=found.shuffled,
        rows=found.rows,
        neighbours={name: found.neighbourhoods[name].near for name in order},
        agreement=agreement_matrix([found.neighbourhoods[name] for name in order]),
        copies=copies,
        notes=[*notes, Note(copies, "count_once")] if copies else notes,
    )


def _on_copies(
    study: Study, rows: IntArray, near_copies: IntArray, best: Space | None, progress: Progress
) -> str:
    """A warning if duplicates distort the comparison, with what they add to the `best` space."""
    collection = study.collection
    fewer = np.setdiff1d(without_known_copies(study, rows), near_copies)
    copies = f"{counted(len(rows) - len(fewer), 'item')} of {len(rows):,} seem to be copies"
    if len(rows) - len(fewer) < max(2, _MANY_COPIES * len(rows)):
        return ""
    if best is None:
        return f"{copies}, and take the places of other results."
    if not collection.can_score(fewer):
        return ""
    raised, true = (quick_score(collection, best, each, progress).means() for each in (rows, fewer))
    measure = max(("first_tier", "nn"), key=lambda name: raised[name] - true[name])
    if raised[measure] - true[measure] < _INFLATED:
        return ""
    name = "first tier" if measure == "first_tier" else "nearest-neighbour score"
    change = f"from {true[measure]:.2f} to {raised[measure]:.2f}"
    return f"{copies}. They raise the {name} of {best.name} {change}."


def _first_tiers(
    collection: Collection,
    spaces: Sequence[Space],
    rows: IntArray,
    notes: list[str],
    progress: Progress,
) -> dict[str, FloatArray]:
    """Each space's first tier for each query."""
    evaluations = spread(
        lambda space: quick_score(collection, space, rows, progress.quiet()), spaces, progress
    )
    if evaluations[0].sampled:
        notes.append(f"First tier is from a sample of {QUICK_QUERIES} queries.")
    column = MEASURES.index("first_tier")
    return {space.name: found.values[:, column] for space, found in zip(spaces, evaluations)}


def space_to_search(study: Study, name: str | None, query: Query | None = None) -> Space:
    """The space called `name`, or else the one that suits the `query`.

    That is a vector's own space, else `fused`, else the best of those that have nearly all items.
    """
    if name := name or (query.space if query else ""):
        return study.space(name)
    spaces = study.chosen(None)
    if query and outside_medium(study.collection, query):
        spaces = [space for space in spaces if reaches(study, space, query)] or spaces
    if FUSED in (space.name for space in spaces):
        return study.space(FUSED)
    most = max(len(space.rows) for space in spaces)
    names = [space.name for space in spaces if len(space.rows) > _NEARLY_ALL * most]
    if query and query.is_words(study.collection):
        encoder = find_text_encoder(study)
        return encoder.space if encoder else max(spaces, key=lambda space: len(space.rows))
    return study.space(names[0] if len(names) == 1 or most == 1 else rank(study, names).best)

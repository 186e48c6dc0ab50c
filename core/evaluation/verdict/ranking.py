"""Ranking a study's spaces, for a query set or for finding like items."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...algorithms.estimate.estimate import Estimate
from ...arrays import FloatArray, IntArray
from ...duplicates.cache import Duplicates, was_searched
from ...duplicates.finding import known_duplicates
from ...duplicates.grouping import counted_once, grouped
from ...errors import ShapescopeError
from ...lazy import cached_property
from ...model.queries.query_set import QuerySet
from ...model.recipes import heads
from ...model.space import Space
from ...model.study import FUSED, Study
from ...parallel import spread
from ...progress import SILENT, Progress
from ...search.encoding import can_encode, out_of_reach
from ...wording import Note, counted, listed, ordinal
from .. import answer_measures
from ..answer_measures import SetEvaluation, score_set
from ..class_measures import MEASURES, Evaluation
from ..cross_validation import is_fitted
from ..intervals import with_interval
from ..judging.item_judging import Assessment, assess
from ..judging.question_judging import assess_set, invitation_to_ask, purpose_of
from ..relevance import FEWEST_JUDGEMENTS, Basis, are_enough, choose_basis, choose_queries
from ..scoring import QUICK_QUERIES, quick_score
from .camps import Camp
from .findings import label_free_findings
from .fusion_rival import Rival, fusion_rival
from .verdict import Verdict, by_answers, by_estimate, by_forecast, by_judgements, by_labels

UNCOUNTED = "Some items seem to be copies; look for duplicates to count them."
_MANY_COPIES = 0.01  # a smaller share of duplicates is not worth a warning
_INFLATED = 0.01  # nor is a smaller rise of the score


@dataclass(frozen=True, eq=False)
class Ranking:
    """The spaces in order, with the verdict on them.

    - `decision` is the verdict, with its basis, its contenders and its reason.
    - `estimates` has each space's estimate without labels, best space first.
    - `tiers` has each query's first tier in each space, if labels decide.
    - `asked` is the query set in use. `answered` has its measures, if its answers decide.
    - `judged` is the forecast from judgements, or from the questions alone.
    - `fusions` are never named the best. By the estimate, neither are the spaces that were `fitted`
      to the items, or those whose rows seem `shuffled`.
    - `agreement` is the share of their `neighbours` that each two spaces have in common, on the
      sampled `rows`.
    - `rival` is a single space that clearly beats `fused`, and `credit` says what each step of the
      fusion adds.
    - `copies` warns if duplicates raise the scores, `invitation` suggests adding questions, and
      `notes` has all other remarks.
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
    asked: QuerySet | None
    answered: dict[str, SetEvaluation]
    fitted: list[str]
    invitation: str
    rival: Rival | None = None
    credit: str = ""

    @property
    def best(self) -> str:
        """The name of the best single space."""
        return self.decision.best

    @property
    def sure(self) -> bool:
        """Whether no other single space is likely to be better."""
        return self.decision.sure

    @property
    def basis(self) -> Basis:
        """What decides: labels, answers, queries, judgements or the estimate."""
        return self.decision.basis

    @property
    def contenders(self) -> list[str]:
        """The spaces that may be the best, the likeliest first."""
        return list(self.decision.contenders)

    @property
    def camps(self) -> list[Camp]:
        """Groups of spaces that disagree on what is alike, as long as nothing settles that."""
        return list(self.decision.camps)

    @property
    def reason(self) -> str:
        return self.decision.reason

    @property
    def can_be_settled(self) -> bool:
        """Whether judging could still tell the single spaces apart."""
        equal = self.judged and self.judged.outcome == "equal"
        return (
            not (self.sure or equal or self.answered)
            and len(self.estimates) - len(self.fusions) > 1
        )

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
    def remarks(self) -> str:
        """What else to know before acting: on the fusion, and on deploying the best."""
        parts = [self.credit, self.rival and self.rival.sentence, self.decision.advice]
        return " ".join(filter(None, parts))

    @property
    def verdict(self) -> str:
        """The verdict in words."""
        parts = [self.decision.headline, self.aside, self.remarks, self.warning]
        return " ".join(filter(None, parts))

    @property
    def per_query(self) -> dict[str, FloatArray]:
        """Each space's score for each query, if labels or answers decide."""
        return self.tiers or {name: each.ndcg for name, each in self.answered.items()}

    @property
    def first_tiers(self) -> dict[str, float]:
        """Each space's mean first tier. It is empty unless labels decide."""
        return {name: float(values.mean()) for name, values in self.tiers.items()}

    @property
    def measure(self) -> str:
        """The name of the score that decides."""
        if self.asked:
            return "nDCG@10" if self.answered else "Forecast"
        return {"labels": "First tier", "judgements": "Judged"}.get(self.basis, "Estimate")

    @cached_property
    def scores(self) -> dict[str, tuple[float, float, float]]:
        """The deciding score of each space that has one, with the ends of its 95% interval."""
        if self.judged:
            return {
                n: (share, *self.judged.intervals[n]) for n, share in self.judged.shares.items()
            }
        if per_query := self.per_query:
            return {name: with_interval(values) for name, values in per_query.items()}
        return {name: (each.value, *each.interval) for name, each in self.estimates.items()}

    def figure(self, value: float) -> str:
        """A score as every view writes it: in per cent, unless it is the estimate."""
        return f"{value:.2f}" if self.measure == "Estimate" else f"{value:.0%}"

    def contrasting(self, count: int) -> list[str]:
        """So many single spaces, spread evenly from best to weakest, with any camps' leaders."""
        names = [name for name in self.estimates if self.standing(name) != "left out"]
        names = names if len(names) >= count else list(self.estimates)
        evenly = np.linspace(0, len(names) - 1, count).round().astype(int)
        first = [self.best, *(camp[0] for camp in self.camps)]
        wanted = list(
            dict.fromkeys([*first, names[-1], *(names[place] for place in evenly), *names])
        )
        return sorted(
            wanted[:count], key=lambda name: (name != self.best, list(self.estimates).index(name))
        )

    def place_words(self, name: str) -> str:
        """A space's place among the single spaces, such as "2nd of 18"."""
        names = [each for each in self.estimates if self.standing(each) != "left out"]
        if name not in names:
            return "combined" if name in self.fusions else "not ranked"
        if name == names[-1] and name not in self.contenders:
            return f"weakest of {len(names)}"
        return f"{ordinal(names.index(name) + 1)} of {len(names)}"

    def score_text(self, name: str) -> str:
        """A space's score by the verdict's basis, in words; empty if it has none."""
        measure = self.measure if self.answered else self.measure.lower()
        return f"{measure} {self.figure(self.scores[name][0])}" if name in self.scores else ""

    def clearly_above(self, name: str, other: str) -> bool:
        """Whether the verdict on just these two would be sure of `name`."""
        if self.judged:
            return self.judged.outcome == "settled" and name == self.best
        pair = by_estimate({each: self.estimates[each] for each in (name, other)}, len(self.rows))
        if self.tiers:
            pair = by_labels({each: self.tiers[each] for each in (name, other)}, pair)
        elif self.answered:
            pair = by_answers(
                {n: e.ndcg for n, e in self.answered.items() if n in (name, other)}
                or {"": np.zeros(1)},
                "",
            )
        return pair.sure and pair.best == name

    def standing(self, name: str) -> str:
        """A word on where the verdict leaves a space."""
        if name in (*self.fusions, *self.fitted) or name not in self.scores:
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
    queries: str | None = None,
    progress: Progress = SILENT,
) -> Ranking:
    """Rank the spaces called `names`, or all, on the items that they share."""
    chosen = study.chosen(names)
    shared = study.shared_rows(chosen)
    found = label_free_findings(study, chosen, shared, progress.part(0, 0.7))
    notes = list(found.notes)
    if len(shared) < max(len(space.rows) for space in chosen):
        notes.append(f"The spaces are compared on the {len(shared):,} items that they share.")
    singles = [space.name for space in chosen if not space.fusion] or list(found.estimates)
    # The estimate looks at the very neighbourhoods that these were fitted to.
    fitted = [space.name for space in chosen if is_fitted(study, space)]
    trusted = [name for name in singles if name not in (*found.shuffled, *fitted)]
    if not trusted:
        trusted, fitted = singles, []
    estimates = {name: found.estimates[name] for name in trusted}
    decision = by_estimate(estimates, len(found.rows), found.camps)
    if found.shuffled:
        decision = replace(decision, sure=False)
    scores = {name: each.value for name, each in found.estimates.items()}
    asked = choose_queries(study, queries, use_labels=use_labels)
    basis = choose_basis(study, shared, use_labels=use_labels, asked=asked)
    tiers: dict[str, FloatArray] = {}
    answered: dict[str, SetEvaluation] = {}
    judged: Assessment | None = None
    if asked:
        asked = asked if use_labels else _only_marks(asked)
        answered, judged = _for_queries(study, chosen, asked, shared, notes, progress.part(0.7, 1))
        ndcg = {name: each.ndcg for name, each in answered.items()}
        scores = dict.fromkeys(scores, -1.0) | {name: each.mean() for name, each in ndcg.items()}
        ndcg = {name: ndcg[name] for name in singles if name in ndcg} or ndcg
        decision = by_forecast(judged) if judged else by_answers(ndcg, purpose_of(asked))
    elif basis == "labels":
        tiers = _first_tiers(study, chosen, shared, notes, progress.part(0.7, 1))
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
        decision = by_judgements(judged, decision)
    if judged:
        scores = dict.fromkeys(scores, -1.0) | judged.shares
    best = study.space(decision.best)
    if (tiers or answered) and heads(study.spaces)[best] is not best:
        notes.append(
            f"{best.name} was picked from its descriptor's variants by these same queries, which "
            "flatters its score; varying the descriptor scores that choice on others."
        )
    fitted = fitted if decision.basis == "estimate" else []
    if fitted:
        notes.append(
            f"Left out, as the estimate flatters what was fitted to the items: {listed(fitted)}."
        )
    copies = UNCOUNTED if _seem_copied(study, shared, found.near_copies) else ""
    order = sorted(scores, key=lambda name: -scores[name])
    ranking = Ranking(
        estimates={name: found.estimates[name] for name in order},
        tiers={name: tiers[name] for name in order if tiers},
        judged=judged,
        decision=decision,
        fusions=[name for name in order if name not in singles],
        shuffled=found.shuffled,
        rows=found.rows,
        neighbours={name: found.neighbours[name] for name in order},
        agreement=found.agreement_in(order),
        copies=copies,
        asked=asked,
        answered={name: answered[name] for name in order if name in answered},
        fitted=fitted,
        invitation="" if asked else invitation_to_ask(study),
        notes=[*notes, copies] if copies else notes,
        rival=fusion_rival(study, use_labels=use_labels) if FUSED in scores and not asked else None,
    )
    known = known_duplicates(study) if copies or was_searched(study) else None
    return with_copies(study, ranking, known, progress.quiet()) if known else ranking


def _only_marks(asked: QuerySet) -> QuerySet:
    """Without the answers that came with it, which are labels too."""
    return replace(asked, answers={name: asked.answers[name] for name in asked.marked})


def _for_queries(
    study: Study,
    spaces: list[Space],
    asked: QuerySet,
    rows: IntArray,
    notes: list[str],
    progress: Progress,
) -> tuple[dict[str, SetEvaluation], Assessment | None]:
    """The measures by the answers if enough queries have whole ones, and else a forecast."""
    reached = [space for space in spaces if can_encode(study, space, asked)]
    if not reached:
        raise ShapescopeError(out_of_reach(study, spaces[0], asked))
    if lacking := [space.name for space in spaces if space not in reached]:
        notes.append(f"The queries '{asked.name}' have no vectors for {listed(lacking)}.")
    relevance, left_out = answer_measures.by_answers(study, asked, rows)
    whole = sum(asked.ids[place] not in asked.marked for place in relevance.queries)
    if whole and are_enough(whole, len(asked)):
        notes += left_out
        return {
            s.name: score_set(study, s, asked, rows, p) for s, p in progress.split(reached)
        }, None
    if not asked.marked:
        notes += left_out[:1]
    # A fusion gets no forecast: it would be measured against itself.
    singles = [space for space in reached if not space.fusion] or reached
    return {}, assess_set(study, singles, asked, rows, progress)


def _seem_copied(study: Study, rows: IntArray, near_copies: IntArray) -> bool:
    """Whether equal files, near-equal vectors or the user's decisions make a search worthwhile."""
    files = (
        [file.digest for row in rows.tolist() if (file := study.collection.file(row))]
        if study.collection.files
        else []
    )
    confirmed = sum(each.relation == "copy" for each in study.judgements)
    hints = max(len(files) - len(set(files)), len(near_copies), confirmed)
    return hints >= max(2, _MANY_COPIES * len(rows))


def with_copies(study: Study, ranking: Ranking, found: Duplicates, progress: Progress) -> Ranking:
    """The ranking with the count of copies that the search for duplicates has `found`."""
    rows = study.shared_rows(study.chosen(ranking.estimates))
    best = study.space(ranking.best) if ranking.tiers else None
    copies = _on_copies(study, rows, found, best, progress)
    notes = [note for note in ranking.notes if note != UNCOUNTED]
    return replace(
        ranking, copies=copies, notes=[*notes, Note(copies, "count_once")] if copies else notes
    )


def _on_copies(
    study: Study, rows: IntArray, found: Duplicates, best: Space | None, progress: Progress
) -> str:
    """A warning if duplicates distort the comparison, with what they add to the `best` space."""
    view = study.only(rows)
    fewer = counted_once(view, grouped(view, found).same).collection.kept(rows)
    copies = f"{counted(len(rows) - len(fewer), 'item')} of {len(rows):,} are copies"
    if len(rows) - len(fewer) < max(2, _MANY_COPIES * len(rows)):
        return ""
    if best is None:
        return f"{copies}, and take the places of other results."
    if not study.collection.can_score(fewer):
        return ""
    raised, true = (quick_score(study, best, each, progress).means() for each in (rows, fewer))
    measure = max(("first_tier", "nn"), key=lambda name: raised[name] - true[name])
    if raised[measure] - true[measure] < _INFLATED:
        return ""
    name = "first tier" if measure == "first_tier" else "nearest-neighbour score"
    change = f"from {true[measure]:.0%} to {raised[measure]:.0%}"
    return f"{copies}. They raise the {name} of {best.name} {change}."


def _first_tiers(
    study: Study,
    spaces: Sequence[Space],
    rows: IntArray,
    notes: list[str],
    progress: Progress,
) -> dict[str, FloatArray]:
    """Each space's first tier for each query."""

    def scored(space: Space) -> Evaluation:
        return quick_score(study, space, rows, progress.quiet())

    singles = [space for space in spaces if not space.fusion]
    found = dict(zip(singles, spread(scored, singles, progress)))
    # A fusion takes as long as all its members, so its queries get all cores.
    found |= {space: scored(space) for space in spaces if space.fusion}
    if found[spaces[0]].sampled:
        notes.append(f"First tier is from a sample of {QUICK_QUERIES} queries.")
    column = MEASURES.index("first_tier")
    return {space.name: found[space].values[:, column] for space in spaces}

"""Which single space is best, how sure that is, and why."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...algorithms.estimate.estimate import Estimate
from ...algorithms.estimate.neighbourhoods import FEWEST_ROWS
from ...arrays import FloatArray
from ...wording import counted, listed
from ..intervals import half_interval
from ..judging.item_judging import LIKE_ITEMS, Assessment
from ..relevance import FEWEST_QUERIES, Basis
from .camps import Camp

_CALIBRATED_ROWS = 400  # the margin widens below this many items
# The estimate's own error: a space within this share of a leader's may be better.
# `benchmarks/quality/verdict.py` chooses it with each collection left out.
MARGIN = 0.13
# A leader of less breadth may owe its clear groups to a few axes that mean little, such as colour.
# Then any space with this share of its merit contends. `benchmarks/quality/verdict.py` counts
# mistakes.
_BROAD, _RIVAL_MERIT = 16, 0.4


@dataclass(frozen=True)
class Verdict:
    """The `contenders` are the spaces that may be the best, from the likeliest down.

    `advice` bears on deploying the best: a cheaper equal, or a lead that needs our metric.
    `camps` are groups of spaces that disagree on what is alike, each from its leader down.
    """

    basis: Basis
    contenders: tuple[str, ...]
    sure: bool
    headline: str
    reason: str
    advice: str = ""
    camps: tuple[Camp, ...] = ()

    @property
    def best(self) -> str:
        return self.contenders[0]


def by_estimate(
    estimates: Mapping[str, Estimate], rows: int, camps: Sequence[Camp] = (), margin: float = MARGIN
) -> Verdict:
    """Return the verdict without labels. It is sure only of a leader that another confirms."""
    names = sorted(estimates, key=lambda name: -estimates[name].value)
    best = names[0]
    if not estimates[best].credible:
        headline = f"No space can be told from noise {LIKE_ITEMS}."
        return Verdict("estimate", tuple(names), False, headline, "")
    # The error grows as the number of items falls.
    margin *= np.sqrt(max(1, _CALIBRATED_ROWS / rows))
    leaders = {name: camp[0] for camp in camps for name in camp}
    contenders = [
        name
        for name in names
        if _may_be_better(
            estimates[name], estimates.get(leaders.get(name, best), estimates[best]), rows, margin
        )
    ]
    if camps:
        return _between_camps(camps, [*dict.fromkeys([*contenders, *leaders.values()])])
    if (estimates[best].breadth or _BROAD) < _BROAD and len(contenders) == 1:
        contenders = [
            n for n in names if estimates[n].merit >= _RIVAL_MERIT * estimates[best].merit
        ]
    reason = _estimate_reason(best, names[1], estimates) if len(names) > 1 else ""
    if len(contenders) > 1:
        reason += " Leads like this have often proved wrong; labels or judgements would settle it."
    verdict = _verdict("estimate", contenders, len(names), reason)
    if verdict.sure and not estimates[best].confirmed:
        headline = f"Probably {best} {LIKE_ITEMS}, but no independent space confirms it."
        return replace(verdict, sure=False, headline=headline)
    return verdict


def _may_be_better(other: Estimate, leader: Estimate, rows: int, margin: float) -> bool:
    return other.credible and bool(
        rows < FEWEST_ROWS
        or other.value >= leader.value * (1 - margin)
        or np.quantile(leader.draws - other.draws, 0.025) <= 0
    )


def _between_camps(camps: Sequence[Camp], contenders: list[str]) -> Verdict:
    *first, last = (camp[0] for camp in camps)
    headline = (
        f"What do you mean by alike? {listed(first)} and {last} group these items differently."
    )
    sides = "; ".join(listed(camp, 4) for camp in camps)
    reason = (
        f"The spaces fall into camps that find other neighbours: {sides}. "
        "Without labels, nothing says which way of grouping is the one that you want."
    )
    return Verdict("estimate", tuple(contenders), False, headline, reason, camps=tuple(camps))


def _by_scores(scores: Mapping[str, FloatArray], measure: str, truth: str) -> tuple[list[str], str]:
    """Return the contenders and a reason, from each space's scores for the same queries."""
    names = sorted(scores, key=lambda name: -scores[name].mean())
    top = scores[names[0]]
    leads = [top - scores[name] for name in names]
    last = max(i for i, lead in enumerate(leads) if lead.mean() <= half_interval(lead))
    reason = f"{names[0]} has {measure} of {top.mean():.0%} by the {truth}"
    if len(names) > 1:
        reason += f", against {scores[names[1]].mean():.0%} for {names[1]}"
    reason += ". The lead is small enough that other queries could reverse it." if last else "."
    return names[: last + 1], reason


def by_labels(first_tiers: Mapping[str, FloatArray], without: Verdict) -> Verdict:
    """Return the verdict from per-query first tiers. `without` is the label-free verdict."""
    contenders, reason = _by_scores(first_tiers, "a first tier", "labels")
    if len(first_tiers) > 1:
        also = "also " if without.best == contenders[0] else ""
        reason += f" Without labels, the verdict would {also}name {without.best}."
    return _verdict("labels", contenders, len(first_tiers), reason)


def by_answers(ndcg: Mapping[str, FloatArray], purpose: str) -> Verdict:
    """Return the verdict from each query's nDCG@10. A handful of queries settle nothing."""
    contenders, reason = _by_scores(ndcg, "an nDCG@10", "answers")
    if len(ndcg[contenders[0]]) < FEWEST_QUERIES:
        contenders = sorted(ndcg, key=lambda name: -ndcg[name].mean())
    return _verdict("answers", contenders, len(ndcg), reason, purpose)


def _lead(found: Assessment, best: str) -> str:
    if not found.stated_chances:
        return f"{best} leads, but it is too early to say how surely"
    return f"{best} has a {min(found.chances[best], 0.99):.0%} chance of being the best"


def by_forecast(found: Assessment) -> Verdict:
    """Return the verdict on a query set that has few answers or none."""
    best, *others = found.shares
    source = "From the questions alone"
    if found.count:
        source = f"From the questions and {counted(found.count, 'judgement')} of their results"
    reason = f"{source}, {_lead(found, best)}."
    if others:
        reason += f" {others[0]} is forecast to reach {found.shares[others[0]]:.0%} of its nDCG@10."
    if not found.count:
        reason += (
            " The forecast rewards agreement with all spaces together; answers may overturn it."
        )
    sure = found.outcome == "settled" and bool(others)
    basis: Basis = "answers" if found.count else "queries"
    headline = found.headline
    if found.outcome == "open" and others:
        headline = (
            f"Probably {best} {found.purpose}, but it may be {listed(found.contenders[1:], 3)}."
        )
    return Verdict(basis, tuple(found.contenders), sure, headline, reason)


def by_judgements(found: Assessment, without: Verdict) -> Verdict:
    """Return the verdict from the user's judgements. `without` is the label-free verdict."""
    best, *others = found.shares
    reason = f"From your {counted(found.count, 'judgement')}, {_lead(found, best)}."
    if others:
        also = "also " if without.best == best else ""
        reason += (
            f" {others[0]} is forecast to reach {found.shares[others[0]]:.0%} of its first tier."
        )
        reason += f" Without judgements, the verdict would {also}name {without.best}."
    sure = found.outcome == "settled" and bool(others)
    return Verdict("judgements", tuple(found.contenders), sure, found.headline, reason)


def _verdict(
    basis: Basis, contenders: list[str], candidates: int, reason: str, purpose: str = LIKE_ITEMS
) -> Verdict:
    best = contenders[0]
    if candidates == 1:
        headline = f"There is nothing to rank {best} against."
    elif len(contenders) > 1:
        opening = "By the labels, too" if basis == "labels" else "Too"
        headline = f"{opening} close to call {purpose}: {listed(contenders, 4)}."
    elif basis == "labels":
        headline = f"By the labels, {best} is the best single space {purpose}."
    else:
        headline = f"{best} is the best single space {purpose}."
    sure = candidates > 1 and len(contenders) == 1
    return Verdict(basis, tuple(contenders), sure, headline, reason)


def _estimate_reason(best: str, second: str, estimates: Mapping[str, Estimate]) -> str:
    """Return why `best` ranks above `second`, with its largest advantage first."""
    ours, theirs = estimates[best], estimates[second]
    if not theirs.credible:
        return f"{best} comes before {second}, which cannot be told from noise."
    confirmed = "of its nearest items are also the nearest by all the spaces together"
    criteria = [
        (ours.structure, theirs.structure, ".3f", "its clustering exceeds chance by {}"),
        (ours.breadth, theirs.breadth, ".0f", "{} of its dimensions agree with the other spaces"),
        (ours.consensus, theirs.consensus, ".0%", "{} " + confirmed),
    ]
    known = [(a, b, spec, text) for a, b, spec, text in criteria if a is not None and b is not None]
    strengths: list[str] = []
    weaknesses: list[str] = []
    for a, b, spec, text in sorted(known, key=lambda each: each[1] / (each[0] or 1e-9)):
        if format(a, spec) != format(b, spec):
            clauses = strengths if a > b else weaknesses
            clauses.append(f"{text.format(format(a, spec))}, against {b:{spec}}")
    if not strengths:
        return f"{best} and {second} can hardly be told apart."
    reason = f"{best} comes before {second}: {'; '.join(strengths)}."
    return f"{reason} On the other hand, {'; '.join(weaknesses)}." if weaknesses else reason

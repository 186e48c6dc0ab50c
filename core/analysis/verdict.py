"""Which single space is best, how sure that is, and why."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ..arrays import FloatArray
from ..quality.estimate import Estimate, Weighting
from ..quality.neighbourhoods import FEWEST_ROWS
from ..search.relevance import Basis
from ..wording import counted, listed
from .judging import Assessment

_CALIBRATED_ROWS = 400
_MOST_SKIPPED = 4
_Z_95 = 1.96


@dataclass(frozen=True)
class Margin:
    """The estimate's own error: a rival within this `share` of the leader's merit may be the best.

    So may one that would lead if the leader had this much less `structure`, which tells among weak
    spaces. `benchmarks/verdict.py` calibrates both.
    """

    share: float = 0.1
    structure: float = 0.02


@dataclass(frozen=True)
class Verdict:
    """The `contenders` are the spaces that may be the best, from the likeliest down."""

    basis: Basis
    contenders: tuple[str, ...]
    sure: bool
    headline: str
    reason: str

    @property
    def best(self) -> str:
        return self.contenders[0]


def by_estimate(estimates: Mapping[str, Estimate], rows: int, margin: Margin = Margin()) -> Verdict:
    names = sorted(estimates, key=lambda name: -estimates[name].value)
    top = estimates[names[0]]
    if not top.credible:
        return Verdict("estimate", tuple(names), False, "No space can be told from noise.", "")
    # Fewer items show less, and the error of merit grows accordingly.
    widening = np.sqrt(max(1, _CALIBRATED_ROWS / rows))
    doubt = margin.structure / (top.structure + Weighting().structure_floor)
    least = top.merit * (1 - margin.share * widening - doubt)
    rivals = [
        place
        for place, other in enumerate(estimates[name] for name in names)
        if other.credible
        and (other.merit >= least or np.quantile(top.merits - other.merits, 0.025) <= 0)
    ]
    # A straggler far down the ranking is one that the jury has already turned down.
    last = next((a for a, b in pairwise(rivals) if b - a > _MOST_SKIPPED), rivals[-1])
    contenders = names if rows < FEWEST_ROWS else names[: last + 1]
    reason = _estimate_reason(names[0], names[1], estimates) if len(names) > 1 else ""
    if len(contenders) > 1:
        reason += " Leads this small have often proved wrong; labels or judging would settle it."
    return _verdict("estimate", contenders, len(names), reason)


def by_labels(first_tiers: Mapping[str, FloatArray], without: Verdict) -> Verdict:
    """`first_tiers` has each space's value for the same queries. `without` is the estimate's."""
    names = sorted(first_tiers, key=lambda name: -first_tiers[name].mean())
    top = first_tiers[names[0]]
    leads = [top - first_tiers[name] for name in names]
    rivals = [place for place, lead in enumerate(leads) if lead.mean() <= half_interval(lead)]
    reason = f"{names[0]} has a first tier of {top.mean():.3f} by the labels"
    if len(names) > 1:
        reason += f", against {first_tiers[names[1]].mean():.3f} for {names[1]}."
        if rivals[-1]:
            reason += " Other queries could reverse so small a lead."
        agrees = without.best == names[0]
        reason += (
            f" Without labels, the estimate {'also ' if agrees else ''}puts {without.best} first."
        )
    else:
        reason += "."
    return _verdict("labels", names[: rivals[-1] + 1], len(names), reason)


def by_judgements(found: Assessment, without: Verdict) -> Verdict:
    """`without` is the estimate's."""
    best, *others = found.shares
    reason = (
        f"From your {counted(found.count, 'judgement')}, {best} has a "
        f"{min(found.chances[best], 0.99):.0%} chance of being the best."
    )
    if others:
        also = "also " if without.best == best else ""
        reason += f" {others[0]} is forecast at {found.shares[others[0]]:.0%} of its first tier."
        reason += f" Without judgements, the estimate {also}puts {without.best} first."
    sure = found.outcome == "settled" and bool(others)
    return Verdict("judgements", tuple(found.contenders), sure, found.headline, reason)


def half_interval(values: FloatArray) -> float:
    """Half the width of the 95% interval of their mean."""
    return float(_Z_95 * values.std() / np.sqrt(max(len(values) - 1, 1)))


def _verdict(basis: Basis, contenders: list[str], candidates: int, reason: str) -> Verdict:
    best = contenders[0]
    if candidates == 1:
        headline = f"There is nothing to rank {best} against."
    elif len(contenders) > 1:
        how = " by the labels" if basis == "labels" else ""
        headline = f"Too close to call{how}: {listed(contenders, 4)}."
    elif basis == "labels":
        headline = f"By the labels, {best} is the best single space."
    else:
        headline = f"{best} is the best single space."
    return Verdict(
        basis, tuple(contenders), candidates > 1 and len(contenders) == 1, headline, reason
    )


def _estimate_reason(best: str, second: str, estimates: Mapping[str, Estimate]) -> str:
    """What speaks for the leader comes first, the strongest of it foremost."""
    ours, theirs = estimates[best], estimates[second]
    if not theirs.credible:
        return f"{best} comes before {second}, which cannot be told from noise."
    points = [
        (ours.structure, theirs.structure, "its excess structure is {:.3f}, against {:.3f}"),
        (ours.breadth, theirs.breadth, "others confirm {:.0f} of its dimensions, against {:.0f}"),
        (
            ours.consensus,
            theirs.consensus,
            "the jury backs {:.0%} of its neighbours, against {:.0%}",
        ),
    ]
    known = [(a, b, words) for a, b, words in points if a is not None and b is not None]
    known.sort(key=lambda point: point[1] / (point[0] or 1e-9))
    telling = [
        (a > b, words.format(a, b))
        for a, b, words in known
        if words.format(a, b) != words.format(b, a)
    ]
    strengths = [text for ahead, text in telling if ahead]
    weaknesses = [text for ahead, text in telling if not ahead]
    if not strengths:
        return f"{best} and {second} can hardly be told apart."
    reason = f"{best} comes before {second}: {'; '.join(strengths)}."
    return f"{reason} On the other hand, {'; '.join(weaknesses)}." if weaknesses else reason

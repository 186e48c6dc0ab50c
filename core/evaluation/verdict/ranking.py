"""A ranking of spaces: its scores, and what it says of each space."""

from dataclasses import dataclass

import numpy as np

from ...algorithms.estimate.estimate import Estimate
from ...arrays import FloatArray, IntArray
from ...lazy import cached_property
from ...model.queries.query_set import QuerySet
from ...wording import listed, ordinal
from ..answer_measures import SetEvaluation
from ..intervals import with_interval
from ..judging.item_judging import Assessment
from ..relevance import Basis
from .camps import Camp
from .fusion_rival import Rival
from .verdict import Verdict, by_answers, by_estimate, by_labels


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

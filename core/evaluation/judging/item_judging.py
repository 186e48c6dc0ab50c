"""Blind relevance judging: ranking spaces by the answers, and choosing the next question."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Literal

import numpy as np

from ...algorithms.preference.forecast import Forecast, Pairs, forecast, most_informative_pairs
from ...algorithms.preference.preference import (
    Beliefs,
    Preference,
    learn_preference,
    prior_preference,
)
from ...arrays import IntArray
from ...errors import ShapescopeError
from ...lazy import cached_property
from ...memo import Memo, rows_key
from ...model.judgements import Judgement, Relation
from ...model.space import Space
from ...model.study import Study
from ...progress import SILENT, Progress
from ...wording import listed
from ..pairs import judged_pairs, sample_pairs
from ..relevance import FEWEST_JUDGEMENTS
from ..verdict.camps import Camp, find_camps, own_results, telling_queries
from ..verdict.estimating import Estimation, estimate_spaces

CANDIDATES = 8
LIKE_ITEMS = "for finding like items"
SCREEN = "screen"  # the source of the judgements that answer a question
ENOUGH = 64  # judgements needed for a verdict
_ENOUGH_OF_EACH = 5  # and of both "alike" and "unlike"
_SMALL_LOSS = 0.05  # of the best first tier: a larger tolerance ends judging sooner
# Higher probabilities here make a wrong verdict rarer, and take more judgements.
_SURE = 0.98  # that the leader is within a small loss of the best
_EQUAL = 0.75  # that another space is too
_SETTLED = 0.8  # that the leader is the best
_CONTENDING = 0.05  # the least chance of being the best that gets a space listed
_FAVOURED = 0.5  # of the largest weight
_TELLING = 8  # the seed picks among so many queries: more give variety, but tell less
_estimations: Memo[Estimation] = Memo(2)

Outcome = Literal["open", "settled", "equal"]


@dataclass(frozen=True)
class Question:
    """One blind screen: the id of a `query`, and the ids of its `candidates` in random order.

    The query is an item, or else belongs to the query set called `queries`, and may have a `text`.
    If the spaces fall into camps, the first screen has `choices`: the same candidates, as each
    camp's leader returns them. To choose a camp, answer that its results are alike.
    """

    query: str
    candidates: tuple[str, ...]
    queries: str = ""
    text: str = ""
    choices: tuple[tuple[str, ...], ...] = ()


@dataclass(frozen=True, eq=False)
class Assessment:
    """A ranking of spaces by the user's judgements.

    `spaces` are the unfused spaces that it ranks, and `forecast` predicts their scores. `alike` and
    `unlike` count the judgements of each kind. `purpose` says what the ranking is for.
    """

    spaces: Sequence[Space]
    forecast: Forecast
    alike: int
    unlike: int
    purpose: str

    @property
    def count(self) -> int:
        return self.alike + self.unlike

    def _by_name(self, values: np.ndarray) -> dict[str, float]:
        """Return `values` by space name, from the highest forecast score down."""
        order = np.argsort(-self.forecast.shares, kind="stable")
        return {self.spaces[place].name: float(values[place]) for place in order}

    @property
    def shares(self) -> dict[str, float]:
        """Each space's forecast score, as a share of the leader's."""
        return self._by_name(self.forecast.shares)

    @cached_property
    def chances(self) -> dict[str, float]:
        """Each space's probability of being the best."""
        return self._by_name(self.forecast.chances)

    @property
    def stated_chances(self) -> dict[str, float]:
        """The `chances`, once there is enough to decide on. Earlier they swing with each screen."""
        return self.chances if self.is_decidable else {}

    @cached_property
    def intervals(self) -> dict[str, tuple[float, float]]:
        low, high = map(self._by_name, np.quantile(self.forecast.draws, [0.025, 0.975], axis=0))
        return {name: (low[name], high[name]) for name in low}

    @property
    def is_decidable(self) -> bool:
        return self.count >= ENOUGH and min(self.alike, self.unlike) >= _ENOUGH_OF_EACH

    @cached_property
    def _good_enough(self) -> list[str]:
        """The leader and its equals, or nothing until the leader is surely close to the best."""
        near = self._by_name(self.forecast.chance_within(_SMALL_LOSS))
        leader, *others = near
        if not self.is_decidable or near[leader] < _SURE:
            return []
        return [leader, *(name for name in others if near[name] >= _EQUAL)]

    @property
    def outcome(self) -> Outcome:
        if len(self._good_enough) > 1:
            return "equal"
        return "settled" if self._good_enough and max(self.chances.values()) >= _SETTLED else "open"

    @property
    def contenders(self) -> list[str]:
        if self.outcome != "open":
            return self._good_enough
        likely = [i for i, chance in enumerate(self.chances.values()) if chance >= _CONTENDING]
        return list(self.chances)[: max([*likely, 1]) + 1]

    @property
    def smallest(self) -> str:
        """The contender with the fewest components. Ties go to the better one."""
        sizes = {space.name: space.dimensions for space in self.spaces}
        return min(self.contenders, key=sizes.__getitem__)

    @property
    def headline(self) -> str:
        names = self.contenders
        if len(self.spaces) == 1:
            return f"There is nothing to rank {names[0]} against."
        if self.outcome == "settled":
            return f"Settled: {names[0]} is the best single space {self.purpose}."
        if self.outcome == "open":
            return f"Not settled yet {self.purpose}: {listed(names, 4)}."
        equals = f"{listed(names[:-1], 3)} and {names[-1]} are equally good {self.purpose}"
        if len({each.dimensions for each in self.spaces if each.name in names}) == 1:
            return f"{equals}, and of the same size."
        return f"{equals}; {self.smallest} is {'smaller' if len(names) == 2 else 'smallest'}."


@dataclass(frozen=True, eq=False)
class PairAssessment(Assessment):
    """Its `preference` was fitted to judged pairs of items, and speaks for the sampled `pairs`.

    Those are drawn from so many `items`. The preference began as the `prior`, which follows the
    label-free `estimation` and its `camps`.
    """

    preference: Preference
    prior: Preference
    pairs: Pairs
    items: int
    estimation: Estimation
    camps: list[Camp]

    @property
    def lifts(self) -> dict[str, float]:
        """The factor by which the judgements have raised each space's forecast first tier."""
        before = forecast(self.prior, self.pairs, self.items)
        return self._by_name(self.forecast.shares / before.shares)

    @property
    def favourites(self) -> list[str]:
        """The spaces that weigh most in predicting the judgements."""
        weights = self._by_name(self.preference.weights / self.preference.weights.max())
        return [name for name, weight in weights.items() if weight >= _FAVOURED]


def assess(
    study: Study,
    spaces: Sequence[Space],
    rows: IntArray,
    beliefs: Beliefs = Beliefs(),
    progress: Progress = SILENT,
) -> PairAssessment:
    """Return the assessment of the unfused `spaces` on the items `rows`. It reads no label."""
    key = (*((s.name, s.key) for s in (*spaces, *study.originals)), len(spaces), rows_key(rows))
    found = _estimations.get(
        key, lambda: estimate_spaces(study, spaces, rows, progress.part(0, 0.4))
    )
    names = [space.name for space in spaces]
    camps = find_camps(found, names)
    estimates = np.array([found.estimates[name].value for name in names])
    prior = prior_preference(estimates, [[*map(names.index, camp)] for camp in camps], beliefs)
    pairs = sample_pairs(spaces, rows, progress.part(0.4, 0.9))
    answers = judged_pairs(study, spaces, rows, progress.part(0.9, 1))
    preference = learn_preference(answers, prior)
    direct = answers.alike[~answers.chained]
    return PairAssessment(
        purpose=LIKE_ITEMS,
        spaces=spaces,
        preference=preference,
        prior=prior,
        pairs=pairs,
        items=len(rows),
        estimation=found,
        camps=camps,
        forecast=forecast(preference, pairs, len(rows)),
        alike=int(direct.sum()),
        unlike=int((~direct).sum()),
    )


def ask(study: Study, found: PairAssessment, seed: int = 0, skip: Iterable[str] = ()) -> Question:
    """Return the next question: a new query outside `skip`, with candidates not yet judged."""
    collection, pairs = study.collection, found.pairs
    firsts = np.array([collection.row(each.first) for each in study.likenesses], int)
    seconds = np.array([collection.row(each.second) for each in study.likenesses], int)
    done, size = [*firsts, *map(collection.row, skip)], len(collection)
    reversed_pairs = np.isin(pairs.items * size + pairs.queries, firsts * size + seconds)
    allowed = ~np.isin(pairs.queries, done) & ~reversed_pairs
    if not allowed.any():
        raise ShapescopeError("There is nothing left to ask; every query was answered or skipped.")
    rng = np.random.default_rng([abs(seed), len(done)])
    is_undecided = found.camps and found.count < FEWEST_JUDGEMENTS
    if is_undecided and (first := _choice(study, found, done, rng)):
        return first
    chosen = most_informative_pairs(
        found.preference, found.forecast, pairs, allowed, CANDIDATES, rng
    )
    candidates = tuple(collection.ids[row] for row in rng.permutation(pairs.items[chosen]))
    return Question(collection.ids[pairs.queries[chosen[0]]], candidates)


def _choice(
    study: Study, found: PairAssessment, done: list[int], rng: np.random.Generator
) -> Question | None:
    """Return a telling query outside `done`, answered by each camp's leader in random order."""
    rows, ids = found.estimation.rows, study.collection.ids
    leaders = [found.estimation.neighbourhoods[camp[0]] for camp in found.camps]
    queries = telling_queries(leaders)
    queries = queries[~np.isin(rows[queries], done)][:_TELLING]
    if not len(queries):
        return None
    query = int(rng.choice(queries))
    results = own_results(leaders, query, -(-CANDIDATES // len(leaders)))
    shuffled = (results[place] for place in rng.permutation(len(results)))
    choices = tuple(tuple(ids[row] for row in rows[places]) for places in shuffled)
    return Question(ids[rows[query]], tuple(chain(*choices)), choices=choices)


def answered(study: Study, question: Question, alike: Iterable[str]) -> Study:
    """Return the study with the candidates in `alike` judged alike, and the others unlike."""

    def current_id(name: str) -> str:
        return study.collection.ids[study.collection.row(name)]

    marked = set(map(current_id, alike))
    candidates = list(map(current_id, question.candidates))
    if unknown := marked - set(candidates):
        raise ShapescopeError(f"Not among this question's candidates: {listed(sorted(unknown))}.")
    if question.queries:
        asked = study.query_set(question.queries)
        marks = {name: float(name in marked) for name in candidates}
        return study.with_query_set(asked.with_marks(question.query, marks))
    for name in candidates:
        relation: Relation = "alike" if name in marked else "unlike"
        study = study.judging(Judgement(current_id(question.query), name, relation, SCREEN))
    return study

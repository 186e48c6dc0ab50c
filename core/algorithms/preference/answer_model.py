"""Which item answers a question, predicted from what the spaces say and from any answers so far.

An item's chance is the softmax of a weighted sum of the spaces' evidence. The weights start nearly
equal, and follow the answers as a Laplace approximation. The one model tunes a fusion, forecasts
each space's nDCG@10 on questions that nobody answered, and picks what is worth judging.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...arrays import BoolArray, FloatArray, IntArray
from .forecast import Forecast

_SCALE = 0.7  # of evidence to log odds, before any answer; more trusts the first result more
_SHARED_DOUBT = 0.3  # the variance of that scale's logarithm
# The deviation of each log weight. Tuning a fusion gains from caution, and a verdict from letting
# a few answers overturn its start. benchmarks/quality/questions.py measures both.
TUNING_DOUBT, VERDICT_DOUBT = 0.5, 1.2
_MODEL_ERROR = 0.02  # the share by which a forecast stays uncertain, however many answers there are
_CONTENDER_LOSS = 0.08  # a space that is forecast to lose this much gets 1/e of the attention
_NOISE = 0.6  # a space that is confirmed less often than this share of the best one starts lower
_LEAST_WEIGHT = 0.15  # but not so low that answers cannot show it to be the only one that is right
_FIRST_RESULTS = 0.5  # higher shows more first results of spaces that seem to have lost
_STEPS, _DRAWS = 20, 300
_TRIED_QUESTIONS = 6  # more give more informative screens, but favour unusual questions


@dataclass(frozen=True, eq=False)
class Pool:
    """Each question's candidate `items` (Q, C), and the `evidence` (Q, S, C) of S spaces for them.

    `discounts` (Q, T, C) weigh their ranks in each of the T spaces that are scored, as nDCG@10
    does. `grades` (Q, C) are those of the known answers, and `wrong` marks the known misses.
    """

    items: IntArray
    evidence: FloatArray
    discounts: FloatArray
    grades: FloatArray
    wrong: BoolArray

    def take(self, which: IntArray | BoolArray) -> "Pool":
        return Pool(**{name: values[which] for name, values in vars(self).items()})

    @property
    def known(self) -> BoolArray:
        said = self.grades.any(axis=1) | self.wrong.any(axis=1)
        return np.asarray(said & ~self.wrong.all(axis=1))

    def prior(self, log_weights: FloatArray) -> FloatArray:
        """Each candidate's chance (Q, C) of being the answer, by the evidence alone."""
        odds = (_SCALE * np.exp(log_weights)).astype(np.float32) @ self.evidence
        odds = np.exp(np.maximum(odds - odds.max(axis=1, keepdims=True), -50))
        return odds / odds.sum(axis=1, keepdims=True)

    def posterior(self, log_weights: FloatArray) -> FloatArray:
        """The same, given what is known of that question's own answers."""
        answered = self.grades.any(axis=1, keepdims=True)
        chances = np.where(answered, self.grades, self.prior(log_weights) * ~self.wrong)
        return chances / np.maximum(chances.sum(axis=1, keepdims=True), 1e-30)

    def expected_gains(self, log_weights: FloatArray) -> FloatArray:
        """The nDCG@10 (Q, T) that each scored space can expect, if there is one answer."""
        return np.einsum("qtc,qc->qt", self.discounts, self.posterior(log_weights))


class Weights(NamedTuple):
    """A Gaussian over the spaces' log weights."""

    mean: FloatArray
    covariance: FloatArray


def _start(pool: Pool) -> FloatArray:
    """Equal log weights, but lower ones for spaces whose first results no other space knows."""
    ranks = np.argsort(np.argsort(-pool.evidence, axis=2), axis=2)
    finders = (ranks < 10).sum(axis=1)
    confirmed = (np.take_along_axis(finders, ranks.argmin(axis=2), axis=1) > 1).mean(axis=0)
    return np.log(np.clip(confirmed / (_NOISE * confirmed.max() + 1e-9), _LEAST_WEIGHT, 1))


def fit_weights(pool: Pool, doubt: float) -> Weights:
    """The weights under which the known answers are likeliest, by damped Fisher scoring."""
    start, pool = _start(pool), pool.take(pool.known)
    count = len(start)
    prior = np.linalg.inv(doubt**2 * np.eye(count) + _SHARED_DOUBT)
    mean, precision = start, prior
    for _ in range(_STEPS if len(pool.items) else 0):
        terms, chances = pool.evidence * (_SCALE * np.exp(mean))[:, None], pool.prior(mean)
        slope = np.einsum("qsc,qc->s", terms, pool.posterior(mean) - chances) - prior @ (
            mean - start
        )
        terms -= np.einsum("qsc,qc->qs", terms, chances)[..., None]
        precision = prior + np.tensordot(terms * chances[:, None], terms, ([0, 2], [0, 2]))
        step = np.linalg.solve(precision, slope)
        mean = mean + 0.7 * step / max(1, np.abs(step).max())
    return Weights(mean, np.linalg.inv(precision))


def forecast(pool: Pool, weights: Weights) -> Forecast:
    """Each scored space's nDCG@10 over the leader's, with other weights and questions as draws."""
    rng, count = np.random.default_rng(0), len(pool.items)
    means = pool.expected_gains(weights.mean).mean(axis=0) + 1e-9
    drawn = rng.multivariate_normal(*weights, _DRAWS, method="eigh", check_valid="ignore")
    shares = rng.dirichlet(np.ones(count), _DRAWS)
    draws = np.array([share @ pool.expected_gains(each) for each, share in zip(drawn, shares)])
    draws = (draws + 1e-9) * np.exp(_MODEL_ERROR * rng.standard_normal(draws.shape))
    return Forecast(means / means.max(), draws / draws.max(axis=1, keepdims=True), np.empty(0))


def most_informative_screen(
    pool: Pool, weights: Weights, allowed: BoolArray, count: int, rng: np.random.Generator
) -> tuple[int, IntArray]:
    """An `allowed` question on which the contenders differ, and `count` of its items to judge."""
    chances, gains = pool.posterior(weights.mean), pool.expected_gains(weights.mean)
    means = gains.mean(axis=0) + 1e-9
    stakes = np.exp((means / means.max() - 1) / _CONTENDER_LOSS)
    stakes /= stakes.sum()
    tried = rng.permutation(np.flatnonzero(allowed))[:_TRIED_QUESTIONS]
    usual = stakes @ pool.discounts[tried]
    leads = pool.discounts[tried] - usual[:, None]
    leads -= np.einsum("qtc,qc->qt", leads, chances[tried])[..., None]
    best = int(((stakes @ np.square(leads)) * chances[tried]).sum(axis=1).argmax())
    question = int(tried[best])
    firsts = pool.discounts[question].max(axis=0) == 1
    worth = usual[best] + chances[question] + _FIRST_RESULTS * firsts
    return question, pool.items[question, np.argsort(-worth)[:count]]

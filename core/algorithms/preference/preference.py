"""What a user means by alike, learned from a few answers.

The odds that two items are alike are a product of powers of their ranks in all the spaces. The
powers start from the label-free estimate, and follow the answers.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...arrays import BoolArray, FloatArray, IntArray

ERROR_RATE = 0.05  # the share of answers that are taken to be wrong
QUERY_DEVIATION = 1.0  # how much the log odds vary between queries: higher learns less from each
_EVEN_RANK = 15  # the rank at which the prior odds are even
_RANK_OFFSET = 8  # higher treats the first few ranks more alike
_TOTAL_WEIGHT = 2.5  # the prior sum of the powers: higher makes the odds fall faster with rank
_WEIGHT_FLOOR = 0.02  # higher lets answers revive a poorly estimated space sooner
_CAMP_FLOOR = 0.8  # the least share of the best estimate with which a camp's leader starts
_ODDS_DOUBT = 2.0  # the prior deviation of the log odds: higher follows the answers sooner
_CHAINED_WORTH = 0.3  # of an answer: inferred pairs add evidence, but repeat its errors
_DAMPING = 0.7  # of each step: lower is steadier, but slower
_TOLERANCE = 0.01
_STEPS = 30


@dataclass(frozen=True)
class Beliefs:
    """The prior: a weight is its space's estimate to the power `sharpness`, within exp(`doubt`).

    A camp of spaces also rises or falls as a whole, within exp(`camp_doubt`).
    `benchmarks/quality/judging.py` chooses these with each collection left out.
    """

    sharpness: float = 12.0
    doubt: float = 1.0
    camp_doubt: float = 1.0


@dataclass(frozen=True, eq=False)
class Answers:
    """Pairs with their `ranks` (P, S) from 1, and the query that each comes from.

    A `chained` pair was not judged itself: one of its items is alike to that query.
    """

    ranks: FloatArray
    alike: BoolArray
    queries: IntArray
    chained: BoolArray


@dataclass(frozen=True, eq=False)
class Preference:
    """The spaces' log weights and then the log odds, as a Gaussian: a Laplace approximation."""

    mean: FloatArray
    covariance: FloatArray

    @property
    def weights(self) -> FloatArray:
        return np.exp(self.mean[:-1])

    def predict(self, ranks: FloatArray) -> tuple[FloatArray, FloatArray]:
        """Return each pair's chance of being alike, and the gradient (P, S + 1) of its log odds."""
        terms = _nearness(ranks) * self.weights.astype(np.float32)
        odds = terms.sum(axis=1) + np.float32(self.mean[-1])
        damping = np.float32(
            (1 + np.pi * QUERY_DEVIATION**2 / 8) ** -0.5
        )  # as a mean over all queries
        return _logistic(damping * odds), damping * np.column_stack([terms, np.ones_like(odds)])


def _nearness(ranks: FloatArray) -> FloatArray:
    return np.log((_EVEN_RANK + _RANK_OFFSET) / (ranks + _RANK_OFFSET))


def _logistic(odds: FloatArray) -> FloatArray:
    return (1 + np.tanh(odds / 2)) / 2


def answer_probability(chance: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Return the chance that the user says alike, errors included, and its slope in log odds."""
    return ERROR_RATE + (1 - 2 * ERROR_RATE) * chance, (1 - 2 * ERROR_RATE) * chance * (1 - chance)


def prior_preference(
    estimates: FloatArray, camps: Sequence[Sequence[int]] = (), beliefs: Beliefs = Beliefs()
) -> Preference:
    """Return the preference before any answer. `camps` hold the places of their spaces."""
    relative = estimates / (estimates.max() or 1)
    covariance = np.diag(np.square([*[beliefs.doubt] * len(estimates), _ODDS_DOUBT]))
    for camp in camps:
        relative[camp] *= max(1, _CAMP_FLOOR / relative[camp].max())
        covariance[np.ix_(camp, camp)] += beliefs.camp_doubt**2
    shares = relative**beliefs.sharpness + _WEIGHT_FLOOR
    return Preference(np.append(np.log(_TOTAL_WEIGHT * shares / shares.sum()), 0.0), covariance)


def learn_preference(answers: Answers, before: Preference) -> Preference:
    """Fit the preference by Fisher scoring, with an offset for each query and its chained pairs."""
    start, prior = before.mean, np.linalg.inv(before.covariance)
    groups, group = np.unique(2 * answers.queries + answers.chained, return_inverse=True)
    own_prior = 1 / np.square(QUERY_DEVIATION * np.where(groups % 2, 3, 1))
    nearness = _nearness(answers.ranks).astype(float)
    answer_weights = np.where(answers.chained, _CHAINED_WORTH, 1.0)
    point, own, precision = start.copy(), np.zeros(len(groups)), prior
    for _ in range(_STEPS):
        gradient = np.column_stack([nearness * np.exp(point[:-1]), np.ones(len(group))])
        says_alike, slope = answer_probability(
            _logistic(gradient[:, :-1].sum(axis=1) + point[-1] + own[group])
        )
        gain = answer_weights * slope / (says_alike * (1 - says_alike))
        residuals, weighted = (
            gain * (answers.alike - says_alike),
            gradient * (gain * slope)[:, None],
        )
        # The queries' own odds are eliminated, so that the cost stays linear in their number.
        coupling = np.zeros((len(groups), len(start)))
        np.add.at(coupling, group, weighted)
        own_precision = own_prior + coupling[:, -1]
        own_score = np.bincount(group, residuals, len(groups)) - own_prior * own
        precision = prior + gradient.T @ weighted - coupling.T / own_precision @ coupling
        score = gradient.T @ residuals - prior @ (point - start)
        score -= coupling.T @ (own_score / own_precision)
        step = np.linalg.solve(precision, score)
        own_step = (own_score - coupling @ step) / own_precision
        longest = np.abs([*step, *own_step]).max()
        point += _DAMPING * step / max(1, longest)
        own += _DAMPING * own_step / max(1, longest)
        if longest < _TOLERANCE:
            break
    return Preference(point, np.linalg.inv(precision))

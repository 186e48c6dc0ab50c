"""Predicting each space's first tier from a learned preference, and choosing pairs to judge.

The preference also predicts pairs that nobody judged, so the scores do not favour the spaces that
proposed the judged pairs.
"""

from dataclasses import dataclass

import numpy as np

from ...arrays import BoolArray, FloatArray, IntArray
from .preference import QUERY_DEVIATION, Preference, answer_probability

_MODEL_ERROR = 0.03  # the share by which a forecast stays uncertain, however many answers there are
_CONTENDER_LOSS = 0.03  # spaces this near the best are compared: wider spreads the answers thinner
_IMPORTANCE_FLOOR = 0.02  # higher spends more answers on spaces that seem to have lost
_DRAWS = 2000
_TRIED_QUERIES = 4  # more give more informative screens, but favour unusual queries


@dataclass(frozen=True, eq=False)
class Pairs:
    """A sample of the pairs (`queries`, `items`), each of which stands for `weights` pairs."""

    queries: IntArray
    items: IntArray
    ranks: FloatArray
    weights: FloatArray


@dataclass(frozen=True, eq=False)
class Forecast:
    """Each space's first tier as a share of the leader's, and `draws` (D, S) of what it may be.

    `slopes` (S, S + 1) are the gradients of the log first tiers in the preference's parameters.
    """

    shares: FloatArray
    draws: FloatArray
    slopes: FloatArray

    @property
    def chances(self) -> FloatArray:
        """Each space's probability of being the best."""
        return np.bincount(self.draws.argmax(axis=1), minlength=len(self.shares)) / len(self.draws)

    def chance_within(self, loss: float) -> FloatArray:
        """Return each space's probability of being within the share `loss` of the best."""
        return (self.draws >= 1 - loss).mean(axis=0)


def _in_first_tier(chance: FloatArray, pairs: Pairs, items: int) -> FloatArray:
    """Return how much each pair (P, S) counts in each space's first tier; columns sum to 1."""
    alike = pairs.weights @ chance / len(np.unique(pairs.queries))
    size = np.float32(np.clip(alike, min(5, items / 4), max(items / 4, 1)))
    # The first tier ends softly, as classes differ in size.
    within = pairs.weights[:, None] / (1 + np.square(np.square(pairs.ranks / size)))
    return within / within.sum(axis=0)


def forecast_by_query(
    preference: Preference, pairs: Pairs, items: int
) -> tuple[IntArray, FloatArray]:
    """Return the sampled queries, and the first tier (Q, S) that each can expect in each space."""
    chance = preference.predict(pairs.ranks)[0]
    queries, places = np.unique(pairs.queries, return_inverse=True)
    tiers = [
        np.bincount(places, chance * own) / np.maximum(np.bincount(places, own), 1e-30)
        for own in _in_first_tier(chance, pairs, items).T
    ]
    return queries, np.column_stack(tiers)


def forecast(preference: Preference, pairs: Pairs, items: int) -> Forecast:
    """Predict the first tiers as shares of the best, as the model underestimates them."""
    chance, gradient = preference.predict(pairs.ranks)
    within = _in_first_tier(chance, pairs, items)
    tiers = np.maximum(chance @ within, 1e-9).astype(float)
    slopes = within.T @ (gradient * (chance * (1 - chance))[:, None]) / tiers[:, None]
    # Spaces that rank alike also err alike.
    overlap = (np.sqrt(within).T @ np.sqrt(within)).astype(float)
    covariance = slopes @ preference.covariance @ slopes.T + _MODEL_ERROR**2 * overlap
    logs = np.random.default_rng(0).multivariate_normal(
        np.log(tiers), covariance, _DRAWS, method="eigh", check_valid="ignore"
    )
    return Forecast(tiers / tiers.max(), np.exp(logs - logs.max(axis=1, keepdims=True)), slopes)


def most_informative_pairs(
    preference: Preference,
    found: Forecast,
    pairs: Pairs,
    allowed: BoolArray,
    count: int,
    rng: np.random.Generator,
) -> IntArray:
    """Return up to `count` `allowed` pairs of one query that best separate the leading spaces."""
    importance = found.chance_within(_CONTENDER_LOSS) + _IMPORTANCE_FLOOR
    contrasts = (found.slopes - np.average(found.slopes, 0, importance)) * np.sqrt(importance)[
        :, None
    ]
    queries = np.unique(pairs.queries[allowed])
    screens = []
    for query in rng.choice(queries, min(_TRIED_QUERIES, len(queries)), replace=False):
        which = np.flatnonzero((pairs.queries == query) & allowed)
        gain, chosen = _best_candidates(preference, contrasts, pairs.ranks[which], count)
        screens.append((gain, which[chosen]))
    return max(screens, key=lambda screen: screen[0])[1]


def _best_candidates(
    preference: Preference, contrasts: FloatArray, ranks: FloatArray, count: int
) -> tuple[float, list[int]]:
    """Greedily pick the pairs that cut the variance of `contrasts` most; return gain and pairs."""
    chance, gradient = preference.predict(ranks)
    says_alike, slope = answer_probability(chance)
    noise = says_alike * (1 - says_alike) / (np.square(slope) + 1e-9)
    gradient = np.column_stack([gradient, gradient[:, -1]]).astype(float)  # the query's own odds
    covariance = np.pad(preference.covariance, (0, 1))
    covariance[-1, -1] = QUERY_DEVIATION**2
    total, chosen = 0.0, list[int]()
    for _ in range(min(count, len(ranks))):
        moves = gradient @ covariance
        variances = noise + (moves * gradient).sum(axis=1)
        gains = np.square(moves[:, :-1] @ contrasts.T).sum(axis=1) / variances
        gains[chosen] = -1
        chosen.append(best := int(gains.argmax()))
        total += gains[best]
        covariance = covariance - np.outer(moves[best], moves[best]) / variances[best]
    return total, chosen

"""Removing and merging components, without labels."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from ...arrays import BoolArray, FloatArray, IntArray, blocks, map_rows, sample_rows, unit_rows
from ...errors import ShapescopeError
from ..distances.metric import Metric, with_centre
from ..som.training import Som

# The groups of the parent's components that are summed into each new component.
Plan = tuple[tuple[int, ...], ...]

_ROWS = 2000
_CLUSTERED = 4096
# A component is flagged beyond these. Looser values prune more, but risk useful components.
CORRELATED = 0.95  # its correlation with a more varied one
NOISY = 0.2  # the share of its variance that the map explains
FLAT = 0.05  # its deviation, relative to the root mean square of all
_KEPT_DEVIATION = 0.98  # components beyond this share of the total hardly change a ranking


def keep_all(components: int) -> Plan:
    return tuple((component,) for component in range(components))


def sizes_of_sums(plan: Plan, components: int) -> IntArray:
    """Return the size of each component's group: 0 if it is removed, and 1 if it stands alone."""
    sizes = np.zeros(components, np.int64)
    sizes[[each for group in plan for each in group]] = [len(g) for g in plan for _ in g]
    return sizes


def _regrouped(plan: Plan, chosen: Collection[int], groups: Plan) -> Plan:
    """Return the plan with the `chosen` components taken out, and with those `groups` added."""
    taken = frozenset(chosen)
    rest = (g if taken.isdisjoint(g) else tuple(sorted(set(g) - taken)) for g in plan)
    return tuple(sorted(filter(None, (*rest, *groups))))


def remove(plan: Plan, chosen: Collection[int]) -> Plan:
    """Return the plan without the `chosen` components of the parent."""
    if not (kept := _regrouped(plan, chosen, ())):
        raise ShapescopeError("A space needs at least one component; keep one.")
    return kept


def put_back(plan: Plan, chosen: Collection[int]) -> Plan:
    """Return the plan with each of the `chosen` components on its own again."""
    return _regrouped(plan, chosen, tuple((each,) for each in chosen))


def toggle(plan: Plan, chosen: Collection[int]) -> Plan:
    """Return the plan without the `chosen` components, or with them if it has none of them."""
    taken = frozenset(chosen)
    is_out = all(taken.isdisjoint(group) for group in plan)
    return put_back(plan, chosen) if is_out else remove(plan, chosen)


def merge(plan: Plan, chosen: Collection[int]) -> Plan:
    """Return the plan with the `chosen` components summed into one."""
    return _regrouped(plan, chosen, (tuple(sorted(chosen)),))


def merge_with_partners(plan: Plan, chosen: Collection[int], partners: IntArray) -> Plan:
    """Return the plan with each chosen component in its partner's group, unless that is removed."""
    places = {each: place for place, group in enumerate(plan) for each in group}
    joined: dict[int, list[int]] = {}
    for component in places:
        leader = component
        while leader in chosen and partners[leader] != leader and partners[leader] in places:
            leader = int(partners[leader])  # each is more varied than the last
        joined.setdefault(places[leader], []).append(component)
    return tuple(sorted(tuple(sorted(group)) for group in joined.values()))


@dataclass(frozen=True, eq=False)
class Flags:
    """For each component: its deviation, the share of its variance that the map explains, and its
    strongest correlation with a more varied component, its `partner`."""

    deviation: FloatArray
    explained: FloatArray
    correlation: FloatArray
    partner: IntArray

    @property
    def flat(self) -> BoolArray:
        return self.deviation <= FLAT * np.sqrt(np.mean(self.deviation**2))

    @property
    def correlated(self) -> BoolArray:
        return (self.correlation > CORRELATED) & ~self.flat

    @property
    def noisy(self) -> BoolArray:
        return (self.explained < NOISY) & ~self.flat


def flag_components(points: FloatArray, som: Som) -> Flags:
    rows = sample_rows(len(points), _ROWS)
    sample = points[rows]
    centred = sample - sample.mean(axis=0)
    variance = np.square(centred).mean(axis=0)
    residual = np.square(sample - som.prototypes[som.cells[rows]]).mean(axis=0)
    strongest = np.argsort(-variance, kind="stable")[:_CLUSTERED]
    columns, correlation = unit_rows(centred.T[strongest]), np.zeros(len(variance))
    partner = np.arange(len(variance))
    for block in blocks(len(columns), len(columns)):
        cosines = np.abs(columns[block] @ columns[: block.stop].T)
        earlier = np.tril(cosines, block.start - 1)
        correlation[strongest[block]] = earlier.max(axis=1)
        partner[strongest[block]] = strongest[earlier.argmax(axis=1)]
    explained = np.clip(1 - residual / np.maximum(variance, 1e-30), 0, 1) * (variance > 0)
    return Flags(np.sqrt(variance), explained, np.minimum(correlation, 1), partner)


def _most_varied(points: FloatArray, count: int) -> tuple[IntArray, FloatArray, FloatArray]:
    """Return the components that a suggestion keeps, a centred sample, and its deviations."""
    sample = points[sample_rows(len(points), _ROWS)]
    centred = sample - sample.mean(axis=0)
    deviation = centred.std(axis=0)
    order = np.argsort(-deviation, kind="stable")
    varied = (
        int(np.searchsorted(np.cumsum(deviation[order]), _KEPT_DEVIATION * deviation.sum())) + 1
    )
    return order[: max(count, min(varied, _CLUSTERED))], centred, deviation


def is_suggested(plan: Plan, points: FloatArray) -> bool:
    """Whether `suggest` gives that plan. Most others show it before anything is clustered."""
    kept = set(_most_varied(points, len(plan))[0].tolist())
    return kept == {each for group in plan for each in group} and plan == suggest(points, len(plan))


def suggest(points: FloatArray, count: int) -> Plan:
    """Return a plan of `count` components that drops the flattest and sums correlated ones."""
    from scipy.cluster.hierarchy import linkage

    kept, centred, deviation = _most_varied(points, count)
    groups = {place: [int(component)] for place, component in enumerate(kept)}
    if len(kept) > count:
        columns = unit_rows(centred.T[kept])
        # Joining two components of low variance loses less than joining two of high variance.
        inverse_spread = 1 / (np.sqrt(deviation[kept] / (deviation.max() or 1)) + 1e-3)
        distances = np.sqrt(
            np.maximum(1 - np.abs(columns @ columns.T), 0)
            / (inverse_spread[:, None] + inverse_spread)
        )
        tree = linkage(distances[np.triu_indices(len(kept), 1)], "ward")
        for step, (a, b) in enumerate(tree[: len(kept) - count, :2].astype(int)):
            groups[len(kept) + step] = groups.pop(a) + groups.pop(b)
    return tuple(sorted(tuple(sorted(group)) for group in groups.values()))


@dataclass(frozen=True, eq=False)
class Merge:
    """Component j sums `vectors[:, sources] * weights` over `starts[j]:starts[j + 1]`."""

    sources: IntArray
    weights: FloatArray
    starts: IntArray

    @property
    def plan(self) -> Plan:
        sources, bounds = self.sources.tolist(), [*self.starts.tolist(), len(self.sources)]
        return tuple(tuple(sources[start:end]) for start, end in pairwise(bounds))

    def apply(self, vectors: FloatArray) -> FloatArray:
        weighted = vectors.take(self.sources, axis=1) * self.weights
        if len(self.starts) == len(self.sources):
            return weighted
        return np.add.reduceat(weighted, self.starts, axis=1)


def fit_merge(plan: Plan, vectors: FloatArray, metric: Metric) -> tuple[Merge, Metric]:
    """Return the sums that carry out `plan`, and a metric for them that matches the parent's.

    A lone component keeps its values. In a group, each is scaled as the parent's metric has it, and
    negated if it runs against the group's most varied one.
    """
    sources = np.concatenate(plan)
    sizes = np.array([len(group) for group in plan])
    starts = np.cumsum(sizes) - sizes
    group = np.repeat(np.arange(len(plan)), sizes)
    unscaled = np.ones(len(sources), np.float32)
    factors = unscaled if metric.factors is None else metric.factors[sources]
    sample = vectors[sample_rows(len(vectors), _ROWS)]
    if len(sources) == len(plan):
        summed = factors
    elif metric.roots:  # taken after the sum, which must therefore stay positive
        summed = factors**2 / sizes[group] ** 0.5
    else:
        columns = metric.scale(sample).take(sources, axis=1)
        columns -= columns.mean(axis=0)
        leaders = np.lexsort((-columns.std(axis=0), group))[starts]
        signs = np.where(np.einsum("ij,ij->j", columns, columns[:, leaders[group]]) < 0, -1, 1)
        # m equal components then count the square root of m times: repetition is weak evidence.
        summed = signs * factors / sizes[group] ** (0.5 if metric.name == "l1" else 0.75)
    result = Merge(sources, np.where(sizes[group] > 1, summed, 1).astype(factors.dtype), starts)
    kept = None if metric.factors is None else np.where(sizes > 1, 1, factors[starts])
    child = Metric(metric.name, metric.scaling, factors=kept, roots=metric.roots)
    if metric.limits is not None:
        merged = map_rows(lambda rows: result.apply(metric.clip(rows)), vectors)
        child = replace(child, limits=np.stack([merged.min(axis=0), merged.max(axis=0)]))
    if metric.offset is not None and metric.roots:
        child = replace(child, offset=np.sqrt(child.clip(result.apply(sample))).mean(axis=0))
    elif metric.offset is not None:
        child = replace(child, offset=result.apply(metric.offset[None])[0])
    return result, child if metric.centre is None else with_centre(child, result.apply(sample))

"""Whether labels or judgements show that a single space clearly beats `fused`.

Every default search asks this, so it works on a sample whose size does not grow with the study.
"""

from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...algorithms.distances.pairwise import ranking
from ...arrays import FloatArray, IntArray, sample_rows
from ...model.collection import UNLABELLED, usable_queries
from ...model.recipes import one_of_each
from ...model.space import Space
from ...model.study import FUSED, Study
from ...results import KeptMemo
from ..intervals import student_margin
from ..relevance import choose_basis

NEARLY_ALL = 0.9  # a space with fewer of the items is not searched by default, however good
_ITEMS, _PER_CLASS = 1200, 150  # the sample of a larger collection
_FIRST_QUERIES = 40  # a space that is behind on these is not tried on the rest
_FEWEST_QUERIES = 6
_LEAST_GAIN = 0.02  # a smaller lead is not worth giving up what the other members see
_ERROR_RATE = 0.025  # of naming a rival by chance, over all the spaces together


class Rival(NamedTuple):
    """The `name` of the space, and a `sentence` that tells the user of it."""

    name: str
    sentence: str


@dataclass(frozen=True, eq=False)
class _Tiers:
    """Each query's first tier in `fused`, and in the `singles` that may be ahead of it."""

    fused: FloatArray
    singles: dict[str, FloatArray]


_tiers = KeptMemo(4, _Tiers)


def fusion_rival(study: Study, *, use_labels: bool = True) -> Rival | None:
    """Return the extracted or imported space that is to be searched in place of `fused`."""
    study = study.whole()
    if FUSED not in study.names or not (study.collection.class_names or study.judgements):
        return None
    fused = study.space(FUSED)
    singles = [
        s for s in one_of_each(study.originals) if len(s.rows) > NEARLY_ALL * len(fused.rows)
    ]
    rows = fused.rows
    for space in singles:
        rows = rows if len(space.rows) == len(study.collection) else rows[space.places(rows) >= 0]
    basis = choose_basis(study, rows, use_labels=use_labels)
    if basis == "labels":
        classes = study.collection.classes
        key = [(space.name, space.key) for space in (fused, *singles)], rows, classes
        tiers = _tiers.get(
            key, lambda: _first_tiers(classes, fused, singles, rows), study.revisions
        )
        ours, theirs = tiers.fused, tiers.singles
        independent = len(ours) / 2  # two near items answer each other, so a pair counts twice
    elif basis == "judgements":
        screens = _screens(study, rows)
        ours = _right_orders(fused, screens)
        theirs = {space.name: _right_orders(space, screens) for space in singles}
        independent = len(ours)
    else:
        return None
    clear = [n for n in theirs if _clearly_beats(theirs[n], ours, independent, len(singles))]
    if not clear:
        return None
    name = max(clear, key=lambda each: theirs[each].mean())
    source = "the labels" if basis == "labels" else "your judgements"
    return Rival(name, f"By {source}, {name} clearly beats {FUSED}, so it is searched by default.")


def _clearly_beats(theirs: FloatArray, ours: FloatArray, independent: float, tried: int) -> bool:
    """Return whether a paired t-test finds the lead, allowing for the number of spaces `tried`."""
    leads = theirs - ours
    if len(leads) < _FEWEST_QUERIES or leads.mean() <= _LEAST_GAIN * ours.mean():
        return False
    margin = student_margin(leads, tail=_ERROR_RATE / tried, independent=independent)
    return bool(leads.mean() > margin)


def _first_tiers(classes: IntArray, fused: Space, singles: list[Space], rows: IntArray) -> _Tiers:
    rows = _class_sample(classes, rows)
    own = classes[rows]
    queries = usable_queries(own)

    def tiers(space: Space, asked: IntArray) -> FloatArray:
        places = space.places(rows)
        distances = space.distances_from(places[asked], places)
        distances[np.arange(len(asked)), asked] = np.inf
        hits = own[ranking(distances)] == own[asked, None]
        counts = hits.sum(axis=1) - 1
        return (hits & (np.arange(len(rows)) < counts[:, None])).sum(axis=1) / counts

    first = queries[sample_rows(len(queries), _FIRST_QUERIES)]
    if len(first) < _FEWEST_QUERIES:
        return _Tiers(np.empty(0), {})
    ours = tiers(fused, first)
    leads = {space: tiers(space, first) - ours for space in singles}
    hopeful = [s for s, lead in leads.items() if lead.mean() + lead.std() / len(lead) ** 0.5 > 0]
    if not hopeful:
        return _Tiers(ours, {})
    return _Tiers(tiers(fused, queries), {space.name: tiers(space, queries) for space in hopeful})


def _class_sample(classes: IntArray, rows: IntArray) -> IntArray:
    """Return `rows` or, if they are many, some classes of them, which so keep enough members."""
    if len(rows) <= _ITEMS:
        return rows
    rng = np.random.default_rng(0)
    rows = rng.permutation(rows[classes[rows] != UNLABELLED])
    sizes = np.bincount(classes[rows])
    taken: list[int] = []
    for kind in rng.permutation(np.flatnonzero(sizes > 2)):
        taken += rows[classes[rows] == kind][:_PER_CLASS].tolist()
        if len(taken) >= _ITEMS:
            break
    return np.sort(taken)


def _screens(study: Study, rows: IntArray) -> dict[int, dict[int, bool]]:
    """Return the judged items of each query that has both alike and unlike ones among `rows`.

    Marks are left out. They were made on the best results of one space, usually `fused`, and within
    its own best results a space always seems to order worse than the others.
    """
    screens: dict[int, dict[int, bool]] = defaultdict(dict)
    for each in study.likenesses:
        query, item = study.collection.rows([each.first, each.second]).tolist()
        if each.source != "mark" and np.isin([query, item], rows).all():
            screens[query][item] = each.relation == "alike"
    return {query: said for query, said in screens.items() if len(set(said.values())) > 1}


def _right_orders(space: Space, screens: dict[int, dict[int, bool]]) -> FloatArray:
    """Return for each query how often an alike item is nearer than an unlike one.

    A fusion that was fitted to these judgements has the advantage, so a rival's lead is a safe one.
    """
    shares = []
    for query, said in screens.items():
        among = np.union1d([query], list(said))
        distances = space.distances_from(space.places(np.array([query])), space.places(among))[0]
        distances, alike = distances[among.searchsorted(list(said))], np.array(list(said.values()))
        shares.append((1 + np.sign(distances[~alike] - distances[alike, None]).mean()) / 2)
    return np.array(shares)

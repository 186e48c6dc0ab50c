"""Groups of duplicates, the user's decisions on them, and counting each group once."""

from collections import defaultdict
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Literal

import numpy as np

from ..media.copies import Match
from ..model.judgements import Judgement, Relation
from ..model.study import Study
from ..progress import SILENT, Progress
from .duplicates import ALL_PAIRS, Duplicates, Pair, find_duplicates

Decision = Literal["open", "confirmed", "rejected"]
SOURCE = "duplicates"
_DECLARED = Match("revised", deviation=float("nan"), shared=0.0)


@dataclass(frozen=True)
class Group:
    """Rows that all match each other, or are all congruent with the first.

    `matches` compares each later row with the first. `pairs` are all matching pairs in the group.
    """

    rows: tuple[int, ...]
    matches: tuple[Match, ...]
    pairs: tuple[Pair, ...]
    decision: Decision


@dataclass(frozen=True, eq=False)
class Grouping:
    """The `matches` that the user has not rejected, and all `groups`, the closest copies first."""

    matches: dict[Pair, Match]
    groups: list[Group]
    notes: list[str]

    @property
    def standing(self) -> list[Group]:
        return [group for group in self.groups if group.decision != "rejected"]


def duplicate_groups(study: Study, progress: Progress = SILENT) -> Grouping:
    return grouped(study, find_duplicates(study, progress))


def grouped(study: Study, found: Duplicates) -> Grouping:
    decided = _decisions(study)
    declared = {pair: _DECLARED for pair, relation in decided.items() if relation == "copy"}
    known = declared | found.matches
    matches = {pair: match for pair, match in known.items() if decided.get(pair) != "distinct"}

    later = defaultdict(list)
    for first, second in known:
        later[first].append(second)

    def group(rows: list[int], rejected: bool = False) -> Group:
        pairs = [_ordered(rows[0], row) for row in rows[1:]]
        against = (known[p] if p[0] == rows[0] else known[p].reversed() for p in pairs)
        confirmed = all(decided.get(pair) == "copy" for pair in pairs)
        decision: Decision = "rejected" if rejected else "confirmed" if confirmed else "open"
        members = set(rows)
        within = tuple((a, b) for a in rows for b in later[a] if b in members)
        return Group(tuple(rows), tuple(against), within, decision)

    groups = [*map(group, _cliques(matches))]
    placed = {row for each in groups for row in each.rows}
    rejected = _cliques({pair: known[pair] for pair in known.keys() - matches}, placed)
    groups += [group(rows, True) for rows in rejected]
    # The order ignores decisions, so that making one does not move a group in the list.
    groups.sort(key=lambda each: (min(match.rank for match in each.matches), each.rows))
    return Grouping(matches, groups, found.notes)


def _ordered(first: int, second: int) -> Pair:
    return min(first, second), max(first, second)


def _decisions(study: Study) -> dict[Pair, Relation]:
    collection = study.collection
    decided = {
        _ordered(collection.row(each.first), collection.row(each.second)): each.relation
        for each in study.judgements
        if each.is_on_copies
    }
    return {
        pair: kind for pair, kind in decided.items() if len(collection.kept(np.array(pair))) == 2
    }


def _cliques(matches: dict[Pair, Match], placed: Container[int] = ()) -> list[list[int]]:
    """Return groups by complete linkage, so that A and C never join only because both match B.

    An item that fits no group is paired with its best match, unless it is `placed` elsewhere.
    """
    groups = _large_groups(matches)
    in_large = set(groups)
    groups |= {row: [row] for pair in matches for row in pair if row not in in_large}
    by_closeness = sorted(matches, key=lambda pair: (matches[pair].rank, pair))
    for first, second in by_closeness:
        ours, theirs = groups[first], groups[second]
        if ours is theirs or in_large & {first, second}:
            continue
        if all(_ordered(*pair) in matches for pair in product(ours, theirs)):
            ours[:] = sorted(ours + theirs)
            groups.update(dict.fromkeys(theirs, ours))
    whole = {id(groups[a]): groups[a] for a, b in by_closeness if groups[a] is groups[b]}
    alone, leftovers = {row for row in groups if len(groups[row]) == 1 and row not in placed}, []
    for pair in by_closeness:
        if alone.intersection(pair):
            leftovers.append(list(pair))
            alone.difference_update(pair)
    return [*whole.values(), *leftovers]


def _large_groups(matches: dict[Pair, Match]) -> dict[int, list[int]]:
    """Map rows to groups too large for all-pairs checks. Each starts with its reference item."""
    partners = defaultdict(set)
    for (first, second), match in matches.items():
        if match.is_congruent:
            partners[first].add(second)
            partners[second].add(first)
    groups: dict[int, list[int]] = {}
    for hub in sorted(partners, key=lambda row: (-len(partners[row]), row)):
        free = [row for row in partners[hub] if row not in groups]
        if len(free) >= ALL_PAIRS and hub not in groups:
            group = [hub, *sorted(free)]
            groups.update(dict.fromkeys(group, group))
    return groups


def decide(study: Study, group: Group, relation: Relation, row: int | None = None) -> Study:
    """Return the study with a judgement on the whole group, or on one `row` against the rest."""
    ids, pairs = study.collection.ids, [pair for pair in group.pairs if row in (None, *pair)]
    return study.judging(*(Judgement(ids[a], ids[b], relation, SOURCE) for a, b in pairs))


def counted_once(study: Study, groups: Iterable[Sequence[int]]) -> Study:
    """Return the study filtered to the first item of each group that passes its filter."""
    collection = study.collection
    mask = np.ones(len(collection), bool) if collection.mask is None else collection.mask.copy()
    for rows in groups:
        mask[[row for row in rows if mask[row]][1:]] = False
    return study if mask.all() else replace(study, collection=replace(collection, mask=mask))


def once(study: Study, progress: Progress = SILENT) -> Study:
    groups = duplicate_groups(study.whole(), progress).standing
    return counted_once(study, (each.rows for each in groups))

"""Groups of duplicates, the user's decisions on them, and counting each group once."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, product
from typing import Literal

import numpy as np

from ..media.copies import Match
from ..model.collection import Collection
from ..model.judgements import WHOLE_GROUP, Judgement, Relation, chained, decided_sets, lapsed
from ..model.study import Study
from ..progress import SILENT, Progress
from .finding import (
    ALL_PAIRS,
    Duplicates,
    Pair,
    copy_check,
    find_duplicates,
    pairs_between,
    pairs_within,
)

Decision = Literal["open", "confirmed", "rejected"]
SOURCE = "duplicates"
_DECLARED = Match("revised", deviation=float("nan"), shared=0.0)
_IDENTICAL = Match("same")


@dataclass(frozen=True)
class Group:
    """Items that all match each other, or are all congruent with the first.

    Each of the `members` lists the rows of exact copies, which count as one item; those with such
    copies come first. `matches` compares each later member with the first.
    """

    members: tuple[tuple[int, ...], ...]
    matches: tuple[Match, ...]
    decision: Decision

    @property
    def rows(self) -> tuple[int, ...]:
        return tuple(row for rows in self.members for row in rows)


@dataclass(frozen=True, eq=False)
class Grouping:
    """The `matches` that the user has not rejected, and all `groups`, the closest copies first.

    Each set of rows in `same` counts as one item: they are the same, or were confirmed.
    """

    matches: dict[Pair, Match]
    groups: list[Group]
    same: list[tuple[int, ...]]
    notes: list[str]

    @property
    def standing(self) -> list[Group]:
        return [group for group in self.groups if group.decision != "rejected"]

    @property
    def copies(self) -> int:
        """The number of items that counting once leaves out."""
        return len({row for rows in self.same for row in rows[1:]})


class _Decisions:
    """What the user has said of pairs of rows."""

    def __init__(self, study: Study) -> None:
        collection, said = study.collection, study.judgements
        distinct = (each for each in said if each.relation == "distinct")
        self.distinct = {
            _ordered(collection.row(j.first), collection.row(j.second)) for j in distinct
        }
        self.copies = [
            sorted(collection.rows(each).tolist()) for each in decided_sets(said, "copy")
        ]
        rejected = [collection.rows(each).tolist() for each in decided_sets(said, "distinct")]
        self._confirmed = {row: rows[0] for rows in self.copies for row in rows}
        self._rejected = {row: rows[0] for rows in rejected for row in rows}

    def rejected_together(self, a: int, b: int) -> bool:
        return self._rejected.get(a, -1) == self._rejected.get(b, -2)

    def are_distinct(self, a: int, b: int) -> bool:
        return _ordered(a, b) in self.distinct or self.rejected_together(a, b)

    def are_copies(self, a: int, b: int) -> bool:
        together = self._confirmed.get(a, -1) == self._confirmed.get(b, -2)
        return together and not self.are_distinct(a, b)


def duplicate_groups(study: Study, progress: Progress = SILENT) -> Grouping:
    return grouped(study, find_duplicates(study, progress))


def grouped(study: Study, found: Duplicates) -> Grouping:
    """Return the groups among the items that pass the filter, as the user has decided them."""
    said, check = _Decisions(study), copy_check(study.collection)
    units, known = _between_units(study.collection, found, said)
    matches = {pair: match for pair, match in known.items() if not said.are_distinct(*pair)}
    one_item = check.one_item if check else ("same",)

    def between(first: int, second: int) -> Match:
        return known[first, second] if first < second else known[second, first].reversed()

    def group(heads: list[int], rejected: bool = False) -> Group:
        order = sorted(heads, key=lambda head: len(units[head]) == 1)
        if all(_ordered(order[0], head) in known for head in order[1:]):
            heads = order
        rows = [row for head in heads for row in units[head]]
        confirmed = all(said.are_copies(rows[0], row) for row in rows[1:])
        return Group(
            members=tuple(tuple(units[head]) for head in heads),
            matches=tuple(between(heads[0], head) for head in heads[1:]),
            decision="rejected" if rejected else "confirmed" if confirmed else "open",
        )

    def is_one(first: int, second: int) -> bool:
        match = matches.get(_ordered(first, second))
        return said.are_copies(first, second) or bool(match and match.relation in one_item)

    cliques = _cliques(matches)
    placed = {head for heads in cliques for head in heads}
    cliques += [[head] for head, rows in units.items() if len(rows) > 1 and head not in placed]
    same = [
        tuple(sorted(row for head in part for row in units[head]))
        for heads in cliques
        for part in _partition(heads, is_one)
    ]
    placed = {head for heads in cliques for head in heads}
    rejected = _cliques({pair: known[pair] for pair in known.keys() - matches}, placed)
    groups = [*map(group, cliques), *(group(heads, True) for heads in rejected)]
    # The order ignores decisions, so that making one does not move a group in the list.
    groups.sort(key=lambda each: (_closeness(each), min(each.rows)))
    return Grouping(
        _all_pairs(matches, units), groups, [rows for rows in same if len(rows) > 1], found.notes
    )


def _closeness(group: Group) -> tuple[int, float]:
    has_exact_copies = len(group.rows) > len(group.members)
    return (-1, 0) if has_exact_copies else min(match.rank for match in group.matches)


def _ordered(first: int, second: int) -> Pair:
    return min(first, second), max(first, second)


def _partition(rows: Iterable[int], belongs: Callable[[int, int], bool]) -> list[list[int]]:
    """Return parts in which every row belongs with the first. Only the first few parts grow."""
    parts: list[list[int]] = []
    for row in rows:
        if home := next((part for part in parts[:ALL_PAIRS] if belongs(part[0], row)), None):
            home.append(row)
        else:
            parts.append([row])
    return parts


def _between_units(
    collection: Collection, found: Duplicates, said: _Decisions
) -> tuple[dict[int, list[int]], dict[Pair, Match]]:
    """Return the exact copies that are not held apart, by their first row, and their matches."""
    twins = {row: first for first, rows in found.twins.items() for row in rows}
    named = {row for rows in (*found.matches, *said.copies) for row in rows}
    units: dict[int, list[int]] = {}
    heads: dict[int, list[int]] = {}
    known: dict[Pair, Match] = {}
    for first in sorted({*found.twins, *(twins.get(row, row) for row in named)}):
        kept = collection.kept(np.array(found.twins.get(first, [first]))).tolist()
        parts = _partition(kept, lambda a, b: not said.are_distinct(a, b))
        units |= {part[0]: part for part in parts}
        heads[first] = [part[0] for part in parts]
        known |= dict.fromkeys(pairs_within(heads[first]), _IDENTICAL)
    head_of = {row: head for head, rows in units.items() for row in rows}
    said.distinct |= {_ordered(head_of.get(a, a), head_of.get(b, b)) for a, b in said.distinct}
    for (first, second), match in _with_new_hubs(found.matches, heads, said).items():
        known |= _directed(pairs_between(heads[first], heads[second]), match)
    for rows in said.copies:
        declared = pairs_within(sorted({head_of[row] for row in rows if row in head_of}))
        known |= {pair: _DECLARED for pair in declared if pair not in known}
    return units, known


def _directed(pairs: Iterable[Pair], match: Match) -> dict[Pair, Match]:
    return {_ordered(a, b): match if a < b else match.reversed() for a, b in pairs}


def _with_new_hubs(
    matches: dict[Pair, Match], heads: dict[int, list[int]], said: _Decisions
) -> dict[Pair, Match]:
    """A large group was compared only with its first item. If that is out, another takes over."""
    matches = dict(matches)
    for hub, *rest in {rows[0]: rows for rows in _large_groups(matches).values()}.values():
        from_hub = {
            row: matches[hub, row] if hub < row else matches[row, hub].reversed() for row in rest
        }
        rest = [row for row in rest if heads[row]]
        while len(rest) > 1 and not said.rejected_together(hub, rest[0]):
            if heads[hub] and not all(said.are_distinct(heads[hub][0], heads[r][0]) for r in rest):
                break
            hub = rest.pop(0)
            for row in rest:
                if _ordered(hub, row) not in matches:
                    matches |= _directed([(hub, row)], from_hub[hub].reversed().then(from_hub[row]))
    return matches


def _all_pairs(matches: dict[Pair, Match], units: dict[int, list[int]]) -> dict[Pair, Match]:
    pairs = {pair: _IDENTICAL for rows in units.values() for pair in pairs_within(rows)}
    for (first, second), match in matches.items():
        pairs |= _directed(pairs_between(units[first], units[second]), match)
    return pairs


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


def decide(study: Study, group: Group, relation: Relation, member: int | None = None) -> Study:
    """Return the study with a decision on the whole group, or with that `member` taken out."""
    ids = study.collection.ids
    names = [ids[row] for row in group.rows]
    if member is not None:
        out = [ids[row] for row in group.members[member]]
        rest = [
            ids[row] for place, rows in enumerate(group.members) if place != member for row in rows
        ]
        # Exact copies share a decision, so each item need only be set against one of the others.
        pairs = [*product(out[:1], rest), *product(out[1:], rest[:1])]
        new = [Judgement(*pair, relation, SOURCE) for pair in pairs]
        others = [each for each in study.judgements if each.relation != "copy"]
        copies = [each for each in study.judgements if each.relation == "copy"]
        earlier = (*others, *lapsed(copies, set(out)))
    else:
        inside = set(names)
        earlier = tuple(
            j for j in study.judgements if not (j.is_on_copies and {j.first, j.second} <= inside)
        )
        new = chained(names, relation, WHOLE_GROUP)
        if len(names) <= ALL_PAIRS:
            new = [Judgement(*pair, relation, SOURCE) for pair in combinations(names, 2)]
    return replace(study, judgements=earlier).judging(*new)


def counted_once(study: Study, groups: Iterable[Sequence[int]]) -> Study:
    """Return the study filtered to the first item of each group that passes its filter."""
    collection = study.collection
    mask = np.ones(len(collection), bool) if collection.mask is None else collection.mask.copy()
    stand_ins = dict(collection.stand_ins)
    for rows in groups:
        first, *others = [row for row in rows if mask[row]] or [0]
        mask[others] = False
        stand_ins |= dict.fromkeys(others, first)
    if mask.all():
        return study
    return replace(study, collection=replace(collection, mask=mask, stand_ins=stand_ins))


def once(study: Study, progress: Progress = SILENT) -> Study:
    return counted_once(study, duplicate_groups(study, progress).same)

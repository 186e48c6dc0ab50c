"""Duplicates as sentences, as a table, and as records for the API and JSON."""

from math import isnan
from typing import NamedTuple

from ...duplicates.grouping import Grouping
from ...media.copies import DuplicateRelation, Match
from ...media.mesh.size import UNIT_SLIPS
from ...model.collection import Collection
from ...tables.writing import Table, format_number
from ...wording import counted

_SLIP_TOLERANCE = 2e-3  # relative: wider allows for rounding, but blames units for more scalings


class DuplicatePair(NamedTuple):
    """Two items that duplicate each other.

    `a` and `b` are their ids, and `relation` is "same", "scaled", "mirrored" or "revised". `b` is
    `scale` times the size of `a`, and the share `shared` of them coincides. `deviation` is how far
    they differ: a length in `unit` for meshes, otherwise a share, and None if only the user matched
    them. `note` mentions a turn, a mirrored revision or a likely mix-up of units, and `where` says
    where a revision differs.
    """

    a: str
    b: str
    relation: DuplicateRelation
    scale: float
    deviation: float | None
    shared: float
    unit: str | None
    note: str
    where: str


class DuplicateList(NamedTuple):
    """A study's duplicates: matching `pairs`, `groups` of ids, and `notes` on unreadable items."""

    pairs: list[DuplicatePair]
    groups: list[list[str]]
    notes: list[str]


def unit_slip(scale: float) -> str:
    """Return the units whose mix-up would explain `scale`, or ""."""
    errors = {units: abs(max(scale, 1 / scale) / slip - 1) for slip, units in UNIT_SLIPS.items()}
    return next((units for units, error in errors.items() if error < _SLIP_TOLERANCE), "")


def _is_also_mirrored(match: Match) -> bool:
    return match.is_mirrored and not match.is_congruent


def _turn(match: Match) -> str:
    return f"turned {match.turned}°" if match.turned else ""


def pair_of(first: str, second: str, match: Match) -> DuplicatePair:
    deviation = None if isnan(match.deviation) else match.deviation
    notes = ["mirrored" if _is_also_mirrored(match) else "", _turn(match), unit_slip(match.scale)]
    facts = match.relation, match.scale, deviation, round(match.shared, 3), match.unit or None
    return DuplicatePair(first, second, *facts, "; ".join(filter(None, notes)), match.where[0])


def duplicate_list(collection: Collection, found: Grouping) -> DuplicateList:
    ids = collection.ids
    pairs = [pair_of(ids[a], ids[b], match) for (a, b), match in sorted(found.matches.items())]
    groups = [[ids[row] for row in group.rows] for group in found.standing]
    return DuplicateList(pairs, groups, found.notes)


def short_words(match: Match) -> str:
    words: str = "mirrored and revised" if _is_also_mirrored(match) else match.relation
    if match.turned:
        words += f", {_turn(match)}"
    if match.scale == 1:
        return words
    factor = (
        f"×{format_number(match.scale, 4)}"
        if match.scale > 1
        else f"÷{format_number(1 / match.scale, 4)}"
    )
    return f"{words} {factor}"


def match_words(match: Match) -> str:
    if isnan(match.deviation):
        return "a copy by your decision"
    words = short_words(match)
    if slip := unit_slip(match.scale):
        words += f", as between {slip}"
    if match.is_congruent:
        return words
    words += f", {min(match.shared, 0.99):.0%} in common"
    if match.where[0]:
        return f"{words}; they differ {match.where[0]}"
    if match.unit is not None:
        words += f", up to {format_number(match.deviation, 2)} {match.unit or 'units'} apart"
    return words


def held_words(collection: Collection, matches: dict[int, Match]) -> str:
    """Return a sentence on whether an outside item is in the collection, given its `matches`."""
    if not matches:
        return "The collection has no copy of this."
    row, match = next(iter(matches.items()))
    start = "Already in the collection as" if match.is_congruent else "A revision of"
    words = match_words(match).removeprefix("revised, ")
    more = f" {counted(len(matches) - 1, 'more item')} matched." if len(matches) > 1 else ""
    return f"{start} {collection.ids[row]} ({words}).{more}"


def summary(found: Grouping) -> str:
    groups = found.standing
    if not groups:
        return "No duplicates were found." if not found.groups else "Every group was rejected."
    items = len({row for group in groups for row in group.rows})
    confirmed = sum(group.decision == "confirmed" for group in groups)
    words = f"{items:,} items lie in {counted(len(groups), 'group')} of duplicates"
    words += f", {confirmed:,} confirmed." if confirmed else "."
    return f"{words} Counting once leaves out {counted(found.copies, 'copy')}."


def groups_table(collection: Collection, found: Grouping) -> Table:
    """Return a table with a row per item. An exact copy is set against the item that it repeats,
    and any other against the first of its group."""
    rows: list[list[str | int | float | None]] = []
    for number, group in enumerate(found.standing, 1):
        first = collection.ids[group.rows[0]]
        rows.append([number, first, "first", None, None, "", None, "", group.decision, "", ""])
        for (own, *twins), match in zip(group.members, (None, *group.matches)):
            name = collection.ids[own]
            pairs = [pair_of(first, name, match)] if match else []
            pairs += [
                pair_of(name, collection.ids[row], Match("same"))._replace(note="identical")
                for row in twins
            ]
            for pair in pairs:
                facts = pair.relation, pair.scale, pair.deviation, pair.unit or "", pair.shared
                rows.append([number, pair.b, *facts, pair.note, group.decision, pair.a, pair.where])
    headers = ["Group", "Item", "Relation", "Scale", "Deviation", "Unit", "Shared", "Note"]
    return Table("Duplicates", [*headers, "Decision", "Against", "They differ"], rows)

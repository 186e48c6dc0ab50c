"""Which changes of an item each space ignores. Nothing here reads a label."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import NamedTuple

import numpy as np

from ..arrays import BoolArray, FloatArray, IntArray
from ..errors import ShapescopeError
from ..evaluation.intervals import half_interval
from ..media.change import Change
from ..media.extractor import Extractor
from ..model.contents import item_content
from ..model.queries.query import Query
from ..model.queries.query_set import QuerySet
from ..model.space import Space
from ..model.study import Study
from ..parallel import spread
from ..progress import SILENT, Progress
from ..search.encoding import vectors_key
from ..search.engine import NO_RESULT, Batch, search
from ..search.queries.changed import change_named, changed_query
from ..search.queries.item import ItemQuery
from ..search.queries.text import TextQuery
from ..search.queries.vector import VectorQuery
from ..search.questions import search_set
from ..wording import Note, counted, listed
from .changed_items import ALTERED, Described, Plan, Trial, describe, medium_to_change, plan_for

ITEMS = 60  # a share then has an error of up to 13 points; more take longer than a build
IGNORED, DEPENDS = 0.9, 0.5  # shares found first, from and up to which a sentence says so
FEWEST_ITEMS = 10  # among fewer, one slip decides a sentence, and luck finds the original
_UNTRIED = -2
# A copy may lie within this share of the usual distance to so many neighbours. More checks more.
_CLOSE, _NEIGHBOURS = 0.5, 10


class Failure(NamedTuple):
    """The changed item `row` found the item `first` instead, or nothing if that is None."""

    row: int
    first: int | None


@dataclass(frozen=True, eq=False)
class Robustness:
    """How often each space finds the original of a changed item first, or a copy of it.

    By a space's name, `firsts` (items, trials) has the row that each changed item of the `plan`
    found, and `hits` is 1 where that is right and NaN where it was not tried. `notes` say what
    was left out. The `idle` changes leave most of these items as they are.
    """

    plan: Plan
    firsts: Mapping[str, IntArray]
    hits: Mapping[str, FloatArray]
    notes: list[str]
    idle: frozenset[Change]

    @property
    def changes(self) -> list[Change]:
        return list(dict.fromkeys(trial.change for trial in self.plan.trials))

    @property
    def is_too_small(self) -> bool:
        """Whether so few different items were tried that any space might find them all."""
        files = {row: self.plan.collection.file(row) for row in self.plan.rows.tolist()}
        return len({file.digest if file else row for row, file in files.items()}) < FEWEST_ITEMS

    def _column(self, change: Change, strength: float) -> int:
        return self.plan.trials.index(Trial(change, strength)) if strength else 0

    def share(self, space: str, change: Change, strength: float | None = None) -> float:
        """The share that is found first, by default at the change's usual strength."""
        column = self._column(change, change.usual if strength is None else strength)
        hits = self.hits[space][:, column]
        return float(np.nanmean(hits)) if np.isfinite(hits).any() else np.nan

    def found(self, space: str) -> dict[str, float]:
        """The share that is found first, by the name of each change."""
        return {change.name: self.share(space, change) for change in self.changes}

    def curve(self, space: str, change: Change) -> dict[float, float]:
        """The share that is found first by strength, from the unchanged item on."""
        return {each: self.share(space, change, each) for each in (0, *change.strengths)}

    def ranked(self, expected: Iterable[str] = ()) -> dict[str, float]:
        """Each space's mean share over the `expected` changes, or over all, from the best down."""
        changes = [change_named(self.plan.medium, name) for name in expected] or self.changes
        shares = {name: [self.share(name, each) for each in changes] for name in self.hits}
        means = {name: float(np.nan_to_num(each).mean()) for name, each in shares.items()}
        return dict(sorted(means.items(), key=lambda entry: -entry[1]))

    def contenders(self, names: Sequence[str], expected: Iterable[str] = ()) -> list[str]:
        """Those of `names`, best first, that trail the best by no more than chance may explain."""
        expected = list(expected)
        changes = [change_named(self.plan.medium, name) for name in expected] or self.changes
        columns = [self._column(change, change.usual) for change in changes]
        order = [name for name in self.ranked(expected) if name in names]
        scores = [np.nan_to_num(self.hits[name][:, columns]).mean(axis=1) for name in order]
        leads = (scores[0] - each for each in scores)
        return [name for name, lead in zip(order, leads) if lead.mean() <= half_interval(lead)]

    def failures(self, space: str, change: Change, strength: float | None = None) -> list[Failure]:
        column = self._column(change, change.usual if strength is None else strength)
        places = np.flatnonzero(self.hits[space][:, column] == 0)
        pairs = zip(self.plan.rows[places].tolist(), self.firsts[space][places, column].tolist())
        return [Failure(row, None if first == NO_RESULT else first) for row, first in pairs]

    def query(self, row: int, change: Change, strength: float) -> Query:
        """The changed item itself. This reads its file."""
        collection = self.plan.collection
        return changed_query(collection, ItemQuery(collection.ids[row]), change, strength)

    def sentence(self, space: str) -> str:
        """What the space ignores, and what it depends on."""
        if self.is_too_small:
            return "Too few items to tell."
        if (plain := self.share(space, self.changes[0], 0)) <= DEPENDS:
            return f"Finds only {plain:.0%} of the unchanged items."
        felt = [change for change in self.changes if change not in self.idle]
        if not felt:
            return "These changes leave most of the items as they are."
        shares = {change: self.share(space, change) for change in felt}
        ignored = [change.noun for change, share in shares.items() if share >= IGNORED]
        needed = [change.trait for change, share in shares.items() if share <= DEPENDS]
        if needed and len(ignored) > 3 and len(needed) + len(ignored) == len(self.changes):
            return f"Depends on {_joined(needed)}; ignores the rest."
        clauses = []
        if ignored:
            is_all = len(ignored) == len(self.changes) > 1
            clauses.append(f"ignores {'all these changes' if is_all else _joined(ignored)}")
        if needed:
            clauses.append(f"depends on {_joined(needed)}")
        return ("; ".join(clauses) or "notices each change a little").capitalize() + "."


def _joined(words: Sequence[str]) -> str:
    return f"{', '.join(words[:-1])} and {words[-1]}" if len(words) > 1 else words[0]


def robustness(
    study: Study,
    names: Iterable[str] | None = None,
    *,
    items: int = ITEMS,
    changes: Iterable[str] = (),
    progress: Progress = SILENT,
) -> Robustness:
    """Change some items, search by them, and return how often each space finds the original.

    `names` chooses the spaces and `changes` the kinds of change; by default all are tried. `items`
    is the number of items to change. No label is read. An imported space takes part if a query set
    holds its vectors of the changed items.
    """
    medium, spaces = medium_to_change(study.collection), study.chosen(names)
    wanted = dict.fromkeys(change_named(medium, name) for name in changes)
    plan, notes = plan_for(study, items, list(wanted)), list[str]()
    extractors = _extractors(study, spaces, notes, progress.part(0, 0.02, "Loading the models"))
    described = describe(study, plan, extractors, progress.part(0.02, 0.85, "Changing items"))
    if faults := described.faults:
        notes.append(f"Not tried in full: {listed(faults)}. {next(iter(faults.values()))}")
    vectors = described.vectors | _imported_vectors(study, plan)
    firsts = {}
    for space, part in progress.part(0.85, 0.95, "Searching").split(spaces):
        found = _first_results(study, space, plan, vectors, described, part)
        if (found != _UNTRIED).any():
            firsts[space.name] = found
    imported = [s.name for s in spaces if s.name not in firsts and not study.describes_files(s)]
    if imported:
        text = (
            f"Left out, as imported spaces cannot describe a changed item: {listed(imported)}. "
            "Export the changed items, and add their vectors as a query set."
        )
        notes.append(Note(text, "changed_items"))
    if not firsts:
        raise ShapescopeError(" ".join(notes), option="changed_items" if imported else "")
    right = _originals_and_copies(study, plan, firsts, progress.part(0.95, 1, "Checking copies"))
    hits = {}
    for name, found in firsts.items():
        is_right = [np.isin(own, [*right[place]]) for place, own in enumerate(found)]
        hits[name] = np.where(found == _UNTRIED, np.nan, is_right)
    if copied := sum(len(each) > 1 for each in right):
        notes.append(f"A copy counts as the original, for {counted(copied, 'item')}.")
    is_idle = (described.vectors[ALTERED][..., 0] == 0).mean(axis=0) > 0.5
    usual = (trial for trial, idle in zip(plan.trials, is_idle) if idle)
    idle = [trial.change for trial in usual if trial.strength == trial.change.usual]
    if idle:
        titles = listed(change.title for change in idle)
        notes.append(f"Most of these items stay as they are, which tests nothing, under: {titles}.")
    return Robustness(plan, firsts, hits, notes, frozenset(idle))


def _extractors(
    study: Study, spaces: Sequence[Space], notes: list[str], progress: Progress
) -> list[Extractor]:
    """Those behind the spaces. A fusion may use any of the study's for a question."""
    medium, found = study.collection.medium, []
    origins = dict.fromkeys(origin for space in spaces for origin in study.origins(space))
    if study.collection.takes_texts and any(space.fusion for space in spaces):
        origins |= dict.fromkeys(study.originals)
    for space in progress.over([each for each in origins if not each.index]):
        if not (medium and space.extracted):
            continue
        try:
            if space.extracted.needs_download(medium):
                raise ShapescopeError("Its model is not on this computer; build the study again.")
            found.append(progress.wait_for(space.extracted.find, medium))
        except ShapescopeError as error:
            notes.append(Note(f"'{space.name}' is left out. {error}", error.option))
    return found


def _imported_vectors(study: Study, plan: Plan) -> dict[str, FloatArray]:
    """The vectors that query sets hold of the exported items, by their space's name."""
    cells = {
        plan.query_id(row, trial): (place, number)
        for place, row in enumerate(plan.rows.tolist())
        for number, trial in enumerate(plan.trials)
    }
    found: dict[str, FloatArray] = {}
    for asked in study.query_sets:
        own = [cells.get(PurePosixPath(name.replace("\\", "/")).stem) for name in asked.ids]
        for name in (name for name in asked.vectors if name in study.names and any(own)):
            shape = len(plan.rows), len(plan.trials), asked.vectors[name].shape[1]
            matrix = found.setdefault(name, np.full(shape, np.nan, np.float32))
            for cell, vector in zip(own, asked.vectors[name]):
                if cell:
                    matrix[cell] = vector
    return found


def _first_results(
    study: Study,
    space: Space,
    plan: Plan,
    vectors: Mapping[str, FloatArray],
    described: Described,
    progress: Progress,
) -> IntArray:
    """Each changed item's first result. One that a needed extractor failed on is not tried."""
    origins = study.originals if space.fusion else study.origins(space)
    held = {key: vectors[key] for key in map(vectors_key, origins) if key in vectors}
    tried: BoolArray = np.zeros((len(plan.rows), len(plan.trials)), bool)
    tried[space.places(plan.rows) >= 0] = bool(held) or any(each.index for each in origins)
    for matrix in held.values():
        tried &= np.isfinite(matrix[..., 0])
    if described.texts:
        tried &= np.reshape(
            [cell in described.texts for cell in np.ndindex(tried.shape)], tried.shape
        )
    firsts = np.full(tried.shape, _UNTRIED)
    if not tried.any():
        return firsts
    cells = [(place, trial) for place, trial in np.argwhere(tried).tolist()]
    queries: dict[str, Query] = {
        str(cell): TextQuery(described.texts[cell]) if described.texts else VectorQuery((), "")
        for cell in cells
    }
    asked = QuerySet("", queries, vectors={key: matrix[tried] for key, matrix in held.items()})
    with suppress(ShapescopeError):  # a member of a fusion is left out, which a note has said
        firsts[tried] = search_set(study, space, asked, 1, progress).rows[:, 0]
    return firsts


def _originals_and_copies(
    study: Study, plan: Plan, firsts: Mapping[str, IntArray], progress: Progress
) -> list[set[int]]:
    """For each item, itself and those of its first results that are the same, scaled or mirrored.

    Only an item that most spaces have among its nearest is checked, as that is slow.
    """
    collection, check = study.collection, plan.medium.copies
    verdicts = {frozenset((j.first, j.second)): j.relation for j in study.judgements}
    nearest = _nearest_in_most(study, study.chosen(firsts), plan.rows)

    def with_copies(place: int) -> set[int]:
        row = int(plan.rows[place])
        by_space = [
            set(each[place].tolist()) - {row, NO_RESULT, _UNTRIED} for each in firsts.values()
        ]
        own, signature = {row}, None
        for other in set().union(*by_space):
            files = collection.file(row), collection.file(other)
            verdict = verdicts.get(frozenset((collection.ids[row], collection.ids[other])))
            if verdict == "copy" or (files[0] and files[1] and files[0].digest == files[1].digest):
                own.add(other)
            elif verdict != "distinct" and other in nearest[place]:
                with suppress(ShapescopeError, OSError):
                    signature = signature or check.signature(item_content(collection, row))
                    match = check.match(
                        signature, check.signature(item_content(collection, other)), False
                    )
                    if match and match.is_congruent:
                        own.add(other)
        return own

    return spread(with_copies, range(len(plan.rows)), progress)


def _nearest_in_most(study: Study, spaces: Sequence[Space], rows: IntArray) -> list[set[int]]:
    """For each of `rows`, the items that lie far nearer than usual in over half of the spaces."""
    votes = [Counter[int]() for _ in rows]
    for space in spaces:
        places = np.flatnonzero(space.places(rows) >= 0)
        found = search(space, Batch(rows[places]), _NEIGHBOURS, study.collection.mask)
        for number, place in enumerate(places):
            near, distances = found.of(number)
            is_close = distances <= _CLOSE * np.median(found.distances[:, -1])
            votes[place].update(near[is_close].tolist())
    return [{row for row, count in own.items() if 2 * count > len(spaces)} for own in votes]

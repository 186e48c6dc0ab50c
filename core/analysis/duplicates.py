"""Finding duplicates: descriptors propose pairs, and the medium's own check confirms each."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from itertools import combinations, product

import numpy as np

from ..arrays import FloatArray, IntArray, sample_rows
from ..errors import ItemError, ShapescopeError
from ..media.copies import CopyCheck, Match, Sketch
from ..media.registry import TEXT
from ..memo import Memo, rows_key
from ..model.collection import Collection
from ..model.queries import Query
from ..model.space import Space
from ..model.study import Study
from ..parallel import spread
from ..progress import SILENT, Progress
from ..search.queries import outside_content, outside_medium
from ..search.results import retrieve
from ..wording import counted
from .candidates import Proposals, proposers

Pair = tuple[int, int]
ALL_PAIRS = 12  # in a larger group, each copy is compared only with the first
_SKETCH_BYTES = 256 * 2**20
_ROUNDS = 4
_CHUNK = 24  # pairs per worker task
_EQUAL_VECTORS = 1e-3  # in standard deviations: higher forgives more rounding, but joins non-copies


@dataclass(frozen=True, eq=False)
class Duplicates:
    """`matches` has an entry for each pair of duplicate rows, with the lower row first."""

    matches: dict[Pair, Match]
    notes: list[str]


_found: Memo[Duplicates] = Memo(4)


def _copy_check(collection: Collection) -> CopyCheck | None:
    """Return the medium's duplicate check, or None if the items are only vectors."""
    medium = TEXT if collection.shows_texts else collection.medium
    return medium.copies if medium else None


def find_duplicates(study: Study, progress: Progress = SILENT) -> Duplicates:
    """Return the duplicates among the items that pass the filter, without reading any label."""
    collection = study.collection
    rows = collection.kept(np.arange(len(collection)))
    contents = tuple(_content_key(collection, row) for row in rows.tolist())
    check = _copy_check(collection)
    spaces = tuple(space.key for space in (proposers(study, check) if check else study.originals))
    stamps: tuple[Hashable, ...] = ()
    if collection.folder and collection.medium:
        stamps = tuple(collection.medium.stamp(collection.folder / f) for f in collection.files)
    return _found.get(
        (rows_key(rows), contents, stamps, spaces),
        lambda: _Search(study, dict(zip(rows.tolist(), contents))).run(progress),
    )


def _content_key(collection: Collection, row: int) -> Hashable:
    """Return a key that exact copies share. It has the size, which depends on a mesh's unit."""
    if file := collection.file(row):
        return file.digest, file.size
    texts = None if collection.medium else collection.content_column
    return (texts and texts.values[row]) or row


def without_known_copies(study: Study, rows: IntArray) -> IntArray:
    """Return `rows` without repeats of an earlier file and copies that the user confirmed."""
    collection = study.collection
    if collection.files:
        firsts = {_content_key(collection, row): row for row in rows[::-1].tolist()}
        rows = np.sort([*firsts.values()])
    copies = (each for each in study.judgements if each.relation == "copy")
    pairs = np.array([[collection.row(j.first), collection.row(j.second)] for j in copies], int)
    pairs = pairs.reshape(-1, 2)
    return np.setdiff1d(rows, pairs[np.isin(pairs, rows).all(axis=1)].max(axis=1))


def _connected_groups(pairs: list[Pair]) -> list[list[int]]:
    """Return the sorted rows of each connected component of the graph of `pairs`."""
    from scipy.cluster.hierarchy import DisjointSet

    groups = DisjointSet(row for pair in pairs for row in pair)
    for pair in pairs:
        groups.merge(*pair)
    return [sorted(rows) for rows in groups.subsets()]


def _pairs_within(rows: list[int]) -> Iterable[Pair]:
    return combinations(rows, 2) if len(rows) <= ALL_PAIRS else product(rows[:1], rows[1:])


def _pairs_between(ours: list[int], theirs: list[int]) -> Iterable[Pair]:
    ours, theirs = (rows if len(rows) <= ALL_PAIRS else rows[:1] for rows in (ours, theirs))
    return product(ours, theirs)


class _Search:
    def __init__(self, study: Study, contents: dict[int, Hashable]) -> None:
        self._study, self._check = study, _copy_check(study.collection)
        equal = defaultdict(list)
        for row, key in contents.items():
            equal[key].append(row)
        self._twins = {rows[0]: rows for rows in equal.values()}
        self._sketches: Memo[Sketch] = Memo(_SKETCH_BYTES, lambda sketch: sketch.nbytes)
        self._checked: dict[Pair, Match | None] = {}
        self._favoured: set[Pair] = set()
        self._unread: dict[int, str] = {}
        spaces = () if self._check else study.originals
        self._tolerances = {space: _EQUAL_VECTORS * _deviations(space) for space in spaces}

    def run(self, progress: Progress) -> Duplicates:
        """Search in rounds. Copies crowd out other neighbours, so each round drops those found."""
        counts, label = proposers(self._study, self._check), "Looking for duplicates"
        proposals = Proposals(self._study.collection, counts, progress.part(0, 0.03, label))
        leaders, start = np.array(sorted(self._twins), np.int64), 0.03
        related: list[int] = []
        for _ in range(_ROUNDS):
            end = start + (0.9 - start) * 0.7
            part = progress.part(start, end, label)
            self._confirm(proposals.among(leaders, related, part.part(0, 0.1)), part.part(0.1, 1))
            matches = {pair: match for pair, match in self._checked.items() if match}
            groups = _connected_groups([p for p, match in matches.items() if match.is_congruent])
            fewer = np.setdiff1d(leaders, [row for rows in groups for row in rows[1:]])
            known, related = related, sorted({row for pair in matches for row in pair})
            if len(fewer) == len(leaders) and known == related:
                break
            leaders, start = fewer, end
        self._confirm(self._implied_pairs(groups), progress.part(0.9, 1, label))
        return Duplicates(dict(sorted(self._with_twins().items())), self._notes())

    def _implied_pairs(self, groups: list[list[int]]) -> dict[Pair, bool]:
        """Return the pairs that should match by transitivity. Each still has to be checked."""
        home = {row: rows for rows in groups for row in rows}
        wanted = {pair: False for rows in groups for pair in _pairs_within(rows)}
        revised = {
            (home.get(a, [a])[0], home.get(b, [b])[0]): (a, b) in self._favoured
            for (a, b), match in self._checked.items()
            if match and not match.is_congruent
        }
        for (a, b), favoured in revised.items():
            for pair in _pairs_between(home.get(a, [a]), home.get(b, [b])) if a != b else ():
                wanted[min(pair), max(pair)] = favoured
        return wanted

    def _confirm(self, proposed: dict[Pair, bool], progress: Progress) -> None:
        newly = {pair for pair, favoured in proposed.items() if favoured} - self._favoured
        pairs = [
            p for p in proposed if p not in self._checked or (p in newly and not self._checked[p])
        ]
        self._favoured |= newly
        pairs = _by_neighbourhood(pairs)

        def step(chunk: list[Pair]) -> None:
            for pair in progress.quiet().over(chunk):
                self._checked[pair] = self._match(*pair)

        spread(step, [pairs[i : i + _CHUNK] for i in range(0, len(pairs), _CHUNK)], progress)
        self._checked = dict(sorted(self._checked.items()))

    def _match(self, first: int, second: int) -> Match | None:
        check, load = self._check, self._study.collection.load
        if not check:
            return self._match_vectors(first, second)

        def sketch(row: int) -> Sketch:
            return self._sketches.get(row, lambda: check.sketch(load(row)))

        sketches = []
        for row in (first, second):
            try:
                sketches.append(sketch(row))
            except ItemError as error:
                self._unread[row] = str(error)
                return None
        return check.match(sketches[0], sketches[1], (first, second) in self._favoured)

    def _match_vectors(self, first: int, second: int) -> Match | None:
        """Match rows that are equal up to rounding wherever both occur, unless all are zero."""
        nonzero = False
        for space, tolerance in self._tolerances.items():
            if ((places := space.places(np.array([first, second]))) >= 0).all():
                ours, theirs = space.vectors[places].astype(float)
                if (np.abs(ours - theirs) > tolerance).any():
                    return None
                nonzero |= bool(ours.any())
        return Match("same") if nonzero else None

    def _with_twins(self) -> dict[Pair, Match]:
        matches = {p: Match("same") for rows in self._twins.values() for p in _pairs_within(rows)}
        for (first, second), match in self._checked.items():
            if match:
                for a, b in _pairs_between(self._twins[first], self._twins[second]):
                    matches[min(a, b), max(a, b)] = match if a < b else match.reversed()
        return matches

    def _notes(self) -> list[str]:
        if not self._unread:
            return []
        items, cause = counted(len(self._unread), "item"), self._unread[min(self._unread)]
        return [f"{items} could not be read, so only exact copies of those were found. {cause}"]


def _deviations(space: Space) -> FloatArray:
    return space.vectors[sample_rows(len(space.rows), 1000)].std(axis=0, dtype=float)


def _by_neighbourhood(pairs: list[Pair]) -> list[Pair]:
    """Return `pairs` with each item's pairs close together, so that its sketch stays cached."""
    from scipy.sparse import coo_array, csgraph

    if not pairs:
        return pairs
    ends: IntArray = np.array(pairs)
    graph = coo_array((np.ones(len(ends)), ends.T), shape=(ends.max() + 1,) * 2).tocsr()
    places = np.argsort(csgraph.reverse_cuthill_mckee(graph))
    return [pairs[i] for i in np.argsort(places[ends].max(axis=1), kind="stable")]


def copies_of(study: Study, query: Query, progress: Progress = SILENT) -> dict[int, Match] | None:
    """Return the duplicates of an outside file or text, closest first; None for other queries."""
    collection, medium = study.collection, outside_medium(study.collection, query)
    if medium is None:
        return None
    check, rows = medium.copies, []
    for space, count in proposers(study, check).items():
        with suppress(ShapescopeError):  # the space cannot describe it
            rows += retrieve(study.whole(), space, query.example, count + 1).rows.tolist()
    asked, matches = check.sketch(outside_content(collection, query)), {}
    for row in progress.over(dict.fromkeys(rows)):
        with suppress(ItemError):
            if match := check.match(check.sketch(collection.load(row)), asked, False):
                matches[row] = match
    return dict(sorted(matches.items(), key=lambda entry: entry[1].rank))

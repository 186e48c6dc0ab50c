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
ALL_PAIRS = 12  # among more copies than this, each is set only against the first
_SKETCH_BYTES, _ROUNDS, _CHUNK = 256 * 2**20, 4, 24
_EQUAL_VECTORS = 1e-3  # of each component's spread


@dataclass(frozen=True, eq=False)
class Duplicates:
    """The `matches` of pairs of ascending rows."""

    matches: dict[Pair, Match]
    notes: list[str]


_found: Memo[Duplicates] = Memo(4)


def check_of(collection: Collection) -> CopyCheck | None:
    """None for items that are nothing but vectors."""
    medium = TEXT if collection.shows_texts else collection.medium
    return medium.copies if medium else None


def find_duplicates(study: Study, progress: Progress = SILENT) -> Duplicates:
    """Among the items that pass the filter. It reads neither labels nor judgements."""
    collection = study.collection
    rows = collection.kept(np.arange(len(collection)))
    contents = tuple(_content_key(collection, row) for row in rows.tolist())
    check = check_of(collection)
    spaces = tuple(space.key for space in (proposers(study, check) if check else study.originals))
    folder, medium = collection.folder, collection.medium
    stamps = (
        tuple(medium.stamp(folder / name) for name in collection.files) if folder and medium else ()
    )
    return _found.get(
        (rows_key(rows), contents, stamps, spaces),
        lambda: _Search(study, dict(zip(rows.tolist(), contents))).run(progress),
    )


def _content_key(collection: Collection, row: int) -> Hashable:
    """Equal for exact copies. A mesh's numbers mean another size in another unit."""
    if file := collection.file(row):
        return file.digest, file.size
    texts = None if collection.medium else collection.content_column
    return (texts and texts.values[row]) or row


def without_known_copies(study: Study, rows: IntArray) -> IntArray:
    """Less those that repeat an earlier file, or that the user has confirmed as copies."""
    collection = study.collection
    if collection.files:
        firsts = {_content_key(collection, row): row for row in rows[::-1].tolist()}
        rows = np.sort([*firsts.values()])
    copies = (each for each in study.judgements if each.relation == "copy")
    pairs = np.array([[collection.row(j.first), collection.row(j.second)] for j in copies], int)
    pairs = pairs.reshape(-1, 2)
    return np.setdiff1d(rows, pairs[np.isin(pairs, rows).all(axis=1)].max(axis=1))


def classes_of(pairs: Iterable[Pair]) -> dict[int, list[int]]:
    """The rows that the pairs join, ascending, by the first of them."""
    classes: dict[int, list[int]] = {}
    for first, second in pairs:
        ours, theirs = classes.setdefault(first, [first]), classes.setdefault(second, [second])
        if ours is not theirs:
            small, large = sorted((ours, theirs), key=len)
            large += small
            classes.update(dict.fromkeys(small, large))
    return {min(rows): sorted(rows) for rows in {id(c): c for c in classes.values()}.values()}


def _pairs_within(rows: list[int]) -> Iterable[Pair]:
    return combinations(rows, 2) if len(rows) <= ALL_PAIRS else product(rows[:1], rows[1:])


def _pairs_between(ours: list[int], theirs: list[int]) -> Iterable[Pair]:
    ours, theirs = (rows if len(rows) <= ALL_PAIRS else rows[:1] for rows in (ours, theirs))
    return product(ours, theirs)


class _Search:
    def __init__(self, study: Study, contents: dict[int, Hashable]) -> None:
        self._study, self._check = study, check_of(study.collection)
        equal = defaultdict(list)
        for row, key in contents.items():
            equal[key].append(row)
        self._twins = {rows[0]: rows for rows in equal.values()}
        self._sketches: Memo[Sketch] = Memo(_SKETCH_BYTES, lambda sketch: sketch.nbytes)
        self._checked: dict[Pair, Match | None] = {}
        self._favoured: set[Pair] = set()
        self._unread: dict[int, str] = {}
        self._slack = (
            {} if self._check else {s: _EQUAL_VECTORS * _spread(s) for s in study.originals}
        )

    def run(self, progress: Progress) -> Duplicates:
        """Copies would fill each other's lists of neighbours, so once they are known the first of
        each proposes again."""
        counts = proposers(self._study, self._check)
        proposals = Proposals(
            self._study.collection, counts, progress.part(0, 0.03, "Looking for duplicates")
        )
        leaders, start = np.array(sorted(self._twins), np.int64), 0.03
        classes: dict[int, list[int]] = {}
        related: list[int] = []
        for _ in range(_ROUNDS):
            end = start + (0.9 - start) * 0.7
            part = progress.part(start, end, "Looking for duplicates")
            self._confirm(proposals.among(leaders, related, part.part(0, 0.1)), part.part(0.1, 1))
            matches = {pair: match for pair, match in self._checked.items() if match}
            classes = classes_of(pair for pair, match in matches.items() if match.is_congruent)
            fewer = np.setdiff1d(leaders, [row for rows in classes.values() for row in rows[1:]])
            known, related = related, sorted({row for pair in matches for row in pair})
            if len(fewer) == len(leaders) and known == related:
                break
            leaders, start = fewer, end
        self._confirm(self._rest(classes), progress.part(0.9, 1, "Looking for duplicates"))
        return Duplicates(dict(sorted(self._with_twins().items())), self._notes())

    def _rest(self, classes: dict[int, list[int]]) -> dict[Pair, bool]:
        """What holds for one copy should hold for the others, but each pair is still checked."""
        home = {row: rows for rows in classes.values() for row in rows}
        wanted = {pair: False for rows in classes.values() for pair in _pairs_within(rows)}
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
        if not self._check:
            return self._match_vectors(first, second)
        try:
            sketches = self._sketch(first), self._sketch(second)
        except ItemError:
            return None
        return self._check.match(*sketches, (first, second) in self._favoured)

    def _sketch(self, row: int) -> Sketch:
        check, load = self._check, self._study.collection.load
        assert check
        try:
            return self._sketches.get(row, lambda: check.sketch(load(row)))
        except ItemError as error:
            self._unread[row] = str(error)
            raise

    def _match_vectors(self, first: int, second: int) -> Match | None:
        """Equal up to rounding in every space that has both. A row of zeros says nothing."""
        told = False
        for space, slack in self._slack.items():
            if ((places := space.places(np.array([first, second]))) >= 0).all():
                ours, theirs = space.vectors[places].astype(float)
                if (np.abs(ours - theirs) > slack).any():
                    return None
                told |= bool(ours.any())
        return Match("same") if told else None

    def _with_twins(self) -> dict[Pair, Match]:
        matches = {p: Match("same") for rows in self._twins.values() for p in _pairs_within(rows)}
        for (first, second), match in self._checked.items():
            for a, b in _pairs_between(self._twins[first], self._twins[second]) if match else ():
                assert match
                matches[min(a, b), max(a, b)] = match if a < b else match.reversed()
        return matches

    def _notes(self) -> list[str]:
        if not self._unread:
            return []
        items, cause = counted(len(self._unread), "item"), self._unread[min(self._unread)]
        return [f"{items} could not be read, so only exact copies of those were found. {cause}"]


def _spread(space: Space) -> FloatArray:
    """Each component's."""
    return space.vectors[sample_rows(len(space.rows), 1000)].std(axis=0, dtype=float)


def _by_neighbourhood(pairs: list[Pair]) -> list[Pair]:
    """In an order in which an item's pairs come close together, so that it is read only once."""
    from scipy.sparse import coo_array, csgraph

    if not pairs:
        return pairs
    ends: IntArray = np.array(pairs)
    graph = coo_array((np.ones(len(ends)), ends.T), shape=(ends.max() + 1,) * 2).tocsr()
    places = np.argsort(csgraph.reverse_cuthill_mckee(graph))
    return [pairs[i] for i in np.argsort(places[ends].max(axis=1), kind="stable")]


def copies_of(study: Study, query: Query, progress: Progress = SILENT) -> dict[int, Match] | None:
    """The items that an outside file or text copies, the closest first; None for other queries."""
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

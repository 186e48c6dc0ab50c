"""Finding duplicates: descriptors propose pairs, and the medium's own check confirms each."""

import hashlib
from collections import defaultdict
from collections.abc import Hashable, Iterable
from contextlib import suppress
from itertools import combinations, product

import numpy as np

from ..arrays import IntArray
from ..errors import ItemError
from ..media.copies import CopyCheck, Match
from ..media.registry import TEXT
from ..memo import Memo
from ..model.collection import Collection
from ..model.columns import PICTURES
from ..model.queries.query import Query
from ..model.study import Study
from ..progress import SILENT, Progress
from ..results import code_digest
from ..wording import counted
from ..workers import Workers
from .cache import Duplicates, Pair, keep_duplicates, read_duplicates
from .candidates import Proposals, near_outside, proposers
from .checking import PairChecker

ALL_PAIRS = 12  # in a larger group, each copy is compared only with the first
_ROUNDS = 4
_CHUNK = 24  # pairs per worker task
# Items with so many siblings, at most so many times as different as each other, share a template.
# Lower counts would also drop the real revisions of a much revised item.
_SIBLINGS, _AS_DIFFERENT = 6, 2.0
_found: Memo[Duplicates] = Memo(4)


def copy_check(collection: Collection) -> CopyCheck | None:
    """Return the medium's duplicate check, or None if the items are only vectors."""
    medium = collection.medium or (TEXT if collection.shows_texts else None)
    return medium.copies if medium else None


def find_duplicates(study: Study, progress: Progress = SILENT) -> Duplicates:
    """Return the duplicates among all items, without reading any label. The study keeps them."""
    contents, unread = _contents(study.collection, progress)
    key = _key(study, contents)
    if kept := read_duplicates(study, key):
        return kept
    found = _found.get(key, lambda: _Search(study.whole(), contents, unread).run(progress))
    keep_duplicates(study, key, found)
    return found


def known_duplicates(study: Study) -> Duplicates | None:
    """Return the duplicates if these very items have been searched, and otherwise None."""
    key = _key(study, _contents(study.collection, SILENT)[0])
    return _found.peek(key) or read_duplicates(study, key)


def _contents(
    collection: Collection, progress: Progress
) -> tuple[dict[int, Hashable], dict[int, str]]:
    """Return a key for each item, which exact copies share; and why others cannot be read.

    A file that has changed since the build is left out, as nothing that is known of it still holds.
    """
    contents: dict[int, Hashable] = {}
    unread, medium, folder = {}, collection.medium, collection.folder
    texts = None if medium else collection.content_column
    for row, name in enumerate(collection.ids):
        if (file := collection.file(row)) is None:
            contents[row] = (texts and texts.values[row]) or row
            continue
        try:
            digest = file.digest
            if medium and folder and not (file.stamp and file.stamp == medium.stamp(folder / name)):
                progress.check()
                content = collection.load(row)
                if medium is TEXT:  # an older study's digest may leave a document's pictures out
                    digest = content.digest
            contents[row] = digest, file.size  # a mesh's size depends on its unit
        except ItemError as error:
            unread[row] = str(error)
    return contents, unread


def _key(study: Study, contents: dict[int, Hashable]) -> str:
    """Return a digest of all that a search depends on, its own code included."""
    check = copy_check(study.collection)
    spaces = [space.key for space in (proposers(study, check) if check else study.originals)]
    pictures = [
        c.values.tolist() for c in study.collection.columns if c.kind in PICTURES and not check
    ]
    return hashlib.sha256(ascii((code_digest(), contents, spaces, pictures)).encode()).hexdigest()


def _connected_groups(pairs: list[Pair]) -> list[list[int]]:
    """Return the sorted rows of each connected component of the graph of `pairs`."""
    from scipy.cluster.hierarchy import DisjointSet

    groups = DisjointSet(row for pair in pairs for row in pair)
    for pair in pairs:
        groups.merge(*pair)
    return [sorted(rows) for rows in groups.subsets()]


def pairs_within(rows: list[int]) -> Iterable[Pair]:
    return combinations(rows, 2) if len(rows) <= ALL_PAIRS else product(rows[:1], rows[1:])


def pairs_between(ours: list[int], theirs: list[int]) -> Iterable[Pair]:
    ours, theirs = (rows if len(rows) <= ALL_PAIRS else rows[:1] for rows in (ours, theirs))
    return product(ours, theirs)


class _Search:
    def __init__(self, study: Study, contents: dict[int, Hashable], unread: dict[int, str]) -> None:
        self._study, self._check = study, copy_check(study.collection)
        equal = defaultdict(list)
        for row, key in contents.items():
            equal[key].append(row)
        self._twins = {rows[0]: rows for rows in equal.values()}
        self._checker = PairChecker(study, self._check)
        self._checked: dict[Pair, Match | None] = {}
        self._favoured: set[Pair] = set()
        self._unread = dict(unread)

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
        matches = {pair: match for pair, match in self._checked.items() if match}
        templated = _sharing_a_template(matches, groups)
        twins = {first: rows for first, rows in self._twins.items() if len(rows) > 1}
        kept = {pair: match for pair, match in matches.items() if pair not in templated}
        return Duplicates(kept, self._notes(templated), twins)

    def _implied_pairs(self, groups: list[list[int]]) -> dict[Pair, bool]:
        """Return the pairs that should match by transitivity. Each still has to be checked."""
        home = {row: rows for rows in groups for row in rows}
        wanted = {pair: False for rows in groups for pair in pairs_within(rows)}
        revised = {
            (home.get(a, [a])[0], home.get(b, [b])[0]): (a, b) in self._favoured
            for (a, b), match in self._checked.items()
            if match and not match.is_congruent
        }
        for (a, b), favoured in revised.items():
            for pair in pairs_between(home.get(a, [a]), home.get(b, [b])) if a != b else ():
                wanted[min(pair), max(pair)] = favoured
        return wanted

    def _confirm(self, proposed: dict[Pair, bool], progress: Progress) -> None:
        newly = {pair for pair, favoured in proposed.items() if favoured} - self._favoured
        pairs = [
            p for p in proposed if p not in self._checked or (p in newly and not self._checked[p])
        ]
        self._favoured |= newly
        pairs = _by_neighbourhood(pairs)
        chunks = [
            {pair: pair in self._favoured for pair in pairs[start : start + _CHUNK]}
            for start in range(0, len(pairs), _CHUNK)
        ]
        is_portable = bool(self._check) and not self._study.collection.has_documents
        found = Workers.local().run(self._checker, chunks, progress, is_portable=is_portable)
        for done, (_, checked) in enumerate(found, 1):
            self._checked |= checked.matches
            self._unread |= checked.unread
            progress.report(done / len(chunks))
        self._checked = dict(sorted(self._checked.items()))

    def _notes(self, templated: set[Pair]) -> list[str]:
        notes = []
        if self._unread:
            items, cause = counted(len(self._unread), "item"), self._unread[min(self._unread)]
            notes.append(f"{items} could not be read, and so were not compared. {cause}")
        if rows := {row for pair in templated for row in pair}:
            notes.append(
                f"Among {counted(len(rows), 'item')}, some similar pairs are not called revisions, "
                "because many other items are just as similar. They seem to share a template."
            )
        return notes


def _sharing_a_template(matches: dict[Pair, Match], groups: list[list[int]]) -> set[Pair]:
    """Return the revisions that are not much nearer to each other than both are to many others."""
    first_of = {row: rows[0] for rows in groups for row in rows}
    revised = {pair: 1 - match.shared for pair, match in matches.items() if not match.is_congruent}
    siblings: dict[int, dict[int, float]] = defaultdict(dict)
    for pair, difference in revised.items():
        a, b = (first_of.get(row, row) for row in pair)
        siblings[a][b] = siblings[b][a] = difference

    def has_many(row: int, difference: float) -> bool:
        others = siblings[first_of.get(row, row)].values()
        return sum(each <= _AS_DIFFERENT * difference for each in others) > _SIBLINGS

    return {
        pair
        for pair, difference in revised.items()
        if all(has_many(row, difference) for row in pair)
    }


def _by_neighbourhood(pairs: list[Pair]) -> list[Pair]:
    """Return `pairs` with each item's pairs close together, so that its signature stays cached."""
    from scipy.sparse import coo_array, csgraph

    if not pairs:
        return pairs
    ends: IntArray = np.array(pairs)
    graph = coo_array((np.ones(len(ends)), ends.T), shape=(ends.max() + 1,) * 2).tocsr()
    places = np.argsort(csgraph.reverse_cuthill_mckee(graph))
    return [pairs[i] for i in np.argsort(places[ends].max(axis=1), kind="stable")]


def copies_of(study: Study, query: Query, progress: Progress = SILENT) -> dict[int, Match] | None:
    """Return the duplicates of an outside file or text, closest first; None for other queries."""
    collection = study.collection
    if not (query.may_be_a_copy and (medium := query.medium(collection))):
        return None
    check = medium.copies
    content = query.content(collection)
    asked, matches = check.signature(content), {}
    for row in progress.over(near_outside(study, check, query)):
        with suppress(ItemError):
            stored = collection.load(row)
            is_possible = check.may_match(stored, content)
            if is_possible and (match := check.match(check.signature(stored), asked, False)):
                matches[row] = match
    return dict(sorted(matches.items(), key=lambda entry: entry[1].rank))

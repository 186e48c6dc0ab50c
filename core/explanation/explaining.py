"""Why a query and an item match: the regions of each whose removal moves them apart most.

This is occlusion (Zeiler and Fergus). It only calls a space's extractors, so it suits any of them.
"""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from ..arrays import BoolArray, FloatArray
from ..errors import ShapescopeError
from ..media.medium import Medium
from ..media.mesh.mesh import Mesh
from ..media.regions import Regions
from ..memo import Memo, rows_key
from ..model.queries.answer import Passage
from ..model.queries.query import Query
from ..model.queries.query_set import QuerySet
from ..model.space import Space
from ..model.study import Study
from ..progress import SILENT, Progress
from ..search.answering import answer
from ..search.encoding import can_encode, out_of_reach
from ..search.passages import parts_of
from ..search.queries.text import TextQuery
from ..wording import listed, plural
from .pair_distances import Match, Versions

_LARGEST_BATCH = 8  # more would keep a slow network from being cancelled for long
# One query is explained against many results, and a pair in several spaces.
_regions: Memo[Regions] = Memo(4)
_versions: Memo[Versions] = Memo(16)


@dataclass(frozen=True, eq=False)
class Side:
    """The `regions` of the query or the item, and by how much the removal of each parts the two.

    An effect is a rise in distance or a fall in score. It is negative if they move closer.
    """

    name: str
    regions: Regions
    effects: FloatArray

    def strongest(self) -> list[tuple[str, float]]:
        """Return each region's name and effect, from the largest effect down."""
        order = np.argsort(-self.effects, kind="stable")
        return [(self.regions.names[place], float(self.effects[place])) for place in order]


@dataclass(frozen=True, eq=False)
class Explanation:
    """Why a `query` matches an `item` in one `space`.

    `measure` is "distance" or "score", and `value` is that measure of the pair. `distance` is the
    one that a search gives. For a question about a long text, `passage` is the part that is
    explained. `notes` say what the explanation leaves out.
    """

    space: str
    measure: str
    value: float
    distance: float
    query: Side
    item: Side
    passage: Passage | None
    notes: tuple[str, ...]


class _Divided(NamedTuple):
    regions: Regions
    key: Hashable
    is_question: bool


class Occlusion:
    """Measures a query against the item in `row`, with any of their regions removed."""

    def __init__(self, study: Study, space: Space, query: Query, row: int) -> None:
        collection, query = study.collection, query.example
        self._medium = _checked_medium(study, space, query, row)
        self._study, self._space = study, space
        passage = query.passage(study, space, row)
        self.passage = None if passage is None or passage.is_whole else passage
        self.match = Match(study, query, row, (passage.start + passage.end) // 2 if passage else 0)
        found = self._medium.load(self.passage.text) if self.passage else collection.load(row)
        self.query = self._divided(query.content(collection), is_question=query.is_question)
        self.item = self._divided(found, is_question=False)
        members = [
            member for member in self.match.members(space) if not self.match.is_scored(member)
        ]
        origins = {each.name: each for member in members for each in study.origins(member)}
        self._recipes = [
            each.extracted
            for each in origins.values()
            if each.extracted and can_explain(study, each)
        ]

    def _divided(self, content: Any, *, is_question: bool) -> _Divided:
        divide = self._medium.regions
        assert divide
        standing = (content.z_is_up, content.up) if isinstance(content, Mesh) else None
        key = content.digest, standing, self._study.collection.levels
        return _Divided(_regions.get(key, lambda: divide(content)), key, is_question)

    def distances(
        self, from_query: BoolArray, from_item: BoolArray, progress: Progress = SILENT
    ) -> FloatArray:
        """Return the distances (1 + Q, 1 + I) for Q and I masks of the regions to remove.

        The first row has the whole query, and the first column the whole item.
        """
        middle = len(from_query) / (len(from_query) + len(from_item))
        queries = self._described(self.query, from_query, progress.part(0, middle))
        items = self._described(self.item, from_item, progress.part(middle, 1))
        return self.match.distances(self._space, queries, items).astype(float)

    def _described(self, side: _Divided, removals: BoolArray, progress: Progress) -> Versions:
        masks = np.vstack([np.zeros(len(side.regions), bool), removals])
        versions = tuple((recipe.version, recipe.passage_length) for recipe in self._recipes)
        key = side.key, side.is_question, versions, rows_key(masks)
        return _versions.get(key, lambda: self._describe(side, masks, progress))

    def _describe(self, side: _Divided, masks: BoolArray, progress: Progress) -> Versions:
        extractors = [progress.wait_for(recipe.find, self._medium) for recipe in self._recipes]
        if side.is_question:
            extractors = [replace(e, compute=e.for_questions or e.compute) for e in extractors]
        vectors: dict[str, list[FloatArray]] = {extractor.key: [] for extractor in extractors}
        texts = []
        step = min(self._medium.batch, _LARGEST_BATCH)
        for start in progress.over(range(0, len(masks), step)):
            batch = [side.regions.without(mask) for mask in masks[start : start + step]]
            texts += [each for each in batch if isinstance(each, str)]
            for extractor in extractors:
                progress.check()
                vectors[extractor.key].append(extractor.describe(batch))
        return Versions(len(masks), {key: np.vstack(own) for key, own in vectors.items()}, texts)


def can_explain(study: Study, space: Space) -> bool:
    """Whether any of the space's extractors is at hand to describe a changed item."""
    return can_encode(study, space, TextQuery("any"))


def needs_download(study: Study, space: Space, query: Query, row: int) -> bool:
    """Whether an explanation would first have to fetch a network's weights."""
    medium, members = study.collection.medium, Match(study, query.example, row).members(space)
    return any(medium and each.needs_download(medium) for each in study.extractors(*members))


def _checked_medium(study: Study, space: Space, query: Query, row: int) -> Medium:
    collection, medium = study.collection, study.collection.medium
    if not medium or not study.describes_files(space):
        raise ShapescopeError(
            f"'{space.name}' comes from a table, so it cannot describe an item with a part "
            "removed; choose a space that was built from the items' files."
        )
    if not can_explain(study, space):
        raise ShapescopeError(out_of_reach(study, space, QuerySet.of(query)))
    if not medium.regions:
        raise ShapescopeError(f"There is no way to divide {plural(medium.name)} into regions.")
    if not query.source and query.row(collection) is None:
        raise ShapescopeError(
            "Only a query like the items has regions; query by an item or a file."
        )
    for each in (row, query.row(collection)):
        if each is not None and space.places(np.array([each]))[0] < 0:
            raise ShapescopeError(f"'{space.name}' has no vector for {collection.name(each)}.")
    return medium


def explain_match(
    study: Study, space: Space, query: Query, row: int, progress: Progress = SILENT
) -> Explanation:
    """Remove each region of the query's example in turn, and then each of the item in `row`."""
    occlusion = Occlusion(study, space, query, row)
    asked, found = occlusion.query.regions, occlusion.item.regions
    from_query, from_item = (np.eye(len(regions), dtype=bool) for regions in (asked, found))
    distances = occlusion.distances(from_query, from_item, progress)
    whole = float(distances[0, 0])
    is_scored = occlusion.match.is_scored(space)
    searched = answer(study.only(np.array([row])), query.example, space)
    # An item is no result of itself, nor is a text that has none of the keywords.
    distance = next(iter(searched.distances.tolist()), np.inf if is_scored else 0.0)
    notes = _notes(study, space, is_scored)
    if is_scored:
        notes += (f"'{space.name}' ranks by a score, which a search gives as a distance.",)
    elif occlusion.passage and not parts_of(study, space):
        notes += (f"'{space.name}' reads the whole text, but only the best passage is explained.",)
    return Explanation(
        space=space.name,
        measure="score" if is_scored else "distance",
        value=-whole if is_scored else distance,
        distance=distance,
        query=Side(query.example.name(study.collection), asked, distances[1:, 0] - whole),
        item=Side(study.collection.name(row), found, distances[0, 1:] - whole),
        passage=occlusion.passage,
        notes=notes,
    )


def _notes(study: Study, space: Space, is_scored: bool) -> tuple[str, ...]:
    notes = []
    if space.fusion and space.fusion.rerank and not is_scored:
        notes.append(f"The effects in '{space.name}' are those before its re-ranking.")
    if absent := [each.name for each in study.origins(space) if not can_explain(study, each)]:
        notes.append(
            f"'{space.name}' is explained without {listed(absent)}, which cannot describe a "
            "changed item."
        )
    return tuple(notes)


def explain_in(
    study: Study, spaces: Sequence[Space], query: Query, row: int, progress: Progress = SILENT
) -> list[Explanation]:
    """Return the pair's explanation in each of the `spaces`."""
    for space in spaces:  # before any long work
        _checked_medium(study, space, query, row)
    each = progress.split(spaces, "Removing regions, in space")
    return [explain_match(study, space, query, row, part) for space, part in each]

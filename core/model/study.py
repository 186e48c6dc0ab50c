"""A study: a collection and its feature spaces. It never changes; each edit makes a new one."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np

from ..algorithms.distances.metric import Metric
from ..arrays import IntArray
from ..errors import ShapescopeError
from ..wording import as_list, counted, listed
from .collection import Collection
from .filters import filtered
from .judgements import Judgement
from .queries.query_set import QuerySet
from .recipes import Extracted, Imported, Recipe
from .space import Space
from .sweep import Sweep
from .talk import TalkStep

FUSED = "fused"
R = TypeVar("R", bound=Recipe)


@dataclass(frozen=True)
class Damaged:
    """A saved space that could not be opened. Its manifest `entry` is saved again as it was.

    What is still known of its `recipe` and `metric` lets it be made again, unless it is `outdated`:
    its parent has since become another space.
    """

    name: str
    cause: str
    entry: dict[str, Any]
    recipe: Recipe | None = None
    metric: Metric | None = None
    components: tuple[str, ...] = ()
    parents: tuple[str, ...] = ()
    outdated: bool = False


@dataclass(frozen=True)
class Waiting:
    """The user's work on rows that a table no longer has. `tags` pairs a tag's name with an id."""

    judgements: tuple[Judgement, ...] = ()
    tags: tuple[tuple[str, str], ...] = ()


@dataclass(frozen=True, eq=False)
class Study:
    """A collection with its feature spaces and the user's own work. `Study()` is an empty one.

    - `collection` has the items' ids, columns and labels.
    - `spaces` lists every parent before its children, and `damaged` lists those that did not open.
    - `judgements` say which items are alike, and `query_sets` hold what users will ask.
    - `talk` has the steps of a presentation, and `experiments` the results of `sweep`.
    - `vocabulary` replaces the usual terms for the regions of maps.
    - `fusion_waits` is set if a large collection has put off making `fused` until it is needed.
    - `waiting` holds the user's work on rows that a table has lost, in case they return.
    - `revisions` has each folder's last known manifest, by which a save notices another writer. All
      edits of one study share it.
    """

    collection: Collection = field(default_factory=Collection)
    spaces: tuple[Space, ...] = ()
    damaged: tuple[Damaged, ...] = ()
    judgements: tuple[Judgement, ...] = ()
    talk: tuple[TalkStep, ...] = ()
    query_sets: tuple[QuerySet, ...] = ()
    vocabulary: tuple[str, ...] = ()
    fusion_waits: bool = False
    revisions: dict[Path, bytes] = field(default_factory=dict)
    waiting: Waiting = Waiting()
    experiments: tuple[Sweep, ...] = ()

    @property
    def names(self) -> list[str]:
        """The names of the spaces."""
        return [space.name for space in self.spaces]

    def summary(self) -> str:
        return f"{self.collection.summary()}, {counted(len(self.spaces), 'space')}"

    def __repr__(self) -> str:
        return f"<Study of {self.summary()}>"

    @property
    def damage_notes(self) -> list[str]:
        return [f"The space '{each.name}' did not open: {each.cause}." for each in self.damaged]

    @property
    def originals(self) -> list[Space]:
        """The extracted and imported spaces."""
        return [space for space in self.spaces if not space.parents]

    @property
    def extracted(self) -> dict[Space, Extracted]:
        return {space: space.extracted for space in self.spaces if space.extracted}

    @property
    def imported(self) -> dict[Space, Imported]:
        return {space: space.imported for space in self.spaces if space.imported}

    def recipes(self, kind: type[R]) -> dict[str, R]:
        """The recipes of one kind by their spaces' names, those of damaged spaces too."""
        known: list[Space | Damaged] = [*self.spaces, *self.damaged]
        return {each.name: each.recipe for each in known if isinstance(each.recipe, kind)}

    def space(self, name: str) -> Space:
        """Return the space called `name`."""
        for space in self.spaces:
            if space.name == name:
                return space
        for damaged in self.damaged:
            if damaged.name == name:
                raise ShapescopeError(f"'{name}' is damaged: {damaged.cause}; make it again.")
        if name == FUSED and self.fusion_waits:
            raise ShapescopeError(f"'{FUSED}' is not made yet; fuse the spaces first.")
        self.chosen(None)
        raise ShapescopeError(f"There is no space '{name}'; choose from {listed(self.names, 30)}.")

    def parents(self, space: Space) -> list[Space]:
        return [self.space(name) for name in space.parents]

    def origins(self, space: Space) -> list[Space]:
        """The extracted or imported spaces that `space` was made from; itself, if it is one."""
        found = [origin for parent in self.parents(space) for origin in self.origins(parent)]
        return list(dict.fromkeys(found)) or [space]

    def extractors(self, *spaces: Space) -> list[Extracted]:
        """The recipes of the extracted spaces that `spaces` were made from."""
        origins = dict.fromkeys(origin for space in spaces for origin in self.origins(space))
        return [origin.extracted for origin in origins if origin.extracted]

    def describes_files(self, space: Space) -> bool:
        return bool(self.extractors(space))

    def family(self, name: str) -> list[str]:
        """`name` and everything that was made from it."""
        names = [name]
        for space in self.spaces:
            if set(space.parents) & set(names):
                names.append(space.name)
        for lost in self.damaged:
            if any(parent in names for parent in lost.parents):
                names.append(lost.name)
        return names

    def free_name(self, wanted: str) -> str:
        taken = [*self.names, *(lost.name for lost in self.damaged)]
        candidates = (wanted if n == 1 else f"{wanted}-{n}" for n in range(1, len(taken) + 2))
        return next(name for name in candidates if name not in taken)

    def check_new_name(self, name: str) -> None:
        if not name.strip():
            raise ShapescopeError("A space needs a name; give one.")
        if name in self.names:
            raise ShapescopeError(
                f"There is a space '{name}' already; remove it or use another name."
            )

    def adding(self, space: Space) -> "Study":
        self.check_new_name(space.name)
        self.parents(space)
        damaged = tuple(entry for entry in self.damaged if entry.name != space.name)
        waits = self.fusion_waits and space.name != FUSED
        return replace(self, spaces=(*self.spaces, space), damaged=damaged, fusion_waits=waits)

    def replacing(self, space: Space) -> "Study":
        """With `space` for the one of its name. What was made from that is not renewed."""
        return replace(
            self, spaces=tuple(space if s.name == space.name else s for s in self.spaces)
        )

    def without(self, name: str) -> "Study":
        """Without that space and what was made from it."""
        if name == FUSED and self.fusion_waits:
            return replace(self, fusion_waits=False)
        if name not in (entry.name for entry in self.damaged):
            self.space(name)
        gone = self.family(name)
        return replace(
            self,
            spaces=tuple(space for space in self.spaces if space.name not in gone),
            damaged=tuple(entry for entry in self.damaged if entry.name not in gone),
            experiments=tuple(each for each in self.experiments if each.space not in gone),
        )

    def with_experiment(self, sweep: Sweep) -> "Study":
        """Return the study with a result of `sweep`, which replaces one of the same setup."""
        self.space(sweep.space)
        others = (each for each in self.experiments if each.setup != sweep.setup)
        return replace(self, experiments=(*others, sweep))

    def chosen(self, names: Iterable[str] | None) -> list[Space]:
        """The spaces called `names`, or all of them."""
        if not self.spaces:
            raise ShapescopeError("The study has no feature space; build or import one.")
        return [self.space(name) for name in dict.fromkeys(as_list(names) or self.names)]

    def where(self, expression: str | None) -> "Study":
        """Return a view for analyses of only the items that pass a filter."""
        collection = filtered(self.collection, expression)
        return self if collection is self.collection else replace(self, collection=collection)

    def only(self, rows: IntArray) -> "Study":
        """For analyses of only those items."""
        mask = np.zeros(len(self.collection), bool)
        mask[rows] = True
        return replace(self, collection=replace(self.collection, mask=mask))

    def whole(self) -> "Study":
        """Return the study with all its items again, after a filter or counting copies once."""
        if self.collection.mask is None:
            return self
        return replace(self, collection=replace(self.collection, mask=None, stand_ins={}))

    @property
    def likenesses(self) -> list[Judgement]:
        """The judgements of what is alike, without those on duplicates."""
        return [each for each in self.judgements if not each.is_on_copies]

    def judging(self, *judgements: Judgement) -> "Study":
        """With `judgements` in the place of any earlier answers to the same questions."""
        new = {each.question: each for each in judgements}
        others = (each for each in self.judgements if each.question not in new)
        return replace(self, judgements=(*others, *new.values()))

    def unjudging(self, first: str, others: Iterable[str]) -> "Study":
        """Without the judgements of whether `first` is like any of `others`."""
        questions = {(frozenset((first, other)), False) for other in others}
        kept = (each for each in self.judgements if each.question not in questions)
        return replace(self, judgements=tuple(kept))

    def query_set(self, name: str) -> QuerySet:
        """Return the query set called `name`."""
        for each in self.query_sets:
            if each.name == name:
                return each
        known = listed((each.name for each in self.query_sets), 12)
        remedy = f"choose from {known}" if known else "add queries first"
        raise ShapescopeError(f"There is no query set '{name}'; {remedy}.")

    def with_query_set(self, asked: QuerySet) -> "Study":
        """With that set added, or in the place of the one of its name."""
        sets = {each.name: each for each in self.query_sets} | {asked.name: asked}
        return replace(self, query_sets=tuple(sets.values()))

    def shared_rows(self, spaces: Sequence[Space]) -> IntArray:
        """The items that pass the filter, and that all of `spaces` describe."""
        rows = reduce(lambda a, b: np.intersect1d(a, b, True), (space.rows for space in spaces))
        rows = self.collection.kept(rows)
        if len(rows) < 2:
            names = listed(space.name for space in spaces)
            remedy = "add items" if self.collection.mask is None else "widen the filter"
            raise ShapescopeError(
                f"Fewer than two items are in all of {names}; {remedy} or leave a space out."
            )
        return rows

    def sources(self) -> set[Path]:
        """The tables and label files that the study was made from."""
        tables = [part for recipe in self.recipes(Imported).values() for part in recipe.tables]
        paths = [
            *(part.file for part in tables),
            *(part.file.parent / name for part in tables for name in part.options.shards or ()),
            *(path for each in self.query_sets for path in each.sources),
            *(column.source for column in self.collection.columns),
            *(source.path for source in self.collection.label_sources),
            self.collection.table and self.collection.table.path,
        ]
        return {path for path in paths if path}


class Outcome(NamedTuple):
    """The new `study`, and `notes` that tell the user what was done and what was left out."""

    study: Study
    notes: list[str]

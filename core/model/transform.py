"""What the engine needs to know of a transform, which makes a space from other spaces.

The transforms themselves are in `core/transforms`.
"""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from itertools import chain
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

import numpy as np

from ..algorithms.compression.pruning import Merge
from ..algorithms.distances.encoding import Encoding
from ..algorithms.distances.metric import MetricChoice
from ..algorithms.fusion.fusion import Fusion
from ..algorithms.fusion.joining import Joining
from ..algorithms.manifold.learning import Projection
from ..arrays import FloatArray
from ..progress import SILENT, Progress
from .recipes import Recipe, one_of_each

if TYPE_CHECKING:
    from .space import Space
    from .study import Damaged, Study

Step = Merge | Projection | Encoding  # what an exported recipe is made of
UNFITTED: Any = None


class Call(NamedTuple):
    """A call of the API's `function`, after its first argument, the study."""

    function: str
    arguments: tuple[object, ...]
    keywords: Mapping[str, object]


class FoldParent(NamedTuple):
    """A parent as it is, as it was `refitted` for a fold, and with only the `training` items."""

    whole: "Space"
    refitted: "Space"
    training: "Space"


@dataclass(frozen=True, eq=False, kw_only=True)
class Transform(Recipe):
    """A way to make a space from the spaces called `parents`, as a frozen dataclass.

    A subclass's fields are its parameters. A fit adds the `state`, whose type the subclass
    declares, and the `parent_metrics` at that time. All of them are saved by their annotations.
    """

    has_one_parent: ClassVar[bool] = True
    parents: tuple[str, ...] = ()
    parent_metrics: tuple[MetricChoice, ...] = ()
    state: Any = UNFITTED

    @abstractmethod
    def derive(self, study: "Study", name: str, progress: Progress = SILENT) -> "Space":
        """Fit the transform to its parents, and return the space whose recipe is the fitted one."""

    @abstractmethod
    def transform(self, *vectors: Any) -> FloatArray:
        """Return the rows to store for each parent's vectors, of which some may be None."""

    def transform_queries(self, *vectors: Any) -> FloatArray:
        """Return the rows to search with."""
        return self.transform(*vectors)

    @abstractmethod
    def follow(self, space: "Space", old: "Study", new: "Study", progress: Progress) -> "Space":
        """Return `space`, which this made in `old`, for the parents that a rebuild gave `new`."""

    @abstractmethod
    def restore(
        self, lost: "Damaged", old: "Study", new: "Study", progress: Progress
    ) -> "Space | Damaged":
        """Return a damaged space made again in `new`, or else as it is to be kept."""

    @property
    def is_cross_validated(self) -> bool:
        """Whether it was fitted to the items, and so is scored through `refit`."""
        return False

    def refit(self, space: "Space", parents: list[FoldParent], progress: Progress) -> "Space":
        """Return `space` as a fit to its parents' training items makes it."""
        return space

    def renaming(self, space: "Space", old: str, new: str) -> "Space":
        """Return `space`, which this made, for a study in which the space `old` is called `new`."""
        if old not in self.parents:
            return space
        parents = tuple(new if name == old else name for name in self.parents)
        return replace(space, recipe=replace(self, parents=parents))

    def inputs(self, study: "Study") -> "list[Space]":
        """Return the spaces that a search of this one may read."""
        return study.chosen(self.parents)

    @property
    def steps(self) -> tuple[Step, ...]:
        """The steps of an exported recipe; none if it cannot be exported."""
        return ()

    @property
    def joining(self) -> Joining | None:
        """What an exported recipe makes of the parents' vectors, if there are several."""
        return None

    @property
    def merge(self) -> Merge | None:
        """The sums that make the components, if each is a sum of the parent's."""
        return next((step for step in self.steps[:1] if isinstance(step, Merge)), None)

    @property
    def compresses(self) -> bool:
        """Whether its purpose is a smaller version of its parent."""
        return False

    @property
    def parameters(self) -> dict[str, object]:
        inherited = {each.name for each in fields(Transform)}
        return {f.name: getattr(self, f.name) for f in fields(self) if f.name not in inherited}

    def call(self) -> Call:
        """Return the call that makes the same space again, given a `name`."""
        return Call("derive", (self.kind, list(self.parents)), self.parameters)


@dataclass(frozen=True, eq=False, kw_only=True)
class Combination(Transform):
    """A transform whose space is searched through its members, and has no metric of its own.

    It has these `weights`, or the best of the `candidates`, or the best of whatever extracted and
    imported spaces the study has. `judgements` counts those that its weights were fitted to.

    Outside queries may have weights that were `tuned` to answers. Those under their kind were
    fitted to all the answers, and those under a query's key to all but its own.
    """

    has_one_parent = False
    candidates: tuple[str, ...] = ()
    weights: Mapping[str, float] = field(default_factory=dict)
    tuned: Mapping[str, Mapping[str, float]] = field(default_factory=dict)
    rerank: bool = True
    judgements: int = 0
    state: Fusion = UNFITTED

    def inputs(self, study: "Study") -> "list[Space]":
        """A question also reads the candidates that like items leave out."""
        wanted = [name for name in self.weights or self.candidates if name in study.names]
        return study.chosen(wanted) if wanted else one_of_each(study.originals)

    def renaming(self, space: "Space", old: str, new: str) -> "Space":
        if old not in (
            *self.parents,
            *self.candidates,
            *self.weights,
            *chain(*self.tuned.values()),
        ):
            return space

        def name(each: str) -> str:
            return new if each == old else each

        recipe = replace(
            self,
            parents=tuple(map(name, self.parents)),
            candidates=tuple(map(name, self.candidates)),
            weights={name(each): weight for each, weight in self.weights.items()},
            tuned={key: {name(n): w for n, w in own.items()} for key, own in self.tuned.items()},
        )
        return replace(space, recipe=recipe, components=recipe.component_names)

    @property
    def component_names(self) -> tuple[str, ...]:
        widths = zip(self.parents, np.diff(self.state.bounds))
        return tuple(f"{name}, axis {axis + 1}" for name, width in widths for axis in range(width))

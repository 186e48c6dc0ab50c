"""A talk: steps that each keep what was on the screen."""

from dataclasses import dataclass, replace
from typing import Self

from ..errors import ShapescopeError
from .queries.query import NewIds, Query

RESULTS = "results"
RANKING = "ranking"
EXPLORER = "explorer"
SIDE_BY_SIDE = "side-by-side"
ALL_MAPS = "all-maps"
SCORES = "scores"
HEAD_TO_HEAD = "head-to-head"
ROBUSTNESS = "robustness"
# How many spaces each view can name.
MOST_SPACES = {
    RESULTS: 2,
    RANKING: 0,
    EXPLORER: 2,
    SIDE_BY_SIDE: 5,
    ALL_MAPS: 0,
    SCORES: 0,
    HEAD_TO_HEAD: 2,
    ROBUSTNESS: 0,
}
MOST_CAPTION_LETTERS = 240  # more would leave the results too little room

# A mesh's azimuth and elevation in degrees, or the explorer's shift in cells; and the zoom.
Camera = tuple[float, float, float]


@dataclass(frozen=True)
class MapOptions:
    """What a view of maps shows of each space (its `kind`), and how.

    A difference is taken from the `reference`. An empty field stands for the view's default.
    """

    kind: str = ""
    mode: str = ""
    shared_scale: bool = False
    plane_order: str = ""
    space_order: str = ""
    reference: str = ""


@dataclass(frozen=True)
class TalkStep:
    """One screen of a talk: a `view` of some `spaces`, under a `caption`.

    Results have a `query`, with its marks and its change, and two spaces are a duel. Without any
    spaces, they play in whichever are on the stage. Without a `camera`, a mesh turns by itself.
    Beside maps, the query is the item in the viewer, and the `selected` items are lit.
    """

    query: Query | None = None
    view: str = RESULTS
    spaces: tuple[str, ...] = ()
    caption: str = ""
    rerank: bool = True
    camera: Camera | None = None
    selected: frozenset[str] = frozenset()
    maps: MapOptions = MapOptions()

    def __post_init__(self) -> None:
        if self.view not in MOST_SPACES:
            views = ", ".join(MOST_SPACES)
            raise ShapescopeError(f"A talk has no view '{self.view}'; choose from {views}.")
        if self.view == RESULTS and self.query is None:
            raise ShapescopeError("A step with results needs a query; give one, or another view.")
        if len(self.spaces) > (most := MOST_SPACES[self.view]):
            raise ShapescopeError(f"The view '{self.view}' takes {most or 'no'} spaces at most.")
        if len(set(self.spaces)) < len(self.spaces):
            raise ShapescopeError("A step names a space twice; name each once.")
        if len(self.caption) > MOST_CAPTION_LETTERS:
            raise ShapescopeError(
                f"A caption has at most {MOST_CAPTION_LETTERS} characters; shorten it."
            )

    def remap(self, new_ids: NewIds) -> Self | None:
        """Return the step with its items' present ids; None if its results have no query left."""
        query = self.query and self.query.remap(new_ids)
        if self.view == RESULTS and query is None:
            return None
        selected = frozenset(filter(None, map(new_ids, self.selected)))
        return replace(self, query=query, selected=selected)

    def renaming(self, old: str, new: str) -> Self:
        """Return the step for a study in which the space `old` is called `new`."""
        return replace(
            self,
            query=self.query and self.query.renaming(old, new),
            spaces=tuple(new if name == old else name for name in self.spaces),
            maps=replace(self.maps, reference=new) if self.maps.reference == old else self.maps,
        )

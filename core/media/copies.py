"""How a medium tells that two items are copies of each other."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal, Protocol

DuplicateRelation = Literal["same", "scaled", "mirrored", "revised"]
DUPLICATE_RELATIONS: tuple[DuplicateRelation, ...] = ("same", "scaled", "mirrored", "revised")


@dataclass(frozen=True)
class Match:
    """The second item is `scale` times as large as the first, and the share `shared` of them
    coincides. Between meshes the `deviation` is a length on the first, in a `unit` that may have
    no name. Otherwise it is a share, and the unit is None. A revision too may be mirrored."""

    relation: DuplicateRelation
    scale: float = 1.0
    deviation: float = 0.0
    shared: float = 1.0
    unit: str | None = None
    is_mirrored: bool = False

    @property
    def is_congruent(self) -> bool:
        return self.relation != "revised"

    @property
    def rank(self) -> tuple[int, float]:
        """Lower for closer copies."""
        return DUPLICATE_RELATIONS.index(self.relation), -self.shared

    def reversed(self) -> "Match":
        """Of the second with the first."""
        deviation = self.deviation * self.scale if self.unit is not None else self.deviation
        return replace(self, scale=float(f"{1 / self.scale:.5g}"), deviation=deviation)


class Sketch(Protocol):
    @property
    def nbytes(self) -> int:
        """About the most memory that it will hold."""


@dataclass(frozen=True)
class CopyCheck:
    """Each of the `proposers`, a built-in extractor, names that many of an item's neighbours.
    `match` then compares the `sketch` of the one's content with that of the other's, and hears
    whether all proposers took the two for each other's nearest."""

    proposers: Mapping[str, int]
    sketch: Callable[[Any], Sketch]
    match: Callable[[Any, Any, bool], Match | None]

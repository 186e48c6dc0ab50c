"""How a medium tells that two items are copies of each other."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal, Protocol, get_args

DuplicateRelation = Literal["same", "scaled", "mirrored", "revised"]
DUPLICATE_RELATIONS: tuple[DuplicateRelation, ...] = get_args(DuplicateRelation)


@dataclass(frozen=True)
class Match:
    """How two duplicates relate. The second is `scale` times the size of the first, and the share
    `shared` of them coincides. For meshes, `deviation` is a length on the first in `unit`, which
    may be "". For other media it is a share, and `unit` is None.

    The second is `turned` clockwise by that angle in degrees, after any mirroring. `where` says how
    they differ, as seen from the first and from the second. `regions` marks that place in each
    one's picture, as the shares (left, top, right, bottom).
    """

    relation: DuplicateRelation
    scale: float = 1.0
    deviation: float = 0.0
    shared: float = 1.0
    unit: str | None = None
    is_mirrored: bool = False
    turned: int = 0
    where: tuple[str, ...] = ("", "")
    regions: tuple[tuple[float, ...], ...] = ()

    @property
    def is_congruent(self) -> bool:
        return self.relation != "revised"

    @property
    def rank(self) -> tuple[int, float]:
        """A sort key that puts closer copies first."""
        return DUPLICATE_RELATIONS.index(self.relation), -self.shared

    def then(self, onward: "Match") -> "Match":
        """Return the match of the first with a third item, if both matches are congruent."""
        scale = float(f"{self.scale * onward.scale:.4g}")
        mirrored = (self.relation == "mirrored") != (onward.relation == "mirrored")
        relation: DuplicateRelation = "mirrored" if mirrored else "same" if scale == 1 else "scaled"
        turned = (onward.turned + (-self.turned if onward.is_mirrored else self.turned)) % 360
        deviation = self.deviation + onward.deviation
        return Match(
            relation, scale, deviation, unit=self.unit, is_mirrored=mirrored, turned=turned
        )

    def reversed(self) -> "Match":
        """Return the match with the two items swapped."""
        deviation = self.deviation * self.scale if self.unit is not None else self.deviation
        return replace(
            self,
            scale=float(f"{1 / self.scale:.5g}"),
            deviation=deviation,
            turned=self.turned if self.is_mirrored else -self.turned % 360,
            where=self.where[::-1],
            regions=self.regions[::-1],
        )


class Signature(Protocol):
    @property
    def nbytes(self) -> int:
        """An upper estimate of its size in memory."""


@dataclass(frozen=True)
class CopyCheck:
    """A medium's duplicate check. `proposers` maps built-in extractors to their number of candidate
    neighbours. `signature` summarises an item's content. `match` compares two signatures, and is
    told whether the items are mutual nearest neighbours in all proposers.

    `one_item` lists the relations in which two files hold one item, and so count once.
    `may_match` rules out two contents more quickly than their signatures can be made.
    """

    proposers: Mapping[str, int]
    signature: Callable[[Any], Signature]
    match: Callable[[Any, Any, bool], Match | None]
    one_item: tuple[DuplicateRelation, ...] = ("same",)
    may_match: Callable[[Any, Any], bool] = lambda first, second: True

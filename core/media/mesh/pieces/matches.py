"""The meshes that hold a piece, and where."""

from dataclasses import dataclass
from typing import NamedTuple

from ....wording import counted
from .fitting import Piece, Place


class PieceMatch(NamedTuple):
    """The item `row` holds the piece, `scale` times as large, at these `places`, the best first.

    They are all exact, or else all only similar.
    """

    row: int
    places: list[Place]
    scale: float

    @property
    def is_exact(self) -> bool:
        return self.places[0].is_exact

    @property
    def fit(self) -> float:
        return self.places[0].fit

    @property
    def words(self) -> str:
        fit = "exact" if self.is_exact else f"similar, {min(self.fit, 0.99):.0%} fits"
        times = f"{len(self.places)} times" if len(self.places) > 1 else ""
        size = f"{self.scale:.3g}× as large" if abs(self.scale - 1) > 0.005 else ""
        return ", ".join(filter(None, [fit, times, size]))


@dataclass(frozen=True, eq=False)
class PieceMatches:
    """The `matches` of a `piece`: the exact ones, then the similar ones by how well they fit."""

    piece: Piece
    matches: list[PieceMatch]
    notes: list[str]

    @property
    def summary(self) -> str:
        exact = sum(match.is_exact for match in self.matches)
        sentences = "No mesh was found that holds this piece."
        if exact:
            sentences = f"This piece was found in {counted(exact, 'mesh')}."
        if similar := len(self.matches) - exact:
            sentences += (
                f" Something similar was found in {counted(similar, 'other' if exact else 'mesh')}."
            )
        return sentences

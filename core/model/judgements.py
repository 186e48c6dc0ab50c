"""What a person has said of two items."""

from dataclasses import dataclass
from typing import Literal

Relation = Literal["alike", "unlike", "copy", "distinct"]
RELATIONS: tuple[Relation, ...] = ("alike", "unlike", "copy", "distinct")


@dataclass(frozen=True)
class Judgement:
    """It names the items by id, and follows them when they are renamed."""

    first: str
    second: str
    relation: Relation
    source: str

    @property
    def is_on_copies(self) -> bool:
        """Whether two items are duplicates says nothing of what the user means by alike."""
        return self.relation in ("copy", "distinct")

    @property
    def question(self) -> tuple[frozenset[str], bool]:
        return frozenset((self.first, self.second)), self.is_on_copies

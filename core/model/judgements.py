"""What a person has said of two items."""

from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

Relation = Literal["alike", "unlike", "copy", "distinct"]
RELATIONS: tuple[Relation, ...] = ("alike", "unlike", "copy", "distinct")

WHOLE_GROUP = "group"  # the source of a chain of judgements that holds for all pairs of its items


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


def chained(names: Sequence[str], relation: Relation, source: str) -> list[Judgement]:
    return [Judgement(first, second, relation, source) for first, second in pairwise(names)]


def decided_sets(judgements: Iterable[Judgement], relation: Relation) -> list[list[str]]:
    """The sets of items that are all copies of each other, or were rejected as one large group."""
    sets: dict[str, list[str]] = {}
    for each in judgements:
        if each.relation == relation and (relation == "copy" or each.source == WHOLE_GROUP):
            pair = (sets.setdefault(name, [name]) for name in (each.first, each.second))
            smaller, larger = sorted(pair, key=len)
            if smaller is not larger:
                larger += smaller
                sets.update(dict.fromkeys(smaller, larger))
    return [sorted(names) for names in {id(names): names for names in sets.values()}.values()]


def lapsed(judgements: Sequence[Judgement], names: Set[str]) -> tuple[Judgement, ...]:
    """The judgements without the decisions on duplicates that name those items.

    What a decision said of the other items of its group still holds.
    """
    kept = [j for j in judgements if not (j.is_on_copies and {j.first, j.second} & names)]
    asked = {each.question for each in kept}
    for relation in ("copy", "distinct"):
        for members in decided_sets(judgements, relation):
            if not names.isdisjoint(members):
                links = chained(
                    [each for each in members if each not in names], relation, WHOLE_GROUP
                )
                kept += [each for each in links if each.question not in asked]
    return tuple(kept)

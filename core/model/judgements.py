"""What a person has said of two items."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from .collection import UNLABELLED, Relevance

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


def judged_relevance(ids: Sequence[str], judgements: Sequence[Judgement]) -> Relevance:
    """Items that are alike to one item are alike to each other. Others are in no class."""
    from scipy.sparse import coo_array, csgraph

    rows = {name: row for row, name in enumerate(ids)}
    pairs = [(rows[j.first], rows[j.second]) for j in judgements if j.relation == "alike"]
    first, second = np.array(pairs, np.int64).reshape(-1, 2).T
    graph = coo_array((np.ones(len(pairs)), (first, second)), shape=(len(ids), len(ids)))
    groups = csgraph.connected_components(graph, directed=False)[1]
    judged = np.bincount(groups)[groups] > 1
    _, leaders, numbers = np.unique(groups[judged], return_index=True, return_inverse=True)
    classes = np.full(len(ids), UNLABELLED)
    classes[judged] = numbers
    return Relevance(classes, [f"like {ids[row]}" for row in np.flatnonzero(judged)[leaders]])

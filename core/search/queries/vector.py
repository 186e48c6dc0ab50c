"""Queries that are only vectors."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ...arrays import FloatArray
from ...model.collection import Collection
from ...model.space import Space
from .example import Example


@dataclass(frozen=True)
class VectorQuery(Example):
    """A `vector` of the named `space`, which also searches whatever was made from that."""

    kind = "vector"
    noun = "vector"
    tuned_as = "a vector"
    vector: tuple[float, ...]
    space: str

    @property
    def vectors(self) -> Mapping[str, FloatArray]:
        return {self.space: np.array([self.vector])}

    def why_not_encoded(self, collection: Collection, space: Space) -> str:
        return f"The query is a vector of '{self.space}', from which this space is not made."

    def title(self, collection: Collection) -> str:
        return "Your vector"


@dataclass(frozen=True)
class VectorRow(Example):
    """A query of a set, of which nothing is known but its rows in that set's vectors."""

    kind = "row"
    noun = "vector"
    tuned_as = "vectors"
    is_question = True

    def title(self, collection: Collection) -> str:
        return "A vector"

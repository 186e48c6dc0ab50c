"""Examples that are not in the study: a file, a typed text, a pasted image, or a vector."""

from abc import ABC, abstractmethod
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import FloatArray
from ..errors import ShapescopeError
from ..media.medium import Medium, Source
from ..media.registry import TEXT
from ..model.recipes import Extracted, Fused, Imported
from ..model.space import Space
from ..model.study import Study
from ..wording import listed, one, plural


class OutsideQuery(ABC):
    """It enters at some spaces, and goes on through the same recipes as the stored items."""

    name: str
    kind: str

    @abstractmethod
    def _enters(self, space: Space) -> bool: ...

    @abstractmethod
    def _entering(self, space: Space) -> FloatArray: ...

    @abstractmethod
    def _why_not(self, space: Space) -> str: ...

    def reaches(self, study: Study, space: Space) -> bool:
        return self._enters(space) or any(self.reaches(study, p) for p in study.parents(space))

    def vector(self, study: Study, space: Space) -> FloatArray:
        """Its row (1, D) in `space`."""
        if self._enters(space):
            return self._entering(space)
        recipe, parents = space.recipe, study.parents(space)
        if isinstance(recipe, Extracted | Imported) or not self.reaches(study, space):
            raise ShapescopeError(self._why_not(space))
        if isinstance(recipe, Fused):
            return recipe.apply(
                *(self.vector(study, p) if self.reaches(study, p) else None for p in parents)
            )
        return recipe.apply(self.vector(study, parents[0]))


class ContentQuery(OutsideQuery):
    """An item of the study's medium. It is read, and described, only once."""

    def __init__(self, source: Source, medium: Medium) -> None:
        self.source, self.medium = source, medium
        self._vectors: dict[str, FloatArray] = {}
        if isinstance(source, Path):
            self.name, self.kind = source.name, "outside file"
        elif isinstance(source, str):
            self.name, self.kind = "Your text", "not in the study"
        else:
            self.name, self.kind = "Pasted image", "not in the study"

    @cached_property
    def content(self) -> Any:
        return self.medium.load(self.source)

    @cached_property
    def prepared(self) -> Any:
        return self.medium.prepare(self.content)

    def _enters(self, space: Space) -> bool:
        return isinstance(space.recipe, Extracted)

    def _entering(self, space: Space) -> FloatArray:
        recipe = space.recipe
        assert isinstance(recipe, Extracted)
        if recipe.version not in self._vectors:
            self._vectors[recipe.version] = recipe.find(self.medium).describe([self.prepared])
        return self._vectors[recipe.version]

    def _why_not(self, space: Space) -> str:
        return (
            f"'{space.name}' comes from a table, so it cannot describe {one(self.medium.name)}; "
            "query it by an item's id, or by a vector."
        )


class VectorQuery(OutsideQuery):
    """The `values` of a vector of the space called `home`, as they are before any scaling."""

    kind = "not in the study"

    def __init__(self, values: FloatArray, home: str, name: str = "Your vector") -> None:
        self.values, self.home, self.name = values, home, name

    def _enters(self, space: Space) -> bool:
        return space.name == self.home

    def _entering(self, space: Space) -> FloatArray:
        with np.errstate(over="ignore"):
            row = self.values[None].astype(space.vectors.dtype)
        if row.shape[1] != space.vectors.shape[1] or not np.isfinite(row).all():
            raise ShapescopeError(f"The vector does not fit '{space.name}'.")
        return row

    def _why_not(self, space: Space) -> str:
        return f"The query is a vector of '{self.home}', from which this space is not made."


def content_query(study: Study, source: Source, medium: Medium) -> ContentQuery:
    held = study.collection.medium
    if held not in (None, medium):
        assert held
        what = f"{source.name} is {one(medium.name)}" if isinstance(source, Path) else ""
        raise ShapescopeError(
            f"{what or f'That is {one(medium.name)}'}, but the study holds {plural(held.name)}; "
            f"query by {one(held.name)}."
        )
    return ContentQuery(source, medium)


def text_query(study: Study, text: str) -> ContentQuery:
    return content_query(study, text, TEXT)


def homes_for(study: Study, length: int, searched: str | None = None) -> list[Space]:
    """The spaces that a vector of that length may belong to, if it is to search that space."""
    if searched:
        space = study.space(searched)
        if space.vectors.shape[1] == length and not space.fusion and not space.is_coded:
            return [space]
    origins = study.origins(space) if searched else [s for s in study.chosen(None) if not s.fusion]
    found = [each for each in origins if each.dimensions == length and not each.is_coded]
    if not found:
        lengths = listed((f"{each.dimensions:,} in '{each.name}'" for each in origins), 8)
        raise ShapescopeError(f"The vector has {length:,} values, but vectors have {lengths}.")
    return [each for each in found if not each.recipe.parents] or found


def vector_query(study: Study, values: ArrayLike, searched: str | None = None) -> VectorQuery:
    try:
        vector = np.squeeze(np.asarray(values, np.float64))
    except (TypeError, ValueError) as error:
        raise ShapescopeError("A vector must be a list of numbers.") from error
    if vector.ndim > 1 or not np.isfinite(vector).all():
        raise ShapescopeError("Give one vector, with no missing value.")
    homes = homes_for(study, vector.size, searched)
    if len(homes) > 1:
        raise ShapescopeError(
            f"The vector could belong to {listed(each.name for each in homes)}; name its space.",
            option="space",
        )
    return VectorQuery(vector.ravel(), homes[0].name)

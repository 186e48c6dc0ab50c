"""Turning outside examples into vectors of a space, by the recipes that its items went through."""

from collections.abc import Hashable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ..arrays import FloatArray
from ..errors import ShapescopeError
from ..media.medium import Medium, Source
from ..media.registry import IMAGE, medium_of
from ..memo import Memo
from ..model.collection import Collection
from ..model.queries import Query
from ..model.recipes import Extracted, Fused, Imported
from ..model.space import Space
from ..model.study import Study
from ..wording import one, plural

# A query goes to many spaces, and is read and described only once for all of them.
_contents: Memo[Any] = Memo(4)
_prepared: Memo[Any] = Memo(4)
_vectors: Memo[FloatArray] = Memo(2**25, lambda vectors: vectors.size + 10_000)


def outside_medium(collection: Collection, query: Query) -> Medium | None:
    """The medium of an outside file or text; None for an item, a vector or words."""
    if not query.file:
        return collection.medium if query.is_typed and collection.takes_texts else None
    medium = medium_of(query.file) if isinstance(query.file, Path) else IMAGE
    name = query.file.name if isinstance(query.file, Path) else "That"
    if medium is None:
        raise ShapescopeError(
            f"{name} is a file that no space can describe; give an item's id, or give it as a "
            "vector.",
            option="vector",
        )
    if (held := collection.medium) and held is not medium:
        raise ShapescopeError(
            f"{name} is {one(medium.name)}, but the study holds {plural(held.name)}; "
            f"query by {one(held.name)}."
        )
    return medium


def _source(medium: Medium, query: Query) -> tuple[Source, Hashable]:
    """What to load, and a key that changes whenever its content may have."""
    source = query.file or query.text
    if isinstance(source, Path):
        return source, (source.resolve(), medium.stamp(source) or medium.load(source).digest)
    return source, source


def outside_content(collection: Collection, query: Query) -> Any:
    """The content of an outside file or text; None for an item, a vector or words."""
    if (medium := outside_medium(collection, query)) is None:
        return None
    source, key = _source(medium, query)
    return _contents.get(key, lambda: medium.load(source))


def reaches(study: Study, space: Space, query: Query) -> bool:
    """Whether the outside example of `query` can be turned into a vector of `space`."""
    if space.name == query.space if query.vector else isinstance(space.recipe, Extracted):
        return True
    return any(reaches(study, parent, query) for parent in study.parents(space))


def encode(study: Study, space: Space, queries: Sequence[Query]) -> FloatArray:
    """The vectors (Q, D) in `space` of outside examples, which must all be of one kind."""
    recipe, first = space.recipe, queries[0]
    if first.vector and first.space == space.name:
        with np.errstate(over="ignore"):
            vectors = np.array([query.vector for query in queries]).astype(space.vectors.dtype)
        if vectors.shape[1] != space.vectors.shape[1] or not np.isfinite(vectors).all():
            raise ShapescopeError(f"The vector does not fit '{space.name}'.")
        return vectors
    if isinstance(recipe, Imported) or not reaches(study, space, first):
        if medium := outside_medium(study.collection, first):
            raise ShapescopeError(
                f"'{space.name}' comes from a table, so it cannot describe {one(medium.name)}; "
                "query it by an item's id, or by a vector."
            )
        raise ShapescopeError(
            f"The query is a vector of '{first.space}', from which this space is not made."
        )
    if isinstance(recipe, Extracted):
        return _described(study.collection, recipe, queries)
    parents = study.parents(space)
    if isinstance(recipe, Fused):
        return recipe.apply(
            *(encode(study, p, queries) if reaches(study, p, first) else None for p in parents)
        )
    return recipe.apply(encode(study, parents[0], queries))


def _described(collection: Collection, recipe: Extracted, queries: Sequence[Query]) -> FloatArray:
    medium = outside_medium(collection, queries[0])
    assert medium
    keys = tuple(_source(medium, query)[1] for query in queries)

    def prepared(key: Hashable, query: Query) -> Any:
        return _prepared.get(key, lambda: medium.prepare(outside_content(collection, query)))

    def describe() -> FloatArray:
        extractor = recipe.find(medium)
        parts = [slice(i, i + medium.batch) for i in range(0, len(keys), medium.batch)]
        return np.vstack([extractor.describe([*map(prepared, keys[p], queries[p])]) for p in parts])

    return _vectors.get((recipe.version, keys), describe)

"""Turning outside examples into vectors of a space, by the recipes that its items went through."""

from collections.abc import Hashable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ..arrays import FloatArray
from ..errors import ShapescopeError
from ..media.medium import Medium, Source
from ..media.text.pretrained.service import missing_consent
from ..memo import Memo
from ..model.collection import Collection
from ..model.queries.query import Query
from ..model.queries.query_set import QuerySet
from ..model.recipes import Extracted
from ..model.space import Space
from ..model.study import Study
from ..progress import SILENT, Progress
from ..wording import one

# A query goes to many spaces, and is read and described only once for all of them.
_contents: Memo[Any] = Memo(4)
_prepared: Memo[Any] = Memo(4)
_vectors: Memo[FloatArray] = Memo(2**25, lambda vectors: vectors.size + 10_000)


def _key(medium: Medium, source: Source | None) -> Hashable:
    """A key that changes whenever the content of the `source` may have."""
    if isinstance(source, Path):
        return source.resolve(), medium.stamp(source) or medium.load(source).digest
    return source


def load_source(collection: Collection, medium: Medium, source: Source) -> Any:
    """The content of an outside file or text, read as the collection's items are."""
    content = _contents.get(_key(medium, source), lambda: medium.load(source))
    return medium.with_levels(content, collection.levels)


def vectors_key(space: Space) -> str:
    """What a query set keeps its vectors for that space under."""
    return space.extracted.version if space.extracted else space.name


def _given(space: Space, asked: QuerySet) -> FloatArray | None:
    vectors = asked.vectors.get(space.name, asked.vectors.get(vectors_key(space)))
    return None if vectors is None or np.isnan(vectors[:, 0]).any() else vectors


def withheld(study: Study, space: Space) -> str:
    """Why the space's service or plug-in cannot be used; empty if it can, or if there is none."""
    recipe, medium = space.extracted, study.collection.medium
    if not (recipe and medium):
        return ""
    return missing_consent(recipe.extractor) or recipe.missing_code(medium)


def missing_models(study: Study, space: Space, query: Query, stored: QuerySet | None) -> list[str]:
    """Return the networks that would have to be downloaded before `query` can search `space`."""
    if not (medium := query.medium(study.collection)):
        return []
    vectors = stored.vectors if stored else {}
    held = [version for version, each in vectors.items() if not np.isnan(each).any()]
    needed = (each for each in study.extractors(space) if each.version not in held)
    return [str(medium.model_of(each.extractor)) for each in needed if each.needs_download(medium)]


def can_encode(study: Study, space: Space, asked: Query | QuerySet) -> bool:
    """Whether those outside examples can be turned into vectors of `space`."""
    asked = QuerySet.of(asked) if isinstance(asked, Query) else asked
    describable = space.extracted and asked.first.source
    if _given(space, asked) is not None or (describable and not withheld(study, space)):
        return True
    reached = [can_encode(study, parent, asked) for parent in study.parents(space)]
    return any(reached) and (bool(space.fusion) or all(reached))


def encode(
    study: Study, space: Space, asked: Query | QuerySet, progress: Progress = SILENT
) -> FloatArray:
    """The vectors (Q, D) in `space` of outside examples."""
    asked = QuerySet.of(asked) if isinstance(asked, Query) else asked
    if (given := _given(space, asked)) is not None:
        with np.errstate(over="ignore"):
            vectors = given.astype(space.vectors.dtype, copy=False)
        if vectors.shape[1] != space.vectors.shape[1] or not np.isfinite(vectors).all():
            raise ShapescopeError(f"The query's vector does not fit '{space.name}'.")
        return vectors
    if not can_encode(study, space, asked):
        reason = out_of_reach(study, space, asked)
        raise ShapescopeError(reason, option=getattr(reason, "option", ""))
    if space.extracted:
        return _described(study.collection, space.extracted, asked, progress)
    assert space.transform
    encoded = (
        encode(study, parent, asked, progress) if can_encode(study, parent, asked) else None
        for parent in study.parents(space)
    )
    return space.transform.transform_queries(*encoded)


def out_of_reach(study: Study, space: Space, asked: QuerySet) -> str:
    """Why those queries cannot search that space."""
    if refusal := next(filter(None, (withheld(study, s) for s in study.origins(space))), ""):
        return refusal
    parents = study.parents(space)
    lacking = [parent for parent in parents if not can_encode(study, parent, asked)]
    if 0 < len(lacking) < len(parents):
        return f"'{space.name}' needs '{lacking[0].name}'. {out_of_reach(study, lacking[0], asked)}"
    if asked.name:
        return f"The queries '{asked.name}' have no vectors for '{space.name}'; add those to them."
    return asked.first.why_not_encoded(study.collection, space)


def comes_from_a_table(space: Space, medium: Medium) -> str:
    return (
        f"'{space.name}' comes from a table, so it cannot describe {one(medium.name)}; "
        "query it by an item's id, or by a vector."
    )


def _described(
    collection: Collection, recipe: Extracted, asked: QuerySet, progress: Progress
) -> FloatArray:
    """The extractor's vectors, of which the set may hold some already."""
    medium, held = asked.first.medium(collection), asked.vectors.get(recipe.version)
    assert medium
    lacking = np.arange(len(asked)) if held is None else np.flatnonzero(np.isnan(held[:, 0]))
    queries = [asked.queries[asked.ids[place]] for place in lacking]
    keys = tuple((_key(medium, query.source), collection.levels) for query in queries)

    def prepared(key: Hashable, query: Query) -> Any:
        return _prepared.get(key, lambda: medium.prepare(query.content(collection)))

    def describe() -> FloatArray:
        extractor = recipe.find(medium)
        if asked.first.is_question and extractor.for_questions:
            extractor = replace(extractor, compute=extractor.for_questions)
        parts = [slice(i, i + medium.batch) for i in range(0, len(keys), medium.batch)]
        batches = ([*map(prepared, keys[part], queries[part])] for part in progress.over(parts))
        return np.vstack([*map(extractor.describe, batches)])

    found = _vectors.get((recipe.version, keys), describe)
    if held is None:
        return found
    vectors = np.array(held)
    vectors[lacking] = found
    return vectors

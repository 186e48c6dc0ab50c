"""A kind of query that the product does not have: the point halfway between two items."""

from contextlib import contextmanager
from dataclasses import dataclass, replace

from shapescope.core.present.scenes.previews import face
from shapescope.core.present.scenes.query_views import face_of
from shapescope.core.search.engine import Batch
from shapescope.core.search.queries.example import Example
from shapescope.core.search.queries.registry import QUERIES


@dataclass(frozen=True)
class Between(Example):
    kind = "between"
    ends: tuple[str, str]

    def plain_batch(self, study, space, asked):
        ends = space.vectors[space.places(study.collection.rows(self.ends))]
        return space, Batch(vectors=ends.mean(axis=0, keepdims=True))

    def can_search(self, study, space):
        return space.places(study.collection.rows(self.ends)).min() >= 0

    def title(self, collection):
        return f"Between {' and '.join(map(collection.name_of, self.ends))}"

    def remap(self, new_ids):
        ends = tuple(map(new_ids, self.ends))
        return replace(super().remap(new_ids), ends=ends) if all(ends) else None


@face_of.register
def blended(query: Between, study, size):
    first, second = (face(study, row, size) for row in study.collection.rows(query.ends))
    return first // 2 + second // 2


@contextmanager
def registered():
    QUERIES.append(Between)
    try:
        yield
    finally:
        QUERIES.remove(Between)

"""A query by one of the study's own items."""

from dataclasses import dataclass, replace
from typing import Any, Self

from ...errors import ShapescopeError
from ...media.mesh.size import Size
from ...model.collection import Collection
from ...model.contents import item_content
from ...model.judgements import Judgement, Relation
from ...model.queries.query import NewIds
from ...model.queries.query_set import QuerySet
from ...model.space import Space
from ...model.study import Study
from ..engine import Batch
from .example import Example


@dataclass(frozen=True)
class ItemQuery(Example):
    kind = "item"
    item: str

    def row(self, collection: Collection) -> int:
        return collection.row(self.item)

    def can_search(self, study: Study, space: Space) -> bool:
        return bool(space.places(study.collection.rows(self.item))[0] >= 0)

    def plain_batch(self, study: Study, space: Space, asked: QuerySet) -> tuple[Space, Batch]:
        if not self.can_search(study, space):
            name = self.name(study.collection)
            raise ShapescopeError(f"'{space.name}' has no vector for {name}.")
        return space, Batch(study.collection.rows(self.item))

    def content(self, collection: Collection) -> Any:
        return item_content(collection, self.row(collection))

    def size(self, collection: Collection) -> Size | None:
        return collection.size(self.row(collection))

    def has_real_size(self, collection: Collection) -> bool:
        return bool(self.size(collection))

    def title(self, collection: Collection) -> str:
        return collection.name_of(self.item)

    def marking(self, item: str, good: bool) -> Self:
        return self if item == self.item else super().marking(item, good)

    def recording_mark(self, study: Study, item: str) -> Study:
        """A mark is also a judgement of whether the two are alike."""
        if not self.mark(item):
            return study.unjudging(self.item, [item])
        relation: Relation = "alike" if item in self.good else "unlike"
        return study.judging(Judgement(self.item, item, relation, "mark"))

    def remap(self, new_ids: NewIds) -> Self | None:
        query, item = super().remap(new_ids), new_ids(self.item)
        return replace(query, item=item) if query and item else None

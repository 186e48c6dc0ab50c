"""Queries that are changed copies of an item, or of another query."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

from ...errors import ShapescopeError
from ...media.change import Change
from ...media.medium import Medium
from ...model.collection import Collection
from ...model.queries.query import NewIds, Query
from ...model.study import Study
from .file import FileQuery
from .text import TextQuery


@dataclass(frozen=True, kw_only=True)
class Changed(Query):
    """What the `change` of that name made of an example, at a `strength` that the `phrase` words.

    `origin` is the example's id, if it was an item.
    """

    is_live = True
    change: str
    strength: float = field(compare=False)
    phrase: str
    origin: str = ""

    def original(self, collection: Collection) -> int | None:
        return collection.row(self.origin) if self.origin else None

    @property
    def may_be_a_copy(self) -> bool:
        return False

    def title(self, collection: Collection) -> str:
        return collection.name_of(self.origin) if self.origin else "Your query"

    def caption(self, study: Study) -> str:
        return self.phrase

    def name(self, collection: Collection) -> str:
        return f"{self.title(collection)}, {self.phrase}"

    @property
    def typed(self) -> None:
        return None

    def recording_mark(self, study: Study, item: str) -> None:
        return None

    def remap(self, new_ids: NewIds) -> Self | None:
        query = super().remap(new_ids)
        return query and replace(query, origin=(self.origin and new_ids(self.origin)) or "")


@dataclass(frozen=True)
class ChangedFile(Changed, FileQuery):
    kind = "changed file"


@dataclass(frozen=True)
class ChangedText(Changed, TextQuery):
    kind = "changed text"


def change_named(medium: Medium, name: str) -> Change:
    for change in medium.changes:
        if name.strip().lower() in (change.name, change.title.lower()):
            return change
    names = ", ".join(change.name for change in medium.changes)
    raise ShapescopeError(f"There is no change '{name}'; choose from {names}.")


def changed_query(
    collection: Collection, query: Query, change: Change, strength: float
) -> ChangedFile | ChangedText:
    """Return the query's example with that change, as a query from outside."""
    if (content := query.content(collection)) is None:
        raise ShapescopeError("Only an item, a file or a text can be changed.")
    made, row = change.apply(content, strength), query.row(collection)
    how: dict[str, Any] = {
        "change": change.name,
        "strength": strength,
        "phrase": change.words(strength),
        "origin": "" if row is None else collection.ids[row],
    }
    return ChangedText(made, **how) if isinstance(made, str) else ChangedFile(made, **how)

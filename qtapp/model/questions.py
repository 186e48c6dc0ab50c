"""What the spaces are compared for: finding like items, or one of the study's query sets."""

from PySide6.QtCore import QObject, Signal

from shapescope.core.evaluation.relevance import NO_QUERIES, choose_queries
from shapescope.core.model.queries.query import Query
from shapescope.core.model.queries.query_set import QuerySet

from .document import Document


class Questions(QObject):
    """The query set that the user chose, or the default if that set does not exist."""

    changed = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._document = document
        self._wanted: str | None = None
        document.replaced.connect(self._forget)

    def _forget(self) -> None:
        self._wanted = None

    @property
    def names(self) -> list[str]:
        return [each.name for each in self._document.study.query_sets]

    @property
    def asked(self) -> QuerySet | None:
        """The chosen set, or None for like items."""
        wanted = self._wanted if self._wanted in (NO_QUERIES, *self.names) else None
        return choose_queries(self._document.study, wanted)

    @property
    def name(self) -> str:
        """The name of the chosen set, or `NO_QUERIES`."""
        return asked.name if (asked := self.asked) else NO_QUERIES

    @property
    def examples(self) -> list[Query]:
        """The chosen set's texts or files. Bare vectors have nothing to show."""
        asked = self.asked
        return list(asked.queries.values()) if asked and asked.first.source else []

    def choose(self, name: str) -> None:
        before = self.name
        self._wanted = name
        if self.name != before:
            self.changed.emit()

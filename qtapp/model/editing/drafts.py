"""Pruning plans that are not yet spaces."""

from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QObject, Signal

from shapescope.core.algorithms.compression.pruning import Plan, keep_all
from shapescope.core.model.space import Space

from ..document import Document
from .history import History


class Draft(NamedTuple):
    components: tuple[str, ...]
    plan: Plan


class Drafts(QObject):
    changed = Signal()

    def __init__(self, document: Document, history: History) -> None:
        super().__init__(document)
        self._document, self._history = document, history
        self._drafts: dict[str, Draft] = {}
        document.replaced.connect(lambda: self._drafts.clear())
        self._spaces = document.study.spaces
        document.changed.connect(self._follow_renames)

    def _follow_renames(self) -> None:
        """A renamed space has the very vectors of one whose name is gone."""
        before, study = self._spaces, self._document.study
        self._spaces, known = study.spaces, {space.name for space in before}
        new_names = {id(s.vectors): s.name for s in study.spaces if s.name not in known}
        for old in before:
            is_gone = old.name in self._drafts and old.name not in study.names
            if is_gone and (name := new_names.get(id(old.vectors))):
                self._drafts[name] = self._drafts.pop(old.name)

    def of(self, space: Space) -> Draft:
        draft = self._drafts.get(space.name)
        if draft is None or draft.components != space.components:
            self._drafts[space.name] = Draft(space.components, keep_all(space.dimensions))
        return self._drafts[space.name]

    def push(self, space: Space, plan: Plan) -> None:
        """Make `plan` the space's draft, as a step in the document's history."""
        before, after = self.of(space), Draft(space.components, plan)
        if plan != before.plan:
            back, again = (partial(self._restore, space.name, each) for each in (before, after))
            self._history.record(f"Pruning {space.name} to {len(plan):,}", back, again)
            again()

    def _restore(self, name: str, draft: Draft) -> None:
        self._drafts[name] = draft
        self.changed.emit()

    def finish(self, space: Space, plan: Plan) -> None:
        """`plan` has become a space. The draft ends, unless the user has gone on with it."""
        if self.of(space).plan is plan:
            del self._drafts[space.name]
            self.changed.emit()

    def unfinished(self) -> dict[str, Plan]:
        spaces = (space for space in self._document.study.spaces if space.name in self._drafts)
        return {s.name: plan for s in spaces if len(plan := self.of(s).plan) < s.dimensions}

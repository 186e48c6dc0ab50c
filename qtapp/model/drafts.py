"""Pruning plans that are not yet spaces, each with its own undo history."""

from dataclasses import dataclass, replace
from functools import partial

from PySide6.QtCore import QObject, Signal

from shapescope.core.model.space import Space
from shapescope.core.quality.pruning import Plan, keep_all

from .document import Document
from .history import History


@dataclass
class Draft:
    components: tuple[str, ...]
    plans: list[Plan]
    place: int = 0

    @property
    def plan(self) -> Plan:
        return self.plans[self.place]

    def can_step(self, step: int) -> bool:
        return 0 <= self.place + step < len(self.plans)


class Drafts(QObject):
    changed = Signal()

    def __init__(self, document: Document, history: History) -> None:
        super().__init__(document)
        self._document, self._history = document, history
        self._drafts: dict[str, Draft] = {}
        document.replaced.connect(lambda: self._drafts.clear())

    def of(self, space: Space) -> Draft:
        draft = self._drafts.get(space.name)
        if draft is None or draft.components != space.components:
            self._drafts[space.name] = Draft(space.components, [keep_all(space.dimensions)])
        return self._drafts[space.name]

    def push(self, space: Space, plan: Plan) -> None:
        draft = self.of(space)
        if plan != draft.plan:
            draft.plans = [*draft.plans[: draft.place + 1], plan]
            self.step(space, 1)

    def step(self, space: Space, step: int) -> None:
        """The document's Undo takes this back in its turn, among whatever else the user did."""
        draft = self.of(space)
        before, after = replace(draft), replace(draft, place=draft.place + step)
        back, again = (partial(self._restore, space.name, each) for each in (before, after))
        self._history.record(f"Pruning {space.name} to {len(after.plan):,}", back, again)
        again()

    def _restore(self, name: str, draft: Draft) -> None:
        self._drafts[name] = replace(draft)
        self.changed.emit()

    def finish(self, space: Space, plan: Plan) -> None:
        """`plan` has become a space. The draft ends, unless the user has gone on with it."""
        if self.of(space).plan is plan:
            del self._drafts[space.name]
            self.changed.emit()

    def unfinished(self) -> dict[str, Plan]:
        drafts = {s.name: self.of(s) for s in self._document.study.spaces if s.name in self._drafts}
        return {name: draft.plan for name, draft in drafts.items() if draft.place}

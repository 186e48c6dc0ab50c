"""Which spaces stand side by side."""

from PySide6.QtCore import QObject, Signal

from ..analysis import Analysis
from ..document import Document
from ..notes import Notes


class Lineup(QObject):
    """There is room for `count` spaces. Until the user arranges them, they are ones that differ.

    A `pinned` space never gives way to another. `beside` are the spaces whose results stand beside
    the view that is open.
    """

    changed = Signal()

    def __init__(self, document: Document, analysis: Analysis, notes: Notes) -> None:
        super().__init__(document)
        self._analysis = analysis
        self._notes = notes
        self.count = 3
        self.pinned: frozenset[str] = frozenset()
        self._arranged: list[str] = []
        self._staged: list[str] = []
        self._instead: list[str] = []
        document.replaced.connect(self.reset)

    @property
    def names(self) -> list[str]:
        if not (comparison := self._analysis.comparison):
            return []
        ranking = comparison.ranking
        if staged := [name for name in self._staged if name in ranking.estimates]:
            return staged
        arranged = [name for name in self._arranged if name in ranking.estimates]
        kept = sorted(arranged, key=lambda name: name not in self.pinned)[: self.count]
        usual = [name for name in ranking.contrasting(self.count) if name not in kept]
        return [*(name for name in arranged if name in kept), *usual][: self.count]

    @property
    def is_arranged(self) -> bool:
        return bool(self._arranged)

    @property
    def beside(self) -> list[str]:
        comparison = self._analysis.comparison
        compared = comparison.ranking.estimates if comparison else {}
        return [name for name in self._instead if name in compared] or self.names

    def show_results_of(self, *names: str) -> None:
        """Without names, the results are those of the spaces that stand side by side."""
        if (wanted := list(dict.fromkeys(names))) != self._instead:
            self._instead = wanted
            self.changed.emit()

    def make_room(self, count: int) -> None:
        if count != self.count:
            self.count = count
            self.changed.emit()

    def stage(self, names: list[str]) -> None:
        """Show just those spaces, whatever the room. Without any, the user's own return."""
        self._staged = names
        self._instead = []
        self.changed.emit()

    def reset(self) -> None:
        self.pinned = frozenset()
        self.arrange([])

    def bring(self, name: str) -> None:
        """Show the space in place of an unpinned one. The first gives way last."""
        names, comparison = self.names, self._analysis.comparison
        if not comparison or name in names or name not in comparison.ranking.estimates:
            return
        if free := [each for each in (*names[1:], names[0]) if each not in self.pinned]:
            self.swap(free[0], name)
        else:
            self._notes.post([f"All spaces in view are pinned. Unpin one to see {name}."])

    def swap(self, old: str, new: str) -> None:
        """Put `new` in the place of `old`. If both are in view, they change places."""
        self.arrange([{old: new, new: old}.get(name, name) for name in self.names])

    def move(self, name: str, place: int) -> None:
        others = [each for each in self.names if each != name]
        others.insert(max(place, 0), name)
        self.arrange(others)

    def toggle_pin(self, name: str) -> None:
        names = self.names
        self.pinned ^= {name}
        self.arrange(names)

    def arrange(self, names: list[str]) -> None:
        self._arranged = names
        self._staged = []
        self.pinned &= frozenset(names)
        self.changed.emit()

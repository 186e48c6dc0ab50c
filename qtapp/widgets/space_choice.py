"""The space to work on, kept in step with the list of spaces."""

from shapescope.core.model.space import Space

from ..model.workbench import Workbench
from .controls import Choice


class SpaceChoice(Choice):
    """It offers the spaces that can be a parent, which a fused one cannot."""

    def __init__(self, bench: Workbench) -> None:
        super().__init__((), lambda: bench.selection.choose_space(self.value))
        self._bench = bench
        self.setAccessibleName("Space")

    def follow(self) -> Space:
        """Show the selected space, and return it; for a fused one, the last other choice."""
        study = self._bench.study
        names = [s.name for s in study.spaces if not s.fusion]
        selected = self._bench.selection.space
        self.offer(names, selected if selected in names else None)
        return study.space(self.value)

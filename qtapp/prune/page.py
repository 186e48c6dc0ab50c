"""What the two pages of Prune have in common."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QLayout, QWidget

from shapescope.core.comparison.plan_trials import Trials
from shapescope.core.model.space import Space
from shapescope.core.model.study import Study
from shapescope.core.present.tokens import GAP
from shapescope.core.progress import Progress

from ..model.workbench import Workbench
from ..widgets.controls import Part, column, row
from ..widgets.items.paired_results import PairedResults
from ..widgets.lazy_view import LazyView
from ..widgets.space_choice import chosen_parent
from .map_pair import MapPair

Making = Callable[[Study, str, Progress], Study]


class Page(LazyView):
    """It has `words` for the headline and its line, and may offer a space that can be kept."""

    told = Signal()

    def __init__(self, bench: Workbench, maps: MapPair) -> None:
        super().__init__(bench)
        self.words = "", ""
        self.maps, self.results = maps, PairedResults(bench, ("Before", "After"))
        self.side = QWidget()
        self._basis: tuple[object, ...] = ()
        for signal in (bench.selection.space_changed, bench.analysis.changed):
            signal.connect(self._follow)

    def arrange(self, main: QLayout, *under_maps: Part) -> None:
        self.side.setLayout(column(self.maps, *under_maps))
        upper = row((main, 1), self.side, gap=3 * GAP)
        self.setLayout(column((upper, 8), (self.results, 3), gap=GAP // 2))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.side.setFixedWidth(self.width() // 4 + 2 * GAP)

    @property
    def parent_space(self) -> Space:
        return chosen_parent(self.bench)

    def _follow(self) -> None:
        """Start again only if the space has changed, or something on which its score rests."""
        bench, analysis = self.bench, self.bench.analysis
        space, hidden = bench.selection.space, bench.selection.hidden
        basis = space, hidden, analysis.settings, analysis.use_labels, bench.questions.name
        if basis != self._basis:
            self._basis = basis
            self.invalidate()

    def tell(self, headline: str, line: str = "") -> None:
        self.words = headline, line
        self.told.emit()

    def trials_for(self, parent: Space) -> Callable[..., Trials]:
        """Return the work that sets up trials on the items and queries that Compare uses."""
        bench, study = self.bench, self.bench.study
        spaces = [*bench.selection.shown, parent]
        asked, settings = bench.questions.asked, bench.analysis.settings
        trials = partial(Trials, use_labels=bench.analysis.use_labels, asked=asked)
        return lambda progress: trials(
            study, parent, study.shared_rows(spaces), settings, progress=progress
        )

    def offer(self) -> tuple[str, Making] | None:
        """Return the ending of the smaller space's name, and the work that adds it."""
        raise NotImplementedError

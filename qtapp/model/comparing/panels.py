"""The pictures of each space, made on a worker when a view first asks for them."""

import math
from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QObject, QTimer, Signal

from shapescope.core.comparison.comparing import Comparison
from shapescope.core.comparison.where_it_works import WhereItWorks, where_it_works
from shapescope.core.present.maps.panels import (
    DIFFERENCE,
    HISTOGRAM,
    PLANES,
    U_MATRIX,
    WORKS,
    Panel,
    PanelStyle,
    panel,
)

from ..analysis import Analysis
from ..document import Document
from ..tasks import Tasks

_SHAPES_AN_OCTAVE = 4  # arrays of planes come in few shapes, so that a resize seldom needs new ones
_KEPT_ARRAYS = 48


class _Request(NamedTuple):
    kind: str
    name: str
    style: PanelStyle


class Panels(QObject):
    """`changed` says that any panel may be another now, and `arrived` names a space with a new one.

    `works` has the scores of the queries, as soon as the leading space has its map.
    """

    changed = Signal()
    arrived = Signal(str)

    def __init__(self, tasks: Tasks, document: Document, analysis: Analysis) -> None:
        super().__init__(tasks)
        self._tasks = tasks
        self._document = document
        self._analysis = analysis
        self.style = PanelStyle()
        self.works: WhereItWorks | None = None
        self._trouble = ""
        self._made: dict[_Request, Panel] = {}
        self._wanted: dict[_Request, None] = {}
        analysis.changed.connect(self._follow)
        document.replaced.connect(partial(self.restyle, PanelStyle()))

    def restyle(self, style: PanelStyle) -> None:
        self.style = style
        self._wanted.clear()
        self.changed.emit()

    @property
    def reference(self) -> str:
        """The space that a difference is taken from: the chosen one, or else the best."""
        if not (comparison := self._analysis.comparison):
            return ""
        ranking = comparison.ranking
        return self.style.reference if self.style.reference in ranking.scores else ranking.best

    def _follow(self) -> None:
        comparison = self._analysis.comparison
        if comparison is None:
            self._tasks.cancel("panel", "where it works")
            self.works, self._trouble = None, ""
            self._made.clear()
            self._wanted.clear()
        elif self._can_score(comparison) and not (self.works or self._trouble):
            self._score(comparison)
        self.changed.emit()

    def _can_score(self, comparison: Comparison) -> bool:
        return not self._analysis.is_provisional and comparison.ranking.best in comparison.maps

    def _score(self, comparison: Comparison) -> None:
        def done(works: WhereItWorks) -> None:
            self.works = works
            self.changed.emit()

        def failed(trouble: str) -> None:
            self._trouble = trouble
            self.changed.emit()

        if not self._tasks.running("where it works"):
            work = partial(where_it_works, self._document.view.study, comparison)
            self._tasks.run("where it works", work, done, failed, lane="trials")

    def get(
        self, kind: str, name: str, aspect: float = 1.0, beside: Iterable[str] = ()
    ) -> Panel | None:
        """Return a space's panel, or None until it has arrived. Planes fill a box of that shape."""
        comparison = self._analysis.comparison
        if not (comparison and name in comparison.maps):
            return None
        if kind in (WORKS, DIFFERENCE) and not self.works:
            return Panel(None, self._trouble) if self._trouble else None
        mapped = frozenset(comparison.maps.keys() & beside)
        request = _Request(kind, name, self._style_of(kind, aspect, mapped))
        if request not in self._made:
            self._wanted[request] = None
            QTimer.singleShot(0, self, self._make_next)
        return self._made.get(request)

    def _style_of(self, kind: str, aspect: float, beside: frozenset[str]) -> PanelStyle:
        """Return only what bears on that kind of panel."""
        if kind == U_MATRIX:
            return PanelStyle(self.style.mode, self.style.shared_scale)
        if kind == PLANES:
            steps = math.ceil(_SHAPES_AN_OCTAVE * math.log2(aspect))
            return PanelStyle(order=self.style.order, aspect=2 ** (steps / _SHAPES_AN_OCTAVE))
        if kind == HISTOGRAM:
            return PanelStyle(beside=beside)
        return PanelStyle(reference=self.reference if kind == DIFFERENCE else "")

    def _make_next(self) -> None:
        comparison = self._analysis.comparison
        if not (comparison and self._wanted) or self._tasks.running("panel"):
            return
        request = min(self._wanted, key=lambda each: each.kind == PLANES)  # those take longest
        if request.kind == PLANES:  # its view may have asked for another shape since
            asked = [each for each in self._wanted if each[:2] == request[:2]]
            for each in asked[:-1]:
                del self._wanted[each]
            request = asked[-1]

        def done(made: Panel) -> None:
            self._wanted.pop(request, None)
            self._made[request] = made
            for old in [each for each in self._made if each.kind == PLANES][:-_KEPT_ARRAYS]:
                del self._made[old]
            self.arrived.emit(request.name)
            self._make_next()

        study, (kind, name, style) = self._document.view.study, request
        work = partial(panel, kind, study, comparison, self.works, name, style)
        self._tasks.run(
            "panel", lambda _: work(), done, lambda why: done(Panel(None, why)), lane="charts"
        )

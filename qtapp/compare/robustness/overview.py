"""Which changes of an item each space ignores."""

from itertools import pairwise
from pathlib import Path

import numpy as np
from PySide6.QtCore import QEvent, QObject, QRectF, Qt
from PySide6.QtGui import QFontMetrics
from PySide6.QtWidgets import QBoxLayout

from shapescope.core.media.change import Change
from shapescope.core.model.recipes import descriptor_of
from shapescope.core.model.space import Space
from shapescope.core.model.study import Study
from shapescope.core.present.charts.robustness_charts import Margins, cell_outline, robustness_chart
from shapescope.core.present.charts.score_charts import shortened
from shapescope.core.present.tables.robustness_tables import export_changed, robustness_verdict
from shapescope.core.present.tokens import GAP
from shapescope.core.progress import Progress
from shapescope.core.robustness.measuring import ITEMS, Robustness, robustness
from shapescope.core.wording import counted, listed

from ...model.tasks import in_window_words
from ...model.workbench import Workbench
from ...theme import sized
from ...widgets import dialogs
from ...widgets.charts.chart_view import ChartView
from ...widgets.controls import button, card, column, hint_label, label, panel, row
from ...widgets.lazy_view import LazyView
from .failures import Failures

_READING = (
    "How often a changed item still finds its original first: bright ignores the change. "
    "Tick the changes that your queries will have; click a cell for its failures."
)
_CELL_SHARE = 0.052  # a cell's least share of the width; more leaves less to the sentences
_FEW = 8  # up to so many spaces leave room for the failures below them
_VERY_FEW = 6  # and with so few the sentences stay whole, so the failures open by themselves


def _not_built_in(study: Study, spaces: list[Space]) -> list[str]:
    """The networks, plug-ins and services that would run. A fusion of texts may use any."""
    medium = study.collection.medium
    origins = [origin for space in spaces for origin in study.origins(space)]
    if study.collection.takes_texts and any(space.fusion for space in spaces):
        origins += study.originals
    return [
        space.name
        for space in dict.fromkeys(origins)
        if space.extracted and not (medium and descriptor_of(space) in medium.built_in)
    ]


class RobustnessView(LazyView):
    """`cell` is the space and the change whose `failures` are shown."""

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.found: Robustness | None = None
        self.cell: tuple[str, Change] | None = None
        self._unticked: set[str] = set()
        self._was_cancelled = self._is_running = False
        self.verdict, self.notes = label(role="verdict", wrap=True), hint_label()
        self.message = hint_label(centred=True)
        self.start = button("Start", self._run, role="primary")
        self.export = button("Export the changed items…", self._export, role="link")
        self.heat, self.failures = ChartView(titled=False), Failures(bench)
        self.heat.describe = self._explain
        self.heat.for_print = lambda: (
            robustness_chart(self.found, self.expected) if self.found else None
        )
        self.heat.picked.connect(self._pick)
        self.heat.installEventFilter(self)
        self.failures.closed.connect(lambda: self._show_cell(None))
        self._map = card(self.heat)
        self._parts = row((self._map, 1), (self.failures, 1))
        self._answer = panel(
            column(self.verdict, hint_label(_READING), (self._parts, 1), gap=GAP // 2)
        )
        self._waiting = card(None, self.message, row(None, self.start, None), None)
        footer = row((self.notes, 1), self.export)
        footer.setAlignment(self.export, Qt.AlignmentFlag.AlignRight)
        self.setLayout(column((self._answer, 1), (self._waiting, 1), footer, gap=GAP // 2))
        self._say("")
        bench.selection.shown_changed.connect(self.invalidate)
        bench.document.replaced.connect(self._forget)
        bench.tasks.stopped.connect(self._stopped)

    def _forget(self) -> None:
        self._unticked = set()
        self._was_cancelled = False

    @property
    def expected(self) -> list[str]:
        """The names of the ticked changes; none if all are."""
        changes = self.found.changes if self.found and self._unticked else []
        return [change.name for change in changes if change.name not in self._unticked]

    def invalidate(self) -> None:
        self.bench.tasks.cancel("robustness")
        self._say("")
        super().invalidate()

    def refresh(self) -> None:
        spaces = self.bench.selection.shown
        if not spaces:
            self._say("Tick a space on the left.")
        elif costly := _not_built_in(self.bench.study, spaces):
            self._say(
                f"This changes up to {ITEMS} items in many ways, to see which changes each space "
                f"ignores.\nIt runs {listed(costly, 5)} on each changed item, which may be slow "
                "or, with a service, cost money.",
                "Start",
            )
        elif self._was_cancelled:
            self._say("It was cancelled. What was done is kept.", "Go on")
        else:
            self._run()

    def _say(self, text: str, start: str = "") -> None:
        """Show a message in place of the answer, with a button if `start` names one."""
        self.found = self.cell = None
        self._is_running = False
        self.message.setText(text)
        self.start.setText(start)
        self.start.setVisible(bool(start))
        self._waiting.show()
        for part in (self._answer, self.notes, self.export):
            part.hide()

    def _run(self) -> None:
        study, names = self.bench.study, [space.name for space in self.bench.selection.shown]
        self._say("Changing items, to see whether each still finds its original…")
        self._was_cancelled = False
        self._is_running = True
        self.bench.compute(
            "robustness",
            lambda progress: robustness(study, names, progress=progress),
            self._show,
            self._fail,
            lane="robustness",
            title="Trying changed items",
            unasked=True,
        )

    def _stopped(self) -> None:
        if self._is_running:
            self._was_cancelled = True
            self._say("It was cancelled. What was done is kept.", "Go on")

    def _fail(self, cause: str) -> None:
        can_describe = [*map(self.bench.study.describes_files, self.bench.selection.shown)]
        self._say(cause, "Try again" if any(can_describe) else "")
        self.export.setVisible(not all(can_describe))

    def _show(self, found: Robustness) -> None:
        self.found = found
        self._is_running = False
        self.notes.setText(" ".join(in_window_words(note, note) for note in found.notes))
        self.notes.setVisible(bool(found.notes))
        options = [getattr(note, "option", "") for note in found.notes]
        self.export.setVisible("changed_items" in options)
        self._waiting.hide()
        self._answer.show()
        self._parts.setDirection(
            QBoxLayout.Direction["TopToBottom" if self._has_few else "LeftToRight"]
        )
        self._parts.setStretch(0, len(found.hits) + 4 if self._has_few else 16)
        self._parts.setStretch(1, 12)
        self.failures.lay_out(wide=self._has_few)
        best = next(iter(found.ranked(self.expected)))
        weakest = min(found.changes, key=lambda each: np.nan_to_num(found.share(best, each), nan=1))
        self._show_cell((best, weakest) if len(found.hits) <= _VERY_FEW else None)

    @property
    def _has_few(self) -> bool:
        return bool(self.found and len(self.found.hits) <= _FEW)

    def _show_cell(self, cell: tuple[str, Change] | None) -> None:
        self.cell = cell
        self.failures.setVisible(bool(cell))
        if self.found and cell:
            self.failures.show_cell(self.found, *cell)
        self._draw()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._draw()
        return False

    def _draw(self) -> None:
        if not (found := self.found):
            return
        self.verdict.setText(robustness_verdict(self.bench.study, found, self.expected))
        # Two lines always, or a tick could move the heads from under the pointer.
        self.verdict.setMinimumHeight(2 * self.verdict.fontMetrics().lineSpacing() + 2)
        marks = []
        if self.cell:
            line = list(found.ranked(self.expected)).index(self.cell[0])
            marks.append(cell_outline(found.changes.index(self.cell[1]), line))
        self.heat.show_chart(robustness_chart(found, self.expected, self._fit(found)), marks)

    def _fit(self, found: Robustness) -> Margins:
        """Size the map so that its heads fit. The sentences give way to failures beside it."""
        metrics = QFontMetrics(sized(self.font(), "small"))  # as a plot's
        line, advance = metrics.height(), metrics.horizontalAdvance
        names = max(advance(shortened(name)) for name in found.hits) + 2 * GAP
        heads = [*(advance(change.title) for change in found.changes), advance("Mean")]
        cell = max(left + right for left, right in pairwise(heads)) / 2 + 3 * GAP // 2
        cell = max(cell, self.heat.width() * _CELL_SHARE)
        room = max(self.heat.width() - names - len(heads) * cell, 0)
        letter = max(advance(text) / len(text) for text in map(found.sentence, found.hits))
        above = 2.4 * line
        height = max(self.heat.height() - above - 2 * line, line) / len(found.hits)
        return Margins(
            above=above / height,
            beside=0 if self.cell and not self._has_few else room / cell,
            letters=max(int((room - 3 * GAP) / letter), 10),
            lines=max(1, int(height / line)),
            boxes=True,
        )

    def _at(self, x: float, y: float) -> tuple[str | None, Change | None]:
        """The space in that row and the change in that column."""
        spaces = list(self.found.ranked(self.expected)) if self.found else []
        changes = self.found.changes if self.found else []
        space = spaces[int(y)] if 0 <= y < len(spaces) else None
        return space, changes[int(x)] if 0 <= x < len(changes) else None

    def _explain(self, x: float, y: float) -> str:
        space, change = self._at(x, y)
        if not (self.found and space):
            return f"Tried {change.words(change.usual)}. Click to tick or untick." if change else ""
        if not change:
            return f"{space}: {self.found.sentence(space)}"
        share = self.found.share(space, change)
        result = "was not tried" if np.isnan(share) else f"finds {share:.0%} of the originals first"
        return f"{space} {result}, {change.words(change.usual)}."

    def _pick(self, area: QRectF) -> None:
        space, change = self._at(area.center().x(), area.center().y())
        if not (self.found and change):
            return
        if space is None:
            self._unticked ^= {change.name}
            if len(self._unticked) == len(self.found.changes):
                self._unticked = set()
            self._draw()
        elif not np.isnan(self.found.share(space, change)):
            self._show_cell((space, change))

    def _export(self) -> None:
        folder = dialogs.choose_folder(self, "The folder for the changed items")
        if folder is None:
            return
        study = self.bench.study

        def work(progress: Progress) -> list[str]:
            target: Path = folder / "changed-items" if any(folder.iterdir()) else folder
            count = export_changed(study, target, progress=progress)
            return [f"Wrote {counted(count, 'changed item')} to {target}."]

        title, noted = "Writing the changed items", self.bench.notes.post
        self.bench.tasks.run(f"export {folder}", work, noted, lane="files", title=title)

"""The second space, the colour bar and the sentence that go with an explanation of a match."""

from collections.abc import Callable, Sequence

from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import QWidget

from shapescope.core.errors import ShapescopeError
from shapescope.core.explanation.explaining import can_explain, explain_in, needs_download
from shapescope.core.model.queries.query import Query
from shapescope.core.model.space import Space
from shapescope.core.present.charts.chart import ColourBar
from shapescope.core.present.scenes.match_pictures import (
    READING,
    colour_bar,
    match_items,
    match_panels,
)
from shapescope.core.present.tokens import GAP
from shapescope.core.progress import Progress

from ..model.pictures import to_image
from ..model.workbench import Workbench
from ..widgets.controls import Choice, column, hint_label, label, row
from .flat import FlatViewer
from .viewer import Viewer


class ExplanationControls(QWidget):
    """Its jobs share the slot "scene" with the viewers' other jobs, so the newest wins.

    The choice of the `second` space is left for its owner to place.
    """

    def __init__(
        self,
        bench: Workbench,
        viewer: Viewer,
        flat: FlatViewer,
        changed: Callable[[], None],
    ) -> None:
        super().__init__()
        self._bench, self._changed = bench, changed
        self._viewer, self._flat = viewer, flat
        self._chosen: str | None = None
        self.second = Choice((), self._choose, "The space to show beside the selected one.")
        self.second.setAccessibleName("Second space")
        self._bar, self._low, self._high = label(), label(role="muted"), label(role="muted")
        self._bar.setScaledContents(True)
        self._bar.setFixedHeight(GAP)
        self._bar.setMinimumWidth(GAP)
        self.reading = hint_label(READING)
        key = row(self._low, (self._bar, 1), self._high)
        self.setLayout(column(key, self.reading, gap=GAP // 2))
        bench.tasks.stopped.connect(self._stopped)
        bench.selection.paired.connect(self._forget_choice)
        bench.document.replaced.connect(self._forget_choice)

    def _choose(self) -> None:
        self._chosen = self.second.value
        self._changed()

    def _forget_choice(self) -> None:
        self._chosen = None

    def offer(self, first: str, spaces: Sequence[Space]) -> None:
        """Until the user chooses a second space, it is the first of the others."""
        names = [each.name for each in spaces if each.name != first]
        options = {f"Beside {name}": name for name in names} | {"One space": ""}
        self.second.offer(options, self._chosen or next(iter(options.values())))
        if self._chosen == "":
            self.second.show_value("")

    def explain(self, first: str, query: Query, item: int) -> None:
        study, second = self._bench.study, self.second.value
        is_3d = self._bench.shows_meshes

        def work(progress: Progress) -> tuple[list, ColourBar, list[str]]:
            spaces, notes = [study.space(first)], []
            if second and can_explain(study, study.space(second)):
                spaces.append(study.space(second))
            elif second:
                notes.append(f"'{second}' cannot describe a changed item, and is left out.")
            if any(needs_download(study, space, query, item) for space in spaces):
                raise ShapescopeError(
                    "This needs a model that is not here yet; "
                    "update the study (Ctrl+R) to download it."
                )
            found = explain_in(study, spaces, query, item, progress)
            notes += [note for each in found for note in each.notes]
            return match_panels(found) if is_3d else match_items(found), colour_bar(), notes

        self._say("Removing each part in turn…")
        title = "Explaining the match"
        self._bench.compute("scene", work, self._show, self._say, lane="scene", title=title)

    def _show(self, found: tuple[list, ColourBar, list[str]]) -> None:
        shown, bar, notes = found
        self._bar.setPixmap(QPixmap.fromImage(to_image(bar.colours[None])))
        self._low.setText(bar.low)
        self._high.setText(bar.high)
        self.reading.setText(" ".join([READING, *notes]))
        if self._bench.shows_meshes:
            self._viewer.show_panels(shown)
        else:
            self._flat.show_items(shown)

    def _say(self, text: str) -> None:
        self.reading.setText(READING)
        self._viewer.say(text)
        self._flat.say(text)

    def _stopped(self) -> None:
        if self.isVisible() and not (self._viewer.panels or self._flat.viewer_items):
            self._say("Stopped. Choose another result or space to start again.")

"""The dialog that combines spaces by weights, into a fusion or a join, and scores the result."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QGridLayout, QLineEdit, QSlider, QWidget

from shapescope.core.algorithms.fusion.joining import DIMENSIONS
from shapescope.core.comparison.trying import trial_words
from shapescope.core.model.study import FUSED, Outcome, Study
from shapescope.core.present.tokens import GAP
from shapescope.core.progress import Progress
from shapescope.core.transforms.fuse import fusing
from shapescope.core.transforms.join.joining import join

from ..model.workbench import Workbench
from ..widgets.controls import (
    Choice,
    Name,
    column,
    form,
    hint_label,
    label,
    panel,
    row,
    scrolling,
    spin,
    styled,
)
from ..widgets.dialogs import Sheet

_FORMS = {"Fused: searches through all its members": False, "Joined: one vector for an index": True}
_PAUSE_MILLISECONDS = 150  # a slider that rests so long is scored
_SLOT = "weights"
Combining = Callable[[Study, str, Progress], Outcome]


def _fused(
    weights: dict[str, float] | None, study: Study, name: str, progress: Progress
) -> Outcome:
    fused = fusing.fuse(study, name=name, weights=weights, progress=progress)
    return Outcome(fused, [f"{name}: {fused.space(name).summary}"])


def fuse(bench: Workbench) -> None:
    """Make `fused` anew, with weights that are chosen without labels."""
    bench.edits.run("Fusing", lambda study, progress: _fused(None, study, FUSED, progress))


class WeightsDialog(Sheet):
    """It starts from the chosen fusion's weights. Only a fusion by weights may be replaced."""

    def __init__(self, parent: QWidget, bench: Workbench, *, joins: bool = False) -> None:
        self._bench = bench
        study, chosen = bench.study, bench.study.space(bench.selection.space)
        fused = next((space for space in (chosen, *study.spaces) if space.fusion), None)
        weights = fused.weights if fused else {chosen.name: 1.0}
        is_own = chosen.combination and chosen.combination.weights and chosen.name != FUSED
        self._edited = chosen.name if is_own else ""
        names = dict.fromkeys([*weights, *(s.name for s in study.spaces if not s.fusion)])
        self.sliders = {each: QSlider(Qt.Orientation.Horizontal) for each in names}
        self._shares = {each: label(role="muted") for each in names}
        self.kind, self.name = Choice(_FORMS, self._change_form), QLineEdit()
        self.kind.show_value(joins)
        self.dimensions = spin(2, 4096, DIMENSIONS, suffix=" dimensions")
        self.score = label(wrap=True)
        self.score.setFixedHeight(5 * GAP)
        fields = form({"Name": self.name, "Form": panel(row((self.kind, 1), self.dimensions))})
        reading = hint_label("Each space's share in the distance. Spaces at 0 are left out.")
        content = column(fields, reading, (scrolling(self._grid(weights)), 1), self.score)
        super().__init__(parent, "Combine spaces", content, "Keep as a space")
        self.resize(540, min(660, 230 + 22 * len(names)))
        self._resting = QTimer(self, singleShot=True, interval=_PAUSE_MILLISECONDS)
        self._resting.timeout.connect(self._try)
        for slider in self.sliders.values():
            slider.valueChanged.connect(self._change)
        self.dimensions.valueChanged.connect(self._change)
        self.name.textChanged.connect(self._check_name)
        self.accepted.connect(self._keep)
        self.finished.connect(self._stop)
        self._change_form()

    def _grid(self, weights: dict[str, float]) -> QGridLayout:
        grid = QGridLayout()
        grid.setColumnStretch(1, 1)
        grid.setColumnMinimumWidth(0, 18 * GAP)
        grid.setColumnMinimumWidth(2, 5 * GAP)
        grid.setRowStretch(len(self.sliders), 1)
        for line, (name, slider) in enumerate(self.sliders.items()):
            slider.setMaximum(100)
            slider.setValue(round(100 * weights.get(name, 0)))
            slider.setAccessibleName(name)
            for place, part in enumerate((Name(name, ""), slider, self._shares[name])):
                grid.addWidget(part, line, place)
        return grid

    @property
    def _weights(self) -> dict[str, float]:
        return {name: slider.value() for name, slider in self.sliders.items() if slider.value()}

    @property
    def _wanted_name(self) -> str:
        return self.name.text().strip() or self.name.placeholderText()

    def _combining(self) -> Combining:
        weights, dimensions = self._weights, self.dimensions.value()
        if not self.kind.value:
            return partial(_fused, weights)
        return lambda study, name, progress: join(
            study, name=name, weights=weights, dimensions=dimensions, progress=progress
        )

    def _change_form(self) -> None:
        joins, free = self.kind.value, self._bench.study.free_name
        self.dimensions.setVisible(joins)
        self.name.setPlaceholderText(free("joined") if joins else self._edited or free("mix"))
        self._change()

    def _change(self) -> None:
        weights = self._weights
        for name, share in self._shares.items():
            share.setText(f"{weights[name] / sum(weights.values()):.0%}" if name in weights else "")
        self._stop()
        self._say("Scoring…" if weights else "Give a space a share.", "muted")
        if weights:
            self._resting.start()
        self._check_name()

    def _check_name(self) -> None:
        name = self._wanted_name
        is_replaced = name == self._edited and not self.kind.value
        is_taken = name in (*self._bench.study.names, FUSED) and not is_replaced
        self.go.setText("That name is taken" if is_taken else "Keep as a space")
        self.go.setEnabled(bool(self._weights) and not is_taken)

    def _say(self, text: str, role: str = "heading") -> None:
        styled(self.score, role).setText(text)

    def _try(self) -> None:
        bench, combining = self._bench, self._combining()
        study, queries, use_labels = bench.study, bench.questions.name, bench.analysis.use_labels
        ranking, name = bench.analysis.ranking, study.free_name("these weights")
        rivals = [each for each in (FUSED, ranking.best if ranking else "") if each in study.names]

        def work(progress: Progress) -> str:
            tried = study.adding(combining(study.whole(), name, progress).study.space(name))
            return trial_words(tried, name, rivals, queries, use_labels, progress)

        bench.compute(_SLOT, work, self._say, partial(self._say, role="warning"), lane="charts")

    def _stop(self) -> None:
        self._resting.stop()
        self._bench.tasks.cancel(_SLOT)

    def _keep(self) -> None:
        bench, name, combining = self._bench, self._wanted_name, self._combining()
        title, choose = "Joining" if self.kind.value else "Fusing", bench.selection.choose_space
        bench.edits.run(title, lambda study, p: combining(study, name, p), partial(choose, name))

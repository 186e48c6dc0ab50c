"""The dialog that shows and changes what a fused space is made of."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QSlider, QWidget

from shapescope.core.model.study import FUSED, Outcome, Study
from shapescope.core.present.tokens import GAP
from shapescope.core.progress import Progress
from shapescope.core.transforms.fuse import fusing

from ..model.workbench import Workbench
from ..widgets.controls import Name, button, column, hint_label, label, scrolling
from ..widgets.dialogs import Sheet


def fuse(bench: Workbench, name: str = FUSED, weights: dict[str, float] | None = None) -> None:
    """Without `weights`, they are chosen without labels."""

    def work(study: Study, progress: Progress) -> Outcome:
        fused = fusing.fuse(study, name=name, weights=weights, progress=progress)
        return Outcome(fused, [f"{name}: {fused.space(name).summary}"])

    bench.edits.run("Fusing", work, lambda: bench.selection.choose_space(name) if weights else None)


class WeightsDialog(Sheet):
    def __init__(self, parent: QWidget, bench: Workbench) -> None:
        study, chosen = bench.study, bench.study.space(bench.selection.space)
        fused = next((s for s in (chosen, *study.spaces) if s.fusion), None)
        name, weights = (fused.name, fused.weights) if fused else (study.free_name(FUSED), {})
        names = dict.fromkeys([*weights, *(s.name for s in study.spaces if not s.fusion)])
        self.sliders = {each: QSlider(Qt.Orientation.Horizontal) for each in names}
        self._shares = {each: label(role="muted") for each in names}
        grid = QGridLayout()
        grid.setColumnStretch(1, 1)
        grid.setColumnMinimumWidth(0, 18 * GAP)
        grid.setColumnMinimumWidth(2, 5 * GAP)
        grid.setRowStretch(len(names), 1)
        for line, (each, slider) in enumerate(self.sliders.items()):
            slider.setMaximum(100)
            slider.setValue(round(100 * weights.get(each, 0)))
            slider.setAccessibleName(each)
            for place, part in enumerate((Name(each, ""), slider, self._shares[each])):
                grid.addWidget(part, line, place)

        def choose() -> None:
            self.reject()
            fuse(bench, name)

        reading = hint_label("Each space's share in the fused distance. Spaces at 0 are left out.")
        self.automatic = button("Let Shapescope choose, without labels", choose, role="link")
        content = column(reading, (scrolling(grid), 1), self.automatic)
        super().__init__(parent, f"Weights of {name}", content, "Apply")
        self.resize(480, min(620, 140 + 22 * len(names)))
        for slider in self.sliders.values():
            slider.valueChanged.connect(self._show_shares)
        self._show_shares()
        self.accepted.connect(lambda: fuse(bench, name, self._weights()))

    def _weights(self) -> dict[str, float]:
        return {name: slider.value() for name, slider in self.sliders.items() if slider.value()}

    def _show_shares(self) -> None:
        weights = self._weights()
        self.go.setEnabled(bool(weights))
        for name, share in self._shares.items():
            share.setText(f"{weights[name] / sum(weights.values()):.0%}" if name in weights else "")

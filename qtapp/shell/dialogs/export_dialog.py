"""The choice of which data to take away."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from PySide6.QtWidgets import QButtonGroup, QLayout, QRadioButton, QWidget

from shapescope.core.present.tokens import GAP

from ...widgets.controls import Choice, card, column, label, panel, row
from ...widgets.dialogs import Sheet


class Offer(NamedTuple):
    """Something to export, with a line on its `purpose`. Both functions take a space's name."""

    title: str
    purpose: str
    write: Callable[[str], None]
    applies: Callable[[str], bool] = lambda space: True


class ExportDialog(Sheet):
    """It shows the offers that apply: those `of_space`, for one of the `spaces`, and `others`."""

    def __init__(
        self,
        parent: QWidget,
        spaces: Sequence[str],
        selected: str,
        of_space: Sequence[Offer],
        others: Sequence[Offer],
    ) -> None:
        self.space = Choice(spaces, self._show_what_applies)
        self.space.show_value(selected)
        self.space.setAccessibleName("Space")
        self.buttons = QButtonGroup()
        self._lines: list[tuple[Offer, QWidget]] = []
        heading = row(label("From the space", "heading"), (self.space, 1))
        content = column(heading, card(*map(self._line, of_space)))
        if others:
            content.addSpacing(GAP)
            content.addWidget(label("From the study", "heading"))
            content.addWidget(card(*map(self._line, others)))
        super().__init__(parent, "Export data", content, "Save…")
        if layout := self.layout():
            layout.setSizeConstraint(QLayout.SizeConstraint.SetFixedSize)
        self.accepted.connect(self._write)
        self._show_what_applies()
        self.buttons.button(self.buttons.checkedId()).setFocus()

    def _line(self, offer: Offer) -> QWidget:
        choice, purpose = QRadioButton(offer.title), label(offer.purpose, "muted")
        choice.setAccessibleDescription(offer.purpose)
        choice.setMinimumWidth(20 * GAP)
        purpose.setMinimumWidth(56 * GAP)
        line = panel(row(choice, (purpose, 1), margin=GAP // 2))
        self.buttons.addButton(choice, len(self._lines))
        self._lines.append((offer, line))
        return line

    def _show_what_applies(self) -> None:
        applying = [offer.applies(self.space.value) for offer, _ in self._lines]
        for (_, line), applies in zip(self._lines, applying):
            line.setVisible(applies)
        if self.buttons.checkedId() < 0 or not applying[self.buttons.checkedId()]:
            self.buttons.button(applying.index(True)).setChecked(True)

    def _write(self) -> None:
        self._lines[self.buttons.checkedId()][0].write(self.space.value)

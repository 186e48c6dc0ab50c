"""Giving and withdrawing consent to send texts to an embedding service."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QTreeWidget, QTreeWidgetItem, QWidget

from shapescope.core.media.pretrained.consent import (
    allow_service,
    allowed_services,
    withdraw_service,
)
from shapescope.core.progress import Progress

from ...model.workbench import Workbench
from ...widgets.controls import button, card, column, form, hint_label, row
from ...widgets.dialogs import Sheet

_TERMS = (
    "Once you allow an address, any study on this computer that names it sends its texts and your "
    "questions there, and the service may charge for them. Its key is read from the environment "
    "variable, goes to no other address, and is never saved."
)


class ServicesDialog(Sheet):
    """The allowed addresses. Opened for a `wanted` one, it closes once that is `allowed`."""

    allowed = Signal()

    def __init__(self, parent: QWidget, bench: Workbench, wanted: str = "") -> None:
        self._bench = bench
        self._wanted = wanted
        self.list = QTreeWidget()
        self.list.setRootIsDecorated(False)
        self.list.setHeaderLabels(["Allowed address", "Key variable"])
        self.list.setColumnWidth(0, 360)
        self.address = QLineEdit(wanted, placeholderText="http://localhost:11434/v1")
        self.variable = QLineEdit(placeholderText="Its name, if the service needs a key")
        self.allow = button("Allow Sending Texts", self._allow)
        self.withdraw = button("Withdraw", self._withdraw)
        self.problem = hint_label()
        content = column(
            (card(self.list), 1),
            form({"Address": self.address, "Key variable": self.variable}),
            hint_label(_TERMS),
            row((self.problem, 1), self.withdraw, self.allow),
        )
        super().__init__(parent, "Embedding services", content)
        self.resize(620, 420)
        self.list.itemSelectionChanged.connect(self._enable)
        self.address.textChanged.connect(self._enable)
        self.finished.connect(lambda: bench.tasks.cancel("services"))
        self._enable()
        self._change(lambda: None)

    def _enable(self) -> None:
        self.allow.setEnabled(bool(self.address.text().strip()))
        self.withdraw.setEnabled(bool(self.list.selectedItems()))

    def _allow(self) -> None:
        variable = self.variable.text().strip()
        self._change(partial(allow_service, self.address.text(), key_variable=variable))

    def _withdraw(self) -> None:
        self._change(partial(withdraw_service, self.list.selectedItems()[0].text(0)))

    def _change(self, edit: Callable[[], None]) -> None:
        def work(progress: Progress) -> dict[str, str]:
            edit()
            return allowed_services()

        self._bench.tasks.run("services", work, self._show, self.problem.setText, lane="files")

    def _show(self, allowed: dict[str, str]) -> None:
        self.problem.clear()
        self.list.clear()
        for address, variable in allowed.items():
            QTreeWidgetItem(self.list, [address, variable])
        if self._wanted in allowed:
            self.allowed.emit()
            self.accept()

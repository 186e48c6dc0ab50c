"""What the status bar tells the user about the last action."""

from PySide6.QtCore import QObject, Signal


class Notes(QObject):
    posted = Signal(list)

    def post(self, notes: list[str]) -> None:
        self.posted.emit(notes)

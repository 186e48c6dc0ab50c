"""Questions to the user."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from PySide6.QtCore import QMimeData, Qt
from PySide6.QtWidgets import QDialog, QFileDialog, QLayout, QMessageBox, QPlainTextEdit, QWidget

from shapescope.core.present.tokens import GAP

from .controls import button, column, menu_text, row


def ask(parent: QWidget, question: str, *answers: str) -> str | None:
    """One of `answers`, of which the first is the default, or None for Cancel."""
    box = QMessageBox(QMessageBox.Icon.NoIcon, "Shapescope", question, parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    buttons = [
        box.addButton(menu_text(answer), QMessageBox.ButtonRole.AcceptRole) for answer in answers
    ]
    box.addButton("Cancel", QMessageBox.ButtonRole.RejectRole)
    box.setDefaultButton(buttons[0])
    box.exec()
    box.deleteLater()
    return next((answer for answer, b in zip(answers, buttons) if b is box.clickedButton()), None)


def pick(parent: QWidget, question: str, answers: Sequence[str]) -> str | None:
    """As `ask`, but a single answer is taken without asking."""
    return answers[0] if len(answers) == 1 else ask(parent, question, *answers)


class Sheet(QDialog):
    """A dialog with `content` above its buttons. Without an `action` it can only be closed."""

    def __init__(self, parent: QWidget, title: str, content: QLayout, action: str = "") -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.go = button(action or "Close", self.accept, role="primary")
        self.go.setDefault(True)
        cancel = [button("Cancel", self.reject)] if action else []
        self.setLayout(
            column((content, 1), row(None, *cancel, self.go), margin=2 * GAP, gap=2 * GAP)
        )


def text_box(text: str = "") -> QPlainTextEdit:
    box = QPlainTextEdit()
    box.setPlainText(text)
    box.setReadOnly(True)
    box.setTabChangesFocus(True)
    return box


def show_text(parent: QWidget, title: str, lines: list[str]) -> None:
    sheet = Sheet(parent, title, column(text_box("\n".join(lines))))
    sheet.resize(680, 420)
    sheet.open()


def choose_folder(parent: QWidget, title: str) -> Path | None:
    name = QFileDialog.getExistingDirectory(parent, title)
    return Path(name) if name else None


def choose_files(parent: QWidget, title: str, suffixes: tuple[str, ...]) -> list[Path]:
    patterns = " ".join(f"*{s} *{s.upper()}" for s in suffixes)
    names = QFileDialog.getOpenFileNames(
        parent, title, "", f"Supported files ({patterns});;All files (*)"
    )
    return [Path(name) for name in names[0]]


def choose_file(parent: QWidget, title: str, suffixes: tuple[str, ...]) -> Path | None:
    return next(iter(choose_files(parent, title, suffixes)), None)


def local_files(data: QMimeData) -> list[Path]:
    """Return the files that were dropped or pasted."""
    return [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()]


def choose_target(parent: QWidget, name: str, kinds: Mapping[str, str]) -> Path | None:
    """A file to write. `kinds` names each suffix; the chosen one is added if none was typed."""
    filters = {f"{kind} (*{suffix})": suffix for suffix, kind in kinds.items()}
    stem = "-".join("".join(c if c.isalnum() else " " for c in name).split())[:80]
    usual = next(iter(kinds))
    typed, chosen = QFileDialog.getSaveFileName(parent, "Save as", stem + usual, ";;".join(filters))
    if not typed or Path(typed).suffix.lower() in kinds:
        return Path(typed) if typed else None
    path = Path(typed + filters.get(chosen, usual))
    if path.is_file() and not ask(parent, f"{path.name} exists. Replace it?", "Replace"):
        return None
    return path

"""A contender's chance of being the best, as a bar."""

from PySide6.QtWidgets import QProgressBar, QWidget

from ..widgets.controls import Name, column, label, row


class ChanceBar(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.name = Name(role="")
        self.share = label()
        self.bar = QProgressBar(textVisible=False)
        self.setLayout(column(row((self.name, 1), self.share), self.bar, gap=2))

    def show_chance(self, name: str, chance: float) -> None:
        self.name.setText(name)
        if chance > 0.99:
            self.share.setText("> 99%")
        elif chance < 0.01:
            self.share.setText("< 1%")
        else:
            self.share.setText(f"{chance:.0%}")
        self.bar.setValue(round(100 * chance))

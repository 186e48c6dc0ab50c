"""The preview of a figure, with its width and its panels."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from shapescope.core.present.charts.chart import Chart
from shapescope.core.present.figures.drawing import WIDTHS, Page, render

from ...model.workbench import Workbench
from ...theme import GAP, colour
from ...widgets.controls import Choice, card, column, form, label, panel, row, spin
from ...widgets.dialogs import Sheet

_CHECKED = Qt.CheckState.Checked


class _Preview(QWidget):
    image, message = QImage(), "Drawing the figure…"

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            if self.image.isNull():
                painter.setPen(colour("muted"))
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, self.message)
                return
            keep = Qt.AspectRatioMode.KeepAspectRatio
            smooth = Qt.TransformationMode.SmoothTransformation
            area = QRect(self.rect().topLeft(), self.image.size().scaled(self.size(), keep))
            area.moveCenter(self.rect().center())
            painter.drawImage(
                area, self.image.scaled(area.size() * self.devicePixelRatio(), keep, smooth)
            )
            painter.setPen(colour("line"))
            painter.drawRect(area.adjusted(0, 0, -1, -1))


class FigureDialog(Sheet):
    """When it is accepted, `panels` and `page` say what to write."""

    def __init__(self, parent: QWidget, bench: Workbench, charts: Sequence[Chart]) -> None:
        self._bench, self._charts = bench, charts
        self.preview = _Preview()
        self.list = QListWidget()
        self.measures = label(role="muted")
        widths = {f"{name}, {inches:g} in": inches for name, inches in WIDTHS.items()}
        self.wide = Choice(widths)
        self.across = spin(0, len(charts), 0, lowest="What fits")
        usual = Page().width if len(charts) > 1 else WIDTHS["A text's width"]
        self.wide.show_value(float(str(bench.settings.value(self._setting, usual))))
        for chart in charts:
            QListWidgetItem(chart.title.partition("\n")[0], self.list).setCheckState(_CHECKED)
        several = panel(column(form({"Across": self.across}), (card(self.list), 1)))
        options = panel(column(form({"Width": self.wide}), (several, 99), None, self.measures))
        options.setFixedWidth(30 * GAP)
        super().__init__(
            parent, "Export a figure", row((self.preview, 1), options, gap=2 * GAP), "Save…"
        )
        several.setVisible(len(charts) > 1)
        self.resize(parent.size() * 0.85)
        for changed in (
            self.wide.currentIndexChanged,
            self.across.valueChanged,
            self.list.itemChanged,
        ):
            changed.connect(lambda: self._draw())
        self.finished.connect(lambda: bench.tasks.cancel("preview"))
        self.accepted.connect(lambda: bench.settings.setValue(self._setting, self.wide.value))
        self._draw()

    @property
    def _setting(self) -> str:
        return f"figures/{'sheet' if len(self._charts) > 1 else 'single'}"

    @property
    def panels(self) -> list[Chart]:
        return [c for i, c in enumerate(self._charts) if self.list.item(i).checkState() == _CHECKED]

    @property
    def page(self) -> Page:
        return Page(self.wide.value, self.across.value())

    def _draw(self) -> None:
        charts, page = self.panels, self.page
        self.go.setEnabled(bool(charts))
        if not charts:
            self._bench.tasks.cancel("preview")
            self._show("Tick a panel.")
            return
        height = page.arrange(charts)[1]
        self.measures.setText(f"{page.width:g} × {height:.1f} inches")
        dpi = 1400 / max(page.width, height)
        run = partial(self._bench.tasks.run, "preview", lane="files")
        run(lambda _: QImage.fromData(render(charts, "png", page, dpi)), self._show, self._show)

    def _show(self, shown: QImage | str) -> None:
        self.preview.image = QImage() if isinstance(shown, str) else shown
        self.preview.message = shown if isinstance(shown, str) else ""
        self.preview.update()

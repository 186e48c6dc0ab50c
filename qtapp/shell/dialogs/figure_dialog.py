"""The preview of a figure, with its width, its panels and their titles."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QMargins, QRect, QSignalBlocker, Qt
from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QPlainTextEdit, QWidget

from shapescope.core.present.charts.chart import Chart
from shapescope.core.present.figures.drawing import WIDTHS, Page, render
from shapescope.core.present.tokens import GAP

from ...model.workbench import Workbench
from ...theme import colour
from ...widgets.controls import Choice, card, check, column, form, label, panel, row, spin
from ...widgets.dialogs import Sheet

_CHECKED = Qt.CheckState.Checked
_PREVIEW_PIXELS = 1400


def _listed(title: str) -> str:
    return title.partition("\n")[0] or "No title"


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
            margins = QMargins(GAP, GAP, GAP, GAP)
            room = self.size().shrunkBy(margins)
            area = QRect(self.rect().topLeft(), self.image.size().scaled(room, keep))
            area.moveCenter(self.rect().center())
            paper = area.marginsAdded(margins)
            painter.fillRect(paper, Qt.GlobalColor.white)
            painter.drawImage(
                area, self.image.scaled(area.size() * self.devicePixelRatio(), keep, smooth)
            )
            painter.setPen(colour("line"))
            painter.drawRect(paper.adjusted(0, 0, -1, -1))


class FigureDialog(Sheet):
    """When it is accepted, `panels` and `page` say what to write."""

    def __init__(
        self, parent: QWidget, bench: Workbench, charts: Sequence[Chart], across: int = 0
    ) -> None:
        self._bench, self._charts = bench, list(charts)
        self.preview = _Preview()
        self.list = QListWidget()
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.title = QPlainTextEdit()
        self.title.setAccessibleName("Title")
        self.title.setTabChangesFocus(True)
        self.title.setFixedHeight(9 * GAP)
        self.measures = label(role="muted")
        self.wide = Choice({f"{name}, {inches:g} in": inches for name, inches in WIDTHS.items()})
        self.across = spin(0, len(charts), across, lowest="What fits")
        self.letters = check("Panel letters", self._draw)
        self.grey = check("Greyscale", self._draw)
        self._recall()
        for chart in charts:
            QListWidgetItem(_listed(chart.title), self.list).setCheckState(_CHECKED)
        super().__init__(
            parent, "Export a figure", row((self.preview, 1), self._options(), gap=2 * GAP), "Save…"
        )
        self.resize(parent.size() * 0.85)
        self.list.currentRowChanged.connect(self._show_title)
        self.list.setCurrentRow(0)
        self.title.textChanged.connect(self._retitle)
        for changed in (
            self.wide.currentIndexChanged,
            self.across.valueChanged,
            self.list.itemChanged,
        ):
            changed.connect(lambda: self._draw())
        self.finished.connect(lambda: bench.tasks.cancel("preview"))
        self.accepted.connect(self._remember)
        self._draw()

    def _options(self) -> QWidget:
        title = column(label("Title", "muted"), card(self.title), gap=GAP // 2)
        if len(self._charts) > 1:
            fields = form({"Width": self.wide, "Across": self.across})
            ticks = row(self.letters, self.grey)
            options = panel(column(fields, ticks, (card(self.list), 1), title, self.measures))
        else:
            fields = form({"Width": self.wide})
            options = panel(column(fields, self.grey, title, None, self.measures))
        options.setFixedWidth(32 * GAP)
        return options

    @property
    def _width_setting(self) -> str:
        return f"figures/{'sheet' if len(self._charts) > 1 else 'single'}"

    def _recall(self) -> None:
        settings = self._bench.settings
        usual = Page().width if len(self._charts) > 1 else WIDTHS["A text's width"]
        self.wide.show_value(float(str(settings.value(self._width_setting, usual))))
        self.letters.setChecked(bool(settings.value("figures/letters", True, bool)))
        self.grey.setChecked(bool(settings.value("figures/grey", False, bool)))

    def _remember(self) -> None:
        settings = self._bench.settings
        settings.setValue(self._width_setting, self.wide.value)
        settings.setValue("figures/letters", self.letters.isChecked())
        settings.setValue("figures/grey", self.grey.isChecked())

    @property
    def panels(self) -> list[Chart]:
        return [c for i, c in enumerate(self._charts) if self.list.item(i).checkState() == _CHECKED]

    @property
    def page(self) -> Page:
        letters, grey = self.letters.isChecked(), self.grey.isChecked()
        return Page(self.wide.value, self.across.value(), letters=letters, grey=grey)

    def _show_title(self, place: int) -> None:
        with QSignalBlocker(self.title):
            self.title.setPlainText(self._charts[place].title)

    def _retitle(self) -> None:
        place, title = self.list.currentRow(), self.title.toPlainText()
        self._charts[place] = replace(self._charts[place], title=title)
        self.list.item(place).setText(_listed(title))
        self._draw()

    def _draw(self) -> None:
        charts, page = self.panels, self.page
        self.go.setEnabled(bool(charts))
        if not charts:
            self._bench.tasks.cancel("preview")
            self._show("Tick a panel.")
            return
        dpi = _PREVIEW_PIXELS / page.width
        run = partial(self._bench.tasks.run, "preview", lane="files")
        run(lambda _: QImage.fromData(render(charts, "png", page, dpi)), self._show, self._show)

    def _show(self, shown: QImage | str) -> None:
        if isinstance(shown, str):
            self.preview.image, self.preview.message = QImage(), shown
            self.measures.clear()
        else:
            self.preview.image, width = shown, self.wide.value
            height = width * shown.height() / shown.width()
            self.measures.setText(f"{width:g} × {height:.1f} inches")
        self.preview.update()

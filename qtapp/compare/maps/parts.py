"""The parts that both the columns and the wall are made of."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QRect, Qt
from PySide6.QtWidgets import QWidget

from shapescope.core.arrays import IntArray
from shapescope.core.present.charts.chart import Chart
from shapescope.core.present.maps.map_charts import colouring_column
from shapescope.core.present.maps.panels import HISTOGRAM, PLANES, U_MATRIX, WORKS
from shapescope.core.present.maps.readings import heading_of
from shapescope.core.present.tokens import GAP
from shapescope.core.wording import counted

from ...model.workbench import Workbench
from ...widgets.charts.key import Key
from ...widgets.controls import Name, label, row, styled, tip
from .histogram_canvas import HistogramCanvas
from .linked import LinkedCanvas
from .map_canvas import MapCanvas
from .peek import Peek
from .plane_canvas import PlaneCanvas

LINE = 14  # the height of a caption
_CANVASES: dict[str, type[LinkedCanvas]] = {HISTOGRAM: HistogramCanvas, PLANES: PlaneCanvas}


def map_aspect(bench: Workbench) -> float:
    """Return how many times wider than high the maps are."""
    width, height = bench.analysis.settings.grid.positions.max(axis=0) + 1
    return float(width / height)


class Picture:
    """One kind of panel of one space: its canvas and its caption, which their `parent` places."""

    def __init__(self, parent: QWidget, bench: Workbench, peek: Peek, kind: str) -> None:
        self._bench = bench
        self.kind = kind
        self.canvas = _CANVASES.get(kind, MapCanvas)(bench, peek, kind)
        self.caption = label(role="finding", wrap=True)
        self.caption.setAlignment(Qt.AlignmentFlag.AlignTop)
        self._words = ""
        for part in (self.canvas, self.caption):
            part.setParent(parent)

    def place(self, canvas: QRect | None, caption: QRect | None = None) -> None:
        """A part without a place is hidden."""
        for part, area in ((self.canvas, canvas), (self.caption, caption)):
            if area:
                part.setGeometry(area)
            part.setVisible(bool(area))

    def show_space(self, name: str, beside: Iterable[str]) -> None:
        """Histograms share their axes with those of the spaces `beside` them."""
        if self.canvas.isHidden():
            return
        aspect = max(self.canvas.width(), 1) / max(self.canvas.height(), 1)
        panel = self._bench.panels.get(self.kind, name, aspect, beside)
        comparison = self._bench.analysis.comparison
        is_reshaping = comparison and self.canvas.trained is comparison.maps.get(name)
        if panel or not (is_reshaping and self.kind in (PLANES, HISTOGRAM)):
            self.canvas.show_panel(name, panel)
            self._words = panel.caption if panel and panel.chart else ""
            styled(self.caption, "caution" if panel and panel.warn else "finding")
        self.caption.setText(self._words.replace(" ± ", "\u00a0±\u00a0"))

    def as_shown(self, title: str) -> Chart:
        """Return the picture under that `title` and its caption. One that is missing is blank."""
        chart = self.canvas.as_shown() or Chart("", [])
        words = self._words or self.canvas.message
        return replace(chart, title="\n".join(filter(None, [title, words])))


class RowHeading(QWidget):
    """What a kind of panel is, how to read it, and its key."""

    def __init__(self, parent: QWidget, bench: Workbench) -> None:
        super().__init__(parent)
        self._bench = bench
        self.title, self.reading = label(role="heading"), Name(role="small")
        self.key = styled(Key(lines=1), "small")
        self.setLayout(row(self.title, (self.reading, 1), self.key))

    def describe(self, kind: str, charts: list[Chart], *, with_legend: bool = False) -> None:
        """A row that has no legend below it shows one here, in place of the reading."""
        comparison, panels = self._bench.analysis.final, self._bench.panels
        style = replace(panels.style, reference=panels.reference)
        heading = heading_of(kind, comparison, style, charts)
        self.title.setText(heading.title)
        self.reading.setText(heading.reading)
        tip(self.title, heading.meaning)
        key, width = heading.key, (16 if kind == PLANES else 24) * GAP
        if with_legend and charts and charts[0].legend:
            key, width = charts[0], self.width() - self.title.sizeHint().width() - 2 * GAP
            self.reading.setText("")
        self.key.setFixedWidth(width)
        self.key.show_chart(key)
        self.key.setVisible(bool(key))


class Legend(Key):
    """The colours' groups. Pointing at one marks its items, and a click selects them."""

    def __init__(self, parent: QWidget, bench: Workbench, peek: Peek) -> None:
        super().__init__(lines=2)
        self._peek = peek
        self._bench = bench
        self.kind = WORKS
        styled(self, "small").setParent(parent)
        self.pointed.connect(self._point)
        self.picked.connect(lambda name: bench.selection.select(self._rows(name)))

    def _point(self, name: str) -> None:
        rows = self._rows(name)
        self._bench.selection.point(rows)
        if len(rows):
            self._peek.show_beside(self, rows, name, counted(len(rows), "item"))
        else:
            self._peek.hide()

    def show_row(self, kind: str, charts: list[Chart]) -> None:
        self.kind = kind
        self.show_chart(charts[0] if charts and kind != PLANES else None, with_bar=False)

    def _rows(self, name: str) -> IntArray:
        panels, collection = self._bench.panels, self._bench.study.collection
        if self.kind == U_MATRIX and (column := colouring_column(panels.style.mode, collection)):
            names, codes = column.categories
            wanted = [code for code, each in enumerate(names) if each == name]
            return collection.kept(np.flatnonzero(np.isin(codes, wanted)))
        works = panels.works
        return works.rows_of(name) if works else self._bench.selection.rows[:0]

"""One space under one change: its curve over strength, and items on which it fails."""

from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QPoint, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QBoxLayout, QFrame, QWidget

from shapescope.core.media.change import Change
from shapescope.core.model.queries.query import Query
from shapescope.core.model.study import Study
from shapescope.core.present.charts.chart import Dots
from shapescope.core.present.charts.robustness_charts import strength_chart
from shapescope.core.present.scenes.previews import face
from shapescope.core.present.scenes.query_views import query_face
from shapescope.core.present.tokens import GAP
from shapescope.core.progress import Progress
from shapescope.core.robustness.measuring import Failure, Robustness
from shapescope.core.wording import counted

from ...model.pictures import Shown, to_shown
from ...model.workbench import Workbench
from ...widgets.charts.chart_view import ChartView
from ...widgets.controls import Name, button, column, hint_label, row, styled, tip
from ...widgets.drawing import best_grid, draw_box
from ...widgets.items.card_painter import SMOOTH, draw_face
from ...widgets.items.prose import draw_elided, draw_message

_PIXELS = 256
_CAPTIONS = {"changed": "accent", "original": "muted", "✗ found": "bad"}
_PICTURES, _TEXTS = 4, 3  # failures shown; more would be too small to read at 1280x720


class Example(NamedTuple):
    """A changed `query`. The `faces` are its own, its original's and its first result's."""

    query: Query
    faces: list[Shown]
    summary: str


def _example(study: Study, query: Query, failure: Failure) -> Example:
    name, first = study.collection.name, failure.first
    faces = [query_face(study, query, _PIXELS), face(study, failure.row, _PIXELS)]
    faces.append("" if first is None else face(study, first, _PIXELS))
    found = "nothing" if first is None else name(first)
    summary = f"{query.name(study.collection)}, finds {found}."
    return Example(query, [*map(to_shown, faces)], summary)


class Examples(QWidget):
    """Each is a card with the changed item, its original and what was found instead."""

    chosen = Signal(Query)

    def __init__(self) -> None:
        super().__init__()
        self.examples: list[Example] = []
        self._message = ""
        self._pointed: int | None = None
        self.setMouseTracking(True)
        self.setAccessibleName("Failures")

    def show_examples(self, examples: list[Example], message: str = "") -> None:
        self.examples = examples
        self._message = message
        self._pointed = None
        self.update()

    def boxes(self) -> list[QRect]:
        if not self.examples:
            return []
        line, count = self.fontMetrics().height(), len(self.examples)
        if isinstance(self.examples[0].faces[0], str):
            across, down = 1, _TEXTS
            height = self.height() // down
        else:
            across, down = best_grid(self, count, 3, line + GAP)
            height = min(self.height() // down, self.width() // across // 3 + line + 2 * GAP)
        width = self.width() // across
        places = (divmod(place, across) for place in range(count))
        return [QRect(x * width, y * height, width, height) for y, x in places]

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHints(SMOOTH)
            draw_message(painter, self.rect(), self._message)
            for place, (example, box) in enumerate(zip(self.examples, self.boxes())):
                edge, ground = ("accent", "tint") if place == self._pointed else ("line", "paper")
                draw_box(painter, box.adjusted(2, 2, -2, -2), edge, ground)
                self._paint_example(painter, box.adjusted(4, 6, -4, -4), example)

    def _paint_example(self, painter: QPainter, box: QRect, example: Example) -> None:
        line, third = self.fontMetrics().height(), box.width() // 3
        for place, (seen, (caption, role)) in enumerate(zip(example.faces, _CAPTIONS.items())):
            frame = QRect(box.left() + place * third, box.top(), third, box.height() - line)
            side, margin = Qt.AlignmentFlag.AlignCenter, 2
            if isinstance(seen, str):
                side, margin = Qt.AlignmentFlag.AlignLeft, GAP // 2
            frame.adjust(margin, 0, -margin, 0)
            draw_face(painter, frame, seen)
            below = QRect(frame.left(), frame.bottom(), frame.width(), line)
            draw_elided(painter, below, caption, side, role)

    def _place_at(self, point: QPoint) -> int | None:
        return next((n for n, box in enumerate(self.boxes()) if box.contains(point)), None)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._pointed = self._place_at(event.position().toPoint())
        tip(self, "" if self._pointed is None else self.examples[self._pointed].summary)
        self.update()

    def leaveEvent(self, event: object) -> None:
        self._pointed = None
        self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        place = self._place_at(event.position().toPoint())
        if place is not None and event.button() == Qt.MouseButton.LeftButton:
            self.chosen.emit(self.examples[place].query)


class Failures(QFrame):
    """`opened` follows a failure's becoming the query."""

    opened = Signal()
    closed = Signal()

    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self._bench = bench
        self._cell: tuple[Robustness, str, Change] | None = None
        self.title, self.sentence, self.count = Name(), hint_label(), hint_label()
        self.curve, self.examples = ChartView(titled=False), Examples()
        tip(self.curve, "Grey lines are the other spaces. Click a strength to see its failures.")
        self.back = button("Close", self.closed.emit, role="link")
        over = column(row((self.title, 1), self.back), self.sentence, (self.curve, 1), gap=0)
        under = column(self.count, (self.examples, 1), gap=GAP // 2)
        self._layout = column((over, 2), (under, 3), margin=GAP)
        styled(self, "card").setLayout(self._layout)
        self.curve.picked.connect(self._pick)
        self.examples.chosen.connect(self._open)

    def lay_out(self, *, wide: bool) -> None:
        self._layout.setDirection(QBoxLayout.Direction["LeftToRight" if wide else "TopToBottom"])
        self._layout.setStretch(1, 5 if wide else 3)

    def show_cell(self, found: Robustness, space: str, change: Change) -> None:
        """At the usual strength or, if nothing fails there, the next at which something does."""
        self._cell = found, space, change
        chart = strength_chart(found, space, change)
        self.title.setText(chart.title)
        self.sentence.setText(found.sentence(space))
        self.curve.show_chart(chart)
        stronger = [each for each in change.strengths if each >= change.usual]
        failing = (each for each in stronger if found.failures(space, change, each))
        self._show_strength(next(failing, stronger[-1]))

    def _pick(self, area: QRectF) -> None:
        if self._cell:
            strengths = 0, *self._cell[2].strengths
            self._show_strength(min(strengths, key=lambda each: abs(each - area.center().x())))

    def _show_strength(self, strength: float) -> None:
        assert self._cell
        (found, space, change), study = self._cell, self._bench.study
        failures = found.failures(space, change, strength)
        share = found.share(space, change, strength)
        self.curve.mark([Dots([strength], [share], "mark", 14, hollow=True)])
        words = change.words(strength)
        told = f"{words[0].upper()}{words[1:]}: {counted(len(failures), 'failure')}"
        told += f" among {counted(len(found.plan.rows), 'item')}."
        if failures:
            told += " Click one to query by it."
        self.count.setText(told)
        self.examples.show_examples([], "" if failures else "Every original is found first.")
        most = _TEXTS if study.collection.shows_texts else _PICTURES
        shown = failures[:: max(1, len(failures) // most)][:most]  # neighbours are often alike

        def work(progress: Progress) -> list[Example]:
            return [
                _example(study, found.query(each.row, change, strength), each)
                for each in progress.over(shown)
            ]

        self._bench.tasks.cancel("failures")
        if shown:
            say = partial(self.examples.show_examples, [])
            self._bench.compute("failures", work, self.examples.show_examples, say, lane="charts")

    def _open(self, query: Query) -> None:
        assert self._cell
        self._bench.selection.choose_space(self._cell[1])
        self._bench.selection.ask(query)
        self.opened.emit()

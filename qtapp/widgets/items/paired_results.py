"""The queries that gained and lost most, with their results before and after."""

from functools import partial

import numpy as np
from PySide6.QtCore import QRect, QSize, Qt, Signal
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from shapescope.core.arrays import IntArray
from shapescope.core.comparison.changed_queries import NEAREST, Changes, Example, changed_queries
from shapescope.core.model.queries.answer import Grade
from shapescope.core.model.space import Space
from shapescope.core.present.scenes.query_views import query_face
from shapescope.core.present.tokens import GAP
from shapescope.core.wording import counted

from ...model.pictures import to_shown
from ...model.workbench import Workbench
from ..controls import Name, button, column, label, row
from ..drawing import draw_box
from .card_painter import Cards
from .faces import Faces
from .portrait import Portrait
from .prose import draw_elided, draw_message

_SPACING = GAP // 2
_TITLE, _CAPTION = 5 * _SPACING, 8 * GAP
_LEAST_FACE, _MOST_FACE, _TEXT_WIDTH = 5 * GAP, 10 * GAP, 17 * GAP
_PICTURE = 256
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


class _Ungraded(Cards):
    """Results without marks, since labels that do not decide are not shown."""

    def grade(self, place: int) -> Grade:
        return ""


class _Strip(Faces):
    """Faces in one line, as high as the widget."""

    def areas(self) -> list[QRect]:
        pitch = (self.width() + _SPACING) // self.across
        places = range(len(self.cards.rows))
        return [QRect(place * pitch, 0, pitch - _SPACING, self.height()) for place in places]


class ExampleView(QWidget):
    """A query beside two lines of results. `titles` name the lines."""

    def __init__(self, bench: Workbench, titles: tuple[str, str], parent: QWidget) -> None:
        super().__init__(parent)
        self._bench, self._titles = bench, titles
        self.example: Example | None = None
        self._is_graded = False
        self._page = slice(0, 0)
        self._portrait, self._query = Portrait(self), _Strip(bench.pictures, 1)
        self.strips = [_Strip(bench.pictures) for _ in titles]
        for strip in (self._query, *self.strips):
            strip.setParent(self)
            strip.looked.connect(bench.selection.look_at)

    def show_example(self, example: Example, is_graded: bool) -> None:
        study, query = example.answers[0].study, example.answers[0].query
        is_new = not self.example or self.example.answers[0].query != query
        self.example, self._is_graded = example, is_graded
        own, line = query.row(study.collection), (self.height() - _TITLE - _SPACING) // 2
        side = 0 if own is None and query.text else 2 * line + _SPACING
        self._query.setGeometry(0, _TITLE, side, side)
        self._portrait.setGeometry(self._query.geometry())
        self._query.setVisible(own is not None)
        self._portrait.setVisible(own is None)
        if own is not None:
            self._query.current = own
            self._query.show_cards(Cards(study.collection, np.array([own])))
        elif side and is_new:
            self._portrait.show_face("")
            self._bench.compute(
                f"portrait {id(self)}",
                lambda _: to_shown(query_face(study, query, _PICTURE)),
                self._portrait.show_face,
                lane="query",
            )
        left = side + GAP * bool(side) + _CAPTION
        room, shows_texts = self.width() - left + _SPACING, study.collection.shows_texts
        pitch = _TEXT_WIDTH if shows_texts else line + _SPACING
        across = min(max(round(room / pitch), 3), NEAREST)
        self._page = example.page(across)
        for place, (strip, answer) in enumerate(zip(self.strips, example.answers)):
            strip.across = across
            strip.setGeometry(left, _TITLE + place * (line + _SPACING), room - _SPACING, line)
            strip.show_cards((Cards if is_graded else _Ungraded).of(answer, self._page))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.example:
            return
        before, after = self.example.scores
        figures = [f"{before:.0%}", f"{after:.0%}"]
        roles = ["ink", "good" if after > before else "bad"]
        if not self._is_graded:
            figures, roles = ["", f"{after:.0%} kept"], ["ink", "ink"]
        with QPainter(self) as painter:
            title = " ".join(self.example.title.split())
            top_line, page = QRect(0, 0, self.width(), _TITLE - 2), self._page
            if page.start:
                ranks = f"Results {page.start + 1}–{page.stop}, where it shows"
                draw_elided(painter, top_line, ranks, _RIGHT, "muted")
                top_line.setRight(
                    self.width() - painter.fontMetrics().horizontalAdvance(ranks) - GAP
                )
            draw_elided(painter, top_line, title, _LEFT)
            line = painter.fontMetrics().height()
            for strip, name, figure, role in zip(self.strips, self._titles, figures, roles):
                top = strip.geometry().center().y() - (line if figure else line // 2)
                area = QRect(strip.x() - _CAPTION, top, _CAPTION - 2, line)
                draw_elided(painter, area, name, _LEFT, "muted")
                draw_elided(painter, area.translated(0, line), figure, _LEFT, role)


class _Examples(QWidget):
    """As many examples as fit, one above the other, or else a `message`."""

    def __init__(self, bench: Workbench, titles: tuple[str, str]) -> None:
        super().__init__()
        self._make = partial(ExampleView, bench, titles, self)
        self._views: list[ExampleView] = []
        self._changes: Changes | None = None
        self._numbers: IntArray = np.empty(0, np.int64)
        self.message = ""

    @property
    def shown(self) -> list[ExampleView]:
        return [view for view in self._views if not view.isHidden()]

    def minimumSizeHint(self) -> QSize:
        return QSize(30 * GAP, _TITLE + 2 * _LEAST_FACE)

    def show_queries(self, changes: Changes | None, numbers: IntArray, message: str) -> None:
        self._changes, self._numbers, self.message = changes, numbers, message
        self._lay_out()

    def turn(self) -> None:
        self._numbers = np.roll(self._numbers, -len(self.shown))
        self._lay_out()

    def _lay_out(self) -> None:
        face = min(_MOST_FACE, max(self.width() // 8, _LEAST_FACE))
        fitting = max(round(self.height() / (_TITLE + 2 * face + GAP)), 1)
        pitch = min((self.height() + _SPACING) // fitting, _TITLE + 2 * (face + GAP))
        numbers = self._numbers[:fitting]
        while len(self._views) < len(numbers):
            self._views.append(self._make())
        for place, view in enumerate(self._views):
            view.setVisible(place < len(numbers))
            if self._changes and place < len(numbers):
                view.setGeometry(0, place * pitch, self.width(), pitch - _SPACING)
                view.show_example(self._changes.example(numbers[place]), self._changes.is_graded)
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._lay_out()

    def paintEvent(self, event: QPaintEvent) -> None:
        if not len(self._numbers):
            with QPainter(self) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                draw_box(painter, self.rect().adjusted(1, 1, -1, -1), "ground", "ground")
                draw_message(painter, self.rect(), self.message)


class PairedResults(QWidget):
    """Two `sides`: the queries that were helped most, and those that were hurt most.

    Without labels or answers, both show those that changed most. `titles` name the two lines of
    results, and any `extras` join the heading. `measured` gives the `Changes` that are shown.
    """

    measured = Signal(object)

    def __init__(self, bench: Workbench, titles: tuple[str, str], *extras: QWidget) -> None:
        super().__init__()
        self._bench, self._slot = bench, f"paired {id(self)}"
        self.changes: Changes | None = None
        self.sides = [_Examples(bench, titles) for _ in titles]
        self.headings = [label(role="heading") for _ in titles]
        self.counts = [Name(role="muted") for _ in titles]
        self.another = button("Next queries", self._turn, role="link")
        policy = self.another.sizePolicy()
        policy.setRetainSizeWhenHidden(True)
        self.another.setSizePolicy(policy)
        self.headings[0].setFixedHeight(self.another.sizeHint().height())
        self.headings[1].setFixedHeight(self.another.sizeHint().height())
        left = row(self.headings[0], (self.counts[0], 1))
        right = row(self.headings[1], (self.counts[1], 1), self.another, *extras)
        halves = [column(top, (side, 1), gap=0) for top, side in zip((left, right), self.sides)]
        self.setLayout(row((halves[0], 1), (halves[1], 1), gap=3 * GAP))
        self.say("")
        bench.document.changed.connect(self._forget)

    def _forget(self) -> None:
        """Its owner may have asked about the new study already."""
        if self.changes:
            self.say("")

    @property
    def strips(self) -> list[Faces]:
        return [strip for side in self.sides for view in side.shown for strip in view.strips]

    def _turn(self) -> None:
        for side in self.sides:
            side.turn()

    def say(self, first: str, second: str = "") -> None:
        """Show a message on each side, in the place of examples."""
        self._bench.tasks.cancel(self._slot)
        self.changes = None
        self.another.hide()
        for place, message in enumerate((first, second)):
            self.sides[place].show_queries(None, np.empty(0, np.int64), message)
            self.headings[place].clear()
            self.counts[place].setText("")

    def show_spaces(self, parent: Space, child: Space) -> None:
        """Measure by the queries that Compare uses, in the background, and show the examples."""
        bench = self._bench
        self.say("Looking for the queries that changed most…")
        use_labels, asked = bench.analysis.use_labels, bench.questions.asked
        work = partial(changed_queries, bench.study, parent, child, use_labels=use_labels)
        bench.compute(
            self._slot,
            lambda progress: work(asked=asked, progress=progress),
            self.show_changes,
            self.say,
            lane="trials",
        )

    def show_changes(self, changes: Changes) -> None:
        self.say("")
        self.changes, total = changes, counted(len(changes.before), "query")
        helped, hurt = changes.most(1), changes.most(-1)
        if changes.is_graded:
            measure = changes.task.measure
            self._fill(0, "Helped most", f"{len(helped):,} of {total} gained in {measure}.")
            self._fill(1, "Hurt most", f"{len(hurt):,} lost.")
            self.sides[0].show_queries(changes, helped, "No query gained.")
            self.sides[1].show_queries(changes, hurt, "No query lost.")
        else:
            self._fill(0, "Changed most", f"{len(hurt):,} of {total} find other items.")
            needed = "answers" if changes.task.asked else "labels"
            self._fill(1, "", f"Only {needed} can say whether that is better.")
            self.sides[0].show_queries(changes, hurt[::2], "Every query finds the same items.")
            self.sides[1].show_queries(changes, hurt[1::2], "")
        self.another.setVisible(max(len(helped), len(hurt)) > 1)
        self.measured.emit(changes)

    def _fill(self, place: int, heading: str, count: str) -> None:
        self.headings[place].setText(heading)
        self.counts[place].setText(count)

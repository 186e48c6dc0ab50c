"""What each of the spaces in view retrieves for the item in the viewer."""

from functools import partial
from textwrap import shorten

from PySide6.QtCore import QSize, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from shapescope.core.model.queries.answer import Answer
from shapescope.core.present.captions import short_tally
from shapescope.core.present.tokens import GAP

from ...model.workbench import Workbench
from ...widgets.controls import Name, column, hint_label, label, row
from ...widgets.items.card_painter import Cards
from ...widgets.items.faces import Faces, face_grid
from ...widgets.lazy_view import LazyView

_MOST_LINES, _MOST_ACROSS = 4, 6
_LEAST_SIDE = 6 * GAP  # pictures shrink so far to make room for a second line
_FETCHED = 100  # a question's answer is looked for among so many
_HEADING = 3 * GAP


class Block(QWidget):
    def __init__(self, bench: Workbench, parent: QWidget) -> None:
        super().__init__(parent)
        self.title, self.tally = Name(), label(role="small")
        self.faces = Faces(bench.pictures)
        heading = row((self.title, 1), self.tally)
        self.title.setFixedHeight(_HEADING)
        self.setLayout(column(heading, (self.faces, 1), gap=0))
        self.faces.pointed.connect(bench.selection.point)
        self.faces.looked.connect(bench.selection.look_at)

    def show_answer(self, answer: Answer, count: int) -> None:
        title, tally = f"Nearest in {answer.name}", short_tally(answer, count)
        is_long = self.title.fontMetrics().horizontalAdvance(title + tally) + GAP > self.width()
        self.title.setText(answer.name if is_long else title)
        self.tally.setText(tally)
        self.faces.show_cards(Cards.of(answer, slice(0, count)))


class Results(LazyView):
    """Until the user picks an item, it shows one that scores as the spaces do on average."""

    asked = Signal(int)

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.answers: list[Answer] = []
        self._blocks: list[Block] = []
        self._asking: tuple[object, ...] = (None,)
        self.question = hint_label()
        self.question.setParent(self)
        for signal in (bench.panels.changed, bench.lineup.changed, bench.selection.current_changed):
            signal.connect(self.invalidate)

    @property
    def blocks(self) -> list[Block]:
        return [block for block in self._blocks if not block.isHidden()]

    def minimumSizeHint(self) -> QSize:
        return QSize(16 * GAP, 16 * GAP)

    def refresh(self) -> None:
        bench = self.bench
        works, names, current = bench.panels.works, bench.lineup.beside, bench.selection.current
        is_new = works is not self._asking[0]
        if works and (current is None or (is_new and bench.selection.is_example)):
            typical = works.typical_row(names)
            if typical is not None and typical != current:
                bench.selection.look_at(typical, as_example=True)
                return
        if (asking := (works, names, current)) == self._asking:
            return
        self._asking = asking
        if works and names and current is not None:
            results = partial(works.results, bench.study, current, names, _FETCHED)
            bench.compute("results", lambda _: results(), self._show, self._say, lane="query")
        else:
            bench.tasks.cancel("results")
            self._show([])

    def _say(self, trouble: str) -> None:
        self._show([], trouble)

    def _show(self, answers: list[Answer], trouble: str = "") -> None:
        self.answers, collection = answers, self.bench.study.collection
        query = answers[0].query if answers else None
        if query and query.row(collection) is None:
            trouble = (
                f"It answers: {shorten(query.text or query.name(collection), 160, placeholder='…')}"
            )
        self.question.setText(trouble)
        while len(self._blocks) < len(answers):
            self._blocks.append(Block(self.bench, self))
            self._blocks[-1].faces.asked.connect(self.asked)
        self._lay_out()

    def _lay_out(self) -> None:
        """Each space gets as many lines of results as fit, and two if it can."""
        width, answers = self.width(), self.answers
        top = self.question.heightForWidth(width) if self.question.text() else 0
        self.question.setGeometry(0, 0, width, top)
        share = (self.height() - top) // max(len(answers), 1) - _HEADING
        collection, across = self.bench.study.collection, 3
        while across < _MOST_ACROSS:
            wanted = 2 if width // (across + 1) >= _LEAST_SIDE else 1
            if wanted * face_grid(collection, width, across)[1] <= share:
                break
            across += 1
        count, pitch = face_grid(collection, width, across)
        lines = min(max(share // pitch, 1), _MOST_LINES)
        height = _HEADING + lines * pitch
        for place, block in enumerate(self._blocks):
            block.setVisible(place < len(answers))
            block.setGeometry(0, top + place * height, width, height)
            block.faces.across = across
        for block, answer in zip(self._blocks, answers):
            block.show_answer(answer, count * lines)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._lay_out()

"""One space's first results as large cards, which glide to their places when the order changes."""

from functools import partial

from PySide6.QtCore import QRect, QRectF, QSize, Signal
from PySide6.QtGui import (
    QFont,
    QFontMetrics,
    QImage,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
)
from PySide6.QtWidgets import QWidget

from shapescope.core.arrays import ByteArray, FloatArray
from shapescope.core.errors import ItemError
from shapescope.core.present.captions import caption, graded
from shapescope.core.present.scenes.mesh_scenes import Body, portrait
from shapescope.core.present.scenes.piece_pictures import marked_picture
from shapescope.core.present.tokens import GAP, TYPE
from shapescope.core.progress import Progress

from ..model.pictures import to_image
from ..model.retrieval.query_changes import is_same_example
from ..model.workbench import Workbench
from ..widgets.drawing import best_grid, draw_box, transition
from ..widgets.items.card_painter import SMOOTH, Cards, draw_face, match_line
from ..widgets.items.prose import draw_elided, draw_message

_GLIDE_MILLISECONDS = 550
_MOST_PIXELS = 560


class ResultGrid(QWidget):
    """Signals give rows of the collection. `current` is a place among the `rows`, or None."""

    chosen = Signal(int)
    asked = Signal(int)

    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self._bench = bench
        self.cards = Cards()
        self.current: int | None = None
        self.message = ""
        self.portraits: dict[int, QImage] = {}
        self._pose: tuple[Body | None, FloatArray] | None = None
        self._start_boxes: dict[int, QRectF] = {}
        self.gliding = transition(self, _GLIDE_MILLISECONDS, self._end_glide)
        self.setAccessibleName("Results")
        bench.pictures.arrived.connect(self.update)
        bench.document.changed.connect(lambda: self.show_cards(Cards()))

    @property
    def rows(self) -> list[int]:
        return self.cards.rows.tolist()

    def show_cards(self, cards: Cards, message: str = "") -> None:
        """Cards glide as long as the example stays the same, however it is changed."""
        if not is_same_example(self.cards.query, cards.query):
            self.portraits = {}
            self._pose = None
            self._start_boxes = {}
            self._bench.tasks.cancel(f"portraits {id(self)}")
        elif cards.rows.tolist() != self.rows:
            self._start_boxes = self.boxes()
            self.gliding.stop()
            self.gliding.start()
        self.cards, self.message = cards, message
        self._paint_portraits()
        self.update()

    def _end_glide(self) -> None:
        self._start_boxes = {}
        self.update()

    def turn(self, like: Body | None, camera: FloatArray) -> None:
        """Show the meshes through that camera, facing as the query's body does."""
        self._pose = like, camera
        self._paint_portraits(again=True)

    def _paint_portraits(self, *, again: bool = False) -> None:
        rows = [row for row in self.rows if again or row not in self.portraits]
        if not (self._pose and rows):
            return
        collection, (like, camera) = self._bench.study.collection, self._pose
        box, piece = self._cell(), self.cards.piece
        pixels = min(_MOST_PIXELS, round(min(box.width(), box.height()) * self.devicePixelRatio()))
        if again:
            self.portraits = {row: image for row, image in self.portraits.items() if row in rows}

        def drawn(row: int) -> ByteArray:
            if piece:
                return marked_picture(piece.marked(collection, row), camera, max(pixels, 32))
            return portrait(collection, row, like, camera, max(pixels, 32))

        def work(progress: Progress) -> None:
            for row in progress.over(rows):
                try:
                    image = to_image(drawn(row))
                except (ItemError, OSError):  # the card then says that it has no preview
                    continue
                self._bench.tasks.deliver(progress, partial(self._take, row, image))

        self._bench.compute(f"portraits {id(self)}", work, lambda _: None, lane="scene")

    def _take(self, row: int, image: QImage) -> None:
        self.portraits[row] = image
        self.update()

    def _cell(self) -> QSize:
        """Return the cell size that makes the cards largest. Cards of texts are wide."""
        wide = 1.8 if self._bench.study.collection.shows_texts else 0.92
        across, down = best_grid(self, len(self.rows), wide)
        return QSize(self.width() // across, self.height() // down)

    def boxes(self) -> dict[int, QRectF]:
        """Where each row's card is at this moment. A newcomer rises from below."""
        cell = self._cell()
        share = self.gliding.currentValue() if self._start_boxes else 1
        boxes = {}
        for place, row in enumerate(self.rows):
            down, across = divmod(place, max(1, self.width() // max(cell.width(), 1)))
            box = QRectF(across * cell.width(), down * cell.height(), cell.width(), cell.height())
            start = self._start_boxes.get(row, box.translated(0, self.height()))
            boxes[row] = box.translated((start.topLeft() - box.topLeft()) * (1 - share))
        return boxes

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHints(SMOOTH)
            draw_message(painter, self.rect(), self.message)
            for place, (row, box) in reversed(list(enumerate(self.boxes().items()))):
                self._paint_card(painter, box.toRect().adjusted(4, 4, -4, -4), row, place)

    def caption(self, place: int) -> tuple[str, str]:
        """Return the words under a card, and the role of their colour."""
        cards, row = self.cards, self.rows[place]
        if marked := cards.query and cards.query.mark(cards.collection.ids[row]):
            return f"marked {marked}", marked
        words = (not cards.piece and caption(cards.collection, row)) or cards.collection.name(row)
        words, role = graded(words, cards.grade(place))
        return words, role or ("ink" if cards.piece else "muted")

    def _paint_card(self, painter: QPainter, box: QRect, row: int, place: int) -> None:
        cards, metrics = self.cards, painter.fontMetrics()
        marked = cards.query.mark(cards.collection.ids[row]) if cards.query else ""
        is_original = cards.grade(place) == "original"
        edge = "good" if is_original else "accent" if place == self.current else marked
        draw_box(painter, box, edge or "line", "paper", 3 if edge else 1)
        lines = [self.caption(place)]
        if cards.piece:
            lines.append(match_line(cards.piece.matches[row]))
        room = box.adjusted(GAP, GAP, -GAP, -len(lines) * metrics.height() - GAP // 2)
        pixels = min(room.width(), room.height()) * self.devicePixelRatio()
        seen = self.portraits.get(row) or self._bench.pictures.get(
            cards.collection, row, pixels, cards.context
        )
        draw_face(painter, room, seen, cards.words)
        line = QRect(room.left(), room.bottom(), room.width(), metrics.height())
        for number, (words, role) in enumerate(lines):
            painter.setFont(self._font_for(words, line.width()))
            draw_elided(painter, line.translated(0, number * metrics.height()), words, role=role)
        painter.setFont(self.font())

    def _font_for(self, words: str, width: int) -> QFont:
        """Long words get smaller type, and lose their middle only if the smallest is too large."""
        font = self.font()
        for size in range(self.fontInfo().pixelSize(), TYPE["body"] - 1, -1):
            font.setPixelSize(size)
            if QFontMetrics(font).horizontalAdvance(words) < width:
                break
        return font

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._paint_portraits(again=True)

    def _row_at(self, event: QMouseEvent) -> int | None:
        hit = (row for row, box in self.boxes().items() if box.contains(event.position()))
        return next(hit, None)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if (row := self._row_at(event)) is not None:
            self.chosen.emit(row)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if (row := self._row_at(event)) is not None:
            self.asked.emit(row)

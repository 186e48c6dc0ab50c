"""Drawing one step in the filmstrip, and editing its caption."""

from functools import partial
from typing import Any

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QLineEdit, QStyle, QStyledItemDelegate, QWidget

from shapescope.core.model.queries.query import Query
from shapescope.core.model.talk import MOST_CAPTION_LETTERS, RESULTS, TalkStep
from shapescope.core.present.charts.chart import Raster
from shapescope.core.present.maps.panels import WORKS
from shapescope.core.present.scenes.query_views import query_face
from shapescope.core.present.talk import step_spaces, step_title
from shapescope.core.present.tokens import GAP

from ..model.pictures import Shown, to_image, to_shown
from ..model.talk import Talk
from ..model.workbench import Workbench
from ..theme import colour, sized
from ..widgets.drawing import draw_box
from ..widgets.items.card_painter import SMOOTH, draw_face
from ..widgets.items.prose import draw_elided, draw_prose
from ..widgets.table_view import Index

PLACE = Qt.ItemDataRole.UserRole  # the step's place in the talk, also while it is dragged
CARD = QSize(29 * GAP, 10 * GAP)
_SIDE, _LINE = 7 * GAP, 2 * GAP
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_END = Qt.TextElideMode.ElideRight


class StepCard(QStyledItemDelegate):
    def __init__(self, strip: QWidget, bench: Workbench, talk: Talk) -> None:
        super().__init__(strip)
        self._strip = strip
        self._bench = bench
        self._talk = talk
        self._faces: dict[Query, Shown | None] = {}
        bench.document.changed.connect(lambda: self._faces.clear())
        bench.panels.arrived.connect(lambda: strip.update())

    def sizeHint(self, option: Any, index: Index) -> QSize:
        return CARD

    def createEditor(self, parent: QWidget, option: Any, index: Index) -> QWidget:
        return QLineEdit(parent, maxLength=MOST_CAPTION_LETTERS, placeholderText="Caption")

    def updateEditorGeometry(self, editor: QWidget, option: Any, index: Index) -> None:
        """A caption needs more room than a card has."""
        width = min(self._strip.width(), 3 * CARD.width())
        left = max(0, min(option.rect.left(), self._strip.width() - width))
        editor.setGeometry(left, option.rect.bottom() - 4 * GAP, width, 7 * GAP // 2)

    def paint(self, painter: QPainter, option: Any, index: Index) -> None:
        step, box = self._talk.steps[index.data(PLACE)], option.rect.adjusted(1, 1, -GAP, -2)
        is_chosen = bool(option.state & QStyle.StateFlag.State_Selected)
        painter.save()
        painter.setRenderHints(SMOOTH)
        draw_box(painter, box, *(("accent", "tint") if is_chosen else ("line", "paper")))
        words = box.adjusted(GAP, GAP // 2, -GAP, -GAP // 2)
        picture = QRect(words.left(), box.center().y() - _SIDE // 2, _SIDE, _SIDE)
        if self._paint_picture(painter, picture, step):
            words.setLeft(picture.right() + GAP)
        line = QRect(words.left(), words.top(), words.width(), _LINE)
        title = step_title(step, self._bench.study.collection)
        painter.setFont(sized(option.font, "body", bold=True))
        draw_elided(painter, line, f"{index.row() + 1}  {' '.join(title.split())}", _LEFT, cut=_END)
        painter.setFont(sized(option.font, "small"))
        if spaces := step_spaces(step):
            line.translate(0, _LINE)
            draw_elided(painter, line, spaces, _LEFT, "accent", cut=_END)
        words.setTop(line.bottom() + 2)
        if step.caption:
            painter.setPen(colour("ink"))
            draw_prose(painter, words, step.caption)
        elif is_chosen:
            draw_elided(painter, line.translated(0, _LINE), "F2 adds a caption", _LEFT, "muted")
        painter.restore()

    def _paint_picture(self, painter: QPainter, area: QRect, step: TalkStep) -> bool:
        """Paint the query, or the first maps, and return whether the step has a picture."""
        if step.view == RESULTS and step.query:
            face = self._face(step.query.example)
            if face is None or isinstance(face, str) or face.isNull():
                return face is None
            draw_face(painter, area, face)
            return True
        ranking = self._bench.analysis.ranking
        names = [*(step.spaces or ranking.estimates)] if ranking else []
        width = (area.width() - 2) // 2
        for number, name in enumerate(names[:4]):
            panel = self._bench.panels.get(WORKS, name)
            if panel and panel.chart and isinstance(raster := panel.chart.layers[0], Raster):
                down, across = divmod(number, 2)
                tile = QRect(area.left(), area.top() + GAP // 2, width, 3 * GAP)
                tile.translate(across * (width + 2), down * (3 * GAP + 2))
                painter.drawImage(tile, to_image(raster.rgba))
        return True

    def _face(self, query: Query) -> Shown | None:
        def done(face: Shown) -> None:
            self._faces[query] = face
            self._strip.update()

        if query not in self._faces:
            self._faces[query] = None
            work = partial(query_face, self._bench.study, query, 2 * _SIDE)
            slot = f"face {hash(query)}"
            self._bench.compute(slot, lambda _: to_shown(work()), done, lane="pictures")
        return self._faces[query]

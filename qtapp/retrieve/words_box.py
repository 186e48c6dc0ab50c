"""The one box for a question, words, an item's name or a filter."""

from PySide6.QtWidgets import QLineEdit, QWidget

from shapescope.core.present.filter_words import starts_like_a_filter
from shapescope.core.search.word_search import find_text_encoder, typed_items, what_a_network_adds
from shapescope.core.wording import listed

from ..model.workbench import Workbench
from ..widgets.controls import check, row, tip
from .pad import Pad
from .query_input import QueryInput


class WordsBox(QWidget):
    """While the `pad` shows a sketch, words qualify that."""

    def __init__(self, bench: Workbench, query_input: QueryInput, pad: Pad) -> None:
        super().__init__()
        self._pad = pad
        self._bench, self._query_input = bench, query_input
        self.text = QLineEdit(maxLength=2**20)
        self.text.setAccessibleName("Words to query by")
        self.qualifying = check(
            "Like the query, but…",
            self._ask,
            "Combine the words with the query, as in “with arms”.",
        )
        self.setLayout(row((self.text, 1), self.qualifying))
        self.text.returnPressed.connect(self._ask)
        self.text.textEdited.connect(lambda text: query_input.prepare() if len(text) == 1 else None)
        bench.document.changed.connect(self._explain)
        bench.document.replaced.connect(self.text.clear)
        bench.selection.query_changed.connect(self._follow_query)
        self._explain()

    def _follow_query(self) -> None:
        """Show the query's words. An earlier query's words go, but those not yet asked stay."""
        query = self._bench.selection.query
        typed = query.typed if query else None
        is_editing = self.text.hasFocus() and not (query and query.text)
        is_editing |= self.text.isModified() and not typed
        if typed not in (None, self.text.text().strip()) and not is_editing:
            self.text.setText(typed)
            self.text.setCursorPosition(0)

    def _ask(self) -> None:
        text, collection = self.text.text().strip(), self._bench.study.collection
        self.text.setModified(False)
        if starts_like_a_filter(collection, text):
            self.text.clear()
            self._bench.view.filter_by(text)
        elif rows := typed_items(self._bench.study, text):
            self._bench.selection.ask_by(rows[0])
            if len(rows) > 1:
                ids = listed([collection.ids[row] for row in rows], 4)
                self._bench.notes.post([f"{text} may be {ids}. Type a whole id for another."])
        else:
            qualifying = self.qualifying.isChecked()
            is_drawing = self._pad.is_open and bool(self._pad.canvas.strokes)
            self._query_input.by_text(text, qualifying=qualifying or is_drawing)

    def _explain(self) -> None:
        study = self._bench.study
        is_text, can_see = study.collection.takes_texts, find_text_encoder(study, may_download=True)
        hint = "Type a name, or a filter such as id contains 12"
        if is_text:
            hint = "Ask a question, or type a text to find its like"
        elif can_see:
            hint = "Type what to find, such as “sports car”, a name or a filter"
        more = "" if is_text or can_see else what_a_network_adds(study)
        tip(self.text, f"{hint}, and press Enter. {more}").setPlaceholderText(hint)
        self.qualifying.setVisible(bool(can_see) and not is_text)

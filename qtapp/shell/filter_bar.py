"""The bar that limits the items, and chooses the label set and what cards show."""

from PySide6.QtWidgets import QFrame, QLineEdit

from shapescope.core.build.annotations.labelling import NO_LABELS, relabel
from shapescope.core.present.filter_words import example_filter

from ..model.workbench import Workbench
from ..widgets.controls import Choice, Name, button, label, panel, row, styled, tip

_SYNTAX = (
    "Limits every comparison, search, score and export. Press Enter to apply it.\n"
    "Compare a column with ==, !=, <, >, in (a, b), contains or is missing, and join tests with "
    "and, or, not. Put quotes around names and values with spaces."
)


class FilterBar(QFrame):
    """It shows when it is asked for, and while it limits the items."""

    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self._bench, self._view = bench, bench.view
        self.expression = tip(QLineEdit(clearButtonEnabled=True), _SYNTAX)
        self.expression.setAccessibleName("Filter")
        self.state = Name(role="muted")
        self.labels = Choice(
            (), self._use_labels, "The label set that scores are measured against."
        )
        self.captions = Choice((), self._caption, "The column that is shown on each item's card.")
        for choice in (self.labels, self.captions):
            choice.setMinimumContentsLength(6)
        self._label_part = panel(row(label("Labels", "muted"), self.labels))
        self._caption_part = panel(row(label("Cards", "muted"), self.captions))
        self.done = button("×", self._dismiss, "Take all items again, and close this bar.", "link")
        self.done.setAccessibleName("Close the filter")
        parts = (self.expression, 1), self.state, self._label_part, self._caption_part, self.done
        self.setLayout(row(label("Filter", "muted"), *parts))
        self.expression.returnPressed.connect(self._apply)
        self.expression.textChanged.connect(lambda text: None if text else self._apply())
        bench.document.replaced.connect(self.expression.clear)
        bench.document.changed.connect(self._follow)
        bench.view.refused.connect(self._refuse)
        self.hide()

    def _dismiss(self) -> None:
        self.expression.clear()
        self._bench.copies.count_once(False)
        self.hide()

    def _follow(self) -> None:
        collection, applied = self._view.study.collection, self._view.expression
        if collection.mask is not None:
            self.show()
        if applied and not self.expression.hasFocus():
            self.expression.setText(applied)
        self.expression.setPlaceholderText(example_filter(collection))
        mask = collection.mask
        passing = "" if mask is None else f"{mask.sum():,} of {len(collection):,}"
        styled(self.state, "active").setText(passing)
        self.state.setVisible(bool(passing))
        sets = {name: name for name in collection.label_sets}
        self.labels.offer(sets | {"No labels": ""}, collection.labels or "")
        self._label_part.setVisible(bool(sets))
        columns, caption = [each.name for each in collection.metadata], collection.caption_column
        self.captions.offer(columns, caption.name if caption else None)
        self._caption_part.setVisible(len(columns) > 1 and bool(caption))

    def _apply(self) -> None:
        self.state.setVisible(self._view.study.collection.mask is not None)
        self._view.filter_by(self.expression.text())

    def _refuse(self, cause: str) -> None:
        self._bench.notes.post([cause])
        styled(self.state, "warning").setText(cause)
        self.state.show()
        self.show()

    def _use_labels(self) -> None:
        name = self.labels.value or NO_LABELS
        self._bench.edits.run("Changing the labels", lambda study, _: relabel(study, name))

    def _caption(self) -> None:
        self._view.caption_by(self.captions.value)

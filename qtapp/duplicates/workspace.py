"""The groups of duplicates, beside what differs within the current one."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QHideEvent, QShortcut, QShowEvent
from PySide6.QtWidgets import QWidget

from shapescope.core.duplicates.grouping import decide
from shapescope.core.model.judgements import Relation
from shapescope.core.present.scenes.differences import difference_of
from shapescope.core.present.scenes.mesh_scenes import CHANGES, SCENES, scene
from shapescope.core.present.scenes.viewer_items import pair_of_copies
from shapescope.core.present.tables.duplicate_tables import match_words, summary
from shapescope.core.present.tokens import GAP
from shapescope.core.search.queries.item import ItemQuery

from ..model.workbench import Workbench
from ..viewer.difference_controls import DifferenceControls
from ..viewer.flat import FlatViewer
from ..viewer.viewer import Viewer
from ..widgets.controls import (
    Choice,
    Name,
    button,
    card,
    check,
    column,
    hint_label,
    label,
    panel,
    row,
    split,
    styled,
)
from .groups import GroupList

_READING = (
    "Y confirms a group and N rejects it. The arrows choose an item, and X takes that one out. "
    "No file is ever deleted or moved."
)


class DuplicatesWorkspace(QWidget):
    """`exported` asks for the table of groups, and `played` gives a sound's file."""

    exported = Signal()
    played = Signal(object)

    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self._bench, self._copies = bench, bench.copies
        self._shown: tuple[object, ...] = ()
        self.groups = GroupList(bench)
        self.summary = label(role="answer", wrap=True)
        self.confirm = button(
            "Confirm", partial(self._decide, "copy"), "They are duplicates (Y).", "primary"
        )
        self.reject = button("Reject", partial(self._decide, "distinct"), "They are not (N).")
        self.take_out = button(
            "Take out", partial(self._decide, "distinct", True), "Only the chosen item is none (X)."
        )
        self.export = button("Export…", self.exported.emit, "Write the groups as a table.")
        self.once = check(
            "Count duplicates once",
            lambda: bench.copies.count_once(self.once.isChecked()),
            "Items that are the same, or that you confirmed, count as one everywhere.",
        )
        self.again = button("Search again", self._copies.search_again, role="link")
        self.viewer = Viewer(bench.tasks, "duplicate frames")
        self.flat = FlatViewer()
        self.difference = DifferenceControls(bench, self.viewer, "duplicate scene")
        self.mode = Choice((CHANGES, SCENES[0]), self._look, "Side by side is at true scale (V).")
        self._pair = Name()
        self._reading = hint_label()
        self.message = hint_label(centred=True)
        self._detail = card(
            row((self._pair, 1), self.mode), (self.viewer, 1), self.difference, (self.flat, 1)
        )
        self._panes = split("duplicates", {panel(column(self.groups)): 4, self._detail: 5})
        tools = self.again, self.once, self.confirm, self.reject, self.take_out, self.export
        parts = self._reading, (self._panes, 1), (self.message, 1)
        self.setLayout(column(row((self.summary, 1), *tools), *parts, gap=GAP // 2))
        for key, control in {"Y": self.confirm, "N": self.reject, "X": self.take_out}.items():
            QShortcut(key, self, control.click).setAutoRepeat(False)
        QShortcut("V", self, lambda: self.mode.setCurrentIndex(1 - self.mode.currentIndex()))
        self.groups.moved.connect(self._look)
        self.flat.played.connect(self.played)
        self._copies.changed.connect(self._list)
        bench.document.changed.connect(self._follow_study)

    def showEvent(self, event: QShowEvent) -> None:
        self._copies.watch(True)
        self._follow_study()

    def hideEvent(self, event: QHideEvent) -> None:
        self._copies.watch(False)

    def _follow_study(self) -> None:
        self._shown = ()
        self._list()

    def _list(self) -> None:
        """List the groups in which any item passes the filter."""
        found, mask = self._copies.grouping, self._bench.study.collection.mask
        groups = found.groups if found and self.isVisible() else []
        groups = [each for each in groups if mask is None or mask[list(each.rows)].any()]
        trouble, appearing = self._copies.trouble, bool(groups) and self._panes.isHidden()
        text = summary(found) if found else trouble or "Looking for duplicates…"
        styled(self.summary, "warning" if trouble else "answer").setText(text)
        self._reading.setText(" ".join([_READING, *found.notes]) if found and groups else "")
        self.message.setText(" ".join([self._why_empty(), *found.notes]) if found else "")
        self.message.setVisible(not groups)
        self.once.setChecked(self._copies.counts_once)
        self.once.setVisible(bool(groups) or self._copies.counts_once)
        self.again.setVisible(bool(trouble))
        for part in (self._panes, self.confirm, self.reject, self.take_out, self.export):
            part.setVisible(bool(groups))
        self.groups.show_groups(groups)
        if appearing:
            self.groups.setFocus()

    def _why_empty(self) -> str:
        if self._copies.grouping and self._copies.grouping.groups:
            return "None of them passes the filter."
        return "No item is a copy or a revision of another."

    def _look(self) -> None:
        group, collection = self.groups.group, self._bench.study.collection
        self.take_out.setEnabled(bool(group and len(group.rows) > 2 and group.matches))
        if group is None:
            return
        # The first member is set against its own exact copy, or else against the next member.
        member = self.groups.member or int(len(group.members[0]) == 1)
        first, other = group.rows[0], group.members[member][0 if member else 1]
        match = group.matches[member - 1] if member else None
        is_3d = self._bench.shows_meshes
        is_overlay = self.mode.value == CHANGES
        self._detail.setVisible(collection.has_pictures or collection.shows_texts)
        words = match_words(match) if match else "identical"
        is_captioned = is_3d and is_overlay
        self._pair.setText(collection.name(other) + ("" if is_captioned else f": {words}"))
        for part in (self.viewer, self.mode):
            part.setVisible(is_3d)
        self.difference.setVisible(is_3d and is_overlay)
        self.flat.setVisible(not is_3d)
        if self._detail.isHidden() or self._shown == (first, other, is_overlay):
            return
        self._shown = first, other, is_overlay
        compute = partial(self._bench.compute, "duplicate scene", lane="scene")
        query = ItemQuery(collection.ids[first])
        if not is_3d:
            work = partial(
                pair_of_copies, collection, (first, other), match.regions if match else ()
            )
            compute(work, self.flat.show_items, self.flat.say)
        elif is_overlay:
            self.difference.show_difference(partial(difference_of, collection, query, other))
        else:
            panels = partial(scene, collection, query, [other], True, prefix="")
            compute(panels, self.viewer.show_panels, self.viewer.say)

    def _decide(self, relation: Relation, alone: bool = False) -> None:
        group = self.groups.group
        if group is None:
            return
        item = self.groups.member if alone else None
        verb = "Confirming" if relation == "copy" else "Rejecting"
        title = "Taking an item out of a group" if alone else f"{verb} a group"
        judged = decide(self._bench.document.study, group, relation, item)
        self._bench.history.record(title, judged=judged)
        if not alone:
            self.groups.go_to(self.groups.currentIndex().row() + 1)

    def play_current(self) -> None:
        self._play(-1)

    def play_query(self) -> None:
        self._play(0)

    def _play(self, place: int) -> None:
        if self.flat.viewer_items and (sound := self.flat.viewer_items[place].sound):
            self.played.emit(sound)

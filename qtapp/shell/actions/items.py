"""What can be done with one item, or with the selection."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices, QGuiApplication
from PySide6.QtWidgets import QComboBox, QMenu, QWidget

from shapescope.core.arrays import IntArray
from shapescope.core.build.annotations.tagging import with_tag
from shapescope.core.media.registry import MESH, medium_of
from shapescope.core.model.contents import picture_column
from shapescope.core.model.study import Outcome, Study
from shapescope.core.progress import Progress
from shapescope.core.wording import counted

from ...model.workbench import Workbench
from ...widgets.controls import column, form, label, menu_text
from ...widgets.dialogs import Sheet
from ..dialogs.up_dialog import UpDialog

_SELECTION = "selection"


class ItemActions:
    def __init__(self, window: QWidget, bench: Workbench, ask: Callable[[int], None]) -> None:
        self._window = window
        self._bench = bench
        self._ask = ask

    def _path(self, row: int) -> Path | None:
        collection = self._bench.study.collection
        if collection.folder and collection.file(row):
            return collection.folder / collection.ids[row]
        pictures = picture_column(collection, row)
        return Path(pictures.values[row]) if pictures and pictures.kind == "path" else None

    def offer(self, menu: QMenu, row: int) -> None:
        path, clipboard = self._path(row), QGuiApplication.clipboard()
        menu.addAction("Find Similar", partial(self._ask, row))
        if path:
            # A study may come from someone else, and must not get a program started.
            if medium_of(path):
                menu.addAction("Open", partial(self._open, path, Path.is_file))
            menu.addAction("Show in Its Folder", partial(self._open, path.parent, _is_plain_folder))
            menu.addAction("Copy Path", partial(clipboard.setText, str(path)))
        menu.addAction("Copy Id", partial(clipboard.setText, self._bench.study.collection.ids[row]))
        menu.addAction("Tag…", partial(self.tag, np.array([row])))
        if self._has_up(row):
            menu.addAction("Set the Up…", partial(self._set_up, row))
        menu.addSeparator()

    def offer_ups(self, menu: QMenu, with_query: bool) -> None:
        """Offer to stand up the meshes that the viewer shows."""
        collection, selection = self._bench.study.collection, self._bench.selection
        rows = [selection.current or 0]
        if with_query and selection.query and (own := selection.query.row(collection)) is not None:
            rows.insert(0, own)
        for row in filter(self._has_up, dict.fromkeys(rows)):
            title = menu_text(f"Set the Up of {collection.name(row)}…")
            menu.addAction(title, partial(self._set_up, row))
        menu.addSeparator()

    def _has_up(self, row: int) -> bool:
        collection = self._bench.study.collection
        return collection.medium is MESH and collection.file(row) is not None

    def _set_up(self, row: int) -> None:
        UpDialog(self._window, self._bench, row).open()

    def set_up_of_selection(self) -> None:
        rows = self._bench.selection.rows.tolist()
        shown = next(filter(self._has_up, rows), rows[0])
        UpDialog(self._window, self._bench, shown, for_selection=True).open()

    def _open(self, path: Path, is_there: Callable[[Path], bool]) -> None:
        if not (is_there(path) and QDesktopServices.openUrl(QUrl.fromLocalFile(path))):
            self._bench.tasks.report(f"{path} could not be opened.")

    def tag(self, rows: IntArray | None = None) -> None:
        """Ask for the name of a column of flags, and set it for `rows` or the selection."""
        chosen = self._bench.selection.rows if rows is None else rows
        columns = self._bench.study.collection.columns
        name = QComboBox(editable=True)
        name.addItems([each.name for each in columns if each.kind == "flag" and not each.source])
        hint = label("A tag is a column that filters the items and colours the maps.", "muted")
        title = f"Tag {counted(len(chosen), 'item')}"
        sheet = Sheet(self._window, title, column(form({"Tag": name}), hint), "Tag")
        sheet.accepted.connect(lambda: self._set(chosen, name.currentText(), adding=True))
        sheet.open()

    def filter_by_selection(self) -> None:
        collection = self._bench.study.collection
        own = collection.find_column(_SELECTION)
        free = own is None or (own.kind == "flag" and not own.source)
        name = _SELECTION if free else collection.free_column_name([_SELECTION])
        show = partial(self._bench.view.filter_by, name if free else f'"{name}"')
        self._set(self._bench.selection.rows, name, adding=False, then=show)

    def _set(
        self, rows: IntArray, name: str, *, adding: bool, then: Callable[[], None] | None = None
    ) -> None:
        ids = [self._bench.study.collection.ids[row] for row in rows]

        def work(study: Study, progress: Progress) -> Outcome:
            now = np.array([study.collection.row(each) for each in ids], int)
            note = f"Tagged {counted(len(ids), 'item')} as '{name.strip()}'."
            return Outcome(with_tag(study, now, name, adding=adding), [note])

        self._bench.edits.run("Tagging", work, then)


def _is_plain_folder(path: Path) -> bool:
    return path.is_dir() and path.suffix.lower() != ".app"  # which macOS would run

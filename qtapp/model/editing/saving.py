"""Where the open study is saved, and whether it has changed since."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Signal

from shapescope.core.model.study import Study
from shapescope.core.storage.folder import StudyFolder

from ..document import Document
from ..tasks import Tasks


class Saving(QObject):
    saved = Signal()

    def __init__(self, tasks: Tasks, document: Document) -> None:
        super().__init__(tasks)
        self._tasks, self._document = tasks, document
        self.start(None, document.study)

    def start(self, folder: StudyFolder | None, clean: Study | None) -> None:
        """Begin a document, in which only the study `clean` needs no saving."""
        self.folder = folder
        self._clean = clean
        self._opened = object()  # tells this document from later ones, whatever its edits

    @property
    def modified(self) -> bool:
        study = self._document.study
        return study is not self._clean and bool(len(study.collection))

    def save(self, folder: StudyFolder, then: Callable[[], Any] | None = None) -> None:
        """Save on a worker. This replaces any other study in `folder`, so ask the user first."""
        study, opened = self._document.study, self._opened

        def done(_: None) -> None:
            if self._opened is opened:
                self.folder = folder
                self._clean = study
                self._document.title = folder.path.stem
                self.saved.emit()
                if then:
                    then()

        work = partial(folder.save, study, overwrite=folder is not self.folder)
        self._tasks.run(f"save {folder.path} {id(study)}", work, done, lane="files", title="Saving")

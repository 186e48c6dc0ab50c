"""The shared state, as the one object that a view is given."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QObject, QSettings

from shapescope.core.media.medium import Display
from shapescope.core.model.study import Study
from shapescope.core.present.scenes.previews import display_of
from shapescope.core.progress import Progress

from .analysis import Analysis
from .comparing.lineup import Lineup
from .comparing.panels import Panels
from .copies import Copies
from .document import Document
from .editing.drafts import Drafts
from .editing.edits import Edits
from .editing.history import History
from .editing.saving import Saving
from .facing_pictures import FacingPictures
from .filtered_view import FilteredView
from .notes import Notes
from .pictures import Pictures
from .questions import Questions
from .selection import Selection
from .tasks import Tasks


class Workbench:
    def __init__(self, parent: QObject) -> None:
        scope = QSettings.Scope.UserScope
        self.settings = QSettings(QSettings.Format.IniFormat, scope, "shapescope", "window", parent)
        self.tasks = Tasks(parent)
        self.notes = Notes(parent)
        self.view = FilteredView(self.tasks)
        self.document = Document(self.view)
        self.history = History(self.document, self.notes)
        self.edits = Edits(self.tasks, self.document, self.history, self.notes)
        self.saving = Saving(self.tasks, self.document)
        self.selection = Selection(self.document, self.history, self.notes)
        self.questions = Questions(self.document)
        self.pictures = Pictures(self.tasks, self.document)
        self.facing_pictures = FacingPictures(self.tasks)
        self.drafts = Drafts(self.document, self.history)
        self.analysis = Analysis(self.tasks, self.document, self.selection, self.questions)
        self.panels = Panels(self.tasks, self.document, self.analysis)
        self.lineup = Lineup(self.document, self.analysis, self.notes)
        self.copies = Copies(self.tasks, self.document)
        self.copies.changed.connect(self.analysis.note_copies)
        self._slots: set[str] = set()
        self.document.changed.connect(self._drop_stale_jobs)

    @property
    def study(self) -> Study:
        """The study as views show it, under the user's filter."""
        return self.view.study

    @property
    def display(self) -> Display:
        return display_of(self.study.collection)

    @property
    def shows_meshes(self) -> bool:
        return self.display.form == "surface"

    def treat_as_just_opened(self) -> None:
        """Leave nothing to undo or to save, for a study that was completed without the user."""
        self.history.clear()
        self.saving.start(self.saving.folder, self.document.study)
        self.document.take_judgements(self.document.study)

    def compute(
        self,
        slot: str,
        work: Callable[[Progress], Any],
        done: Callable[[Any], Any],
        failed: Callable[[str], Any] | None = None,
        *,
        lane: str,
        title: str = "",
        unasked: bool = False,
    ) -> None:
        """Run a view's job, which is cancelled when the study changes."""
        self._slots.add(slot)
        self.tasks.run(slot, work, done, failed, lane=lane, title=title, unasked=unasked)

    def _drop_stale_jobs(self) -> None:
        self.tasks.cancel(*self._slots)
        self._slots.clear()

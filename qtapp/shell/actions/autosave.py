"""Keeping a copy of unsaved work, and offering it back after a crash."""

from functools import partial

from PySide6.QtCore import QObject, QTimer

from shapescope.core.model.study import Study
from shapescope.core.progress import Progress
from shapescope.core.storage.recovery import Recovery
from shapescope.core.transforms.prune.pruning import prune

from ...model.editing.edits import with_caches_filled
from ...model.workbench import Workbench
from ..status import Banner
from .files import FileActions


class Autosave(QObject):
    def __init__(self, bench: Workbench, files: FileActions, banner: Banner) -> None:
        super().__init__(bench.tasks)
        self._bench = bench
        self._files = files
        self._banner = banner
        self._copy = Recovery()
        self._orphans: list[Recovery] = []
        self.pause = QTimer(self, singleShot=True, interval=500)
        self.pause.timeout.connect(self._keep)
        document, saved = bench.document, bench.saving.saved
        for signal in (document.changed, document.judged, saved, bench.drafts.changed):
            signal.connect(self.pause.start)
        bench.tasks.run("orphans", lambda _: [*Recovery.orphans()], self._found, lane="files")

    def _keep(self) -> None:
        study, title = self._bench.document.study, self._bench.document.title
        copy = self._copy
        drafts = self._bench.drafts.unfinished()
        wanted = self._bench.saving.modified or drafts

        def work(progress: Progress) -> None:
            if not wanted:
                copy.discard()
                return
            whole = study
            for name, plan in drafts.items():  # a draft comes back as a space
                free = whole.free_name(f"{name}-draft")
                whole = prune(whole, name, name=free, plan=plan, progress=progress)
            copy.keep(whole, title, progress)

        def failed(cause: str) -> None:
            self._bench.notes.post([f"No copy could be kept against a crash. {cause}"])

        self._bench.tasks.run("autosave", work, lambda _: None, failed, lane="files")

    def _found(self, orphans: list[Recovery]) -> None:
        self._orphans = orphans
        self._offer()

    def _offer(self) -> None:
        if self._orphans:
            title = self._orphans[0].title
            text = f"Shapescope did not close properly. Unsaved work on “{title}” was kept."
            restore = partial(self._files.when_safe, self._restore)
            self._banner.tell(text, {"Restore": restore, "Discard": self._discard})

    def _discard(self) -> None:
        self._orphans.pop(0).discard()
        self._offer()

    def _restore(self) -> None:
        orphan = self._orphans[0]

        def done(study: Study) -> None:
            # The orphan becomes this window's copy, so the work is on disk at every moment.
            self._copy, earlier = self._orphans.pop(0), self._copy
            self._bench.saving.start(None, None)
            self._bench.document.start(study, orphan.title)
            self._bench.tasks.run(
                "forget", lambda _: earlier.discard(), lambda _: self._offer(), lane="files"
            )

        self._files.close()
        self._bench.tasks.run(
            "open",
            lambda p: with_caches_filled(orphan.load(p)),
            done,
            lane="files",
            title="Restoring",
        )

    def close(self) -> None:
        """Call this after the jobs have ended. Unrestored work is offered again next time."""
        self.pause.stop()
        self._copy.discard()
        for orphan in self._orphans:
            orphan.release()

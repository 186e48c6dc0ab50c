"""Running a user's file of extractors whenever they save it."""

from contextlib import suppress
from functools import partial
from pathlib import Path

from PySide6.QtCore import QFileSystemWatcher, QObject, QTimer, Signal

from shapescope.core.build.engineering.new_spaces import Means, read_ahead
from shapescope.core.build.engineering.own_extractors import run_plugin
from shapescope.core.build.extraction.prepared_items import PreparedItems
from shapescope.core.errors import ShapescopeError
from shapescope.core.media.plugin_files import PluginError, PluginFile, allow
from shapescope.core.media.plugins import may_run
from shapescope.core.model.recipes import descriptor_of
from shapescope.core.model.space import Space
from shapescope.core.model.study import Outcome, Study
from shapescope.core.present.maps.first_look import FirstLook, first_look
from shapescope.core.progress import Progress

from ..model.workbench import Workbench

_SETTLING_MILLISECONDS = 40  # an editor may save in several steps


class LiveFiles(QObject):
    """Only files that the user has agreed to run are `watched`, each with its text as last seen.

    While the file `running` is at work, `look` has its score on a sample. An `error` stays until
    the next run, or until the user turns to another space.
    """

    changed = Signal()

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench.tasks)
        self._bench = bench
        self._watcher = QFileSystemWatcher(self)
        self._settling = QTimer(self, singleShot=True, interval=_SETTLING_MILLISECONDS)
        self._settling.timeout.connect(self._look_for_saves)
        self._watcher.fileChanged.connect(lambda: self._settling.start())
        self._watcher.directoryChanged.connect(lambda: self._settling.start())
        self.watched: dict[Path, str] = {}
        self.running: Path | None = None
        self.look: FirstLook | None = None
        self.error: PluginError | None = None
        self._kept = PreparedItems()
        self._has_read_ahead = False
        bench.document.replaced.connect(self._forget)
        bench.document.changed.connect(self._follow_study)
        bench.tasks.stopped.connect(self._end)

    @property
    def means(self) -> Means:
        return Means(self._kept, int(str(self._bench.settings.value("jobs", 0))) or None)

    def _forget(self) -> None:
        self._bench.tasks.cancel("extractor", "saves", "agreed files", "reading ahead")
        if paths := [*self._watcher.files(), *self._watcher.directories()]:
            self._watcher.removePaths(paths)
        self.watched = {}
        self.running = self.look = self.error = None
        self._kept = PreparedItems()
        self._has_read_ahead = False

    def _follow_study(self) -> None:
        recipes = self._bench.study.extracted.values()
        paths = {each.plugin.path for each in recipes if each.plugin} - self.watched.keys()
        if paths:
            self._bench.tasks.run(
                "agreed files",
                lambda _: _sources([*filter(may_run, paths)]),
                self._watch,
                lane="files",
            )

    def _watch(self, sources: dict[Path, str]) -> None:
        """The folder is watched too, as many editors save by replacing the file."""
        self.watched = sources | self.watched
        wanted = {str(each) for path in self.watched for each in (path, path.parent)}
        if new := wanted - {*self._watcher.files(), *self._watcher.directories()}:
            self._watcher.addPaths(sorted(new))

    def _look_for_saves(self) -> None:
        def compare(sources: dict[Path, str]) -> None:
            self._watch({})
            if saved := [path for path, text in sources.items() if text != self.watched[path]]:
                self.watched[saved[0]] = sources[saved[0]]
                self.run(saved[0])

        paths = list(self.watched)
        self._bench.tasks.run("saves", lambda _: _sources(paths), compare, lane="files")

    def read_ahead(self) -> None:
        """Read the items once, so that the first save is as quick as the later ones."""
        if not self._has_read_ahead:
            self._has_read_ahead = True
            work = partial(read_ahead, self._bench.document.study, self.means)
            self._bench.tasks.run("reading ahead", work, bool, bool, lane="reading ahead")

    def agree(self, path: Path) -> None:
        """Note that the user lets this file run, and run it."""

        def work(progress: Progress) -> dict[Path, str]:
            allow(path)
            return _sources([path.resolve()])

        def start(sources: dict[Path, str]) -> None:
            self._watch(sources)
            for each in sources:
                self.run(each)

        self._bench.tasks.run("agreement", work, start, lane="files")

    def run(self, path: Path) -> None:
        """A later save cancels the run of an earlier one."""
        bench, means = self._bench, self.means
        base, view, chosen = bench.document.study, bench.study, bench.selection.space
        basis = bench.analysis.use_labels or bool(bench.questions.asked), bench.questions.name
        settings, works = bench.analysis.settings, bench.panels.works

        def work(progress: Progress) -> Outcome | PluginError:
            def on_sample(spaces: list[Space]) -> None:
                space = next((each for each in spaces if each.name == chosen), spaces[0])
                with suppress(ShapescopeError):  # a sample may hold too little to be scored
                    look = first_look(view, space, settings, basis, works, progress.quiet())
                    bench.tasks.deliver(progress, partial(self._show_look, look))

            try:
                return run_plugin(base, path, progress, means, on_sample)
            except PluginError as error:
                return error

        def done(result: Outcome | PluginError) -> None:
            if isinstance(result, PluginError):
                self.error = result
                bench.notes.post([str(result)])
                self._end()
            elif result.study is base:
                bench.notes.post(result.notes)
                self._end()
            else:
                edit = partial(apply, result)
                bench.edits.run(title, edit, partial(self._show_result, path), self._end)

        def apply(outcome: Outcome, study: Study, progress: Progress) -> Outcome:
            return outcome if study is base else run_plugin(study, path, progress, means)

        def failed(cause: str) -> None:
            bench.tasks.report(cause)
            self._end()

        title = f"Running {path.name}"
        self.running, self.look, self.error = path, None, None
        self._has_read_ahead = True
        bench.tasks.cancel("reading ahead")
        bench.tasks.run("extractor", work, done, failed, lane="work", title=title)
        self.changed.emit()

    def dismiss_error(self) -> None:
        if self.error:
            self.error = None
            self.changed.emit()

    def _show_look(self, look: FirstLook) -> None:
        self.look = look
        self.changed.emit()

    def _show_result(self, path: Path) -> None:
        """Turn to the file's first extractor, unless one of its own is chosen already."""
        study, selection = self._bench.study, self._bench.selection
        own = {
            space.name: space
            for space, recipe in study.extracted.items()
            if recipe.plugin and recipe.plugin.path == path and not recipe.is_earlier
        }
        if own and selection.space not in own:
            chosen = descriptor_of(study.space(selection.space))
            selection.choose_space(min(own, key=lambda name: descriptor_of(own[name]) != chosen))
        if not self._bench.tasks.running("extractor"):
            self._end(keeps_look=True)

    def _end(self, *, keeps_look: bool = False) -> None:
        self.running = None
        if not keeps_look:
            self.look = None
        self.changed.emit()
        if len(self.watched) > 1:  # another file may have been saved at the same time
            self._settling.start()


def _sources(paths: list[Path]) -> dict[Path, str]:
    """Return the text of each file that is there just now."""
    sources = {}
    for path in paths:
        with suppress(ShapescopeError):
            sources[path] = PluginFile.read(path).source
    return sources

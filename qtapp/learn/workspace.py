"""Running the learning pipeline and the paper's experiment."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QStackedWidget, QTabBar

from shapescope.core.model.space import Space
from shapescope.core.model.study import Outcome, Study
from shapescope.core.model.sweep import Sweep
from shapescope.core.present.learning.effect import Effect, effect_of, verdict
from shapescope.core.present.learning.experiment import Finding, finding, setup_words
from shapescope.core.present.tokens import GAP
from shapescope.core.progress import Progress
from shapescope.core.storage.folder import as_study
from shapescope.core.transforms.learn import learning
from shapescope.core.transforms.learn.sweeping import sweep
from shapescope.core.transforms.learn.transform import Learn

from ..model.workbench import Workbench
from ..widgets.controls import Choice, Headline, Name, button, column, label, panel, row, styled
from ..widgets.lazy_view import LazyView
from ..widgets.space_choice import chosen_parent
from .before_after import BeforeAfter
from .experiment import ExperimentView
from .form import CorpusChoice, LearnForm

_ABOUT = "It makes a new space in which the items of a group come closer. It needs no labels."
_EXPERIMENT = (
    "The paper's experiment reduces the corpus in three ways to four numbers of samples, "
    "and learns from each five times."
)


class LearnWorkspace(LazyView):
    """It shows the selected space if that is learned, and otherwise its newest learned child."""

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.headline, self.line = Headline(), Name(role="muted")
        self.result, self.experiment = BeforeAfter(bench), ExperimentView()
        self.tabs, self._pages = QTabBar(), QStackedWidget()
        for title, page in (("Before and after", self.result), ("Experiment", self.experiment)):
            self.tabs.addTab(title)
            self._pages.addWidget(page)
        self.tabs.setUsesScrollButtons(False)
        self.kept = Choice((), self.invalidate, "The study's experiments on this space.")
        self.kept.setMinimumContentsLength(22)
        self.corpus, self.form = CorpusChoice(), LearnForm(self)
        self.settings = button("Settings ▾", lambda: self.form.open_under(self.settings))
        self.learn = button("Learn", self._learn, role="primary")
        self.sweep = button("Run", self._sweep, _EXPERIMENT, "primary")
        for each in (self.learn, self.sweep):
            each.setFixedWidth(9 * GAP)
        words = panel(column(self.headline, self.line, gap=0))
        words.setFixedHeight(11 * GAP // 2)
        starting = label("Learn from", "muted"), self.corpus, self.settings, self.learn, self.sweep
        tools = row(self.tabs, self.kept, None, *starting)
        tools.setAlignment(self.tabs, Qt.AlignmentFlag.AlignBottom)
        heading = panel(tools, "tabs")
        heading.setFixedHeight(4 * GAP)
        self.setLayout(column(words, heading, (self._pages, 1), gap=GAP // 2))
        self._sweeps: list[Sweep] = []
        self._effect: dict[object, Effect] = {}  # the last, under all that it depends on
        self.tabs.currentChanged.connect(self.invalidate)
        bench.selection.space_changed.connect(self.invalidate)
        bench.questions.changed.connect(self.invalidate)
        bench.analysis.settings_changed.connect(self.invalidate)
        bench.document.judged.connect(self.invalidate)  # which is all that an undone sweep emits
        bench.document.replaced.connect(self.form.stages.clear)

    def showEvent(self, event: object) -> None:
        self.invalidate()  # Compare may have another basis by now

    def _spaces(self) -> tuple[Space, Space | None]:
        """Return the space to learn from, which is never a learned one, and the child to show."""
        study, parent = self.bench.study, chosen_parent(self.bench)
        if isinstance(parent.recipe, Learn):
            return study.parents(parent)[0], parent
        children = [each for each in study.spaces if each.parents == (parent.name,)]
        return parent, next((s for s in children[::-1] if isinstance(s.recipe, Learn)), None)

    def _tell(self, headline: str, line: str, *, warn: bool = False) -> None:
        self.headline.setText(headline)
        styled(self.line, "warning" if warn else "muted").setText(line)

    def refresh(self) -> None:
        (parent, child), study = self._spaces(), self.bench.study
        self._pages.setCurrentIndex(self.tabs.currentIndex())
        is_experiment = self._pages.currentWidget() is self.experiment
        self.learn.setVisible(not is_experiment)
        self.sweep.setVisible(is_experiment)
        self.kept.hide()
        self.form.offer(
            study.free_name(f"{parent.name}-learned"),
            can_tune=study.collection.can_score(parent.rows),
            for_experiment=is_experiment,
        )
        if is_experiment:
            self._show_experiment(parent.name)
        else:
            self._show_effect(parent, child)

    def _show_effect(self, parent: Space, child: Space | None) -> None:
        bench = self.bench
        study, settings, queries = bench.study, bench.analysis.settings, bench.questions.name
        use_labels = bench.analysis.use_labels or bool(bench.questions.asked)
        key = study, parent, child, settings, queries, use_labels

        def work(progress: Progress) -> Effect:
            return effect_of(
                study,
                parent,
                child,
                settings,
                use_labels=use_labels,
                queries=queries,
                progress=progress,
            )

        def done(effect: Effect) -> None:
            self._effect = {key: effect}
            self.result.show_effect(effect, "Press Learn to see this map after learning.")
            if effect.changes:
                self._tell(*verdict(effect.changes))

        def failed(cause: str) -> None:
            self._tell(self.headline.text(), cause, warn=True)
            self.result.show_effect(None, "")

        if child:
            self._tell(f"What did learning change in {parent.name}?", "Measuring…")
        else:
            self._tell(f"Can learning improve {parent.name}?", _ABOUT)
        if key in self._effect:
            bench.tasks.cancel("learned")
            done(self._effect[key])
        else:
            self.result.show_effect(None, "Drawing the map…")
            bench.compute("learned", work, done, failed, lane="trials")

    def _show_experiment(self, name: str) -> None:
        study = self.bench.study
        sweeps = [each for each in reversed(study.experiments) if each.space == name]
        if sweeps != self._sweeps:
            self._sweeps = sweeps
            self.kept.offer({setup_words(each): place for place, each in enumerate(sweeps)}, 0)
        self.kept.setVisible(bool(sweeps))
        shown = sweeps[self.kept.value] if sweeps else None
        self.experiment.show_sweep(shown)
        self._tell(f"For {name}, does clustering beat quasi-random samples?", _EXPERIMENT)

        def done(found: Finding) -> None:
            self._tell(found.headline, found.line)

        if shown:
            self.bench.compute("learned", lambda _: finding(study, shown), done, lane="trials")
        else:
            self.bench.tasks.cancel("learned")

    def _learn(self) -> None:
        form, space, folder = self.form, self._spaces()[0].name, self.corpus.folder
        name = form.name.text().strip() or form.name.placeholderText()
        settings, tuned = form.settings(), form.is_tuned

        def work(study: Study, progress: Progress) -> Outcome:
            after, run, notes = learning.learn(
                study,
                space,
                name=name,
                corpus=as_study(folder),
                settings=settings,
                tuned=tuned,
                progress=progress,
            )
            times = "\n".join(f"{stage}: {taken:.2f} s" for stage, taken in run.seconds.items())
            self.bench.tasks.deliver(progress, partial(form.stages.setText, times))
            return Outcome(after, [f"Added {' '.join(notes)}"])

        def then() -> None:
            form.name.clear()
            self.bench.selection.choose_space(name)

        if not any(title == "Learning" for title, *_ in self.bench.edits.queue):
            self.bench.edits.run("Learning", work, then)

    def _sweep(self) -> None:
        bench, space, folder = self.bench, self._spaces()[0].name, self.corpus.folder
        study, settings = bench.study, self.form.settings()

        def work(progress: Progress) -> Sweep:
            corpus = as_study(folder)
            return sweep(study, space, corpus=corpus, settings=settings, progress=progress)

        def done(found: Sweep) -> None:
            bench.history.apply("Experiment", bench.document.study.with_experiment(found))

        bench.compute("sweep", work, done, lane="work", title="Sweep")

"""Running the learning pipeline and the paper's experiment."""

from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QTabWidget

from shapescope.core.derive import learning
from shapescope.core.derive.sweeping import Sweep, sweep
from shapescope.core.model.outcome import Outcome
from shapescope.core.model.study import Study
from shapescope.core.progress import Progress
from shapescope.core.reporting.retrieval_charts import sweep_charts
from shapescope.core.reporting.summaries import sweep_table

from ..model.workbench import Workbench
from ..theme import GAP
from ..widgets.chart_view import ChartView
from ..widgets.controls import button, card, column, hint_label, label, panel, row, scrolling
from ..widgets.lazy_view import LazyView
from ..widgets.table_view import TableView
from .form import LearnForm
from .result import LearnResult
from .stages import Stages

_EXPERIMENT = (
    "The experiment learns with each reduction at four numbers of samples, five times over."
)


class LearnWorkspace(LazyView):
    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.form, self.stages, self.result = LearnForm(bench), Stages(), LearnResult(bench)
        self.learn = button("Learn", self._learn, role="primary")
        self.cancel = button("Cancel", bench.tasks.stop)
        self.sweep = button("Run the paper's experiment", self._sweep, _EXPERIMENT)
        self.quality, self.times, self.runs = ChartView(), ChartView(), TableView()
        self.experiments: dict[str, Sweep] = {}
        self.tabs = QTabWidget()
        charts = row((card(self.quality), 1), (card(self.times), 1))
        experiment = column(hint_label(_EXPERIMENT), (charts, 3), (card(self.runs), 2))
        self.tabs.addTab(self.result, "Raw against learned")
        self.tabs.addTab(panel(experiment), "Experiment")
        running = card(label("Stages", "heading"), self.stages)
        settings = card(column(self.form, row((self.learn, 1), self.cancel), self.sweep))
        left = scrolling(column(settings, running, None))
        left.setFixedWidth(34 * GAP)
        self.setLayout(row(left, (self.tabs, 1)))
        self._clock = QTimer(self, interval=80)
        self._clock.timeout.connect(self._watch)
        self._offered = ""
        self._clear()
        bench.selection.space_changed.connect(self.invalidate)
        bench.document.replaced.connect(self._clear)

    def _clear(self) -> None:
        self.experiments = {}
        self.stages.show_times({})
        self.quality.say(
            "Press “Run the paper's experiment” to draw quality against the number of samples."
        )
        self.times.say("Its times will be drawn here.")
        self.runs.clear()

    def refresh(self) -> None:
        parent, study = self.form.space.follow(), self.bench.study
        self.form.tune.setEnabled(study.collection.can_score(parent.rows))
        if self.form.name.text() in ("", self._offered, *study.names):
            self._offered = study.free_name(f"{parent.name}-learned")
            self.form.name.setText(self._offered)
        self._watch()

    def _watch(self) -> None:
        jobs = {job.slot: job for job in self.bench.tasks.shown if job.slot in ("edit", "sweep")}
        self.cancel.setEnabled(bool(jobs))
        self.learn.setEnabled("edit" not in jobs)
        if "edit" in jobs:
            self.stages.advance(jobs["edit"].text, jobs["edit"].fraction)
        if jobs:
            self._clock.start()
        else:
            self._clock.stop()

    def _learn(self) -> None:
        form = self.form
        space, name = form.space.value, form.name.text().strip()
        folder, settings = form.corpus, form.settings()
        tune = form.tune.isEnabled() and form.tune.isChecked()

        def work(study: Study, progress: Progress) -> Outcome:
            after, run, notes = learning.learn(
                study,
                space,
                name=name,
                corpus=folder,
                settings=settings,
                tuned=tune,
                progress=progress,
            )
            self.bench.tasks.deliver(progress, partial(self.stages.show_times, run.seconds))
            return Outcome(after, [f"Added {' '.join(notes)}"])

        self.stages.show_times({})
        self.tabs.setCurrentIndex(0)
        self.bench.selection.choose_space(space)
        self.bench.edits.run("Learning", work)
        self._watch()

    def _sweep(self) -> None:
        study, folder, settings = self.bench.study, self.form.corpus, self.form.settings()
        parent = study.space(self.form.space.value)

        def work(progress: Progress) -> Sweep:
            return sweep(study, parent.name, corpus=folder, settings=settings, progress=progress)

        def done(result: Sweep) -> None:
            self.experiments[parent.name] = result
            for view, chart in zip((self.quality, self.times), sweep_charts(parent.name, result)):
                view.show_chart(chart)
            self.runs.show_table(sweep_table(result))

        self.tabs.setCurrentIndex(1)
        self.bench.compute("sweep", work, done, lane="work", title="Sweep")
        self._watch()

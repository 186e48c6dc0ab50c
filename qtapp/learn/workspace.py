"""Running the learning pipeline and the paper's experiment."""

from functools import partial

from PySide6.QtWidgets import QLineEdit, QTabWidget

from shapescope.core.model.study import Outcome, Study
from shapescope.core.present.charts.retrieval_charts import sweep_charts
from shapescope.core.present.tables.summaries import sweep_table
from shapescope.core.present.tokens import GAP
from shapescope.core.progress import Progress
from shapescope.core.storage.folder import as_study
from shapescope.core.transforms.learn import learning
from shapescope.core.transforms.learn.sweeping import Sweep, sweep

from ..model.workbench import Workbench
from ..widgets.charts.chart_view import ChartView
from ..widgets.controls import Name, button, card, column, fold, hint_label, panel, row, scrolling
from ..widgets.lazy_view import LazyView
from ..widgets.space_choice import chosen_parent
from ..widgets.table_view import TableView
from .form import LearnForm
from .result import LearnResult

_EXPERIMENT = "It learns with each reduction at four numbers of samples, five times over."


class LearnWorkspace(LazyView):
    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.form = LearnForm()
        self.result = LearnResult(bench)
        self._source = Name()
        self.stages = hint_label()
        self.name = QLineEdit()
        self.name.setAccessibleName("Name of the learned space")
        self.name.setFixedWidth(22 * GAP)
        self.learn = button("Learn", self._learn, role="primary")
        self.sweep = button("Run the paper's experiment", self._sweep)
        self.quality = ChartView()
        self.times = ChartView()
        self.runs = TableView()
        self.experiments: dict[str, Sweep] = {}
        self.tabs = QTabWidget()
        charts = row((card(self.quality), 1), (card(self.times), 1))
        starting = row(self.sweep, (hint_label(_EXPERIMENT), 1))
        experiment = column(starting, (charts, 3), (card(self.runs), 2))
        self.tabs.addTab(self.result, "Before and after")
        self.tabs.addTab(panel(experiment), "Experiment")
        settings = scrolling(column(card(self.form, self.stages), None))
        settings.setFixedWidth(34 * GAP)
        self.settings = fold("Settings", settings)
        heading = row((self._source, 1), self.settings, self.name, self.learn)
        self.setLayout(column(heading, (row((self.tabs, 1), settings), 1)))
        self._clear()
        bench.selection.space_changed.connect(self.invalidate)
        bench.document.replaced.connect(self._clear)

    def _clear(self) -> None:
        self.experiments = {}
        self.stages.clear()
        self.quality.say("Quality against the number of samples will be drawn here.")
        self.times.say("Its times will be drawn here.")
        self.runs.clear()

    def refresh(self) -> None:
        parent, study = chosen_parent(self.bench), self.bench.study
        self.form.tune.setEnabled(study.collection.can_score(parent.rows))
        self._source.setText(f"Learn a distance from {parent.name}")
        self.name.setPlaceholderText(study.free_name(f"{parent.name}-learned"))

    def _learn(self) -> None:
        form, space = self.form, chosen_parent(self.bench).name
        name = self.name.text().strip() or self.name.placeholderText()
        folder, settings = form.corpus, form.settings()
        tune = form.tune.isEnabled() and form.tune.isChecked()

        def work(study: Study, progress: Progress) -> Outcome:
            after, run, notes = learning.learn(
                study,
                space,
                name=name,
                corpus=as_study(folder),
                settings=settings,
                tuned=tune,
                progress=progress,
            )
            times = "\n".join(f"{stage}: {taken:.2f} s" for stage, taken in run.seconds.items())
            self.bench.tasks.deliver(progress, partial(self.stages.setText, times))
            return Outcome(after, [f"Added {' '.join(notes)}"])

        def then() -> None:
            self.name.clear()
            self.bench.selection.choose_space(name)

        self.tabs.setCurrentIndex(0)
        if not any(title == "Learning" for title, *_ in self.bench.edits.queue):
            self.bench.edits.run("Learning", work, then)

    def _sweep(self) -> None:
        study = self.bench.study
        folder = self.form.corpus
        settings = self.form.settings()
        parent = chosen_parent(self.bench)

        def done(result: Sweep) -> None:
            self.experiments[parent.name] = result
            for view, chart in zip((self.quality, self.times), sweep_charts(parent.name, result)):
                view.show_chart(chart)
            self.runs.show_table(sweep_table(result))

        def work(progress: Progress) -> Sweep:
            return sweep(
                study, parent.name, corpus=as_study(folder), settings=settings, progress=progress
            )

        self.bench.compute("sweep", work, done, lane="work", title="Sweep")

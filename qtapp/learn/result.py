"""A learned space beside its parent."""

from functools import partial

from shapescope.core.analysis.layouts import Layouts, lay_out
from shapescope.core.derive.fidelity import reference_for
from shapescope.core.derive.learning import describe_change
from shapescope.core.model.recipes import Learned
from shapescope.core.model.space import Space
from shapescope.core.progress import Progress
from shapescope.core.reporting.retrieval_charts import layout_chart, precision_recall_chart
from shapescope.core.reporting.summaries import measures_table
from shapescope.core.search.evaluation import Evaluation
from shapescope.core.search.scoring import quick_score

from ..model.workbench import Workbench
from ..widgets.chart_view import ChartView
from ..widgets.controls import card, column, label, panel, row, styled
from ..widgets.lazy_view import LazyView
from ..widgets.paired_results import PairedResults
from ..widgets.table_view import TableView

_EMPTY = (
    "Choose a space and press Learn. No labels are needed. "
    "The learned space will be shown here beside its parent."
)


class LearnResult(LazyView):
    """It shows the selected space if that is learned, and otherwise its newest learned child."""

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.verdict, self.measures = label(role="verdict", wrap=True), TableView()
        self.before, self.after, self.curves = ChartView(), ChartView(), ChartView()
        self.results = PairedResults(bench, ("Parent", "Learned"))
        self.measures.fit_height(2)
        charts = row(*((card(each), 1) for each in (self.before, self.after, self.curves)))
        self._content = panel(column(card(self.verdict, self.measures), (charts, 1), self.results))
        self._empty = ChartView()
        self._empty.say(_EMPTY)
        self.setLayout(column(self._content, self._empty))
        bench.selection.space_changed.connect(self.invalidate)

    def _learned(self) -> Space | None:
        selected = self.bench.study.space(self.bench.selection.space)
        children = [s for s in self.bench.study.spaces if s.recipe.parents == (selected.name,)]
        return next((s for s in (selected, *children[::-1]) if isinstance(s.recipe, Learned)), None)

    def refresh(self) -> None:
        child, study = self._learned(), self.bench.study
        self._content.setVisible(child is not None)
        self._empty.setVisible(child is None)
        if child is None:
            return
        pair, collection = (study.parents(child)[0], child), study.collection
        self.before.say("Laying the items out…")
        self.after.say("")
        layouts = partial(lay_out, collection, *pair)
        self.bench.compute("layouts", layouts, self._show_layouts, self.before.say, lane="trials")

        def work(progress: Progress) -> dict[str, Evaluation] | float:
            if not collection.can_score(child.rows):
                return reference_for(collection, pair[0]).of(child).neighbours_kept
            return {
                s.name: quick_score(study, s, progress=part) for s, part in progress.split(pair)
            }

        self.verdict.setText("Measuring…")
        self.bench.compute(
            "learned", work, self._judge, lane="query", title="Scoring the learned space"
        )
        self.results.show_spaces(*pair)

    def _show_layouts(self, found: Layouts | None) -> None:
        if found is None:
            self.before.say("There are too few items to lay out.")
            return
        which = f"the {len(found.names)} largest classes" if found.names else "coloured by place"
        self.before.show_chart(
            layout_chart(f"Before: {which}", found.before, found.codes, found.names)
        )
        self.after.show_chart(
            layout_chart("After: the same items", found.after, found.codes, found.names)
        )

    def _judge(self, found: dict[str, Evaluation] | float) -> None:
        self.measures.setVisible(isinstance(found, dict))
        if not isinstance(found, dict):
            text = (
                f"The learned space keeps {found:.0%} of its parent's nearest neighbours. "
                f"Whether it is better takes labels, or the estimate in Compare."
            )
            styled(self.verdict, "verdict").setText(text)
            self.curves.say("Precision and recall need labels. Add them from the Study menu.")
            return
        before, after = (each.means()["map"] for each in found.values())
        sampled = (
            " Measured on a sample of queries." if any(e.sampled for e in found.values()) else ""
        )
        styled(self.verdict, "warning" if after < before else "verdict").setText(
            describe_change(before, after) + sampled
        )
        self.measures.show_table(measures_table(found))
        curves = {name: each.precisions.mean(axis=0) for name, each in reversed(found.items())}
        self.curves.show_chart(precision_recall_chart("Precision and recall", curves))

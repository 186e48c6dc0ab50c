"""A learned space beside its parent."""

from functools import partial

from shapescope.core.evaluation.class_measures import Evaluation
from shapescope.core.evaluation.scoring import quick_score
from shapescope.core.mapping.layouts import Layouts, lay_out
from shapescope.core.model.space import Space
from shapescope.core.present.charts.retrieval_charts import layout_chart, precision_recall_chart
from shapescope.core.present.tables.score_columns import in_per_cent
from shapescope.core.present.tables.summaries import measures_table
from shapescope.core.present.tokens import GAP
from shapescope.core.progress import Progress
from shapescope.core.transforms.learn.learning import describe_change
from shapescope.core.transforms.learn.transform import Learn
from shapescope.core.transforms.shrink.fidelity import reference_for

from ..model.workbench import Workbench
from ..widgets.charts.chart_view import ChartView
from ..widgets.controls import card, column, label, row, scrolling
from ..widgets.items.paired_results import PairedResults
from ..widgets.lazy_view import LazyView
from ..widgets.space_choice import chosen_parent
from ..widgets.table_view import TableView

_ABOUT = (
    "Learn makes a new space in which items that lie in one group come closer together. "
    "It needs no labels, and changes no other space. Press Learn to see the two side by side."
)


class LearnResult(LazyView):
    """It shows the selected space if that is learned, and otherwise its newest learned child."""

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.verdict, self.detail = label(role="answer", wrap=True), label(wrap=True)
        self.measures = TableView()
        self.before, self.after, self.curves = ChartView(), ChartView(), ChartView()
        self.results = PairedResults(bench, ("Parent", "Learned"))
        self.measures.fit_height(2)
        self.curves.setMinimumHeight(21 * GAP)
        charts = row(*((card(each), 1) for each in (self.before, self.after, self.curves)))
        self._content = scrolling(column((charts, 1), self.results, self.measures))
        self.setLayout(column(self.verdict, self.detail, (self._content, 999), None))
        bench.selection.space_changed.connect(self.invalidate)

    def _learned(self) -> Space | None:
        selected = chosen_parent(self.bench)
        children = [s for s in self.bench.study.spaces if s.parents == (selected.name,)]
        learned = self.bench.study.recipes(Learn)
        return next((s for s in (selected, *children[::-1]) if s.name in learned), None)

    def refresh(self) -> None:
        child, study = self._learned(), self.bench.study
        self._content.setVisible(child is not None)
        self.detail.setText("Measuring…" if child else _ABOUT)
        if child is None:
            self.verdict.setText(f"Can learning improve {chosen_parent(self.bench).name}?")
            return
        pair, collection = (study.parents(child)[0], child), study.collection
        self.before.say("Laying the items out…")
        self.after.say("")
        layouts = partial(lay_out, collection, *pair)
        self.bench.compute("layouts", layouts, self._show_layouts, self.before.say, lane="trials")

        def work(progress: Progress) -> dict[str, Evaluation] | float:
            if not collection.can_score(child.rows):
                return reference_for(collection.classes, pair[0]).of(child).neighbours_kept
            return {
                s.name: quick_score(study, s, progress=part) for s, part in progress.split(pair)
            }

        self.verdict.setText(f"Is {child.name} better than {pair[0].name}?")
        self.bench.compute(
            "learned",
            work,
            self._judge,
            lane="query",
            title="Scoring the learned space",
            unasked=True,
        )
        self.results.show_spaces(*pair)

    def _show_layouts(self, found: Layouts | None) -> None:
        if found is None:
            self.before.say("There are too few items to lay out.")
            return
        which = f"the {len(found.names)} largest classes" if found.names else "coloured by place"
        draw = partial(layout_chart, codes=found.codes, names=found.names)
        self.before.show_chart(draw(f"Before: {which}", found.before))
        self.after.show_chart(draw("After: the same items", found.after))

    def _judge(self, found: dict[str, Evaluation] | float) -> None:
        self.measures.setVisible(isinstance(found, dict))
        if not isinstance(found, dict):
            self.verdict.setText(f"The learned space keeps {found:.0%} of the nearest neighbours.")
            self.detail.setText("Whether it is better takes labels, or the estimate in Compare.")
            self.curves.say("Precision and recall need labels. Add them from the Study menu.")
            return
        (parent, before), (child, after) = ((name, e.means()["map"]) for name, e in found.items())
        how = "as well as"
        if after > before:
            how = "better than"
        elif after < before:
            how = "worse than"
        self.verdict.setText(f"{child} finds like items {how} {parent}.")
        detail = (
            f"{describe_change(before, after)} MAP is 1 when a query's whole class comes first."
        )
        if any(each.sampled for each in found.values()):
            detail += " Measured on a sample of queries."
        self.detail.setText(detail)
        self.measures.show_table(measures_table(found), in_per_cent())
        curves = {name: each.precisions.mean(axis=0) for name, each in reversed(found.items())}
        self.curves.show_chart(precision_recall_chart("Precision and recall", curves))

"""Two spaces against each other: their results, who wins where, and where that lies on the maps."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QRectF, Signal
from PySide6.QtGui import QResizeEvent

from shapescope.core.arrays import IntArray
from shapescope.core.comparison.head_to_head import HeadToHead, Lead, head_to_head
from shapescope.core.present.charts.pair_charts import leads_chart, leads_table, shown_leads
from shapescope.core.present.maps.map_charts import item_marks, u_matrix_chart
from shapescope.core.present.tables.score_columns import in_per_cent
from shapescope.core.present.tokens import GAP
from shapescope.core.progress import Progress

from ..model.workbench import Workbench
from ..widgets.charts.chart_view import ChartView
from ..widgets.charts.map_view import MapView
from ..widgets.controls import (
    Choice,
    Name,
    button,
    card,
    column,
    label,
    panel,
    row,
    scrolling,
    split,
)
from ..widgets.lazy_view import LazyView
from ..widgets.table_view import TableView
from .disputes import Dispute, Disputed, search_both

_QUERIES, _MARKED = 12, 48


class HeadToHeadView(LazyView):
    """`asked` gives an item that the user wants to query by."""

    asked = Signal(int)

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.first, self.second = Choice((), self._choose), Choice((), self._choose)
        self.by = Choice((), self._regroup, "The column whose values are the groups.")
        self._by_label, self.summary = label("Groups", "muted"), label(wrap=True)
        self.found: HeadToHead | None = None
        self.group = ""
        self._answers: list[Disputed] = []
        self._leads: list[Lead] = []
        self.disputes: list[Dispute] = []
        self._list = column(None, gap=GAP // 2)
        self._area = scrolling(self._list)
        self._heading = Name(role="muted")
        self.all_groups = button("Show all", partial(self.show_group, ""), role="link")
        self.leads = ChartView()
        self.leads.picked.connect(self._pick)
        self.leads.describe = self._explain
        self.maps = [MapView(bench, titled=True, lit=False) for _ in range(2)]
        self._leads_card = card(self.leads)
        self.won = TableView()
        self.won.chosen.connect(self._pick_question)
        self._won_card = card(label("Who wins which query, by nDCG@10", "heading"), (self.won, 1))
        self._won_card.hide()
        self._where = card(
            (row(*((each, 1) for each in self.maps)), 1),
            label("Dots: the most disputed items.", "muted"),
        )
        self._beside = panel(column((self._leads_card, 2), (self._won_card, 2), (self._where, 1)))
        queries = panel(
            column(row((self._heading, 1), self.all_groups), (self._area, 1), gap=GAP // 2)
        )
        pair = row(
            self.first, label("against", "muted"), self.second, None, self._by_label, self.by
        )
        halves = split("head to head", {queries: 8, self._beside: 5})
        halves.splitterMoved.connect(self._lay_out)
        self.setLayout(column(pair, self.summary, (halves, 1)))
        bench.selection.paired.connect(self._open)
        bench.analysis.changed.connect(self._follow_ranking)
        bench.document.changed.connect(self._forget)
        bench.document.judged.connect(self.invalidate)
        bench.questions.changed.connect(self._regroup)

    def _forget(self) -> None:
        self.found, self._answers = None, []
        self.won.clear()
        self._lay_out()

    def _open(self, group: str) -> None:
        self.group = group
        if group:
            self.by.show_value(self.bench.study.collection.labels)
        self.invalidate()

    def _choose(self) -> None:
        """Choosing the other side's space swaps the two."""
        before, first, second = self.bench.selection.pair, self.first.value, self.second.value
        pair = before[::-1] if first == second else (first, second)
        if pair:  # the choices may outlast the pair that they showed
            self.bench.selection.compare_spaces(pair[0], pair[1], self.group)

    def _regroup(self) -> None:
        self.group = ""
        self.invalidate()

    def _follow_ranking(self) -> None:
        if self.bench.selection.pair:
            self._draw_maps()
        else:
            self.invalidate()

    def refresh(self) -> None:
        study = self.bench.study
        selection = self.bench.selection
        comparison = self.bench.analysis.comparison
        if not selection.pair:
            names = list(comparison.ranking.estimates) if comparison else []
            names.sort(key=lambda name: bool(study.space(name).fusion))
            if len(names) < 2:
                self.summary.setText("This needs two ranked spaces. Tick or add more on the left.")
            else:
                selection.compare_spaces(names[0], names[1])
            return
        self.first.offer(study.names, selection.pair[0])
        self.second.offer(study.names, selection.pair[1])
        groups, asked = study.collection.label_sets, self.bench.questions.asked
        self.by.offer(groups, self.by.value if self.by.value in groups else study.collection.labels)
        for part in (self.by, self._by_label, self._leads_card):
            part.setVisible(bool(groups and not asked))
        self._where.setVisible(not asked)
        by = None if asked else self.by.value
        first, second = selection.pair
        work = partial(head_to_head, study, first, second, by, queries=self.bench.questions.name)
        compute = partial(self.bench.compute, lane="charts", unasked=True)
        compute("head to head", work, self._show, self._fail, title="Setting them head to head")

    def _fail(self, cause: str) -> None:
        self._forget()
        self.summary.setText(cause)

    def _show(self, found: HeadToHead) -> None:
        self.found = found
        self.summary.setText(found.summary)
        has_winners = bool(found.asked and found.leads)
        self._won_card.setVisible(has_winners)
        self._beside.setVisible(has_winners or not found.asked)
        if has_winners:
            self.won.show_table(
                leads_table(found), in_per_cent([found.first.name, found.second.name])
            )
        self._draw_leads()
        self.show_group(self.group)

    def _draw_leads(self) -> None:
        if self.found and self.found.leads and not self.found.asked:
            room = (self.leads.height() - 9 * GAP) // self.fontMetrics().height()
            self._leads = shown_leads(self.found, max(4, room))
            self.leads.show_chart(leads_chart(self.found, self._leads))
        else:
            self._leads = []
            self.leads.say("No group has three items or more.")

    def _disputed(self) -> IntArray:
        assert self.found
        return self.found.disputed_in(self.group) if self.group else self.found.disputed

    def show_group(self, group: str) -> None:
        if not (found := self.found):
            return
        self.group = group if len(found.disputed_in(group)) else ""
        self._heading.setText(f"The most disputed queries{f' of {group}' if self.group else ''}")
        self.all_groups.setVisible(bool(self.group))
        self._search(found, self._disputed()[:_QUERIES].tolist())
        self._draw_maps()

    def _pick_question(self, line: int) -> None:
        if (found := self.found) and found.asked:
            self._heading.setText("The query that you chose")
            self.all_groups.show()
            self._search(found, [found.asked.ids.index(found.leads[line].group)])

    def _search(self, found: HeadToHead, places: list[int]) -> None:
        study = self.bench.study

        def work(progress: Progress) -> list[Disputed]:
            return [search_both(study, found, *each) for each in progress.split(places)]

        self.bench.compute("disputes", work, self._show_answers, lane="query")

    def _show_answers(self, answers: list[Disputed]) -> None:
        self._answers = answers
        self._area.verticalScrollBar().setValue(0)
        self._lay_out()

    def _lay_out(self) -> None:
        while len(self.disputes) < len(self._answers):
            self.disputes.append(dispute := Dispute(self.bench))
            self._list.insertWidget(len(self.disputes) - 1, dispute)
            for cards in (dispute.query, *dispute.strips):
                cards.asked.connect(self.asked)
        for number, dispute in enumerate(self.disputes):
            dispute.setVisible(number < len(self._answers))
            if self.found and number < len(self._answers):
                pair = [self.found.first.name, self.found.second.name]
                dispute.show_answers(self._answers[number], pair, self._area.width() - 4 * GAP)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._lay_out()
        self._draw_leads()

    def _draw_maps(self) -> None:
        comparison, found = self.bench.analysis.comparison, self.found
        if not found or found.asked or not self.isVisible():
            return
        for view, space in zip(self.maps, (found.first, found.second)):
            if trained := comparison and comparison.maps.get(space.name):
                cells = trained.cells_of(self._disputed()[:_MARKED])
                chart = replace(
                    u_matrix_chart(space.name, trained), title=space.name, colour_bar=None
                )
                view.space = space.name
                view.show_map(chart, trained, [item_marks(trained.som.grid, cells, largest=11)])
            else:
                hidden = space.name in self.bench.selection.hidden
                view.say(f"Tick {space.name} to see its map." if hidden else "Training the map…")

    def _lead_at(self, y: float) -> Lead | None:
        return self._leads[round(y)] if 0 <= round(y) < len(self._leads) else None

    def _pick(self, area: QRectF) -> None:
        if lead := self._lead_at(area.center().y()):
            self.show_group(lead.group)

    def _explain(self, x: float, y: float) -> str:
        if not (lead := self._lead_at(y)):
            return ""
        return (
            f"{lead.group}, {lead.queries:,} queries: {lead.first:.0%} against {lead.second:.0%}.\n"
            "Click to see them."
        )

"""Two spaces against each other: their results, who wins where, and where that lies on the maps."""

from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QRectF, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame

from shapescope.core.analysis.head_to_head import HeadToHead, Lead, head_to_head
from shapescope.core.arrays import IntArray
from shapescope.core.model.queries import Query
from shapescope.core.progress import Progress
from shapescope.core.reporting.map_charts import item_marks, u_matrix_chart
from shapescope.core.reporting.pair_charts import leads_chart, shown_leads
from shapescope.core.search.engine import Results
from shapescope.core.search.results import retrieve

from ..model.workbench import Workbench
from ..theme import GAP
from ..widgets.cards import CardList, Cards, card_width
from ..widgets.chart_view import ChartView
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
    styled,
)
from ..widgets.lazy_view import LazyView
from ..widgets.map_view import MapView

_QUERIES, _RESULTS, _MARKED = 12, 10, 48
_Answers = list[tuple[int, list[Results]]]


class Dispute(QFrame):
    """One query, beside both spaces' results for it."""

    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self._bench = bench
        self.query = CardList(bench.pictures, strip=True)
        self.query.across = 1
        self.strips = [CardList(bench.pictures, strip=True) for _ in range(2)]
        self._names = [Name(role="heading"), Name(role="heading")]
        for cards in (self.query, *self.strips):
            cards.looked.connect(bench.selection.look_at)
        rows = column(*(part for pair in zip(self._names, self.strips) for part in pair), gap=0)
        asked = column(label("Query", "muted"), self.query, None, gap=0)
        styled(self, "card").setLayout(row(asked, (rows, 1), margin=GAP // 2))

    def show_answers(self, item: int, answers: list[Results], pair: list[str], width: int) -> None:
        collection = self._bench.study.collection
        narrowest = card_width(collection, self.fontMetrics().height())
        across = min(_RESULTS, max(2, width // narrowest - 1))
        self.query.setFixedWidth(width // (across + 1))
        self.query.show_cards(Cards(collection, np.array([item])))
        query = Query(collection.ids[item])
        for name, title, strip, found in zip(pair, self._names, self.strips, answers):
            title.setText(name)
            strip.across = across
            strip.show_cards(
                Cards(collection, found.rows[:across], found.distances[:across], query)
            )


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
        self._answers: _Answers = []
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
        where = card(
            (row(*((each, 1) for each in self.maps)), 1),
            label("Dots: the most disputed items.", "muted"),
        )
        beside = panel(column((self._leads_card, 2), (where, 1)))
        queries = panel(column(row((self._heading, 1), self.all_groups), (self._area, 1), gap=2))
        pair = row(
            self.first, label("against", "muted"), self.second, None, self._by_label, self.by
        )
        halves = split("head to head", {queries: 8, beside: 5})
        halves.splitterMoved.connect(self._lay_out)
        self.setLayout(column(pair, self.summary, (halves, 1), gap=GAP // 2))
        bench.selection.paired.connect(self._open)
        bench.analysis.changed.connect(self._follow_ranking)
        bench.document.changed.connect(self._forget)

    def _forget(self) -> None:
        self.found, self._answers = None, []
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
        groups = study.collection.label_sets
        self.by.offer(groups, self.by.value if self.by.value in groups else study.collection.labels)
        for part in (self.by, self._by_label, self._leads_card):
            part.setVisible(bool(groups))
        work = partial(head_to_head, study, selection.pair[0], selection.pair[1], self.by.value)
        compute = partial(self.bench.compute, lane="charts", title="Setting them head to head")
        compute("head to head", work, self._show, self.summary.setText)

    def _show(self, found: HeadToHead) -> None:
        self.found = found
        self.summary.setText(found.summary)
        self._draw_leads()
        self.show_group(self.group)

    def _draw_leads(self) -> None:
        if self.found and self.found.leads:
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
        study, items = self.bench.study, self._disputed()[:_QUERIES].tolist()

        def answer(item: int) -> list[Results]:
            query = Query(study.collection.ids[item])
            return [
                retrieve(study, space, query, _RESULTS) for space in (found.first, found.second)
            ]

        def work(progress: Progress) -> _Answers:
            return [(item, answer(item)) for item in progress.over(items)]

        self.bench.compute("disputes", work, self._show_answers, lane="query")
        self._draw_maps()

    def _show_answers(self, answers: _Answers) -> None:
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
                dispute.show_answers(*self._answers[number], pair, self._area.width() - 4 * GAP)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._lay_out()
        self._draw_leads()

    def _draw_maps(self) -> None:
        comparison, found = self.bench.analysis.comparison, self.found
        if not found or not self.isVisible():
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
            f"{lead.group}, {lead.queries:,} queries: {lead.first:.2f} against {lead.second:.2f}.\n"
            "Click to see them."
        )

"""The verdict: one headline and one line, whose height never changes."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from shapescope.core.evaluation.relevance import NO_QUERIES
from shapescope.core.present.newcomer_notes import about_the_best, about_the_fusion
from shapescope.core.present.tokens import GAP

from ..model.workbench import Workbench
from ..widgets.controls import Choice, Headline, Name, button, column, row, styled, tip

_JUDGING = (
    "Settle it by judging",
    "Say which results are right to you. About twenty screens take five minutes.",
)
_CHOOSING = ("See them, and choose", "Each camp answers one query, and you click the better row.")
_BY_LABELS, _WITHOUT_LABELS = "By the labels", "Without labels"


class VerdictBar(QWidget):
    """Its `basis` is a choice of what decides, which the workspace places."""

    judging_wanted = Signal()
    questions_wanted = Signal()

    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self._bench = bench
        self.headline, self.meaning = Headline(), Name(role="muted")
        self.judge = button(_JUDGING[0], self.judging_wanted.emit, role="primary")
        self.type_questions = button("Type questions…", self.questions_wanted.emit, role="link")
        self.again = button("Compare again", bench.analysis.restart, role="link")
        self.basis = Choice(
            (),
            self._decide,
            "What decides the verdict. Without labels, your judgements or the estimate do.",
        )
        self.basis.setAccessibleName("What decides the verdict")
        self.basis.setMinimumContentsLength(11)
        self._bases: dict[str, tuple[str, bool]] = {}
        words = column(self.headline, self.meaning, gap=0)
        self.setLayout(row(words, self.judge, self.type_questions, self.again, None, gap=2 * GAP))
        self.setFixedHeight(11 * GAP // 2)
        bench.analysis.changed.connect(self._tell)
        self._tell()

    def _decide(self) -> None:
        queries, use_labels = self._bases[self.basis.value]
        self._bench.questions.choose(queries)
        if queries == NO_QUERIES and use_labels != self._bench.analysis.use_labels:
            self._bench.analysis.decide_by_labels(use_labels)

    def _offer_bases(self) -> None:
        questions, use_labels = self._bench.questions, self._bench.analysis.use_labels
        bases = {"Like items": (NO_QUERIES, use_labels)}
        if self._bench.study.collection.class_names:
            bases = {_BY_LABELS: (NO_QUERIES, True), _WITHOUT_LABELS: (NO_QUERIES, False)}
        self._bases = bases | {f"Queries: {name}": (name, use_labels) for name in questions.names}
        if list(self._bases) != self.basis.texts:
            self.basis.offer(list(self._bases))
        present = questions.name, use_labels
        self.basis.show_value(next(text for text, each in self._bases.items() if each == present))
        if self.basis.parent():
            self.basis.setVisible(len(self._bases) > 1)

    def _tell(self) -> None:
        analysis, ranking = self._bench.analysis, self._bench.analysis.ranking
        headline, line, is_warning = "Ranking the spaces…", "", False
        if analysis.trouble:
            headline, line, is_warning = "The comparison stopped.", analysis.trouble, True
        elif ranking:
            headline = ranking.decision.headline
            line = (
                ranking.warning or f"{about_the_best(ranking)} {about_the_fusion(ranking)}".strip()
            )
            is_warning = bool(ranking.warning)
        elif analysis.is_provisional:
            headline = "Describing the items…"
            line = "Each space's map appears as it is made, and the verdict when all are there."
        elif not self._bench.selection.shown:
            headline = "Tick a space on the left."
        self.headline.setText(headline)
        styled(self.meaning, "warning" if is_warning else "muted").setText(line)
        self.again.setVisible(bool(analysis.trouble))
        words, hint = _CHOOSING if ranking and ranking.camps else _JUDGING
        tip(self.judge, hint).setText(words)
        self.judge.setVisible(bool(ranking and ranking.can_be_settled))
        invitation = ranking.invitation if ranking else ""
        wants_questions = getattr(invitation, "option", "") == "add_queries"
        tip(self.type_questions, invitation).setVisible(wants_questions)
        self._offer_bases()

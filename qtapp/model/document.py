"""The open study."""

from dataclasses import replace

from PySide6.QtCore import QObject, Signal

from shapescope.core.model.study import Study
from shapescope.core.search.queries.text import TYPED

from .filtered_view import FilteredView


def with_judgements_of(study: Study, other: Study) -> Study:
    """Return `study` with the judgements, the talk and the query sets of `other`."""
    return replace(study, judgements=other.judgements, talk=other.talk, query_sets=other.query_sets)


def _imported_sets_key(study: Study) -> list[tuple[str, int, int]]:
    """Identify the query sets, except that of typed questions, which marks may extend."""
    given = (each for each in study.query_sets if each.name != TYPED)
    return [(each.name, id(each.queries), id(each.vectors)) for each in given]


def same_but_for_judgements(first: Study, second: Study) -> bool:
    same_spaces = first.spaces == second.spaces and first.damaged is second.damaged
    same_words = first.vocabulary == second.vocabulary
    same_sets = _imported_sets_key(first) == _imported_sets_key(second)
    return first.collection is second.collection and same_spaces and same_words and same_sets


class Document(QObject):
    """Edits start from `study`, and views show `view.study`. The two always change together.

    `changed` reports a new study or view, after `replaced` if another document was opened.
    If only judgements, marks or the talk changed, `judged` is emitted instead.
    """

    changed = Signal()
    replaced = Signal()
    judged = Signal()

    def __init__(self, view: FilteredView) -> None:
        super().__init__(view)
        self.view = view
        self.study = Study()
        self.title = ""
        view.changed.connect(self.changed)

    def start(self, study: Study, title: str) -> None:
        self.study = study
        self.title = title
        self.view.reset(study)
        self.replaced.emit()
        self.show(study)

    def show(self, study: Study) -> None:
        """Make `study` the open one. `FilteredView.is_ready` must have accepted it."""
        self.study = study
        self.view.follow(study)

    def take_judgements(self, study: Study) -> None:
        """Adopt `study`, which differs from the open one only in judgements and the talk."""
        self.study = study
        self.view.follow(study, quietly=True)
        self.judged.emit()

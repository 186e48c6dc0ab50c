"""A typed text among texts: a question, or a text whose like is wanted."""

from dataclasses import dataclass, replace
from typing import Any

from ...arrays import FloatArray
from ...media.medium import Medium
from ...media.registry import TEXT
from ...model.collection import Collection
from ...model.queries.answer import Passage
from ...model.queries.query import Query
from ...model.queries.query_set import QuerySet
from ...model.space import Space
from ...model.study import Study
from ..best_passage import best_passage
from ..encoding import comes_from_a_table, load_source
from ..feedback import with_marks
from .example import Example

TYPED = "typed"  # the set that keeps the questions which the user has typed and marked


@dataclass(frozen=True)
class TextQuery(Example):
    kind = "text"
    noun = "text"
    tuned_as = "texts"
    is_question = True
    text: str

    @property
    def source(self) -> str:
        return self.text

    def medium(self, collection: Collection) -> Medium:
        return collection.medium or TEXT

    def content(self, collection: Collection) -> Any:
        return load_source(collection, self.medium(collection), self.text)

    def why_not_encoded(self, collection: Collection, space: Space) -> str:
        return comes_from_a_table(space, self.medium(collection))

    def with_feedback(self, study: Study, space: Space, own: FloatArray) -> FloatArray:
        good, bad = self.marked_distances(study.collection, space)
        return self.marked_first(study, space, with_marks(own[0], good, bad))

    def preferred_space(self, study: Study, spaces: list[Space]) -> Space | None:
        return next((space for space in spaces if space.index), None)

    def passage(self, study: Study, space: Space, row: int) -> Passage | None:
        return best_passage(study, space, self.example, row)

    @property
    def may_be_a_copy(self) -> bool:
        return True

    def title(self, collection: Collection) -> str:
        return "Your text" if collection.takes_texts else f"“{self.text}”"

    @property
    def typed(self) -> str | None:
        return self.text

    def qualified(self, words: str) -> None:
        return None

    def recording_mark(self, study: Study, item: str) -> Study | None:
        """The question is kept, with this mark beside its earlier ones as its answers."""
        if not study.collection.takes_texts:
            return None
        grades: dict[str, float] = {}
        for asked in study.query_sets:
            for name, each in asked.queries.items() if asked.name == TYPED else ():
                if each.text == self.text:
                    grades |= asked.answers.get(name, {})
        grades.pop(item, None)
        good = self.good | {name for name, grade in grades.items() if grade > 0}
        bad = self.bad | {name for name, grade in grades.items() if grade <= 0}
        return keeping(study, replace(self, good=good - self.bad, bad=bad - self.good))


def keeping(study: Study, *queries: Query) -> Study:
    """The study with those typed questions in the set `typed`, and their marks as its answers."""
    asked = next((each for each in study.query_sets if each.name == TYPED), None)
    for query in queries:
        held = asked.queries if asked else {}
        name = next((key for key, each in held.items() if each.text == query.text), query.text)
        asked = (
            asked.with_query(name, query.example)
            if asked
            else QuerySet(TYPED, {name: query.example})
        )
        marks = dict.fromkeys(sorted(query.bad), 0.0) | dict.fromkeys(sorted(query.good), 1.0)
        asked = asked.with_marks(name, marks)
    return study.with_query_set(asked) if asked else study

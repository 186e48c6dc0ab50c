"""Typed words among meshes, photos and other items that are not texts."""

from dataclasses import dataclass

from ...arrays import FloatArray, IntArray
from ...model.collection import Collection
from ...model.space import Space
from ...model.study import Study
from ..word_search import find_text_encoder, word_distances
from .description import Description


@dataclass(frozen=True)
class WordsQuery(Description):
    """Without a network that knows captions, the `text` is looked for in names and columns."""

    kind = "words"
    noun = "text"
    text: str

    def misfits(self, study: Study, rows: IntArray) -> FloatArray:
        return word_distances(study, self.text, rows)

    def distinct_spaces(self, study: Study, spaces: list[Space]) -> list[Space]:
        return spaces[:1] if self.is_by_name(study) else super().distinct_spaces(study, spaces)

    def is_by_name(self, study: Study) -> bool:
        return not (self.good or find_text_encoder(study))

    def title(self, collection: Collection) -> str:
        return f"“{self.text}”"

    def caption(self, study: Study) -> str:
        return "by what they show" if find_text_encoder(study) else "in names and columns"

    @property
    def typed(self) -> str:
        return self.text

    def qualified(self, words: str) -> None:
        return None

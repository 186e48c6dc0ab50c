"""What each descriptor sees of a text. Only a component that is a word has a place in it."""

from ...inputs import DescriptorInput, ShowInput
from ..words import plain, word_spans
from .terms import stems


def _word(text: str, component: int, name: str) -> DescriptorInput:
    if " " in name:  # a column that many rare words share
        return _whole(text, component, name)
    spans = [
        (start, end) for start, end in word_spans(text) if name in stems(plain(text[start:end]))
    ]
    return DescriptorInput("Its words", text, spans)


def _whole(text: str, component: int, name: str) -> DescriptorInput:
    return DescriptorInput("Its words", text)


INPUTS: dict[str, ShowInput] = {
    "words": _word,
    **dict.fromkeys(("characters", "lsa", "contexts", "bm25"), _whole),
}

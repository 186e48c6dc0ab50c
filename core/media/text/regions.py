"""A text's distinct words, each removed wherever it occurs; or the stretches of a long text."""

import re

import numpy as np

from ...arrays import BoolArray
from ..regions import Regions
from .reading import Text
from .words import plain, word_spans

_MOST_WORDS = 200  # each takes a description; a passage of the usual length has fewer
_STRETCHES = 40
_NAMING_WORDS = 4


def text_regions(content: Text) -> Regions:
    text = content.text
    spans = list(word_spans(text)) or [(0, len(text))]
    words = [plain(text[start:end]) for start, end in spans]
    places = {word: place for place, word in enumerate(dict.fromkeys(words))}
    if len(places) <= _MOST_WORDS:
        names = list(places)
        labels = np.array([places[word] for word in words])
        shares = np.bincount(labels) / len(words)
    else:
        stretches = np.array_split(np.arange(len(words)), _STRETCHES)
        names = [" ".join(words[own[0] : own[0] + _NAMING_WORDS]) + "…" for own in stretches]
        labels = np.arange(_STRETCHES)
        shares = np.array([len(own) for own in stretches]) / len(words)
        spans = [(spans[own[0]][0], spans[own[-1]][1]) for own in stretches]

    def without(removed: BoolArray) -> str:
        if not removed.any():
            return text
        gaps = [span for span, is_gone in zip(spans, removed[labels]) if is_gone]
        starts = [0, *(end for _, end in gaps)]
        ends = [*(start for start, _ in gaps), len(text)]
        rest = "".join(text[start:end] for start, end in zip(starts, ends))
        return re.sub(r"(?<=\S) {2,}", " ", rest).strip() or "."  # a model may refuse an empty text

    return Regions(names, shares, without, text, labels, spans)

"""Counting and weighting the terms of texts: word stems, or character n-grams."""

import re
import zlib
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from ...arrays import FloatArray
from ..extractor import Fit
from .words import stop_words, words

MOST_TERMS = 20_000
_STEM_LETTERS = 6
_ENDING = re.compile(r"(?<=[a-z]{3})(ing|ed|es|e|(?<!s)s)$")

Analyser = Callable[[str], list[str]]


@lru_cache(2**16)
def _stem(word: str) -> str:
    """Return a crude stem by truncation, which suits most languages. Numbers stay whole."""
    if word in stop_words() or any(map(str.isdigit, word)):
        return word
    return _ENDING.sub("", word)[:_STEM_LETTERS]


def stems(text: str) -> list[str]:
    return list(map(_stem, words(text)))


@lru_cache(2**16)
def _runs(word: str) -> tuple[str, ...]:
    padded = f" {word[:40]} "
    runs = [padded[i : i + n] for n in (2, 3, 4) for i in range(len(padded) - n + 1)]
    return (*runs, *(letter for letter in word if letter >= "\u3400"))


def letter_runs(text: str) -> list[str]:
    """Return the character 2- to 4-grams of each word, and single Chinese characters."""
    return [run for word in words(text) for run in _runs(word)]


def checksum(term: str) -> int:
    return zlib.crc32(term.encode(errors="replace"))


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """The `terms`, commonest first. A term's weight is the square root of its inverse document
    frequency, halved for English stop words. Unknown terms have the weight `rare`."""

    analyser: Analyser
    terms: list[str]
    weights: FloatArray
    rare: float

    @classmethod
    def of_texts(cls, analyser: Analyser, texts: Sequence[str]) -> "Vocabulary":
        counts = Counter(term for text in texts for term in set(analyser(text)))
        terms = sorted(counts, key=lambda term: (-counts[term], checksum(term), term))[:MOST_TERMS]
        frequencies = np.array([*map(counts.get, terms), 1])
        weights = np.sqrt(1 + np.log((1 + len(texts)) / (1 + frequencies)))
        if analyser is stems:
            weights[[place for place, term in enumerate(terms) if term in stop_words()]] /= 2
        return cls(analyser, terms, weights[:-1].astype(np.float32), float(weights[-1]))

    @classmethod
    def of_fit(cls, analyser: Analyser, fit: Fit) -> "Vocabulary":
        terms = fit["terms"].tobytes().decode().split("\n")
        return cls(analyser, terms, fit["weights"][:-1], float(fit["weights"][-1]))

    @property
    def fit(self) -> Fit:
        joined = "\n".join(self.terms).encode(errors="replace")
        weights = np.append(self.weights, np.float32(self.rare))
        return {"terms": np.frombuffer(joined, np.uint8), "weights": weights}

    @cached_property
    def _counter(self) -> Any:
        from sklearn.feature_extraction.text import CountVectorizer

        return CountVectorizer(analyzer=self.analyser, vocabulary=self.terms, dtype=np.float32)

    def matrix(self, texts: Sequence[str]) -> Any:
        """Return sparse tf-idf rows of unit length, over the known terms."""
        from sklearn.preprocessing import normalize

        counts = self._counter.transform(texts)
        counts.data = (1 + np.log(counts.data)) * self.weights[counts.indices]
        return normalize(counts)

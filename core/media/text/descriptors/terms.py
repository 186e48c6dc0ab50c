"""Counting and weighting the terms of texts: word stems, or character n-grams."""

import re
import threading
import zlib
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import accumulate, chain, count
from typing import Any

import numpy as np

from ....arrays import FloatArray
from ....lazy import cached_property
from ....memo import Memo
from ...extractor import Fit
from ..words import stop_words, word_counts

MOST_TERMS = 20_000
_STEM_LETTERS = 6
_ENDING = re.compile(r"(?<=[a-z]{3})(ing|ed|es|e|(?<!s)s)$")

Analyser = Callable[[str], tuple[str, ...]]  # a word's terms
# Each descriptor asks for the words of the same batch of texts.
_counting = threading.Lock()
_word_matrices: Memo[tuple[Any, list[str]]] = Memo(2**22, lambda counts: counts[0].nnz + 1000)


@lru_cache(2**17)
def stems(word: str) -> tuple[str]:
    """Return a crude stem by truncation, which suits most languages. Numbers stay whole."""
    if word in stop_words() or any(map(str.isdigit, word)):
        return (word,)
    return (_ENDING.sub("", word)[:_STEM_LETTERS],)


@lru_cache(2**16)
def character_ngrams(word: str) -> tuple[str, ...]:
    """Return the word's character 2- to 4-grams, and its single Chinese characters."""
    padded = f" {word[:40]} "
    runs = [padded[i : i + n] for n in (2, 3, 4) for i in range(len(padded) - n + 1)]
    return (*runs, *(letter for letter in word if letter >= "\u3400"))


def count_matrix(rows: Iterable[Mapping[Any, int]]) -> tuple[Any, list[Any]]:
    """Return the counts as sparse rows, and the key of each column."""
    from scipy.sparse import csr_array

    columns: defaultdict[Any, int] = defaultdict(count().__next__)
    places, values, ends = array("i"), array("f"), [0]
    for row in rows:
        places.extend(map(columns.__getitem__, row))
        values.extend(row.values())
        ends.append(len(places))
    matrix = csr_array((values, places, ends), shape=(len(ends) - 1, len(columns)))
    return matrix, list(columns)


def word_matrix(texts: Sequence[str]) -> tuple[Any, list[str]]:
    """Return the texts' word counts as sparse rows, and the word of each column.

    The result is shared, and must not be changed.
    """
    with _counting:  # descriptors that are fitted at once wait for one count
        return _word_matrices.get(tuple(texts), lambda: count_matrix(map(word_counts, texts)))


def term_matrix(
    analyser: Callable[[str], Iterable[Any]], counts: tuple[Any, list[str]]
) -> tuple[Any, list[Any]]:
    """Return the term counts of texts with these word `counts`, and the term of each column.

    Each distinct word is analysed only once.
    """
    by_word, distinct = counts
    columns: defaultdict[Any, int] = defaultdict(count().__next__)
    places = [[*map(columns.__getitem__, analyser(word))] for word in distinct]
    return by_word @ _ones_at(places, len(columns)), list(columns)


def _ones_at(places: Sequence[Sequence[int]], width: int) -> Any:
    """Return sparse rows that count their `places`."""
    from scipy.sparse import csr_array

    columns = np.fromiter(chain.from_iterable(places), np.int32)
    ends = np.fromiter(accumulate(map(len, places), initial=0), np.int32)
    return csr_array((np.ones(len(columns), np.float32), columns, ends), (len(places), width))


def checksum(term: str) -> int:
    return zlib.crc32(term.encode(errors="replace"))


def restricted(analyser: Analyser, fit: Fit, texts: Iterable[str]) -> Fit:
    """Return the fit with a placeholder, which no word matches, for each term that `texts` lack."""
    present = set(term_matrix(analyser, count_matrix(map(word_counts, texts)))[1])
    vocabulary = Vocabulary.of_fit(analyser, fit)
    terms = [t if t in present else f"(left out {n})" for n, t in enumerate(vocabulary.terms, 1)]
    return {**fit, **replace(vocabulary, terms=terms).fit}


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
        matrix, found = term_matrix(analyser, word_matrix(texts))
        counts = dict(zip(found, np.bincount(matrix.indices, minlength=len(found)).tolist()))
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
    def places(self) -> dict[str, int]:
        return {term: place for place, term in enumerate(self.terms)}

    @cached_property
    def _known_places(self) -> Callable[[str], tuple[int, ...]]:
        """A function that gives the places of a word's known terms, and remembers them."""
        places, analyser = self.places, self.analyser
        return lru_cache(2**16)(lambda word: (*(places[t] for t in analyser(word) if t in places),))

    def __reduce__(self) -> tuple[Any, ...]:
        return Vocabulary, (self.analyser, self.terms, self.weights, self.rare)

    def matrix(self, texts: Sequence[str]) -> Any:
        """Return sparse tf-idf rows of unit length, over the known terms."""
        by_word, distinct = word_matrix(texts)
        counts = by_word @ _ones_at([*map(self._known_places, distinct)], len(self.terms))
        counts.sort_indices()  # so that a text's sums do not depend on the others in its batch
        counts.data = (1 + np.log(counts.data)) * self.weights[counts.indices]
        lengths = np.sqrt(counts.power(2).sum(axis=1, dtype=np.float64))
        counts.data /= np.repeat(lengths, np.diff(counts.indptr))
        return counts

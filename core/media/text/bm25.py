"""Okapi BM25 (Robertson and Zaragoza), with Lucene's inverse document frequency.

A question is scored against an inverted index. For maps and for like items, each text also has a
vector: its BM25 weights, hashed into a fixed number of columns.
"""

import hashlib
from array import array
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import pairwise
from typing import Any

import numpy as np

from ...arrays import FloatArray, IntArray, unit_rows
from ...kernels import kernel
from ..extractor import Fit, Fittable, names
from .passages import DEFAULT_LENGTH, LONGEST, split
from .words import words

_K1, _B = 1.2, 0.75  # Lucene's: how soon repeats stop counting, and how far length is discounted
_COLUMNS = 512  # fewer make unrelated words collide, and more only cost memory
_SAMPLE_TEXTS, _SAMPLE_WORDS = 2000, 8000  # enough to tell the language
_STOP_SHARE = 0.12  # a stop list that covers less of the running words is another language's


def _pieces(word: str) -> list[str]:
    """The word, and what else may be a word where no stemmer tells: a Han letter, a Korean pair."""
    if "\uac00" <= word[0] <= "\ud7a3" and len(word) > 1:
        return [word[0], *map("".join, pairwise(word))]
    if "\u3400" <= word[0] <= "\u9fff" and len(word) > 1:
        return [word, *word]
    return [word]


@lru_cache(2**18)
def _codes(language: str, word: str) -> tuple[int, ...]:
    """A hash of each of the word's terms, so that an index holds no words."""
    from Stemmer import Stemmer

    stems = Stemmer(language, 0).stemWords(_pieces(word.encode(errors="replace").decode()))
    hashes = (hashlib.blake2b(stem.encode(), digest_size=8).digest() for stem in stems)
    return tuple(int.from_bytes(each, signed=True) for each in hashes)


def _analyser(language: str) -> Callable[[str], Counter[int]]:
    stemmer, *stop_words = language.split("\n")
    stop = frozenset(stop_words)

    def terms(text: str) -> Counter[int]:
        counts: Counter[int] = Counter()
        for start, end in split(text, LONGEST).tolist() if len(text) > LONGEST else [(0, None)]:
            found = words(text[start:end])
            kept = [word for word in found if word not in stop] or found
            counts.update(code for word in kept for code in _codes(stemmer, word))
        return counts

    return terms


def _language(texts: Sequence[str]) -> tuple[str, frozenset[str]]:
    """The Snowball stemmer that joins most of their words, and the stop list that covers most."""
    from bm25s import stopwords
    from Stemmer import Stemmer, algorithms

    counts = Counter(word for text in texts[:_SAMPLE_TEXTS] for word in words(text[:5000]))
    common = [word for word, _ in counts.most_common(_SAMPLE_WORDS) if word.isalpha()]
    languages = ["english", *(name for name in algorithms() if "porter" not in name)]
    language = min(languages, key=lambda name: len(set(Stemmer(name, 0).stemWords(common))))
    lists = [each for name, each in vars(stopwords).items() if name.startswith("STOPWORDS_")]
    folded = (frozenset(map(str.casefold, each)) for each in lists)
    stop = max(folded, key=lambda each: sum(counts[word] for word in each))
    fits = sum(counts[word] for word in stop) >= _STOP_SHARE * counts.total()
    return language, stop if fits else frozenset()


@dataclass(frozen=True, eq=False)
class TermIndex:
    """Term `terms[t]` is in the texts `places[starts[t]:starts[t + 1]]`, with those `weights`.

    `language` has the name of a stemmer and then the stop words, one on each line.
    """

    language: str
    terms: IntArray
    starts: IntArray
    places: IntArray
    weights: FloatArray
    size: int

    def __post_init__(self) -> None:
        # The kernel trusts these numbers, and they may come from someone else's study.
        ends = len(self.terms) + 1, 0, len(self.places), len(self.places)
        whole = (len(self.starts), self.starts[0], self.starts[-1], len(self.weights)) == ends
        inside = 0 <= self.places.min() <= self.places.max() < self.size
        if not (whole and inside) or (np.diff(self.starts) < 0).any():
            raise ValueError("the index does not fit its texts")

    def scores(self, questions: Sequence[str]) -> FloatArray:
        """BM25 scores (Q, N). Stop words count only in a text that has no others."""
        scores = np.zeros((len(questions), self.size), np.float32)
        for terms, row in zip(map(_analyser(self.language), questions), scores):
            codes = np.fromiter(terms, np.int64)
            found = np.minimum(self.terms.searchsorted(codes), len(self.terms) - 1)
            _add(found[self.terms[found] == codes], self.starts, self.places, self.weights, row)
        return scores


@kernel()
def _add(
    terms: IntArray, starts: IntArray, places: IntArray, weights: FloatArray, scores: FloatArray
) -> None:
    for term in terms:
        for entry in range(starts[term], starts[term + 1]):
            scores[places[entry]] += weights[entry]


def _counted(fit: Fit, texts: Iterable[str]) -> tuple[IntArray, IntArray, FloatArray, FloatArray]:
    """The code, the text's place and the count of each term of each text; and their lengths."""
    codes, counts, sizes = array("q"), array("f"), array("q")
    for terms in map(_analyser(fit["language"].tobytes().decode()), texts):
        codes.extend(terms)
        counts.extend(terms.values())
        sizes.append(len(terms))
    places = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)
    lengths = np.bincount(places, counts, len(sizes)).astype(float)
    return np.array(codes), places, np.array(counts), lengths


def _rarity(frequencies: Any, texts: int) -> FloatArray:
    return np.log1p((texts - frequencies + 0.5) / (frequencies + 0.5))


def _saturated(counts: FloatArray, relative_lengths: FloatArray) -> FloatArray:
    return counts / (counts + _K1 * (1 - _B + _B * relative_lengths))


def _index(fit: Fit, texts: Iterable[str]) -> TermIndex:
    codes, places, counts, lengths = _counted(fit, texts)
    order = np.argsort(codes, kind="stable")
    terms, frequencies = np.unique(codes, return_counts=True)
    weights = _saturated(counts, (lengths / lengths.mean())[places])[order]
    weights *= np.repeat(_rarity(frequencies, len(lengths)), frequencies)
    language = fit["language"].tobytes().decode()
    starts = np.cumsum([0, *frequencies])
    return TermIndex(language, terms, starts, places[order], weights.astype("f4"), len(lengths))


def _fit(texts: Sequence[str]) -> Fit:
    language, stop = _language(texts)
    fit = {"language": np.frombuffer("\n".join([language, *sorted(stop)]).encode(), np.uint8)}
    codes, _, _, lengths = _counted(fit, texts)
    terms, frequencies = np.unique(codes, return_counts=True)
    sizes = np.array([len(texts), lengths.mean()])
    return fit | {"terms": terms, "frequencies": frequencies, "sizes": sizes}


def _hashed(fit: Fit, texts: Sequence[str]) -> FloatArray:
    codes, places, counts, lengths = _counted(fit, texts)
    found = np.minimum(fit["terms"].searchsorted(codes), len(fit["terms"]) - 1)
    frequencies = np.where(fit["terms"][found] == codes, fit["frequencies"][found], 1)
    fitted, mean_length = fit["sizes"]
    # With the root, the product of two vectors holds a term's rarity once, as a score does.
    weights = (
        _saturated(counts, lengths[places] / mean_length) * _rarity(frequencies, fitted) ** 0.5
    )
    vectors = np.zeros((len(texts), _COLUMNS), np.float32)
    for bits in (codes, codes >> 32):  # in two columns, so that two words hardly ever look the same
        np.add.at(vectors, (places, (bits >> 1) % _COLUMNS), np.where(bits & 1, weights, -weights))
    return unit_rows(vectors)


def _make(fit: Fit) -> tuple[Callable[[Sequence[str]], FloatArray], tuple[str, ...]]:
    return partial(_hashed, fit), names("hashed words {}", _COLUMNS)


BM25 = Fittable(
    "bm25",
    "Keyword search: which rare words of a question it has.",
    _fit,
    _make,
    index=_index,
    passage_length=DEFAULT_LENGTH,
)

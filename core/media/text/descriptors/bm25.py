"""Okapi BM25 (Robertson and Zaragoza), with Lucene's inverse document frequency.

A question is scored against an inverted index. For maps and for like items, each text also has a
vector: its BM25 weights, hashed into a fixed number of columns.
"""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from itertools import pairwise
from typing import Any

import numpy as np

from ....arrays import FloatArray, IntArray, unit_rows
from ....kernels import kernel
from ...extractor import Fit, Fittable, names, with_defaults
from ...settings import Setting
from ..passages import DEFAULT_LENGTH, LONGEST, split
from ..words import word_counts, words
from .terms import count_matrix, term_matrix, word_matrix

_SAMPLE_TEXTS, _SAMPLE_WORDS = 2000, 8000  # enough to tell the language
_STOP_SHARE = 0.12  # a stop list that covers less of the running words is another language's


def _subwords(word: str) -> list[str]:
    """Return the terms to stem. Chinese adds its characters, and Korean is cut into bigrams."""
    if "\uac00" <= word[0] <= "\ud7a3" and len(word) > 1:
        return [word[0], *map("".join, pairwise(word))]
    if "\u3400" <= word[0] <= "\u9fff" and len(word) > 1:
        return [word, *word]
    return [word]


@lru_cache(2**18)
def _codes(language: str, word: str) -> tuple[int, ...]:
    """Return a hash of each of the word's terms, so that an index holds no words."""
    from Stemmer import Stemmer

    stems = Stemmer(language, 0).stemWords(_subwords(word.encode(errors="replace").decode()))
    hashes = (hashlib.blake2b(stem.encode(), digest_size=8).digest() for stem in stems)
    return tuple(int.from_bytes(each, signed=True) for each in hashes)


def _counted(text: str) -> Mapping[str, int]:
    """Return the word counts. A huge text is counted in parts, so that memory stays flat."""
    if len(text) <= LONGEST:
        return word_counts(text)
    counts: Counter[str] = Counter()
    for start, end in split(text, LONGEST).tolist():
        counts.update(word_counts(text[start:end]))
    return counts


def _term_counts(language: str, texts: Iterable[str]) -> tuple[Any, IntArray]:
    """Return the sparse counts of each text's terms, and the code of each column."""
    stemmer, *stop_words = language.split("\n")
    if isinstance(texts, list) and max(map(len, texts), default=0) <= LONGEST:
        counts, distinct = word_matrix(texts)
    else:
        counts, distinct = count_matrix(map(_counted, texts))
    is_stop = np.array([*map(frozenset(stop_words).__contains__, distinct)], bool)
    has_others = np.repeat(counts @ ~is_stop > 0, np.diff(counts.indptr))
    counts = counts.copy()
    counts.data[is_stop[counts.indices] & has_others] = 0
    counts.eliminate_zeros()
    used = np.flatnonzero(np.bincount(counts.indices))
    content = counts[:, used], [distinct[place] for place in used]
    matrix, codes = term_matrix(partial(_codes, stemmer), content)
    return matrix, np.array(codes, np.int64)


def _language(texts: Sequence[str]) -> tuple[str, frozenset[str]]:
    """Return the Snowball stemmer that merges most words, and the stop list that covers most."""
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
        """Return BM25 scores (Q, N). Stop words count only in a text that has no others."""
        scores = np.zeros((len(questions), self.size), np.float32)
        counts, all_codes = _term_counts(self.language, questions)
        for row, (start, end) in zip(scores, pairwise(counts.indptr)):
            codes = np.sort(all_codes[counts.indices[start:end]])
            found = np.minimum(self.terms.searchsorted(codes), len(self.terms) - 1)
            _add(found[self.terms[found] == codes], self.starts, self.places, self.weights, row)
        return scores

    def with_texts_of(self, other: "TermIndex", moves: IntArray) -> "TermIndex":
        """Return the index with postings copied from `other`, for texts that are empty here.

        `moves[i]` is the place here of the other's text i, or -1 if that is not copied.
        """
        moved = moves[other.places]
        taken = moved >= 0
        ours, theirs = (np.repeat(each.terms, np.diff(each.starts)) for each in (self, other))
        codes = np.append(ours, theirs[taken])
        order = np.argsort(codes, kind="stable")
        terms, starts = np.unique(codes[order], return_index=True)
        return replace(
            self,
            terms=terms,
            starts=np.append(starts, len(codes)),
            places=np.append(self.places, moved[taken]).astype(np.int32)[order],
            weights=np.append(self.weights, other.weights[taken])[order],
        )

    def scores_within(
        self, questions: Sequence[str], place: int, variants: Sequence[str]
    ) -> FloatArray:
        """Return scores (Q, V) of the text at `place`, with only the terms of each variant."""
        counts, codes = _term_counts(self.language, [*questions, *variants])
        entries = np.flatnonzero(self.places == place)
        own = self.terms[self.starts.searchsorted(entries, "right") - 1]
        _, columns, found = np.intersect1d(codes, own, return_indices=True)
        present = counts[:, columns].toarray() > 0
        weighted = present[: len(questions)] * self.weights[entries[found]].astype(float)
        return weighted @ present[len(questions) :].T


@kernel()
def _add(
    terms: IntArray, starts: IntArray, places: IntArray, weights: FloatArray, scores: FloatArray
) -> None:
    for term in terms:
        for entry in range(starts[term], starts[term + 1]):
            scores[places[entry]] += weights[entry]


def _postings(fit: Fit, texts: Iterable[str]) -> tuple[IntArray, IntArray, FloatArray, FloatArray]:
    """Return the term code, text and count of each posting, and the length of each text."""
    counts, codes = _term_counts(fit["language"].tobytes().decode(), texts)
    places = np.repeat(np.arange(counts.shape[0], dtype=np.int32), np.diff(counts.indptr))
    return codes[counts.indices], places, counts.data, counts.sum(axis=1, dtype=float)


def _idf(frequencies: Any, texts: int) -> FloatArray:
    return np.log1p((texts - frequencies + 0.5) / (frequencies + 0.5))


def _saturated(counts: FloatArray, relative_lengths: FloatArray, k1: float, b: float) -> FloatArray:
    return counts / (counts + k1 * (1 - b + b * relative_lengths))


def _index(k1: float, b: float, fit: Fit, texts: Iterable[str]) -> TermIndex:
    language = fit["language"].tobytes().decode()
    counts, codes = _term_counts(language, texts)
    lengths = counts.sum(axis=1, dtype=float)
    order = np.argsort(codes)
    counts = counts.tocsc()[:, order]
    frequencies = np.diff(counts.indptr)
    weights = _saturated(
        counts.data, (lengths / lengths.mean()).astype("f4")[counts.indices], k1, b
    )
    weights *= np.repeat(_idf(frequencies, len(lengths)).astype("f4"), frequencies)
    starts, places = counts.indptr.astype(np.int64), counts.indices.astype(np.int32)
    return TermIndex(language, codes[order], starts, places, weights, len(lengths))


def _fit(texts: Sequence[str]) -> Fit:
    language, stop = _language(texts)
    fit = {"language": np.frombuffer("\n".join([language, *sorted(stop)]).encode(), np.uint8)}
    codes, _, _, lengths = _postings(fit, texts)
    terms, frequencies = np.unique(codes, return_counts=True)
    sizes = np.array([len(texts), lengths.mean()])
    return fit | {"terms": terms, "frequencies": frequencies, "sizes": sizes}


def _restricted(fit: Fit, texts: Iterable[str]) -> Fit:
    """Return the fit without the terms that `texts` lack. Anyone could guess a hashed word."""
    kept = np.isin(fit["terms"], _postings(fit, texts)[0])
    return {**fit, "terms": fit["terms"][kept], "frequencies": fit["frequencies"][kept]}


def _hashed(k1: float, b: float, columns: int, fit: Fit, texts: Sequence[str]) -> FloatArray:
    codes, places, counts, lengths = _postings(fit, texts)
    found = np.minimum(fit["terms"].searchsorted(codes), len(fit["terms"]) - 1)
    frequencies = np.where(fit["terms"][found] == codes, fit["frequencies"][found], 1)
    fitted, mean_length = fit["sizes"]
    # With the root, the product of two vectors holds a term's rarity once, as a score does.
    weights = _saturated(counts, lengths[places] / mean_length, k1, b)
    weights = weights * _idf(frequencies, fitted) ** 0.5
    vectors = np.zeros((len(texts), columns), np.float32)
    for bits in (codes, codes >> 32):  # in two columns, so that two words hardly ever look the same
        np.add.at(vectors, (places, (bits >> 1) % columns), np.where(bits & 1, weights, -weights))
    return unit_rows(vectors)


def _bm25(k1: float, b: float, columns: int) -> Fittable:
    def make(fit: Fit) -> tuple[Callable[[Sequence[str]], FloatArray], tuple[str, ...]]:
        return partial(_hashed, k1, b, columns, fit), names("hashed words {}", columns)

    return Fittable(
        "bm25",
        "Keyword search: which rare words of a question it has.",
        _fit,
        make,
        index=partial(_index, k1, b),
        passage_length=DEFAULT_LENGTH,
        restrict=_restricted,
    )


# The first two defaults are Lucene's.
BM25 = with_defaults(
    _bm25,
    Setting("k1", 1.2, (0.3, 0.6, 0.9, 2.0, 3.0), (0, 100), "How long repeats keep counting.", 0),
    Setting("b", 0.75, (0.0, 0.25, 0.5, 0.9, 1.0), (0, 1), "How far length is discounted.", 0),
    Setting(
        "columns",
        512,
        (128, 256, 1024, 2048, 4096),
        (8, 16_384),
        "Hashed columns for finding like items.",
    ),
)

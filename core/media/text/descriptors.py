"""The built-in descriptors of texts. Each is fitted to the collection's own vocabulary."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from ...arrays import FloatArray, unit_rows
from ..extractor import Fit, Fittable, names
from .bm25 import BM25
from .terms import Analyser, Vocabulary, checksum, letter_runs, stems

_NAMED_WORDS = 1024  # the commonest words get a column each
_OTHER_WORDS = 512  # the columns that all others are hashed into
_CONTEXT_WORDS = 3000
_CONTEXT_LETTERS = 600
_SMOOTHING = 0.75  # of context counts: lower reduces PMI's bias towards rare words

Made = tuple[Callable[[Sequence[str]], FloatArray], tuple[str, ...]]


def _fit_words(texts: Sequence[str]) -> Fit:
    return Vocabulary.of_texts(stems, texts).fit


def _make_words(fit: Fit) -> Made:
    vocabulary = Vocabulary.of_fit(stems, fit)
    named = vocabulary.terms[:_NAMED_WORDS]
    compute = partial(_words, vocabulary, {term: i for i, term in enumerate(vocabulary.terms)})
    return compute, (*named, *names("other words {}", _OTHER_WORDS))


def _words(vocabulary: Vocabulary, places: dict[str, int], texts: Sequence[str]) -> FloatArray:
    """Return tf-idf vectors. Rare and unseen words go to the last columns by a signed hash."""
    named = min(len(places), _NAMED_WORDS)
    vectors = np.zeros((len(texts), named + _OTHER_WORDS), np.float32)
    for vector, text in zip(vectors, texts):
        for term, count in Counter(stems(text)).items():
            place = places.get(term)
            weight = vocabulary.rare if place is None else vocabulary.weights[place]
            value = weight * (1 + math.log(count))
            if place is not None and place < named:
                vector[place] = value
                continue
            # Two columns per word make a full collision unlikely.
            for code in divmod(checksum(term), 2**16):
                vector[named + code // 2 % _OTHER_WORDS] += (-1) ** code * value / math.sqrt(2)
    return unit_rows(vectors)


def _leading(matrix: Any, count: int) -> tuple[FloatArray, FloatArray]:
    """Return the leading right singular vectors (D, K) and their singular values."""
    from sklearn.utils.extmath import randomized_svd

    _, values, axes = randomized_svd(matrix, min(count, *matrix.shape), n_iter=4, random_state=0)
    kept = max(1, np.count_nonzero(values > 1e-4 * values[0]))
    return np.ascontiguousarray(axes[:kept].T, np.float32), values[:kept]


def _fit_axes(analyser: Analyser, count: int, texts: Sequence[str]) -> Fit:
    vocabulary = Vocabulary.of_texts(analyser, texts)
    return {**vocabulary.fit, "axes": _leading(vocabulary.matrix(texts), count)[0]}


def _fit_contexts(texts: Sequence[str]) -> Fit:
    """Fit word vectors by an SVD of positive pointwise mutual information (PMI)."""
    vocabulary = Vocabulary.of_texts(stems, texts)
    count = min(len(vocabulary.terms), _CONTEXT_WORDS)
    # In a long text nearly all words co-occur, so co-occurrence is counted within passages.
    step = _CONTEXT_LETTERS
    passages = [text[start : start + step] for text in texts for start in range(0, len(text), step)]
    present = (vocabulary.matrix(passages)[:, :count] > 0).astype(np.float32)
    together = (present.T @ present).tocoo()
    totals = np.asarray(together.sum(axis=1)).ravel() + 1e-9
    smoothed = totals**_SMOOTHING
    expected = totals[together.row] * (smoothed / smoothed.sum())[together.col]
    together.data = np.maximum(np.log(together.data / expected), 0).astype(np.float32)
    axes, values = _leading(together.T.tocsr(), 64)
    vectors = np.zeros((len(vocabulary.terms), len(values)), np.float32)
    vectors[:count] = unit_rows(axes * np.sqrt(values))
    return {**vocabulary.fit, "axes": vectors}


def _make_projection(analyser: Analyser, fit: Fit) -> Made:
    compute = partial(_projected, Vocabulary.of_fit(analyser, fit), fit["axes"])
    return compute, names("axis {}", fit["axes"].shape[1])


def _projected(vocabulary: Vocabulary, axes: FloatArray, texts: Sequence[str]) -> FloatArray:
    return unit_rows(vocabulary.matrix(texts) @ axes)


BUILT_IN = {
    each.name: each
    for each in (
        Fittable("words", "Word counts, weighted by tf-idf.", _fit_words, _make_words),
        Fittable(
            "characters",
            "Character 2- to 4-grams, which tolerate differences in spelling.",
            partial(_fit_axes, letter_runs, 256),
            partial(_make_projection, letter_runs),
            scaling="centred",
        ),
        Fittable(
            "lsa",
            "Latent semantic analysis: tf-idf projected on the collection's main topics.",
            partial(_fit_axes, stems, 128),
            partial(_make_projection, stems),
            scaling="centred",
        ),
        Fittable(
            "contexts",
            "Word vectors learned from co-occurrence in this collection, summed over the text.",
            _fit_contexts,
            partial(_make_projection, stems),
            scaling="centred",
        ),
        BM25,
    )
}

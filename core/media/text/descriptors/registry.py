"""The built-in descriptors of texts. Each is fitted to the collection's own vocabulary."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from ....algorithms.distances.axes import sparse_svd
from ....arrays import FloatArray, unit_rows
from ...extractor import Fit, Fittable, names, with_defaults
from ...settings import Setting
from .bm25 import BM25
from .terms import (
    Analyser,
    Vocabulary,
    character_ngrams,
    checksum,
    restricted,
    stems,
    term_matrix,
    word_matrix,
)

_CONTEXT_WORDS = 3000
_SMOOTHING = 0.75  # of context counts: lower reduces PMI's bias towards rare words

Describer = tuple[Callable[[Sequence[str]], FloatArray], tuple[str, ...]]


def _fit_words(texts: Sequence[str]) -> Fit:
    return Vocabulary.of_texts(stems, texts).fit


def _make_words(commonest: int, hashed: int, fit: Fit) -> Describer:
    vocabulary = Vocabulary.of_fit(stems, fit)
    named = vocabulary.terms[:commonest]
    compute = partial(_words, vocabulary, len(named), hashed)
    return compute, (*named, *names("other words {}", hashed))


def _words(vocabulary: Vocabulary, named: int, hashed: int, texts: Sequence[str]) -> FloatArray:
    """Return tf-idf vectors. Rare and unseen words go to the last columns by a signed hash."""
    from scipy.sparse import csr_array

    counts, terms = term_matrix(stems, word_matrix(texts))
    counts.data = 1 + np.log(counts.data)
    places = np.array([vocabulary.places.get(term, -1) for term in terms], int)
    weights = np.where(places < 0, vocabulary.rare, vocabulary.weights[places])
    # Two columns for each hashed word make a full collision unlikely.
    codes = np.array([divmod(checksum(term), 2**16) for term in terms], int).reshape(-1, 2)
    is_named = ((places >= 0) & (places < named))[:, None]
    columns = np.where(is_named, places[:, None], named + codes // 2 % hashed)
    values = weights[:, None] * np.where(is_named, 0.5, (1 - 2 * (codes % 2)) / math.sqrt(2))
    rows = np.repeat(np.arange(len(terms)), 2)
    spread = csr_array((values.ravel(), (rows, columns.ravel())), (len(terms), named + hashed))
    return unit_rows((counts @ spread).toarray().astype(np.float32))


def _truncated_svd(matrix: Any, count: int) -> tuple[FloatArray, FloatArray]:
    """Return the leading right singular vectors (D, K) and their singular values."""
    axes, values = sparse_svd(matrix, count)
    if not len(values):  # no word tells the texts apart
        return np.eye(matrix.shape[1], 1, dtype=np.float32), np.zeros(1, np.float32)
    kept = np.count_nonzero(values > 1e-4 * values[0])
    return np.ascontiguousarray(axes[:, :kept]), values[:kept]


def _fit_axes(analyser: Analyser, count: int, texts: Sequence[str]) -> Fit:
    vocabulary = Vocabulary.of_texts(analyser, texts)
    return {**vocabulary.fit, "axes": _truncated_svd(vocabulary.matrix(texts), count)[0]}


def _fit_contexts(dimensions: int, step: int, texts: Sequence[str]) -> Fit:
    """Fit word vectors by an SVD of positive pointwise mutual information (PMI)."""
    vocabulary = Vocabulary.of_texts(stems, texts)
    count = min(len(vocabulary.terms), _CONTEXT_WORDS)
    # In a long text nearly all words co-occur, so co-occurrence is counted within passages.
    passages = [text[start : start + step] for text in texts for start in range(0, len(text), step)]
    present = (vocabulary.matrix(passages)[:, :count] > 0).astype(np.float32)
    together = (present.T @ present).tocoo()
    totals = np.asarray(together.sum(axis=1)).ravel() + 1e-9
    smoothed = totals**_SMOOTHING
    expected = totals[together.row] * (smoothed / smoothed.sum())[together.col]
    together.data = np.maximum(np.log(together.data / expected), 0).astype(np.float32)
    axes, values = _truncated_svd(together.T.tocsr(), dimensions)
    vectors = np.zeros((len(vocabulary.terms), len(values)), np.float32)
    vectors[:count] = unit_rows(axes * np.sqrt(values))
    return {**vocabulary.fit, "axes": vectors}


def _make_projection(analyser: Analyser, fit: Fit) -> Describer:
    compute = partial(_projected, Vocabulary.of_fit(analyser, fit), fit["axes"])
    return compute, names("axis {}", fit["axes"].shape[1])


def _projected(vocabulary: Vocabulary, axes: FloatArray, texts: Sequence[str]) -> FloatArray:
    return unit_rows(vocabulary.matrix(texts) @ axes)


def _tf_idf(named: int, hashed: int) -> Fittable:
    make, restrict = partial(_make_words, named, hashed), partial(restricted, stems)
    return Fittable(
        "words", "Word counts, weighted by tf-idf.", _fit_words, make, restrict=restrict
    )


def _projection(name: str, summary: str, analyser: Analyser, fit: Callable[..., Fit]) -> Fittable:
    make, restrict = partial(_make_projection, analyser), partial(restricted, analyser)
    return Fittable(name, summary, fit, make, scaling="centred", restrict=restrict)


def _characters(axes: int) -> Fittable:
    summary = "Character 2- to 4-grams, which tolerate differences in spelling."
    fit = partial(_fit_axes, character_ngrams, axes)
    return _projection("characters", summary, character_ngrams, fit)


def _lsa(axes: int) -> Fittable:
    summary = "Latent semantic analysis: tf-idf projected on the collection's main topics."
    return _projection("lsa", summary, stems, partial(_fit_axes, stems, axes))


def _contexts(axes: int, window: int) -> Fittable:
    summary = "Word vectors learned from co-occurrence in this collection, summed over the text."
    return _projection("contexts", summary, stems, partial(_fit_contexts, axes, window))


def _axes(default: int, *suggested: int) -> Setting:
    return Setting("axes", default, suggested, (2, 1024), "The main axes that are kept.")


BUILT_IN = {
    each.name: each
    for each in (
        with_defaults(
            _tf_idf,
            Setting(
                "named",
                1024,
                (128, 256, 512, 2048, 4096),
                (16, 8192),
                "The commonest words, which get a column each.",
            ),
            Setting(
                "hashed",
                512,
                (32, 128, 256, 1024, 2048),
                (8, 8192),
                "Columns that all other words share.",
            ),
        ),
        with_defaults(_characters, _axes(256, 16, 32, 64, 128, 384)),
        with_defaults(_lsa, _axes(128, 8, 16, 32, 64, 256)),
        with_defaults(
            _contexts,
            _axes(64, 8, 16, 32, 128, 256),
            Setting(
                "window",
                600,
                (75, 150, 300, 1200, 2400),
                (20, 20_000),
                "Characters within which words occur together.",
            ),
        ),
        BM25,
    )
}

"""Cutting a text into words, in any script."""

import re
import runpy
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from importlib.metadata import distribution
from unicodedata import normalize

from ...memo import Memo

# Thai, Lao, Myanmar, Khmer, kana and Han are written without spaces.
UNSPACED = (
    "\u0e01-\u0eff\u1000-\u1049\u1780-\u17d3\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff"
    "\uf900-\ufaff\uff66-\uff9f\U00020000-\U0003ffff"
)
# Python's \w lacks the vowel signs and accents that Hebrew, Arabic and Indic words hold.
_MARKS = "\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0966-\u0dff"
_EMOJI = "\u2600-\u27bf\U0001f300-\U0001faff"
_RUN = re.compile(rf"([{UNSPACED}]+)|(?:[^\W_{UNSPACED}]|[{_MARKS}])+|[{_EMOJI}]")
_NEEDS_CARE = re.compile(f"[{UNSPACED}{_MARKS}{_EMOJI}]")
_PLAIN_WORD = re.compile(r"[^\W_]+")
# Each descriptor asks for the words of the same batch of texts.
_counts: Memo[Counter[str]] = Memo(2**25, lambda counts: 8 * counts.total() + 200)


def word_spans(text: str) -> Iterator[tuple[int, int]]:
    """Yield each word's start and end. Scripts without spaces yield character bigrams."""
    for run in _RUN.finditer(text):
        start, end = run.span()
        if run[1] and end - start > 2:
            yield from ((place, place + 2) for place in range(start, end - 1))
        else:
            yield start, end


def plain(text: str) -> str:
    return normalize("NFKC", text).casefold()


def words(text: str) -> list[str]:
    """Return the words in lower case. A text of only punctuation is split at its spaces."""
    text = plain(text)
    if not _NEEDS_CARE.search(text):
        return _PLAIN_WORD.findall(text) or text.split()
    return [text[start:end] for start, end in word_spans(text)] or text.split()


def word_counts(text: str) -> Counter[str]:
    """Return how often each word occurs. The result is shared, and must not be changed."""
    return _counts.get(text, lambda: Counter(words(text)))


@cache
def stop_words() -> frozenset[str]:
    """Return scikit-learn's English list, from its file: importing the library takes a second."""
    with suppress(OSError, ImportError, KeyError):
        file = distribution("scikit-learn").locate_file("sklearn/feature_extraction/_stop_words.py")
        return runpy.run_path(str(file))["ENGLISH_STOP_WORDS"]
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    return ENGLISH_STOP_WORDS


def content_words(text: str) -> frozenset[str]:
    """Return the text's words, without English stop words and single ASCII characters."""
    found = frozenset(words(text)) - stop_words()
    return frozenset(word for word in found if len(word) > 1 or not word.isascii())


def spans_of(wanted: frozenset[str], text: str) -> list[tuple[int, int]]:
    """Return the start and end of each occurrence of a `wanted` word in `text`."""
    return [(start, end) for start, end in word_spans(text) if plain(text[start:end]) in wanted]

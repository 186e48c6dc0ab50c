"""Whether two texts are one text in another layout, or one is an edit of the other.

The constants were chosen with benchmarks/duplicates/duplicate_texts.py.
"""

import hashlib
from difflib import SequenceMatcher
from itertools import chain, pairwise
from zlib import crc32

import numpy as np

from ....arrays import IntArray
from ....lazy import cached_property
from ....wording import counted
from ...copies import Match
from ..reading import Text
from ..words import word_spans
from .edits import common_runs
from .layout import without_layout

_SHARED = 0.8  # of the words: lower accepts heavier edits, and more false matches
_EVIDENCE = 12  # shared words: people often write shorter sentences alike by chance
_RESPELT = 0.75  # the share of letters that a mistyped word keeps
_FORM = 300  # words: in a longer text, changed names and numbers are taken as a revision
_BOILERPLATE = 2000  # words: a longer shared part is taken as the text itself
_PHRASE, _NOTE, _GREETING = 4, 5, 8  # words
_UNREAD = "in what is not read as text, such as pictures or formatting"


class WordSequence:
    """A text's words: where each starts and ends, and a hash that ignores its letter case."""

    def __init__(self, content: Text) -> None:
        self.text = text = content.text
        self.unread = content.unread
        self.digest = hashlib.sha256(_encoded(without_layout(text))).digest()
        self.spans = np.fromiter(word_spans(text), np.dtype((np.int32, 2)))
        hashes = (crc32(_encoded(text[start:end].casefold())) for start, end in self.spans)
        self.words: IntArray = np.fromiter(hashes, np.int64, len(self.spans))
        self.vocabulary, self.counts = np.unique(self.words, return_counts=True)
        self.nbytes = 4 * len(text) + 40 * len(self.words) + 1000

    @cached_property
    def spellings(self) -> IntArray:
        """A hash of each word as it is written, with the punctuation that follows it."""
        cuts = pairwise(chain([0], self.spans[1:, 0], [len(self.text)]))
        parts = ("".join(self.text[start:end].split()) for start, end in cuts)
        return np.fromiter((crc32(_encoded(part)) for part in parts), np.int64)

    def passage(self, start: int, end: int) -> str:
        return self.text[self.spans[start, 0] : self.spans[end - 1, 1]] if start < end else ""

    def line(self, word: int) -> int:
        return self.text.count("\n", 0, self.spans[min(word, len(self.spans) - 1), 0]) + 1


def _encoded(text: str) -> bytes:
    return text.encode(errors="surrogatepass")


def match_texts(first: WordSequence, second: WordSequence, favoured: bool = False) -> Match | None:
    if first.digest == second.digest:
        if first.unread == second.unread:
            return Match("same")
        return Match("revised", where=(_UNREAD, _UNREAD))
    total = len(first.words) + len(second.words)
    _, a, b = np.intersect1d(
        first.vocabulary, second.vocabulary, assume_unique=True, return_indices=True
    )
    at_most = int(np.minimum(first.counts[a], second.counts[b]).sum())
    if not at_most or 2 * (at_most + 1) < _SHARED * total:
        return None
    runs = common_runs(first.words, second.words)
    common = int(runs[:, 2].sum())
    edits = _gaps(runs, first, second)
    if common < _EVIDENCE or 2 * common < _SHARED * total:
        if not all(_is_respelt(first, second, edit) for edit in edits) or len(edits) > common / 3:
            return None
    elif _is_filled_form(first, second, edits) or _is_other_note(first, second, runs):
        return None

    retyped = [np.empty((0, 2), np.int64)]
    for i, j, size in runs.tolist():
        places = np.flatnonzero(first.spellings[i : i + size] != second.spellings[j : j + size])
        retyped.append(places[:, None] + [i, j])
    marks = np.concatenate(retyped)
    changed = int(np.maximum(edits[:, 1] - edits[:, 0], edits[:, 3] - edits[:, 2]).sum())
    what = counted(changed, "word") if changed else "letter case or punctuation"
    places = np.concatenate([marks, edits[:, ::2], np.maximum(edits[:, 1::2] - 1, edits[:, ::2])])
    if len(places):
        where = (
            f"in {what}{_lines(first, places[:, 0])}",
            f"in {what}{_lines(second, places[:, 1])}",
        )
    else:
        where = (_spacing(first.text, second.text),) * 2
    shared = 2 * common / total
    deviation = 1 - 2 * (common - len(marks)) / total  # it counts case and punctuation too
    return Match("revised", deviation=round(deviation, 8), shared=shared, where=where)


def _gaps(runs: IntArray, first: WordSequence, second: WordSequence) -> IntArray:
    """Return (gaps, 4): what lies between the runs, as its start and end in each text."""
    starts = np.vstack([[0, 0], runs[:, :2] + runs[:, 2:]])
    ends = np.vstack([runs[:, :2], [len(first.words), len(second.words)]])
    gaps = np.column_stack([starts[:, 0], ends[:, 0], starts[:, 1], ends[:, 1]])
    return gaps[(ends > starts).any(axis=1)]


def _is_respelt(first: WordSequence, second: WordSequence, edit: IntArray) -> bool:
    """Return whether the edit is like a slip of the keys. Another number never is."""
    ours, theirs = first.passage(*edit[:2]).casefold(), second.passage(*edit[2:]).casefold()
    if max(len(ours), len(theirs)) > 40 or any(map(str.isdigit, ours + theirs)):
        return False
    return SequenceMatcher(None, ours, theirs).ratio() >= _RESPELT


def _is_filled_form(first: WordSequence, second: WordSequence, edits: IntArray) -> bool:
    """Return whether a short text differs mainly in several numbers and names."""
    if len(first.words) + len(second.words) > 2 * _FORM:
        return False
    numbers = names = 0
    for edit in edits:
        passages = first.passage(*edit[:2]), second.passage(*edit[2:])
        if all(any(map(str.isdigit, passage)) for passage in passages):
            numbers += 1
        elif all(map(str.istitle, passages)) and not _is_respelt(first, second, edit):
            names += 1
    return numbers > 0 and numbers + names >= max(2, len(edits) / 2)


def _is_other_note(first: WordSequence, second: WordSequence, runs: IntArray) -> bool:
    """Return whether each text begins or ends with a passage of its own, beside boilerplate."""
    if runs[:, 2].sum() > _BOILERPLATE:
        return False
    for i, i_end, j, j_end in _gaps(runs[runs[:, 2] >= _PHRASE], first, second).tolist():
        common = runs[(runs[:, 0] >= i) & (runs[:, 0] < i_end), 2].sum()
        length = min(i_end - i, j_end - j)
        margin = min(max(i, j), max(len(first.words) - i_end, len(second.words) - j_end))
        if margin <= _GREETING and length - common >= _NOTE and common < length / 2:
            return True
    return False


def _lines(text: WordSequence, words: IntArray) -> str:
    if "\n" not in text.text:
        return ""
    start, end = text.line(words.min()), text.line(words.max())
    return f", in line {start:,}" if start == end else f", between lines {start:,} and {end:,}"


def _spacing(ours: str, theirs: str) -> str:
    if "\n" not in ours and "\n" not in theirs:
        return "in spacing"
    lines = enumerate(zip(ours.split("\n"), theirs.split("\n")), 1)
    line = next((number for number, (a, b) in lines if a.rstrip() != b.rstrip()), 1)
    return f"in spacing, first in line {line:,}"


def are_of_like_length(first: Text, second: Text) -> bool:
    """Return whether their lengths, without spaces, allow them to share most of their words."""
    short, long = sorted(len("".join(each.text.split())) for each in (first, second))
    return long <= 4 * short

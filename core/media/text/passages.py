"""Cutting a long text into passages, at its paragraphs, sentences or words."""

import re
from collections.abc import Callable, Sequence

import numpy as np

from ...arrays import FloatArray, IntArray, unit_rows
from ...errors import ShapescopeError

# In characters. Shorter ones lose context, and longer ones blur an answer; see
# benchmarks/quality/documents.py.
DEFAULT_LENGTH = 1000
SHORTEST = 50
LONGEST = 1_000_000  # even a "whole" text is read in such parts, which bounds a worker's memory
_WINDOW = 16  # passages
_REFILL = 0.9  # of a model's room, when a passage overflows it: tokens are not spread evenly

SENTENCE = re.compile(r".+?(?:[.!?]\s+|[。！？]|\n\s*\n|$)", re.DOTALL)  # noqa: RUF001
Fullness = Callable[[Sequence[str]], FloatArray]


def named_length(name: str) -> tuple[str, int | None]:
    """Split a name such as "minilm@500" into the extractor's and any passage length."""
    start, _, number = name.rpartition("@")
    if not (start and number.isdecimal()):
        return name, None
    if int(number) and not SHORTEST <= int(number) <= LONGEST:
        raise ShapescopeError(
            f"The passages of '{name}' must have {SHORTEST} to {LONGEST:,} characters; "
            f"try {start}@{DEFAULT_LENGTH // 2}, or {start}@0 for whole texts."
        )
    return start, int(number)


def split(text: str, length: int, fullness: Fullness | None = None) -> IntArray:
    """Return the start and end (P, 2) of passages of at most `length` characters.

    Only spaces lie between them. With `fullness`, each also fits the model.
    """
    spans = _spans(text, length)
    if fullness is None:
        return spans
    shares = fullness([text[start:end] for start, end in spans])
    fitting = []
    for (start, end), share in zip(spans.tolist(), shares):
        if share <= 1 or end - start < 2:
            fitting.append(np.array([[start, end]]))
        else:
            shorter = max(1, int((end - start) * _REFILL / share))
            fitting.append(start + split(text[start:end], shorter, fullness))
    return np.vstack(fitting)


def _spans(text: str, length: int) -> IntArray:
    from semantic_text_splitter import TextSplitter

    if len(text) <= length:
        return np.array([[0, len(text)]])
    splitter = TextSplitter((2 * length // 3, length))
    spans: list[tuple[int, int]] = []
    start = 0
    # A window at a time, as the splitter reads on to the next break for each passage.
    while start < len(text):
        end = start + _WINDOW * length
        chunks = splitter.chunk_indices(text[start:end].encode(errors="replace").decode())
        found = [(start + at, start + at + len(chunk)) for at, chunk in chunks]
        start = found.pop()[0] if len(found) > 1 and end < len(text) else end
        spans += found
    return np.array(spans or [(0, 0)])


def pooled(vectors: FloatArray, spans: IntArray, *, unit: bool) -> FloatArray:
    """Return a text's one vector: the mean of its passages' `vectors`, weighted by their length."""
    if len(vectors) == 1:
        return vectors[0]
    mean = np.average(vectors, axis=0, weights=spans[:, 1] - spans[:, 0]).astype(np.float32)
    return unit_rows(mean) if unit else mean

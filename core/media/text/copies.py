"""Detects texts that are equal apart from spacing, letter case or a few edits."""

import numpy as np

from ..copies import Match
from .reading import Text, described_part
from .words import plain

_LETTERS = 5
_SHARED = 0.8  # Dice overlap of shingles: lower accepts heavier edits, and more false matches


class Shingles:
    """The hashes of a text's character 5-grams."""

    def __init__(self, content: Text) -> None:
        self.text = " ".join(plain(content.text).split())
        part = described_part(Text(self.text)).ljust(_LETTERS)
        codes = np.frombuffer(part.encode("utf-32-le", "replace"), np.uint32).astype(np.uint64)
        runs = np.lib.stride_tricks.sliding_window_view(codes, _LETTERS)
        self.hashes = np.unique(runs @ np.uint64(1_000_003) ** np.arange(_LETTERS, dtype=np.uint64))
        self.nbytes = 4 * len(self.text) + self.hashes.nbytes + 500


def match_texts(first: Shingles, second: Shingles, favoured: bool = False) -> Match | None:
    if first.text == second.text:
        return Match("same")
    common = len(np.intersect1d(first.hashes, second.hashes, assume_unique=True))
    shared = 2 * common / (len(first.hashes) + len(second.hashes))
    if shared < _SHARED:
        return None
    return Match("revised", deviation=round(1 - shared, 4), shared=shared)

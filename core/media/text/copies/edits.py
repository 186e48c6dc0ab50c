"""Which words differ between two texts of any length."""

from difflib import SequenceMatcher

import numpy as np

from ....arrays import IntArray

_DIRECT = 400  # words: difflib takes quadratic time, so longer parts are first cut at an anchor
_ANCHOR = 4  # words


def common_runs(ours: IntArray, theirs: IntArray) -> IntArray:
    """Return (runs, 3): the start in each sequence and the length of the runs in both, in order."""
    runs: list[tuple[int, int, int]] = []
    parts = [(0, len(ours), 0, len(theirs))]
    while parts:
        i, i_end, j, j_end = parts.pop()
        head = _common_start(ours[i:i_end], theirs[j:j_end])
        runs.append((i, j, head))
        i, j = i + head, j + head
        tail = _common_start(ours[i:i_end][::-1], theirs[j:j_end][::-1])
        i_end, j_end = i_end - tail, j_end - tail
        runs.append((i_end, j_end, tail))
        left, right = ours[i:i_end], theirs[j:j_end]
        if max(len(left), len(right)) > _DIRECT and (anchor := _anchor(left, right)):
            i_cut, j_cut = i + anchor[0], j + anchor[1]
            parts += [(i, i_cut, j, j_cut), (i_cut, i_end, j_cut, j_end)]
        elif len(left) * len(right) <= 25 * _DIRECT**2:
            matcher = SequenceMatcher(None, left.tolist(), right.tolist(), autojunk=False)
            runs += [(i + a, j + b, size) for a, b, size in matcher.get_matching_blocks()]
    joined: list[list[int]] = []
    for i, j, size in sorted(run for run in runs if run[2]):
        if joined and i - joined[-1][0] == j - joined[-1][1] == joined[-1][2]:
            joined[-1][2] += size
        else:
            joined.append([i, j, size])
    return np.array(joined, np.int64).reshape(-1, 3)


def _common_start(ours: IntArray, theirs: IntArray) -> int:
    length = min(len(ours), len(theirs))
    return int(np.append(ours[:length] != theirs[:length], True).argmax())


def _anchor(ours: IntArray, theirs: IntArray) -> tuple[int, int] | None:
    """Return where a phrase that both hold starts in each. It is rare, and near the middle."""
    if min(len(ours), len(theirs)) < _ANCHOR:
        return None
    (our_phrases, our_starts, our_counts), (their_phrases, their_starts, their_counts) = (
        np.unique(_phrases(words), return_index=True, return_counts=True)
        for words in (ours, theirs)
    )
    _, a, b = np.intersect1d(our_phrases, their_phrases, assume_unique=True, return_indices=True)
    if not len(a):
        return None
    counts = our_counts[a] + their_counts[b]
    rarest = counts == counts.min()
    i, j = our_starts[a[rarest]], their_starts[b[rarest]]
    best = (np.abs(i - np.median(i)) + np.abs(j - np.median(j))).argmin()
    anchor = int(i[best]), int(j[best])
    return anchor if any(anchor) else None


def _phrases(words: IntArray) -> np.ndarray:
    runs = np.lib.stride_tricks.sliding_window_view(words.astype(np.uint64), _ANCHOR)
    return runs @ np.uint64(0x9E3779B97F4A7C15) ** np.arange(_ANCHOR, dtype=np.uint64)

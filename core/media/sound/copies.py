"""Whether two sounds are one recording. Two takes have like spectra, but never like waves.

The waves are compared over their whole length, in each channel and band. The constants were chosen
with benchmarks/duplicates/duplicate_sounds.py.
"""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from ...arrays import FloatArray
from ...errors import ItemError
from ..copies import Match
from .overlay import CELL, Cells, Waveform, find_delay, have_equal_samples, overlay

_DETAIL = 0.09  # seconds: more than the two edges of a tone, and less than a short word
_OVERLAP = 0.6  # of the time in which either sounds: lower lists shorter excerpts as revisions
_CHANGED = 0.2  # of the overlap: higher lists heavier edits, and more sounds with one background
_JINGLE = 30  # seconds: a shared start or end up to this length does not make a revision
# The error that a cell may have, over the power that masks it.
_PLAIN_ERROR = 0.004  # between lossless files
_FAINT_ERROR = 0.05  # the lowest limit with a codec
_CODEC_ERRORS = (0.4, 0.6)  # the highest limits, in a band that the codec keeps well or badly
_OUTLIER = 25  # times the band's usual error: lower hears fainter changes, and more codec noise
_LASTING = 9  # the same, for the mean over three cells and two bands
# What counts as silence in a band, over the power of a loud cell.
_CODEC_FLOOR, _PLAIN_FLOOR = 1e-4, 1e-5
_TREBLE = 2500  # hertz: codecs cut off nothing lower
_LOST_TREBLE = 0.05  # the share of power that a lower rate or a codec may cut off


def match_sounds(first: Waveform, second: Waveform, favoured: bool = False) -> Match | None:
    with suppress(ItemError):  # damage that the excerpts do not show
        if have_equal_samples(first, second):
            return Match("same")
        delay = find_delay(first.head, second.head)
        if delay is not None and (match := _match_at(first, second, delay)):
            return match
        if first.tail is not first.head or second.tail is not second.head:
            other = find_delay(first.tail, second.tail)
            if other is not None and (delay is None or abs(other - delay) > 1e-3):
                return _match_at(first, second, other)
    return None


def _match_at(first: Waveform, second: Waveform, delay: float) -> Match | None:
    if min(first.seconds, second.seconds) > 60 and not _agree_in_spots(first, second, delay):
        return None
    span = min(0, -delay), max(first.seconds, second.seconds - delay)
    match = None
    if first.channels == second.channels or 1 in (first.channels, second.channels):
        match = _match_from_cells(
            first, second, delay, overlay(first, second, delay, *span, mixed=False)
        )
    if first.channels == second.channels or (match and match.is_congruent):
        return match
    match = _match_from_cells(
        first, second, delay, overlay(first, second, delay, *span, mixed=True)
    )
    if match and match.is_congruent:
        return replace(match, relation="revised", where=("in their number of channels",) * 2)
    return match


def _agree_in_spots(first: Waveform, second: Waveform, delay: float) -> bool:
    """Return whether most of nine spots agree. It spares decoding all of two unlike sounds."""
    mixed = first.channels != second.channels
    unlike = 0
    for start in np.linspace(max(0, -delay), min(first.seconds, second.seconds - delay), 11)[1:-1]:
        cells = overlay(first, second, delay, start, start + 1, mixed=mixed)
        unlike += abs(cells.product.sum()) < 0.5 * np.sqrt(cells.ours.sum() * cells.theirs.sum())
    return unlike < 5


def _match_from_cells(
    first: Waveform, second: Waveform, delay: float, cells: Cells
) -> Match | None:
    if cells.detail < _DETAIL:
        return None
    ours, theirs, errors = _at_one_volume(cells)
    powers = np.maximum(ours, theirs)
    levels = powers.sum(axis=2).max(axis=0)
    loud = np.quantile(levels[levels > 1e-6 * levels.max()], 0.9)
    heard = levels > _CODEC_FLOOR * loud
    is_lossy = first.is_lossy or second.is_lossy

    kept = _kept_bands(ours, theirs, cells.pitches, first, second)
    lost = float(errors[..., kept:].sum() / powers.sum())
    peaks = powers.max(axis=(0, 1))
    # Natural treble fades towards the top. What stands out up there is content of its own.
    stands_out = errors[..., kept:].max(initial=0) > max(
        4 * peaks[max(kept - 2, 0) : kept].max(), _CODEC_FLOOR * loud
    )
    masks = _masks(powers)[..., :kept] + _CODEC_FLOOR * loud
    errors = errors[..., :kept]
    changed, faint = _outliers(errors / masks, powers)

    times = cells.start + CELL * (np.arange(len(levels)) + 0.5)
    inside = (times > max(0, -delay)) & (times < min(first.seconds, second.seconds - delay))
    compared = heard & inside
    edited = _without_short_gaps(changed & inside) & compared
    if compared.sum() < _OVERLAP * heard.sum() or edited.sum() > _CHANGED * compared.sum() + 1:
        return None
    replaced = edited & (np.minimum(ours.sum((0, 2)), theirs.sum((0, 2))) > 0.01 * levels)
    places = np.flatnonzero(compared)
    is_jingle = replaced.sum() > 2 and (edited[places[:3]].any() or edited[places[-3:]].any())
    if lost > 0.5 or (is_jingle and len(places) * CELL < _JINGLE):
        return None

    if not changed.any():
        changed = faint
    if not is_lossy and not changed.any():
        changed = (errors > _PLAIN_ERROR * masks + _PLAIN_FLOOR * loud).any(axis=(0, 2))
    deviation = round(float(errors.sum() / powers.sum()) / 2, 4)
    if changed.any():
        share = float(changed.sum() / (heard | changed).sum())
        spans = _spans(_without_short_gaps(changed), cells.start)
        ours_at, theirs_at = _place(spans, first.seconds), _place(spans + delay, second.seconds)
        return Match(
            "revised",
            deviation=max(deviation, round(share, 4), 1e-4),
            shared=1 - share,
            where=(ours_at[0], theirs_at[0]),
            regions=(ours_at[1], theirs_at[1]),
        )
    if stands_out or lost > _LOST_TREBLE:
        where = f"above {cells.pitches[kept] / 1000:.2g} kHz"
        return Match("revised", deviation=round(lost, 4), shared=1 - lost, where=(where, where))
    return Match("same", deviation=deviation)


def _at_one_volume(cells: Cells) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Return the power of each sound and of their difference, with the second scaled to fit."""
    both = np.sqrt(cells.ours) * np.sqrt(cells.theirs)
    agreed = np.abs(cells.product) > 0.8 * both
    ratios = cells.product[agreed] / cells.theirs[agreed]
    gain = _median(ratios, np.sqrt(both[agreed])) if agreed.any() else 1.0
    scaled = gain**2 * cells.theirs
    return cells.ours, scaled, np.maximum(cells.ours + scaled - 2 * gain * cells.product, 0)


def _kept_bands(
    ours: FloatArray, theirs: FloatArray, pitches: FloatArray, first: Waveform, second: Waveform
) -> int:
    """Return the number of bands below the treble that a lower rate or a codec has cut off."""
    kept = len(pitches)
    if first.rate != second.rate:  # a resampler's filter sets in below half the rate
        kept = int(pitches.searchsorted(0.45 * min(first.rate, second.rate))) - 1
    if first.is_lossy or second.is_lossy:
        totals = np.stack([ours.sum(axis=(0, 1)), theirs.sum(axis=(0, 1))])
        is_cut = (totals < 0.7 * totals[::-1]) | (totals.max(axis=0) < 1e-6 * totals.max())
        is_whole = ~is_cut[:, :kept] | (pitches[:kept] < _TREBLE)
        kept -= int(is_whole[:, ::-1].argmax(axis=1).max()) if kept else 0
    return max(kept, 1)


def _masks(powers: FloatArray) -> FloatArray:
    """Return the power under which a codec hides its noise: a cell's own, and some from nearby."""
    from scipy.ndimage import maximum_filter1d

    near = maximum_filter1d(powers, 3, axis=1) + maximum_filter1d(powers, 3, axis=2)
    return powers + 0.05 * (near + powers.max(axis=0)) + 3e-4 * powers.sum(axis=2, keepdims=True)


def _outliers(ratios: FloatArray, powers: FloatArray) -> tuple[np.ndarray, np.ndarray]:
    """Return the times with more error than codecs make, or than this pair has elsewhere.

    The second array has the times with a fainter excess that lasts, as a soft word under music.
    """
    from scipy.ndimage import uniform_filter

    bands = range(ratios.shape[2])
    usual = np.array(
        [_median(ratios[..., b].ravel(), powers[..., b].ravel() ** 0.5) for b in bands]
    )
    limits = np.clip(_OUTLIER * usual, _FAINT_ERROR, np.clip(4 * usual, *_CODEC_ERRORS))
    lasting = uniform_filter(ratios / (usual + 1e-3), (1, 3, 2)) > _LASTING
    return np.any(ratios > limits, axis=(0, 2)), np.any(lasting, axis=(0, 2))


def _median(values: FloatArray, weights: FloatArray) -> float:
    return float(np.quantile(values, 0.5, weights=weights + 1e-20, method="inverted_cdf"))


def _without_short_gaps(marks: np.ndarray) -> np.ndarray:
    """Return `marks` with gaps of up to half a second filled."""
    from scipy.ndimage import binary_closing

    return marks | binary_closing(marks, np.ones(7, bool))


def _spans(marks: np.ndarray, start: float) -> FloatArray:
    """Return (runs, 2): the seconds at which each run of marked cells starts and ends."""
    return start + CELL * np.flatnonzero(np.diff(marks, prepend=False, append=False)).reshape(-1, 2)


def _place(spans: FloatArray, seconds: float) -> tuple[str, tuple[float, ...]]:
    """Return the phrase and the region for these spans of a sound that is `seconds` long."""
    spans = spans.clip(0, seconds)
    phrases = []
    for start, end in spans.tolist():
        if end < 1.5 * CELL:
            phrases.append("at the start")
        elif start > seconds - 1.5 * CELL:
            phrases.append("at the end")
        elif seconds < 60:
            phrases.append(f"from {start:.1f} to {max(end, start + 0.1):.1f} s")
        else:
            phrases.append(f"from {_clock(start)} to {_clock(np.ceil(end))}")
    phrases = list(dict.fromkeys(phrases))
    start, end = float(spans[0, 0]), float(spans[-1, 1])
    phrase = " and ".join(phrases)
    if len(phrases) > 2:
        phrase = f"in {len(phrases)} places between {_clock(start)} and {_clock(np.ceil(end))}"
    left = min(start / seconds, 0.99)
    return phrase, (left, 0.0, max(end / seconds, left + 0.01), 1.0)


def _clock(seconds: float) -> str:
    minutes, rest = divmod(int(seconds), 60)
    if minutes < 60:
        return f"{minutes}:{rest:02}"
    return f"{minutes // 60}:{minutes % 60:02}:{rest:02}"

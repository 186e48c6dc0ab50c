"""Whether compression and resampling explain every difference between two aligned pictures.

Their errors are small, and alike wherever there is detail. An edit stands out in one place. Levels
run from 0 to 255, and benchmarks/duplicates/duplicate_images.py chose the constants.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ....arrays import FloatArray
from .turns import Region

_BLOCK = 8
_OUTLIER = 3.0  # times the typical error: lower sees fainter edits, and rejects worse copies
_ROUNDING = 1.5  # the error of any conversion
_WORST_ERROR = 22.0  # below what one black pixel on white leaves after blurring
_NOISE = 0.25  # of the detail's own contrast: more noise leaves too little to tell by
_CODEC_ERROR = 0.33  # of the codecs' step: more is noise of the sensor, or changes all over
_RESAMPLING_ERROR = 3.0  # more admits cruder resizing, and misses finer marks
_COLOUR_OUTLIER = 5.0  # codecs spend fewer bits on colour
_COLOUR_BLEED = 0.5  # of the contrast of a colour edge that both have
_TONE, _TINT, _GAIN = 2.5, 3.0, 0.04  # the most that a codec moves the means and the contrast


@dataclass(frozen=True)
class Difference:
    """`excess` is the largest difference over its allowance, so up to 1 is none. It lies in
    `region`. `kind` names a change of the whole picture, if there is one."""

    excess: float
    region: Region
    kind: str = ""


def difference(
    ours: Sequence[FloatArray], theirs: Sequence[FloatArray], *, is_resampled: bool, step: float
) -> Difference:
    """Compare the `planes` of two pictures of one size, whose codecs round by `step` together."""
    first, second = _blurred(ours[0], 1), _blurred(theirs[0], 1)
    residual: FloatArray = first - second
    if is_resampled:
        residual = _without_resampling(residual, first + second)
    errors = _block_peaks(np.abs(residual))
    contrast = np.minimum(_block_ranges(first), _block_ranges(second))
    detailed = contrast >= min(np.percentile(contrast, 98), 0.9 * contrast.max()) / 2
    detailed &= contrast >= contrast.max() / 8
    noise = min(float(np.median(errors[detailed])), _NOISE * float(np.median(contrast[detailed])))
    noise = min(noise, _CODEC_ERROR * step + (_RESAMPLING_ERROR if is_resampled else 0))
    rounding = min(_ROUNDING, 0.2 * float(contrast.max()) + 1e-3)
    allowance = min(_OUTLIER * noise + rounding, _WORST_ERROR)
    excess: FloatArray = errors / allowance
    broad = _block_peaks(np.abs(_blurred(_halved(residual), 1.5)), _BLOCK // 2)
    excess = np.maximum(excess, broad / (0.7 * allowance + rounding))
    for colour, other in zip(ours[1:3], theirs[1:3]):
        colour, other = _blurred(_halved(colour), 1), _blurred(_halved(other), 1)
        edges = np.minimum(_block_ranges(colour, _BLOCK // 2), _block_ranges(other, _BLOCK // 2))
        allowed = _COLOUR_OUTLIER * noise + 2 * _ROUNDING + _COLOUR_BLEED * edges
        excess = np.maximum(excess, _block_peaks(np.abs(colour - other), _BLOCK // 2) / allowed)
    for alpha, other in zip(ours[3:], theirs[3:]):
        if (alpha != other).any():
            gaps = _blurred(alpha - other, 1)
            if is_resampled:
                gaps = _without_resampling(gaps, _blurred(alpha + other, 1))
            excess = np.maximum(excess, _block_peaks(np.abs(gaps)) / allowance)
    kind = _overall_change(ours, theirs, noise, step)
    return Difference(float(excess.max()), peak_region(excess), kind)


def _overall_change(
    ours: Sequence[FloatArray], theirs: Sequence[FloatArray], noise: float, step: float
) -> str:
    """Name a change of tone. Some comes with `noise`, which is cut off at black and at white."""
    shifts = [abs(float(a.mean() - b.mean())) for a, b in zip(ours, theirs)]
    if max(shifts[3:], default=0) > _TONE:
        return "in transparency"
    first, second = (float(_blurred(_halved(each[0]), 2).std()) for each in (ours, theirs))
    is_shifted = shifts[0] > min(_TONE, 0.5 + first / 4) + noise / 4
    if is_shifted or abs(first - second) > _GAIN * first + min(0.2 + noise / 4, first / 10):
        return "in brightness"
    return "in colour" if max(shifts[1:3], default=0) > min(_TINT, 1 + step / 12) else ""


def _without_resampling(residual: FloatArray, picture: FloatArray) -> FloatArray:
    """Return `residual` less what one change of sharpness and a shift below a pixel explain."""
    from scipy.ndimage import correlate1d

    terms = [
        correlate1d(picture, weights, axis, mode="nearest")
        for weights in ([-1, 0, 1], [1, -2, 1])
        for axis in (0, 1)
    ]
    few = np.s_[:: residual.size // 50_000 * 2 + 1]
    design = np.column_stack([term.ravel()[few] for term in terms])
    factors = np.linalg.lstsq(design, residual.ravel()[few], rcond=None)[0]
    return residual - sum(f * term for f, term in zip(np.clip(factors, -0.15, 0.15), terms))


def spots(grey: FloatArray) -> np.ndarray:
    """Return a mask of the centres of blobs and corners, as Lowe finds SIFT's at one scale.

    These are the detail that could have differed: a plain ground, a gradient and a smooth outline
    have none.
    """
    from scipy.ndimage import maximum_filter

    band = _blurred(grey, 1) - _blurred(grey, 1.8)
    strength = np.abs(band)
    padded = np.pad(band, 1, mode="edge")
    down = padded[2:, 1:-1] + padded[:-2, 1:-1] - 2 * band
    across = padded[1:-1, 2:] + padded[1:-1, :-2] - 2 * band
    mixed = (padded[2:, 2:] + padded[:-2, :-2] - padded[2:, :-2] - padded[:-2, 2:]) / 4
    is_round = down * across - mixed**2 > 0.12 * (down + across) ** 2
    is_strong = strength > max(0.1 * float(strength.max()), 0.005 * float(grey.std()), 1e-3)
    return is_round & is_strong & (strength == maximum_filter(strength, 3))


def peak_region(gaps: FloatArray) -> Region:
    """Return the box around the largest of `gaps` and those nearly as large that adjoin it."""
    from scipy.ndimage import binary_dilation, find_objects, label

    parts = label(binary_dilation(gaps >= gaps.max() / 2, np.ones((3, 3))))[0]
    rows, columns = find_objects(parts)[parts.flat[gaps.argmax()] - 1]
    height, width = gaps.shape
    return columns.start / width, rows.start / height, columns.stop / width, rows.stop / height


def _blurred(plane: FloatArray, sigma: float) -> FloatArray:
    from scipy.ndimage import gaussian_filter

    return gaussian_filter(plane, sigma, truncate=3)


def _padded(plane: FloatArray, side: int) -> FloatArray:
    return np.pad(plane, [(0, -length % side) for length in plane.shape], mode="edge")


def _halved(plane: FloatArray) -> FloatArray:
    even = _padded(plane, 2)
    return (even[::2, ::2] + even[1::2, ::2] + even[::2, 1::2] + even[1::2, 1::2]) / 4


def _block_peaks(plane: FloatArray, side: int = _BLOCK) -> FloatArray:
    whole = _padded(plane, side)
    rows = whole.reshape(-1, side, whole.shape[1]).max(axis=1)
    return np.maximum.reduce([rows[:, start::side] for start in range(side)])


def _block_ranges(plane: FloatArray, side: int = _BLOCK) -> FloatArray:
    return _block_peaks(plane, side) + _block_peaks(-plane, side)

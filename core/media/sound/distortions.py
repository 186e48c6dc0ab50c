"""The distortions that test the robustness of sound descriptors."""

import io
from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.random import Generator

from ...arrays import FloatArray
from ..change import Change
from .reading import RATE, SoundFile, resampled

Distortion = Callable[[FloatArray, float, Generator], FloatArray]
_FRAME = 512  # samples: longer smears onsets, and shorter blurs pitch


def _changed(distort: Distortion, file: SoundFile, strength: float, rng: Generator) -> bytes:
    import soundfile

    samples = file.samples()
    written = io.BytesIO()
    samples = distort(samples, strength, rng) if strength else samples
    soundfile.write(written, samples, RATE, "FLOAT", format="WAV")
    return written.getvalue()


def _noisy(samples: FloatArray, share: float, rng: Generator) -> FloatArray:
    return samples + share * samples.std() * rng.normal(size=len(samples))


def _faster(samples: FloatArray, share: float, rng: Generator) -> FloatArray:
    """Speed up at the same pitch, by overlapping frames where their waves agree (WSOLA)."""
    hop, slack = _FRAME // 2, _FRAME // 4
    length = max(1, round(len(samples) / (1 + share)))
    padded = np.pad(samples, (hop + slack, 4 * _FRAME))
    window = np.hanning(_FRAME + 1)[:-1]
    result = np.zeros(length + 2 * _FRAME)
    start = slack
    for place in range(0, length + hop, hop):
        result[place : place + _FRAME] += window * padded[start : start + _FRAME]
        earliest = round((place + hop) * (1 + share))
        candidates = padded[earliest : earliest + _FRAME + 2 * slack]
        start = earliest + int(np.correlate(candidates, padded[start + hop :][:_FRAME]).argmax())
    return result[hop : hop + length]


def _higher(samples: FloatArray, semitones: float, rng: Generator) -> FloatArray:
    ratio = 2 ** (semitones / 12)
    return resampled(_faster(samples, 1 / ratio - 1, rng), round(RATE * ratio), RATE)


def _in_a_band(samples: FloatArray, lowest: float, rng: Generator) -> FloatArray:
    """Apply a band-pass that narrows as `lowest` rises. At 300 Hz it is a telephone's band."""
    from scipy.signal import butter, sosfilt

    highest = np.interp(lowest, [0, 300, 600], [7900, 3400, 2000])
    return sosfilt(butter(6, [lowest, highest], "bandpass", fs=RATE, output="sos"), samples)


def _excerpt(samples: FloatArray, share: float, rng: Generator) -> FloatArray:
    gone = int(share * len(samples))
    return samples[round(rng.random() * gone) :][: len(samples) - gone]


CHANGES = (
    Change(
        "noise",
        "Noisy",
        partial(_changed, _noisy),
        (0.03, 0.1, 0.4),
        "with noise at {:.0%} of its level",
        noun="noise",
        trait="a quiet background",
    ),
    Change(
        "pitch",
        "Higher",
        partial(_changed, _higher),
        (1, 2, 5),
        "{:.1f} semitones higher",
        noun="pitch",
        trait="pitch",
    ),
    Change(
        "tempo",
        "Faster",
        partial(_changed, _faster),
        (0.1, 0.25, 0.5),
        "{:.0%} faster",
        noun="tempo",
        trait="tempo",
    ),
    Change(
        "telephone",
        "Telephone",
        partial(_changed, _in_a_band),
        (150, 300, 600),
        "in a band from {:.0f} Hz",
        noun="a telephone's band",
        trait="the full band",
    ),
    Change(
        "excerpt",
        "Excerpt",
        partial(_changed, _excerpt),
        (0.2, 0.4, 0.7),
        "with {:.0%} cut off",
        noun="cutting",
        trait="the whole recording",
    ),
)

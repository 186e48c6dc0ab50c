"""A sound as extractors receive it."""

from functools import cache

import numpy as np

from ...arrays import FloatArray
from ...lazy import cached_property
from .reading import RATE, SoundFile

BANDS = 48
HOP, WINDOW, _FFT = 160, 400, 512  # in samples
FRAME_RATE = RATE // HOP
RANGE = 60  # decibels below the loudest band that still count


class Recording:
    """A sound as an extractor receives it. Other extractors share it, so do not change it.

    `samples` are one channel at the sampling `rate` of 16 kHz.
    """

    rate = RATE

    def __init__(self, samples: FloatArray) -> None:
        self.samples = samples

    @classmethod
    def of(cls, file: SoundFile) -> "Recording":
        return cls(file.samples())

    @cached_property
    def power(self) -> FloatArray:
        """Return the spectrogram (T, 257) of the peak-normalised sound, 100 frames a second."""
        from scipy.fft import rfft

        samples = self.samples - self.samples.mean()
        samples = np.pad(samples / (np.abs(samples).max() or 1), WINDOW // 2)
        frames = np.lib.stride_tricks.sliding_window_view(samples, WINDOW)[::HOP]
        return np.square(np.abs(rfft(frames * np.hanning(WINDOW).astype(np.float32), _FFT)))

    @cached_property
    def mel_power(self) -> FloatArray:
        return self.power @ _mel_filters()

    @cached_property
    def mel(self) -> FloatArray:
        """Return mel band levels (T, 48), from 1 at the loudest to 0 at 60 decibels below it."""
        floor = 10 ** (-RANGE / 10)
        relative = self.mel_power / (self.mel_power.max() or 1)
        return 1 + 10 * np.log10(relative + np.float32(floor)) / RANGE


def chirp() -> Recording:
    time = np.arange(RATE, dtype=np.float32) / RATE
    return Recording(np.sin(2 * np.pi * 1000 * time**2))


def band_frequencies() -> FloatArray:
    """Return the edges (BANDS + 2) of the mel bands, in hertz."""
    return 700 * np.expm1(np.linspace(np.log1p(40 / 700), np.log1p(7600 / 700), BANDS + 2))


@cache
def _mel_filters() -> FloatArray:
    corners = band_frequencies()
    bins = np.fft.rfftfreq(_FFT, 1 / RATE)
    triangles = [np.interp(bins, corners[band : band + 3], [0, 1, 0]) for band in range(BANDS)]
    return np.array(triangles, np.float32).T

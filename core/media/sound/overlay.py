"""Two sounds laid over each other: their delay, and their power in each cell of time and pitch."""

from dataclasses import dataclass

import numpy as np

from ...arrays import FloatArray
from ...errors import ItemError
from .reading import RATE, SoundFile, opened, resampled

CELL = 0.08  # seconds: longer cells average more codec noise away, and blur short changes
_FRAME = 0.04  # a whole number of samples at all usual rates, so that their bins coincide
_FRAMES_PER_CELL = 4
_EXCERPT = 10  # seconds
_HELD = 2**21  # a sound of up to so many samples stays in memory
_BLOCK = 2**20  # samples that are transformed at once
_SILENT = 1e-4
_FIT = 0.3  # lower lets more pairs through to the full comparison, which only costs time
_PLAIN_FORMATS = ("PCM", "FLOAT", "DOUBLE", "ALAC")


@dataclass(frozen=True, eq=False)
class Excerpt:
    """The slopes of one channel at `RATE`, in which a voice's pitch does not drown the rest."""

    start: float
    slopes: FloatArray


class Waveform:
    """All channels of a sound at its own rate, with excerpts of its start and end."""

    def __init__(self, file: SoundFile) -> None:
        self._file = file
        self.seconds = file.seconds
        with opened(file.source) as sound:
            self.rate: int = sound.samplerate
            self.frames: int = sound.frames
            self.channels: int = sound.channels
            subtype = sound.subtype
        self.is_lossy = not subtype.startswith(_PLAIN_FORMATS) or subtype.endswith("8")
        self._held: FloatArray | None = None
        if self.frames * self.channels <= _HELD:
            self._held = self.read(0, self.frames)
        length = min(_EXCERPT * self.rate, self.frames)
        starts = range(0, self.frames, length)
        self.head = self.tail = self._excerpt(starts, length)
        if length < self.frames:
            self.tail = self._excerpt(range(self.frames - length, -length, -length), length)
        self.nbytes = 2 * self.head.slopes.nbytes + 4 * min(self.frames * self.channels, _HELD)

    def read(self, start: int, stop: int) -> FloatArray:
        """Return (channels, stop - start) samples, which are zero outside the sound."""
        samples = np.zeros((self.channels, stop - start), np.float32)
        first, last = max(start, 0), min(stop, self.frames)
        if first < last:
            part = self._decode(first, last) if self._held is None else self._held[:, first:last]
            samples[:, first - start : first - start + part.shape[1]] = part
        return samples

    def _decode(self, first: int, last: int) -> FloatArray:
        run_up = min(first, self.rate)  # after a seek, a codec needs some frames to settle
        with opened(self._file.source) as sound:
            if first > run_up:
                sound.seek(first - run_up)
            samples = sound.read(last - first + run_up, "float32", always_2d=True)[run_up:]
        if not np.isfinite(samples).all():
            raise ItemError(f"{self._file.name}: it is damaged; copy or save it again.")
        return samples.T

    def _excerpt(self, starts: range, length: int) -> Excerpt:
        """Return the first of these parts that is not silent, moved to where its sound begins."""
        for start in starts:
            samples = self.read(start, start + length)
            heard = np.flatnonzero(np.abs(samples).max(axis=0) > _SILENT)
            if len(heard):
                if length < self.frames:
                    start += int(heard[0] if starts.step > 0 else heard[-1] + 1 - length)
                    samples = self.read(start, start + length)
                break
        mix = samples.mean(axis=0)
        if mix.var() < 0.01 * samples[0].var():  # the channels cancel each other
            mix = samples[0]
        wave = resampled(mix, self.rate, RATE)
        return Excerpt(start / self.rate, np.diff(wave, prepend=wave[:1]))


def have_equal_samples(first: Waveform, second: Waveform) -> bool:
    if (first.rate, first.frames, first.channels) != (second.rate, second.frames, second.channels):
        return False
    if not np.array_equal(first.head.slopes, second.head.slopes):
        return False
    step = min(_BLOCK // first.channels, first.frames)
    blocks = ((start, start + step) for start in range(0, first.frames, step))
    return all(np.array_equal(first.read(*block), second.read(*block)) for block in blocks)


def find_delay(ours: Excerpt, theirs: Excerpt) -> float | None:
    """Return how many seconds later the second sound runs, or None if no delay fits.

    Cross-correlation with a half-whitened spectrum, so that a hum does not choose the delay.
    """
    from scipy.fft import irfft, next_fast_len, rfft

    size = next_fast_len(len(ours.slopes) + len(theirs.slopes), real=True)
    cross = rfft(theirs.slopes, size) * rfft(ours.slopes, size).conj()
    strengths = np.abs(cross)
    fits = np.abs(irfft(cross / np.sqrt(strengths + 1e-20), size))
    peak = int(fits.argmax())
    if fits[peak] * size / 2 <= _FIT * np.sqrt(strengths).sum():
        return None
    lag = float(peak if peak < len(theirs.slopes) else peak - size)
    speeds = 2 * np.pi * np.arange(len(cross)) / size
    for _ in range(3):  # Newton's method finds the fraction of a sample
        turned = cross * np.exp(1j * speeds * lag)
        if curvature := turned.real @ speeds**2:
            lag -= float(np.clip(turned.imag @ speeds / curvature, -0.5, 0.5))
    return lag / RATE + theirs.start - ours.start


@dataclass(frozen=True, eq=False)
class Cells:
    """The power of each sound, and of their product, as (channels, cells, bands).

    The first cell begins at `start` seconds of the first sound, and band i at `pitches[i]` hertz.
    `detail` is the time in seconds for which the two share something other than a steady sound.
    """

    ours: FloatArray
    theirs: FloatArray
    product: FloatArray
    start: float
    pitches: FloatArray
    detail: float


def overlay(
    first: Waveform, second: Waveform, delay: float, start: float, stop: float, *, mixed: bool
) -> Cells:
    """Return the cells from `start` to `stop` seconds of the first sound, read block by block.

    With `mixed`, each sound is the mean of its channels.
    """
    rate = max(first.rate, second.rate)
    bins = round(_FRAME * rate) // 2 + 1
    edges = _band_edges(bins)
    total = int((stop - start) / CELL) + 1
    step = max(int(_BLOCK / (CELL * rate * max(first.channels, second.channels))), 1)
    blocks = []
    detail = 0.0
    for cell in range(0, total, step):
        frames = np.arange(cell * _FRAMES_PER_CELL, min(cell + step, total) * _FRAMES_PER_CELL)
        times = start + (frames + 0.5) * CELL / _FRAMES_PER_CELL
        ours, theirs = np.broadcast_arrays(
            _spectra(first, times, bins, mixed), _spectra(second, times + delay, bins, mixed)
        )
        powers = [(a * b.conj()).real for a, b in ((ours, ours), (theirs, theirs), (ours, theirs))]
        if detail < 1:
            detail += _detail(*(power.sum(axis=0) for power in powers))
        bands = np.stack([np.add.reduceat(power, edges, axis=2) for power in powers])
        blocks.append(bands.reshape(3, len(ours), -1, _FRAMES_PER_CELL, len(edges)).mean(axis=3))
    ours, theirs, product = np.concatenate(blocks, axis=2)
    return Cells(ours, theirs, product, start, np.array(edges) / _FRAME, detail)


def _band_edges(bins: int) -> list[int]:
    """Return each band's first bin. Bands are 200 Hz wide, or a quarter octave if that is more."""
    edges = [0]
    while (edge := max(edges[-1] + 8, round(edges[-1] * 2**0.25))) <= bins - 8:
        edges.append(edge)
    return edges


def _spectra(sound: Waveform, times: FloatArray, bins: int, mixed: bool) -> np.ndarray:
    """Return (channels, times, bins): spectra centred on `times`, zero above the sound's band."""
    from scipy.fft import rfft

    size = round(_FRAME * sound.rate)
    places = times * sound.rate - size / 2
    starts = np.round(places).astype(int)
    samples = sound.read(starts[0], starts[-1] + size)
    if mixed:
        samples = samples.mean(axis=0, keepdims=True)
    frames = np.lib.stride_tricks.sliding_window_view(samples, size, axis=1)[:, starts - starts[0]]
    window = (np.sin(np.pi * np.arange(size) / size) ** 2 / size).astype(np.float32)
    frames -= 2 * (frames @ window)[..., None]  # a constant offset is no sound
    frames *= window
    spectra = rfft(frames)
    fractions, which = np.unique((places - starts).round(4), return_inverse=True)
    shifts = np.exp(2j * np.pi / size * np.outer(fractions, np.arange(spectra.shape[2])))
    spectra *= shifts.astype(np.complex64)[which]
    return np.pad(spectra, ((0, 0), (0, 0), (0, bins - spectra.shape[2])))


def _detail(ours: FloatArray, theirs: FloatArray, product: FloatArray) -> float:
    """Return the seconds in which both rise above their steady spectrum, in the same phase."""
    both = np.sqrt(ours) * np.sqrt(theirs)
    levels = both.sum(axis=1)
    steady = np.median(both[levels >= 1e-3 * levels.max()], axis=0)
    rises = np.where(both > 3 * steady + 1e-4 * both.max(), both, 0)
    agreed = np.abs(np.where(rises > 0, product, 0).sum(axis=1)) > 0.8 * rises.sum(axis=1)
    return float(agreed.sum()) * CELL / _FRAMES_PER_CELL

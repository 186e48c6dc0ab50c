"""The built-in descriptors of sounds. None depends on loudness, or on silence at either end."""

import numpy as np

from ...arrays import FloatArray
from ..extractor import centred_tunable, names
from ..settings import Setting
from .recording import BANDS, FRAME_RATE, Recording, band_frequencies

TRACK_CEPSTRA = 12
_STEPS = 20
_SHORTEST_BEAT = 0.04  # in seconds
BEATS = 48
_SILENCE = 10 ** (-30 / 10)  # of the peak power: higher trims more noise, and more soft onsets
_LIFTER = 0.7  # higher gives the fine cepstral coefficients more weight, and their noise with it
_MEAN_REMOVED = 0.95  # of a track's mean, which is mostly the voice and the microphone
_LOUDNESS_POWER = 0.3  # higher gives loud stretches more of a track's steps


def _audible(sound: Recording) -> slice:
    """Return the frames from the first to the last that is within 30 decibels of the loudest."""
    power = sound.mel_power.sum(axis=1)
    loud = np.flatnonzero(power >= _SILENCE * power.max())
    return slice(loud[0], loud[-1] + 1)


def audible_mel(sound: Recording) -> FloatArray:
    return sound.mel[_audible(sound)]


def _cepstra(sound: Recording, count: int) -> FloatArray:
    """Return the mel-frequency cepstral coefficients (T, count)."""
    from scipy.fft import dct

    return dct(audible_mel(sound), norm="ortho")[:, :count]


def _deltas(track: FloatArray) -> FloatArray:
    """Return the slope at each frame, over 40 ms."""
    padded = np.pad(track, ((2, 2), (0, 0)), "edge")
    return padded[4:] - padded[:-4]


def _frame_weights(sound: Recording) -> FloatArray:
    power = sound.mel_power[_audible(sound)].sum(axis=1)
    return (power / (power.max() or 1)) ** _LOUDNESS_POWER + 1e-9


def track_times(sound: Recording, steps: int = _STEPS) -> FloatArray:
    """Return each audible frame's time in a track's steps, which hold equal shares of loudness."""
    weights = _frame_weights(sound)
    return (np.cumsum(weights) - weights / 2) / weights.sum() * steps - 0.5


def _resample(track: FloatArray, sound: Recording, steps: int) -> FloatArray:
    """Return soft means of the sound's `track` (T, D) around each step."""
    weights, time = _frame_weights(sound), track_times(sound, steps)
    width = max(0.6, steps / len(track))
    near = np.exp(-np.square((time - np.arange(steps)[:, None]) / width) / 2) * weights + 1e-30
    return near @ track / near.sum(axis=1, keepdims=True)


def _merged(values: FloatArray, bands: int) -> FloatArray:
    """Return the means (..., bands) of runs of neighbouring mel bands (..., BANDS)."""
    edges = np.arange(bands + 1) * BANDS // bands
    return np.add.reduceat(values, edges[:-1], axis=-1) / np.diff(edges).astype(values.dtype)


def _spectrum(sound: Recording, bands: int) -> FloatArray:
    mel = _merged(audible_mel(sound), bands)
    return np.stack([mel.mean(axis=0) - mel.mean(), mel.std(axis=0)])


def _mfcc(sound: Recording, cepstra: int) -> FloatArray:
    track = _cepstra(sound, cepstra)
    return np.stack([track.mean(axis=0), track.std(axis=0), _deltas(track).std(axis=0)])


def _track(sound: Recording, steps: int, cepstra: int) -> FloatArray:
    """Return the cepstra at so many `steps` in time, without most of their mean."""
    liftered = _cepstra(sound, cepstra) * np.arange(1, cepstra + 1) ** _LIFTER
    track = _resample(liftered, sound, steps)
    return track - _MEAN_REMOVED * track.mean(axis=0)


def _rhythm(sound: Recording, beats: int, seconds: float) -> FloatArray:
    """Return the autocorrelation of onsets, in the low and in the high bands."""
    from scipy.fft import irfft, rfft

    rises = np.maximum(_deltas(audible_mel(sound)), 0)
    onsets = rises.reshape(len(rises), 2, -1).mean(axis=2)
    longest = round(seconds * FRAME_RATE)
    spectra = rfft(onsets - onsets.mean(axis=0), 2 * max(len(onsets), longest + 1), axis=0)
    correlation = irfft(np.square(np.abs(spectra)), axis=0)[: longest + 1]
    correlation /= np.maximum(correlation[0], 1e-6 * len(onsets))
    return (_tempo_bins(beats, seconds) @ correlation).T


def _tempo_bins(count: int, seconds: float) -> FloatArray:
    """Return soft bins (count, lags) in equal ratios of tempo, to tolerate changes of it."""
    lags = np.arange(round(seconds * FRAME_RATE) + 1) / FRAME_RATE
    beats = np.geomspace(_SHORTEST_BEAT, seconds, count)[:, None]
    bins = np.exp(-np.square((lags - beats) / (0.05 * beats + 0.005)) / 2)
    return bins / bins.sum(axis=1, keepdims=True)


_COEFFICIENTS = "Cepstral coefficients; more show finer detail of the spectrum."
BUILT_IN = {
    each.name: each
    for each in (
        centred_tunable(
            "track",
            "How its timbre changes from start to end, however fast.",
            _track,
            lambda steps, cepstra: names("step {}, cepstrum {}", steps, range(cepstra)),
            Setting("steps", _STEPS, (3, 5, 10, 30, 40), (2, 400), "Points in time."),
            Setting("cepstra", TRACK_CEPSTRA, (4, 8, 16, 24, 32), (1, BANDS), _COEFFICIENTS),
        ),
        centred_tunable(
            "mfcc",
            "The mean, the spread and the rate of change of its cepstral coefficients.",
            _mfcc,
            lambda cepstra: names(
                "{} of cepstrum {}", ("mean", "spread", "change"), range(cepstra)
            ),
            Setting("cepstra", 20, (4, 8, 13, 30, 40), (1, BANDS), _COEFFICIENTS),
        ),
        centred_tunable(
            "spectrum",
            "The mean and the spread of the level in each mel band.",
            _spectrum,
            lambda bands: names(
                "{} at {:.0f} Hz", ("mean", "spread"), _merged(band_frequencies()[1:-1], bands)
            ),
            Setting("bands", BANDS, (4, 8, 12, 16, 24), (2, BANDS), "Bands of pitch."),
        ),
        centred_tunable(
            "rhythm",
            "The intervals at which its onsets repeat.",
            _rhythm,
            lambda beats, **_: names("{} bands, beat {}", ("low", "high"), beats),
            Setting("beats", BEATS, (6, 12, 24, 72, 96), (2, 512), "Bins for an interval."),
            Setting(
                "seconds", 2.0, (0.25, 0.5, 1.0, 4.0, 8.0), (0.1, 30), "The longest interval.", 0
            ),
        ),
    )
}

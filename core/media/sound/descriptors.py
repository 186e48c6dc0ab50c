"""The built-in descriptors of sounds. None depends on loudness, or on silence at either end."""

import numpy as np

from ...arrays import FloatArray
from ..extractor import centred_extractor, names
from .recording import FRAME_RATE, Recording, band_frequencies

_CEPSTRA = 20
TRACK_CEPSTRA = 12
_STEPS = 20
_SHORTEST_BEAT, _LONGEST_BEAT = 0.04, 2.0  # in seconds
BEATS = 48
_SILENCE = 10 ** (-30 / 10)  # of the peak power: higher trims more noise, and more soft onsets
_LIFTER = 0.7  # higher gives the fine cepstral coefficients more weight, and their noise with it
_MEAN_REMOVED = 0.95  # of a track's mean, which is mostly the voice and the microphone
_LOUDNESS_POWER = 0.3  # higher gives loud stretches more of a track's steps
_HERTZ = [f"{hertz:.0f} Hz" for hertz in band_frequencies()[1:-1]]


def _audible(sound: Recording) -> slice:
    """Return the frames from the first to the last that is within 30 decibels of the loudest."""
    power = sound.mel_power.sum(axis=1)
    loud = np.flatnonzero(power >= _SILENCE * power.max())
    return slice(loud[0], loud[-1] + 1)


def audible_mel(sound: Recording) -> FloatArray:
    return sound.mel[_audible(sound)]


def _cepstra(sound: Recording) -> FloatArray:
    """Return the mel-frequency cepstral coefficients (T, 20)."""
    from scipy.fft import dct

    return dct(audible_mel(sound), norm="ortho")[:, :_CEPSTRA]


def _deltas(track: FloatArray) -> FloatArray:
    """Return the slope at each frame, over 40 ms."""
    padded = np.pad(track, ((2, 2), (0, 0)), "edge")
    return padded[4:] - padded[:-4]


def _frame_weights(sound: Recording) -> FloatArray:
    power = sound.mel_power[_audible(sound)].sum(axis=1)
    return (power / (power.max() or 1)) ** _LOUDNESS_POWER + 1e-9


def track_times(sound: Recording) -> FloatArray:
    """Return each audible frame's time in a track's steps, which hold equal shares of loudness."""
    weights = _frame_weights(sound)
    return (np.cumsum(weights) - weights / 2) / weights.sum() * _STEPS - 0.5


def _resample(track: FloatArray, sound: Recording) -> FloatArray:
    """Return soft means of the sound's `track` (T, D) around each step."""
    weights, time = _frame_weights(sound), track_times(sound)
    width = max(0.6, _STEPS / len(track))
    near = np.exp(-np.square((time - np.arange(_STEPS)[:, None]) / width) / 2) * weights + 1e-30
    return near @ track / near.sum(axis=1, keepdims=True)


def _spectrum(sound: Recording) -> FloatArray:
    mel = audible_mel(sound)
    return np.stack([mel.mean(axis=0) - mel.mean(), mel.std(axis=0)])


def _mfcc(sound: Recording) -> FloatArray:
    cepstra = _cepstra(sound)
    return np.stack([cepstra.mean(axis=0), cepstra.std(axis=0), _deltas(cepstra).std(axis=0)])


def _track(sound: Recording) -> FloatArray:
    """Return the cepstra at `_STEPS` points in time, without most of their mean."""
    cepstra = _cepstra(sound)[:, :TRACK_CEPSTRA] * np.arange(1, TRACK_CEPSTRA + 1) ** _LIFTER
    track = _resample(cepstra, sound)
    return track - _MEAN_REMOVED * track.mean(axis=0)


def _rhythm(sound: Recording) -> FloatArray:
    """Return the autocorrelation of onsets, in the low and in the high bands."""
    from scipy.fft import irfft, rfft

    rises = np.maximum(_deltas(audible_mel(sound)), 0)
    onsets = rises.reshape(len(rises), 2, -1).mean(axis=2)
    longest = round(_LONGEST_BEAT * FRAME_RATE)
    spectra = rfft(onsets - onsets.mean(axis=0), 2 * max(len(onsets), longest + 1), axis=0)
    correlation = irfft(np.square(np.abs(spectra)), axis=0)[: longest + 1]
    correlation /= np.maximum(correlation[0], 1e-6 * len(onsets))
    return (_tempo_bins() @ correlation).T


def _tempo_bins() -> FloatArray:
    """Return soft bins (48, lags), each 8% slower than the last, to tolerate changes of tempo."""
    lags = np.arange(round(_LONGEST_BEAT * FRAME_RATE) + 1) / FRAME_RATE
    beats = np.geomspace(_SHORTEST_BEAT, _LONGEST_BEAT, BEATS)[:, None]
    bins = np.exp(-np.square((lags - beats) / (0.05 * beats + 0.005)) / 2)
    return bins / bins.sum(axis=1, keepdims=True)


BUILT_IN = {
    each.name: each
    for each in (
        centred_extractor(
            "track",
            "How its timbre changes from start to end, however fast.",
            _track,
            names("step {}, cepstrum {}", _STEPS, range(TRACK_CEPSTRA)),
        ),
        centred_extractor(
            "mfcc",
            "The mean, the spread and the rate of change of its cepstral coefficients.",
            _mfcc,
            names("{} of cepstrum {}", ("mean", "spread", "change"), range(_CEPSTRA)),
        ),
        centred_extractor(
            "spectrum",
            "The mean and the spread of the level in each mel band.",
            _spectrum,
            names("{} at {}", ("mean", "spread"), _HERTZ),
        ),
        centred_extractor(
            "rhythm",
            "The intervals at which its onsets repeat.",
            _rhythm,
            names("{} bands, beat {}", ("low", "high"), BEATS),
        ),
    )
}

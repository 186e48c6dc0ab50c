"""What each descriptor sees of a sound: the mel levels between the silences at its ends."""

import numpy as np

from ...arrays import BoolArray
from ..inputs import DescriptorInput, ShowInput, cell_mask
from .descriptors import BEATS, TRACK_CEPSTRA, audible_mel, track_times
from .recording import BANDS, Recording

_COLUMNS = 3 * BANDS


def _levels(sound: Recording, place: BoolArray | None) -> DescriptorInput:
    """Draw the mel levels of the audible frames. `place` is a mask (T, BANDS) of them."""
    mel = audible_mel(sound)
    frames = np.arange(_COLUMNS) * len(mel) // _COLUMNS
    upright = None if place is None else place[frames].T[None, ::-1]
    shown = 1 - np.clip(mel[frames].T[None, ::-1], 0, 1)
    return DescriptorInput("Its level by time and pitch", shown, upright)


def _track(sound: Recording, component: int, name: str) -> DescriptorInput:
    is_near = np.abs(track_times(sound) - component // TRACK_CEPSTRA) <= 1
    return _levels(sound, is_near[:, None].repeat(BANDS, axis=1))


def _spectrum(sound: Recording, component: int, name: str) -> DescriptorInput:
    return _levels(sound, cell_mask(audible_mel(sound).shape, (1, BANDS), (0, component % BANDS)))


def _rhythm(sound: Recording, component: int, name: str) -> DescriptorInput:
    return _levels(sound, cell_mask(audible_mel(sound).shape, (1, 2), (0, component // BEATS)))


def _mfcc(sound: Recording, component: int, name: str) -> DescriptorInput:
    return _levels(sound, None)


INPUTS: dict[str, ShowInput] = {
    "track": _track,
    "spectrum": _spectrum,
    "rhythm": _rhythm,
    "mfcc": _mfcc,
}

"""A sound in stretches of equal length. A removed one is cut out."""

from itertools import pairwise

import numpy as np

from ...arrays import BoolArray
from ..regions import Regions
from .reading import RATE, SoundFile
from .recording import HOP, Recording
from .spectrogram import levels_picture

_STRETCHES = 20  # more show finer detail, but each takes a description
_FADE = 64  # samples around a cut, which would otherwise click
_WIDTH, _HEIGHT = 960, 320


def sound_regions(file: SoundFile) -> Regions:
    from scipy.ndimage import uniform_filter1d

    whole = Recording.of(file)
    length = len(whole.samples)
    count = int(np.clip(length // HOP, 1, _STRETCHES))
    borders = np.linspace(0, length, count + 1).astype(int)
    is_excerpts = length / RATE < file.seconds - 1
    unit = "s of its excerpts" if is_excerpts else "s"
    names = [f"{start:.2f} to {end:.2f} {unit}" for start, end in pairwise(borders / RATE)]

    def without(removed: BoolArray) -> Recording:
        if removed.all():
            return Recording(np.zeros_like(whole.samples))
        kept = np.repeat(~removed, np.diff(borders))
        gain = 2 * uniform_filter1d(kept.astype(np.float32), _FADE) - 1
        return Recording((whole.samples * gain)[kept])

    labels = np.tile(np.arange(_WIDTH) * count // _WIDTH, (_HEIGHT, 1))
    shown = 1 - levels_picture(whole, _WIDTH, _HEIGHT)
    return Regions(names, np.diff(borders) / length, without, shown, labels)

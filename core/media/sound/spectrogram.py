"""Pictures of a sound."""

import numpy as np

from ...arrays import ByteArray, FloatArray
from .reading import SoundFile
from .recording import Recording


def levels_picture(sound: Recording, width: int, height: int) -> FloatArray:
    """Return mel levels (height, width) from 0 to 1. Time runs to the right, and pitch upwards."""
    from PIL import Image

    levels = Image.fromarray(np.ascontiguousarray(sound.mel.T[::-1], np.float32))
    return np.clip(np.asarray(levels.resize((width, height), Image.Resampling.BICUBIC)), 0, 1)


def spectrogram(file: SoundFile, width: int, height: int) -> ByteArray:
    """Return RGBA (height, width, 4), in which bright is loud."""
    from matplotlib import colormaps

    return colormaps["magma"](levels_picture(Recording.of(file), width, height), bytes=True)


def thumbnail(file: SoundFile, size: int) -> ByteArray:
    margin = size // 8
    picture = spectrogram(file, size, size - 2 * margin)
    return np.pad(picture, ((margin, margin), (0, 0), (0, 0)))

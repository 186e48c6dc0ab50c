"""Pictures of a sound."""

import numpy as np

from ...arrays import ByteArray
from .reading import SoundFile
from .recording import Recording


def spectrogram(file: SoundFile, width: int, height: int) -> ByteArray:
    """Return RGBA (height, width, 4). Time runs to the right, pitch upwards; bright is loud."""
    from matplotlib import colormaps
    from PIL import Image

    levels = Image.fromarray(np.ascontiguousarray(Recording.of(file).mel.T[::-1], np.float32))
    stretched = np.asarray(levels.resize((width, height), Image.Resampling.BICUBIC))
    return colormaps["magma"](np.clip(stretched, 0, 1), bytes=True)


def thumbnail(file: SoundFile, size: int) -> ByteArray:
    margin = size // 8
    picture = spectrogram(file, size, size - 2 * margin)
    return np.pad(picture, ((margin, margin), (0, 0), (0, 0)))

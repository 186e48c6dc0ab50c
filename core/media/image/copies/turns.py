"""The eight orientations of a picture: four right angles, with and without mirroring."""

from dataclasses import dataclass

import numpy as np

from ....arrays import FloatArray

Region = tuple[float, float, float, float]  # left, top, right, bottom, as shares of a picture


@dataclass(frozen=True)
class Turn:
    """Left and right are swapped if `is_mirrored`, and then come `quarters` clockwise turns."""

    quarters: int = 0
    is_mirrored: bool = False

    def undo(self, pixels: np.ndarray) -> np.ndarray:
        """Return the (height, width, ...) `pixels` as they were before this turn."""
        upright = np.rot90(pixels, self.quarters)
        return upright[:, ::-1] if self.is_mirrored else upright

    def moved(self, region: Region) -> Region:
        """Return where `region` lies after this turn."""
        left, top, right, bottom = region
        if self.is_mirrored:
            left, right = 1 - right, 1 - left
        for _ in range(self.quarters):
            left, top, right, bottom = 1 - bottom, left, 1 - top, right
        return left, top, right, bottom


TURNS = tuple(Turn(quarters, mirrored) for mirrored in (False, True) for quarters in range(4))


def invariant_layout(vectors: FloatArray) -> FloatArray:
    """Return (N, 64) unit rows for `layout` vectors, which no turn or change of contrast alters.

    In the cosine transform of the lightness, mirroring flips the signs of the odd frequencies, and
    a quarter turn also transposes.
    """
    from scipy.fft import dctn

    waves = dctn(vectors.reshape(-1, 8, 8, 3)[..., 0], axes=(1, 2), norm="ortho")
    down, across = np.mgrid[:8, :8]
    waves = np.where((down % 2) | (across % 2), np.abs(waves), waves)
    waves *= np.hypot(down, across) ** 0.5  # the lowest frequencies are strong in every photo
    swapped = waves.swapaxes(1, 2)
    rows = np.where(down <= across, waves + swapped, np.abs(waves - swapped)).reshape(-1, 64)
    return (rows / (np.linalg.norm(rows, axis=1, keepdims=True) + 1e-12)).astype(np.float32)

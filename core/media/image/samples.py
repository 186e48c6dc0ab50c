"""An image's stored values, and what its encoding may have lost or may hide."""

import io
import re
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ...arrays import FloatArray
from .reading import MAX_PIXELS, ImageFile, decoding

if TYPE_CHECKING:
    from PIL.Image import Image


@dataclass(frozen=True)
class Encoding:
    """`step` is how coarsely the codec rounds low frequencies: 0 if it is lossless, and infinite if
    the file does not say. `is_deep` is for more than 8 bits, or many bands. `unread` names the part
    of the file that is not decoded, if there is one."""

    step: float
    is_deep: bool
    unread: str

    @classmethod
    def of(cls, file: ImageFile) -> "Encoding":
        from PIL import Image

        if file.deep:
            return cls(0.0, True, "after the first frame" if file.deep.has_more_frames else "")
        with Image.open(io.BytesIO(file.data)) as image:
            unread = "in values beyond 8 bits" if _has_wide_samples(image, file.data) else ""
            if image.format != "MPO" and _has_more_frames(image):  # MPO's are previews
                unread = "after the first frame"
            return cls(_step(image, file.data), False, unread)


def _step(image: "Image", data: bytes) -> float:
    if tables := getattr(image, "quantization", None):
        return float(np.reshape(tables[min(tables)], (8, 8))[:4, :4].mean())
    if image.format == "WEBP" and data[12:16] == b"VP8L":
        return 0.0
    is_lossy = image.format in ("JPEG", "MPO", "WEBP", "AVIF", "HEIF", "GIF")
    return np.inf if is_lossy or "jpeg" in str(image.info.get("compression")) else 0.0


def _has_more_frames(image: "Image") -> bool:
    try:
        return bool(getattr(image, "is_animated", False))
    except Exception:  # a damaged second frame, for which each decoder has its own kinds
        return True


def _has_wide_samples(image: "Image", data: bytes) -> bool:
    if image.format == "HEIF":
        return bool(image.info.get("bit_depth", 8) > 8)
    if image.format == "PPM":
        header = re.sub(rb"#.*", b"", data[:4096]).split()
        return image.mode == "RGB" and header[3:4] != [b"255"]
    bits_per_sample = getattr(image, "tag_v2", {}).get(258, 8)
    return bool(np.max(bits_per_sample) > 8)


def read_samples(file: ImageFile) -> np.ndarray:
    """Return the upright (height, width, channels) values: RGB, RGBA, or all deep bands."""
    if file.deep:
        with decoding(file):
            return file.deep.values()
    values = np.asarray(file.decoded(MAX_PIXELS, MAX_PIXELS))
    return values[..., :3] if values.shape[2] == 4 and values[..., 3].min() == 255 else values


def deep_levels(values: np.ndarray, reference: np.ndarray) -> FloatArray:
    """Return the mean of the bands (height, width, 1), with the bulk of `reference` at 0 to 255.

    Hot pixels and marks for missing data stay outside that span, but within a finite margin.
    """
    finite = reference[np.isfinite(reference)]
    finite = finite[:: len(finite) // 100_000 + 1].astype(float)
    low, high = np.percentile(finite, (1, 99)) if finite.size else (0, 0)
    levels = (values.astype(float) - low) * 255 / (high - low or 1)
    levels = np.nan_to_num(np.clip(levels, -1000, 1000), nan=-1000)
    return levels.mean(axis=2, keepdims=True).astype(np.float32)


def planes(values: np.ndarray, size: tuple[int, int]) -> list[FloatArray]:
    """Return luma, two colour differences and alpha, from 0 to 255 and resized to (width, height).

    A single band, as `deep_levels` returns, gives only luma.
    """
    from PIL import Image

    values = np.ascontiguousarray(values)
    if values.shape[2] == 1:
        return [np.asarray(Image.fromarray(values[..., 0]).resize(size, Image.Resampling.LANCZOS))]
    image = Image.fromarray(values)
    if image.mode == "RGBA":
        image = image.convert("RGBa")  # colour counts as far as it shows
    bands = image.resize(size, Image.Resampling.LANCZOS).split()
    red, green, blue, *alpha = (np.asarray(band, np.float32) for band in bands)
    luma = 0.299 * red + 0.587 * green + 0.114 * blue
    opacity = alpha[0] if alpha else np.full_like(luma, 255)
    return [luma, 0.564 * (blue - luma), 0.713 * (red - luma), opacity]

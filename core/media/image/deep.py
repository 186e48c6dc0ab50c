"""Pictures of more than 8 bits, or of many bands: reading them, and mapping them to 8 bits."""

import io
import logging
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ...arrays import ByteArray
from ..intensity import ValueRange
from .copies.turns import Turn

if TYPE_CHECKING:
    from PIL.Image import Image

_NO_DATA = (-32768, -32767, -9999, -99999, -999)  # what rasters use without saying so
_HUGE = 1e30  # floats mark missing data with their largest value
_SAMPLED_PIXELS = 2**20  # pixels: more find smaller bright spots, and take longer
_GDAL_NO_DATA, _ORIENTATION = 42113, 274
_TURNS = {
    2: Turn(0, True),
    3: Turn(2),
    4: Turn(2, True),
    5: Turn(3, True),
    6: Turn(3),
    7: Turn(1, True),
    8: Turn(1),
}
logging.getLogger("tifffile").addHandler(logging.NullHandler())  # it logs every odd tag


@dataclass(frozen=True)
class DeepImage:
    """A file's header. `decode` returns the first frame as (height, width[, bands])."""

    size: tuple[int, int]
    decode: Callable[[], np.ndarray]
    bands: int = 1
    has_alpha: bool = False
    orientation: int = 1
    no_data: float = np.nan
    has_more_frames: bool = False

    def values(self) -> np.ndarray:
        """Return the upright (height, width, bands) values, as they are stored."""
        return _TURNS.get(self.orientation, Turn()).undo(np.atleast_3d(self.decode()))

    def span(self) -> ValueRange:
        """Return the range of the values, without hot pixels and marks for missing data."""
        from scipy.ndimage import maximum_filter, minimum_filter

        values = self.values()
        kind = "float" if values.dtype.kind == "f" else "integer"
        stride = int((values[..., 0].size / _SAMPLED_PIXELS) ** 0.5) + 1
        colours = self._colours(values[::stride, ::stride]).astype(float)
        distinct = np.unique(colours[~np.isnan(colours)])
        if not len(distinct):
            return ValueRange(kind, 0, 0)
        if len(distinct) > 3:
            width = distinct[-2] - distinct[1]
            for end, neighbour in (distinct[:2], distinct[:-3:-1]):
                if abs(end - neighbour) > 2 * width:  # a fill value, or saturation
                    colours[colours == end] = np.nan
        known = colours[~np.isnan(colours)]
        low, high = np.percentile(known, (0.5, 99.5), method="nearest")
        # A spot of three pixels by three is content, however rare.
        high = max(high, minimum_filter(np.nan_to_num(colours, nan=low), (3, 3, 1)).max())
        low = min(low, maximum_filter(np.nan_to_num(colours, nan=high), (3, 3, 1)).min())
        reach = (high - low) / 2 or np.inf
        near = known[(known >= low - reach) & (known <= high + reach)]
        return ValueRange(kind, float(near.min()), float(near.max()))

    def shown(self, window: ValueRange) -> "Image":
        """Return the upright image in RGB or RGBA, with `window` mapped from black to white."""
        from PIL import Image

        values = self.values()
        levels = self._colours(values)
        levels -= window.low
        levels /= window.high - window.low
        pixels = _eight_bits(levels)
        image = Image.fromarray(pixels if pixels.shape[2] == 3 else pixels[..., 0]).convert("RGB")
        if self.has_alpha:
            alpha = values[..., -1].astype(np.float32)
            if alpha.max() > 0:
                image.putalpha(Image.fromarray(_eight_bits(alpha / alpha.max())))
        return image

    def _colours(self, values: np.ndarray) -> np.ndarray:
        """Return the first three bands, or else the first, with NaN for missing data."""
        stored = values[..., : 3 if self.bands - self.has_alpha >= 3 else 1]
        colours = stored.astype(np.result_type(stored.dtype, np.float32))
        is_missing = ~(np.abs(colours) < _HUGE)
        with np.errstate(over="ignore"):
            for mark in (*_NO_DATA, self.no_data):
                is_missing |= colours == mark
        colours[is_missing] = np.nan
        return colours


def _eight_bits(shares: np.ndarray) -> ByteArray:
    return np.rint(255 * np.nan_to_num(shares.clip(0, 1))).astype(np.uint8, order="C")


def deep_image(data: bytes) -> DeepImage | None:
    """Return None for an ordinary picture, and for a header that makes no sense."""
    with suppress(Exception):  # each decoder has its own kinds, and Pillow goes on to name it
        if data.startswith((b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")):
            return _tiff(data)
        if data.startswith(b"\x89PNG") and data[24] > 8:
            return _png(data)
        if re.match(rb"P[256f]\s", data):
            return _netpbm(data)
    return None


def _tiff(data: bytes) -> DeepImage | None:
    from tifffile import PHOTOMETRIC, TiffFile

    def decode() -> np.ndarray:
        with TiffFile(io.BytesIO(data)) as file:
            planes = file.pages.first.asarray(squeeze=False, maxworkers=1)[:, 0]
        return np.moveaxis(planes, 0, -1).reshape(*planes.shape[1:3], -1)

    with TiffFile(io.BytesIO(data)) as file:
        page = file.pages.first
        ordinary_bands = 4 if page.photometric == PHOTOMETRIC.RGB else 2  # alpha included
        is_ordinary = page.dtype in (np.uint8, bool) and page.samplesperpixel <= ordinary_bands
        if is_ordinary or page.photometric > PHOTOMETRIC.RGB:
            return None
        no_data = np.nan
        with suppress(ValueError):
            no_data = float(page.tags.valueof(_GDAL_NO_DATA, "nan"))
        return DeepImage(
            size=(page.imagewidth, page.imagelength),
            decode=decode,
            bands=page.samplesperpixel,
            has_alpha=tuple(page.extrasamples) in ((1,), (2,)),
            orientation=int(page.tags.valueof(_ORIENTATION, 1)),
            no_data=no_data,
            has_more_frames=len(file.pages) > 1 or page.imagedepth > 1 or _is_stack(file),
        )


def _is_stack(file: object) -> bool:
    """ImageJ and MetaMorph may store many frames behind one page."""
    imagej = getattr(file, "imagej_metadata", None) or {}
    return bool(imagej.get("images", 1) > 1 or getattr(file, "is_stk", False))


def _png(data: bytes) -> DeepImage:
    from imagecodecs import png_decode
    from PIL.PngImagePlugin import PngImageFile

    image = PngImageFile(io.BytesIO(data))
    bands = {0: 1, 2: 3, 4: 2, 6: 4}[data[25]] + ("transparency" in image.info)
    return DeepImage(
        size=image.size,
        decode=lambda: png_decode(data),
        bands=bands,
        has_alpha=bands in (2, 4),
        orientation=image.getexif().get(_ORIENTATION, 1) if "exif" in image.info else 1,
        has_more_frames=image.is_animated,
    )


def _netpbm(data: bytes) -> DeepImage | None:
    from PIL.PpmImagePlugin import PpmImageFile

    image = PpmImageFile(io.BytesIO(data))
    if image.mode.startswith(("I", "F")):
        return DeepImage(image.size, lambda: np.asarray(PpmImageFile(io.BytesIO(data))))
    start = image.tile[0][2]
    width, height = image.size
    if image.mode != "RGB" or int(data[:start].split()[-1]) < 256:
        return None

    def decode() -> np.ndarray:
        return np.frombuffer(data, ">u2", 3 * width * height, start).reshape(height, width, 3)

    return DeepImage(image.size, decode, bands=3)

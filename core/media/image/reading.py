"""Image files, upright and in RGB whatever way they were saved."""

import hashlib
import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ...arrays import ByteArray
from ...errors import ItemError
from ...lazy import cached_property
from ..files import read_file
from ..intensity import IntensityWindows, ValueRange
from .deep import DeepImage, deep_image

if TYPE_CHECKING:
    from PIL.Image import Image

SUFFIXES = (
    *(".jpg", ".jpeg", ".jfif", ".png", ".webp", ".avif", ".gif", ".bmp", ".tif", ".tiff"),
    *(".pbm", ".pgm", ".ppm", ".heic", ".heif", ".hif"),
)
DEEP_SUFFIXES = (".png", ".tif", ".tiff", ".pgm", ".ppm")
MAX_PIXELS = 250_000_000
MAX_BYTES = 2**31
_FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "HEIF", "GIF", "BMP", "TIFF", "PPM")


@dataclass(frozen=True, eq=False)
class ImageFile:
    """The bytes of a file, which are decoded only as finely as each use needs.

    An image of more than 8 bits uses its collection's intensity windows, `levels`, or else its own.
    """

    data: bytes = field(repr=False)
    name: str
    levels: IntensityWindows = IntensityWindows()

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.data).hexdigest()[:32]

    @cached_property
    def deep(self) -> DeepImage | None:
        return deep_image(self.data)

    @cached_property
    def span(self) -> ValueRange | None:
        with decoding(self):
            return self.deep.span() if self.deep else None

    def with_levels(self, levels: IntensityWindows) -> "ImageFile":
        return replace(self, levels=levels) if self.deep else self

    def decoded(self, shorter: int, longer: int) -> "Image":
        """Return the first frame in RGB or RGBA, shrunk until neither side is over its limit."""
        from PIL import Image, ImageOps

        with _opened(self) as image:
            scale = min(shorter / min(image.size), longer / max(image.size), 1)
            width, height = (max(1, round(side * scale)) for side in image.size)
            image.draft(None, (width, height))
            shrunk = _in_colour(image).resize(
                (width, height), Image.Resampling.BICUBIC, reducing_gap=3
            )
            shrunk.info["exif"] = _orientation(image)
            return ImageOps.exif_transpose(shrunk)


def read_image(source: Path | bytes) -> ImageFile:
    """Only the header is checked, so `decoded` may still find the file broken."""
    if isinstance(source, Path):
        file = ImageFile(read_file(source, MAX_BYTES), str(source))
    else:
        file = ImageFile(source, "The image")
    if file.deep:
        with decoding(file):
            _check_size(*file.deep.size, file.deep.bands)
        return file
    with _opened(file):
        return file


def thumbnail(file: ImageFile, size: int) -> ByteArray:
    from PIL import ImageOps

    image = file.decoded(size, size).convert("RGBA")
    if min(image.size) * size < max(image.size):  # a strip that would vanish
        image = image.resize((size, size))
    return np.array(ImageOps.pad(image, (size, size)))


@cache
def _known_formats() -> list[str]:
    """Return the formats that Pillow can read here, and raise its size limit to ours."""
    from pi_heif import register_heif_opener
    from PIL import Image

    register_heif_opener()
    Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS and max(Image.MAX_IMAGE_PIXELS, MAX_PIXELS)
    warnings.simplefilter("ignore", Image.DecompressionBombWarning)
    warnings.filterwarnings("ignore", category=UserWarning, module="PIL.TiffImagePlugin")
    return [name for name in _FORMATS if name in Image.registered_extensions().values()]


def _check_size(width: int, height: int, bands: int = 1) -> None:
    from PIL import Image

    if width * height * max(bands / 4, 1) > MAX_PIXELS:
        raise Image.DecompressionBombError


@contextmanager
def _opened(file: ImageFile) -> Iterator["Image"]:
    from PIL import Image

    if file.deep and file.span:
        with decoding(file):
            yield file.deep.shown(file.levels.window(file.span))
        return
    with decoding(file), Image.open(io.BytesIO(file.data), formats=_known_formats()) as image:
        _check_size(*image.size)
        yield image


@contextmanager
def decoding(file: ImageFile) -> Iterator[None]:
    """Turn whatever a decoder raises into an `ItemError`."""
    from PIL import Image, UnidentifiedImageError

    try:
        yield
    except Image.DecompressionBombError:
        cause = f"it is over the limit of {MAX_PIXELS // 10**6} megapixels; shrink it"
    except UnidentifiedImageError:
        cause = f"it is not an image in {', '.join(_known_formats())}; save it as one"
    except MemoryError:
        raise
    except Exception as error:  # each decoder has its own kinds
        cause = f"it is damaged ({error}); copy or save it again"
    else:
        return
    raise ItemError(f"{file.name}: {cause}.")


def _orientation(image: "Image") -> bytes:
    """Return EXIF data with nothing but the orientation, as other tags are often broken."""
    from PIL import ExifTags, Image

    exif = Image.Exif()
    tag = ExifTags.Base.Orientation
    found = image.getexif().get(tag)
    exif[tag] = found if isinstance(found, int) and 1 <= found <= 8 else 1
    return exif.tobytes()


def _in_colour(image: "Image") -> "Image":
    image.load()
    if image.mode.startswith(("I", "F")):  # Pillow would cut these off at 255
        raise ValueError("its header does not describe its values")
    mode = "RGBA" if image.has_transparency_data else "RGB"
    return image if image.mode == mode else image.convert(mode)

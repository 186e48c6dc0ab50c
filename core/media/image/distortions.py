"""The distortions that test the robustness of image descriptors."""

import io
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from numpy.random import Generator

from ..change import Change, mirror_change, turn_change
from .picture import Picture
from .reading import ImageFile

if TYPE_CHECKING:
    from PIL.Image import Image

Distortion = Callable[["Image", float, Generator], "Image"]


def _changed(distort: Distortion, file: ImageFile, strength: float, rng: Generator) -> bytes:
    """Return a PNG file of the picture that extractors receive, after the distortion."""
    image = Picture.of(file).image
    written = io.BytesIO()
    image = distort(image, strength, rng) if strength else image
    image.convert("RGB").save(written, "PNG", compress_level=1, exif=b"")
    return written.getvalue()


def _turned(image: "Image", degrees: float, rng: Generator) -> "Image":
    """Rotate the picture, and fill the new corners with its mean colour."""
    from PIL import Image, ImageStat

    mean = tuple(map(round, ImageStat.Stat(image).mean))
    return image.rotate(degrees, Image.Resampling.BILINEAR, expand=True, fillcolor=mean)


def _mirrored(image: "Image", _: float, rng: Generator) -> "Image":
    from PIL import ImageOps

    return ImageOps.mirror(image)


def _cropped(image: "Image", share: float, rng: Generator) -> "Image":
    width, height = (max(1, round(side * (1 - share) ** 0.5)) for side in image.size)
    left = round(rng.random() * (image.width - width))
    top = round(rng.random() * (image.height - height))
    return image.crop((left, top, left + width, top + height))


def _blurred(image: "Image", share: float, rng: Generator) -> "Image":
    from PIL import ImageFilter

    return image.filter(ImageFilter.GaussianBlur(share * min(image.size)))


def _compressed(image: "Image", share: float, rng: Generator) -> "Image":
    from PIL import Image

    written = io.BytesIO()
    image.save(written, "JPEG", quality=round(100 * (1 - share)))
    return Image.open(written)


def _darkened(image: "Image", share: float, rng: Generator) -> "Image":
    from PIL import ImageEnhance

    return ImageEnhance.Brightness(image).enhance(1 - share)


def _grey(image: "Image", share: float, rng: Generator) -> "Image":
    from PIL import ImageEnhance

    return ImageEnhance.Color(image).enhance(1 - share)


CHANGES = (
    turn_change(partial(_changed, _turned)),
    mirror_change(partial(_changed, _mirrored)),
    Change(
        "crop",
        "Cropped",
        partial(_changed, _cropped),
        (0.1, 0.3, 0.6),
        "with {:.0%} cropped away",
        noun="cropping",
        trait="framing",
    ),
    Change(
        "blur",
        "Blurred",
        partial(_changed, _blurred),
        (0.005, 0.015, 0.04),
        "blurred by {:.1%} of its side",
        noun="blur",
        trait="sharpness",
    ),
    Change(
        "compress",
        "Compressed",
        partial(_changed, _compressed),
        (0.5, 0.85, 0.97),
        "with {:.0%} less JPEG quality",
        noun="compression",
        trait="fine texture",
    ),
    Change(
        "darken",
        "Darkened",
        partial(_changed, _darkened),
        (0.25, 0.5, 0.8),
        "{:.0%} darker",
        noun="darkening",
        trait="brightness",
    ),
    Change(
        "grey",
        "Grey",
        partial(_changed, _grey),
        (0.5, 1),
        "{:.0%} grey",
        noun="colour",
        trait="colour",
    ),
)

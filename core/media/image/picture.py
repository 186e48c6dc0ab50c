"""An image as extractors receive it."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from ...arrays import FloatArray
from .reading import ImageFile

if TYPE_CHECKING:
    from PIL.Image import Image

T = TypeVar("T")
_SHORTER, _LONGER = 448, 1792  # the most pixels along each side
_LUMA = np.array([0.299, 0.587, 0.114], np.float32)


class Picture:
    """An image as an extractor receives it. Other extractors share it, so do not change it.

    `image` is an upright Pillow image in RGB, whose shorter side is at most 448 pixels.
    """

    def __init__(self, image: "Image") -> None:
        self.image = image
        self._shared: dict[Any, Any] = {}

    @classmethod
    def of(cls, file: ImageFile) -> "Picture":
        return cls(flattened(file.decoded(_SHORTER, _LONGER)))

    def rgb(self, size: int) -> FloatArray:
        """Return the whole image, resized to (size, size, 3) values from 0 to 1."""
        from PIL import Image

        if size not in self._shared:
            square = self.image.resize((size, size), Image.Resampling.BILINEAR)
            self._shared[size] = np.asarray(square, np.float32) / 255
        return self._shared[size]

    def grey(self, size: int) -> FloatArray:
        """Return the whole image's brightness, resized to (size, size) values from 0 to 1."""
        return self.rgb(size) @ _LUMA

    def shared(self, compute: Callable[..., T], *arguments: Any) -> T:
        """Return `compute(self, *arguments)`, which runs once however many extractors ask."""
        if (key := (compute, *arguments)) not in self._shared:
            self._shared[key] = compute(self, *arguments)
        return self._shared[key]


def flattened(image: "Image") -> "Image":
    """Return the image without alpha: on white, or on black if white would hide the drawing."""
    from PIL import Image

    if image.mode != "RGBA":
        return image

    on_white = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image)
    if np.asarray(on_white).min() > 240:
        return Image.alpha_composite(Image.new("RGBA", image.size, "black"), image).convert("RGB")
    return on_white.convert("RGB")

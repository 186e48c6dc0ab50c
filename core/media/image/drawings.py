"""Line drawings: telling them from photos, and redrawing them all with one pen."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from ...arrays import BoolArray, FloatArray
from ...errors import ItemError
from .reading import ImageFile

if TYPE_CHECKING:
    from PIL.Image import Image

Stroke = tuple[tuple[int, int], ...]
PAD_SIDE, PAD_PEN = 1000, 10  # a stroke's points lie in a square of this side

_READ_SIDE = 640  # more keeps finer lines of a large scan, and takes longer
_WORK_SIDE = 400  # the pixels along a drawing's longer side, while its strokes are evened out
_PEN = 6.5  # their width there; it and `_FILL` are chosen by benchmarks/media/sketches.py
_FILL = 0.86  # of the picture's side
_FAINTEST = 0.06  # of the range from black to white: less is paper, or noise
# A drawing is mostly bare paper, and most of its ink lies in lines and not in areas.
_LEAST_PAPER, _LEAST_IN_LINES = 0.6, 0.6
_BROADEST = 25  # pixels at the working size: ink that is broader is an area


def strokes_image(strokes: Sequence[Stroke], side: int) -> "Image":
    """Return the strokes as they lie on the pad, in black on white."""
    from PIL import Image, ImageDraw

    image = Image.new("L", (PAD_SIDE, PAD_SIDE), "white")
    pen = ImageDraw.Draw(image)
    for stroke in filter(None, strokes):
        pen.line(stroke, "black", PAD_PEN, "curve")
        for end in (stroke[0], stroke[-1]):
            pen.circle(end, PAD_PEN / 2, "black")
    return image.resize((side, side), Image.Resampling.BILINEAR)


def strokes_ink(strokes: Sequence[Stroke]) -> FloatArray:
    """Return what `find_ink` does, for strokes of the pad."""
    return _cropped(1 - np.asarray(strokes_image(strokes, PAD_SIDE), np.float32) / 255)


def _contrast(image: "Image") -> FloatArray:
    """Return how far each pixel differs from the paper, from 0 to 1, whatever their colours."""
    pixels = np.asarray(image, np.float32) / 255
    if image.mode == "RGBA":
        opacity = pixels[..., 3:]
        if np.median(opacity) < 0.5:
            return opacity[..., 0]
        pixels = 1 + (pixels[..., :3] - 1) * opacity
    return np.abs(pixels - _paper(pixels)).max(axis=2)


def _paper(pixels: FloatArray) -> FloatArray:
    """Return the paper's colour at each pixel: a quadratic, as a photographed sheet is shaded."""
    height, width, _ = pixels.shape
    step = max(1, max(height, width) // 48)
    rows, columns = np.ogrid[-1 : 1 : height * 1j, -1 : 1 : width * 1j]
    powers = [(i, j) for i in range(3) for j in range(3 - i)]
    terms = np.stack([np.float32(rows**i) * np.float32(columns**j) for i, j in powers], axis=2)
    few_terms = terms[::step, ::step].reshape(-1, len(powers))
    colours = pixels[::step, ::step].reshape(-1, 3)
    fitted = np.median(colours, axis=0)
    for _ in range(3):
        misfits = np.abs(colours - fitted).max(axis=1)
        bare = misfits <= np.quantile(misfits, _LEAST_PAPER)
        weights = np.linalg.lstsq(few_terms[bare], colours[bare])[0]
        fitted = few_terms @ weights
    return terms @ weights


def _cropped(ink: FloatArray) -> FloatArray:
    """Return the bounding box of the ink, at the working size."""
    from PIL import Image

    image = Image.fromarray(ink).crop(Image.fromarray(ink > 0.3).getbbox())
    width, height = (max(1, round(side * _WORK_SIDE / max(image.size))) for side in image.size)
    return np.asarray(image.resize((width, height), Image.Resampling.BICUBIC)).clip(0, 1)


def _areas(ink: BoolArray) -> BoolArray:
    """Return the ink that is too broad for a line."""
    from scipy import ndimage

    cores = ndimage.minimum_filter(ink, _BROADEST, mode="constant")
    return ndimage.maximum_filter(cores, _BROADEST, mode="constant")


def find_ink(file: ImageFile) -> FloatArray | None:
    """Return a line drawing's ink from 0 to 1, cropped; None if the picture is a photo."""
    contrast = _contrast(file.decoded(_READ_SIDE, _READ_SIDE))
    marked = contrast > _FAINTEST
    if not marked.any():
        raise ItemError(f"{file.name} is blank; give a picture that shows something.")
    if marked.mean() > 1 - _LEAST_PAPER:
        return None
    darkest = np.quantile(contrast[marked], 0.9)
    ink = _cropped((marked * np.minimum(contrast / darkest, 1)).astype(np.float32))
    shaded = ink > _FAINTEST
    return None if _areas(shaded).sum() > (1 - _LEAST_IN_LINES) * shaded.sum() else ink


def _stroke_width(ink: FloatArray) -> float:
    """Return twice the ink's area over the length of its edge."""
    return float(2 * ink.sum() / max(np.hypot(*np.gradient(ink)).sum(), 1e-6))


def redrawn(ink: FloatArray, side: int) -> "Image":
    """Return the drawing in the middle of a white square, in black strokes of the usual width.

    Thinning loses detail, so only strokes that are much too broad are thinned.
    """
    from PIL import Image
    from scipy import ndimage
    from skimage.morphology import disk, skeletonize

    spare = [round(_WORK_SIDE / _FILL) - length for length in ink.shape]
    ink = np.pad(ink, [(each // 2, each - each // 2) for each in spare])
    if _stroke_width(ink) > 2 * _PEN:
        solid = ink > 0.5
        lines = solid & ~ndimage.binary_erosion(_areas(solid), iterations=2)
        ink = ndimage.binary_dilation(skeletonize(lines), disk(int(_PEN / 2))).astype(np.float32)
    elif (lacking := round(_PEN - _stroke_width(ink))) > 0:
        ink = ndimage.maximum_filter(ink, lacking + 1)
    image = Image.fromarray((255 * (1 - ink)).astype(np.uint8))
    return image.resize((side, side), Image.Resampling.LANCZOS).convert("RGB")

"""A photo in superpixels (SLIC, by Achanta et al.). A removed one takes the photo's mean colour."""

import numpy as np

from ...arrays import BoolArray
from ..regions import Regions
from .picture import Picture
from .reading import ImageFile

_SUPERPIXELS = 30  # more show finer detail, but each takes a description
_COMPACTNESS = 40  # lower follows outlines more closely, and makes the sizes less even


def image_regions(file: ImageFile) -> Regions:
    from PIL import Image
    from scipy.ndimage import center_of_mass
    from skimage.segmentation import slic

    image = Picture.of(file).image
    pixels = np.asarray(image)
    labels = slic(pixels, _SUPERPIXELS, _COMPACTNESS, start_label=0)
    sizes = np.bincount(labels.ravel())
    middles = center_of_mass(np.ones(labels.shape), labels, np.arange(len(sizes)))
    places = (np.array(middles) + 0.5) / labels.shape
    names = [f"{across:.0%} across, {down:.0%} down" for down, across in places]
    fill = np.rint(pixels.mean(axis=(0, 1))).astype(np.uint8)

    def without(removed: BoolArray) -> Picture:
        return Picture(Image.fromarray(np.where(removed[labels][..., None], fill, pixels)))

    grey = np.asarray(image.convert("L"), np.float32) / 255
    return Regions(names, sizes / labels.size, without, grey, labels)

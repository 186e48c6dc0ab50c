"""Images as a medium."""

import numpy as np

from ..copies import CopyCheck
from ..medium import Display, Medium, Network
from .copies.check import Miniature, match_images
from .descriptors.inputs import INPUTS
from .descriptors.network import image_network
from .descriptors.registry import BUILT_IN
from .distortions import CHANGES
from .picture import Picture
from .reading import DEEP_SUFFIXES, SUFFIXES, ImageFile, read_image, thumbnail
from .regions import image_regions


def _gradient() -> Picture:
    from PIL import Image

    return Picture(Image.radial_gradient("L").convert("RGB"))


IMAGE = Medium(
    name="image",
    suffixes=SUFFIXES,
    load=read_image,
    prepare=Picture.of,
    preview=thumbnail,
    example=_gradient,
    built_in=BUILT_IN,
    changes=CHANGES,
    regions=image_regions,
    inputs=INPUTS,
    networks={
        "siglip": Network(
            "google/siglip-base-patch16-224", 813, "SigLIP, trained on captions: what is shown."
        ),
        "dinov2": Network(
            "facebook/dinov2-small", 88, "DINOv2, trained without labels: objects and their parts."
        ),
        "resnet": Network("microsoft/resnet-50", 102, "ResNet-50, trained on ImageNet's classes."),
    },
    load_network=image_network,
    copies=CopyCheck(
        {"gist": 2, "layout": 2, "colours": 2, "lbp": 1},
        Miniature,
        match_images,
        one_item=("same", "scaled"),
    ),
    display=Display("picture", lambda file, n: np.array(file.decoded(n, n).convert("RGBA"))),
    order=3,
    network_hint="Without a GPU, a network takes up to a quarter of a second an image.",
    batch=16,
    signature=rb"\x89PNG|\xff\xd8\xff|GIF8|RIFF....WEBP|BM|II[*+]|MM\0[*+]|....ftyp(hei|mif1|avif)",
    span=lambda file: file.span,
    with_levels=ImageFile.with_levels,
    deep_suffixes=DEEP_SUFFIXES,
    reader_versions=dict.fromkeys(DEEP_SUFFIXES, 2),
    phrases=("a photo of a {}.", "{}"),
)

"""Image embeddings from a pretrained model, with the pooling that it was trained for."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from operator import attrgetter
from typing import TYPE_CHECKING, Any

import numpy as np

from ....arrays import FloatArray, unit_rows
from ...extractor import Extractor, centred_extractor, names
from ...pretrained.feeding import Feeder, by_device
from ...pretrained.networks import inference, load_model, load_processor, loaded_once, to_array
from ...pretrained.weights import Weights
from ..picture import Picture

if TYPE_CHECKING:
    from PIL.Image import Image


@dataclass(frozen=True)
class ImageModel:
    """`has_pooler` is false if the weights lack a pooling layer, as in a classifier's ViT."""

    network: Any
    processor: Any
    has_pooler: bool
    has_class_token: bool
    feeder: Feeder

    @property
    def config(self) -> Any:
        return getattr(self.network.config, "vision_config", None) or self.network.config

    def embed(self, pixels: Any) -> FloatArray:
        """Return one vector for each normalised image in a tensor (B, 3, height, width)."""
        return self.feeder.feed(lambda batch: self._run(pixels[batch]), [1] * len(pixels))

    def _run(self, pixels: Any) -> FloatArray:
        network = self.network
        with inference(network):
            pixels = pixels.to(network.device)
            if hasattr(network, "get_image_features"):  # paired with a text tower, as CLIP is
                output = network.get_image_features(pixel_values=pixels)
                vectors = getattr(output, "pooler_output", output)
            else:
                vectors = self._pooled(pixels)
            return to_array(network, vectors.flatten(1))

    def _pooled(self, pixels: Any) -> Any:
        import torch

        options = {}
        if hasattr(self.config, "mask_ratio") and self.config.model_type == "vit_mae":
            patches = self.network.embeddings.patch_embeddings.num_patches
            in_order = torch.arange(patches, device=pixels.device).float()
            options = {"noise": in_order.expand(len(pixels), -1)}
        output = self.network(pixel_values=pixels, **options)
        if self.has_pooler and getattr(output, "pooler_output", None) is not None:
            return output.pooler_output
        hidden = output.last_hidden_state
        if hidden.ndim == 4:
            return hidden.mean(dim=(2, 3))
        return hidden[:, 0] if self.has_class_token else hidden.mean(dim=1)


def pictures_at_once() -> int:
    return by_device(processor=16, accelerator=64)


@loaded_once
def image_model(model: Weights) -> ImageModel:
    network, missing = load_model(model)
    processor = load_processor(model, "AutoImageProcessor")
    if hasattr(network.config, "mask_ratio"):
        network.config.mask_ratio = 0.0
    weights = [name for name, _ in network.named_parameters()]
    return ImageModel(
        network,
        processor,
        has_pooler=not any("pooler" in name for name in missing),
        has_class_token=any("cls_token" in n or "class_embedding" in n for n in weights),
        feeder=Feeder(pictures_at_once()),
    )


def describe_pictures(model: Weights, pictures: Sequence[Picture]) -> FloatArray:
    """Return a unit vector for each picture."""
    return _describe_images(model, list(map(_resizer(model), pictures)))


def _describe_images(model: Weights, images: Sequence["Image"]) -> FloatArray:
    loaded = image_model(model)
    return unit_rows(loaded.embed(loaded.processor(images, return_tensors="pt")["pixel_values"]))


def _resizer(model: Weights) -> Callable[[Picture], "Image"]:
    """Return what does a processor's resizing to a fixed size, so that a worker can do that."""
    processor = image_model(model).processor
    size = dict(getattr(processor, "size", None) or {})
    if not (getattr(processor, "do_resize", False) and size.keys() == {"width", "height"}):
        return attrgetter("image")
    resample = getattr(processor, "resample", None)
    if not isinstance(resample, int) or getattr(processor, "do_center_crop", False):
        return attrgetter("image")
    return partial(_resized, (size["width"], size["height"]), int(resample))


def _resized(size: tuple[int, int], resample: int, picture: Picture) -> "Image":
    return picture.image.resize(size, resample)


@loaded_once
def _width(model: Weights) -> int:
    from PIL import Image

    return int(np.size(describe_pictures(model, [Picture(Image.new("RGB", (64, 64)))])))


def image_network(name: str, model: Weights) -> Extractor:
    return centred_extractor(
        name,
        f"The pretrained image model {model}.",
        partial(_describe_images, model),
        names("unit {}", _width(model)),
        batched=True,
        to_input=_resizer(model),
        batch=pictures_at_once(),
    )

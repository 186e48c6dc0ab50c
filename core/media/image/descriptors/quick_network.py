"""SigLIP's embedding of a line drawing, in half the time: fewer patches, and 8-bit weights."""

import copy
from contextlib import suppress
from typing import Any

import numpy as np

from ....arrays import FloatArray, unit_rows
from ...pretrained.networks import inference, loaded_once, to_array
from ...pretrained.weights import Weights
from ..drawings import redrawn
from ..picture import Picture
from .network import describe_pictures, image_model

_SHARE = 11 / 14  # of the patches along a side; fewer are quicker, and find less
_LEVELS = 63  # inputs get seven bits, as sums of products of eight overflow in AVX2


def _in_8_bits(layer: Any) -> Any:
    """Return a stand-in for a linear layer, with a scale for each output and for each token."""
    import torch

    weights, bias = layer.weight.detach(), layer.bias.detach()
    scales = weights.abs().amax(dim=1).clamp(min=1e-12) / 127
    codes = (weights / scales[:, None]).round().to(torch.int8)
    packed = torch.ops.onednn.qlinear_prepack(codes, None)
    zeros = torch.zeros(len(weights), dtype=torch.long)

    def forward(tokens: Any) -> Any:
        steps = tokens.abs().amax(dim=-1, keepdim=True).clamp(min=1e-12) / _LEVELS
        inputs = (tokens / steps + (_LEVELS + 1.5)).to(torch.uint8)
        sums = torch.ops.onednn.qlinear_pointwise(
            inputs,
            1.0,
            _LEVELS + 1,
            packed,
            scales,
            zeros,
            None,
            1.0,
            0,
            torch.float32,
            "none",
            [],
            "",
        )
        return torch.addcmul(bias, sums, steps)

    forward(weights[None, :1])  # fails here if this build of PyTorch lacks the operation
    stand_in = torch.nn.Module()
    stand_in.forward = forward
    return stand_in


@loaded_once
def _quick_tower(model: Weights) -> Any:
    """Return the vision tower, with 8-bit weights where the processor gains by them."""
    import torch

    tower = image_model(model).network.vision_model
    layers = [each for each in tower.encoder.modules() if isinstance(each, torch.nn.Linear)]
    has_vectors = torch.backends.cpu.get_cpu_capability().startswith("AVX")
    if has_vectors and layers[0].weight.dtype == torch.float32:
        with suppress(AttributeError, RuntimeError):
            shared = {id(each): each for each in tower.parameters()}
            return copy.deepcopy(tower, shared | {id(each): _in_8_bits(each) for each in layers})
    return tower


def embed_drawing(model: Weights, ink: FloatArray) -> FloatArray:
    """Return a unit vector. Other models, and any on an accelerator, run as they are."""
    loaded = image_model(model)  # first, because it explains a missing `neural` extra
    import torch

    config = loaded.config
    if loaded.network.config.model_type != "siglip" or loaded.network.device.type != "cpu":
        side = getattr(config, "image_size", 224)
        return describe_pictures(model, [Picture(redrawn(ink, side))])[0]
    side = round(_SHARE * config.image_size / config.patch_size) * config.patch_size
    pixels = np.asarray(redrawn(ink, side), np.float32).transpose(2, 0, 1) / 127.5 - 1
    tower = _quick_tower(model)
    with inference(loaded.network):
        output = tower(pixel_values=torch.from_numpy(pixels[None]), interpolate_pos_encoding=True)
        return unit_rows(to_array(loaded.network, output.pooler_output))[0]

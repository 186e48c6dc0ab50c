"""Rendered views through a pretrained image model. Needs the `neural` extra."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain, product

import numpy as np

from ....arrays import ByteArray, FloatArray, unit_rows
from ...extractor import Extractor, centred_extractor, names
from ...image.descriptors.network import image_model
from ...pretrained.feeding import by_device
from ...pretrained.networks import loaded_once
from ...pretrained.weights import Weights
from ..render.network_views import network_view
from ..render.pictures import display_poses, orbit_camera
from ..render.raster import look_from
from ..shape import Shape

DEFAULT_MODEL = "google/siglip-base-patch16-224"
SUMMARY = "An upright view through a pretrained image model, which also allows search by text."
ALL_AROUND = "@14"  # at the end of the name: fourteen views of the normalised pose instead

_POSES = 2  # one view for each of the likeliest ways in which a mesh may stand; most have only one
_UPRIGHT_CAMERA = orbit_camera(35, 22)

_X, _Y, _Z = np.eye(3)
_CAMERAS = [
    look_from(side * axis, up) for axis, up in ((_Z, _Y), (_Y, _Z), (_X, _Y)) for side in (1, -1)
]
_CAMERAS += [
    look_from(np.array([x, y, z]), y * _Y) for x, y, z in product((0.8, -0.8), (0.8, -0.8), (1, -1))
]


def _size(model: Weights) -> int:
    """Return the side of a view. DINOv2 takes any, and shapes are too plain for its 518 pixels."""
    config = image_model(model).config
    return 154 if "dinov2" in config.model_type else getattr(config, "image_size", 224)


def _embed_pictures(model: Weights, pictures: Sequence[ByteArray]) -> FloatArray:
    """Return a unit vector for each RGBA picture, shown on white."""
    loaded = image_model(model)  # first, because it explains a missing `neural` extra
    import torch

    mean, deviation = (
        np.asarray(getattr(loaded.processor, key, None) or 0.5, np.float32)
        for key in ("image_mean", "image_std")
    )
    rgba = np.array(pictures, np.float32) / 255
    pixels = (1 + (rgba[..., :3] - 1) * rgba[..., 3:] - mean) / deviation
    return unit_rows(loaded.embed(torch.from_numpy(pixels).permute(0, 3, 1, 2)))


def _upright_views(shape: Shape, size: int) -> list[ByteArray]:
    return [
        network_view(pose, shape.mesh.faces, _UPRIGHT_CAMERA, size, grey=0.75)
        for pose in display_poses(shape.mesh, _POSES)
    ]


def _views_all_around(shape: Shape, size: int) -> list[ByteArray]:
    return [network_view(shape.vertices, shape.faces, each, size, grey=0.8) for each in _CAMERAS]


def _rendered(
    render: Callable[[Shape, int], list[ByteArray]], size: int, shape: Shape
) -> list[ByteArray]:
    return shape.shared(render, size)


def _upright(model: Weights, views: Sequence[list[ByteArray]]) -> FloatArray:
    starts = np.cumsum([0, *map(len, views[:-1])])
    return unit_rows(np.add.reduceat(_embed_pictures(model, [*chain(*views)]), starts))


def _all_around(model: Weights, views: Sequence[list[ByteArray]]) -> FloatArray:
    vectors = _embed_pictures(model, [*chain(*views)]).reshape(len(views), len(_CAMERAS), -1)
    return unit_rows(np.hstack([vectors.max(axis=1), vectors.min(axis=1)]))


@loaded_once
def _width(model: Weights) -> int:
    return _embed_pictures(model, [np.zeros((_size(model), _size(model), 4), np.uint8)]).shape[1]


def multiview(name: str, model: Weights) -> Extractor:
    if not name.endswith(ALL_AROUND):
        return centred_extractor(
            name,
            f"An upright view through the pretrained image model {model}.",
            partial(_upright, model),
            names("unit {}", _width(model)),
            version="upright 3",
            batched=True,
            follows_up=True,
            former_versions=("upright 1", "upright 2"),
            to_input=partial(_rendered, _upright_views, _size(model)),
            batch=by_device(processor=4, accelerator=48),
        )
    components = names("{} of unit {}", ("highest", "lowest"), _width(model))
    # DINOv2 is pooled by its class token in both versions, so its saved vectors still hold.
    version = "1" if image_model(model).config.model_type == "dinov2" else "2"
    summary = f"Fourteen views through the pretrained image model {model}."
    return Extractor(
        name,
        summary,
        partial(_all_around, model),
        components,
        "l2",
        version=version,
        batched=True,
        to_input=partial(_rendered, _views_all_around, _size(model)),
        batch=by_device(processor=1, accelerator=9),
    )

"""Text embeddings from an image model that was trained on captions, such as SigLIP or CLIP."""

import json
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from ....arrays import FloatArray, unit_rows
from ....progress import SILENT, Progress
from ...pretrained.networks import inference, load_tokenizer, loaded_once, pinned, to_array
from ...pretrained.weights import Weights
from .network import image_model

_BATCH = 32
_tokenizer = loaded_once(load_tokenizer)


def knows_captions(model: str) -> bool:
    """Return whether the model has a text encoder, from its config or name, without loading it."""
    with suppress(OSError, ValueError):
        return "text_config" in json.loads(Path(model, "config.json").read_bytes())
    if Path(model).is_absolute():  # a folder's name says nothing
        return False
    return any(family in model.lower() for family in ("siglip", "clip"))


def embed_captions(
    model: Weights, captions: Sequence[str], progress: Progress = SILENT
) -> FloatArray:
    """Return unit vectors. Captions are padded as in training, as SigLIP pools its last token."""
    model = pinned(model)
    network = image_model(model).network
    parts = []
    length = network.config.text_config.max_position_embeddings
    for start in progress.over(range(0, len(captions), _BATCH)):
        batch = list(captions[start : start + _BATCH])
        tokens = _tokenizer(model)(
            batch, padding="max_length", max_length=length, truncation=True, return_tensors="pt"
        )
        with inference(network):
            output = network.get_text_features(input_ids=tokens["input_ids"].to(network.device))
            parts.append(to_array(network, getattr(output, "pooler_output", output)))
    return unit_rows(np.vstack(parts))

"""Reading a model's files, and refusing those that would make a loader fetch or import code."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ...errors import ShapescopeError
from .weights import Weights, files_of

_REFUSED_KEYS = {
    "quantization_config": "is quantised, which needs code from elsewhere",
    "transformers_weights": "takes its weights from a file that is not checked",
    "configuration_files": "takes its configuration from a file that is not checked",
}
_KEYS_OF_OTHER_MODELS = ("backbone", "architecture")
# Transformers fetches their kernels from the hub, whatever it is told.
_TYPES_WITH_KERNELS = ("mra", "rwkv", "sam3_video", "yoso")


def model_file(model: Weights, name: str) -> Path | None:
    """Return the path of one of a model's files, or None if it has no such file."""
    path = files_of(model) / name
    return path if path.is_file() else None


def model_settings(model: Weights, name: str) -> Any:
    """Return the content of one of a model's JSON files; empty if it has no such file."""
    path = model_file(model, name)
    return json.loads(path.read_bytes()) if path else {}


def checked_folder(model: Weights, *needed: str) -> str:
    """Return the folder to give to a loader, as `files_of` does, unless the model is refused."""
    folder = files_of(model, *needed)
    if model_file(model, "adapter_config.json"):  # it names another model, which is not pinned
        raise ShapescopeError(f"'{model}' is an adapter; merge it into its base model first.")
    if cause := next(_refusal_causes(model), ""):
        raise ShapescopeError(f"The model '{model}' {cause}; choose a plain version of it.")
    return str(folder)


def _refusal_causes(model: Weights) -> Iterator[str]:
    shards = model_settings(model, "model.safetensors.index.json").get("weight_map", {})
    if not all(name.endswith(".safetensors") for name in shards.values()):
        yield "keeps some weights in another format than safetensors"
    for key, value in _entries(model_settings(model, "config.json")):
        if key in _REFUSED_KEYS and value is not None:
            yield _REFUSED_KEYS[key]
        elif key in _KEYS_OF_OTHER_MODELS and isinstance(value, str) and {"/", ":"} & set(value):
            yield "takes a part from another model, which would be fetched"
        elif key == "model_type" and value in _TYPES_WITH_KERNELS:
            yield "needs kernels, which would be fetched and run"


def _entries(settings: Any) -> Iterator[tuple[str, Any]]:
    """Yield the keys and values of a configuration, and of those inside it."""
    if isinstance(settings, dict):
        for key, value in settings.items():
            if key not in ("id2label", "label2id"):  # a class may have any name
                yield key, value
                yield from _entries(value)

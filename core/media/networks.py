"""Loading and running pretrained models. Needs the `neural` extra."""

import json
import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from functools import cache, wraps
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar

from ..errors import ShapescopeError, import_extra

T = TypeVar("T")
_LOADING = threading.RLock()
_BFLOAT16_TIME = 0.9  # of float32's time: a smaller gain may be noise, and is not worth the digits


def neural_library(name: str) -> ModuleType:
    return import_extra(name, extra="neural", purpose="A network")


def can_run_networks() -> bool:
    return bool(find_spec("torch") and find_spec("transformers"))


def needs_download(model: str) -> bool:
    if Path(model).is_dir():
        return False
    look_up = neural_library("huggingface_hub").try_to_load_from_cache
    try:
        weights = ("model.safetensors", "model.safetensors.index.json")
        return not any(isinstance(look_up(model, name), str) for name in weights)
    except ValueError as error:
        raise ShapescopeError(f"'{model}' is neither a folder nor a hub name.") from error


def loaded_once(load: Callable[[str], T]) -> Callable[[str], T]:
    """`load(model)` runs once however many threads ask, and its failures name their cause."""
    remembered = cache(load)

    @wraps(load)
    def loading(model: str) -> T:
        with _LOADING:
            try:
                return remembered(model)
            except ShapescopeError:
                raise
            except Exception as error:  # each kind of model fails in its own way
                raise ShapescopeError(_load_failure(model, error)) from error

    return loading


def _load_failure(model: str, error: Exception) -> str:
    cause = " ".join(str(error).split())[:240]
    if isinstance(error, ImportError):
        remedy = "install the package that it needs"
    elif isinstance(error, OSError) and not Path(model).is_dir():
        remedy = "check its name, that it has safetensors weights, and your network connection"
    else:
        remedy = "check that it is a Transformers model for this medium, with safetensors weights"
    return f"The model '{model}' could not be loaded; {remedy}. ({cause})"


def load_model(model: str, **settings: object) -> tuple[Any, set[str]]:
    """Return the model on the best device, and the names of the weights that its files lack."""
    torch, transformers = neural_library("torch"), neural_library("transformers")
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    # Or a model without safetensors would be sent to an outside service for conversion.
    os.environ.setdefault("DISABLE_SAFETENSORS_CONVERSION", "1")
    # A study can name a model, so loading one must never run code or unpickle anything.
    network, report = transformers.AutoModel.from_pretrained(
        model,
        trust_remote_code=False,
        use_safetensors=True,
        dtype=torch.float32,
        output_loading_info=True,
        **settings,
    )
    if torch.accelerator.is_available():
        network = network.to(torch.accelerator.current_accelerator())
    if _gains_by_bfloat16(network.device.type):  # sums and normalisations stay in float32
        for layer in network.modules():
            if isinstance(layer, torch.nn.Linear | torch.nn.Conv1d | torch.nn.Conv2d):
                layer.bfloat16()
    return network.eval(), set(report["missing_keys"])


def model_file(model: str, name: str) -> str | None:
    """Return the path of one of a model's files, or None if it has no such file."""
    find = neural_library("transformers.utils").cached_file
    return find(model, name, _raise_exceptions_for_missing_entries=False)


def model_settings(model: str, name: str) -> Any:
    """Return the content of one of a model's JSON files; empty if it has no such file."""
    path = model_file(model, name)
    return json.loads(Path(path).read_bytes()) if path else {}


@cache
def _gains_by_bfloat16(device: str) -> bool:
    """Return whether bfloat16 is faster. A processor without its instructions emulates them."""
    import torch

    if device != "cpu":
        return device == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)

    def seconds(dtype: Any) -> float:
        matrix, start = torch.ones(384, 384, dtype=dtype), time.perf_counter()
        torch.nn.functional.linear(matrix, matrix)
        return time.perf_counter() - start

    plain, short = (min(map(seconds, [dtype] * 8)) for dtype in (torch.float32, torch.bfloat16))
    return short < _BFLOAT16_TIME * plain


@contextmanager
def inference(network: Any) -> Iterator[None]:
    import torch

    device = network.device.type
    cast = torch.autocast(device, torch.bfloat16) if _gains_by_bfloat16(device) else nullcontext()
    with torch.inference_mode(), cast:
        yield

"""Loading and running pretrained models. Needs the `neural` extra."""

import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from functools import cache, wraps
from importlib.util import find_spec
from typing import Any, TypeVar

from ...arrays import FloatArray
from ...errors import ShapescopeError
from ...wording import listed
from .devices import access_to, chosen_device, present_device
from .model_files import checked_folder, model_settings
from .weights import Weights, exact, is_downloaded, neural_library

T = TypeVar("T")
LOCAL = {"trust_remote_code": False, "local_files_only": True}
_LOADING = threading.RLock()
_BFLOAT16_TIME = 0.9  # of float32's time: a smaller gain may be noise, and is not worth the digits


def can_run_networks() -> bool:
    return bool(find_spec("torch") and find_spec("transformers"))


def needs_download(model: str | Weights) -> bool:
    return not is_downloaded(model if isinstance(model, Weights) else Weights(model))


def pinned(model: Weights) -> Weights:
    """Return the model with its revision and precision: those recorded, or else this computer's."""
    is_faster = not model.precision and _gains_by_bfloat16(present_device().partition(":")[0])
    fast = "bfloat16" if is_faster else "float32"
    return replace(exact(model), precision=model.precision or fast)


def loaded_once(load: Callable[[Weights], T]) -> Callable[[Weights], T]:
    """`load(model)` runs once however many threads ask, and its failures name their cause.

    Once another device is chosen, the models on the former one are dropped.
    """
    remembered = cache(load)
    device = ""

    @wraps(load)
    def loading(model: Weights) -> T:
        nonlocal device
        with _LOADING:
            if device != chosen_device():
                device = chosen_device()
                remembered.cache_clear()
            try:
                return remembered(model)
            except ShapescopeError:
                raise
            except Exception as error:  # each kind of model fails in its own way
                raise ShapescopeError(_load_failure(model, error)) from error

    return loading


def _load_failure(model: Weights, error: Exception) -> str:
    cause = " ".join(str(error).split())[:240]
    if isinstance(error, ImportError):
        remedy = "install the package that it needs"
    else:
        remedy = "check that it is a Transformers model for this medium, with safetensors weights"
    return f"The model '{model}' could not be loaded; {remedy}. ({cause})"


def safe_loading(model: Weights) -> dict[str, object]:
    """Return the arguments of `from_pretrained`, and silence its progress bars.

    A study can name a model, so loading one must never fetch or run code, or unpickle anything.
    A configuration may name a kernel on the hub as its attention, so that choice is overruled.
    """
    os.environ.setdefault("USE_HUB_KERNELS", "NO")  # for the layers that fetch one by themselves
    torch, transformers = neural_library("torch"), neural_library("transformers")
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    is_eager = model_settings(model, "config.json").get("attn_implementation") == "eager"
    return LOCAL | {
        "use_safetensors": True,
        "use_kernels": False,
        "attn_implementation": "eager" if is_eager else None,
        "experts_implementation": None,
        "dtype": torch.float32,
    }


def load_model(model: Weights) -> tuple[Any, set[str]]:
    """Return the model on the chosen device, and the names of the weights that its files lack."""
    folder = checked_folder(model)
    settings = safe_loading(model)
    network, report = neural_library("transformers").AutoModel.from_pretrained(
        folder, output_loading_info=True, **settings
    )
    check_loaded(model, network, report["missing_keys"])
    return on_device(network, model.precision), set(report["missing_keys"])


def check_loaded(model: Weights, network: Any, missing: set[str]) -> None:
    """Refuse a stand-in for the makers' own class, and fill the `missing` weights with NaN.

    Transformers fills them with random numbers. As NaN they spoil any output that depends on them,
    which `to_array` then refuses. A pooler or a head that is never used may well be absent.
    """
    own_class = model_settings(model, "config.json").get("auto_map", {}).get("AutoModel")
    if own_class and own_class.rpartition(".")[2] != type(network).__name__:
        raise ShapescopeError(
            f"The model '{model}' needs its own code ({own_class}), which is never run here; "
            "use it through a service, or import its vectors."
        )
    tensors = network.state_dict()
    for name in missing:
        if tensors[name].is_floating_point():
            tensors[name].fill_(float("nan"))
    # Fused attention turns NaN scores into zeros. No pooler or mask token leads to such a score.
    if not all("pooler" in name or "mask" in name for name in missing):
        network.set_attn_implementation("eager")


def check_vocabulary(model: Weights, tokenizer: Any) -> None:
    """Refuse the tokenizer that Transformers makes up, which knows no word, if files are absent."""
    if len(tokenizer.get_vocab().keys() - set(tokenizer.all_special_tokens)) < 2:
        raise ShapescopeError(f"The model '{model}' lacks its tokenizer's files; add them.")


def on_device(network: Any, precision: str) -> Any:
    """Return the network on the chosen device, ready to run in that precision."""
    torch = neural_library("torch")
    device = torch.device(present_device())
    with access_to(device.type):
        network = network.to(device)
    if precision == "bfloat16" and (device.type == "cpu" or _gains_by_bfloat16(device.type)):
        for layer in network.modules():  # sums and normalisations stay in float32
            if isinstance(layer, torch.nn.Conv1d) and layer.in_channels == 1:
                # It filters a waveform, whose quiet bands are lost in 8 bits of mantissa.
                layer.forward = torch.autocast(device.type, enabled=False)(layer.forward)
            elif isinstance(layer, torch.nn.Linear | torch.nn.Conv1d | torch.nn.Conv2d):
                layer.bfloat16()
    return network.eval()


def load_tokenizer(model: Weights) -> Any:
    folder = checked_folder(model, "tokenizer*", "vocab*", "*.model")
    tokenizer = neural_library("transformers").AutoTokenizer.from_pretrained(folder, **LOCAL)
    check_vocabulary(model, tokenizer)
    return tokenizer


def load_processor(model: Weights, auto_class: str) -> Any:
    folder = checked_folder(model, "*processor_config.json")
    return getattr(neural_library("transformers"), auto_class).from_pretrained(folder, **LOCAL)


@cache
def _gains_by_bfloat16(device: str) -> bool:
    """Return whether bfloat16 is faster. A processor without its instructions emulates them."""
    import torch

    if device != "cpu":
        return device == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)

    def seconds(dtype: Any) -> float:
        matrix = torch.ones(384, 384, dtype=dtype)
        start = time.perf_counter()
        torch.nn.functional.linear(matrix, matrix)
        return time.perf_counter() - start

    plain, short = (min(map(seconds, [dtype] * 8)) for dtype in (torch.float32, torch.bfloat16))
    return short < _BFLOAT16_TIME * plain


@contextmanager
def inference(network: Any) -> Iterator[None]:
    """All work on the network's device belongs in this block, and no loading of a model."""
    import torch

    short = any(each.dtype == torch.bfloat16 for each in network.parameters())
    cast = torch.autocast(network.device.type, torch.bfloat16) if short else nullcontext()
    with access_to(network.device.type), torch.inference_mode(), cast:
        yield


def to_array(network: Any, output: Any) -> FloatArray:
    """Return an output of the network, unless it depends on weights that the model's files lack."""
    if output.isnan().any():
        missing = [name for name, each in network.state_dict().items() if each.isnan().any()]
        if missing:
            raise ShapescopeError(
                f"The model's files lack weights that it needs ({listed(missing, 3)}); download "
                "it again, or choose a model that Transformers runs without further code."
            )
    return output.float().cpu().numpy()

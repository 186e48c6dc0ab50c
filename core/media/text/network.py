"""Texts through a sentence model, prompted and pooled as the model's own files say."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from ...arrays import FloatArray, unit_rows
from ...errors import ShapescopeError
from ..extractor import Extractor, names
from ..networks import (
    inference,
    load_model,
    load_tokenizer,
    loaded_once,
    model_file,
    model_settings,
)
from ..weights import Weights, neural_library

_TOKENS_PER_BATCH = 2048
_MOST_TOKENS = 8192
_MODES = {
    "cls": "pooling_mode_cls_token",
    "max": "pooling_mode_max_tokens",
    "mean": "pooling_mode_mean_tokens",
    "mean_sqrt_len_tokens": "pooling_mode_mean_sqrt_len_tokens",
    "weightedmean": "pooling_mode_weightedmean_tokens",
    "lasttoken": "pooling_mode_lasttoken",
}
_ACTIVATIONS = ("Identity", "Tanh", "ReLU", "GELU", "Sigmoid")


@dataclass(frozen=True)
class _SentenceModel:
    """`prompts` has the one for questions under True. `layers` follow the pooling."""

    network: Any
    tokenizer: Any
    prompts: dict[bool, str]
    lower_case: bool
    most_tokens: int
    modes: list[str]
    pools_prompt: bool
    layers: list[Callable[[Any], Any]]
    lock: threading.Lock = field(default_factory=threading.Lock)

    def embed(self, texts: Sequence[str], questions: bool) -> FloatArray:
        """Return unit vectors. Texts of similar length share a batch, which saves padding."""
        prompt, unpooled = self.prompts[questions], 0
        texts = [prompt + text[: 20 * self.most_tokens] for text in texts]
        if self.lower_case:
            texts = [text.lower() for text in texts]
        with self.lock:  # a tokenizer cannot serve two threads at once
            tokens = self.tokenizer(texts, truncation=True, max_length=self.most_tokens)
            if prompt and not self.pools_prompt:
                own = self.tokenizer(prompt)["input_ids"]
                unpooled = len(own) - (own[-1] in self.tokenizer.all_special_ids)
        lengths = np.array([len(each) for each in tokens["input_ids"]])
        waiting = np.argsort(-lengths, kind="stable").tolist()
        vectors: dict[int, FloatArray] = {}
        while waiting:
            count = max(1, _TOKENS_PER_BATCH // lengths[waiting[0]])
            rows, waiting = waiting[:count], waiting[count:]
            batch = {name: [values[row] for row in rows] for name, values in tokens.items()}
            padded = self.tokenizer.pad(batch, return_tensors="pt")
            vectors.update(zip(rows, self._run(padded, unpooled)))
        return unit_rows(np.array([vectors[row] for row in range(len(texts))]))

    def _run(self, batch: Any, unpooled: int) -> FloatArray:
        import torch

        with inference(self.network):
            hidden = self.network(**batch.to(self.network.device)).last_hidden_state
        hidden, mask = hidden.float().cpu(), batch["attention_mask"].cpu()
        vectors = torch.cat([_pool(mode, hidden, mask, unpooled) for mode in self.modes], 1)
        for layer in self.layers:
            vectors = layer(vectors)
        return vectors.numpy()


def _pool(mode: str, hidden: Any, mask: Any, unpooled: int) -> Any:
    """Return one vector per text from right-padded token vectors (B, T, D)."""
    if mode == "cls":
        return hidden[:, 0]
    if mode == "lasttoken":
        return hidden[range(len(hidden)), mask.sum(1) - 1]
    places = mask.cumsum(1)
    counted = (mask * (places > unpooled))[..., None]
    if mode == "max":
        return hidden.masked_fill(counted == 0, -1e9).amax(1)
    weights = counted * places[..., None] if mode == "weightedmean" else counted
    total = weights.sum(1).clamp(min=1)
    return (hidden * weights).sum(1) / (total.sqrt() if mode == "mean_sqrt_len_tokens" else total)


def _prompt(model: Weights, questions: bool) -> str:
    """Return the model's prompt for questions, or the one for items and queries like them."""
    settings = model_settings(model, "config_sentence_transformers.json")
    prompts = settings.get("prompts") or {}
    default = settings.get("default_prompt_name")
    for name in ("query", default) if questions else (default, "document", "passage"):
        if prompts.get(name):
            return prompts[name]
    # E5 was trained with this prompt, but only its model card says so.
    return "query: " if "e5" in model.name.lower().replace("/", "-").split("-") else ""


def _dense(model: Weights, folder: str) -> Callable[[Any], Any]:
    import torch
    from safetensors.torch import load_file

    settings = model_settings(model, f"{folder}/config.json")
    activation = settings.get("activation_function", "Tanh").rpartition(".")[2]
    path = model_file(model, f"{folder}/model.safetensors")
    if not path or activation not in _ACTIVATIONS:
        raise ShapescopeError(f"The layer {folder} of '{model}' cannot be loaded safely.")
    weights = {name: value.float() for name, value in load_file(path).items()}
    matrix, bias = weights["linear.weight"], weights.get("linear.bias", 0)
    return lambda vectors: getattr(torch.nn, activation)()(vectors @ matrix.T + bias)


@loaded_once
def _sentence_model(model: Weights) -> _SentenceModel:
    """Load a sentence model. One without sentence-transformers files gets mean pooling."""
    network, _ = load_model(model)
    tokenizer = load_tokenizer(model, padding_side="right")
    tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
    pooling: dict[str, Any] = {}
    layers = []
    for module in model_settings(model, "modules.json"):
        kind = module["type"].rpartition(".")[2]
        if kind == "Pooling":
            pooling = model_settings(model, f"{module['path']}/config.json")
        elif kind == "Dense":
            layers.append(_dense(model, module["path"]))
        elif kind == "Normalize":
            layers.append(neural_library("torch").nn.functional.normalize)
        elif kind != "Transformer":
            raise ShapescopeError(f"'{model}' has a {kind} step, which cannot be run here.")
    named = pooling.get("pooling_mode") or [m for m, key in _MODES.items() if pooling.get(key)]
    modes = [named] if isinstance(named, str) else named or ["mean"]
    settings = model_settings(model, "sentence_bert_config.json")
    positions = getattr(network.config, "max_position_embeddings", None) or _MOST_TOKENS
    return _SentenceModel(
        network=network.get_encoder() if network.config.is_encoder_decoder else network,
        tokenizer=tokenizer,
        prompts={questions: _prompt(model, questions) for questions in (False, True)},
        lower_case=bool(settings.get("do_lower_case")),
        most_tokens=settings.get("max_seq_length") or min(tokenizer.model_max_length, positions),
        modes=modes,
        pools_prompt=pooling.get("include_prompt", True),
        layers=layers,
    )


def _describe(model: Weights, texts: Sequence[str], questions: bool = False) -> FloatArray:
    return _sentence_model(model).embed(texts, questions)


@loaded_once
def _width(model: Weights) -> int:
    return _describe(model, ["a"]).shape[1]


def text_network(name: str, model: Weights) -> Extractor:
    return Extractor(
        name,
        f"The pretrained sentence model {model}.",
        partial(_describe, model),
        names("unit {}", _width(model)),
        metric="cosine",
        scaling="centred",
        batched=True,
        for_questions=partial(_describe, model, questions=True),
    )

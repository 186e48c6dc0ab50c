"""Texts through a sentence model, which sentence-transformers runs."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from ....arrays import FloatArray, IntArray, unit_rows
from ....errors import ShapescopeError
from ...extractor import Extractor, centred_extractor, names
from ...pretrained.model_files import checked_folder, model_file, model_settings
from ...pretrained.networks import (
    LOCAL,
    check_loaded,
    check_vocabulary,
    inference,
    loaded_once,
    on_device,
    safe_loading,
    to_array,
)
from ...pretrained.weights import Weights, files_of, neural_library
from .prompts import Prompts, own_prompts

_TOKENS_PER_BATCH = 2048  # more leave the processor's cache, and fewer repeat Python's overhead
_MOST_TOKENS = 8192  # for a model that states no limit
# With other modalities, a text that looks like the address of an image would be fetched.
_TEXT_ONLY = {"text": {"method": "forward", "method_output_name": "last_hidden_state"}}


@dataclass(frozen=True)
class _SentenceModel:
    """`counter` is a copy of the tokenizer that never truncates.

    Threads may share a tokenizer as long as all of them call it with the same settings.
    """

    network: Any
    counter: Any

    def token_counts(self, texts: Sequence[str], prompt: str) -> IntArray:
        if not texts:
            return np.zeros(0, int)
        tokens = self.counter([prompt + text for text in texts], verbose=False)
        return np.array([len(each) for each in tokens["input_ids"]])

    def embed(self, texts: Sequence[str], prompt: str) -> FloatArray:
        """Return unit vectors. Texts of similar length share a batch, which saves padding."""
        limit = self.network.max_seq_length
        texts = [text[: 20 * limit] for text in texts]
        lengths = self.token_counts(texts, prompt).clip(1, limit)
        waiting = np.argsort(-lengths, kind="stable").tolist()
        vectors: dict[int, FloatArray] = {}
        while waiting:
            count = max(1, _TOKENS_PER_BATCH // lengths[waiting[0]])
            rows, waiting = waiting[:count], waiting[count:]
            vectors.update(zip(rows, self._run([texts[row] for row in rows], prompt)))
        return unit_rows(np.array([vectors[row] for row in range(len(texts))]))

    def _run(self, texts: list[str], prompt: str) -> FloatArray:
        """Unlike `encode`, this does not move the model, which other threads are running."""
        from sentence_transformers.util import batch_to_device

        batch = self.network.preprocess(texts, prompt)
        with inference(self.network):
            output = self.network(batch_to_device(batch, self.network.device))
            return to_array(self.network, output["sentence_embedding"])


def _transformer(model: Weights, modules: Any) -> Any:
    folder = checked_folder(model, "tokenizer*", "vocab*", "*.model")
    settings = model_settings(model, "sentence_bert_config.json")
    transformer = modules.Transformer(
        folder,
        model_kwargs=safe_loading(model),
        config_kwargs=dict(LOCAL),
        processor_kwargs=LOCAL | {"padding_side": "right"},
        modality_config=_TEXT_ONLY,
        module_output_name="token_embeddings",
        max_seq_length=settings.get("max_seq_length"),
        do_lower_case=bool(settings.get("do_lower_case")),
    )
    check_loaded(model, transformer.model, _missing_weights(model, transformer.model))
    tokenizer = transformer.tokenizer
    check_vocabulary(model, tokenizer)
    tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
    if transformer.max_seq_length > 1e9:
        transformer.max_seq_length = _MOST_TOKENS
    return transformer


def _missing_weights(model: Weights, network: Any) -> set[str]:
    """Return the weights that the files lack, which sentence-transformers does not tell.

    The files are loaded again. In their own precision they are only mapped, and not copied.
    """
    settings = safe_loading(model) | {"dtype": "auto", "output_loading_info": True}
    _, report = network.from_pretrained(checked_folder(model), config=network.config, **settings)
    return set(report["missing_keys"])


def _later_steps(model: Weights, modules: Any) -> list[Any]:
    """Return the steps after the transformer. Only known classes and safetensors are loaded."""
    steps = []
    for step in model_settings(model, "modules.json"):
        kind = step["type"].rpartition(".")[2]
        folder = step["path"]
        if kind not in ("Transformer", "Pooling", "Dense", "Normalize"):
            raise ShapescopeError(f"'{model}' has a {kind} step, which cannot be run here.")
        if kind == "Dense" and not model_file(model, f"{folder}/model.safetensors"):
            raise ShapescopeError(f"The layer {folder} of '{model}' cannot be loaded safely.")
        if kind == "Normalize":
            steps.append(modules.Normalize())
        elif kind != "Transformer":
            load = getattr(modules, kind).load
            steps.append(load(str(files_of(model)), subfolder=folder, local_files_only=True))
    return steps


@loaded_once
def _sentence_model(model: Weights) -> _SentenceModel:
    """Load a sentence model. One without sentence-transformers files gets mean pooling.

    A study can name a model. Given the folder, the library would let the model's files choose
    classes to import, pickles to read and arguments of loaders. So it is given the steps.
    """
    modules = neural_library("sentence_transformers.sentence_transformer.modules")
    later = _later_steps(model, modules)
    transformer = _transformer(model, modules)
    if not any(isinstance(step, modules.Pooling) for step in later):
        later.insert(0, modules.Pooling(transformer.get_embedding_dimension(), "mean"))
    network = neural_library("sentence_transformers").SentenceTransformer(
        modules=[transformer, *later], device="cpu", local_files_only=True
    )
    loaded = _SentenceModel(
        network=on_device(network, model.precision),
        counter=deepcopy(transformer.tokenizer),
    )
    loaded.embed(["a"], "")  # the tokenizers take their settings before threads share them
    return loaded


def _describe(model: Weights, prompt: str, texts: Sequence[str]) -> FloatArray:
    return _sentence_model(model).embed(texts, prompt)


def _fullness(model: Weights, prompt: str, texts: Sequence[str]) -> FloatArray:
    loaded = _sentence_model(model)
    return loaded.token_counts(texts, prompt) / loaded.network.max_seq_length


@loaded_once
def _width(model: Weights) -> int:
    return _describe(model, "", ["a"]).shape[1]


def text_network(name: str, model: Weights, prompts: Prompts | None = None) -> Extractor:
    """Return the model's extractor, with those `prompts` or else its own."""
    width = _width(model)  # first, because it explains faulty files
    if prompts is None:
        prompts = own_prompts(model)
    return centred_extractor(
        name,
        f"The pretrained sentence model {model}.",
        partial(_describe, model, prompts.document),
        names("unit {}", width),
        batched=True,
        for_questions=partial(_describe, model, prompts.query),
        fullness=partial(_fullness, model, prompts.document),
        prompts=prompts,
        with_prompts=partial(text_network, name, model),
    )

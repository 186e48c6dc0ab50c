"""Texts through a sentence model, which sentence-transformers runs."""

from collections.abc import Sequence
from copy import deepcopy
from functools import cache, partial
from itertools import chain
from typing import Any

import numpy as np

from ....arrays import FloatArray, IntArray, unit_rows
from ....errors import ShapescopeError
from ....memo import Memo
from ...extractor import Extractor, centred_extractor, names
from ...pretrained.feeding import Feeder, by_device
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
_KEPT_TOKENS = 2**22  # about 50 MB; a larger collection's long texts are tokenised twice
_MOST_TOKENS = 8192  # for a model that states no limit
# With other modalities, a text that looks like the address of an image would be fetched.
_TEXT_ONLY = {"text": {"method": "forward", "method_output_name": "last_hidden_state"}}


class _SentenceModel:
    """A network with its tokenizer. A text's tokens are kept from counting them to running them."""

    def __init__(self, network: Any) -> None:
        self.network = network
        # Threads may share a tokenizer if all call it alike, so this copy never truncates.
        self._tokenizer = deepcopy(network.tokenizer)
        self._fields = list(self._tokenizer("a"))
        self._tokens: Memo[IntArray] = Memo(_KEPT_TOKENS, lambda tokens: len(tokens) + 20)
        self._feeder = Feeder(by_device(processor=_TOKENS_PER_BATCH, accelerator=2**16))
        self._prepared = cache(lambda prompt: network.preprocess(["a"], prompt))

    def tokens(self, texts: Sequence[str], prompt: str) -> list[IntArray]:
        """Return each text's tokens (T, fields): their ids, and what else the network takes."""
        texts = [prompt + text for text in texts]
        found = {text: kept for text in texts if (kept := self._tokens.peek(text)) is not None}
        if new := [text for text in dict.fromkeys(texts) if text not in found]:
            encoded = self._tokenizer(new, verbose=False)
            columns = [np.fromiter(chain(*encoded[field]), np.int32) for field in self._fields]
            ends = np.cumsum([len(ids) for ids in encoded["input_ids"]])
            for text, tokens in zip(new, np.split(np.column_stack(columns), ends)):
                found[text] = self._tokens.get(text, tokens.copy)
        return [found[text] for text in texts]

    def embed(self, texts: Sequence[str], prompt: str) -> FloatArray:
        """Return unit vectors. Texts of similar length share a batch, which saves padding."""
        limit = self.network.max_seq_length
        texts = [text[: 20 * limit] for text in texts]
        tokens = [
            own if len(own) <= limit else self._truncated(text, prompt)
            for text, own in zip(texts, self.tokens(texts, prompt))
        ]
        lengths = np.array([max(1, len(own)) for own in tokens])
        order = np.argsort(-lengths, kind="stable")
        vectors = self._feeder.feed(
            lambda batch: self._run([tokens[row] for row in order[batch]], prompt),
            lengths[order].tolist(),
        )
        return unit_rows(vectors[np.argsort(order)])

    def _truncated(self, text: str, prompt: str) -> IntArray:
        encoded = self.network.preprocess([text], prompt)
        return np.column_stack([encoded[field][0].numpy() for field in self._fields])

    def _run(self, tokens: list[IntArray], prompt: str) -> FloatArray:
        """Unlike `encode`, this does not move the model, which other threads are running."""
        import torch

        padded = np.zeros((len(self._fields), len(tokens), len(tokens[0])), np.int64)
        padded[self._fields.index("input_ids")] = self._tokenizer.pad_token_id
        for row, own in enumerate(tokens):
            padded[:, row, : len(own)] = own.T
        with inference(self.network):
            inputs = dict(zip(self._fields, torch.from_numpy(padded).to(self.network.device)))
            output = self.network({**self._prepared(prompt), **inputs})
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
    loaded = _SentenceModel(on_device(network, model.precision))
    loaded.embed(["a"], "")  # the tokenizers take their settings before threads share them
    return loaded


def _describe(model: Weights, prompt: str, texts: Sequence[str]) -> FloatArray:
    return _sentence_model(model).embed(texts, prompt)


def _fullness(model: Weights, prompt: str, texts: Sequence[str]) -> FloatArray:
    loaded = _sentence_model(model)
    counts = np.array([len(own) for own in loaded.tokens(texts, prompt)])
    return counts / loaded.network.max_seq_length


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
        batch=by_device(processor=256, accelerator=4096),
    )

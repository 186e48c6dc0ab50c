"""Texts through a model behind an OpenAI-style embeddings address."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from ....arrays import FloatArray, unit_rows
from ....errors import ServiceError
from ...extractor import Extractor, PartlyRefused, centred_extractor, names
from ...pretrained.consent import allowed_services, authorise, checked_address, refusal
from .connection import post
from .probe import PROBE_TEXT, Probe
from .prompts import Prompts, prompts_by_name

SERVICE_PREFIX = "service:"
_NAME = re.compile(rf"{SERVICE_PREFIX}(\S+?)@(https?://[^#]*?)(?:#([1-9]\d+))?(?:@\d+)?", re.I)
# Services do not tell their limit, and Ollama truncates silently. This is all-MiniLM's.
_DEFAULT_TOKENS = 256
_TEXTS_PER_REQUEST = 64  # OpenAI takes 2,048 and Gemini 100; a lower limit is found by halving
_REFUSING = {400, 403, 413, 422, 451, 500}  # statuses for which a text may be to blame
_PASSING = {408, 429, 500, 502, 503, 504}
_ABOUT_THE_KEY = {401, 403}
_PIECE = re.compile(r"[a-z]{1,3}|[A-Z][a-z]{0,2}|\S")
_SPECIAL_TOKENS = 4
# NVIDIA's models for questions take an `input_type` in place of prompts, or that at a name's end.
_TAKES_INPUT_TYPE = re.compile(r"nvidia/.*(embedqa|embed-qa|retriever).*(?<!-query)(?<!-passage)")


class _Refused(Exception):
    """A request has failed in a way for which its texts may be to blame."""


@dataclass(frozen=True)
class Service:
    """A `model` at an `address`, which reads `tokens` at once. It holds no consent and no key.

    Both are looked up for each request where that is made, so also on a cluster's worker.
    """

    model: str
    address: str
    tokens: int

    def probe(self) -> Probe:
        """Ask for the probe's vector. If this fails, the service is to blame, and no text."""
        return Probe.of(self.request([PROBE_TEXT])[0])

    @property
    def takes_input_type(self) -> bool:
        return bool(_TAKES_INPUT_TYPE.fullmatch(self.model))

    def request(self, texts: list[str], *, are_queries: bool = False) -> FloatArray:
        """Return the unit vectors of the `texts`, which go out as they are, in one request."""
        key = authorise(self.address)
        body = {"model": self.model, "input": texts}
        if self.takes_input_type:
            body["input_type"] = "query" if are_queries else "passage"
        is_probe = texts == [PROBE_TEXT]
        # Some servers answer 500 to a text that is too long, which no waiting cures.
        retried = _PASSING if is_probe else _PASSING - _REFUSING
        response = post(self.address, "/embeddings", json.dumps(body), key, retried)
        if response.status == 200:
            if (vectors := _parsed(response.data, len(texts))) is not None:
                return unit_rows(vectors)
            if not is_probe:
                raise _Refused(f"{self.address} gave no usable vector for the text.")
            raise ServiceError(
                f"{self.address} did not answer with a vector for each text; check that it is an "
                "OpenAI-style address, which usually ends in /v1."
            )
        if response.status in _REFUSING and not is_probe:
            raise _Refused(
                f"{self.address} refused the text with status {response.status}; if it is too "
                f"long, end the address in a lower #TOKENS.{_quoted(response, key)}"
            )
        raise ServiceError(self._failure(response, key))

    def _failure(self, response: Any, key: str) -> str:
        start = f"{self.address} answered {response.status} for the model '{self.model}'"
        if 300 <= response.status < 400:
            return f"{start}; a redirect is not followed, so give the final address."
        if response.status in _ABOUT_THE_KEY:
            return f"{start}; check the key, and the variable that is bound to this address."
        if response.status in _PASSING:
            return f"{start}; try again later.{_quoted(response, key)}"
        return f"{start}; check the address and the model's name.{_quoted(response, key)}"


@dataclass(frozen=True)
class _Embedder:
    """Describes texts behind a `prompt`, as long as the service's model matches the `probe`.

    The probe's text goes with each request, so that a swap is noticed whenever it happens.
    """

    service: Service
    probe: Probe
    prompt: str
    are_queries: bool = False

    def fullness(self, texts: Sequence[str]) -> FloatArray:
        tokens = [_estimated_tokens(self.prompt + text) for text in texts]
        return np.array(tokens) / self.service.tokens

    def embed(self, texts: Sequence[str]) -> FloatArray:
        # An empty input is refused.
        texts = [self.prompt + (text if text.strip() else ".") for text in texts]
        results: list[FloatArray | str] = []
        for start in range(0, len(texts), _TEXTS_PER_REQUEST):
            results += self._results(texts[start : start + _TEXTS_PER_REQUEST])
        if any(isinstance(result, str) for result in results):
            raise PartlyRefused(results)
        return np.array(results)

    def _results(self, texts: list[str]) -> list[FloatArray | str]:
        """Return each text's vector, or why it is refused. A refused request is halved."""
        with suppress(_Refused):
            return list(self._with_probe(texts))
        self._check_model()
        if len(texts) > 1:
            half = len(texts) // 2
            return self._results(texts[:half]) + self._results(texts[half:])
        try:  # the service may take only one text at a time
            return list(self.service.request(texts, are_queries=self.are_queries))
        except _Refused as refused:
            return [str(refused)]

    def _with_probe(self, texts: list[str]) -> FloatArray:
        if self.are_queries and self.service.takes_input_type:  # the probe was a passage
            self._check_model()
            return self.service.request(texts, are_queries=True)
        vectors = self.service.request([*texts, PROBE_TEXT])
        if not self.probe.matches(found := Probe.of(vectors[-1])):
            # In 8 bits, a vector depends a little on its batch. The recorded probe had none.
            if not self.probe.matches(found, roughly=True):
                raise self._changed()
            self._check_model()
        return vectors[:-1]

    def _check_model(self) -> None:
        if not self.probe.matches(self.service.probe()):
            raise self._changed()

    def _changed(self) -> ServiceError:
        return ServiceError(
            f"The model '{self.service.model}' at {self.service.address} has changed, and its "
            "vectors no longer fit the space; restore it, or build the study again."
        )


def _quoted(response: Any, key: str) -> str:
    if response.status in _ABOUT_THE_KEY:  # such an answer often quotes a part of the key
        return ""
    said = response.data[:4096].decode(errors="replace")
    return f" ({_without_key(said, key)[:240]})"


def _without_key(text: str, key: str) -> str:
    """Return the text on one line, less each word that shares six characters with the key."""
    parts = [key[start : start + 6] for start in range(max(1, len(key) - 5))] if key else []
    return " ".join("…" if any(part in word for part in parts) else word for word in text.split())


def _parsed(answer: bytes, count: int) -> FloatArray | None:
    try:
        entries = sorted(json.loads(answer)["data"], key=lambda entry: entry.get("index") or 0)
        vectors = np.array([entry["embedding"] for entry in entries], np.float32)
    except (ValueError, KeyError, TypeError, AttributeError):
        return None
    is_whole = vectors.ndim == 2 and len(vectors) == count and vectors.size
    return vectors if is_whole and np.isfinite(vectors).all() else None


def _estimated_tokens(text: str) -> int:
    """Return more than most tokenizers need: a token for three letters, or for any other byte."""
    extra_bytes = len(text.encode(errors="replace")) - len(text)
    return len(_PIECE.findall(text)) + extra_bytes + _SPECIAL_TOKENS


def service_of(name: str) -> Service | None:
    """Return the service that a descriptor's name holds, or None for any other descriptor."""
    if not name.startswith(SERVICE_PREFIX):
        return None
    if not (found := _NAME.fullmatch(name)):
        raise ServiceError(
            "A service is named as in service:all-minilm@http://localhost:11434/v1, and #512 may "
            "follow for a model that reads 512 tokens."
        )
    return Service(found[1], checked_address(found[2]), int(found[3] or _DEFAULT_TOKENS))


def missing_consent(name: str) -> str:
    """Return why that descriptor may not send texts, or "" if it may or is no service."""
    try:
        service = service_of(name)
    except ServiceError as error:
        return str(error)
    return refusal(service.address) if service and service.address not in allowed_services() else ""


def text_service(name: str, probe: Probe | None = None) -> Extractor | None:
    """Return the extractor of a service's name. Without a recorded `probe`, it is asked for one."""
    if not (service := service_of(name)):
        return None
    authorise(service.address)
    return _extractor(name, service, probe or service.probe(), prompts_by_name(service.model))


def _extractor(name: str, service: Service, probe: Probe, prompts: Prompts) -> Extractor:
    documents = _Embedder(service, probe, prompts.document)
    return centred_extractor(
        name,
        f"The model {service.model} at {service.address}.",
        documents.embed,
        names("unit {}", len(probe.values)),
        batched=True,
        for_questions=_Embedder(service, probe, prompts.query, are_queries=True).embed,
        fullness=documents.fullness,
        is_remote=True,
        prompts=prompts,
        with_prompts=partial(_extractor, name, service, probe),
        probe=probe,
    )

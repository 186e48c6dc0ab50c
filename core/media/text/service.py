"""Texts through a model behind an OpenAI-style embeddings address."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import numpy as np

from ...arrays import FloatArray, unit_rows
from ...errors import ServiceError
from ..consent import allowed_services, authorise, checked_address, refusal
from ..extractor import Extractor, names
from .connection import post

SERVICE_PREFIX = "service:"
_NAME = re.compile(rf"{SERVICE_PREFIX}(\S+?)@(https?://[^#]*?)(?:#([1-9]\d+))?(?:@\d+)?", re.I)
# Services do not tell their limit, and Ollama truncates silently. This is all-MiniLM's.
_DEFAULT_TOKENS = 256
_TEXTS_PER_REQUEST = 64  # OpenAI takes 2,048 and Gemini 100; a lower limit is found by halving
_TOO_LARGE = (400, 413, 422)
_PASSING = (408, 429, 500, 502, 503, 504)
_PIECE = re.compile(r"[a-z]{1,3}|[A-Z][a-z]{0,2}|\S")
_SPECIAL_TOKENS = 4


@dataclass(frozen=True)
class Service:
    """A `model` at an `address`, which reads `tokens` at once. It holds no consent and no key.

    Both are looked up for each request where that is made, so also on a cluster's worker.
    """

    model: str
    address: str
    tokens: int

    def fullness(self, texts: Sequence[str]) -> FloatArray:
        return np.array([_estimated_tokens(text) for text in texts]) / self.tokens

    def embed(self, texts: Sequence[str]) -> FloatArray:
        texts = [text if text.strip() else "." for text in texts]  # an empty input is refused
        starts = range(0, len(texts), _TEXTS_PER_REQUEST)
        parts = [self._vectors(texts[start : start + _TEXTS_PER_REQUEST]) for start in starts]
        return unit_rows(np.vstack(parts))

    def _vectors(self, texts: list[str]) -> FloatArray:
        key = authorise(self.address)
        body = json.dumps({"model": self.model, "input": texts})
        response = post(self.address, "/embeddings", body, key, set(_PASSING))
        if response.status in _TOO_LARGE and len(texts) > 1:
            half = len(texts) // 2
            return np.vstack([self._vectors(texts[:half]), self._vectors(texts[half:])])
        if response.status != 200:
            raise ServiceError(self._failure(response, key))
        vectors = _parsed(response.data, len(texts))
        if vectors is None:
            raise ServiceError(
                f"{self.address} did not answer with a vector for each text; check that it is an "
                "OpenAI-style address, which usually ends in /v1."
            )
        return vectors

    def _failure(self, response: Any, key: str) -> str:
        start = f"{self.address} answered {response.status} for the model '{self.model}'"
        if 300 <= response.status < 400:
            return f"{start}; a redirect is not followed, so give the final address."
        if response.status in (401, 403):  # such an answer often quotes a part of the key
            return f"{start}; check the key, and the variable that is bound to this address."
        if response.status in _PASSING:
            remedy = "try again later"
        elif response.status in _TOO_LARGE:
            remedy = "check the model's name, or lower its limit by ending the address in #TOKENS"
        else:
            remedy = "check the address and the model's name"
        said = response.data[:4096].decode(errors="replace")
        return f"{start}; {remedy}. ({_without_key(said, key)[:240]})"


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


@cache
def _width(service: Service) -> int:
    return service.embed(["a"]).shape[1]


def _describe(service: Service, width: int, texts: Sequence[str]) -> FloatArray:
    vectors = service.embed(texts)
    if vectors.shape[1] != width:  # another error would have each text sent again on its own
        raise ServiceError(f"The model at {service.address} has changed its vectors' length.")
    return vectors


def text_service(name: str) -> Extractor | None:
    """Return the extractor of a service's name. It is asked once for the length of its vectors."""
    if not (service := service_of(name)):
        return None
    authorise(service.address)
    width = _width(service)
    return Extractor(
        name,
        f"The model {service.model} at {service.address}.",
        partial(_describe, service, width),
        names("unit {}", width),
        metric="cosine",
        scaling="centred",
        batched=True,
        fullness=service.fullness,
        is_remote=True,
    )

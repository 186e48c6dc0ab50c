"""The words that a text model expects before a query, and before a document."""

import hashlib
import json
import re
from dataclasses import dataclass

from ...pretrained.model_files import model_file, model_settings
from ...pretrained.weights import Weights, file_digest


@dataclass(frozen=True)
class Prompts:
    """The prefixes of queries and documents. `are_chosen` means that the user set them."""

    query: str = ""
    document: str = ""
    are_chosen: bool = False

    def __bool__(self) -> bool:
        return bool(self.query or self.document)

    @property
    def digest(self) -> str:
        return hashlib.sha256(json.dumps([self.query, self.document]).encode()).hexdigest()[:8]

    def overridden(self, query: str | None, document: str | None) -> "Prompts":
        """Return these prompts with the user's in place, where those are given."""
        if query is None and document is None:
            return self
        return Prompts(
            self.query if query is None else query,
            self.document if document is None else document,
            are_chosen=True,
        )

    def describe(self) -> str:
        return f"The query prompt is {self.query!r}, and the document prompt {self.document!r}."


_E5 = Prompts("query: ", "passage: ")
_INSTRUCTION = (
    "Instruct: Given a web search query, retrieve relevant passages that answer the query\nQuery: "
)
# These families were trained with prompts that only their model cards state. The first match holds.
_BY_NAME = {
    r"e5-.*instruct": Prompts(_INSTRUCTION, ""),
    r"e5-(small|base|large)": _E5,
    r"nomic-embed-text": Prompts("search_query: ", "search_document: "),
    r"bge-(small|base|large)-en|mxbai-embed-large": Prompts(
        "Represent this sentence for searching relevant passages: ", ""
    ),
}
# The SHA-256 of the weights of intfloat/e5-small-v2, by which a copy in a folder is known.
_BY_WEIGHTS = {"45bfa60070649aae2244fbc9d508537779b93b6f353c17b0f95ceccb1c5116c1": _E5}
_SETTINGS = "config_sentence_transformers.json"


def prompts_by_name(name: str) -> Prompts:
    """Return the prompts of the model that a hub or a service calls `name`. A path has none."""
    if name.startswith(("/", ".", "~")) or "\\" in name:
        return Prompts()
    words = name.rpartition("/")[2].lower().replace("_", "-")
    matches = (each for family, each in _BY_NAME.items() if re.search(rf"\b({family})", words))
    return next(matches, Prompts())


def own_prompts(model: Weights) -> Prompts:
    """Return the prompts that a model's files state, or else those that it is known to need."""
    default = model_settings(model, _SETTINGS).get("default_prompt_name")
    query_names = ("query", "search_query")
    document_names = ("document", "passage", "corpus", "search_document")
    stated = Prompts(
        _stated(model, *query_names, None if default in document_names else default),
        _stated(model, *document_names, None if default in query_names else default),
    )
    if stated:
        return stated
    if not model.folder:
        return prompts_by_name(model.name)
    weights = model_file(model, "model.safetensors")
    return _BY_WEIGHTS.get(file_digest(weights), Prompts()) if weights else Prompts()


def former_prompts(model: Weights) -> Prompts:
    """Return the prompts that made a space which was saved before prompts were recorded."""
    default = model_settings(model, _SETTINGS).get("default_prompt_name")
    guess = "query: " if "e5" in model.name.lower().replace("/", "-").split("-") else ""
    return Prompts(
        _stated(model, "query", default) or guess,
        _stated(model, default, "document", "passage") or guess,
    )


def _stated(model: Weights, *names: str | None) -> str:
    """Return the first of the prompts with those `names` that the model's files hold."""
    prompts = model_settings(model, _SETTINGS).get("prompts") or {}
    return next((prompts[name] for name in names if prompts.get(name)), "")

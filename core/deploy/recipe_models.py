"""The extractor with which an exported recipe starts, as JSON. Reading it runs nothing."""

import base64
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..errors import ShapescopeError
from ..media.intensity import Levels, Span
from ..media.medium import Medium
from ..media.models.weights import Weights, is_at_hand
from ..media.registry import MEDIA, TEXT
from ..model.recipes import Extracted
from ..storage.places import Places
from ..storage.space_codec import prompts_and_probe_entry, read_probe, read_prompts
from ..storage.step_codec import Entry

_TYPES = ("uint8", "uint32", "uint64", "int32", "int64", "float32", "float64")


class Extraction(NamedTuple):
    """How items of a `medium` become a recipe's input. Deep pictures are read by the `levels`."""

    medium: Medium
    recipe: Extracted
    levels: Levels


def extraction_entry(extraction: Extraction, places: Places) -> Entry:
    recipe = extraction.recipe
    weights = recipe.model(extraction.medium)
    return {
        "medium": extraction.medium.name,
        "name": recipe.extractor,
        "version": recipe.version,
        "summary": recipe.summary,
        "model": weights and _model_entry(weights, extraction, places),
        "passage_length": recipe.passage_length,
        "levels": [span._asdict() for span in extraction.levels.windows],
        "fit": recipe.fit and {name: _array_entry(array) for name, array in recipe.fit.items()},
        **prompts_and_probe_entry(recipe),
    }


def _model_entry(weights: Weights, extraction: Extraction, places: Places) -> Entry:
    """These prompts are for other programs, and are also given where a space records none."""
    return {
        "name": weights.name,
        "folder": weights.folder and places.write(weights.folder),
        "revision": weights.revision,
        "precision": weights.precision,
        "prompts": _prompts(extraction.recipe, weights) if extraction.medium is TEXT else None,
    }


def _prompts(recipe: Extracted, weights: Weights) -> Entry | None:
    """None if they are only in files that this computer lacks, as an export downloads nothing."""
    with suppress(ShapescopeError):
        if recipe.prompts is not None or is_at_hand(weights):
            prompts = recipe.used_prompts(TEXT)
            return {"item": prompts.document, "question": prompts.query}
    return None


def _array_entry(array: np.ndarray) -> Entry:
    """A fit has millions of values, which take a quarter of the room as little-endian bytes."""
    data = array.astype(array.dtype.newbyteorder("<")).tobytes()
    return {
        "type": array.dtype.name,
        "shape": array.shape,
        "base64": base64.b64encode(data).decode(),
    }


def read_extraction(entry: Entry, places: Places) -> Extraction:
    fit = entry["fit"] and {str(name): _read_array(each) for name, each in entry["fit"].items()}
    recipe = Extracted(
        str(entry["name"]),
        str(entry["version"]),
        str(entry["summary"]),
        fit=fit,
        weights=_read_weights(entry["model"], places) if entry["model"] else None,
        passage_length=int(entry["passage_length"]),
        prompts=read_prompts(entry),
        probe=read_probe(entry),
    )
    if recipe.passage_length < 0:
        raise ValueError("a negative length")
    windows = (Span(str(s["kind"]), float(s["low"]), float(s["high"])) for s in entry["levels"])
    return Extraction(MEDIA[entry["medium"]], recipe, Levels(tuple(windows)))


def _read_weights(entry: Entry, places: Places) -> Weights:
    folder: Path | None = places.read(entry["folder"]) if entry["folder"] else None
    return Weights(
        name=str(entry["name"]),
        folder=folder,
        revision=str(entry["revision"]),
        precision=str(entry["precision"]),
    )


def _read_array(entry: Entry) -> np.ndarray:
    if entry["type"] not in _TYPES:
        raise ValueError("unknown type")
    stored = np.dtype(entry["type"]).newbyteorder("<")
    values = np.frombuffer(base64.b64decode(entry["base64"], validate=True), stored)
    return values.astype(entry["type"]).reshape(entry["shape"])

"""The extractor with which an exported recipe starts, as JSON. Reading it runs nothing."""

import base64
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..errors import ShapescopeError
from ..media.levels import Levels, Span
from ..media.medium import Medium
from ..media.registry import MEDIA, TEXT
from ..media.text.network import prompt_of
from ..media.weights import Weights, is_at_hand, located
from ..model.recipes import Extracted
from ..storage.places import Places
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
        "model": weights and _model_entry(weights, extraction.medium, places),
        "passage_length": recipe.passage_length,
        "levels": [span._asdict() for span in extraction.levels.windows],
        "fit": recipe.fit and {name: _array_entry(array) for name, array in recipe.fit.items()},
    }


def _model_entry(weights: Weights, medium: Medium, places: Places) -> Entry:
    """The prompts are for other programs. Here they follow from the model's revision."""
    return {
        "name": weights.name,
        "folder": weights.folder and places.write(weights.folder),
        "revision": weights.revision,
        "precision": weights.precision,
        "prompts": _prompts(weights) if medium is TEXT else None,
    }


def _prompts(weights: Weights) -> Entry | None:
    """None if the model's files are not on this computer, since an export downloads nothing."""
    with suppress(ShapescopeError):
        if is_at_hand(weights):
            model = located(weights)
            return {
                "item": prompt_of(model, questions=False),
                "question": prompt_of(model, questions=True),
            }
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

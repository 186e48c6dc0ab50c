"""The extractor with which an exported recipe starts, as JSON. Reading it runs nothing."""

import base64
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from ..errors import ShapescopeError
from ..media.intensity import IntensityWindows, ValueRange
from ..media.medium import Medium
from ..media.pretrained.weights import Weights, is_downloaded
from ..media.registry import MEDIA, TEXT
from ..media.text.pretrained.probe import Probe
from ..media.text.pretrained.prompts import Prompts
from ..model.recipes import Extracted
from ..storage.codec import Codec, Entry

_TYPES = ("uint8", "uint32", "uint64", "int32", "int64", "float32", "float64")


class Extraction(NamedTuple):
    """How items of a `medium` become a recipe's input. Deep pictures are read by the `levels`."""

    medium: Medium
    recipe: Extracted
    levels: IntensityWindows


def extraction_entry(extraction: Extraction, codec: Codec) -> Entry:
    recipe = extraction.recipe
    weights = recipe.model(extraction.medium)
    of_texts = {"prompts": recipe.prompts, "probe": recipe.probe}
    return {
        "medium": extraction.medium.name,
        "name": recipe.extractor,
        "version": recipe.version,
        "summary": recipe.summary,
        "model": weights and _model_entry(weights, extraction, codec),
        "passage_length": recipe.passage_length,
        "levels": [span._asdict() for span in extraction.levels.windows],
        "fit": recipe.fit and {name: _array_entry(array) for name, array in recipe.fit.items()},
        **{key: codec.unstructure(value) for key, value in of_texts.items() if value is not None},
    }


def _model_entry(weights: Weights, extraction: Extraction, codec: Codec) -> Entry:
    """These prompts are for other programs, and are also given where a space records none."""
    prompts = _prompts(extraction.recipe, weights) if extraction.medium is TEXT else None
    return codec.unstructure(weights) | {"prompts": prompts}


def _prompts(recipe: Extracted, weights: Weights) -> Entry | None:
    """None if they are only in files that this computer lacks, as an export downloads nothing."""
    with suppress(ShapescopeError):
        if recipe.prompts is not None or is_downloaded(weights):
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


def read_extraction(entry: Entry, codec: Codec) -> Extraction:
    fit = entry["fit"] and {str(name): _read_array(each) for name, each in entry["fit"].items()}
    recipe = Extracted(
        str(entry["name"]),
        str(entry["version"]),
        str(entry["summary"]),
        fit=fit,
        weights=entry["model"] and codec.structure(entry["model"], Weights),
        passage_length=int(entry["passage_length"]),
        prompts=entry.get("prompts") and codec.structure(entry["prompts"], Prompts),
        probe=entry.get("probe") and codec.structure(entry["probe"], Probe),
    )
    if recipe.passage_length < 0:
        raise ValueError("a negative length")
    windows = (
        ValueRange(str(s["kind"]), float(s["low"]), float(s["high"])) for s in entry["levels"]
    )
    return Extraction(MEDIA[entry["medium"]], recipe, IntensityWindows(tuple(windows)))


def _read_array(entry: Entry) -> np.ndarray:
    if entry["type"] not in _TYPES:
        raise ValueError("unknown type")
    stored = np.dtype(entry["type"]).newbyteorder("<")
    values = np.frombuffer(base64.b64decode(entry["base64"], validate=True), stored)
    return values.astype(entry["type"]).reshape(entry["shape"])

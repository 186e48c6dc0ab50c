"""A chain of pruning, shrinking and learning as a file, which treats new vectors the same way."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..arrays import FloatArray, IntArray, map_rows
from ..errors import ShapescopeError
from ..manifold.learning import Projection
from ..metrics.distances import HAMMING
from ..metrics.encoding import Encoding
from ..metrics.metric import Metric
from ..model.recipes import Learned, Pruned, Reduced, Shrunk
from ..model.space import Space
from ..model.study import Study
from ..quality.pruning import Merge
from ..storage.files import write_text
from ..storage.space_codec import MALFORMED
from ..storage.step_codec import Step, StepReader, StepWriter
from ..tables.bits import byte_names
from .components import find_components

_FORMAT = "shapescope-recipe"
_VERSION = 3  # it adds codebooks; a recipe without one is written as 2
_FORMAT_1 = "shapescope-pruning-recipe"
_MOST_BYTES = 2**30
_WORKING_WIDTH = 2000


class Derivation(NamedTuple):
    """The `steps` that make one space from the one before, whose columns are the `inputs`."""

    inputs: tuple[str, ...]
    steps: tuple[Step, ...]

    @property
    def takes_bits(self) -> bool:
        first = self.steps[0]
        return isinstance(first, Projection) and first.linear.metric.name == HAMMING


@dataclass(frozen=True, eq=False)
class Chain:
    """A recipe's `stages`, the names of its output columns, and its `metric` if that is known."""

    stages: tuple[Derivation, ...]
    outputs: tuple[str, ...]
    metric: Metric | None

    def apply(self, vectors: FloatArray, *, as_queries: bool = False) -> FloatArray:
        """Return the vectors to store, or those to search with, which are never rounded."""

        def through(block: FloatArray) -> FloatArray:
            for stage in self.stages:
                if stage.takes_bits and block.shape[1] == len(stage.inputs):
                    block = block.astype(np.uint8)  # a table holds its bytes as floats
                for step in stage.steps:
                    if as_queries and isinstance(step, Encoding):
                        block = step.apply_to_query(block)
                    else:
                        block = step.apply(block)
            return block

        return map_rows(through, vectors, working_width=_WORKING_WIDTH)

    def entered_by(self, components: Sequence[str], source: str) -> tuple["Chain", IntArray]:
        """Return the chain from the stage that takes `components`, and the order it needs."""
        lacking = [not set(stage.inputs) <= set(components) for stage in self.stages]
        for start in sorted(range(len(lacking)), key=lacking.__getitem__):
            with suppress(ShapescopeError):
                places = find_components(self.stages[start].inputs, components, source)
                return Chain(self.stages[start:], self.outputs, self.metric), places
        return self, find_components(self.stages[0].inputs, components, source)


def stored_columns(space: Space) -> tuple[str, ...]:
    """Return the names of the stored columns. In a binary or packed space, they are bytes."""
    if space.vectors.dtype != np.uint8:
        return space.components
    if space.metric.name == HAMMING:
        return byte_names(space.bytes_an_item)
    return tuple(f"byte {number + 1}" for number in range(space.bytes_an_item))


def chain_of(study: Study, space: Space) -> Chain:
    """Return the chain that makes `space` from its extracted or imported ancestor."""
    if not isinstance(space.recipe, Reduced):
        raise ShapescopeError(
            f"'{space.name}' is neither pruned nor learned, and only those have a recipe."
        )
    stages, child = list[Derivation](), space
    while isinstance(recipe := child.recipe, Reduced):
        child = study.space(recipe.parent)
        stages.insert(0, Derivation(stored_columns(child), _steps(recipe)))
    return Chain(tuple(stages), stored_columns(space), space.metric)


def _steps(recipe: Reduced) -> tuple[Step, ...]:
    match recipe:
        case Pruned():
            return (recipe.merge,)
        case Learned():
            return (recipe.projection,)
        case Shrunk():
            return recipe.shrinking.reduction, recipe.shrinking.encoding


class _Lists:
    """Arrays as plain JSON numbers, which a program in any language can read."""

    def write(self, array: np.ndarray) -> dict[str, Any]:
        return {"type": array.dtype.name, "values": array.tolist()}

    def read(self, entry: dict[str, Any]) -> np.ndarray:
        if entry["type"] not in ("float32", "float64", "int32", "int64"):
            raise ValueError("unknown type")
        return np.array(entry["values"], entry["type"])


def write_chain(chain: Chain, path: Path) -> None:
    writer = StepWriter(_Lists())
    steps = (step for stage in chain.stages for step in stage.steps)
    packed = any(isinstance(step, Encoding) and step.metric.codebook for step in steps)
    recipe = {
        "format": _FORMAT,
        "version": _VERSION if packed else 2,
        "stages": [
            {"inputs": stage.inputs, "steps": list(map(writer.step, stage.steps))}
            for stage in chain.stages
        ],
        "outputs": chain.outputs,
        "metric": chain.metric and writer.metric(chain.metric),
    }
    write_text(path, json.dumps(recipe))


def read_recipe(path: Path) -> Chain:
    try:
        if path.stat().st_size > _MOST_BYTES:
            raise ValueError("too large")
        recipe = json.loads(path.read_bytes())
        if recipe["format"] == _FORMAT and recipe["version"] > _VERSION:
            raise ShapescopeError(f"{path} is in a newer format; upgrade Shapescope to use it.")
        chain = {_FORMAT: _from_format_2, _FORMAT_1: _from_format_1}[recipe["format"]](recipe)
        for start, stage in enumerate(chain.stages):  # each part must fit the next
            rest = Chain(chain.stages[start:], chain.outputs, None)
            output = rest.apply(np.ones((1, len(stage.inputs)), np.float32))
            if output.shape[1] != len(chain.outputs):
                raise ValueError("the steps do not fit together")
        return chain
    except (*MALFORMED, ArithmeticError) as error:
        raise ShapescopeError(f"{path} is not a recipe; export one as .json.") from error


def _from_format_2(recipe: dict[str, Any]) -> Chain:
    reader = StepReader(_Lists())
    first, *rest = (
        Derivation(tuple(map(str, stage["inputs"])), tuple(map(reader.step, stage["steps"])))
        for stage in recipe["stages"]
    )
    metric = recipe["metric"] and reader.metric(recipe["metric"])
    return Chain((first, *rest), tuple(map(str, recipe["outputs"])), metric)


def _from_format_1(recipe: dict[str, Any]) -> Chain:
    """Read format 1, which gives each output as a weighted sum of columns and has no metric."""
    outputs = recipe["outputs"]
    sources = np.array([c for output in outputs for c in output["columns"]], np.int64)
    weights = np.array([w for output in outputs for w in output["weights"]], float)
    starts = np.cumsum([0] + [len(output["columns"]) for output in outputs[:-1]])
    if sources.shape != weights.shape or sources.min() < 0:
        raise ValueError("the columns do not fit their weights")
    if np.abs(weights).max() < 1e30:  # well within the range of float32
        weights = weights.astype(np.float32)
    stage = Derivation(tuple(map(str, recipe["inputs"])), (Merge(sources, weights, starts),))
    return Chain((stage,), tuple(str(output["name"]) for output in outputs), None)

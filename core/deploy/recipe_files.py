"""The chain that makes a space, as a file, which treats new items and vectors the same way."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from ..algorithms.compression.pruning import Merge
from ..algorithms.distances.encoding import Encoding
from ..algorithms.distances.metric import Metric
from ..algorithms.distances.pairwise import HAMMING
from ..algorithms.fusion.joining import Joining
from ..algorithms.manifold.learning import Projection
from ..arrays import FloatArray, IntArray, map_rows
from ..errors import MALFORMED, ShapescopeError
from ..files import write_text
from ..media.extractor import names
from ..media.medium import Medium
from ..media.registry import TEXT
from ..model.space import Space
from ..model.study import Study
from ..model.transform import Step
from ..storage.codec import Codec
from ..storage.places import Places
from ..tables.columns.bits import byte_names
from ..tables.columns.components import find_components
from .indexing import QUESTIONS, USES, IndexForm, check_single
from .recipe_models import Extraction, extraction_entry, read_extraction

_FORMAT = "shapescope-recipe"
# 3 adds codebooks, 4 indexes and stages without steps, and 5 joins. The lowest that serves is used.
_VERSION = 5
_FORMAT_1 = "shapescope-pruning-recipe"
_MOST_BYTES = 2**30
_WORKING_WIDTH = 2000


@dataclass(frozen=True, eq=False)
class Derivation:
    """The `steps` that make one space from the one before, whose columns are the `inputs`."""

    inputs: tuple[str, ...]
    steps: tuple[Step, ...]

    def apply(self, block: FloatArray, *, as_queries: bool = False) -> FloatArray:
        first = self.steps[0] if self.steps else None
        takes_bits = isinstance(first, Projection) and first.linear.metric.name == HAMMING
        if takes_bits and block.shape[1] == len(self.inputs):
            block = block.astype(np.uint8)  # a table holds its bytes as floats
        for step in self.steps:
            if as_queries and isinstance(step, Encoding):
                block = step.apply_to_query(block)
            else:
                block = step.apply(block)
        return block


@dataclass(frozen=True, eq=False)
class Junction:
    """A join, whose `inputs` are those of its `members` in a row. Each has its own stages."""

    inputs: tuple[str, ...]
    members: "tuple[tuple[Derivation | Junction, ...], ...]"
    joining: Joining

    def apply(self, block: FloatArray, *, as_queries: bool = False) -> FloatArray:
        ends = np.cumsum([len(stages[0].inputs) for stages in self.members])
        parts = np.split(block, ends[:-1], axis=1)
        for place, stages in enumerate(self.members):
            for stage in stages:
                parts[place] = stage.apply(parts[place])
        return self.joining.apply(*parts)


Stage = Derivation | Junction


@dataclass(frozen=True, eq=False)
class Chain:
    """A recipe's `stages`, the names of its output columns, and its `metric` if that is known.

    The `extractions` make its input from items, side by side. With an `index`, it is ready: it ends
    in the rows for that index, and not in the vectors that a study holds.
    """

    stages: tuple[Stage, ...]
    outputs: tuple[str, ...]
    metric: Metric | None
    extractions: tuple[Extraction, ...] = ()
    index: IndexForm | None = None

    @property
    def medium(self) -> Medium | None:
        return self.extractions[0].medium if self.extractions else None

    @property
    def takes_questions(self) -> bool:
        return bool(self.extractions and self.index and self.index.use == QUESTIONS)

    @property
    def gives_passages(self) -> bool:
        """A join describes each text as a whole."""
        return self.takes_questions and not isinstance(self.stages[0], Junction)

    @property
    def columns(self) -> tuple[str, ...]:
        """The names of the columns that `apply` returns for items."""
        if self.index is None or self.index.is_binary:
            return self.outputs
        return names("dimension {}", self.index.dimensions)

    def apply(self, vectors: FloatArray, *, as_queries: bool = False) -> FloatArray:
        """Return the rows to store, or those to search with, which only a binary index rounds."""

        def through(block: FloatArray) -> FloatArray:
            for stage in self.stages:
                block = stage.apply(block, as_queries=as_queries)
            if self.index:
                return self.index.queries(block) if as_queries else self.index.rows(block)
            return block

        return map_rows(through, vectors, working_width=_WORKING_WIDTH)

    def entered_by(self, components: Sequence[str], source: str) -> tuple["Chain", IntArray]:
        """Return the chain from the stage that takes `components`, and the order it needs."""
        lacking = [not set(stage.inputs) <= set(components) for stage in self.stages]
        for start in sorted(range(len(lacking)), key=lacking.__getitem__):
            with suppress(ShapescopeError):
                places = find_components(self.stages[start].inputs, components, source)
                return replace(self, stages=self.stages[start:]), places
        return self, find_components(self.stages[0].inputs, components, source)


def stored_columns(space: Space) -> tuple[str, ...]:
    """Return the names of the stored columns. In a binary or packed space, they are bytes."""
    if space.vectors.dtype != np.uint8:
        return space.components
    if space.metric.name == HAMMING:
        return byte_names(space.bytes_an_item)
    return tuple(f"byte {number + 1}" for number in range(space.bytes_an_item))


def chain_of(study: Study, space: Space, index: IndexForm | None = None) -> Chain:
    """Return the chain that makes `space`, from its extractor or from its imported ancestor."""
    check_single(space)
    stages, origins = _stages_of(study, space)
    collection = study.collection
    extractions = tuple(
        Extraction(collection.medium, origin.extracted, collection.levels)
        for origin in origins
        if origin.extracted and collection.medium
    )
    is_whole = len(extractions) == len(origins)  # no extractor stands in for an imported member
    return Chain(stages, stored_columns(space), space.metric, extractions * is_whole, index)


def _stages_of(study: Study, space: Space) -> tuple[tuple[Stage, ...], list[Space]]:
    """Return the stages that make `space`, and the spaces whose columns they start from."""
    if not (transform := space.transform):
        return (Derivation(stored_columns(space), ()),), [space]
    parents = study.parents(space)
    found = [_stages_of(study, parent) for parent in parents]
    origins = [origin for _, own in found for origin in own]
    if joining := transform.joining:
        members = tuple(stages for stages, _ in found)
        named = zip(space.parents, members)
        inputs = tuple(f"{name}: {column}" for name, own in named for column in own[0].inputs)
        return (Junction(inputs, members, joining),), origins
    if not transform.steps:
        raise ShapescopeError(f"'{space.name}' has no recipe; export its raw vectors.")
    earlier = found[0][0] if parents[0].transform else ()
    return (*earlier, Derivation(stored_columns(parents[0]), transform.steps)), origins


class _Lists:
    """Arrays as plain JSON numbers, which a program in any language can read."""

    def write(self, array: np.ndarray) -> dict[str, Any]:
        return {"type": array.dtype.name, "values": array.tolist()}

    def read(self, entry: dict[str, Any]) -> np.ndarray:
        if entry["type"] not in ("float32", "float64", "int32", "int64"):
            raise ValueError("unknown type")
        return np.array(entry["values"], entry["type"])


def _version(chain: Chain) -> int:
    if isinstance(chain.stages[0], Junction):
        return 5
    steps = [
        step for stage in chain.stages if isinstance(stage, Derivation) for step in stage.steps
    ]
    if chain.index or not steps:
        return 4
    return 3 if any(isinstance(step, Encoding) and step.metric.codebook for step in steps) else 2


def _index_entry(chain: Chain, index: IndexForm) -> dict[str, Any]:
    """Only `for` is read again. The rest tells other programs what the rows are."""
    return {
        "for": index.use,
        "rows": "passages" if chain.gives_passages else "items",
        "measure": index.measure,
        "dimensions": index.dimensions,
        "faiss": index.faiss,
        "preparation": index.searched.describe(),
    }


def _extractors_entry(chain: Chain, codec: Codec) -> dict[str, Any]:
    entries = [extraction_entry(each, codec) for each in chain.extractions]
    if isinstance(chain.stages[0], Junction):
        return {"extractors": entries}
    return {"extractor": next(iter(entries), None)}


def write_chain(chain: Chain, path: Path) -> None:
    codec = _codec(path)
    recipe = {
        "format": _FORMAT,
        "version": _version(chain),
        "index": chain.index and _index_entry(chain, chain.index),
        **_extractors_entry(chain, codec),
        "stages": list(map(codec.unstructure, chain.stages)),
        "outputs": chain.outputs,
        "metric": chain.metric and codec.unstructure(chain.metric),
    }
    write_text(path, json.dumps(recipe))


def _codec(path: Path) -> Codec:
    codec = Codec(_Lists(), Places(path.resolve().parent))
    codec.register_structure_hook(
        Stage,
        lambda entry, _: codec.structure(entry, Junction if "members" in entry else Derivation),
    )
    return codec


def read_recipe(path: Path) -> Chain:
    try:
        if path.stat().st_size > _MOST_BYTES:
            raise ValueError("too large")
        recipe = json.loads(path.read_bytes())
        if recipe["format"] == _FORMAT and recipe["version"] > _VERSION:
            raise ShapescopeError(f"{path} is in a newer format; upgrade Shapescope to use it.")
        codec = _codec(path)
        if recipe["format"] not in (_FORMAT, _FORMAT_1):
            raise ValueError("unknown format")
        is_first = recipe["format"] == _FORMAT_1
        chain = _from_format_1(recipe) if is_first else _from_format_2(recipe, codec)
        for start, stage in enumerate(chain.stages):  # each part must fit the next
            rest = Chain(chain.stages[start:], chain.outputs, None)
            output = rest.apply(np.ones((1, len(stage.inputs)), np.float32))
            if output.shape[1] != len(chain.outputs):
                raise ValueError("the steps do not fit together")
        entries = recipe.get("extractors") or filter(None, [recipe.get("extractor")])
        chain = replace(chain, extractions=tuple(read_extraction(each, codec) for each in entries))
        if len({each.medium.name for each in chain.extractions}) > 1:
            raise ValueError("the extractors describe different media")
        return _with_index(chain, recipe["index"]["for"]) if recipe.get("index") else chain
    except (*MALFORMED, ArithmeticError) as error:
        raise ShapescopeError(f"{path} is not a recipe; export one as .json.") from error


def _with_index(chain: Chain, use: str) -> Chain:
    if use not in USES or chain.metric is None:
        raise ValueError("unknown index")
    dimensions = len(chain.outputs) * (8 if chain.metric.name == HAMMING else 1)
    if chain.metric.codebook:
        dimensions = len(chain.metric.codebook.direction)
    ready = replace(chain, index=IndexForm(chain.metric, dimensions, use))
    if ready.takes_questions and ready.medium is not TEXT:
        raise ValueError("only texts answer questions")
    trial = np.ones((1, len(chain.stages[0].inputs)), np.float32)
    for as_queries in (False, True):
        if ready.apply(trial, as_queries=as_queries).shape[1] != len(ready.columns):
            raise ValueError("the metric does not fit the steps")
    return ready


def _from_format_2(recipe: dict[str, Any], codec: Codec) -> Chain:
    first, *rest = codec.structure(recipe["stages"], list[Stage])
    metric = recipe["metric"] and codec.structure(recipe["metric"], Metric)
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

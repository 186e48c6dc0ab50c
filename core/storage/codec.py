"""Dataclasses as JSON values and arrays, by cattrs. Their field names are the file format.

A file names no class. Where several could stand, its `kind` chooses among those listed here.
"""

from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, Protocol, get_origin

import numpy as np
from cattrs import Converter, override
from cattrs.gen import make_dict_structure_fn, make_dict_unstructure_fn
from numpy.typing import NDArray

from ..algorithms.compression.pruning import Merge
from ..algorithms.distances.codebook import Codebook
from ..algorithms.distances.encoding import Encoding
from ..algorithms.distances.metric import Metric
from ..algorithms.manifold.learning import Projection
from ..errors import StudyError
from ..media.text.pretrained.probe import Probe
from ..media.text.pretrained.prompts import Prompts
from ..model.collection import ItemTable, LabelSource
from ..model.queries.query import Query
from ..model.recipes import Extracted, Imported, Recipe
from ..model.transform import Step
from ..search.queries.registry import QUERIES
from ..transforms.registry import TRANSFORMS
from .places import Places

Entry = dict[str, Any]


class Store(Protocol):
    """Storage for arrays: `write` returns a JSON value, from which `read` restores the array."""

    def write(self, array: np.ndarray) -> Any: ...
    def read(self, name: Any) -> np.ndarray: ...


class Codec(Converter):
    """`unstructure` writes a value's arrays to the `store`, and its paths through `places`."""

    def __init__(self, store: Store, places: Places) -> None:
        super().__init__(
            detailed_validation=False, unstruct_collection_overrides={frozenset: sorted}
        )
        self._convert(_is_array, store.write, store.read)
        self.register_unstructure_hook(Path, places.write)
        self.register_structure_hook(Path, lambda place, _: places.read(place))
        self._convert(
            lambda kind: kind is Probe,
            lambda probe: list(probe.values),
            lambda values: Probe(tuple(map(float, values))),
        )
        self.register_unstructure_hook(
            bytes, lambda data: store.write(np.frombuffer(data, np.uint8))
        )
        self.register_structure_hook(bytes, lambda name, _: _bytes_if_whole(store, name))
        self._convert(
            lambda kind: kind == Path | bytes,
            self.unstructure,
            lambda entry: self.structure(entry, bytes if isinstance(entry, str) else Path),
        )
        self.adjust(Codebook, is_unit=override(omit=True))
        self.adjust(Metric, codebook=override(omit_if_default=True))
        self.adjust(Prompts, are_chosen=override(rename="chosen"))
        self.adjust(ItemTable, path=override(rename="file"))
        self.adjust(LabelSource, path=override(rename="file"))
        steps: dict[str, type] = {"prune": Merge, "learn": Projection}
        self._tag(Merge | Projection, steps)
        self._tag(Step, steps | {"encode": Encoding})
        recipes: list[type[Recipe]] = [Extracted, Imported, *TRANSFORMS]
        self._tag(Recipe, {each.kind: each for each in recipes})
        self._tag(Query, {each.kind: each for each in QUERIES})
        # Sets hold many queries, of which most fields are empty.
        self.register_unstructure_hook_factory(
            lambda kind: kind in QUERIES,
            lambda kind: make_dict_unstructure_fn(kind, self, _cattrs_omit_if_default=True),
        )

    def adjust(self, kind: type, **fields: Any) -> None:
        """Treat some `fields` of a dataclass in their own way."""
        self.register_unstructure_hook(kind, make_dict_unstructure_fn(kind, self, **fields))
        self.register_structure_hook(kind, make_dict_structure_fn(kind, self, **fields))

    def _convert(
        self, matches: Callable[[Any], bool], write: Callable[..., Any], read: Callable[..., Any]
    ) -> None:
        self.register_unstructure_hook_func(matches, write)
        self.register_structure_hook_func(matches, lambda entry, _: read(entry))

    def _tag(self, base: Any, kinds: Mapping[str, type]) -> None:
        tags = {kind: tag for tag, kind in kinds.items()}
        self._convert(
            lambda kind: kind == base,
            lambda value: {"kind": tags[type(value)], **self.unstructure(value)},
            lambda entry: self.structure(entry, kinds[entry["kind"]]),
        )


def _bytes_if_whole(store: Store, name: Any) -> bytes:
    """One lost file of a bookmark must not keep the study from opening."""
    with suppress(StudyError):
        return store.read(name).tobytes()
    return b""


def _is_array(kind: Any) -> bool:
    return (get_origin(kind) or kind) in (np.ndarray, NDArray)

"""What every feature extractor declares."""

import hashlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from itertools import product
from typing import Any, TypeVar

import numpy as np

from ..arrays import FloatArray, IntArray
from ..errors import Cancelled, ServiceError, ShapescopeError, explain
from ..lazy import cached_property
from .plugin_files import PluginFile
from .pretrained.weights import Weights, version_of
from .settings import Setting, spelled, split_id, values_of
from .text.passages import LONGEST, pooled, split
from .text.pretrained.probe import Probe
from .text.pretrained.prompts import Prompts

Fit = Mapping[str, np.ndarray]
MOST_COMPONENTS = 20_000  # of a variant: a wider space takes minutes to map and to score


class PartlyRefused(ShapescopeError):
    """Some items of a batch were refused. `results` has each item's vector, or else the cause."""

    def __init__(self, results: Sequence[FloatArray | str]) -> None:
        super().__init__(next(each for each in results if isinstance(each, str)))
        self.results = results


@dataclass(frozen=True)
class Extractor:
    """A feature extractor of one medium, whose `name` is its id there.

    `compute` takes an item as the medium prepares it or, if `batched`, a list of them. It runs on
    several worker threads at once. `version` must change whenever the vectors do, so that builds
    redo them. One that was made by a `Fittable` holds its `fit`. `for_questions` takes the place of
    `compute` for typed questions, if the model treats those differently. A network holds the
    `weights` that it runs, and a service the `probe` that its answers must match. A text model
    holds its `prompts`, and `with_prompts` makes it with others.

    A text of more than `passage_length` characters is described in passages. `fullness` returns
    each text's length as a share of what the model reads at once. One that `is_remote` sends its
    items to a service, and each call may be paid for. One that `reads_whole` is never given
    passages. One that `follows_up` gives other vectors when the user sets a mesh's up. It can still
    describe queries for spaces of its `former_versions`, until a build renews them.

    A network may have `to_input`, which a worker applies to an item without loading the model;
    `compute` then takes its results. It runs best on a `batch` of so many.

    `with_settings` makes it with other values of its `settings`. A user's own has its `plugin`.
    """

    name: str
    summary: str
    compute: Callable[[Any], FloatArray]
    components: tuple[str, ...]
    metric: str = "l1"
    version: str = "1"
    scaling: str = "none"
    batched: bool = False
    fit: Fit | None = field(default=None, compare=False)
    for_questions: Callable[[Any], FloatArray] | None = None
    weights: Weights | None = None
    passage_length: int = 0
    fullness: Callable[[Sequence[str]], FloatArray] | None = None
    is_remote: bool = False
    reads_whole: bool = False
    follows_up: bool = False
    former_versions: tuple[str, ...] = ()
    prompts: Prompts | None = None
    with_prompts: Callable[[Prompts], "Extractor"] | None = None
    probe: Probe | None = None
    settings: tuple[Setting, ...] = ()
    with_settings: Callable[..., "Extractor"] | None = None
    plugin: PluginFile | None = None
    to_input: Callable[[Any], Any] | None = None
    batch: int = 0

    @property
    def key(self) -> str:
        """An id of the extractor and its version. Vectors with the same key are comparable."""
        return f"{self.name} {self.version} {len(self.components)}"

    @property
    def query_keys(self) -> list[str]:
        """The keys of the spaces for which it can describe queries."""
        # Early studies have keys that do not name the weights.
        endings = (f" {version_of(self.weights)}", "") if self.weights else ("",)
        ends = product(self.former_versions, endings)
        return [self.key, *(f"{self.name} {old}{end} {len(self.components)}" for old, end in ends)]

    @cached_property
    def cache_key(self) -> str:
        """Equal only where the same text also gets the same passages."""
        return f"{self.key} @{self.passage_length}" if self.passage_length else self.key

    def passages(self, text: str) -> IntArray:
        """Return the start and end (P, 2) of the text's passages."""
        if not self.passage_length:
            return split(text, LONGEST)
        return split(text, self.passage_length, self.fullness)

    def passages_of(self, texts: Sequence[str]) -> list[IntArray]:
        """Return the passages of each text. A model measures all the short ones in one call."""
        if not (self.passage_length and self.fullness):
            return list(map(self.passages, texts))
        short = [text for text in texts if len(text) <= self.passage_length]
        fitting = {text for text, share in zip(short, self.fullness(short)) if share <= 1}
        return [np.array([[0, len(t)]]) if t in fitting else self.passages(t) for t in texts]

    def pooled(self, vectors: FloatArray, spans: IntArray) -> FloatArray:
        return pooled(vectors, spans, unit=self.metric == "cosine")

    def describe(self, items: Sequence[Any]) -> FloatArray:
        """Return the vectors (N, D) of a batch of prepared items. A long text's are pooled."""
        if not isinstance(items[0], str) or self.reads_whole:
            return self.describe_passages(items)
        spans = self.passages_of(items)
        passages = [text[start:end] for text, own in zip(items, spans) for start, end in own]
        starts = np.cumsum([len(own) for own in spans])[:-1]
        vectors = np.split(self.describe_passages(passages), starts)
        return np.array([*map(self.pooled, vectors, spans)])

    def describe_passages(self, items: Sequence[Any]) -> FloatArray:
        """Return the vectors (N, D) of passages or other items, each taken as it is."""
        try:
            if self.to_input:
                items = list(map(self.to_input, items))
            found = self.compute(items) if self.batched else [self.compute(i) for i in items]
            vectors = [np.asarray(vector, np.float32).ravel() for vector in found]
        except (Cancelled, ServiceError, PartlyRefused):
            raise
        except (Exception, SystemExit) as error:  # users' extractors can raise anything
            if self.plugin:
                raise self.plugin.error(f"extractor '{self.name}' failed", error) from error
            raise ShapescopeError(f"extractor '{self.name}' failed: {explain(error)}") from error
        width = len(self.components)
        if (
            all(len(each) == width for each in vectors)
            and np.isfinite(rows := np.array(vectors)).all()
        ):
            return rows
        raise ShapescopeError(f"extractor '{self.name}' did not give {width} finite numbers")


centred_extractor = partial(Extractor, metric="cosine", scaling="centred")


@dataclass(frozen=True)
class Fittable:
    """An extractor that first learns from a sample of the items, as tf-idf does.

    `fit` returns arrays, which the study stores. From those, `make` returns the function that
    describes a batch, and the names of its components. `index` makes an inverted index, and
    `passage_length` then holds for that alone. If a fit holds words, `restrict` returns it without
    those that none of the given texts has, so that it still describes these texts alike.
    """

    name: str
    summary: str
    fit: Callable[[Sequence[Any]], Fit]
    make: Callable[[Fit], tuple[Callable[[Any], FloatArray], tuple[str, ...]]]
    metric: str = "cosine"
    scaling: str = "none"
    version: str = "1"
    index: Callable[[Fit, Iterable[Any]], Any] | None = None
    passage_length: int = 0
    restrict: Callable[[Fit, Iterable[str]], Fit] | None = None
    settings: tuple[Setting, ...] = ()
    with_settings: Callable[..., "Fittable"] | None = None

    def fitted(self, fit: Fit) -> Extractor:
        digest = hashlib.sha256()
        for name in sorted(fit):
            digest.update(np.ascontiguousarray(fit[name]).tobytes())
        compute, components = self.make(fit)
        return Extractor(
            self.name,
            self.summary,
            compute,
            components,
            metric=self.metric,
            version=f"{self.version} {digest.hexdigest()[:12]}",
            scaling=self.scaling,
            batched=True,
            fit=fit,
            passage_length=self.passage_length,
            reads_whole=bool(self.index),
        )


E = TypeVar("E", Extractor, Fittable)


def with_defaults(make: Callable[..., E], *settings: Setting) -> E:
    """Return the extractor that `make` gives for the defaults of its keywords, the `settings`."""
    default = make(**{each.name: each.default for each in settings})
    return replace(default, settings=settings, with_settings=make)


def tunable(
    name: str,
    summary: str,
    compute: Callable[..., FloatArray],
    components: Callable[..., tuple[str, ...]],
    *settings: Setting,
    metric: str = "l1",
    scaling: str = "none",
) -> Extractor:
    """Return an extractor whose `compute`, `components` and `summary` take settings by name."""

    def make(**values: Any) -> Extractor:
        bound, words = partial(compute, **values), summary.format(**values)
        return Extractor(name, words, bound, components(**values), metric, scaling=scaling)

    return with_defaults(make, *settings)


centred_tunable = partial(tunable, metric="cosine", scaling="centred")


@lru_cache(64)  # so that a recipe knows the `Fittable` again, and need not unpack its fit
def variant(default: Extractor | Fittable, name: str) -> Extractor | Fittable:
    """Return the extractor with the settings that the id `name` holds."""
    values = values_of(name, default.settings)
    if not (given := split_id(name)[1]):
        return default
    assert default.with_settings
    made = default.with_settings(**values)
    if isinstance(made, Extractor) and len(made.components) > MOST_COMPONENTS:
        raise ShapescopeError(
            f"'{name}' would have {len(made.components):,} components, and the limit is "
            f"{MOST_COMPONENTS:,}; choose a smaller value."
        )
    changes = ", ".join(f"{each} = {spelled(values[each])}" for each in given)
    return replace(made, name=name, summary=f"{made.summary} With {changes}.")


def names(pattern: str, *axes: int | Iterable[object]) -> tuple[str, ...]:
    """Return component names for a flattened array. Each axis is its labels or its length."""
    labels = [range(1, axis + 1) if isinstance(axis, int) else axis for axis in axes]
    return tuple(pattern.format(*place) for place in product(*labels))

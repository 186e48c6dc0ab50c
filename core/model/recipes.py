"""How a space was made. A derived space's recipe can be applied to new vectors, and refitted."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial, reduce
from pathlib import Path
from typing import ClassVar, NamedTuple, Protocol

import numpy as np

from ..algorithms.compression.pruning import Merge
from ..algorithms.compression.shrinking import Shrinking
from ..algorithms.fusion.fusion import Fusion, fit_fusion, fit_member
from ..algorithms.manifold.learning import Projection, Settings
from ..algorithms.metrics.distances import HAMMING
from ..algorithms.metrics.metric import Metric
from ..arrays import FloatArray, IntArray, map_rows
from ..errors import ShapescopeError
from ..media.extractor import Extractor, Fit, Fittable
from ..media.medium import Medium
from ..media.models.chunking import find_in_passages
from ..media.models.plugins import PROBE_MARK, PROMPTS_MARK, ModelChoice
from ..media.models.weights import Weights, exact
from ..media.registry import TEXT
from ..media.text.descriptors.bm25 import TermIndex
from ..media.text.models.probe import Probe
from ..media.text.models.prompts import Prompts, former_prompts
from ..parallel import spread
from ..progress import SILENT, Progress
from ..wording import counted, listed
from .parts import PartIndex
from .table_options import TableOptions


class Parent(Protocol):
    """What a recipe needs of the space that it starts from."""

    @property
    def rows(self) -> IntArray: ...
    @property
    def vectors(self) -> FloatArray: ...
    @property
    def metric(self) -> Metric: ...
    def places(self, rows: IntArray) -> IntArray: ...


class Fitted(NamedTuple):
    recipe: "Derived"
    rows: IntArray
    vectors: FloatArray


class MetricChoice(NamedTuple):
    name: str
    scaling: str

    @classmethod
    def of(cls, metric: Metric) -> "MetricChoice":
        return cls(metric.name, metric.scaling)


class Cost(NamedTuple):
    """The seconds that an extractor took for an item and for a query, where it was built."""

    item: float
    query: float


@dataclass(frozen=True)
class Extracted:
    """By the extractor with that id and, if it is fitted, that `fit`.

    Vectors of one `version` are comparable. An `index` answers questions in their place. A
    network has its `weights`, a service its `probe`, and a text model its `prompts`, unless it was
    saved before those were recorded. Texts longer than `passage_length`, if that is set, are
    described in `parts`.
    """

    extractor: str
    version: str
    summary: str
    fit: Fit | None = field(default=None, compare=False)
    index: TermIndex | None = field(default=None, compare=False)
    weights: Weights | None = field(default=None, compare=False)
    cost: Cost | None = field(default=None, compare=False)
    passage_length: int = field(default=0, compare=False)
    parts: PartIndex | None = field(default=None, compare=False)
    prompts: Prompts | None = field(default=None, compare=False)
    probe: Probe | None = field(default=None, compare=False)
    parents: ClassVar[tuple[str, ...]] = ()
    verb: ClassVar[str] = "extract"

    def describe(self) -> str:
        return self.summary

    @classmethod
    def by(cls, extractor: Extractor) -> "Extracted":
        return cls(
            extractor.name,
            extractor.key,
            extractor.summary,
            extractor.fit,
            weights=extractor.weights,
            passage_length=extractor.passage_length,
            prompts=extractor.prompts,
            probe=extractor.probe,
        )

    def agrees_with(self, other: "Extracted") -> bool:
        """Whether their vectors are comparable. A version may or may not name the weights."""
        if self.weights and other.weights and self.weights.revision != other.weights.revision:
            return False
        if self.probe and other.probe and not self.probe.matches(other.probe):
            return False
        if (self.prompts or Prompts()).document != (other.prompts or Prompts()).document:
            return False
        return self._bare_version == other._bare_version

    @property
    def _bare_version(self) -> list[str]:
        marks = [PROBE_MARK, PROMPTS_MARK]
        if self.weights:
            marks.append(self.weights.revision[:12])
        return [each for each in self.version.split() if not each.startswith(tuple(marks))]

    def model(self, medium: Medium) -> Weights | None:
        """The network's weights, as far as they are known; None for any other extractor."""
        name = medium.model_of(self.extractor)
        return (self.weights or Weights(name)) if name else None

    def used_prompts(self, medium: Medium) -> Prompts:
        """The prompts that made the vectors. If none are recorded, this may download the model."""
        if self.prompts is not None:
            return self.prompts
        model = self.model(medium)
        return former_prompts(exact(model)) if model and medium is TEXT else Prompts()

    def fitted(self, fittable: Fittable) -> Extractor | None:
        """With the fit that is kept here, unless the code has changed since."""
        same_code = self.version.startswith(f"{fittable.name} {fittable.version} ")
        if not (self.fit and same_code):
            return None
        if fittable not in self._extractors:
            self._extractors[fittable] = fittable.fitted(self.fit)
        return self._extractors[fittable]

    @cached_property
    def _extractors(self) -> dict[Fittable, Extractor]:
        """Kept, since unpacking a vocabulary takes longer than describing a question."""
        return {}

    def find(self, medium: Medium) -> Extractor:
        """The extractor, as long as it still gives the same vectors."""
        choice = ModelChoice(
            weights=self.model(medium),
            prompts=self.used_prompts(medium),
            probe=self.probe,
            saved_key=self.version,
        )
        found = find_in_passages(medium, self.extractor, choice)
        extractor = self.fitted(found) if isinstance(found, Fittable) else found
        if extractor is None or self.version not in extractor.query_keys:
            raise ShapescopeError(
                f"The descriptor '{self.extractor}' has changed; build the study again."
            )
        return replace(extractor, passage_length=self.passage_length)


@dataclass(frozen=True)
class Imported:
    """From the vector `column` of `file`, if it has several. Without ids, it joined `by_order`.

    Further rows came from the tables that were `appended`. Once there are any, each table has the
    `ids` of the rows that it gave, unless an old study did not keep those.
    """

    file: Path
    options: TableOptions = TableOptions()
    keep_labels: bool = True
    column: str | None = None
    by_order: bool = False
    appended: tuple["Imported", ...] = ()
    ids: tuple[str, ...] | None = None
    parents: ClassVar[tuple[str, ...]] = ()
    verb: ClassVar[str] = "import"

    def describe(self) -> str:
        return f"Imported from {listed(part.file.name for part in (self, *self.appended))}."


class _Fixed(ABC):
    """A step from one parent, which is applied again as it is."""

    parent: str
    parent_metric: MetricChoice

    @property
    def parents(self) -> tuple[str, ...]:
        return (self.parent,)

    @property
    def parent_metrics(self) -> list[MetricChoice]:
        return [self.parent_metric]

    @abstractmethod
    def apply(self, vectors: FloatArray) -> FloatArray: ...

    def apply_to_query(self, vectors: FloatArray) -> FloatArray:
        return self.apply(vectors)

    def refit(self, parents: Sequence[Parent], progress: Progress = SILENT) -> Fitted:
        """Apply the step to new parents without retraining, so that vectors stay comparable."""
        assert isinstance(self, Pruned | Shrunk)
        return Fitted(self, parents[0].rows, map_rows(self.apply, parents[0].vectors, progress))


@dataclass(frozen=True, eq=False)
class Pruned(_Fixed):
    """Fewer components. `parent_metric` is the parent's at the time of the fit."""

    parent: str
    merge: Merge
    parent_metric: MetricChoice
    verb: ClassVar[str] = "prune"

    def describe(self) -> str:
        return f"Pruned from {self.parent}."

    def apply(self, vectors: FloatArray) -> FloatArray:
        return self.merge.apply(vectors)


@dataclass(frozen=True, eq=False)
class Shrunk(_Fixed):
    """Brought down to a size in bytes. `parent_metric` is the parent's at the time of the fit."""

    parent: str
    shrinking: Shrinking
    parent_metric: MetricChoice
    verb: ClassVar[str] = "shrink"

    def describe(self) -> str:
        size = self.shrinking.size
        return f"Shrunk from {self.parent} to {counted(size.bytes, 'byte')}: {size}."

    def apply(self, vectors: FloatArray) -> FloatArray:
        return self.shrinking.apply(vectors)

    def apply_to_query(self, vectors: FloatArray) -> FloatArray:
        return self.shrinking.apply_to_query(vectors)


@dataclass(frozen=True, eq=False)
class Learned:
    """`used` is `settings` with every default filled in. `corpus` is another study's folder."""

    parent: str
    projection: Projection
    settings: Settings
    used: Settings
    corpus: Path | None = None
    verb: ClassVar[str] = "learn"

    @property
    def parents(self) -> tuple[str, ...]:
        return (self.parent,)

    @property
    def parent_metrics(self) -> list[MetricChoice]:
        return [MetricChoice.of(self.projection.linear.metric)]

    def describe(self) -> str:
        corpus = f", with {self.corpus.name} as the corpus" if self.corpus else ""
        return f"Learned from {self.parent}{corpus}."

    def apply(self, vectors: FloatArray) -> FloatArray:
        return self.projection.apply(vectors)

    apply_to_query = apply

    def refit(self, parents: Sequence[Parent], progress: Progress = SILENT) -> Fitted:
        """Project new parents without retraining, so that vectors stay comparable."""
        return Fitted(self, parents[0].rows, self.projection.project(parents[0].vectors, progress))


@dataclass(frozen=True)
class FusionRequest:
    """What the user asked for: these `weights`, or the best of the `candidates`, or the best of
    whatever extracted and imported spaces the study has. The best are chosen by any judgements
    too, if `judged`.

    Outside queries may have weights that were `tuned` to answers. Those under their kind were
    fitted to all the answers, and those under a query's key to all but its own.
    """

    candidates: tuple[str, ...] = ()
    weights: Mapping[str, float] = field(default_factory=dict)
    rerank: bool = True
    judged: bool = True
    tuned: Mapping[str, Mapping[str, float]] = field(default_factory=dict)

    @property
    def automatic(self) -> bool:
        return not (self.candidates or self.weights)


@dataclass(frozen=True, eq=False)
class Fused:
    """A weighted fusion. `judgements` counts those that its weights were fitted to."""

    parents: tuple[str, ...]
    fusion: Fusion
    request: FusionRequest
    judgements: int = 0
    verb: ClassVar[str] = "fuse"

    @classmethod
    def fit(
        cls,
        members: Mapping[str, Parent],
        weights: FloatArray,
        request: FusionRequest,
        judgements: int = 0,
        progress: Progress = SILENT,
    ) -> Fitted:
        """The fusion of every item that any of the `members` has."""
        parents = list(members.values())
        rows = reduce(np.union1d, (parent.rows for parent in parents))
        steps = spread(lambda p: fit_member(p.vectors, p.metric), parents, progress.part(0, 0.1))
        sources = [partial(_vectors_or_nan, parent, rows) for parent in parents]
        fusion, vectors = fit_fusion(sources, len(rows), steps, weights, progress.part(0.1, 1))
        recipe = cls(tuple(members), replace(fusion, rerank=request.rerank), request, judgements)
        return Fitted(recipe, rows, vectors)

    @property
    def weights(self) -> dict[str, float]:
        return dict(zip(self.parents, self.fusion.weights.tolist()))

    @property
    def parent_metrics(self) -> list[MetricChoice]:
        return [MetricChoice.of(member.metric) for member in self.fusion.members]

    def describe(self) -> str:
        shares = ", ".join(f"{name} {share:.0%}" for name, share in self.weights.items())
        fitted = f"; fitted to {counted(self.judgements, 'judgement')}" if self.judgements else ""
        return f"{shares}{fitted}."

    def apply(self, *vectors: FloatArray | None) -> FloatArray:
        return self.fusion.apply(*vectors)

    def refit(self, parents: Sequence[Parent], progress: Progress = SILENT) -> Fitted:
        """The weights stay, but the graph belongs to the items, and is made anew."""
        members = dict(zip(self.parents, parents))
        return self.fit(members, self.fusion.weights, self.request, self.judgements, progress)


def _vectors_or_nan(parent: Parent, rows: IntArray, which: IntArray) -> FloatArray:
    places = parent.places(rows[which])
    vectors = parent.vectors[places]
    if parent.metric.name == HAMMING:
        vectors = parent.metric.apply(vectors)
    vectors = vectors if vectors.dtype.kind == "f" else vectors.astype(np.float32)
    vectors[places < 0] = np.nan
    return vectors


Reduced = Pruned | Shrunk | Learned
Derived = Reduced | Fused
Recipe = Extracted | Imported | Derived

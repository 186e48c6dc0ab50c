"""The transform that learns a distance without labels (Endoh, Yanagimachi and Ohbuchi)."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from ...algorithms.distances.metric import Metric
from ...algorithms.manifold.learning import LearningRun, Projection, Settings, learn
from ...arrays import FloatArray
from ...media.extractor import names
from ...model.space import Space
from ...model.transform import UNFITTED, Call, Step
from ...progress import Progress
from ..reduction import Fit, Reduction

REDUCTION_TITLES = {"erc": "ERC tree", "kmeans": "k-means", "qrs": "Quasi-random"}
_EMBEDDING_TITLES = {"lle": "locally linear embedding", "diffusion": "a diffusion map"}
_ROOM = 0.9  # a size beyond this share of the rows would leave a reduction nothing to do


@dataclass(frozen=True, eq=False)
class Learned:
    """`used` is the settings with every default filled in. `corpus` is another study's folder."""

    projection: Projection
    used: Settings
    corpus: Path | None = None


def fit_of(run: LearningRun, corpus: Path | None = None) -> Fit:
    components = names(f"{run.settings.embedding} {{}}", run.vectors.shape[1])
    return Fit(Learned(run.projection, run.settings, corpus), components, Metric("cosine"))


@dataclass(frozen=True, eq=False, kw_only=True)
class Learn(Reduction):
    kind = "learn"
    settings: Settings = Settings()
    state: Learned = UNFITTED

    def fit(self, training: Space, progress: Progress) -> Fit:
        vectors = training.vectors
        return fit_of(learn(vectors, vectors, training.metric, self.settings, progress))

    def transform(self, *vectors: FloatArray) -> FloatArray:
        return self.state.projection.apply(*vectors)

    @property
    def is_cross_validated(self) -> bool:
        return self.state.corpus is None

    def for_subset(self, whole: Space, training: Space) -> Self:
        """Sizes that so few rows cannot hold shrink with them, so that the reduction remains."""
        settings, rows = self.settings, len(training.rows)
        share, most = rows / len(whole.rows), rows
        if settings.min_size:
            settings = replace(settings, min_size=max(2, round(share * settings.min_size)))
            if network := self.state.projection.network:
                most = int(share * len(network.centres))
        elif settings.samples and _ROOM * rows <= settings.samples:
            samples = max(4, round(share * settings.samples))
            settings = replace(settings, samples=samples)
            most = min(samples, rows)

        def within(size: int | None) -> int | None:
            return size and min(size, max(1, int(_ROOM * most)))

        neighbours, dimensions = within(settings.neighbours), within(settings.dimensions)
        return replace(
            self, settings=replace(settings, neighbours=neighbours, dimensions=dimensions)
        )

    @property
    def steps(self) -> tuple[Step, ...]:
        return (self.state.projection,)

    def call(self) -> Call:
        corpus = self.state.corpus and str(self.state.corpus)
        return Call("learn", self.parents, {"corpus": corpus, "settings": self.settings})

    def describe(self) -> str:
        corpus = f", with {self.state.corpus.name} as the corpus" if self.state.corpus else ""
        return f"Learned from {self.parents[0]}{corpus}."

    def details(self, parents: list[Space]) -> str:
        used = self.state.used
        if used.embedding == "pca":
            return f"Its {used.dimensions} leading principal axes, partly whitened."
        if used.min_size:
            samples = f"leaves of under {used.min_size} items"
        else:
            samples = f"{used.samples:,} samples"
        if used.reduce in REDUCTION_TITLES:
            samples += f" ({REDUCTION_TITLES[used.reduce]}, seed {used.seed})"
        return (
            f"{used.dimensions} dimensions by {_EMBEDDING_TITLES[used.embedding]} of {samples} "
            f"with {used.neighbours} neighbours, and an RBF network of bandwidth "
            f"{used.bandwidth:g}."
        )

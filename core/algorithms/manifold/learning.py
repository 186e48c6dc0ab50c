"""The learning phase of Endoh, Yanagimachi and Ohbuchi, from a corpus to a stored projection."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

import numpy as np

from ...arrays import FloatArray, map_rows
from ...errors import ShapescopeError
from ...progress import SILENT, Progress
from ..distances.metric import Metric
from .embedding import diffusion_map, lle
from .linear import Linear, directions, fit_linear
from .rbf import RbfNetwork, fit_rbf
from .reduction import REDUCTIONS, reduce_samples

EMBEDDINGS = ("lle", "diffusion", "pca")
STAGES = ("Linear step", "Sample reduction", "Embedding", "RBF network", "Projection")
DEFAULT_SAMPLES = 2000
MAX_SAMPLES = 12_000
_LINEAR_DIMENSIONS = 128
_WHITENING = 0.4  # more gives minor axes more weight, and their noise with it
_TREE_AXES = 16  # a cut along a minor principal axis separates rows by their noise
# Smaller values follow the corpus more closely, which helps only if it is the database itself.
_OWN_SOFTNESS, _FOREIGN_SOFTNESS = {"lle": 0.07, "diffusion": 0.15}, 0.7
_OWN_RIDGE, _FOREIGN_RIDGE = 0.005, 0.15


@dataclass(frozen=True)
class Settings:
    """How `learn` works. A setting that is None is chosen from the data.

    - `reduce` is the sample reduction: "erc", "kmeans", "qrs" or "none". `seed` seeds it.
    - `samples` is the number of samples, L. In its place, `min_size` makes the ERC tree split every
      node of at least that size, S_min.
    - `embedding` is "lle", "diffusion" or "pca". It uses `neighbours` neighbours of each sample,
      and gives `dimensions` dimensions.
    - `bandwidth` is the width of the RBF network's units, in median distances.
    """

    reduce: str = "erc"
    samples: int | None = None
    min_size: int | None = None
    embedding: str = "lle"
    neighbours: int | None = None
    dimensions: int | None = None
    bandwidth: float = 2.0
    seed: int = 0

    def __post_init__(self) -> None:
        for value, choices in ((self.reduce, REDUCTIONS), (self.embedding, EMBEDDINGS)):
            if value not in choices:
                raise ShapescopeError(f"There is no method '{value}'; choose {', '.join(choices)}.")
        numbers = (self.samples, self.min_size, self.neighbours, self.dimensions, self.bandwidth)
        if any(n is not None and not 0 < n < np.inf for n in numbers) or self.seed < 0:
            raise ShapescopeError("Samples, neighbours, dimensions and bandwidth must be above 0.")
        if self.min_size and (self.reduce != "erc" or self.samples):
            raise ShapescopeError(
                "S_min belongs to the ERC tree; give either it or a number of samples."
            )


@dataclass(frozen=True, eq=False)
class Projection:
    """Maps a parent space's vectors to learned ones. Plain PCA needs no network."""

    linear: Linear
    network: RbfNetwork | None

    def apply(self, vectors: FloatArray) -> FloatArray:
        if self.network is None:
            return self.linear.apply(vectors)
        return self.network.apply(self.linear.directions(vectors))

    def project(self, vectors: FloatArray, progress: Progress = SILENT) -> FloatArray:
        units = 0 if self.network is None else len(self.network.centres)
        return map_rows(self.apply, vectors, progress, working_width=units)


@dataclass(frozen=True, eq=False)
class LearningRun:
    """The result of `learn`. `settings` has every default filled in; `samples` is their number."""

    projection: Projection
    vectors: FloatArray
    settings: Settings
    pieces: int
    samples: int
    seconds: dict[str, float] = field(default_factory=dict)


def learn(
    corpus: FloatArray,
    database: FloatArray,
    metric: Metric,
    settings: Settings,
    progress: Progress = SILENT,
    *,
    linear_dimensions: int | None = _LINEAR_DIMENSIONS,
) -> LearningRun:
    """Learn from `corpus`, and project `database`. Compare the result by cosine distance."""
    seconds: dict[str, float] = {}

    @contextmanager
    def stage(number: int) -> Iterator[Progress]:
        start = time.perf_counter()
        yield progress.part(number / len(STAGES), (number + 1) / len(STAGES), STAGES[number])
        seconds[STAGES[number]] = time.perf_counter() - start

    if settings.embedding == "pca":
        linear_dimensions = settings.dimensions or linear_dimensions
    with stage(0) as part:
        linear = fit_linear(
            corpus,
            metric,
            dimensions=linear_dimensions,
            whitening=_WHITENING,
            progress=part.part(0, 0.7),
        )
        points = map_rows(linear.directions, corpus, part.part(0.7, 1))
    is_own_corpus = corpus is database or np.array_equal(corpus, database)
    samples, network, pieces = points[:0], None, 1
    if settings.embedding == "pca":
        settings = replace(
            settings, reduce="none", samples=None, min_size=None, dimensions=points.shape[1]
        )
    else:
        with stage(1) as part:
            tree_axes = _TREE_AXES if linear_dimensions else None
            samples = _choose_samples(points, settings, tree_axes, part)
        with stage(2) as part:
            settings = _with_defaults(settings, len(samples))
            assert settings.neighbours and settings.dimensions
            embed = lle if settings.embedding == "lle" else diffusion_map
            embedding = embed(samples, settings.neighbours, settings.dimensions, progress=part)
            softness = _OWN_SOFTNESS[settings.embedding] if is_own_corpus else _FOREIGN_SOFTNESS
            # Unweighted, the roughest direction would count as much as the smoothest.
            targets = embedding.vectors / (embedding.costs + softness)
            pieces = embedding.pieces
        with stage(3) as part:
            ridge = _OWN_RIDGE if is_own_corpus else _FOREIGN_RIDGE
            network = fit_rbf(
                samples, targets, bandwidth=settings.bandwidth, ridge=ridge, progress=part
            )
    projection = Projection(linear, network)
    with stage(4) as part:
        vectors = projection.project(database, part)
    return LearningRun(projection, vectors, settings, pieces, len(samples), seconds)


def _choose_samples(
    points: FloatArray, settings: Settings, tree_axes: int | None, progress: Progress
) -> FloatArray:
    count = settings.samples or DEFAULT_SAMPLES
    if settings.reduce != "none" and min(count, len(points)) > MAX_SAMPLES:
        raise ShapescopeError(f"The limit is {MAX_SAMPLES:,} samples; ask for fewer.")
    samples = reduce_samples(
        points,
        settings.reduce,
        count=count,
        min_size=settings.min_size,
        tree_axes=tree_axes,
        seed=settings.seed,
        progress=progress,
    )
    if len(samples) > MAX_SAMPLES:
        raise ShapescopeError(
            f"{len(samples):,} samples are over the limit of {MAX_SAMPLES:,}; reduce them further."
        )
    samples = directions(samples)  # a cluster's centre lies inside the sphere
    # Copies would be each other's only neighbours. Rounding also catches those that differ by
    # the last bits of a matrix product.
    rounded = np.round(samples / (np.abs(samples).max() + 1e-30), 4)
    samples = samples[np.sort(np.unique(rounded, axis=0, return_index=True)[1])]
    if len(samples) < 4:
        raise ShapescopeError(
            f"Learning needs 4 distinct samples, and there are {len(samples)}; use more."
        )
    return samples


def _with_defaults(settings: Settings, samples: int) -> Settings:
    usual = 20 if settings.embedding == "lle" else 16
    return replace(
        settings,
        samples=None if settings.min_size else samples,
        neighbours=settings.neighbours or min(usual, max(2, samples // 5)),
        dimensions=settings.dimensions or min(256, max(2, 2 * samples // 3)),
    )

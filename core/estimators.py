"""scikit-learn estimators, over the same functions that the window and the commands use.

Each `transform` gives the vectors that a study would hold. `distances` measures between such
vectors as that study would.
"""

from dataclasses import KW_ONLY, dataclass, replace
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from .algorithms.distances.codebook import weighted_bits
from .algorithms.distances.metric import fit_metric
from .algorithms.distances.pairwise import HAMMING, distances
from .algorithms.manifold.learning import Settings
from .algorithms.manifold.reduction import reduce_samples
from .algorithms.som.grid import Grid
from .algorithms.som.training import Training, place
from .algorithms.som.umatrix import edge_distances
from .algorithms.som.uniformity import uniformity
from .arrays import FloatArray, IntArray
from .deploy.recipe_files import Chain, chain_of, read_recipe, write_chain
from .errors import ShapescopeError
from .model.collection import Collection
from .model.recipes import Imported
from .model.space import Space
from .model.study import Study
from .transforms.learn import learning
from .transforms.prune import pruning
from .transforms.shrink import shrinking

__all__ = [
    "ERCTreeReduction",
    "KMeansReduction",
    "ManifoldLearner",
    "Pruner",
    "QuasiRandomReduction",
    "SelfOrganizingMap",
]

_FLOATS = [np.float64, np.float32]


def _seed(state: Any) -> int:
    if isinstance(state, int | np.integer):
        return int(state)
    return int(check_random_state(state).randint(2**31 - 1))


class _Estimator(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    def _training_input(self, X: ArrayLike, fewest: int = 1) -> FloatArray:
        return validate_data(
            self, X, dtype=_FLOATS, order="C", ensure_min_samples=fewest, copy=True
        )

    def _input(self, X: ArrayLike) -> FloatArray:
        check_is_fitted(self)
        return validate_data(self, X, dtype=_FLOATS, order="C", reset=False)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags


class _Prototypes(_Estimator):
    """An estimator that summarises the data by prototypes, kept in `cluster_centers_`."""

    cluster_centers_: FloatArray

    @property
    def _n_features_out(self) -> int:
        return len(self.cluster_centers_)

    def transform(self, X: ArrayLike) -> FloatArray:
        """Return the Euclidean distance from each row of `X` to every prototype."""
        return distances(self._input(X), self.cluster_centers_, "l2")

    def predict(self, X: ArrayLike) -> IntArray:
        """Return the index of the nearest prototype for each row of `X`."""
        return self.transform(X).argmin(axis=1)

    def score(self, X: ArrayLike, y: None = None) -> float:
        """Return minus the quantisation error on `X`, so higher is better. `y` is ignored."""
        return -float(self.transform(X).min(axis=1).mean())


@dataclass(eq=False, repr=False)
class SelfOrganizingMap(_Prototypes):
    """Kohonen's self-organizing map.

    It has `columns` by `rows` cells, square or `hexagonal`, numbered row by row. `trainer` is
    "batch" or "sequential", and `random_state` seeds it. The input is not scaled. Fitting sets
    `cluster_centers_`, `labels_`, `quantisation_error_`, `topographic_error_` and `uniformity_`.
    """

    columns: int = 12
    rows: int = 9
    _: KW_ONLY
    hexagonal: bool = False
    trainer: str = "batch"
    random_state: Any = 0

    def fit(self, X: ArrayLike, y: None = None) -> Self:
        """Train the map on the rows of `X`, and return the estimator. `y` is ignored."""
        points = self._training_input(X).astype(np.float32)
        grid = Grid(self.columns, self.rows, self.hexagonal)
        prototypes = Training(points).prototypes(grid, _seed(self.random_state), self.trainer)
        som = place(points, grid, prototypes)
        self.cluster_centers_, self.labels_ = prototypes, som.cells
        self.quantisation_error_ = som.quantisation_error
        self.topographic_error_ = som.topographic_error
        self.uniformity_ = uniformity(edge_distances(grid, prototypes))
        return self


@dataclass(eq=False, repr=False)
class _Reduction(_Prototypes):
    _method: ClassVar[str]
    samples: int = 100
    _: KW_ONLY
    random_state: Any = 0

    def fit(self, X: ArrayLike, y: None = None) -> Self:
        """Reduce the rows of `X` to `cluster_centers_`, and return self. `y` is ignored."""
        points, seed = self._training_input(X).astype(np.float32), _seed(self.random_state)
        Settings(samples=self.samples, seed=seed)  # raises if either is invalid
        self.cluster_centers_ = reduce_samples(points, self._method, count=self.samples, seed=seed)
        return self


class ERCTreeReduction(_Reduction):
    """Sample reduction by an extremely randomised clustering tree.

    It keeps the centres of at most `samples` leaves, and `random_state` seeds the splits.
    """

    _method = "erc"


class KMeansReduction(_Reduction):
    """Sample reduction by k-means. It keeps at most `samples` centres; `random_state` seeds it."""

    _method = "kmeans"


class QuasiRandomReduction(_Reduction):
    """Sample reduction by Niederreiter's quasi-random sequence.

    It keeps at most `samples` of the rows, and `random_state` seeds the choice.
    """

    _method = "qrs"


class _Recipe(_Estimator):
    """An estimator that derives a space as a study would, and keeps its recipe in `chain_`."""

    metric: str | None
    scaling: str | None
    chain_: Chain

    @property
    def _fewest(self) -> int:
        return 1

    def _derive(self, study: Study) -> Study:
        """Return the study with a space "new", derived from its space "X"."""
        raise NotImplementedError

    def fit(self, X: ArrayLike, y: None = None) -> Self:
        """Fit the recipe to the rows of `X`, and return the estimator. `y` is ignored."""
        vectors = self._training_input(X, self._fewest)
        columns = tuple(map(str, getattr(self, "feature_names_in_", range(vectors.shape[1]))))
        metric, rows = fit_metric(vectors, self.metric, self.scaling), np.arange(len(vectors))
        space = Space("X", rows, vectors, columns, metric, Imported(Path("X")))
        study = self._derive(Study(Collection(list(map(str, rows))), (space,)))
        self.chain_ = chain_of(study, study.space("new"))
        return self

    @classmethod
    def from_recipe(cls, path: str | Path) -> Self:
        """Return an estimator that applies the recipe file at `path`, until it is fitted again.

        It takes vectors and gives those that a study holds, even if the recipe is for an index.
        """
        made = cls()
        made.chain_ = replace(read_recipe(Path(path)), index=None)
        made.n_features_in_ = len(made.chain_.stages[0].inputs)
        return made

    def to_recipe(self, path: str | Path) -> None:
        """Write the fitted recipe to the JSON file `path`."""
        check_is_fitted(self)
        write_chain(self.chain_, Path(path))

    @property
    def _n_features_out(self) -> int:
        return len(self.chain_.outputs)

    def transform(self, X: ArrayLike) -> FloatArray:
        """Return the rows of `X` as vectors of the new space."""
        return self._through(X, as_queries=False)

    def transform_queries(self, X: ArrayLike) -> FloatArray:
        """Return the rows of `X` as queries for `distances`: in floats, where items are codes."""
        return self._through(X, as_queries=True)

    def _through(self, X: ArrayLike, *, as_queries: bool) -> FloatArray:
        check_is_fitted(self)
        if hasattr(X, "columns") and not hasattr(self, "feature_names_in_"):
            X = np.asarray(X)[:, self.chain_.entered_by(list(map(str, X.columns)), "X")[1]]
        return np.array(self.chain_.apply(self._input(X), as_queries=as_queries))

    def distances(
        self, A: ArrayLike, B: ArrayLike | None = None, *, questions: bool = False
    ) -> FloatArray:
        """Return the new space's distances from transformed rows `A` to `B`, by default to `A`.

        `A` may come from `transform_queries`. If they are `questions`, cosine is not centred.
        """
        check_is_fitted(self)
        if (metric := self.chain_.metric) is None:
            raise ShapescopeError("This recipe is of format 1 and has no metric; export it again.")
        first, second = np.asarray(A), np.asarray(A if B is None else B)
        if metric.name == HAMMING:
            first = first.astype(np.uint8) if first.shape[1] == second.shape[1] else first
            return weighted_bits(metric.apply(first), second.astype(np.uint8))
        metric = metric.uncentred.exact if questions else metric.exact
        if metric.codebook and metric.name != "l1":
            return metric.codebook.distances(
                metric.apply(first), second.astype(np.uint8), metric.name
            )
        return distances(metric.apply(first), metric.apply(second), metric.name)


@dataclass(eq=False, repr=False)
class Pruner(_Recipe):
    """Shortens vectors by dropping flat components and summing correlated ones.

    `keep` is the share of components that remains. Given `bytes`, it instead compresses each row
    to that size by `method` and at `precision`, so rows may be int8 or packed bits. `metric` and
    `scaling` say how the input is compared. Any of these four that is None is chosen from the data.
    The method keeps both classes and exact neighbours, unless `classes_only`.
    """

    keep: float = 0.25
    _: KW_ONLY
    bytes: int | None = None
    method: str | None = None
    precision: str | None = None
    classes_only: bool = False
    metric: str | None = None
    scaling: str | None = None

    @property
    def _fewest(self) -> int:
        return 1 if self.bytes is None else 2

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        if self.bytes is not None:  # the codes have a type of their own
            tags.transformer_tags.preserves_dtype = []
        return tags

    def _derive(self, study: Study) -> Study:
        if self.bytes is None:
            return pruning.prune(study, "X", name="new", keep=self.keep)
        return shrinking.shrink(
            study,
            "X",
            name="new",
            budget=self.bytes,
            method=self.method,
            precision=self.precision,
            classes_only=self.classes_only,
        ).study


@dataclass(eq=False, repr=False)
class ManifoldLearner(_Recipe):
    """Learns an embedding for retrieval by cosine distance, without labels (Endoh et al.).

    The method `reduce` picks `samples` training points, seeded by `random_state`. The `embedding`,
    "lle" or "diffusion", maps them to `dimensions` dimensions using `neighbours` neighbours each.
    An RBF network of that `bandwidth` extends it to new rows. `metric` and `scaling` say how the
    input is compared. A parameter that is None is chosen from the data.
    """

    _fewest = 4
    dimensions: int | None = None
    _: KW_ONLY
    reduce: str = "erc"
    samples: int | None = None
    embedding: str = "lle"
    neighbours: int | None = None
    bandwidth: float = 2.0
    metric: str | None = None
    scaling: str | None = None
    random_state: Any = 0

    def _derive(self, study: Study) -> Study:
        settings = Settings(
            reduce=self.reduce,
            samples=self.samples,
            embedding=self.embedding,
            neighbours=self.neighbours,
            dimensions=self.dimensions,
            bandwidth=self.bandwidth,
            seed=_seed(self.random_state),
        )
        return learning.learn(study, "X", name="new", settings=settings).study

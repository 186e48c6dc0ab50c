"""A space's vectors as a flat index takes them, so that the index ranks as the study does."""

from dataclasses import dataclass

import numpy as np

from ..algorithms.distances.metric import Metric
from ..algorithms.distances.pairwise import HAMMING
from ..arrays import FloatArray, unit_rows
from ..errors import ShapescopeError
from ..evaluation.relevance import NO_QUERIES, choose_queries
from ..model.space import Space
from ..model.study import Study
from ..search.questions import are_questions

ITEMS = "items"
QUESTIONS = "questions"
USES = (ITEMS, QUESTIONS)

_INNER_PRODUCT = "inner product"
_MEASURES = {"cosine": _INNER_PRODUCT, "l2": "L2", "l1": "L1", HAMMING: "Hamming"}
_FAISS = {
    _INNER_PRODUCT: "IndexFlatIP({})",
    "L2": "IndexFlatL2({})",
    "L1": "IndexFlat({}, faiss.METRIC_L1)",
    "Hamming": "IndexBinaryFlat({})",
}


@dataclass(frozen=True, eq=False)
class IndexForm:
    """How a space with that `metric` and so many `dimensions` is indexed for one of the `USES`.

    Codes are unpacked to floats, except for bits among items. A question weighs each bit by how
    sure it is of it, which is an inner product with the bits as +1 and -1.
    """

    metric: Metric
    dimensions: int
    use: str

    @property
    def is_binary(self) -> bool:
        return self.metric.name == HAMMING and self.use == ITEMS

    @property
    def measure(self) -> str:
        if self.metric.name == HAMMING and not self.is_binary:
            return _INNER_PRODUCT
        return _MEASURES[self.metric.name]

    @property
    def faiss(self) -> str:
        """The Python expression that makes the index."""
        return f"faiss.{_FAISS[self.measure].format(self.dimensions)}"

    @property
    def searched(self) -> Metric:
        return self.metric.uncentred.exact if self.use == QUESTIONS else self.metric.exact

    def rows(self, stored: np.ndarray) -> np.ndarray:
        """Return the rows to index, from vectors or codes as the space stores them."""
        metric = self.searched
        if self.is_binary:
            return stored
        if metric.name == HAMMING:
            return 2 * metric.apply(stored) - 1
        if metric.codebook and metric.name == "cosine":
            points = metric.codebook.decode(stored) - metric.codebook.mean
            return (points if metric.codebook.is_unit else unit_rows(points)).astype(np.float32)
        return metric.apply(stored).astype(np.float32, copy=False)

    def queries(self, vectors: FloatArray) -> np.ndarray:
        """Return the rows to search with, from outside queries that have not been rounded."""
        metric = self.searched
        if self.is_binary:
            return np.packbits(vectors > 0.5, axis=1)
        if metric.name == HAMMING:
            return (vectors - 0.5).astype(np.float32)
        points = metric.apply(vectors)
        if metric.codebook and metric.name == "cosine":
            points = points - metric.codebook.mean
        return points.astype(np.float32, copy=False)


def index_form(
    study: Study, space: Space, use: str | None = None, queries: str | None = None
) -> IndexForm:
    """Return how `space` is indexed for that `use`.

    By default texts are indexed for questions, and so are imported vectors whose query set holds
    questions. If `queries` is "none", all are indexed for finding like items.
    """
    if use not in (None, *USES):
        raise ShapescopeError(f"An index cannot be for '{use}'; choose {' or '.join(USES)}.")
    check_single(space)
    use = use or _usual_use(study, space, queries)
    if use == QUESTIONS:
        _check_questions(study, space)
    return IndexForm(space.metric, space.dimensions, use)


def check_single(space: Space) -> None:
    if space.fusion:
        raise ShapescopeError(
            f"'{space.name}' combines the rankings of several spaces, so no index of vectors ranks "
            "as it does, and it has no recipe; "
            "join its members into one vector that does."
        )


def _usual_use(study: Study, space: Space, queries: str | None) -> str:
    if queries == NO_QUERIES:
        return ITEMS
    if study.describes_files(space):
        return QUESTIONS if study.collection.takes_texts else ITEMS
    asked = choose_queries(study, queries)
    if asked and study.origins(space)[0].has_unit_rows and are_questions(study, space, asked):
        return QUESTIONS
    return ITEMS


def _check_questions(study: Study, space: Space) -> None:
    origin = study.origins(space)[0]
    if space.index:
        cause = "answers questions by their words, and no index of vectors can do that"
    elif origin.extracted and not study.collection.takes_texts:
        cause = "does not describe texts, so it takes no questions"
    elif not origin.extracted and not origin.has_unit_rows:
        cause = "has no vectors of length 1, so it treats questions as it does items"
    else:
        return
    raise ShapescopeError(
        f"'{space.name}' {cause}; export another space, or this one for finding like items.",
        option="for_items",
    )

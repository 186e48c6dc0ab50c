"""Scoring another program's distance matrix against labels."""

from pathlib import Path

import numpy as np

from ..algorithms.distances.pairwise import ranking
from ..arrays import IntArray
from ..errors import ShapescopeError
from ..progress import SILENT, Progress
from ..tables.labels.files import read_labels
from .class_measures import Evaluation, evaluate
from .relevance import by_classes


def score_matrix(matrix: Path, labels: Path, progress: Progress = SILENT) -> Evaluation:
    """Score a PSB `.matrix`. Models at infinite distance, even from themselves, are left out."""
    found = read_labels(labels)
    size, length = len(found.ids), matrix.stat().st_size
    if length != 4 * size * size or not size:
        raise ShapescopeError(
            f"{matrix} has {length:,} bytes, but the {size} models of {labels.name} need "
            f"{4 * size * size:,}; give the classification that it was written for."
        )
    values = np.memmap(matrix, "<f4", "r", shape=(size, size))
    present = ~(np.isinf(values.diagonal()) & np.isinf(values[:, 0]) & np.isinf(values[:, -1]))
    kept = np.flatnonzero(present)

    def rank(queries: IntArray, k: int) -> IntArray:
        rows = np.asarray(values[kept[queries]][:, kept])
        if np.isnan(rows).any():
            raise ShapescopeError(f"{matrix} holds NaN; write little-endian float32 distances.")
        order = ranking(rows)
        return order[order != queries[:, None]].reshape(len(queries), -1)[:, :k]

    relevance = by_classes(found.columns[0].take(kept).categories[1], np.arange(len(kept)))
    return evaluate(rank, relevance, len(kept), limit=size, progress=progress)

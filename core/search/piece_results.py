"""The matches of pieces as ranked results, which can be listed and scored like a space's."""

from contextlib import suppress
from typing import NamedTuple

import numpy as np

from ..errors import ShapescopeError
from ..model.collection import Collection
from ..model.queries import QuerySet
from ..model.study import Study
from ..progress import Progress
from .engine import NO_RESULT, Results
from .piece_index import piece_index
from .pieces import PieceMatches, piece_matches

PIECE_INDEX = "piece index"  # it stands where a space's name would


class PieceResult(NamedTuple):
    """The mesh `id` holds a piece in so many `occurrences`, and `scale` times as large.

    The match is `exact` or only similar, and `fit` is the share of the piece that lies on the mesh.
    """

    id: str
    exact: bool
    fit: float
    occurrences: int
    scale: float


def piece_list(collection: Collection, found: PieceMatches) -> list[PieceResult]:
    return [
        PieceResult(
            id=collection.ids[match.row],
            exact=bool(match.is_exact),
            fit=match.fit,
            occurrences=len(match.places),
            scale=match.scale,
        )
        for match in found.matches
    ]


def piece_results(found: PieceMatches) -> Results:
    """A distance is the mean gap as a share of the piece's radius, and 0 for an exact match."""
    distances = [0 if match.is_exact else match.places[0].error for match in found.matches]
    rows = np.array([match.row for match in found.matches], np.int64)
    return Results(rows, np.array(distances, np.float32))


def search_pieces(study: Study, asked: QuerySet, k: int, progress: Progress) -> Results:
    """The first `k` matches of each piece. One that is featureless or unreadable has none."""
    rows = np.full((len(asked), k), NO_RESULT)
    distances = np.full((len(asked), k), np.inf, np.float32)
    piece_index(study, progress.part(0, 0.5))
    searching = progress.part(0.5, 1, "Searching by the pieces")
    for place, query in enumerate(searching.over(asked.queries.values())):
        with suppress(ShapescopeError):
            found = piece_results(piece_matches(study, query, progress.quiet()))
            count = min(k, len(found.rows))
            rows[place, :count], distances[place, :count] = found.rows[:k], found.distances[:k]
    return Results(rows, distances)

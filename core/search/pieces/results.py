"""The matches of pieces as ranked results, which can be listed and scored like a space's."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...errors import ItemError, ShapescopeError
from ...media.mesh.pieces.fitting import places_of
from ...media.mesh.pieces.matches import PieceMatch, PieceMatches
from ...model.collection import Collection
from ...model.queries.query_set import QuerySet
from ...model.study import Study
from ...progress import Progress
from ...wording import listed
from ..engine import NO_RESULT, Results
from .index import piece_index
from .matching import piece_matches, surface_of


class PieceResult(NamedTuple):
    """A mesh that holds a piece of surface.

    `id` names the mesh, and `occurrences` is the number of places where the piece lies on it. The
    piece is `scale` times as large there. The match is `exact` or only similar, and `fit` is the
    share of the piece that lies on the mesh.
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


def with_origin(collection: Collection, found: PieceMatches, origin: str) -> PieceMatches:
    """Try a piece where it was brushed too, since the index can miss a small one."""
    rows = collection.kept(collection.rows(origin))
    if not len(rows) or any(each.row == rows[0] and each.is_exact for each in found.matches):
        return found
    row, piece = int(rows[0]), found.piece
    try:
        surface = surface_of(collection, row)
    except ItemError:  # its file has changed
        return found
    unit = surface.mesh.millimetres or 1  # a brushed piece is in millimetres
    pose = np.column_stack([np.eye(3) * piece.radius, piece.centre - surface.centre * unit])
    places = places_of(surface, piece, [pose / (surface.radius * unit)], scaling=False, tries=1)
    if not (places and places[0].is_exact):
        return found
    others = (each for each in found.matches if each.row != row)
    return replace(found, matches=[PieceMatch(row, places, 1.0), *others])


def piece_results(found: PieceMatches) -> Results:
    """A distance is the mean gap as a share of the piece's radius, and 0 for an exact match."""
    distances = [0 if match.is_exact else match.places[0].error for match in found.matches]
    rows = np.array([match.row for match in found.matches], np.int64)
    return Results(rows, np.array(distances, np.float32))


def search_pieces(
    study: Study, asked: QuerySet, k: int, notes: list[str], progress: Progress
) -> Results:
    """The first `k` matches of each piece. A featureless one has none, and is named in `notes`."""
    rows = np.full((len(asked), k), NO_RESULT)
    distances = np.full((len(asked), k), np.inf, np.float32)
    piece_index(study, progress.part(0, 0.5))
    searching = progress.part(0.5, 1, "Searching by the pieces")
    featureless = []
    for place, (name, query) in enumerate(searching.over(asked.queries.items())):
        try:
            matches = piece_matches(study, query.content(study.collection), False, progress.quiet())
        except ItemError as error:
            raise ItemError(
                f"The piece index cannot be scored, as the piece {name} cannot be read; add the "
                f"set '{asked.name}' again from where its files are now."
            ) from error
        except ShapescopeError:
            featureless.append(name)
            continue
        notes += [note for note in matches.notes if note not in notes]
        found = piece_results(matches)
        count = min(k, len(found.rows))
        rows[place, :count], distances[place, :count] = found.rows[:k], found.distances[:k]
    if featureless:
        notes.append(f"Counted as missed, as they are featureless: {listed(featureless)}.")
    return Results(rows, distances)

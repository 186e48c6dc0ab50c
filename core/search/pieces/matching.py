"""Which meshes hold a piece of surface. Patches propose places, and alignment confirms them."""

import math
from collections import Counter
from collections.abc import Callable
from functools import partial

import numpy as np

from ...arrays import FloatArray
from ...errors import ShapescopeError
from ...media.mesh.mesh import Mesh
from ...media.mesh.pieces.fitting import Piece, places_of
from ...media.mesh.pieces.matches import PieceMatch, PieceMatches
from ...media.mesh.pieces.patches import Patches, patches_of, power_below, true_area
from ...media.mesh.pieces.poses import PieceGrid, propose
from ...media.mesh.registration.icp import scale_of
from ...media.mesh.registration.surface import Surface
from ...media.registry import MESH
from ...memo import Memo, rows_key
from ...model.collection import Collection
from ...model.study import Study
from ...parallel import cores, threads
from ...progress import SILENT, Progress
from ...wording import listed
from .index import PieceIndex, piece_index

# The piece's largest patches are up to this share of the root of its area. Each radius, down by
# halves, has so many centres.
_LARGEST, _CENTRES = 0.42, (256, 512, 512, 512)
_STEPS = 4  # radii an octave, at any scale: fewer leave too large an error for patches to match
# Meshes are aligned in the order of their votes, for as long as a batch brings an exact match:
_AT_ONCE = 6
_FEWEST, _MOST = 12, 18  # but so many at least, with and without any such match
# A mesh gets twice so many pairs of patches, and so many poses that may fail. The likeliest get
# a second look if no match is exact, which finds more small and one-sided pieces.
_QUICK, _THOROUGH = 7, 20
_matches: Memo["PieceMatches"] = Memo(8)
_surfaces: Memo[Surface] = Memo(2**28, lambda surface: surface.nbytes)

Candidate = tuple[int, float]  # a mesh's number in the index, and the scale of the piece in it


def surface_of(collection: Collection, row: int) -> Surface:
    """The item as `Place.pose` refers to it."""
    file = collection.file(row)
    return _surfaces.get(file and (file.digest, file.size), lambda: Surface(collection.load(row)))


def piece_matches(
    study: Study, mesh: Mesh, any_scale: bool, progress: Progress = SILENT
) -> PieceMatches:
    """Return the matches of a piece. They are kept for the views that show them."""
    collection = study.collection
    mask = None if collection.mask is None else rows_key(collection.mask)
    key = collection.files_key, mask, mesh.digest, mesh.millimetres, any_scale
    find = partial(find_piece, study, mesh, any_scale=any_scale, progress=progress)
    return _matches.get(key, find)


def find_piece(
    study: Study, mesh: Mesh, *, any_scale: bool = False, progress: Progress = SILENT
) -> PieceMatches:
    """Return the items that pass the filter and hold that piece, at its true or at `any_scale`."""
    collection, piece = study.collection, Piece(mesh)
    if collection.medium is not MESH:
        raise ShapescopeError("Only a study that was built from meshes can be searched by a piece.")
    asked = _patches(mesh, any_scale)
    if piece.is_featureless or not len(asked.radii):
        raise ShapescopeError(
            "This piece is featureless, like a flat face, a plain edge or a tube, and would fit "
            "almost anywhere; take a larger one, with a corner, a hole or a bump."
        )
    index = piece_index(study, progress.part(0, 0.95))
    passes = np.ones(len(collection), bool) if collection.mask is None else collection.mask
    allowed = np.array([any(passes[row] for row in rows) for rows in index.rows])
    unread: set[int] = set()
    confirm = partial(
        _confirmed, collection, index, piece, _target(piece, asked), any_scale, unread
    )
    found = _best_of(_shortlist(index, asked, allowed, any_scale), confirm, progress)
    matches = [
        match._replace(row=row)
        for number, match in found.items()
        for row in index.rows[number]
        if passes[row] and row not in unread
    ]
    matches.sort(key=lambda match: (*match.places[0].rank, match.row))
    missed = [*index.unread, *(collection.ids[row] for row in sorted(unread) if passes[row])]
    note = (
        f"Not searched, as they have changed since the build or cannot be read: {listed(missed)}."
    )
    return PieceMatches(piece, matches, [note] if missed else [])


def _best_of(
    candidates: list[Candidate],
    confirm: Callable[[int, Candidate], PieceMatch | None],
    progress: Progress,
) -> dict[int, PieceMatch]:
    """Return the best match of each mesh that is tried, by its number in the index."""
    found: dict[int, PieceMatch] = {}

    def gains_exact(batch: list[Candidate], effort: int) -> bool:
        progress.check()
        has_gained = False
        for (number, _), match in zip(batch, pool.map(partial(confirm, effort), batch)):
            known = found.get(number)
            if match and not (known and known.places[0].rank <= match.places[0].rank):
                found[number] = match
                has_gained |= match.is_exact
        return has_gained

    has_exact = False
    with threads(cores(), "pieces", progress) as pool:
        for start in range(0, len(candidates), _AT_ONCE):
            if gains_exact(candidates[start : start + _AT_ONCE], _QUICK):
                has_exact = True
            elif start + _AT_ONCE >= (_FEWEST if has_exact else _MOST):
                break
        if not has_exact:
            gains_exact(candidates[:_AT_ONCE], _THOROUGH)
    return found


def _patches(mesh: Mesh, any_scale: bool) -> Patches:
    largest = _LARGEST * math.sqrt(true_area(mesh))
    if any_scale:
        counts = {largest / 2 ** (step / _STEPS): 256 for step in range(3 * _STEPS)}
    else:
        counts = {power_below(largest) / 2**level: count for level, count in enumerate(_CENTRES)}
    return patches_of(mesh, counts)


def _target(piece: Piece, patches: Patches) -> PieceGrid:
    points = piece.points * piece.radius + piece.centre - piece.mesh.vertices[0]
    return PieceGrid(patches, points * (piece.mesh.millimetres or 1), piece.normals)


def _shortlist(
    index: PieceIndex, asked: Patches, allowed: np.ndarray, any_scale: bool
) -> list[Candidate]:
    """Return meshes with a scale each, by their votes."""
    meshes, scales, weights = index.similar(asked, allowed, any_scale=any_scale)
    steps = np.round(_STEPS * np.log2(scales / scales[:1])).astype(int)
    votes: Counter[tuple[int, int]] = Counter()
    for key, weight in zip(zip(meshes.tolist(), steps.tolist()), weights.tolist()):
        votes[key] += weight
    return [
        (mesh, float(scales[0]) * 2 ** (step / _STEPS)) for (mesh, step), _ in votes.most_common()
    ]


def _confirmed(
    collection: Collection,
    index: PieceIndex,
    piece: Piece,
    target: PieceGrid,
    any_scale: bool,
    unread: set[int],
    effort: int,
    candidate: Candidate,
) -> PieceMatch | None:
    """Return the candidate's match, if any. Rows whose files are not as built join `unread`."""
    number, scale = candidate
    unread.update(row for row in index.rows[number] if not collection.is_as_built(row))
    row = next((each for each in index.rows[number] if each not in unread), None)
    if row is None:
        return None
    surface = surface_of(collection, row)
    proposals = propose(index.patches(number), target, scale, 2 * effort)
    poses = [_between_surfaces(each.pose, surface, piece) for each in proposals]
    places = places_of(surface, piece, poses, scaling=any_scale, tries=effort)
    if not places:
        return None
    scale = scale_of(places[0].pose) * _true_radius(surface) / _true_radius(piece)
    return PieceMatch(row, [each for each in places if each.is_exact == places[0].is_exact], scale)


def _true_radius(surface: Surface) -> float:
    return surface.radius * (surface.mesh.millimetres or 1)


def _between_surfaces(pose: FloatArray, mesh: Surface, piece: Surface) -> FloatArray:
    """Return a pose between patches as one between the centred and scaled surfaces."""
    ours, theirs = (
        (each.centre - each.mesh.vertices[0]) * (each.mesh.millimetres or 1)
        for each in (mesh, piece)
    )
    turn, shift = pose[:, :3], pose[:, 3]
    return np.column_stack(
        [turn * _true_radius(piece), turn @ theirs + shift - ours]
    ) / _true_radius(mesh)

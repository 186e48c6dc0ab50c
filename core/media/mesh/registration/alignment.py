"""Rigid registration of two meshes, and the duplicate relation that follows from it."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ....arrays import FloatArray
from ...copies import DuplicateRelation, Match
from ..size import UNIT_SLIPS, unit_name
from . import starts
from .deviation import (
    MAX_REMESHING,
    ROUNDING,
    Deviation,
    Overlap,
    measure_deviation,
    outlying_share,
    overlap,
)
from .differences import where_changed
from .icp import fit_roughly, inverse, refine, scale_of
from .surface import Surface

_USUAL_SCALES = (1.0, *UNIT_SLIPS, *(1 / slip for slip in UNIT_SLIPS))
# Looser limits find heavier revisions, but send more unrelated pairs to the slow fit.
_SIZE_RATIO = 1.3  # the largest ratio of radii that counts as one size
# Each is the largest difference of principal spreads, and the largest ratio of areas:
_CONGRUENT = (0.008, 1.03)  # for a copy
_REVISED = (0.16, 1.6)  # for a revision of the same size
_RESCALED = (0.02, 1.15)  # for a revision of another size
_SAME_AXES = (0.03, 1.15)  # for the principal axes to be worth starting from
# The rough overlap at which a pose is refined. Lower misses fewer matches, but takes longer.
_FAVOURED_OVERLAP, _REVISED_OVERLAP, _RESCALED_OVERLAP, _CONGRUENT_OVERLAP = 0.3, 0.45, 0.8, 0.7
_RUNNER_UP = 0.85  # of the best rough overlap; lower refines more of the other poses
_RETRY_BELOW = 0.6  # of a failed pose's error at its worst points; higher retries more poses
_TRIES = 6
# With this share of its area so many radii from the other, a part has a limb of its own and is no
# revision. Higher limits pair parts that only share a body. They were chosen with
# benchmarks/duplicates/duplicate_meshes.py.
_LIMB_AREA, _LIMB_REACH = 0.01, 0.45
_MIRROR_MARGIN = 0.7  # a mirrored fit must leave under this share of a rotation's unmatched area


class Alignment(NamedTuple):
    """`pose` maps the second surface onto the first. `match` is None if they are unrelated."""

    pose: FloatArray
    match: Match | None


def match_meshes(first: Surface, second: Surface, favoured: bool = False) -> Match | None:
    """Return how two meshes are related, or None. Cheap tests reject most pairs first."""
    keeps_size = _usual_scale(first, second, 1.0, _SIZE_RATIO)
    if not _similar_shape(first, second, *(_REVISED if keeps_size else _RESCALED)):
        return None
    min_overlap = _FAVOURED_OVERLAP if favoured else _REVISED_OVERLAP
    return align(first, second, favoured, min_overlap if keeps_size else _RESCALED_OVERLAP).match


def align(
    first: Surface, second: Surface, favoured: bool = False, min_overlap: float = 0.0
) -> Alignment:
    """Return the best fit. It is not refined if a rough fit overlaps less than `min_overlap`."""
    return _congruent(first, second) or _revised(first, second, favoured, min_overlap)


def _is_near(value: float, other: float, factor: float) -> bool:
    return other / factor < value < other * factor


def _unit_ratio(first: Surface, second: Surface) -> float:
    """Return the second's unit of length in the first's. Many programs ignore that glTF is in
    metres, so there similar coordinates count as the same unit."""
    first_unit, second_unit = first.mesh.millimetres, second.mesh.millimetres
    if not (first_unit and second_unit):
        return 1.0
    similar = _is_near(first.radius, second.radius, _SIZE_RATIO)
    return 1.0 if similar and 1000 in (first_unit, second_unit) else second_unit / first_unit


def _real_scale(first: Surface, second: Surface, scale: float) -> float:
    """Return how many times as large the second is, given that a pose of this `scale` fits."""
    return _unit_ratio(first, second) * second.radius / first.radius / scale


def _usual_scale(first: Surface, second: Surface, scale: float, slack: float) -> float | None:
    """Return the scale near `scale` that means equal sizes or a mix-up of units, or None."""
    real = _real_scale(first, second, scale)
    usual = (scale * real / slip for slip in _USUAL_SCALES if _is_near(real, slip, slack))
    return next(usual, None)


def _is_mirrored(poses: FloatArray) -> np.ndarray:
    return np.linalg.det(poses[..., :3]) < 0


def _match(
    first: Surface, second: Surface, pose: FloatArray, found: Deviation, shared: float = 1.0
) -> Alignment:
    scale = float(f"{_real_scale(first, second, scale_of(pose)):.5g}")
    mirrored = bool(_is_mirrored(pose))
    relation: DuplicateRelation = "same" if scale == 1 else "scaled"
    if mirrored:
        relation = "mirrored"
    deviation = float(f"{found.largest * first.radius:.3g}") if found.largest > 1e-5 else 0.0
    unit = unit_name(first.mesh.millimetres)
    match = Match(relation, scale=scale, deviation=deviation, unit=unit, is_mirrored=mirrored)
    if found.is_same_surface:
        return Alignment(pose, match)
    where = where_changed(first, second, pose, found)
    return Alignment(pose, replace(match, relation="revised", shared=shared, where=where))


def _similar_shape(first: Surface, second: Surface, spreads: float, areas: float) -> bool:
    close = np.abs(first.spreads - second.spreads).max() < spreads
    return bool(close) and _is_near(first.area, second.area, areas)


def _congruent(first: Surface, second: Surface) -> Alignment | None:
    """Return an exact fit, or None. Rotations come first: a symmetric part is its own mirror."""
    if not _similar_shape(first, second, *_CONGRUENT):
        return None
    rotations = starts.by_axes(first, second)
    if starts.has_tied_axes(first):
        rotations = np.concatenate([rotations, starts.by_corners(first, second)])
    poses = starts.as_poses(rotations)
    errors = _distances(first, second, poses, second.points[:16], 2 * ROUNDING).max(axis=1)
    if not (errors < ROUNDING).any():  # another meshing moves the axes a little
        if starts.has_tied_axes(first):
            rotations = starts.by_spinning(first, second)
        near = starts.as_poses(rotations)
        sides = [near[_is_mirrored(near) == mirror] for mirror in (False, True)]
        fits = [fit_roughly(first, second, side) for side in sides]
        rough = [pose for fit in fits for pose, share in zip(*fit) if share > _CONGRUENT_OVERLAP]
        poses = np.array([*poses, *(refine(first, second, p, 128, scaling=True) for p in rough)])
    for mirror in (False, True):
        if found := _exact_fit(first, second, poses[_is_mirrored(poses) == mirror]):
            return found
    return None


def _distances(
    first: Surface, second: Surface, poses: FloatArray, points: FloatArray, reach: float
) -> FloatArray:
    placed = points @ poses[:, :, :3].transpose(0, 2, 1) + poses[:, None, :, 3]
    found = first.tree.nearest(placed.reshape(-1, 3), reach)
    return found.distances.reshape(len(poses), len(points))


def _exact_fit(first: Surface, second: Surface, poses: FloatArray) -> Alignment | None:
    """Return the first of `poses` that fits exactly, or None. Where one fails lies the detail that
    breaks a near symmetry, so the others are then ranked on those points."""
    costs = np.zeros(len(poses))
    reach = 2 * MAX_REMESHING

    def keep_close(distances: FloatArray) -> None:
        nonlocal poses, costs
        worst = distances.max(axis=1, initial=0)
        poses, costs = poses[worst < MAX_REMESHING], (costs + worst)[worst < MAX_REMESHING]

    keep_close(_distances(first, second, poses, second.points[:8], reach))
    keep_close(_distances(first, second, poses, second.points[8:96], reach))
    for _ in range(_TRIES):
        if not len(poses):
            break
        best = costs.argmin()
        for pose in _at_scales(first, second, poses[best]):
            if (found := measure_deviation(first, second, pose)).is_same_surface:
                return _match(first, second, pose, found)
            if found.largest > MAX_REMESHING:
                break
        poses, costs = np.delete(poses, best, axis=0), np.delete(costs, best)
        distances = _distances_at_worst(first, second, np.array([pose, *poses]), found)
        # A pose that is not clearly better at those points would fail in the same way.
        better = distances[1:].sum(axis=1) < _RETRY_BELOW * distances[0].sum()
        poses, costs = poses[better], costs[better]
        keep_close(distances[1:][better])
    return None


def _distances_at_worst(
    first: Surface, second: Surface, poses: FloatArray, found: Deviation
) -> FloatArray:
    back = np.array([*map(inverse, poses)])
    forward = _distances(first, second, poses, found.on_second, 2 * MAX_REMESHING)
    backward = _distances(second, first, back, found.on_first, 2 * MAX_REMESHING)
    return np.hstack([forward, backward])


def _at_scales(first: Surface, second: Surface, pose: FloatArray) -> Iterator[FloatArray]:
    """Yield the refined pose: at the usual scale if that is near, and then at its own."""
    free = refine(first, second, pose, 512, scaling=True, finest=True)
    usual = _usual_scale(first, second, scale_of(free), 1.01)
    if usual:
        sized = free * (usual / scale_of(free))
        yield refine(first, second, sized, 512, finest=True)
        if len(first.faces) != len(second.faces):
            # A close fit lays facet on facet, which pulls a round part off its centre.
            yield starts.as_poses(refine(first, second, sized, 512)[None, :, :3])[0]
    if not usual or not _is_near(usual, scale_of(free), 1 + ROUNDING / 4):
        yield free


def _revised(first: Surface, second: Surface, favoured: bool, min_overlap: float) -> Alignment:
    usual = _usual_scale(first, second, 1.0, _SIZE_RATIO)
    rotations = starts.by_flat_faces(first, second)
    if _similar_shape(first, second, *_SAME_AXES):
        rotations = np.concatenate([rotations, starts.by_axes(first, second)])
        if starts.has_tied_axes(first):
            rotations = np.concatenate([rotations, starts.by_spinning(first, second)])
    poses = starts.as_poses(rotations, usual or 1.0)
    pose, shared = _best_fit(first, second, poses, not usual, min_overlap)
    if shared is None:
        return Alignment(pose, None)
    if _is_mirrored(pose) and not _is_mirrored(poses).all():
        # A nearly symmetric part fits either way; prefer the rotation unless it is clearly worse.
        turned, kept = _best_fit(first, second, poses[~_is_mirrored(poses)], not usual, 0)
        if kept and 1 - shared.area >= _MIRROR_MARGIN * (1 - kept.area):
            pose, shared = turned, kept
    is_as_large = usual is not None and _is_near(usual, 1, 1.1)
    if not _is_revision(shared, bool(usual), favoured and is_as_large):
        return Alignment(pose, None)
    if _has_limb(first, second, pose) or _has_limb(second, first, inverse(pose)):
        return Alignment(pose, None)
    return _match(first, second, pose, measure_deviation(first, second, pose), shared.area)


def _has_limb(first: Surface, second: Surface, pose: FloatArray) -> bool:
    return outlying_share(first, second, pose, _LIMB_REACH) > _LIMB_AREA


def _best_fit(
    first: Surface, second: Surface, poses: FloatArray, scaling: bool, min_overlap: float
) -> tuple[FloatArray, Overlap | None]:
    poses, shares = fit_roughly(first, second, poses)
    if shares[0] < min_overlap:
        return poses[0], None
    poses = poses[shares >= _RUNNER_UP * shares[0]]
    poses = np.array([refine(first, second, pose, 64, scaling=scaling) for pose in poses])
    fits = np.array([overlap(first, second, pose, 256).area for pose in poses])
    if fits.max() < 0.6 * min_overlap:
        return poses[fits.argmax()], None
    pose = refine(first, second, poses[fits.argmax()], 256, scaling=scaling)
    both = overlap(first, second, pose), overlap(second, first, inverse(pose))
    return pose, Overlap(*np.mean(both, axis=0).tolist())


def _is_revision(shared: Overlap, keeps_size: bool, favoured: bool) -> bool:
    """Return whether the overlap suggests a revision. The less area is shared, the more planes
    must coincide: any two boxes share three, but unrelated parts rarely a dozen."""
    if not keeps_size:
        return shared.detail >= 0.8
    reworked = shared.detail >= 0.33 and shared.planes >= 12
    plausible = favoured and shared.area >= 0.2 and shared.planes >= 3
    return shared.detail >= 0.7 or reworked or plausible

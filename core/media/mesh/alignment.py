"""Laying one mesh on another, and saying how they are related."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...arrays import FloatArray
from ..copies import DuplicateRelation, Match
from . import starts
from .deviation import COARSEST, ROUNDING, Misfit, Overlap, misfit, overlap
from .icp import fit_roughly, inverse, polish, scale_of
from .size import UNIT_SLIPS, unit_name
from .surface import Surface

_USUAL_SCALES = (1.0, *UNIT_SLIPS, *(1 / slip for slip in UNIT_SLIPS))
_LIKE_SPREADS, _LIKE_AREAS, _LIKE_RADII = 0.16, 1.6, 1.3
_TRIES = 6
_CLEARLY = 0.7  # of what a turn leaves unmatched, the most that a mirror may


class Alignment(NamedTuple):
    """The `pose` takes the second surface to the first. `match` is None if they are unrelated."""

    pose: FloatArray
    match: Match | None


def match_meshes(first: Surface, second: Surface, favoured: bool = False) -> Match | None:
    """Most pairs are told apart by their proportions, or else by a rough fit."""
    keeps_size = _usual_scale(first, second, 1.0, _LIKE_RADII)
    spreads, areas = (_LIKE_SPREADS, _LIKE_AREAS) if keeps_size else (0.02, 1.15)
    if not _has_like_proportions(first, second, spreads, areas):
        return None
    promising = 0.8 if not keeps_size else 0.3 if favoured else 0.45
    return align(first, second, favoured, promising).match


def align(
    first: Surface, second: Surface, favoured: bool = False, promising: float = 0.0
) -> Alignment:
    """The best fit. It is not refined if less than the share `promising` fits roughly."""
    if _may_be_congruent(first, second) and (found := _congruent(first, second)):
        return found
    return _revised(first, second, favoured, promising)


def _is_near(value: float, other: float, factor: float) -> bool:
    return other / factor < value < other * factor


def _unit_ratio(first: Surface, second: Surface) -> float:
    """What the second's numbers are worth in the first's. Many programs write other units into
    glTF than its metres, so there equal numbers count as an equal size too."""
    ours, theirs = first.mesh.millimetres, second.mesh.millimetres
    if not (ours and theirs):
        return 1.0
    doubtful = 1000 in (ours, theirs) and _is_near(first.radius, second.radius, _LIKE_RADII)
    return 1.0 if doubtful else theirs / ours


def _real_scale(first: Surface, second: Surface, scale: float) -> float:
    """How many times as large the second is, if a pose of that `scale` makes it fit."""
    return _unit_ratio(first, second) * second.radius / first.radius / scale


def _usual_scale(first: Surface, second: Surface, scale: float, slack: float) -> float | None:
    """The scale near `scale` at which both are of one size, or were saved in different units."""
    real = _real_scale(first, second, scale)
    return next(
        (scale * real / slip for slip in _USUAL_SCALES if _is_near(real, slip, slack)), None
    )


def _mirrors(poses: FloatArray) -> np.ndarray:
    return np.linalg.det(poses[..., :3]) < 0


def _match(
    first: Surface, second: Surface, pose: FloatArray, gap: float, shared: float | None = None
) -> Alignment:
    scale = float(f"{_real_scale(first, second, scale_of(pose)):.5g}")
    mirrored = bool(_mirrors(pose))
    relation: DuplicateRelation = "mirrored" if mirrored else "same" if scale == 1 else "scaled"
    deviation = float(f"{gap * first.radius:.3g}") if gap > 1e-5 else 0.0
    unit = unit_name(first.mesh.millimetres)
    if shared is None:
        return Alignment(pose, Match(relation, scale, deviation, 1.0, unit, mirrored))
    return Alignment(pose, Match("revised", scale, deviation, shared, unit, mirrored))


def _has_like_proportions(first: Surface, second: Surface, spreads: float, areas: float) -> bool:
    close = np.abs(first.spreads - second.spreads).max() < spreads
    return bool(close) and _is_near(first.area, second.area, areas)


def _may_be_congruent(first: Surface, second: Surface) -> bool:
    return _has_like_proportions(first, second, 0.008, 1.03)


def _congruent(first: Surface, second: Surface) -> Alignment | None:
    """A symmetric part is its own mirror image, so all turns are tried before any mirror."""
    turns = starts.by_axes(first, second)
    if starts.is_round(first):
        turns = np.concatenate([turns, starts.by_corners(first, second)])
    poses = starts.as_poses(turns)
    exact = _gaps(first, second, poses, second.points[:16], 2 * ROUNDING).max(axis=1) < ROUNDING
    if not exact.any():  # another meshing moves the axes a little
        if starts.is_round(first):
            turns = starts.by_spinning(first, second)
        near = starts.as_poses(turns)
        sides = [near[_mirrors(near) == mirror] for mirror in (False, True)]
        fits = [fit_roughly(first, second, side) for side in sides]
        rough = [pose for fit in fits for pose, share in zip(*fit) if share > 0.7]
        poses = np.array([*poses, *(polish(first, second, p, 128, scaling=True) for p in rough)])
    for mirror in (False, True):
        if found := _best_of(first, second, poses[_mirrors(poses) == mirror]):
            return found
    return None


def _gaps(
    first: Surface, second: Surface, poses: FloatArray, points: FloatArray, reach: float
) -> FloatArray:
    placed = points @ poses[:, :, :3].transpose(0, 2, 1) + poses[:, None, :, 3]
    found = first.tree.nearest(placed.reshape(-1, 3), reach)
    return found.distances.reshape(len(poses), len(points))


def _best_of(first: Surface, second: Surface, poses: FloatArray) -> Alignment | None:
    """Where the best pose fails shows the detail that breaks a near symmetry. The other poses are
    then ranked on those very points."""
    costs, reach = np.zeros(len(poses)), 2 * COARSEST

    def try_on(gaps: FloatArray) -> None:
        nonlocal poses, costs
        fits = gaps.max(axis=1, initial=0) < COARSEST
        poses, costs = poses[fits], (costs + gaps.max(axis=1, initial=0))[fits]

    try_on(_gaps(first, second, poses, second.points[:8], reach))
    try_on(_gaps(first, second, poses, second.points[8:96], reach))
    for _ in range(_TRIES):
        if not len(poses):
            break
        best = costs.argmin()
        for pose in _at_scales(first, second, poses[best]):
            if (found := misfit(first, second, pose)).is_meshing:
                return _match(first, second, pose, found.largest)
            if found.largest > COARSEST:
                break
        poses, costs = np.delete(poses, best, axis=0), np.delete(costs, best)
        gaps = _at_misfit(first, second, np.array([pose, *poses]), found)
        # One that is no better at those points would fail as the last did.
        better = gaps[1:].sum(axis=1) < 0.6 * gaps[0].sum()
        poses, costs = poses[better], costs[better]
        try_on(gaps[1:][better])
    return None


def _at_misfit(first: Surface, second: Surface, poses: FloatArray, found: Misfit) -> FloatArray:
    back = np.array([*map(inverse, poses)])
    there = _gaps(first, second, poses, found.on_second, 2 * COARSEST)
    here = _gaps(second, first, back, found.on_first, 2 * COARSEST)
    return np.hstack([there, here])


def _at_scales(first: Surface, second: Surface, pose: FloatArray) -> Iterator[FloatArray]:
    """The polished pose: first at the usual scale, if that is near, and then at its own."""
    free = polish(first, second, pose, 512, scaling=True)
    usual = _usual_scale(first, second, scale_of(free), 1.01)
    if usual:
        yield polish(first, second, free * (usual / scale_of(free)), 512)
    if not usual or not _is_near(usual, scale_of(free), 1 + ROUNDING / 4):
        yield free


def _revised(first: Surface, second: Surface, favoured: bool, promising: float) -> Alignment:
    usual = _usual_scale(first, second, 1.0, _LIKE_RADII)
    turns = starts.by_walls(first, second)
    if _has_like_proportions(first, second, 0.03, 1.15):
        turns = np.concatenate([turns, starts.by_axes(first, second)])
        if starts.is_round(first):
            turns = np.concatenate([turns, starts.by_spinning(first, second)])
    poses = starts.as_poses(turns, usual or 1.0)
    pose, shared = _best_fit(first, second, poses, not usual, promising)
    if shared is None:
        return Alignment(pose, None)
    if _mirrors(pose) and not _mirrors(poses).all():
        # A part that is nearly symmetric fits either way, and was then hardly mirrored.
        turned, kept = _best_fit(first, second, poses[~_mirrors(poses)], not usual, 0)
        if kept and 1 - shared.area >= _CLEARLY * (1 - kept.area):
            pose, shared = turned, kept
    is_as_large = usual is not None and _is_near(usual, 1, 1.1)
    if not _is_revision(shared, bool(usual), favoured and is_as_large):
        return Alignment(pose, None)
    found = misfit(first, second, pose)
    return _match(first, second, pose, found.largest, None if found.is_meshing else shared.area)


def _best_fit(
    first: Surface, second: Surface, poses: FloatArray, scaling: bool, promising: float
) -> tuple[FloatArray, Overlap | None]:
    poses, shares = fit_roughly(first, second, poses)
    if shares[0] < promising:
        return poses[0], None
    poses = poses[shares >= 0.85 * shares[0]]
    poses = np.array([polish(first, second, pose, 64, scaling=scaling) for pose in poses])
    fits = np.array([overlap(first, second, pose, 256).area for pose in poses])
    if fits.max() < 0.6 * promising:
        return poses[fits.argmax()], None
    pose = polish(first, second, poses[fits.argmax()], 256, scaling=scaling)
    both = overlap(first, second, pose), overlap(second, first, inverse(pose))
    return pose, Overlap(*np.mean(both, axis=0).tolist())


def _is_revision(shared: Overlap, keeps_size: bool, favoured: bool) -> bool:
    """The less is left of a part, the more else must speak for it. Any two boxes share three
    planes, but unrelated parts hardly a dozen."""
    if not keeps_size:
        return shared.detail >= 0.8
    reworked = shared.detail >= 0.33 and shared.planes >= 12
    return (
        shared.detail >= 0.7 or reworked or (favoured and shared.area >= 0.2 and shared.planes >= 3)
    )

"""Initial rotations for aligning two surfaces, mirror images included."""

from itertools import permutations, product

import numpy as np

from ....arrays import FloatArray
from .surface import Surface

_ORDERS = np.array(list(permutations(np.eye(3))))
_SWAPS = np.array([order * signs for order in _ORDERS for signs in product((1, -1), repeat=3)])
_TIED = 0.03  # spreads this close leave their axes undefined; higher tries more starts
_SLACK = 0.1  # covariance mismatch allowed beyond the best rotation's; higher tries more starts
_ROUNDING = 2e-3  # allows for rounded coordinates; higher tries more pairs of vertices
_SPINS = 24
_MAX_ANCHORS = 1024


def as_poses(rotations: FloatArray, scale: float = 1.0) -> FloatArray:
    return np.concatenate([scale * rotations, np.zeros((len(rotations), 3, 1))], axis=2)


def _plausible(first: Surface, second: Surface, rotations: FloatArray) -> FloatArray:
    turned = rotations @ second.covariance @ rotations.transpose(0, 2, 1)
    errors = np.sqrt(np.square(turned - first.covariance).sum(axis=(1, 2)))
    return rotations[errors <= errors.min() + _SLACK]


def by_axes(first: Surface, second: Surface) -> FloatArray:
    return _plausible(first, second, first.axes @ _SWAPS @ second.axes.T)


def by_flat_faces(first: Surface, second: Surface) -> FloatArray:
    """Return rotations that align the largest flat faces, which most edits leave in place."""
    if first.flat_axes is None or second.flat_axes is None:
        return by_axes(first, second)
    return _plausible(first, second, first.flat_axes @ _SWAPS @ second.flat_axes.T)


def has_tied_axes(surface: Surface) -> bool:
    """Return whether two principal axes are equally long, which leaves them undefined."""
    return bool(np.diff(surface.spreads).min() < _TIED)


def by_spinning(first: Surface, second: Surface) -> FloatArray:
    """Return evenly spaced rotations about the axis that differs most from the other two."""
    order = [0, 1, 2] if np.diff(first.spreads).argmin() else [2, 0, 1]
    angles = np.arange(_SPINS) * 2 * np.pi / _SPINS
    spins = np.tile(np.eye(3), (_SPINS, 1, 1))
    spins[:, 1, 1] = spins[:, 2, 2] = np.cos(angles)
    spins[:, 2, 1], spins[:, 1, 2] = np.sin(angles), -np.sin(angles)
    flips = np.array([np.diag([*signs, 1]) for signs in product((1, -1), repeat=2)])
    rotations = (spins[:, None] @ flips).reshape(-1, 3, 3)
    return first.axes[:, order] @ rotations @ second.axes[:, order].T


def by_corners(first: Surface, second: Surface) -> FloatArray:
    """Return rotations that map two outlying vertices of the second to like ones of the first."""
    target, source = np.unique(first.vertices, axis=0), second.vertices
    tip = source[np.linalg.norm(source, axis=1).argmax()]
    side = source[np.linalg.norm(np.cross(source, tip), axis=1).argmax()]
    radii = np.linalg.norm(target, axis=1)
    tips, sides = (target[np.abs(radii - np.linalg.norm(each)) < _ROUNDING] for each in (tip, side))
    tips, sides = tips[:_MAX_ANCHORS], sides[: 4 * _MAX_ANCHORS]
    errors = np.abs(tips @ sides.T - tip @ side).ravel()
    pairs = np.flatnonzero(errors < 4 * _ROUNDING)
    pairs = pairs[np.argsort(errors[pairs], kind="stable")[:_MAX_ANCHORS]]
    at_tip, at_side = np.divmod(pairs, max(len(sides), 1))
    frames = _frames(tips[at_tip], sides[at_side])
    source_frame = _frames(tip[None], side[None])[0]
    return np.concatenate([frames @ source_frame.T, frames * [1, 1, -1] @ source_frame.T])


def _frames(tips: FloatArray, sides: FloatArray) -> FloatArray:
    frames, spans = np.linalg.qr(np.stack([tips, sides, np.cross(tips, sides)], axis=2))
    return frames * np.where(np.diagonal(spans, axis1=1, axis2=2) < 0, -1, 1)[:, None]

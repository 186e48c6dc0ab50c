"""The few solids from which the demo's shapes are assembled. z is up."""

from collections.abc import Sequence
from itertools import pairwise
from typing import TypeAlias

import numpy as np
import trimesh
from mapbox_earcut import triangulate_float64

from ....arrays import FloatArray

Solid: TypeAlias = trimesh.Trimesh
Point = Sequence[float] | FloatArray


def box(size: Point, at: Point = (0, 0, 0)) -> Solid:
    return trimesh.creation.box(size).apply_translation(at)


def rod(start: Point, end: Point, radius: float, sides: int = 12) -> Solid:
    return trimesh.creation.cylinder(radius, segment=np.array([start, end]), sections=sides)


def ball(radii: Point | float, at: Point = (0, 0, 0)) -> Solid:
    return trimesh.creation.icosphere(2).apply_scale(radii).apply_translation(at)


def lathe(profile: Sequence[Point] | FloatArray, sides: int = 28) -> Solid:
    """Return a (radius, height) profile revolved about z."""
    return trimesh.creation.revolve(np.array(profile, float), sections=sides)


def slab(outline: Sequence[Point] | FloatArray, thickness: float, at: Point = (0, 0, 0)) -> Solid:
    """Return an outline in x and y, extruded along z."""
    points = np.array(outline, float)
    faces = triangulate_float64(points, np.array([len(points)], np.uint32)).reshape(-1, 3)
    solid = trimesh.creation.extrude_triangulation(points, faces, thickness)
    return solid.apply_translation(np.add(at, (0, 0, -thickness / 2)))


def tube(path: Sequence[Point] | FloatArray, radius: float) -> list[Solid]:
    return [rod(start, end, radius, 8) for start, end in pairwise(path)]


def turned(solid: Solid, angle: float, axis: Point, about: Point = (0, 0, 0)) -> Solid:
    return solid.apply_transform(trimesh.transformations.rotation_matrix(angle, axis, about))


def circle(count: int, radius: float | FloatArray = 1.0) -> FloatArray:
    angles = np.arange(count) * 2 * np.pi / count
    return np.stack([radius * np.cos(angles), radius * np.sin(angles)], axis=1)


def arc(start: float, end: float, width: float, height: float, at: Point) -> FloatArray:
    """Return points of an ellipse in the plane of x and z."""
    angles = np.linspace(start, end, 11)
    return np.stack([width * np.cos(angles), 0 * angles, height * np.sin(angles)], axis=1) + at

"""How far the curved surface that a mesh stands for may lie from its flat facets."""

from typing import NamedTuple

import numpy as np

from ....arrays import FloatArray, IntArray
from .surface import Surface

FLAT = 2e-3  # faces that meet at a smaller angle are one facet; lower is split by rounding
_COARSE = np.radians(25)  # facets that meet at a larger angle may be meant as a polygon
_CREASE = np.radians(46)  # and at a larger one still they form an edge, not a curve
_PRISM = 0.25  # with this share of its area in coarse facets, a part is a polygon by design
_WIDER = 4.0  # a facet so many times as wide as the next is a plane that a curve runs into
# Multiples of the estimated sag, across a curve and along it. Triangles need 1.5 and 4.
_ACROSS, _ALONG = 2.0, 5.0
_DOME = 0.2  # a surface that sags along its ridges by this share of the rest is curved both ways
_AT_RIDGES = 0.05  # the share of a facet's sag that is left at its ridges, for errors of the pose


class Facets(NamedTuple):
    """For each face: the `sags` (F, 2) by which the curved surface may lie behind it and in front
    of it, how far it may lie `beside` its edges, and its facet's area and whether that is coarse.

    `ridges` are the middles of the edges between facets of a curve, each on one of `ridge_faces`.
    They lie on the curved surface unless it also bends along them, by `ridge_sags` (R, 2).
    """

    sags: FloatArray
    beside: FloatArray
    areas: FloatArray
    is_coarse: np.ndarray
    ridges: FloatArray
    ridge_faces: IntArray
    ridge_sags: FloatArray


def facets_of(surface: Surface) -> Facets:
    """Return the sags: w a / 8 for a facet of width w, with a bend of angle a at each end."""
    import trimesh

    mesh = trimesh.Trimesh(surface.vertices, surface.faces, process=False)
    mesh.merge_vertices(digits_vertex=6)
    normals, areas = surface.tree.normals, surface.tree.areas
    pairs: IntArray = mesh.face_adjacency
    sines = np.linalg.norm(np.cross(normals[pairs[:, 0]], normals[pairs[:, 1]]), axis=1)
    bends = np.where((areas[pairs] > 0).all(axis=1), np.arcsin(np.minimum(sines, 1)), np.pi)
    facet = trimesh.graph.connected_component_labels(pairs[bends < FLAT], len(areas))
    sizes = np.maximum(np.bincount(facet, areas), 1e-30)
    moments = [np.bincount(facet, areas * column) for column in mesh.triangles_center.T]
    centres = np.column_stack(moments) / sizes[:, None]

    bent = (bends >= FLAT) & (bends < _CREASE)
    pairs = pairs[bent]
    bends = bends[bent]
    ends = mesh.vertices[mesh.face_adjacency_edges[bent]]
    sides = facet[pairs]
    middles = ends.mean(axis=1)
    directions = ends[:, 1] - ends[:, 0]
    directions /= np.maximum(np.linalg.norm(directions, axis=1, keepdims=True), 1e-30)
    arms = centres[sides] - middles[:, None]
    outwards = np.cross(directions[:, None], arms)
    widths = 2 * np.linalg.norm(outwards, axis=2)
    narrower = widths.min(axis=1, keepdims=True)
    is_fold = np.einsum("ij,ij->i", outwards[:, 0], outwards[:, 1]) > 0  # a knife's edge
    curved = (widths < _WIDER * narrower) & ~is_fold[:, None]
    coarse = np.zeros(len(sizes), bool)
    coarse[sides[curved & (bends > _COARSE)[:, None]]] = True
    if sizes[coarse].sum() > _PRISM * sizes.sum():
        curved &= (bends <= _COARSE)[:, None]
    errors = curved * narrower * bends[:, None] / 8

    # A curve bulges away from the side to which the next facet bends. Faces may be wound either
    # way, so that side is told by one normal for each facet.
    fronts = np.zeros((len(sizes), 3))
    fronts[facet] = normals
    in_front = np.einsum("ijk,ijk->ij", arms[:, ::-1], fronts[sides]) < 0
    across = np.zeros((len(sizes), 2))
    np.maximum.at(across, (sides, in_front.astype(int)), errors)
    largest = across.max(axis=1)
    skews = _skews(sides, directions, errors == largest[sides], len(sizes))
    along = np.zeros(len(sizes))
    np.maximum.at(along, sides, errors * skews)
    # A cut leaves scraps of the facets of a dome, which sag like their whole neighbours.
    is_dome = along > _DOME * largest
    is_scrap = is_dome[sides[:, ::-1]] & (sizes[sides] < sizes[sides[:, ::-1]])
    scraps, wholes = sides[is_scrap], sides[:, ::-1][is_scrap]
    is_opposed = np.einsum("ij,ij->i", fronts[scraps], fronts[wholes])[:, None] < 0
    np.maximum.at(across, scraps, np.where(is_opposed, across[wholes, ::-1], across[wholes]))
    np.maximum.at(along, scraps, along[wholes])
    sags = (_ACROSS * across + _ALONG * np.minimum(across, along[:, None]))[facet]
    flipped = np.einsum("ij,ij->i", normals, fronts[facet]) < 0
    sags[flipped] = sags[flipped, ::-1]

    at_vertex = np.zeros(len(mesh.vertices))
    np.maximum.at(at_vertex, mesh.faces, sags.max(axis=1, keepdims=True))
    at_facet = np.zeros(len(sizes))
    np.maximum.at(at_facet, facet, at_vertex[mesh.faces].max(axis=1))
    lengthwise = _ALONG * np.maximum(largest[sides] * skews, along[sides]).max(axis=1)
    own = sags[pairs[:, 0]]
    return Facets(
        sags=sags,
        beside=2 * at_facet[facet],  # a slanted cut widens the gap
        areas=sizes[facet],
        is_coarse=coarse[facet],
        ridges=middles,
        ridge_faces=pairs[:, 0],
        ridge_sags=np.minimum(own, lengthwise[:, None] + _AT_RIDGES * own),
    )


def _skews(sides: IntArray, directions: FloatArray, is_main: np.ndarray, count: int) -> FloatArray:
    """Return the squared sine between each edge and the main ridge of the facet on either side."""
    main = np.zeros((count, 3))
    main[sides[is_main]] = directions[np.nonzero(is_main)[0]]
    return np.maximum(1 - np.square(np.einsum("ijk,ik->ij", main[sides], directions)), 0)

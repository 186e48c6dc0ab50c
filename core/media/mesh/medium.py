"""Meshes as a medium."""

import numpy as np

from ..copies import CopyCheck
from ..medium import Display, Medium, Network
from .descriptors.inputs import INPUTS
from .descriptors.multiview import DEFAULT_MODEL, SUMMARY, multiview
from .descriptors.registry import BUILT_IN
from .distortions import CHANGES
from .mesh import make_mesh
from .reading import READER_VERSIONS, READERS, read_mesh
from .regions import mesh_regions
from .registration.alignment import match_meshes
from .registration.surface import Surface
from .render.pictures import thumbnail
from .shape import Shape
from .size import size_of


def _tetrahedron() -> Shape:
    corners = np.array([[0, 0, 0], [3, 0, 0], [0, 2, 0], [0, 0, 1]], float)
    return Shape(make_mesh(corners, np.array([[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]])))


MESH = Medium(
    name="mesh",
    suffixes=tuple(READERS),
    load=read_mesh,
    prepare=Shape,
    preview=thumbnail,
    example=_tetrahedron,
    built_in=BUILT_IN,
    changes=CHANGES,
    regions=mesh_regions,
    inputs=INPUTS,
    networks={"multiview": Network(DEFAULT_MODEL, 813, SUMMARY)},
    load_network=multiview,
    copies=CopyCheck(
        {"pooled-views": 2, "pooled-surflets": 2, "sprh-unsigned": 2}, Surface, match_meshes
    ),
    display=Display("surface", thumbnail, tile_share=0.94),
    order=1,
    network_hint="Without a GPU, a network takes up to a quarter of a second a mesh.",
    measure=size_of,
    network_prefix="multiview",
    phrases=("a 3D model of a {}.", "{}"),
    with_side_files=(".gltf",),
    reader_versions=READER_VERSIONS,
)

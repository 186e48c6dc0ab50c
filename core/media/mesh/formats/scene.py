"""Scene graphs flattened to one mesh, for the formats that place parts by transforms."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ....arrays import FloatArray, IntArray
from ....errors import MeshError
from ....lazy import cached_property
from ..mesh import check_count


@dataclass(frozen=True, eq=False)
class Part:
    vertices: FloatArray
    faces: IntArray

    def __post_init__(self) -> None:
        # Checked here, because once parts are joined a stray index would land in a neighbour.
        if len(self.faces) and not 0 <= self.faces.min() <= self.faces.max() < len(self.vertices):
            raise MeshError("a face index is out of range; export the file again")

    @cached_property
    def flattened(self) -> "Part":
        """Return the part without unused vertices: parts often share one large vertex list."""
        kept, faces = np.unique(self.faces, return_inverse=True)
        return Part(self.vertices[kept], faces.reshape(-1, 3))


@dataclass(frozen=True, eq=False)
class Group:
    """Children, each placed once for every one of its (K, 4, 4) transforms."""

    children: Sequence[tuple["Part | Group", FloatArray]]

    @cached_property
    def face_count(self) -> int:
        return sum(
            len(transforms) * (child.face_count if isinstance(child, Group) else len(child.faces))
            for child, transforms in self.children
        )

    @cached_property
    def flattened(self) -> Part:
        check_count(self.face_count)
        vertices = [np.empty((0, 3))]
        faces = [np.empty((0, 3), np.int64)]
        total = 0
        for child, transforms in self.children:
            part = child.flattened
            linear = transforms[:, :3, :3]
            placed = part.vertices @ linear.transpose(0, 2, 1) + transforms[:, None, :3, 3]
            mirrored = np.linalg.det(linear)[:, None, None] < 0
            offsets = total + len(part.vertices) * np.arange(len(transforms))[:, None, None]
            wound = np.where(mirrored, part.faces[:, ::-1], part.faces)
            faces.append((wound + offsets).reshape(-1, 3))
            vertices.append(placed.reshape(-1, 3))
            total += len(vertices[-1])
        return Part(np.concatenate(vertices), np.concatenate(faces))


IDENTITY = np.eye(4)[None]

"""Pictures of the ways in which a mesh could stand, for the user to choose from."""

from dataclasses import dataclass, replace

import numpy as np

from ...arrays import ByteArray
from ...media.mesh.mesh import Direction, direction_of
from ...media.mesh.orientation.upright import AXES, AXIS_NAMES
from ...media.mesh.render.pictures import file_ups, thumbnail
from ...model.collection import Collection
from ...progress import SILENT, Progress


@dataclass(frozen=True, eq=False)
class UpChoice:
    """`axis` names the direction `up`, if it is an axis of the file."""

    up: Direction
    axis: str
    picture: ByteArray


def up_choices(
    collection: Collection, row: int, size: int, *, shared: bool, progress: Progress = SILENT
) -> list[UpChoice]:
    """Return six ups of a mesh: its file's axes, or its likeliest if it lies askew.

    Only the axes are offered for an up that is to be `shared` with other meshes.
    """
    mesh = collection.load(row)
    names = dict(zip(map(direction_of, AXES), AXIS_NAMES))
    likely = np.empty((0, 3)) if shared else file_ups(mesh)
    ups = map(direction_of, likely[: len(AXES)] if len(likely) > 1 else AXES)
    return [
        UpChoice(up, names.get(up, ""), thumbnail(replace(mesh, up=up), size))
        for up in progress.over(list(ups))
    ]

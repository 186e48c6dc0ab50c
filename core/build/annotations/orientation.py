"""Setting which way up a study's meshes stand."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from ...errors import ShapescopeError
from ...media.mesh.descriptors.multiview import ALL_AROUND
from ...media.mesh.mesh import Direction, direction_of
from ...media.mesh.orientation.upright import AXES, AXIS_NAMES
from ...media.registry import MESH
from ...model.collection import Collection
from ...model.study import Outcome, Study
from ...model.ups import EVERYWHERE, holds, with_up
from ...wording import as_list, counted, listed

AUTOMATIC = "auto"


def set_up(
    study: Study, up: str | Sequence[float], items: str | Iterable[str] | None = None
) -> Outcome:
    """Return `study` with a new up direction for some of its meshes, or for all, and notes.

    `up` is an axis of the files such as "z" or "-y", three numbers, or "auto". `items` names meshes
    or folders. A folder's direction also holds for files that are added later. Pictures follow at
    once, and `multiview` follows at the next build.
    """
    collection = study.collection
    if collection.medium is not MESH:
        raise ShapescopeError("Only meshes have an up, and the study holds none.")
    places = [EVERYWHERE] if items is None else [_place(collection, n) for n in as_list(items)]
    return set_up_at(study, places, _direction(up))


def set_up_at(study: Study, places: list[str], up: Direction | None) -> Outcome:
    old = study.collection
    new = replace(old, ups=with_up(old.ups, places, up))
    changed = sum(old.up(row) != new.up(row) for row in range(len(new)))
    notes = [f"Changed the up of {counted(changed, 'mesh')}."]
    waiting = sum(file.up != new.up(row) for row in range(len(new)) if (file := new.file(row)))
    if waiting and (spaces := _upright_spaces(study)):
        notes.append(f"The next build renews {counted(waiting, 'mesh')} in {listed(spaces)}.")
    return Outcome(replace(study, collection=new), notes)


def _upright_spaces(study: Study) -> list[str]:
    return [
        space.name
        for space, recipe in study.extracted.items()
        if recipe.model(MESH) and not recipe.extractor.endswith(ALL_AROUND)
    ]


def _direction(up: str | Sequence[float]) -> Direction | None:
    if isinstance(up, str):
        name = up.strip().lower().removeprefix("+")
        if name == AUTOMATIC:
            return None
        if name in AXIS_NAMES:
            return direction_of(AXES[AXIS_NAMES.index(name)])
    try:
        return direction_of(np.array(up.split(",") if isinstance(up, str) else up, float))
    except (TypeError, ValueError) as error:
        raise ShapescopeError(
            f"'{up}' is no direction; give one of {', '.join(AXIS_NAMES)}, "
            f"three numbers such as 0,1,1, or {AUTOMATIC}."
        ) from error


def _place(collection: Collection, name: str | Path) -> str:
    """Return the folder or else the item that `name` stands for, as an id or as a path."""
    spellings = [Path(name)]
    if collection.folder:
        with suppress(ValueError):  # it lies elsewhere
            spellings.append(Path(name).expanduser().resolve().relative_to(collection.folder))
    for path in spellings if str(name) else ():
        folder = f"{path.as_posix()}/" if path.parts else EVERYWHERE
        if any(holds(folder, each) for each in collection.ids):
            return folder
        if path.as_posix() in collection.files:
            return path.as_posix()
    return collection.ids[collection.row(str(name))]

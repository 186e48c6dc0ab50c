"""Detecting which medium a folder holds."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import PurePosixPath

from .medium import Medium
from .registry import MEDIA, MESH, medium_of

_MOST_COMPANIONS = 40  # of one item: its views, textures and notes
_STRAYS = 0.2  # a medium with less than this share of the files is no part of the collection
_NOTES = re.compile(r"readme|licen[cs]e|copying|changelog|credits|labels?|classes|cover|folder")
_PICTURE_FOLDERS = re.compile(r"(texture|thumb|thumbnail|preview|render|screenshot|view)s?")


def media_among(names: Sequence[str]) -> dict[Medium, int]:
    """Return the media that these files may be a collection of, with their numbers of files.

    A file that goes with another, such as a mesh's preview or a photo's caption, does not count.
    """
    paths: dict[Medium, list[PurePosixPath]] = {medium: [] for medium in MEDIA.values()}
    for name in names:
        if medium := medium_of(name):
            paths[medium].append(PurePosixPath(name.casefold()))
    items: dict[Medium, list[PurePosixPath]] = {}
    for medium, own in paths.items():
        others = _without_companions(own, items)
        # Photos that are named like a few stray meshes are still the collection.
        too_many = len(own) - len(others) > _MOST_COMPANIONS * sum(map(len, items.values()))
        items[medium] = own if too_many and any(items.values()) else others
    total = sum(map(len, items.values()))
    found = [medium for medium, own in items.items() if own and len(own) >= _STRAYS * total]
    return {m: len(paths[m]) for m in found or [m for m in paths if paths[m]]}


def _without_companions(
    paths: list[PurePosixPath], items: dict[Medium, list[PurePosixPath]]
) -> list[PurePosixPath]:
    stems = {path.stem for own in items.values() for path in own}
    meshes = Counter(path.parent for path in items.get(MESH, ()))
    own_folders = {folder for folder, count in meshes.items() if count <= 2 and folder.name}
    # In ShapeNet a model's pictures lie beside its folder, and not in it.
    own_folders |= {f.parent for f in own_folders if f.name == "models" and f.parent.name}

    def is_companion(path: PurePosixPath) -> bool:
        starts = (path.name[: mark.start()] for mark in re.finditer(r"[-_. ]", path.name))
        if _NOTES.fullmatch(path.stem) or not stems.isdisjoint(starts):
            return True
        in_picture_folder = any(map(_PICTURE_FOLDERS.fullmatch, path.parts[:-1]))
        return bool(meshes) and (in_picture_folder or not own_folders.isdisjoint(path.parents))

    return [path for path in paths if not is_companion(path)]

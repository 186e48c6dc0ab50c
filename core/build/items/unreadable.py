"""Files that cannot be read during a build. They are neither empty nor gone, and lose nothing."""

from collections.abc import Mapping, Set

from ...media.extractor import Extractor, Fittable
from ...model.collection import Collection, ItemFile
from ...model.recipes import Extracted
from ...model.study import Study
from ...wording import counted, listed
from .sources import Items

_UNREAD = " unread"  # ends the stamp of such a file, so that the next build reads it


def was_unread(file: ItemFile) -> bool:
    """Return whether the last build could not read the file."""
    return file.stamp.endswith(_UNREAD)


def out_of_reach(old: Collection, items: Items, refused: Set[str]) -> dict[str, ItemFile]:
    """Return the old files of which nothing could be learned, and which stay as they were."""
    hidden = () if items.table else tuple(f"{name}/" for name in items.unreadable)
    return {
        name: file if was_unread(file) else file._replace(stamp=(file.stamp or "0 0 0") + _UNREAD)
        for name, file in old.files.items()
        if not file.gone and (name in refused or f"{name}/".startswith(hidden))
    }


def postpone_renewals(
    study: Study, chosen: Mapping[str, Extractor | Fittable], unread: int, notes: list[str]
) -> dict[str, Extractor | Fittable]:
    """Return the `chosen` extractors, less those that would have to describe every item anew.

    `unread` counts the files that cannot be read now, and that would then lose their vectors.
    """
    waiting = []
    for space, recipe in study.extracted.items() if unread else ():
        if extractor := chosen.get(space.name):
            present = recipe.fitted(extractor) if isinstance(extractor, Fittable) else extractor
            if not (present and recipe.agrees_with(Extracted.by(present))):
                waiting.append(space.name)
    if waiting:
        notes.append(
            f"Not renewed, and given no new items, while {counted(unread, 'file')} cannot be read: "
            f"{listed(waiting)}."
        )
    return {name: each for name, each in chosen.items() if name not in waiting}

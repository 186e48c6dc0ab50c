"""Files that cannot be read during a build. They are neither empty nor gone, and lose nothing."""

from collections.abc import Mapping, Set

from ..media.extractor import Extractor, Fittable
from ..model.collection import Collection, ItemFile
from ..model.recipes import Extracted
from ..model.study import Study
from ..wording import counted, listed
from .sources import Items

UNREAD = "unread"  # the stamp of such a file, which makes the next build read it


def out_of_reach(old: Collection, items: Items, refused: Set[str]) -> dict[str, ItemFile]:
    """Return the old files of which nothing could be learned, and which stay as they were."""
    hidden = () if items.table else tuple(f"{name}/" for name in items.unreadable)
    return {
        name: file._replace(stamp=UNREAD)
        for name, file in old.files.items()
        if not file.gone and (name in refused or f"{name}/".startswith(hidden))
    }


def without_renewals(
    study: Study, chosen: Mapping[str, Extractor | Fittable], away: int, notes: list[str]
) -> dict[str, Extractor | Fittable]:
    """Return the `chosen` extractors, less those that would have to describe every item anew.

    So many files are `away`, and would lose their vectors.
    """
    waiting = []
    for space in study.originals if away else ():
        recipe, extractor = space.recipe, chosen.get(space.name)
        if extractor and isinstance(recipe, Extracted):
            present = recipe.fitted(extractor) if isinstance(extractor, Fittable) else extractor
            if not (present and recipe.agrees_with(Extracted.by(present))):
                waiting.append(space.name)
    if waiting:
        notes.append(
            f"Not renewed, and given no new items, while {counted(away, 'file')} cannot be read: "
            f"{listed(waiting)}."
        )
    return {name: each for name, each in chosen.items() if name not in waiting}

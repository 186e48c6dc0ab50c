"""Telling the user which items a build found changed, moved, removed or identical."""

from collections import defaultdict
from collections.abc import Mapping

from ...model.collection import Collection, ItemFile
from ...model.columns import MISSING
from ...model.study import Study
from ...wording import counted, listed, plural
from .id_map import IdMap
from .sources import Items

_MOST_GROUPS = 20


def present_files(collection: Collection) -> dict[str, ItemFile]:
    return {name: file for name, file in collection.files.items() if not file.gone}


def change_notes(
    study: Study, ids: IdMap, items: Items, unread: Mapping[str, ItemFile]
) -> list[str]:
    old, new = ids.old, ids.new
    imported = {row for space in study.imported for row in space.rows.tolist()}
    events = defaultdict(list)
    for row, (name, moved) in enumerate(zip(old.ids, ids.moves)):
        before = old.file(row)
        now = None if moved == MISSING else new.file(moved)
        if before is None:
            continue
        if name in unread:
            events["Kept as they were, as they could not be read"].append(name)
        elif now is None and moved != MISSING:
            events["Without a file now, but kept for their vectors or columns"].append(name)
        elif now is None:
            left_out = name in items.sources and not ids.renumbered
            events["Left out now" if left_out else "Dropped, as they were removed"].append(name)
        elif now.digest != before.digest and row in imported:
            events["Changed, but still with their old imported vectors"].append(new.ids[moved])
        elif new.ids[moved] != name and not ids.renumbered:
            events["Moved or renamed"].append(f"{name} to {new.ids[moved]}")
    copies = defaultdict(list)
    for name, file in present_files(new).items():
        copies[file.digest].append(name)
    notes = [f"{event}: {listed(names)}." for event, names in events.items()]
    groups = [names for names in copies.values() if len(names) > 1]
    kind = plural(items.medium.name)
    notes += [f"Identical {kind}: {listed(names)}." for names in groups[:_MOST_GROUPS]]
    if len(groups) > _MOST_GROUPS:
        notes.append(
            f"And {counted(len(groups) - _MOST_GROUPS, 'more group')} of identical {kind}."
        )
    return notes

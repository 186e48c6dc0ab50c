"""Checking and updating the link from a study to the folder of its items' files."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ...errors import ItemError, ShapescopeError, is_out_of_reach
from ...model.collection import Collection
from ...model.study import Study
from ...progress import SILENT, Progress
from ...wording import listed


def relink(study: Study, folder: str | Path) -> Study:
    """Point the study at the place to which its files have moved."""
    folder = Path(folder).expanduser().resolve()
    collection = study.collection
    if not collection.is_in(folder):
        example = next(iter(collection.files), "its files")
        raise ShapescopeError(
            f"{folder} does not hold the study's files; choose the one with {example}."
        )
    return replace(study, collection=replace(collection, folder=folder))


def link_notes(
    collection: Collection, rows: Sequence[int] | None = None, progress: Progress = SILENT
) -> list[str]:
    """Return warnings if the files of `rows`, or of any item, have changed or cannot be read."""
    folder, medium = collection.folder, collection.medium
    if folder is None or medium is None:
        return []
    if not collection.is_in(folder):
        return [f"Most files are no longer in {folder}; relink the study, or build it again."]
    stale: list[str] = []
    unread: list[str] = []
    for row in progress.over(range(len(collection)) if rows is None else rows):
        name = collection.ids[row]
        file = collection.file(row)
        if file and not (file.stamp and file.stamp == medium.stamp(folder / name)):
            try:
                collection.load(row)
            except ItemError as error:
                (unread if is_out_of_reach(error) else stale).append(name)
    notes = []
    if stale:
        notes.append(
            f"Changed or gone since the last build: {listed(stale)}; build the study again."
        )
    if unread:
        notes.append(f"Cannot be read just now: {listed(unread)}; check their permissions.")
    return notes

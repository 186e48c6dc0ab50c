"""Opening, saving and describing studies."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ..errors import ShapescopeError, StudyError
from ..model.space import Space
from ..model.study import FUSED, Study
from ..progress import SILENT, Progress
from ..storage.folder import StudyFolder, is_study
from ..storage.outputs import check_output
from ..tables.writing import as_lines
from ..transforms.fuse.fusing import with_fused
from ..wording import as_list
from .listings import Listing, listing_of
from .notes import issue_notes

__all__ = [
    "Progress",
    "ShapescopeError",
    "Space",
    "Study",
    "check_output",
    "editing",
    "open_study",
    "save_study",
]


def open_study(
    path: str | Path,
    spaces: Iterable[str] | None = None,
    *,
    one_query: bool = False,
    progress: Progress = SILENT,
) -> Study:
    """Read the study in the folder `path`, and warn of each space that is damaged.

    `spaces` names the spaces that you will use. If it names `fused`, and a large study has put off
    making that, it is made and saved now.

    With `one_query`, a large study opens only those spaces, and `query` checks their vectors for
    damage while it searches. That is quicker, but such a study is good for nothing else.
    """
    folder, names = StudyFolder(path), as_list(spaces)
    only = names[0] if one_query and names not in ([], [FUSED]) else None
    study = folder.load(deferring=one_query, only=only)
    issue_notes(study.damage_notes)
    if study.fusion_waits and FUSED in names:
        issue_notes([f"Making '{FUSED}', once. To search without waiting, name another space."])
        study = with_fused(folder.load(), progress)
        with suppress(StudyError):  # a study that cannot be written can still be searched
            folder.save(study)
    return study


@contextmanager
def editing(path: str | Path, *, create: bool = False) -> Iterator[tuple[StudyFolder, Study]]:
    """Lock the study at `path` against other writers, for the length of a `with` block.

    Write `with editing(path) as (folder, study)`, and call `folder.save(changed)` within the block.
    With `create`, a study that does not exist yet starts empty.
    """
    folder = StudyFolder(path)
    if not create and not is_study(folder.path):
        folder.load()  # which says why this is not a study
    with folder.writing():
        yield folder, open_study(folder.path) if is_study(folder.path) else Study()


def save_study(study: Study, path: str | Path) -> None:
    """Write `study` to the folder `path`, which is new, empty or holds a study.

    If it was opened from there, what another writer has saved there since is not overwritten.
    """
    folder = StudyFolder(path)
    folder.save(study, overwrite=folder.path not in study.revisions)


@listing_of.register
def _study_listing(nothing: None, study: Study, top: int) -> Listing:
    from ..build.items.linking import link_notes
    from ..build.query_sets.adding import summarise_set
    from ..present.tables.summaries import columns_table, spaces_table

    collection, table = study.collection, spaces_table(study)
    lines = as_lines(table)
    if collection.columns:
        lines += ["", *as_lines(columns_table(collection))]
    if study.query_sets:
        lines += ["", *(f"Queries {summarise_set(each)}." for each in study.query_sets)]
    skipped = [f"Skipped {entry.id}: {entry.cause}" for entry in collection.skipped]
    return Listing(table, {}, lines, [*skipped, *link_notes(collection)])

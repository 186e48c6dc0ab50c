"""Bringing items, tables, labels and queries into a study."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from ..build.annotations.labelling import relabel
from ..build.annotations.orientation import set_up
from ..build.annotations.tagging import tag
from ..build.building import build
from ..build.demo import demo_path, write_demo
from ..build.importing import arrays as in_memory
from ..build.importing import tables
from ..build.importing.tables import add_table
from ..build.items import linking
from ..build.query_sets.adding import queries, remove_queries
from ..media.mesh.reading import read_mesh
from ..model.queries.query_set import QuerySet
from ..model.study import Outcome, Study
from ..model.table_options import TableOptions
from ..progress import SILENT, Progress
from ..storage.folder import StudyFolder
from ..tables.reading import read_table
from ..wording import as_list
from .notes import issue_notes

__all__ = [
    "QuerySet",
    "TableOptions",
    "add_table",
    "build",
    "demo",
    "from_arrays",
    "import_tables",
    "queries",
    "read_mesh",
    "read_table",
    "relabel",
    "relink",
    "remove_queries",
    "set_up",
    "tag",
]


def demo(path: str | Path | None = None, *, progress: Progress = SILENT) -> Study:
    """Write the synthetic demo study, with its meshes, to `path` or to the cache, and return it."""
    return write_demo(StudyFolder(path or demo_path()), progress)


def import_tables(
    study: Study,
    paths: Iterable[str | Path],
    options: TableOptions = TableOptions(),
    *,
    fuse: bool = True,
    progress: Progress = SILENT,
    **choices: Any,
) -> Outcome:
    """Read the tables at `paths` and add them all, or none if one fails.

    It returns the new study with notes. Shards of one table form one space. Where `options` leave
    something open, a file's earlier options hold. `fuse` and the other `choices` are the keywords
    of `add_table`.
    """
    imports = []
    for path, part in progress.part(0, 0.5).split([*map(Path, as_list(paths))], "Reading tables"):
        table = read_table(path, tables.remembered_options(study, path, options), part)
        imports.append(tables.Import(table, **choices))
    return tables.import_tables(study, imports, fuse=fuse, progress=progress.part(0.5, 1))


def from_arrays(
    arrays: Mapping[str, Any],
    *,
    ids: Sequence[Any] | None = None,
    labels: Sequence[Any] | None = None,
    fuse: bool = True,
) -> Study:
    """Return a study with one space for each of the named `arrays`, whose rows are the items.

    `ids` and `labels` have one value a row. With `fuse`, several spaces also give `fused`.
    """
    study = in_memory.from_arrays(arrays, ids=ids, labels=labels, fuse=fuse).study
    for space in study.originals:
        if lacking := len(study.collection) - len(space.rows):
            issue_notes([f"'{space.name}' has no complete row for {lacking:,} items."])
    return study


def relink(study: Study, folder: str | Path) -> Study:
    """Return `study` with its files read from `folder`, and warn of those that differ there."""
    study = linking.relink(study, folder)
    issue_notes(linking.link_notes(study.collection))
    return study

"""Finding duplicates."""

from pathlib import Path

from ..duplicates import grouping
from ..duplicates.finding import copies_of
from ..model.study import Study
from ..present.tables.duplicate_tables import (
    DuplicateList,
    DuplicatePair,
    duplicate_list,
    groups_table,
    pair_of,
    summary,
)
from ..progress import SILENT, Progress
from ..search.queries.parsing import file_query
from ..storage.outputs import check_output
from ..tables.writing import as_lines, save_table
from .listings import Listing, listing_of


def duplicates(
    study: Study,
    *,
    where: str | None = None,
    table: str | Path | None = None,
    progress: Progress = SILENT,
) -> DuplicateList:
    """Find the copies and revisions among the items, apart from pairs that the user rejected.

    If `table` names a .csv or .tex file, the groups are also written to it.
    """
    found = grouping.duplicate_groups(study.where(where), progress)
    if table:
        check_output(Path(table), study)
        save_table(groups_table(study.collection, found), Path(table))
    return duplicate_list(study.collection, found)


def count_once(study: Study, *, where: str | None = None, progress: Progress = SILENT) -> Study:
    """Return a view of `study` in which items that are the same, or were confirmed, count as one.

    Analyses and exports keep to that view. Saving, building and importing take all items again.
    """
    return grouping.once(study.where(where), progress)


def copies_of_file(study: Study, path: str | Path) -> list[DuplicatePair]:
    """Return the items that the file at `path` is a copy or a revision of, the closest first."""
    matches = copies_of(study, file_query(study.collection, Path(path))) or {}
    return [pair_of(study.collection.ids[row], str(path), each) for row, each in matches.items()]


@listing_of.register
def _duplicates_listing(listed: DuplicateList, study: Study, top: int) -> Listing:
    found = grouping.duplicate_groups(study)  # which is remembered
    table = groups_table(study.collection, found)
    columns = zip(table.headers, *table.rows)
    blank = [header for header, *cells in columns if set(cells) <= {"", "open"}]
    lines = as_lines(table, blank) if table.rows else []
    record = listed._asdict() | {"pairs": [pair._asdict() for pair in listed.pairs]}
    return Listing(table, record, [*lines, summary(found)], listed.notes)

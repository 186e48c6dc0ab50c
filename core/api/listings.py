"""A result as a command shows it. Each topic registers the listings of its own results."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import singledispatch
from pathlib import Path
from typing import Any

from ..model.study import Study
from ..present.charts.chart import Chart
from ..storage.outputs import check_output
from ..tables.writing import Table, save_table


@dataclass(frozen=True, eq=False)
class Listing:
    """A result's whole `table`, its `record` with the keys of `--json`, and any `charts`.

    `lines` are what the command prints, and `notes` its warnings. No file is saved over the
    `study`, its sources or the other `inputs`. A figure is `width` inches wide.
    """

    table: Table
    record: dict[str, Any]
    lines: Sequence[str]
    notes: Sequence[str] = ()
    charts: Sequence[Chart] = ()
    study: Study | None = None
    inputs: Sequence[Path] = ()
    width: float = 7.0

    def __repr__(self) -> str:
        return "\n".join(self.lines)

    def save_table(self, path: str | Path) -> None:
        """Write the table as .csv or .tex."""
        check_output(Path(path), self.study, self.inputs)
        save_table(self.table, Path(path))

    def save_figure(self, path: str | Path, number: int = 0) -> None:
        """Draw the chart of that `number` as .png, .svg or .pdf."""
        from ..present.figures.drawing import Page, save_figure

        check_output(Path(path), self.study, self.inputs)
        save_figure([self.charts[number]], Path(path), Page(self.width))


def listing(study: Study, result: object = None, *, top: int = 10) -> Listing:
    """Return a `result` that a function gave for `study` as the command shows it.

    Without one, it is the study itself. Of disputed queries and of regions it lists the `top`.
    """
    return replace(listing_of(result, study, top), study=study)


@singledispatch
def listing_of(result: Any, study: Study, top: int) -> Listing:
    raise TypeError(f"No command shows a {type(result).__name__}.")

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
    """A result as a command shows it.

    - `table` is the whole table, and `record` has the keys of the command's `--json`.
    - `lines` are what the command prints, and `notes` are its warnings.
    - `charts` can be saved as figures that are `width` inches wide.
    - No file is ever saved over the `study`, its sources or the other `inputs`.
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
    """Return a `result` that a function gave for `study`, in the form that its command shows.

    Without a result, it lists the study itself, as `info` does. `top` limits the number of disputed
    queries, or of regions in an explanation.
    """
    return replace(listing_of(result, study, top), study=study)


@singledispatch
def listing_of(result: Any, study: Study, top: int) -> Listing:
    raise TypeError(f"No command shows a {type(result).__name__}.")

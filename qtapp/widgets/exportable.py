"""How a view that is more than one chart offers itself as a figure."""

from typing import NamedTuple, Protocol, runtime_checkable

from shapescope.core.present.charts.chart import Chart


class ShownFigure(NamedTuple):
    """The `charts` in reading order, of which so many stand `across`."""

    title: str
    charts: list[Chart]
    across: int


@runtime_checkable
class Exportable(Protocol):
    def as_figure(self) -> ShownFigure | None:
        """Return what the view shows now, with its zoom and selection."""

"""The dialog for the size, shape and training of the maps."""

from PySide6.QtWidgets import QWidget

from shapescope.core.algorithms.som.grid import Grid, suggested_grid
from shapescope.core.mapping.maps import MapSettings

from ...model.workbench import Workbench
from ...widgets.controls import Choice, button, column, form, label, panel, row, spin
from ...widgets.dialogs import Sheet


class MapSettingsDialog(Sheet):
    def __init__(self, parent: QWidget, bench: Workbench) -> None:
        now, offered = bench.analysis.settings, suggested_grid(len(bench.study.collection))
        columns, rows = spin(2, 100, now.grid.columns), spin(1, 100, now.grid.rows)
        shape = Choice({"Rectangular": False, "Hexagonal": True})
        shape.setCurrentIndex(now.grid.hexagonal)
        trainer = Choice({"Batch": "batch", "Sequential (MiniSom, slower)": "sequential"})
        trainer.setCurrentIndex(trainer.findData(now.trainer))
        bins = spin(2, 100, now.bins, "Bins of the distance histogram; the paper uses 8.")
        seeds = spin(1, 100, now.seeds, "Maps trained for each space, to measure the spread.")
        seed = spin(0, 10**6, now.seed, "The seed of the map that is shown.")

        def take_offer() -> None:
            columns.setValue(offered.columns)
            rows.setValue(offered.rows)

        def chosen() -> MapSettings:
            grid = Grid(columns.value(), rows.value(), shape.value)
            return MapSettings(grid, trainer.value, seed.value(), seeds.value(), bins.value())

        fields = {
            "Size": panel(row((columns, 1), label("×"), (rows, 1))),
            "": button(
                f"Use {offered.columns} × {offered.rows}, which suits this collection",
                take_offer,
                role="link",
            ),
            "Grid": shape,
            "Training": trainer,
            "Histogram bins": bins,
            "Seeds": seeds,
            "First seed": seed,
        }
        super().__init__(parent, "Map settings", column(form(fields)), "Apply")
        self.accepted.connect(lambda: bench.analysis.use(chosen()))

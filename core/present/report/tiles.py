"""The window's panels as parts of a page, with a column for each space."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from ...arrays import ByteArray, IntArray
from ...comparison.comparing import Comparison
from ...comparison.where_it_works import WhereItWorks
from ...model.study import Study
from ...parallel import spread
from ...progress import Progress
from ..charts.chart import Bars, Chart, Raster
from ..colours import LIGHT
from ..maps.map_charts import item_marks
from ..maps.panels import HISTOGRAM, PLANES, U_MATRIX, PanelStyle, panel
from .embedding import picture_uri

_EXACT_PIXELS = 40_000  # a picture up to this size is cheap to keep pixel for pixel
_WIDEST = 900  # pixels, which no column exceeds on a screen


@dataclass(frozen=True)
class Tile:
    """A panel of one `kind`: a `picture` over the `box` (left, top, width, height) of its chart.

    A histogram has `bars` instead, each a height and a colour, and the height of a `flat` one. A
    `scale` is a colour bar's picture, its two ends and its label. A `title` stands in place
    of the kind.
    """

    kind: str
    caption: str
    title: str = ""
    warn: bool = False
    picture: str = ""
    is_sharp: bool = False
    box: tuple[float, ...] = ()
    bars: Sequence[tuple[float, str]] = ()
    flat: float = 0.0
    scale: tuple[str, ...] = ()
    legend: Sequence[tuple[str, str]] = ()

    @property
    def is_map(self) -> bool:
        return bool(self.picture) and self.kind != PLANES


@dataclass(frozen=True)
class Column:
    """A space's `tiles`, and the `dots` (x, y, diameter) of the items that are lit on its maps."""

    name: str
    score: str
    place: str
    tiles: list[Tile]
    dots: list[tuple[float, ...]]


def _on_paper(chart: Chart) -> ByteArray:
    """Return the chart's rasters, which are of one size, as one opaque picture."""
    from PIL import Image

    layers = [Image.fromarray(each.rgba) for each in chart.layers if isinstance(each, Raster)]
    picture = Image.new("RGBA", layers[0].size, LIGHT["paper"])
    for layer in layers:
        picture.alpha_composite(layer)
    picture.thumbnail((_WIDEST, _WIDEST))
    return np.array(picture.convert("RGB"))


@dataclass(frozen=True)
class Tiles:
    """A source of columns, which draws each tile once."""

    study: Study
    comparison: Comparison
    works: WhereItWorks
    _drawn: dict[tuple[str, str, PanelStyle], Tile] = field(default_factory=dict)

    def columns(
        self,
        names: Sequence[str],
        kinds: Sequence[str],
        progress: Progress,
        style: PanelStyle = PanelStyle(),
        lit: IntArray | None = None,
    ) -> list[Column]:
        ranking = self.comparison.ranking

        def column(name: str) -> Column:
            for kind in kinds:
                if (name, kind, style) not in self._drawn:
                    self._drawn[name, kind, style] = self._tile(name, kind, style)
            trained, dots = self.comparison.maps[name], []
            if lit is not None:
                marks = item_marks(trained.som.grid, trained.cells_of(lit), largest=0.5)
                dots = np.column_stack([marks.x, marks.y, marks.size]).round(3).tolist()
            return Column(
                name=name,
                score=ranking.figure(ranking.scores[name][0]) if name in ranking.scores else "",
                place=ranking.place_words(name),
                tiles=[self._drawn[name, kind, style] for kind in kinds],
                dots=dots,
            )

        return spread(column, names, progress)

    def _tile(self, name: str, kind: str, style: PanelStyle) -> Tile:
        shown = panel(kind, self.study, self.comparison, self.works, name, style)
        if (chart := shown.chart) is None:
            return Tile(kind, shown.caption)
        first = chart.layers[0]
        if kind == HISTOGRAM:
            assert isinstance(first, Bars) and chart.y.limits
            top = chart.y.limits[1]
            bars = [(float(each / top), fill) for each, fill in zip(first.heights, first.colours)]
            return Tile(kind, shown.caption, bars=bars, flat=1 / len(bars) / top)
        assert isinstance(first, Raster)
        pixels, (left, top, right, bottom) = _on_paper(chart), first.box
        is_sharp = not first.smooth and pixels[..., 0].size <= _EXACT_PIXELS
        bar = chart.colour_bar
        is_recoloured = kind == U_MATRIX and style.mode != U_MATRIX
        return Tile(
            kind,
            shown.caption,
            title=chart.title.removeprefix(f"{name}: ").capitalize() if is_recoloured else "",
            warn=shown.warn,
            picture=picture_uri(pixels, lossless=is_sharp),
            is_sharp=is_sharp,
            box=(left, top, right - left, bottom - top),
            scale=(picture_uri(bar.colours[None, ::8], lossless=True), bar.low, bar.high, bar.label)
            if bar
            else (),
            legend=chart.legend,
        )

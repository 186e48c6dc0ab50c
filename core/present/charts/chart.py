"""A chart as data. The window and the exported figures draw the same description."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ...arrays import ByteArray, FloatArray

Values = Sequence[float] | FloatArray


@dataclass(frozen=True)
class Axis:
    """Limits run from the left or the bottom, so (high, low) turns an axis over."""

    label: str = ""
    limits: tuple[float, float] | None = None
    ticks: Sequence[tuple[float, str]] | None = None
    shown: bool = True


@dataclass(frozen=True, eq=False)
class Raster:
    """RGBA whose first row lies at `top`, over the box (left, top, right, bottom).

    It may have other pixels for the `dark` theme.
    """

    rgba: ByteArray
    box: tuple[float, float, float, float]
    smooth: bool = False
    dark: ByteArray | None = None


@dataclass(frozen=True, eq=False)
class Bars:
    """Bars that start at `base`. If they are `lying` (horizontal), `x` runs down the y axis."""

    x: Values
    heights: Values
    width: float
    colours: Sequence[str]
    lying: bool = False
    base: float = 0.0


@dataclass(frozen=True, eq=False)
class Whiskers:
    x: Values
    low: Values
    high: Values
    colour: str = "ink"


@dataclass(frozen=True, eq=False)
class Line:
    """NaN breaks the line. A colour is a role in the palette, or `#rrggbb`."""

    x: Values
    y: Values
    colour: str = "accent"
    label: str = ""
    dashed: bool = False
    width: float = 2.0


@dataclass(frozen=True, eq=False)
class Dots:
    """`size` is a diameter in pixels. A `hollow` dot is a ring, which hides nothing."""

    x: Values
    y: Values
    colour: str = "accent"
    size: float | Values = 8.0
    label: str = ""
    outlined: bool = False
    hollow: bool = False


@dataclass(frozen=True, eq=False)
class Texts:
    """Each text starts at its place, and runs to the right or, if `upright`, upwards.

    With an `anchor` of 0.5 its middle lies there instead, and with 1 its end. A `boxed` one has a
    background. In a figure, texts shrink until 14 letters fit in `pitch` units of x.
    """

    x: Values
    y: Values
    texts: Sequence[str]
    upright: bool = False
    colour: str = "ink"
    anchor: float = 0.0
    boxed: bool = False
    pitch: float = 0.0


@dataclass(frozen=True, eq=False)
class ColourBar:
    colours: ByteArray
    low: str
    high: str
    label: str = ""
    dark: ByteArray | None = None


Layer = Raster | Bars | Whiskers | Line | Dots | Texts


@dataclass(frozen=True, eq=False)
class Chart:
    """A `square` chart has one unit as long in x as in y. Its `legend` has names and colours."""

    title: str
    layers: Sequence[Layer]
    x: Axis = Axis()
    y: Axis = Axis()
    square: bool = False
    colour_bar: ColourBar | None = None
    legend: Sequence[tuple[str, str]] = ()

    def adding(self, *layers: Layer) -> "Chart":
        return replace(self, layers=[*self.layers, *layers])


def picture_chart(title: str, picture: Raster, colour_bar: ColourBar | None = None) -> Chart:
    left, top, right, bottom = picture.box
    x, y = Axis(limits=(left, right), shown=False), Axis(limits=(bottom, top), shown=False)
    return Chart(title, [picture], x, y, square=True, colour_bar=colour_bar)

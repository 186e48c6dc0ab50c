"""Palettes and colour maps, chosen to stay distinct for colour-blind viewers."""

from functools import cache

import numpy as np

from ..arrays import ByteArray, FloatArray

# Each role's colour in the light and the dark theme. The hues are from Okabe and Ito's set.
_ROLES = {
    "mark": ("#ff7f0e", "#ff7f0e"),  # visible on every colour map
    "pointer": ("#1f66d0", "#1f66d0"),  # a ring with a white halo
    "waste": ("#f0506e", "#f0506e"),  # the frame of a redundant plane
    "white": ("#ffffff", "#ffffff"),
    "series1": ("#e69f00", "#e69f00"),
    "series2": ("#009e73", "#009e73"),
    "series3": ("#cc79a7", "#cc79a7"),
    "paper": ("#ffffff", "#1d212b"),
    "ground": ("#f5f6f9", "#14171e"),
    "land": ("#f7f8fb", "#363d4e"),
    "line": ("#dfe2e9", "#343a49"),
    "ink": ("#1b2130", "#e6e9f0"),
    "muted": ("#626b7d", "#9aa3b5"),
    "faint": ("#98a0b0", "#687186"),  # the third grey: for what is switched off
    "accent": ("#1f66d0", "#62a0ff"),
    "strong": ("#7fb0f7", "#3670c9"),
    "soft": ("#b7d0f5", "#2f5794"),
    "pale": ("#d3e2f9", "#284069"),
    "tint": ("#e4edfc", "#24334f"),
    "missed": ("#fdece1", "#45301f"),
    "good": ("#00785a", "#3ecfa3"),
    "bad": ("#c24a00", "#ff9152"),
}
LIGHT = {role: light for role, (light, _) in _ROLES.items()}
DARK = {role: dark for role, (_, dark) in _ROLES.items()}
SERIES = ("accent", "series1", "series2", "series3", "muted", "bad")


# The U-matrix runs from near to far. In the dark theme its valleys do not glare.
RIDGES, DARK_RIDGES = "ridges", "dark ridges"
_RAMPS = {
    RIDGES: ("#f6fbfa", "#b9d6d5", "#7b9cb0", "#474f7e", "#14122a"),
    DARK_RIDGES: ("#c4dfdf", "#7fa7b3", "#4d6b8f", "#2b2f61", "#07050f"),
}


@cache
def colour_map(name: str) -> ByteArray:
    """Return 256 RGBA entries of one of our ramps, or of one of matplotlib's colour maps."""
    if name in _RAMPS:
        stops = np.array([[*rgb_of(stop), 255] for stop in _RAMPS[name]]).T
        along = np.linspace(0, stops.shape[1] - 1, 256)
        ramp = [np.interp(along, np.arange(len(channel)), channel) for channel in stops]
        return np.column_stack(ramp).round().astype(np.uint8)
    from matplotlib import colormaps

    return colormaps[name](np.linspace(0, 1, 256), bytes=True)


def paint(shares: FloatArray, name: str) -> ByteArray:
    """Return the RGBA colours of values from 0 to 1 in the colour map `name`."""
    return colour_map(name).take((np.clip(shares, 0, 1) * 255).astype(np.uint8), axis=0)


_FROM_OKLAB = np.array([[1, 0.39634, 0.21580], [1, -0.10556, -0.06385], [1, -0.08948, -1.29149]])
_FROM_CONES = np.array(
    [[4.07674, -3.30771, 0.23097], [-1.26844, 2.60976, -0.34132], [-0.00420, -0.70342, 1.70761]]
)


def from_oklch(
    light: FloatArray | float, chroma: FloatArray | float, turns: FloatArray
) -> ByteArray:
    """Return RGBA colours of an Oklab lightness and chroma, with hues as shares of the circle."""
    angles = np.radians(255) + 2 * np.pi * turns
    lab = np.stack(np.broadcast_arrays(light, chroma * np.cos(angles), chroma * np.sin(angles)))
    rgb = np.clip(_FROM_CONES @ (_FROM_OKLAB @ lab) ** 3, 0, 1).T ** (1 / 2.2)
    return (np.hstack([rgb, np.ones((len(turns), 1))]) * 255).astype(np.uint8)


@cache
def class_colours(count: int = 128) -> ByteArray:
    """Return RGBA colours that show on both light and dark backgrounds.

    Their hues turn by the golden angle, and their lightness in a cycle of three, which keeps
    neighbours apart for colour-blind viewers too.
    """
    steps = np.arange(count)
    light, chroma = np.array([[0.66, 0.135], [0.74, 0.13], [0.81, 0.105]])[steps % 3].T
    return from_oklch(light, chroma, steps * 137.508 / 360)


def as_hex(colour: ByteArray) -> str:
    return f"#{colour[:3].tobytes().hex()}"


def rgb_of(colour: str) -> ByteArray:
    """Return the three bytes of `#rrggbb`."""
    return np.frombuffer(bytes.fromhex(colour[1:]), np.uint8)


def class_colour(code: int) -> str:
    """Return a class's colour as `#rrggbb`."""
    palette = class_colours()
    return as_hex(palette[code % len(palette)])

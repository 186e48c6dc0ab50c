"""Star glyphs of vectors, for items without a picture. Similar vectors look similar."""

import colorsys

import numpy as np

from ...algorithms.distances.axes import principal_axes
from ...arrays import ByteArray, FloatArray, sample_rows
from ...memo import Memo
from ...model.space import Space
from ...model.study import Study

_RAYS = 12
_SAMPLE_ROWS = 1000
_FINE = 3  # the supersampling factor
_axes: Memo[tuple[FloatArray, FloatArray]] = Memo(4)


def glyph_space(study: Study) -> Space:
    """Return the first of the spaces that describe the most items."""
    return max(study.originals, key=lambda space: len(space.rows))


def _mean_and_axes(space: Space) -> tuple[FloatArray, FloatArray]:
    """Return the mean and the leading principal axes, scaled to unit standard deviation."""
    points = space.metric.apply(space.vectors[sample_rows(len(space.rows), _SAMPLE_ROWS)])
    axes, deviations = principal_axes(points - points.mean(axis=0), _RAYS)
    return points.mean(axis=0), axes / deviations


def glyph(space: Space, vector: FloatArray, size: int) -> ByteArray:
    """Return a star with a ray per principal axis. The ring is the mean; two axes set the hue."""
    from PIL import Image, ImageDraw

    mean, axes = _axes.get(space.key, lambda: _mean_and_axes(space))
    scores = np.zeros(max(axes.shape[1], 3))
    scores[: axes.shape[1]] = (space.metric.apply(vector[None])[0] - mean) @ axes
    half = _FINE * size / 2
    reach = half * (0.52 + 0.42 * np.tanh(scores / 1.5))
    angles = 2 * np.pi * np.arange(len(scores)) / len(scores)
    corners = list(zip(half + reach * np.sin(angles), half - reach * np.cos(angles)))
    hue = np.arctan2(scores[1], scores[0]) / (2 * np.pi) % 1
    strength = 0.15 + 0.45 * np.tanh(np.hypot(*scores[:2]))
    colour = tuple(round(255 * part) for part in colorsys.hls_to_rgb(hue, 0.52, strength))
    image = Image.new("RGBA", (_FINE * size,) * 2, (*colour, 0))
    pen, line = ImageDraw.Draw(image), max(2, _FINE * size // 64)
    pen.polygon(corners, fill=(*colour, 150))
    pen.line([*corners, *corners[:2]], (*colour, 255), line, joint="curve")
    pen.circle((half, half), 0.52 * half, outline=(128, 128, 128, 150), width=line // 2)
    return np.array(image.reduce(_FINE))

"""The atlas as a picture: its ground, which the window shares, and the whole as a figure."""

import textwrap

import numpy as np

from ...algorithms.som.atlas import Atlas, Tiles
from ...algorithms.som.regions import outline
from ...algorithms.som.umatrix import u_matrix
from ...arrays import ByteArray, FloatArray
from ...mapping.atlas import Exploration, name_places
from ...mapping.maps import SpaceMap
from ...model.study import Study
from ...progress import SILENT, Progress
from ..charts.chart import Chart, Layer, Line, Raster, Texts, picture_chart
from ..charts.score_charts import shortened
from ..colours import class_colour, class_colours
from ..scenes.previews import display_of, face

_GROUND_PIXELS, _FIGURE_PIXELS = 480, 1800
RIDGE = (8, 12, 28)
MOST_SHADE, TINT = 0.5, 0.42  # opacities that show borders and classes without hiding the tiles


def _pixel_places(atlas: Atlas) -> tuple[FloatArray, FloatArray]:
    left, top, right, bottom = atlas.box
    scale = _GROUND_PIXELS / max(right - left, bottom - top)
    x, y = (
        low + (np.arange(count := max(1, round(scale * span))) + 0.5) * span / count
        for low, span in ((left, right - left), (top, bottom - top))
    )
    return x, y


def ridges(trained: SpaceMap, atlas: Atlas) -> ByteArray:
    """The U-matrix as a smooth shade over the atlas's box: clear where prototypes are near."""
    positions, values = u_matrix(trained.som.grid, trained.distances)
    low, high = np.quantile(values, [0.1, 0.99])
    across, down = (
        np.exp(-np.minimum(np.square((along[:, None] - positions[:, axis]) / 0.3), 40))
        for axis, along in enumerate(_pixel_places(atlas))
    )
    heights = ((down * values) @ across.T) / (down @ across.T)
    rgba = np.empty((*heights.shape, 4), np.uint8)
    rgba[..., :3] = RIDGE
    rgba[..., 3] = 255 * MOST_SHADE * np.clip((heights - low) / (high - low or 1), 0, 1) ** 1.5
    return rgba


def _tints(found: Exploration) -> ByteArray:
    from scipy.spatial import KDTree

    places = np.stack(np.meshgrid(*_pixel_places(found.atlas)), axis=-1)
    codes = found.held[KDTree(found.trained.som.grid.positions).query(places)[1]]
    rgba = class_colours().take(codes, axis=0, mode="wrap")
    rgba[..., 3] = np.where(codes >= 0, round(255 * TINT), 0)
    return rgba


def tile_layers(
    study: Study, trained: SpaceMap, atlas: Atlas, tiles: Tiles, pixels: int, progress: Progress
) -> list[Layer]:
    """Return the tiles' pictures as one raster that is `pixels` wide, and their texts."""
    from PIL import Image

    left, top, right, bottom = atlas.box
    scale, texts = pixels / max(right - left, bottom - top), []
    sheet = Image.new("RGBA", (round(scale * (right - left)), round(scale * (bottom - top))))
    share = display_of(study.collection).tile_share - 0.02  # print needs a slightly wider gap
    for item, centre, side in progress.over(list(zip(*tiles))):
        size = max(4, round(share * side * scale))
        seen = face(study, int(trained.rows[item]), size)
        texts.append(seen if isinstance(seen, str) else "")
        if isinstance(seen, np.ndarray):
            corner = np.round((centre - (left, top)) * scale - size / 2).astype(int)
            sheet.alpha_composite(Image.fromarray(seen), tuple(np.maximum(corner, 0).tolist()))
    layers: list[Layer] = [Raster(np.array(sheet), atlas.box, smooth=True)]
    if any(texts):
        wrapped = [textwrap.fill(text, 16, max_lines=5, placeholder="…") for text in texts]
        x, y = tiles.centres.T
        layers.append(Texts(x, y, wrapped, anchor=0.5, pitch=0.75 * float(tiles.sides.min())))
    return layers


def region_names(found: Exploration, unit: float) -> list[Layer]:
    """Return the names that do not overlap, where ten letters are `unit` cells long."""
    named, taken, box = [], list[tuple[float, float, float]](), found.atlas.box
    for region, (middle, low) in zip(found.regions, name_places(found).tolist()):
        name = shortened(found.names[region.code], 20)
        half = 0.05 * unit * (len(name) + 1.5)
        across = min(max(middle, box[0] + half), box[2] - half)
        if all(
            abs(low - b) > 0.3 * unit or abs(across - a) > half + reach for a, b, reach in taken
        ):
            taken.append((across, low, half))
            named.append((across, low - 0.12 * unit, name))
    if not named:
        return []
    xs, ys, names = zip(*named)
    return [Texts(xs, ys, names, anchor=0.5, boxed=True, pitch=1.35 * unit)]


def atlas_chart(study: Study, found: Exploration, progress: Progress = SILENT) -> Chart:
    atlas, grid = found.atlas, found.trained.som.grid
    tiles = atlas.tiles(max(grid.columns, grid.rows) / (6 if study.collection.shows_texts else 12))
    layers: list[Layer] = [Raster(_tints(found), atlas.box)]
    for region in found.regions:
        sides = np.pad(
            outline(grid, region.cells), ((0, 0), (0, 1), (0, 0)), constant_values=np.nan
        )
        x, y = sides.reshape(-1, 2).T
        layers.append(Line(x, y, class_colour(region.code), width=1.2))
    layers += tile_layers(study, found.trained, atlas, tiles, _FIGURE_PIXELS, progress)
    layers += region_names(found, grid.columns / 12)
    ground = Raster(ridges(found.trained, atlas), atlas.box, smooth=True)
    return picture_chart(f"{found.space}: {found.summary}", ground).adding(*layers)

"""Whether two images are one picture, resized, saved again, mirrored or lightly edited."""

from functools import cached_property

import numpy as np

from ...arrays import FloatArray
from ..copies import DuplicateRelation, Match
from .picture import Picture, flattened
from .reading import ImageFile

_SIDE, _TILES, _FINEST = 64, 4, 384
_LIKE_LAYOUT, _LIKE_TILE, _KEPT_TILES = 0.6, 0.85, 0.7
_SAME_MEAN, _SAME_SPOT = 0.03, 0.14  # of full brightness


class Miniature:
    def __init__(self, file: ImageFile) -> None:
        picture = Picture(flattened(file.decoded(2 * _SIDE, 16 * _SIDE)))
        self.file, self.grey = file, picture.grey(_SIDE)
        self.aspect = picture.image.width / picture.image.height
        self.nbytes = len(file.data) + 3 * self.grey.nbytes

    @cached_property
    def blurred(self) -> FloatArray:
        """With a mean of 0 and a deviation of 1."""
        from scipy.ndimage import gaussian_filter

        blurred = gaussian_filter(self.grey, 2, mode="nearest")
        return (blurred - blurred.mean()) / (blurred.std() + 1e-6)


def match_images(first: Miniature, second: Miniature, favoured: bool = False) -> Match | None:
    stretch = abs(np.log(first.aspect / second.aspect))
    for way in (1, -1):
        ours, theirs = first.grey, second.grey[:, ::way]
        gap = float(np.abs(ours - theirs).mean())
        if stretch < 0.04 and gap < _SAME_MEAN and _is_unchanged(first.file, second.file, way):
            scale = float(f"{second.file.longer_side / first.file.longer_side:.4g}")
            relation: DuplicateRelation = (
                "mirrored" if way < 0 else "same" if scale == 1 else "scaled"
            )
            return Match(relation, scale, round(gap, 4), is_mirrored=way < 0)
    for way in (1, -1):
        blurred = second.blurred[:, ::way]
        if np.mean(first.blurred * blurred) > _LIKE_LAYOUT:
            ours, theirs = _registered(first, second.grey[:, ::way], blurred)
            if (shared := _shared_tiles(ours, theirs)) >= _KEPT_TILES:
                gap = round(float(np.abs(ours - theirs).mean()), 4)
                return Match("revised", 1.0, gap, shared, is_mirrored=way < 0)
    return None


def _is_unchanged(first: ImageFile, second: ImageFile, way: int) -> bool:
    """At half the smaller one's size, where compression no longer shows but another word does."""
    from scipy.ndimage import uniform_filter

    side = int(np.clip(min(first.longer_side, second.longer_side) // 2, 8, _FINEST))
    ours, theirs = (
        Picture(flattened(file.decoded(3 * side, 24 * side))).rgb(side) for file in (first, second)
    )
    gaps = np.abs(ours - theirs[:, ::way]).mean(axis=2)
    return bool(gaps.mean() < _SAME_MEAN and uniform_filter(gaps, 5).max() < _SAME_SPOT)


def _registered(
    first: Miniature, grey: FloatArray, blurred: FloatArray
) -> tuple[FloatArray, FloatArray]:
    """The middle of both, after Lucas and Kanade's fit of the stretch and shift that a crop
    makes."""
    from scipy.ndimage import map_coordinates

    middle = (_SIDE - 1) / 2
    inner = np.s_[_SIDE // 8 : -_SIDE // 8, _SIDE // 8 : -_SIDE // 8]
    places = np.mgrid[:_SIDE, :_SIDE][:, *inner] - middle
    few, target = places[:, ::2, ::2].reshape(2, -1), first.blurred[inner][::2, ::2].ravel()
    slopes = np.array(
        [each[inner][::2, ::2].ravel() for each in np.array(np.gradient(first.blurred))]
    )
    solver = np.linalg.pinv(np.vstack([slopes * few, slopes, target, np.ones(len(target))]).T)
    stretch, shift = np.ones(2), np.zeros(2)
    for _ in range(8):
        where = few * stretch[:, None] + shift[:, None] + middle
        step = solver @ map_coordinates(blurred, where, order=1, mode="nearest")
        step = step[:4] / max(step[4], 0.3)
        stretch, shift = np.clip(stretch - step[:2], 0.7, 1.4), shift - step[2:]
    where = places * stretch[:, None, None] + shift[:, None, None] + middle
    return first.grey[inner], map_coordinates(grey, where, order=1, mode="nearest")


def _shared_tiles(ours: FloatArray, theirs: FloatArray) -> float:
    """The share of the tiles with fine detail in which that detail agrees."""
    from scipy.ndimage import gaussian_filter

    def details(grey: FloatArray) -> FloatArray:
        fine = gaussian_filter(grey, 0.7) - gaussian_filter(grey, 1.6)
        side = len(fine) // _TILES
        return fine.reshape(_TILES, side, _TILES, side).swapaxes(1, 2).reshape(_TILES**2, -1)

    both = np.stack([details(ours), details(theirs)])
    strengths: FloatArray = np.linalg.norm(both, axis=2)
    detailed = strengths.max(axis=0) > max(0.15 * strengths.max(), 0.01)
    agreeing = both.prod(axis=0).sum(axis=1) > _LIKE_TILE * strengths.prod(axis=0)
    return float(agreeing[detailed].mean()) if detailed.sum() >= _TILES else 0.0

"""Whether two images are one picture, resized, saved again, turned, mirrored or lightly edited."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ....arrays import FloatArray
from ...copies import DuplicateRelation, Match
from ..picture import flattened
from ..reading import ImageFile
from ..samples import Encoding, deep_levels, planes, read_samples
from .differences import Difference, difference, peak_region, spots
from .turns import TURNS, Region, Turn

# benchmarks/duplicates/duplicate_images.py chose these. Stricter values miss copies, and looser
# ones join other pictures.
_SIDE, _TILES = 64, 4
_MIDDLE = (_SIDE - 1) / 2
_INNER = np.s_[_SIDE // 8 : -_SIDE // 8, _SIDE // 8 : -_SIDE // 8]  # what a light crop keeps
_LIKE_LAYOUT, _LIKE_TILE, _KEPT_TILES = 0.6, 0.85, 0.7
_ALIGNED = 0.9  # the correlation of miniatures from which the files are compared in full
_FINEST = 2048  # pixels along the longer side: more see smaller marks, and take longer
_FEWEST_SPOTS = 12  # a simple shape has fewer, and may well be drawn twice
_FAINT = 0.035  # below this contrast, codecs erase the finest detail, so coarser is compared
_KEPT_VARIANCE = 0.75  # a smaller copy with less has lost its print or texture


class Miniature:
    """A small grey copy of an image, standardised so that exposure does not matter."""

    def __init__(self, file: ImageFile) -> None:
        from PIL import Image
        from scipy.ndimage import gaussian_filter

        image = flattened(file.decoded(2 * _SIDE, 16 * _SIDE))
        self.file = file
        self.encoding = Encoding.of(file)
        self.aspect = image.width / image.height
        if self.encoding.is_deep:
            values = read_samples(file)
            image = Image.fromarray(deep_levels(values, values)[..., 0])
        grey = np.asarray(image.convert("F").resize((_SIDE, _SIDE), Image.Resampling.BILINEAR))
        self.contrast = float(grey.std()) / 255
        self.grey = _standardised(grey)
        self.blurred = _standardised(gaussian_filter(self.grey, 2, mode="nearest"))
        self.nbytes = len(file.data) + 3 * self.grey.nbytes


def _standardised(grey: FloatArray) -> FloatArray:
    return (grey - grey.mean()) / (grey.std() + 1e-4)


def match_images(first: Miniature, second: Miniature, favoured: bool = False) -> Match | None:
    """Return how the two relate, trying each turn under which their layouts are alike."""
    likeness = {turn: float(np.mean(first.blurred * turn.undo(second.blurred))) for turn in TURNS}
    turns = sorted(
        (turn for turn in TURNS if likeness[turn] > _LIKE_LAYOUT),
        key=lambda turn: -round(likeness[turn], 2),  # a symmetric picture is not called turned
    )
    if max(first.contrast, second.contrast) < 1e-5:
        turns = [Turn()]
    differences: dict[Turn, Difference] = {}
    if aligned := _aligned(first, second, turns):
        samples = [read_samples(each.file) for each in (first, second)]
        for turn in aligned:
            found = _compared(first, second, samples[0], turn.undo(samples[1]), turn)
            if isinstance(found, Match):
                return found
            if found:
                differences[turn] = found
    for turn in turns[:3]:
        if match := _revision(first, second, turn, differences.get(turn)):
            return match
    return None


def _aligned(first: Miniature, second: Miniature, turns: Sequence[Turn]) -> list[Turn]:
    """Return the turns under which the miniatures coincide about as well as under the best."""
    gaps = {}
    for turn in turns:
        aspect = 1 / second.aspect if turn.quarters % 2 else second.aspect
        if abs(np.log(first.aspect / aspect)) < 0.04:
            gaps[turn] = float(np.mean((first.grey - turn.undo(second.grey)) ** 2)) / 2
    limit = min(1 - _ALIGNED, 2 * min(gaps.values(), default=0) + 1e-3)
    return [turn for turn, gap in gaps.items() if gap <= limit]


def _compared(
    first: Miniature, second: Miniature, ours: np.ndarray, theirs: np.ndarray, turn: Turn
) -> Match | Difference | None:
    """Return the match if the aligned samples are one picture, or else how they differ."""
    if first.encoding.is_deep != second.encoding.is_deep:
        return Difference(np.inf, (0, 0, 1, 1), "in bit depth")
    is_resampled = ours.shape[:2] != theirs.shape[:2]
    is_equal = np.array_equal(ours, theirs, equal_nan=first.encoding.is_deep)
    unread = first.encoding.unread or second.encoding.unread
    if is_equal and unread:
        return Difference(0, (0, 0, 1, 1), f"at most {unread}")
    if is_equal and turn == Turn():
        return Match("same")
    step = first.encoding.step + second.encoding.step
    if not (is_equal or is_resampled or step):
        return _exact_difference(ours, theirs)
    if first.encoding.is_deep:
        if not is_equal and max(ours.shape[2], theirs.shape[2]) > 1:
            return Difference(np.inf, (0, 0, 1, 1), "in size")  # a mean of bands could hide more
        ours, theirs = deep_levels(ours, ours), deep_levels(theirs, ours)
    smaller, larger = sorted((ours, theirs), key=lambda each: each.shape[0] * each.shape[1])
    size = _fitted_size(smaller, _FINEST)
    our_planes, their_planes = planes(ours, size), planes(theirs, size)
    found = difference(our_planes, their_planes, is_resampled=is_resampled, step=step)
    if found.excess > 1 or found.kind or unread:
        return found
    shown = our_planes[0] - our_planes[-1] / 2 if len(our_planes) > 1 else our_planes[0]
    if not _has_detail(shown) or (is_resampled and _loses_detail(larger, smaller)):
        return replace(found, kind="at most in detail too fine or faint to compare")
    scale = float(f"{max(theirs.shape[:2]) / max(ours.shape[:2]):.4g}")
    relation: DuplicateRelation = "scaled" if is_resampled else "same"
    return Match(
        "mirrored" if turn.is_mirrored else relation,
        scale=scale,
        deviation=round(float(np.abs(our_planes[0] - their_planes[0]).mean()) / 255, 4),
        is_mirrored=turn.is_mirrored,
        turned=90 * turn.quarters,
    )


def _exact_difference(ours: np.ndarray, theirs: np.ndarray) -> Difference:
    """Return where two lossless files of one size differ. No codec excuses any of it."""
    is_plain = ours.dtype == theirs.dtype == np.uint8
    if ours.shape[2] != theirs.shape[2]:
        return Difference(np.inf, (0, 0, 1, 1), "in transparency" if is_plain else "in bands")
    if not is_plain:
        ours, theirs = deep_levels(ours, ours), deep_levels(theirs, ours)
    gaps = np.maximum(ours, theirs) - np.minimum(ours, theirs)
    for axis in (0, 1):
        starts = np.arange(0, gaps.shape[axis], gaps.shape[axis] // 128 + 1)
        gaps = np.maximum.reduceat(gaps, starts, axis)
    return Difference(np.inf, peak_region(gaps.max(axis=2).astype(np.float32)))


def _fitted_size(samples: np.ndarray, longest: int) -> tuple[int, int]:
    """Return the width and height of `samples`, shrunk until neither is over `longest`."""
    height, width = samples.shape[:2]
    factor = min(longest / max(height, width), 1)
    return max(round(width * factor), 1), max(round(height * factor), 1)


def _has_detail(grey: FloatArray) -> bool:
    """Return whether it has enough blobs and corners, at sizes where jagged edges give none."""
    sizes = (_SIDE, _SIDE), _fitted_size(grey, min(4 * _SIDE, max(grey.shape) // 2))
    return any(spots(planes(grey[..., None], size)[0]).sum() >= _FEWEST_SPOTS for size in sizes)


def _loses_detail(larger: np.ndarray, smaller: np.ndarray) -> bool:
    """Return whether shrinking lost so much detail that the smaller may be of another original."""
    middle = np.s_[..., min(1, larger.shape[2] - 1)]  # green, or the only channel
    return bool(smaller[middle].var() < _KEPT_VARIANCE * larger[middle].var(dtype=np.float32))


def _revision(
    first: Miniature, second: Miniature, turn: Turn, found: Difference | None
) -> Match | None:
    """Return a match if most of the detail agrees, after the stretch and shift of a crop."""
    from scipy.ndimage import gaussian_filter, map_coordinates

    grain = 1.7 if max(first.contrast, second.contrast) < _FAINT else 1
    unmoved = np.ones(2), np.zeros(2)  # a bold stamp misleads the fit
    for stretch, shift in (_registration(first, turn.undo(second.blurred)), unmoved):
        places = (np.mgrid[:_SIDE, :_SIDE].T - _MIDDLE) * stretch + shift + _MIDDLE
        theirs = map_coordinates(turn.undo(second.grey), places.T, order=1, mode="nearest")
        if (shared := _shared_tiles(first.grey[_INNER], theirs[_INNER], grain)) >= _KEPT_TILES:
            break
    else:
        return None
    is_common = ((places > -0.5) & (places < _SIDE - 0.5)).all(axis=2).T
    if min(spots(grey)[is_common].sum() for grey in (first.grey, theirs)) < _FEWEST_SPOTS:
        return None
    gaps = np.abs(first.grey - theirs) * is_common
    is_reframed = np.abs(shift).max() + _MIDDLE * np.abs(stretch - 1).max() > 0.75
    if is_reframed or not found:
        kind = "in framing" if is_reframed else ""
        found = Difference(np.inf, peak_region(gaussian_filter(gaps, 1.5)), kind)
    corners = (np.reshape(found.region, (2, 2)) - 0.5) * stretch[::-1] + shift[::-1] / _SIDE + 0.5
    left, top, right, bottom = np.clip(corners, 0, 1).ravel().tolist()
    regions = found.region, turn.moved((left, top, right, bottom))
    return Match(
        "revised",
        deviation=round(float(gaps[is_common].mean()) * first.contrast, 4),
        shared=shared,
        is_mirrored=turn.is_mirrored,
        turned=90 * turn.quarters,
        where=tuple(_where_text(found.kind, region) for region in regions),
        regions=tuple(tuple(round(float(side), 3) for side in region) for region in regions),
    )


def _where_text(kind: str, region: Region) -> str:
    left, top, right, bottom = region
    if (right - left) * (bottom - top) > 0.5 or kind.startswith("at most"):
        return kind or "in most of the picture"
    place = (
        ("at the upper left", "at the top", "at the upper right"),
        ("at the left", "in the middle", "at the right"),
        ("at the lower left", "at the bottom", "at the lower right"),
    )[min(int(1.5 * (top + bottom)), 2)][min(int(1.5 * (left + right)), 2)]
    return f"{kind}, most {place}" if kind else place


def _registration(first: Miniature, blurred: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Return Lucas and Kanade's fit of the stretch and shift that a crop makes, down and across."""
    from scipy.ndimage import map_coordinates

    places = np.mgrid[:_SIDE, :_SIDE][:, *_INNER] - _MIDDLE
    few = places[:, ::2, ::2].reshape(2, -1)
    target = first.blurred[_INNER][::2, ::2].ravel()
    slopes = np.array(
        [each[_INNER][::2, ::2].ravel() for each in np.array(np.gradient(first.blurred))]
    )
    solver = np.linalg.pinv(np.vstack([slopes * few, slopes, target, np.ones(len(target))]).T)
    stretch, shift = np.ones(2), np.zeros(2)
    for _ in range(8):
        where = few * stretch[:, None] + shift[:, None] + _MIDDLE
        step = solver @ map_coordinates(blurred, where, order=1, mode="nearest")
        step = step[:4] / max(step[4], 0.3)
        stretch, shift = np.clip(stretch - step[:2], 0.7, 1.4), shift - step[2:]
    return stretch, shift


def _shared_tiles(ours: FloatArray, theirs: FloatArray, grain: float) -> float:
    """Return the share of the tiles with detail, about `grain` pixels wide, in which it agrees."""
    from scipy.ndimage import gaussian_filter

    def details(grey: FloatArray) -> FloatArray:
        fine = gaussian_filter(grey, 0.7 * grain) - gaussian_filter(grey, 1.6 * grain)
        side = len(fine) // _TILES
        return fine.reshape(_TILES, side, _TILES, side).swapaxes(1, 2).reshape(_TILES**2, -1)

    both = np.stack([details(ours), details(theirs)])
    strengths: FloatArray = np.linalg.norm(both, axis=2)
    # A bright stamp on a dark photo would set its contrast, so the median tile does.
    gain = np.median((strengths[0] + 0.01) / (strengths[1] + 0.01))
    both[1] *= gain
    strengths[1] *= gain
    detailed = strengths.max(axis=0) > max(0.07 * strengths.min(axis=0).max(), 0.04)
    agreeing = both.prod(axis=0).sum(axis=1) > _LIKE_TILE * strengths.prod(axis=0)
    return float(agreeing[detailed].mean()) if detailed.sum() >= _TILES else 0.0

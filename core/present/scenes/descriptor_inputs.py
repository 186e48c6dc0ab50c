"""What a built-in descriptor sees of an item, with one component marked, for the viewer."""

import math
from typing import NamedTuple

import numpy as np

from ...arrays import BoolArray, ByteArray, FloatArray
from ...errors import ShapescopeError
from ...media.pretrained.chunking import without_length
from ...model.space import Space
from ...model.study import Study
from ..colours import LIGHT
from .viewer_items import MAX_SHOWN_LETTERS, ViewerItem

_PIXELS = 192  # the least height of one picture
_GAP = 4
_MARK = np.frombuffer(bytes.fromhex(LIGHT["mark"][1:]), np.uint8) / 255
_TINT = 0.35  # more shows the place better, and what lies in it worse


class MarkedInput(NamedTuple):
    item: ViewerItem
    sentence: str


def marked_input(study: Study, space: Space, component: int, row: int) -> MarkedInput:
    """Return what the space's descriptor sees of the item in `row`, and how to read that."""
    collection, medium = study.collection, study.collection.medium
    sources = [component]
    while space.transform and space.transform.merge:
        plan = space.transform.merge.plan
        sources = [source for each in sources for source in plan[each]]
        space = study.parents(space)[0]
    if space.parents:
        raise ShapescopeError(
            "This space mixes other spaces' components, so its own have no place."
        )
    extractor = space.extracted.extractor if space.extracted else ""
    show = medium.inputs.get(without_length(medium, extractor)) if medium else None
    if not (medium and show):
        raise ShapescopeError(
            "Only a built-in descriptor with its default settings can show where a component lies."
        )
    prepared = medium.prepare(collection.load(row))
    if isinstance(prepared, str):
        prepared = prepared[:MAX_SHOWN_LETTERS]
    # Merged components may belong to pictures of different kinds, and the first decides.
    first, *others = (show(prepared, each, space.components[each]) for each in sources)
    alike = [first, *(each for each in others if each.about == first.about)]
    places = [each.place for each in alike if each.place is not None]
    if isinstance(first.shown, str):
        spans = [(int(start), int(end)) for place in places for start, end in place]
        item = ViewerItem(collection.name(row), text=first.shown, marks=spans)
        is_marked = bool(spans)
    else:
        mask = np.zeros(first.shown.shape[:3], bool)
        for place in places:
            mask |= np.asarray(place)
        item = ViewerItem(collection.name(row), _montage(first.shown, mask))
        is_marked = bool(mask.any())
    if not places:
        reading = "This component gathers from all of it, and has no one place."
    elif is_marked:
        reading = "This component comes from the marked part."
    else:
        reading = "This item has nothing at the component's place."
    return MarkedInput(item, f"{first.about}. {reading}")


def _montage(pictures: FloatArray, mask: BoolArray) -> ByteArray:
    """Return the pictures in rows of up to three, with the `mask` tinted and outlined."""
    from scipy.ndimage import binary_erosion

    zoom = math.ceil(_PIXELS / pictures.shape[1])
    pictures = pictures.repeat(zoom, axis=1).repeat(zoom, axis=2)
    mask = mask.repeat(zoom, axis=1).repeat(zoom, axis=2)
    rgb = pictures if pictures.ndim == 4 else pictures[..., None]
    inner = binary_erosion(mask, np.ones((1, 5, 5), bool))
    tint = np.where(inner, _TINT, mask)[..., None]
    rgba = np.full((*mask.shape, 4), 255, np.uint8)
    rgba[..., :3] = 255 * np.clip((1 - tint) * rgb + tint * _MARK, 0, 1)
    tiles = np.pad(rgba, ((0, 0), (_GAP, _GAP), (_GAP, _GAP), (0, 0)))
    return np.vstack([np.hstack(list(tiles[i : i + 3])) for i in range(0, len(tiles), 3)])

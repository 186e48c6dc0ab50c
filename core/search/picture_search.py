"""A sketch or a photo against meshes, and a sketch against photos, by a network of captions.

A drawing lies far from any rendering or photo, whatever it shows. The text tower says in which
direction: from "a 3D model of a thing" to "a sketch of a thing". The query is moved back along it.
"""

import numpy as np

from ..arrays import FloatArray, IntArray, map_rows, sample_rows
from ..errors import ShapescopeError, needs_extra
from ..media.image.descriptors.network import describe_pictures
from ..media.image.descriptors.quick_network import embed_drawing
from ..media.image.drawings import Stroke, find_ink, strokes_ink
from ..media.image.picture import Picture
from ..media.image.reading import ImageFile
from ..media.pretrained import networks
from ..media.registry import IMAGE
from ..memo import Memo
from ..model.collection import Collection
from ..model.space import Space
from ..model.study import Study
from ..progress import SILENT, Progress
from ..wording import plural
from .word_search import TextEncoder, captioned_network, find_text_encoder

Depiction = ImageFile | tuple[Stroke, ...]

_SKETCH = "a sketch of a {}."
# How much of the style gap and of the items' mean is taken off a picture's vector. Both are chosen
# by benchmarks/media/sketches.py, where photos gain nothing from the first.
_GAP_SHARE, _MEAN_SHARE = 0.55, 0.9
_WHITENING = 0.2  # a power of the items' variances: more lets rare traits count, and noise too
_embedded: Memo[FloatArray] = Memo(256)
_whitenings: Memo[tuple[FloatArray, FloatArray, FloatArray]] = Memo(2)


def takes_pictures(collection: Collection) -> bool:
    """Whether a network could find such items by a sketch."""
    return bool(collection.medium and collection.medium.phrases)


def what_pictures_need(study: Study) -> str:
    """Why the study cannot be searched by a sketch or a photo; empty if it can."""
    medium = study.collection.medium
    if not (medium and medium.phrases):
        return "Only meshes and photos can be searched by a sketch."
    if find_text_encoder(study):
        return ""
    needs = (
        f"Finding {plural(medium.name)} by a {'sketch' if medium is IMAGE else 'picture'} "
        f"needs the network '{captioned_network(medium)}'"
    )
    if not networks.can_run_networks():
        return f"{needs}. {needs_extra('neural', 'It')}"
    if find_text_encoder(study, may_download=True):
        return f"{needs}, whose model is not here yet; update the study to download it."
    return f"{needs}; add it to the study's descriptors."


def _encoder(study: Study) -> TextEncoder:
    if (encoder := find_text_encoder(study)) is None:
        raise ShapescopeError(what_pictures_need(study))
    return encoder


def picture_vector(study: Study, shown: Depiction, progress: Progress = SILENT) -> FloatArray:
    """The picture's embedding, less the style gap if it is a drawing. It is remembered."""
    encoder = _encoder(study)

    def embed() -> FloatArray:
        model = networks.pinned(encoder.model)
        ink = find_ink(shown) if isinstance(shown, ImageFile) else strokes_ink(shown)
        if ink is None:
            assert isinstance(shown, ImageFile)
            return describe_pictures(model, [Picture.of(shown)])[0]
        return embed_drawing(model, ink) - _GAP_SHARE * encoder.style_gap(_SKETCH, progress)

    content = shown.digest if isinstance(shown, ImageFile) else shown
    return _embedded.get((encoder.model, encoder.medium.name, content), embed)


def _whitening(space: Space) -> tuple[FloatArray, FloatArray, FloatArray]:
    """The mean of the space's vectors, a matrix that partly whitens them, and their new lengths."""
    vectors = space.vectors
    sample = vectors[sample_rows(len(vectors), 5000)]
    mean = sample.mean(axis=0)
    variances, axes = np.linalg.eigh((sample - mean).T @ (sample - mean) / len(sample))
    matrix = axes * (variances + variances.mean() + 1e-6) ** -_WHITENING
    lengths = map_rows(
        lambda rows: np.linalg.norm((rows - mean) @ matrix, axis=1)[:, None], vectors
    )
    return mean, matrix, np.maximum(lengths[:, 0], 1e-3)


def picture_distances(study: Study, shown: Depiction, rows: IntArray) -> FloatArray:
    """How badly the picture fits each of those items, in standard deviations from the best fit.

    It is infinite for an item that the network has not described.
    """
    encoder = _encoder(study)
    space = encoder.space
    mean, matrix, lengths = _whitenings.get(space, lambda: _whitening(space))
    vector = matrix @ ((picture_vector(study, shown) - _MEAN_SHARE * mean) @ matrix)
    fits = (space.vectors @ vector - mean @ vector) / lengths
    places = space.places(rows)
    return np.where(places >= 0, (fits.max() - fits[places]) / (fits.std() or 1), np.inf)

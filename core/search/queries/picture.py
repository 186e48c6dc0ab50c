"""A sketch or a photo among meshes, and a sketch among photos."""

from abc import abstractmethod
from dataclasses import dataclass

import numpy as np

from ...algorithms.distances.pairwise import smallest
from ...arrays import FloatArray, IntArray
from ...media.image.drawings import Stroke
from ...media.image.reading import ImageFile, read_image
from ...model.collection import Collection
from ...model.space import Space
from ...model.study import Study
from ...progress import Progress
from ..feedback import with_neighbours
from ..picture_search import Depiction, picture_distances, picture_vector
from .description import Description
from .file import WithFile

# So many of a picture's best matches are rescored by so many neighbours, which are sought among a
# pool of the best. A larger pool finds truer neighbours, and slows each stroke.
_RESCORED, _NEIGHBOURS, _POOL = 200, 6, 1000


@dataclass(frozen=True, kw_only=True)
class Depicting(Description):
    noun = "picture"

    @abstractmethod
    def depiction(self) -> Depiction: ...

    def prepare(self, study: Study, progress: Progress) -> None:
        progress.wait_for(lambda: picture_vector(study, self.depiction(), progress))

    def misfits(self, study: Study, rows: IntArray) -> FloatArray:
        return picture_distances(study, self.depiction(), rows)

    def spread(
        self, study: Study, space: Space, misfits: FloatArray, bad: FloatArray
    ) -> FloatArray:
        if self.bad:
            return super().spread(study, space, misfits, bad)
        return _shared_with_neighbours(space, misfits) if space.fusion else misfits

    def caption(self, study: Study) -> str:
        return "by what it shows"


@dataclass(frozen=True)
class PictureQuery(WithFile, Depicting):
    """An image file among meshes."""

    kind = "picture"

    def depiction(self) -> ImageFile:
        return read_image(self.readable_file)


@dataclass(frozen=True)
class SketchQuery(Depicting):
    """The `strokes` that were drawn on the pad."""

    kind = "sketch"
    strokes: tuple[Stroke, ...]

    def depiction(self) -> tuple[Stroke, ...]:
        return self.strokes

    def title(self, collection: Collection) -> str:
        return "Your sketch"

    @property
    def typed(self) -> str:
        return self.words  # earlier words would seem to qualify the sketch


def _shared_with_neighbours(space: Space, misfits: FloatArray) -> FloatArray:
    """A picture's misfits, evened out among like items: one view of a mesh can mislead."""
    count = min(_POOL, int(np.isfinite(misfits).sum()))
    if count < 10 * _NEIGHBOURS:  # among so few, the nearest are not alike
        return misfits
    pool = smallest(misfits[None], count)[0]
    best, among = pool[:_RESCORED], np.sort(pool)
    nearest = smallest(space.distances_from(best, among), _NEIGHBOURS + 1)
    return with_neighbours(misfits, best, among[nearest[:, 1:]])

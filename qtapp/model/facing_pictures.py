"""Pictures of the present query's results, each turned to face like the query's mesh."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtGui import QImage

from shapescope.core.arrays import ByteArray
from shapescope.core.errors import ShapescopeError
from shapescope.core.media.mesh.render.pictures import orbit_camera
from shapescope.core.media.registry import MESH
from shapescope.core.model.collection import Collection
from shapescope.core.model.queries.query import Query
from shapescope.core.parallel import spread
from shapescope.core.present.scenes.mesh_scenes import Body, portrait, query_body
from shapescope.core.progress import Progress
from shapescope.core.search.queries.item import ItemQuery

from .pictures import picture_size, to_image
from .tasks import Tasks

_KEPT = 200  # a few pages of results
_Key = tuple[int, int]  # a row, and the picture's size


def _model_of(query: Query, collection: Collection) -> Query | None:
    """Return the query to face like. While a slider changes an item, the results keep still."""
    if (original := query.original(collection)) is not None:
        return ItemQuery(collection.ids[original])
    return None if query.is_live else query.example


class FacingPictures(QObject):
    """They are drawn for each query anew, so a card shows its plain picture until then."""

    arrived = Signal()

    def __init__(self, tasks: Tasks) -> None:
        super().__init__(tasks)
        self._tasks = tasks
        self._collection = Collection()
        self._model: Query | None = None
        self._body: Callable[[], Body | None] = lambda: None
        self._images: dict[_Key, QImage | None] = {}
        self._wanted: dict[_Key, None] = {}

    def get(self, collection: Collection, row: int, pixels: float, query: Query) -> QImage | None:
        """Return None until it is drawn, and for good if the query or the result has no mesh."""
        if collection.medium is not MESH or not (model := _model_of(query, collection)):
            return None
        if collection is not self._collection or model != self._model:
            self._tasks.cancel("facing")
            self._collection, self._model = collection, model
            self._body = cache(partial(query_body, collection, model))
            self._images, self._wanted = {}, {}
        if (key := (row, picture_size(pixels))) not in self._images:
            self._wanted[key] = None
            QTimer.singleShot(0, self, self._draw_wanted)
        return self._images.get(key)

    def _draw_wanted(self) -> None:
        if not self._wanted or self._tasks.running("facing"):
            return
        collection, body, keys = self._collection, self._body, list(self._wanted)

        def drawn(key: _Key) -> ByteArray | None:
            with suppress(ShapescopeError, OSError):
                return portrait(collection, key[0], body(), orbit_camera(), key[1])
            return None

        def work(progress: Progress) -> dict[_Key, QImage]:
            pictures = spread(drawn, keys, progress) if body() else []
            return {key: to_image(each) for key, each in zip(keys, pictures) if each is not None}

        def done(images: dict[_Key, QImage]) -> None:
            self._images = dict(list(self._images.items())[-_KEPT:])
            for key in keys:
                self._images[key] = images.get(key)
                del self._wanted[key]
            if images:
                self.arrived.emit()
            self._draw_wanted()

        self._tasks.run("facing", work, done, lambda _: done({}), lane="pictures")

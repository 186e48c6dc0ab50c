"""What cards show of items, made on a worker when a view first asks for it."""

from collections import OrderedDict
from collections.abc import Hashable
from contextlib import suppress
from dataclasses import replace

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtGui import QImage

from shapescope.core.arrays import ByteArray
from shapescope.core.errors import ItemError
from shapescope.core.media.mesh.render.pictures import orbit_camera
from shapescope.core.model.collection import Collection
from shapescope.core.model.contents import picture_column
from shapescope.core.model.queries.query import Query
from shapescope.core.model.study import Study
from shapescope.core.parallel import cores, spread
from shapescope.core.present.scenes.glyphs import glyph_space
from shapescope.core.present.scenes.piece_pictures import ShownPiece, marked_picture
from shapescope.core.present.scenes.previews import Face, face, result_face
from shapescope.core.progress import Progress

from .document import Document
from .tasks import Tasks

_BYTES = 256 * 2**20  # of all pictures that are kept
_WAITING = 200  # older requests have scrolled out of view
_BATCH = max(6, cores())  # larger batches repaint less often, but delay newer requests
_AHEAD = 1200  # the most items of a collection that is drawn before it is asked for
_Key = tuple[Hashable, int]
Shown = QImage | str
# A space's name with the query that it answered, or a piece.
QueryContext = tuple[str, Query] | ShownPiece
_Request = tuple[Collection, int, QueryContext | None]


def to_image(rgba: ByteArray) -> QImage:
    height, width = rgba.shape[:2]
    raw = QImage(rgba.tobytes(), width, height, 4 * width, QImage.Format.Format_RGBA8888)
    return raw.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)


def to_shown(seen: Face) -> Shown:
    """Return the face as Qt draws it, or a null image if there is none."""
    if seen is None:
        return QImage()
    return seen if isinstance(seen, str) else to_image(seen)


def _drawn(study: Study, request: _Request, size: int) -> Shown:
    collection, row, context = request
    if isinstance(context, ShownPiece):
        with suppress(ItemError, OSError):
            marked = context.marked(collection, row)
            return to_image(marked_picture(marked, orbit_camera(*context.view), size))
        return QImage()
    if context and context[0] in study.names and collection.ids == study.collection.ids:
        return to_shown(result_face(study, study.space(context[0]), context[1], row, size))
    return to_shown(face(replace(study, collection=collection), row, size))


def picture_size(pixels: float) -> int:
    """Pictures come in three sizes, so that cards of about one size share them."""
    if pixels <= 140:
        return 128
    return 256 if pixels <= 280 else 400


def _size_of(shown: Shown) -> int:
    return len(shown) + 200 if isinstance(shown, str) else shown.sizeInBytes()


class Pictures(QObject):
    """The newest request is drawn first, so that a quickly scrolled list stays current."""

    arrived = Signal()

    def __init__(self, tasks: Tasks, document: Document) -> None:
        super().__init__(tasks)
        self._tasks, self._document = tasks, document
        self._images: OrderedDict[_Key, Shown] = OrderedDict()
        self._bytes = 0
        self._wanted: OrderedDict[_Key, _Request] = OrderedDict()
        self._ahead: list[_Request] = []
        self._size = 0
        self._is_drawing_wanted = False
        document.changed.connect(self._forget_failures)

    def _forget_failures(self) -> None:
        """Drop missing pictures and glyphs, since an edit may relink files or change spaces."""
        self._ahead = []
        self._wanted.clear()
        for key, image in list(self._images.items()):
            if not _size_of(image) or isinstance(key[0], tuple):
                self._bytes -= _size_of(self._images.pop(key))

    def get(
        self, collection: Collection, row: int, pixels: float, context: QueryContext | None = None
    ) -> Shown | None:
        """Return what the card shows: None while it is being drawn, a null image if nothing.

        With a question as its `context`, a text shows the passage that matches. With a piece,
        a mesh shows where that lies.
        """
        if isinstance(context, tuple):
            is_question = context[1].text and collection.takes_texts
            context = (context[0], context[1].example) if is_question else None
        self._size = picture_size(pixels)
        key = self._key(collection, row, context)
        if not key[0]:
            return QImage()
        if key in self._images:
            self._images.move_to_end(key)
            return self._images[key]
        self._wanted[key] = collection, row, context
        self._wanted.move_to_end(key)
        if len(self._wanted) > _WAITING:
            self._wanted.popitem(last=False)
        QTimer.singleShot(0, self, self._draw_next)
        return None

    @property
    def are_awaited(self) -> bool:
        """Whether a view still waits for any, as it does not for those that are drawn ahead."""
        return bool(self._wanted) or (self._is_drawing_wanted and self._tasks.running("thumbnails"))

    def prepare(self, collection: Collection) -> None:
        """Draw a modest collection in idle moments, so that any query's results show at once."""
        if len(collection) <= _AHEAD and not self._ahead:
            self._ahead = [(collection, row, None) for row in range(len(collection))]
            self._draw_next()

    def _key(self, collection: Collection, row: int, context: QueryContext | None) -> _Key:
        file, study = collection.file(row), self._document.study
        if isinstance(context, ShownPiece):
            return (context.key(row), row), self._size
        if context:
            return (context, row), 0
        if collection.shows_texts:
            texts = collection.content_column
            return texts.values[row] if texts else file and file.digest, 0
        if column := picture_column(collection, row):
            return column.values[row], self._size
        if collection.has_pictures or not study.spaces:
            up = collection.up(row)
            return file and (f"{file.digest} {up}" if up else file.digest), self._size
        return (glyph_space(study), row), self._size

    def _draw_next(self) -> None:
        if self._tasks.running("thumbnails"):
            return
        batch: dict[_Key, _Request] = {}
        while self._wanted and len(batch) < _BATCH:
            key, request = self._wanted.popitem()
            if key not in self._images:
                batch[key] = request
        is_awaited = self._is_drawing_wanted = bool(batch)
        while self._ahead and not batch and self._size and self._bytes < _BYTES // 2:
            request = self._ahead.pop()
            if (key := self._key(*request))[0] and key not in self._images:
                batch[key] = request

        study = self._document.study

        def work(progress: Progress) -> dict[_Key, Shown]:
            drawn = spread(lambda key: _drawn(study, batch[key], key[1]), batch, progress)
            return dict(zip(batch, drawn))

        def done(images: dict[_Key, Shown]) -> None:
            self._images.update(images)
            self._bytes += sum(map(_size_of, images.values()))
            while self._bytes > _BYTES:
                self._bytes -= _size_of(self._images.popitem(last=False)[1])
            if is_awaited or any(key in self._wanted for key in images):
                self.arrived.emit()
            self._draw_next()

        if batch:
            self._tasks.run("thumbnails", work, done, lane="pictures")

"""Querying by something new: a file, a typed text, or whatever is pasted or dropped."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QBuffer, QMimeData
from PySide6.QtGui import QGuiApplication, QImage
from PySide6.QtWidgets import QWidget

from shapescope.core.errors import ShapescopeError
from shapescope.core.media.registry import IMAGE, medium_of
from shapescope.core.model.collection import Collection
from shapescope.core.model.queries.query import Query
from shapescope.core.progress import Progress
from shapescope.core.search.picture_search import takes_pictures
from shapescope.core.search.queries.parsing import file_query, with_typed
from shapescope.core.search.queries.vector_reading import (
    NamedVector,
    read_vector,
    spaces_for_vector,
    typed_vector,
    vector_query,
)
from shapescope.core.search.word_search import find_text_encoder, what_a_network_adds
from shapescope.core.tables.formats.recognition import TABLE_SUFFIXES
from shapescope.core.wording import one

from ..model.workbench import Workbench
from ..widgets import dialogs


def is_example(path: Path, collection: Collection) -> bool:
    """Whether the file is an item to query by. A text file counts only in a study of texts."""
    medium = medium_of(path)
    return medium is not None and (medium.display.form != "text" or medium is collection.medium)


class QueryInput:
    """What cannot be read leaves the present query as it is."""

    def __init__(self, parent: QWidget, bench: Workbench) -> None:
        self._parent, self._bench = parent, bench

    def choose_file(self) -> None:
        collection = self._bench.study.collection
        medium = collection.medium
        pictures = IMAGE.suffixes if takes_pictures(collection) and medium is not IMAGE else ()
        suffixes = (*(medium.suffixes if medium else ()), *pictures, *TABLE_SUFFIXES)
        title = f"The {f'{medium.name} or the ' if medium else ''}vector to query by"
        if path := dialogs.choose_file(self._parent, title, suffixes):
            self.by_file(path)

    def by_file(self, path: Path, otherwise: Callable[[], object] | None = None) -> None:
        """A table that holds no single vector is left to `otherwise`, if that is given."""
        if is_example(path, self._bench.study.collection):
            self._by_content(lambda: path)
            return
        self._bench.tasks.run(
            "file_query",
            lambda _: read_vector(path),
            self._by_vector,
            (lambda _: otherwise()) if otherwise else None,
            lane="query",
            title=f"Reading {path.name}",
        )

    def by_text(self, text: str, *, qualifying: bool = False) -> None:
        """Among meshes and photos these are words, which may be `qualifying` the present query."""
        study, selection = self._bench.study, self._bench.selection
        present = selection.query if qualifying else None
        if not text.strip():
            if plain := present and present.qualified(""):
                selection.ask(plain)
            return
        query = with_typed(study.collection, present, text)

        def work(progress: Progress) -> bool:
            if encoder := find_text_encoder(study):
                progress.wait_for(encoder.vectors, [query.words or query.text])
            return bool(encoder)

        def done(encoded: bool) -> None:
            selection.ask(query)
            if not (encoded or study.collection.takes_texts):
                self._bench.notes.post([what_a_network_adds(study)])

        self._bench.compute("file_query", work, done, lane="query", title="Reading the words")

    def prepare(self) -> None:
        """Load the model while the user is still typing."""
        study = self._bench.study

        def work(progress: Progress) -> None:
            if encoder := find_text_encoder(study):
                progress.wait_for(encoder.vectors, ["thing"])

        if not self._bench.tasks.running("encoder"):
            self._bench.compute("encoder", work, lambda _: None, lambda _: None, lane="scene")

    def paste(self) -> None:
        self.by_data(QGuiApplication.clipboard().mimeData())

    def by_data(self, data: QMimeData) -> None:
        collection = self._bench.study.collection
        medium, text = collection.medium, data.text()
        if files := dialogs.local_files(data):
            self.by_file(files[0])
        elif data.hasImage() and not (collection.takes_texts and text):
            image = QImage(data.imageData())
            self._by_content(lambda: _as_png(image))
        elif collection.takes_texts and text.strip():
            self.by_text(text)
        elif (values := typed_vector(text[: 2**20])) is not None:
            self._by_vector(NamedVector(values))
        else:
            kinds = f"{one(medium.name)} or its file, or " if medium else ""
            self._bench.tasks.report(f"To query by it, copy {kinds}a vector's numbers.")

    def _by_content(self, read: Callable[[], Path | bytes]) -> None:
        study, ask = self._bench.study, self._bench.selection.ask

        def work(progress: Progress) -> Query:
            query = file_query(study.collection, read())
            query.prepare(study, progress)
            return query

        self._bench.tasks.run("file_query", work, ask, lane="query", title="Reading the query")

    def _by_vector(self, vector: NamedVector) -> None:
        study, selection = self._bench.study, self._bench.selection
        try:
            homes = [space.name for space in spaces_for_vector(study, len(vector.values))]
            home = homes[0] if len(homes) == 1 else self._ask_home(homes)
            if home:
                selection.ask(vector_query(study, vector, home))
        except ShapescopeError as error:
            self._bench.tasks.report(str(error))

    def _ask_home(self, homes: list[str]) -> str | None:
        """The space that is selected on the left comes first."""
        offered = sorted(homes, key=lambda name: name != self._bench.selection.space)[:5]
        return dialogs.ask(self._parent, "Of which space is this a vector?", *offered)


def _as_png(image: QImage) -> bytes:
    file = QBuffer()
    image.save(file, "PNG", 100)  # type: ignore[call-overload]
    return bytes(file.data().data())

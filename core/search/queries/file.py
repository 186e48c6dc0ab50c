"""A query by an outside file, and the copy of it that a bookmark keeps."""

import functools
import hashlib
import tempfile
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from ...errors import ShapescopeError, is_readable
from ...files import replacing
from ...media.files import file_type
from ...media.medium import Medium
from ...media.mesh.size import Size
from ...media.registry import IMAGE, medium_of
from ...model.collection import Collection
from ...model.queries.query import Query
from ...model.space import Space
from ...model.study import Study
from ...progress import Progress
from ...wording import one, plural
from ..encoding import comes_from_a_table, load_source
from .example import Example

MOST_KEPT_MIB = 32


@functools.cache
def _scratch() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="shapescope-", ignore_cleanup_errors=True)


@dataclass(frozen=True)
class WithFile(Query):
    """A query that has a `file`, or the bytes of one. A bookmark has a `copy`, in case it moves."""

    file: Path | bytes
    copy: bytes = field(default=b"", compare=False, repr=False, kw_only=True)

    @property
    def readable_file(self) -> Path | bytes:
        """The file or, if that cannot be read, a temporary one with the copy."""
        if not (self.copy and isinstance(self.file, Path)) or is_readable(self.file):
            return self.file
        path = Path(_scratch().name, hashlib.sha256(self.copy).hexdigest()[:16], self.file.name)
        if not path.is_file():
            path.parent.mkdir(exist_ok=True)
            with replacing(path) as written:
                written.write(self.copy)
        return path

    def title(self, collection: Collection) -> str:
        return self.file.name if isinstance(self.file, Path) else "Pasted image"

    @property
    def reads_a_file(self) -> bool:
        return isinstance(self.file, Path)

    def as_bookmark(self, notes: list[str]) -> Self:
        if not isinstance(self.file, Path):
            return self
        with suppress(OSError):
            if self.file.is_file() and self.file.stat().st_size <= MOST_KEPT_MIB * 2**20:
                return replace(self, copy=self.file.read_bytes())
        if not self.copy:
            notes.append(
                f"The bookmark has no copy of {self.file.name}, which is unreadable or over "
                f"{MOST_KEPT_MIB} MiB; keep the file where it is."
            )
        return self


@dataclass(frozen=True)
class FileQuery(WithFile, Example):
    """A file of the items' own medium."""

    kind = "file"
    noun = "file"
    tuned_as = "files"

    @property
    def source(self) -> Path | bytes:
        return self.readable_file

    def medium(self, collection: Collection) -> Medium:
        if isinstance(self.file, Path):
            name, medium = self.file.name, medium_of(self.file)
        else:  # a pasted picture, or something that was made from an item
            name = "That"
            medium = IMAGE if IMAGE.recognises(self.file) else collection.medium or IMAGE
        if medium is None and collection.takes_texts and not file_type(name):
            medium = collection.medium
        if medium is None:
            raise ShapescopeError(
                f"{name} is a file that no space can describe; give an item's id, or give it as a "
                "vector.",
                option="vector",
            )
        if (held := collection.medium) and held is not medium:
            raise ShapescopeError(
                f"{name} is {one(medium.name)}, but the study holds {plural(held.name)}; "
                f"query by {one(held.name)}."
            )
        return medium

    def content(self, collection: Collection) -> Any:
        return load_source(collection, self.medium(collection), self.source)

    def prepare(self, study: Study, progress: Progress) -> None:
        progress.wait_for(self.content, study.collection)

    def why_not_encoded(self, collection: Collection, space: Space) -> str:
        return comes_from_a_table(space, self.medium(collection))

    def size(self, collection: Collection) -> Size | None:
        measure = self.medium(collection).measure
        return measure(self.content(collection)) if measure else None

    def has_real_size(self, collection: Collection) -> bool:
        return bool(collection.medium and collection.medium.measure)

    @property
    def may_be_a_copy(self) -> bool:
        return True

    def caption(self, study: Study) -> str:
        return "outside file" if isinstance(self.file, Path) else super().caption(study)

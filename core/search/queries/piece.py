"""A piece of surface, to be found on the meshes that hold it."""

from dataclasses import KW_ONLY, dataclass, replace
from pathlib import Path
from typing import Self

from ...errors import ShapescopeError
from ...media.mesh.mesh import Mesh
from ...media.mesh.pieces.matches import PieceMatches
from ...model.collection import Collection
from ...model.queries.answer import Answer
from ...model.queries.query import NewIds
from ...model.queries.query_set import QuerySet
from ...model.space import Space
from ...model.study import Study
from ...progress import SILENT, Progress
from ..pieces.matching import piece_matches
from ..pieces.results import piece_results, with_origin
from .file import FileQuery


@dataclass(frozen=True)
class PieceQuery(FileQuery):
    """It is looked for at its true or at `any_scale`. One that was brushed names its `origin`.

    In a set, the spaces describe it like any file, so that they can be scored beside the index.
    """

    kind = "piece"
    noun = "piece"
    searches_spaces = False
    _: KW_ONLY
    origin: str = ""
    any_scale: bool = False

    def mesh(self, collection: Collection) -> Mesh:
        if not isinstance(mesh := self.content(collection), Mesh):
            raise ShapescopeError("A piece is a mesh; give a mesh file.")
        return mesh

    def matches(self, study: Study, progress: Progress = SILENT) -> PieceMatches:
        found = piece_matches(study, self.mesh(study.collection), self.any_scale, progress)
        return with_origin(study.collection, found, self.origin) if self.origin else found

    def search(
        self,
        study: Study,
        space: Space,
        top: int | None,
        stored: QuerySet | None,
        progress: Progress,
    ) -> Answer:
        found = self.matches(study, progress)
        rows, distances = piece_results(found)
        return Answer(study, self, None, rows[:top], distances[:top], found, notes=found.notes)

    def preferred_space(self, study: Study, spaces: list[Space]) -> Space:
        return spaces[0]

    def distinct_spaces(self, study: Study, spaces: list[Space]) -> list[Space]:
        return spaces[:1]

    @property
    def wants_like_items(self) -> bool:
        return False

    @property
    def may_be_a_copy(self) -> bool:
        return False

    def has_real_size(self, collection: Collection) -> bool:
        return False

    def title(self, collection: Collection) -> str:
        if isinstance(self.file, Path):
            return self.file.name
        return f"A piece of {collection.name_of(self.origin) if self.origin else 'your query'}"

    def caption(self, study: Study) -> str:
        scale = "at any scale" if self.any_scale else "at its true scale"
        return f"as a piece, {scale}" if isinstance(self.file, Path) else scale

    def qualified(self, words: str) -> None:
        return None

    def marking(self, item: str, good: bool) -> Self:
        return self

    def remap(self, new_ids: NewIds) -> Self:
        return replace(self, origin=(self.origin and new_ids(self.origin)) or "")

"""Passing vectors, files or texts through an exported recipe, a part at a time."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain as joined
from pathlib import Path

import numpy as np

from ..build.items.sources import find_items
from ..decoding import checked_encoding
from ..errors import ShapescopeError
from ..media.extractor import names
from ..media.medium import Medium, Source, file_source
from ..media.registry import TEXT, medium_of
from ..model.collection import Collection
from ..model.table_options import TableOptions
from ..progress import SILENT, Progress
from ..storage.outputs import check_output
from ..tables.reading import is_table_file
from ..tables.streaming import read_parts
from ..tables.table import FeatureTable
from ..wording import as_list, counted, one, plural
from .describing import described
from .index_files import how_to_index
from .recipe_files import Chain, read_recipe
from .vector_tables import Rows, check_vector_file, write_rows

_MOST_NOTES = 40


def apply(
    recipe: str | Path,
    table: str | Path | Sequence[str | Path] | None,
    out: str | Path,
    options: TableOptions | None = None,
    *,
    texts: str | Sequence[str] | Mapping[str, str] | None = None,
    text_column: str | None = None,
    as_queries: bool = False,
    progress: Progress = SILENT,
) -> list[str]:
    """Pass vectors, files or texts through an exported recipe, and return notes for the user.

    `table` is a table of vectors, or files, folders or a table of items for the extractor that
    the file `recipe` names. `texts` are given directly, in a list or by their ids. `out` is the
    `.npz`, `.csv` or `.parquet` file to write. It gets the rows to store or, `as_queries`, the
    rows to search with. `options` and `text_column` say how to read a table.
    """
    out = Path(out)
    paths = [Path(each) for each in as_list(table)]
    if not isinstance(texts, Mapping):
        texts = {str(number): text for number, text in enumerate(as_list(texts))}
    if not (paths or texts):
        raise ShapescopeError("Give a table, files, a folder or texts, and then the file to write.")
    check_output(out, inputs=[Path(recipe), *paths])
    check_vector_file(out)
    chain = read_recipe(Path(recipe))
    inputs = _Inputs(chain, options or TableOptions(), text_column, as_queries, progress)
    parts = inputs.rows(paths, texts)
    first = next(parts, None)
    if first is None:
        causes = [f"{name}: {cause}" for name, cause in inputs.skipped.items()]
        raise ShapescopeError(" ".join(["No item could be described.", *causes[:1]]))
    width = first.vectors.shape[1]  # a query is not rounded to codes, and may be wider
    columns = chain.columns if len(chain.columns) == width else names("dimension {}", width)
    notes = write_rows(out, joined([first], parts), columns)
    return [*_about(chain, first, as_queries), *notes, *inputs.told()]


def _about(chain: Chain, first: Rows, as_queries: bool) -> list[str]:
    if chain.index is None:
        raw = "These are raw vectors. For an index, use a recipe that was exported ready."
        return [raw] if chain.extractions else []
    if as_queries:
        return [f"These rows are queries, for {chain.index.faiss}."]
    return how_to_index(chain, bool(first.passages))


class _Inputs:
    """Reads what the user gave, and collects `notes` and the causes of `skipped` items."""

    def __init__(
        self,
        chain: Chain,
        options: TableOptions,
        text_column: str | None,
        as_queries: bool,
        progress: Progress,
    ) -> None:
        self._chain = chain
        self._options = options
        self._text_column = text_column
        self._as_queries = as_queries
        self._progress = progress
        self.notes: dict[str, None] = {}
        self.skipped: dict[str, str] = {}

    def told(self) -> list[str]:
        count = [f"Skipped {counted(len(self.skipped), 'item')}."] if self.skipped else []
        causes = [f"{name}: {cause}" for name, cause in self.skipped.items()]
        return [*list(self.notes)[:_MOST_NOTES], *count, *causes[:_MOST_NOTES]]

    def rows(self, paths: Sequence[Path], texts: Mapping[str, str]) -> Iterator[Rows]:
        """A lone table holds vectors if they fit the recipe, and else it may hold items."""
        if len(paths) > 1 or texts or self._text_column or self._holds_items(paths[0]):
            return self._items(self._sources(paths, texts))
        parts = self._vectors(paths[0])
        try:
            return joined([next(parts)], parts)
        except ShapescopeError as error:
            if not self._chain.medium or not paths[0].is_file():
                raise
            self.notes.clear()
            try:
                return self._items(self._sources(paths, texts))
            except ShapescopeError as other:
                raise ShapescopeError(
                    f"As vectors: {error} As items: {other}", option=error.option or other.option
                ) from None

    def _holds_items(self, path: Path) -> bool:
        if self._chain.medium and self._chain.medium.reads(path):
            return True
        return path.is_dir() or bool(medium_of(path) and not is_table_file(path))

    def _vectors(self, path: Path) -> Iterator[Rows]:
        """Yield each part's ids and new vectors, skipping incomplete rows."""
        passed = 0
        needed = [name for stage in self._chain.stages[:1] for name in stage.inputs]
        for whole in read_parts(path, self._options, self._progress, needed):
            if passed and whole.options.fill in ("mean", "median"):
                raise ShapescopeError(f"{path} is read in parts; fill its empty cells with zero.")
            table = _fitting_part(self._chain, whole)
            rest, places = self._chain.entered_by(table.components, str(table.path))
            rows = np.flatnonzero(table.complete_rows())
            self.notes.update(dict.fromkeys(table.notes))
            if not len(rows):
                raise ShapescopeError(f"{table.path} has no complete row; check the file.")
            ids = [table.ids[row] if table.ids else str(passed + row) for row in rows.tolist()]
            vectors = table.vectors[rows].take(places, axis=1)
            yield Rows(ids, rest.apply(vectors, as_queries=self._as_queries))
            passed += len(table.vectors)

    def _items(self, sources: Mapping[str, Source]) -> Iterator[Rows]:
        chain, as_queries = self._chain, self._as_queries
        for part in described(
            chain, sources, self.skipped, as_queries=as_queries, progress=self._progress
        ):
            yield part._replace(vectors=chain.apply(part.vectors, as_queries=as_queries))

    def _sources(self, paths: Sequence[Path], texts: Mapping[str, str]) -> dict[str, Source]:
        if (medium := self._chain.medium) is None:
            raise ShapescopeError(
                "This recipe names no extractor, as it starts from imported vectors or is of an "
                "earlier release; give it one table of vectors."
            )
        if texts and medium is not TEXT:
            raise ShapescopeError(f"This recipe describes {plural(medium.name)}, not texts.")
        sources: dict[str, Source] = {str(name): str(text) for name, text in texts.items()}
        for path in paths:
            found = self._items_at(path, medium)
            if twice := sorted(found.keys() & sources.keys()):
                raise ShapescopeError(
                    f"Two items have the id '{twice[0]}'; give the folder that holds both."
                )
            sources |= found
        return sources

    def _items_at(self, path: Path, medium: Medium) -> Mapping[str, Source]:
        """A file's id is its name, and those in a folder or a table have the ids of a build."""
        if medium.reads(path) and not path.is_dir() and not self._text_column:
            encoding = self._options.encoding if medium is TEXT else None
            return {path.name: file_source(path, encoding and checked_encoding(encoding))}
        if (other := medium_of(path)) and path.is_file() and not is_table_file(path):
            raise ShapescopeError(
                f"{path} is {one(other.name)}, but the recipe describes {plural(medium.name)}."
            )
        items = find_items(
            path, Collection(), medium, self._text_column, self._options, self._progress.quiet()
        )
        self.notes.update(dict.fromkeys(items.notes))
        self.skipped.update(items.unreadable)
        return items.sources


def _fitting_part(chain: Chain, table: FeatureTable) -> FeatureTable:
    """Return the table's vector column that fits the recipe's input, or else the whole table."""
    inputs = chain.stages[0].inputs
    named = [part for part in table.parts if set(inputs) <= set(part.components)]
    fitting = named or [part for part in table.parts if len(part.components) == len(inputs)]
    if len(fitting) > 1:
        raise ShapescopeError(
            f"{table.path} has several vector columns that fit the recipe; keep only one."
        )
    return fitting[0] if fitting else table

"""Describing a study's items with further extractors, and changing nothing else about it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ...arrays import IntArray
from ...errors import ShapescopeError
from ...journal import open_journal
from ...media.extractor import Extractor, Fittable
from ...media.medium import Medium, Source, file_source, same_as_read
from ...model.collection import Collection, Skipped
from ...model.space import Space
from ...model.study import Study
from ...model.ups import up_at
from ...progress import Progress
from ...wording import listed
from ...workers import Workers
from ..extraction.costs import new_costs, warm_up, with_costs
from ..extraction.extractor_selection import fit_extractors
from ..extraction.prepared_items import PreparedItems
from ..extraction.running import Examiner
from ..extraction.term_indexes import with_term_index
from ..extraction.vector_cache import VectorCache
from ..items.sources import Items

_TIMING_SECONDS = 0.1  # more gives steadier costs, and a later score


class Faults(ShapescopeError):
    """An extractor has failed on the items that were `skipped`."""

    def __init__(self, skipped: list[Skipped]) -> None:
        super().__init__(f"{skipped[0].id}: {skipped[0].cause}")
        self.skipped = skipped


class Means(NamedTuple):
    """What a caller lends to the work: items that are `kept` in memory, and so many cores."""

    kept: PreparedItems | None = None
    jobs: int | None = None


@dataclass(frozen=True, eq=False)
class _KeptItems(Items):
    kept: PreparedItems = field(default_factory=PreparedItems)

    def prepared(self, name: str) -> Any:
        read = super().prepared
        return self.kept.get(self.medium, self.sources[name], None, lambda: read(name))


def medium_to_describe(study: Study) -> Medium:
    if not (study.collection.medium and study.collection.origin):
        raise ShapescopeError("The study has only vectors; build one from the items themselves.")
    return study.collection.medium


def new_spaces(
    study: Study,
    chosen: Mapping[str, Extractor | Fittable],
    progress: Progress,
    means: Means = Means(),
    *,
    rows: IntArray | None = None,
) -> list[Space]:
    """Return a space for each of the `chosen` extractors, by name, from one pass over the items.

    With `rows`, only those items are described, and the extractors are not timed.
    """
    collection, medium = study.whole().collection, medium_to_describe(study)
    is_fitted = any(isinstance(each, Fittable) for each in chosen.values())
    kept = means.kept or (PreparedItems() if is_fitted else PreparedItems(0))
    sources = _sources(collection, rows)
    assert collection.origin
    items, bare = _KeptItems(medium, collection.origin, sources, kept=kept), Study(collection)
    with open_journal(None) as journal:
        vectors = VectorCache(bare, items, journal)
        vectors.take_as_built(list(sources))
        fitting = progress.part(0, 0.4 if is_fitted else 0, "Fitting the extractors")
        extractors = fit_extractors(bare, chosen, items, vectors.digests, [], fitting, unread=())
        describing = progress.part(0.4 if is_fitted else 0, 0.95, "Describing the items")
        progress.wait_for(warm_up, bare, extractors, medium)
        pool = Examiner(Workers.local(means.jobs), means.kept)
        vectors.describe(list(sources), extractors, collection.ups, pool, describing)
        _check_as_built(collection, vectors.digests)
        if vectors.skipped:
            raise Faults(sorted(vectors.skipped))
        spaces = vectors.spaces(collection, progress.quiet())
        if rows is not None:
            return list(spaces.values())
        costs = new_costs(bare, extractors, items, vectors, _TIMING_SECONDS, progress.quiet())
    for name, extractor in chosen.items():
        if isinstance(extractor, Fittable):
            quiet = progress.quiet()
            spaces[name] = with_term_index(spaces[name], extractor, bare, collection, items, quiet)
    return list(with_costs(Study(collection, tuple(spaces.values())), costs).spaces)


def read_ahead(study: Study, means: Means, progress: Progress) -> None:
    """Fill the items that are kept, without taking more than one thread."""
    collection, medium = study.collection, medium_to_describe(study)
    sources, idle = _sources(collection, None), Extractor("idle", "", lambda _: np.zeros(1), ("",))
    pool, tasks = Examiner(Workers(1), means.kept), dict.fromkeys(sources, (idle,))
    up_of = partial(up_at, collection.ups)
    for _ in pool.examine_all(medium, sources, tasks, progress, collection.levels, up_of):
        if not means.kept or means.kept.is_full:
            return


def _sources(collection: Collection, rows: IntArray | None) -> dict[str, Source]:
    sources = {}
    for row in filter(collection.file, range(len(collection)) if rows is None else rows.tolist()):
        name = collection.ids[row]
        if collection.folder:
            sources[name] = file_source(collection.folder / name, collection.encoding)
        elif collection.content_column:
            sources[name] = collection.content_column.source_of(row)
    return sources


def _check_as_built(collection: Collection, digests: Mapping[str, str]) -> None:
    files = collection.files
    if other := [name for name in digests if not same_as_read(digests[name], files[name].digest)]:
        raise ShapescopeError(
            f"Some items have changed or cannot be read ({listed(other, 3)}); build the study "
            "again first."
        )

"""Finding each file's vectors: in the study, in the journal, or by computing them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np

from ...algorithms.distances.metric import Metric, fit_metric
from ...arrays import FloatArray, blocks, stack_rows
from ...errors import ItemError, ShapescopeError
from ...journal import Journal
from ...media.extractor import Extractor
from ...media.intensity import IntensityWindows, ValueRange
from ...media.medium import Source, digest_of_read
from ...media.mesh.mesh import Direction
from ...model.collection import Collection, ItemFile, Skipped
from ...model.recipes import Extracted
from ...model.space import Space
from ...model.study import Study
from ...model.ups import Ups, up_at
from ...parallel import spread
from ...progress import Progress
from ...wording import Note, counted, listed
from ..items.sources import Items
from ..items.unsupported_files import file_size
from .examining import Examined
from .passage_vectors import LongText, PassageVectors, gathered_parts
from .running import Examiner


class VectorCache:
    """Looks vectors up by the digest of an item's content, and computes the missing ones."""

    def __init__(self, study: Study, items: Items, journal: Journal) -> None:
        self._before = study.collection
        self._items = items
        self._journal = journal
        self._journalled = journal.contents()
        self._old = {space.name: space for space in study.extracted}
        self._recipes = {space.name: recipe for space, recipe in study.extracted.items()}
        self._extractors: dict[str, Extractor] = {}
        self._places: dict[str, dict[str, int]] = {}
        self._stamps: dict[str, str] = {}
        self._files: dict[str, ItemFile] = {}
        self._levels = IntensityWindows()
        self._ups: dict[str, Direction | None] = {}
        self._with_new_up: dict[str, list[str]] = defaultdict(list)
        self.digests: dict[str, str] = {}
        self.skipped: list[Skipped] = []
        self.refused: set[str] = set()
        self.notes: dict[str, str] = {}
        self.computed = 0
        self.seconds: dict[str, float] = {}
        self._passages: dict[str, PassageVectors] = {}
        self._split_anew: list[str] = []

    def _key(self, space: str, file: ItemFile | None, levels: IntensityWindows) -> str:
        """Return what a space keeps the file's vector under."""
        if file is None:
            return ""
        key = _content_key(file.digest, file.span, levels)
        extractor = self._extractors.get(space)
        return f"{key} up {file.up}" if file.up and extractor and extractor.follows_up else key

    def _old_key(self, space: str, row: int) -> str:
        return self._key(space, self._before.file(row), self._before.levels)

    def _key_of(self, space: str, name: str) -> str:
        file, up = self._files.get(name) or ItemFile(""), self._ups.get(name)
        return self._key(space, file if file.up == up else file._replace(up=up), self._levels)

    def _record(self, name: str, found: Examined | ItemFile) -> None:
        if isinstance(found, Examined) and found.refused:
            self.refused.add(name)
        else:
            self.refused.discard(name)
        self.digests[name] = found.digest
        self._files[name] = ItemFile(
            found.digest, self._stamps[name], size=found.size, span=found.span
        )

    def identify(
        self, names: Sequence[str], pool: Examiner, progress: Progress, *, every: bool = False
    ) -> None:
        """Fill in the `digests` that are needed before describing.

        Those are all of them with `every`, or if any vectors are cached. Otherwise only images
        that may have more than 8 bits are read, to find their intensity window.
        """
        medium, sources = self._items.medium, self._items.sources
        for name in names:
            # Stamped before reading, so that a file that changes meanwhile is read again next time.
            source = sources[name]
            stamp = self._stamps[name] = medium.stamp(source) if isinstance(source, Path) else ""
            known = self._before.files.get(name)
            if known and stamp and known.stamp == stamp and (known.size or not medium.measure):
                self._record(name, known)
        if not (every or self._before.files or self._journalled):
            names = [name for name in names if _may_be_deep(sources[name], medium.deep_suffixes)]
        unknown: dict[str, list[Extractor]] = {n: [] for n in names if n not in self.digests}
        for name, result in pool.examine_all(medium, sources, unknown, progress):
            self.notes[name] = result.note
            self._record(name, result)

    def take_as_built(self, names: Sequence[str]) -> None:
        """In place of `identify`: trust the study's digests, until the items are read."""
        for name in names:
            self._stamps[name] = self._before.files[name].stamp
            self._record(name, self._before.files[name])

    def describe(
        self,
        names: Sequence[str],
        extractors: dict[str, Extractor],
        ups: Ups,
        pool: Examiner,
        progress: Progress,
    ) -> dict[str, ItemFile]:
        """Compute the vectors that these `extractors` still lack, and return the readable items."""
        medium = self._items.medium
        self._extractors = extractors
        self._levels = IntensityWindows.of(self._files[n].span for n in names if n in self._files)
        self._ups = self._usable_ups(names, ups)
        self._places = {
            name: {self._old_key(name, row): i for i, row in enumerate(space.rows.tolist())}
            for name, space in self._old.items()
            if name not in extractors or _has_version(space, extractors[name])
        }
        self._forget_unsplit(names, progress.quiet())
        self._note_new_ups(names)
        lacking = {name: self._lacking(name) for name in names}
        tasks = {name: each for name, each in lacking.items() if each or not self.digests.get(name)}
        self._compute(tasks, pool, progress)
        self._journalled = self._journal.contents()
        readable = [name for name in names if self.digests[name]]
        if not readable:
            first = min(self.skipped)
            raise ShapescopeError(
                f"No {medium.name} in {self._items.path} could be read. {first.id}: {first.cause}"
            )
        return {name: self._files[name]._replace(up=self._ups.get(name)) for name in readable}

    def _usable_ups(self, names: Sequence[str], ups: Ups) -> dict[str, Direction | None]:
        """Return the up to describe each item with. Changes wait while a network cannot run."""
        stalled = (each for name, each in self._recipes.items() if name not in self._extractors)
        if any(each.model(self._items.medium) for each in stalled):
            former = {file.digest: file.up for file in self._before.files.values()}
            return {name: former.get(self.digests.get(name, "")) for name in names}
        return {name: up_at(ups, name) for name in names} if ups else {}

    def _note_new_ups(self, names: Sequence[str]) -> None:
        for space, places in self._places.items():
            if space in self._extractors and self._extractors[space].follows_up:
                described = {key.split(" up ")[0] for key in places}
                for name in (name for name in names if self.digests.get(name) in described):
                    if self._key_of(space, name) not in places:
                        self._with_new_up[space].append(name)

    def _forget_unsplit(self, names: Sequence[str], progress: Progress) -> None:
        """Drop the vectors of long texts that a saved space did not describe in passages."""
        for space, places in self._places.items():
            extractor = self._extractors.get(space)
            recipe = self._recipes[space]
            if not extractor or recipe.passage_length == extractor.passage_length:
                continue
            described = [name for name in names if self._key_of(space, name) in places]
            for name in progress.over(described):
                with suppress(ItemError):
                    if len(extractor.passages(self._items.prepared(name))) > 1:
                        places.pop(self._key_of(space, name), None)
                        self._split_anew.append(space)

    def _compute(
        self, tasks: Mapping[str, Sequence[Extractor]], pool: Examiner, progress: Progress
    ) -> None:
        """Add the vectors to the journal: first those of whole items, then those of passages."""
        medium, sources = self._items.medium, self._items.sources
        keys = {space: each.cache_key for space, each in self._extractors.items()}
        space_of = {each.name: space for space, each in self._extractors.items()}
        long_texts, times = defaultdict(list), defaultdict(list)
        share = _share_of_short(tasks, sources)
        first = progress.part(0, share)
        for name, result in pool.examine_all(
            medium, sources, tasks, first, self._levels, self._ups.get
        ):
            self._record(name, result)
            self.notes[name] = result.note
            self.computed += bool(result.vectors or result.passages)
            self.skipped += [Skipped(name, cause) for cause in result.faults.values()]
            vectors: dict[str, dict[str, FloatArray]] = defaultdict(dict)
            for each, vector in result.vectors.items():
                vectors[self._key_of(space_of[each], name)][keys[space_of[each]]] = vector
            for key, own in vectors.items():
                self._journal.add(key, own)
            for each, spans in result.passages.items():
                long_texts[space_of[each]].append(
                    LongText(name, digest_of_read(result.digest), spans)
                )
            for each, seconds in result.seconds.items():
                times[space_of[each]].append(seconds)
        for each, extractor in self._extractors.items():
            if extractor.passage_length or each in long_texts:
                self._passages[each] = PassageVectors(extractor, self._journal)
        for each, part in progress.part(share, 1).split(list(long_texts)):
            self._passages[each].describe(long_texts[each], self._items, pool, part)
            self.skipped += self._passages[each].skipped
            times[each][0] += self._passages[each].seconds
        # Other extractors share work on an item, and so are timed apart.
        is_text = medium.display.form == "text"
        batched = (each for each in times if is_text or self._extractors[each].batched)
        self.seconds = {each: float(np.mean(times[each])) for each in batched}

    def reading_notes(self) -> list[str]:
        """Return each note on how files were read, with those files."""
        files = defaultdict(list)
        for name, note in sorted(self.notes.items()):
            if note:
                files[note].append(name)
        notes: list[str] = [
            Note(f"{note.removesuffix('.')}: {listed(names)}.", getattr(note, "option", ""))
            for note, names in files.items()
        ]
        if spaces := listed(dict.fromkeys(self._split_anew)):
            notes.append(f"Long texts were described anew, now in passages, for: {spaces}.")
        for space, names in self._with_new_up.items():
            meshes = counted(len(names), "mesh")
            notes.append(f"Renewed {meshes} in {space}, as the up has changed: {listed(names)}.")
        return notes

    def _lacking(self, name: str) -> list[Extractor]:
        if not (self._places or self._journalled):
            return list(self._extractors.values())
        return [
            extractor
            for space, extractor in self._extractors.items()
            if (key := self._key_of(space, name)) not in self._places.get(space, ())
            and extractor.cache_key not in self._journalled.get(key, ())
        ]

    def spaces(self, collection: Collection, progress: Progress) -> dict[str, Space]:
        read = set(self.digests.values())
        files = list(map(collection.file, range(len(collection))))
        # A file that is out of reach keeps its vectors.
        levels = [self._levels if f and f.digest in read else self._before.levels for f in files]

        def space(name: str) -> Space | None:
            keys = [self._key(name, *each) for each in zip(files, levels)]
            is_earlier = name in self._recipes and self._recipes[name].is_earlier
            if is_earlier and self._places[name].keys().isdisjoint(keys):
                return None  # all its items are gone
            return self._with_settings(self._space(name, keys))

        found = spread(space, dict.fromkeys([*self._old, *self._extractors]), progress)
        return {each.name: each for each in found if each}

    def _with_settings(self, space: Space) -> Space:
        """Return the space with its extractor's present settings, also if it kept its vectors."""
        recipe = space.extracted
        extractor = self._extractors.get(space.name)
        if not (extractor and recipe):
            return space
        names = ("weights", "passage_length", "prompts", "probe", "plugin")
        settings = {name: getattr(extractor, name) for name in names}
        if all(getattr(recipe, name) == value for name, value in settings.items()):
            return space
        return replace(space, recipe=replace(recipe, **settings))

    def _space(self, name: str, digests: list[str]) -> Space:
        old = self._old.get(name)
        extractor = self._extractors.get(name)
        places = self._places.get(name, {})
        key = extractor.cache_key if extractor else ""
        rows = np.flatnonzero([d in places or key in self._journalled.get(d, ()) for d in digests])
        if not len(rows):
            causes = [entry.cause for entry in self.skipped if f"'{name}'" in entry.cause]
            raise ShapescopeError(
                f"'{name}' describes none of the files: {listed(causes, 1) or 'remove it'}."
            )
        wanted = [digests[row] for row in rows]
        is_kept = all(digest in places for digest in wanted)
        if old and is_kept and wanted == [self._old_key(name, row) for row in old.rows]:
            return old if np.array_equal(old.rows, rows) else replace(old, rows=rows)

        components = extractor.components if extractor else self._old[name].components

        def gathered(digests: list[str]) -> FloatArray:
            former = np.array([places.get(digest, -1) for digest in digests])
            found = np.empty((len(digests), len(components)), np.float32)
            if old and (former >= 0).any():
                found[former >= 0] = old.vectors[former[former >= 0]]
            if new := [digest for digest in digests if digest not in places]:
                found[former < 0] = self._journal.vectors(new, key)
            return found

        shape = (len(rows), len(components))
        vectors = stack_rows((gathered(wanted[block]) for block in blocks(*shape)), shape)
        parts = None
        if not (old.index if old else extractor and extractor.reads_whole):
            parts = gathered_parts(wanted, vectors, old, places, self._passages.get(name))
        if old and name in self._places:
            metric = _metric(vectors, old.metric.name, old.metric.scaling)
            recipe = replace(self._recipes[name], index=None, parts=parts)  # an index is made anew
            return replace(old, rows=rows, vectors=vectors, metric=metric, recipe=recipe)
        assert extractor
        # The user's choice of metric still holds.
        if old and (extractor.fit or extractor.weights or extractor.probe):
            metric = _metric(vectors, old.metric.name, old.metric.scaling)
        else:
            metric = _metric(vectors, extractor.metric, extractor.scaling)
        recipe = replace(Extracted.by(extractor), parts=parts)
        return Space(name, rows, vectors, components, metric, recipe)


def _share_of_short(
    tasks: Mapping[str, Sequence[Extractor]], sources: Mapping[str, Source]
) -> float:
    """Guess the share of the work that needs no passages, from the sizes of a few texts."""
    extractors = next(iter(tasks.values()), ())
    lengths = [each.passage_length for each in extractors if not each.reads_whole]
    if not any(lengths):
        return 1
    sample = (sources[name] for name in islice(tasks, 100))
    sizes = (
        np.array([len(s) if isinstance(s, str) else file_size(Path(str(s))) for s in sample]) + 1
    )
    return max(0.1, sizes[sizes <= max(lengths)].sum() / sizes.sum())


def _content_key(digest: str, span: ValueRange | None, levels: IntensityWindows) -> str:
    """Return the cache key. For an image of more than 8 bits it has the intensity window."""
    if span is None:
        return digest_of_read(digest)
    _, low, high = levels.window(span)
    return f"{digest} {float(low)} {float(high)}"


def _may_be_deep(source: Source, suffixes: tuple[str, ...]) -> bool:
    return source.suffix.lower() in suffixes if isinstance(source, Path) else bool(suffixes)


def _has_version(space: Space, extractor: Extractor) -> bool:
    return space.recipe == replace(Extracted.by(extractor), summary=space.summary)


def _metric(vectors: FloatArray, name: str, scaling: str) -> Metric:
    return Metric(name) if scaling == "none" else fit_metric(vectors, name, scaling)

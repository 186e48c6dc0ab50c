"""Describing long texts passage by passage, and gathering the passages of a space."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...arrays import FloatArray, IntArray, stack_rows
from ...errors import ItemError, explain
from ...journal import Journal
from ...media.extractor import Extractor
from ...media.medium import same_as_read
from ...model.collection import Skipped
from ...model.parts import TO_THE_END, PartIndex
from ...model.space import Space
from ...progress import Progress
from ..items.sources import Items
from .running import Examiner

_CHARACTERS_AT_ONCE = 8_000_000  # more only holds more text in memory


class LongText(NamedTuple):
    """The item `name`, whose vectors are kept under its `digest`, and its passages' `spans`."""

    name: str
    digest: str
    spans: IntArray


class PassageVectors:
    """An extractor's passages in the journal, where each is kept alone, so that a build resumes."""

    def __init__(self, extractor: Extractor, journal: Journal) -> None:
        self._extractor, self._journal = extractor, journal
        self._key = extractor.cache_key
        self.skipped: list[Skipped] = []
        self.seconds = 0.0

    def describe(
        self, texts: Sequence[LongText], items: Items, pool: Examiner, progress: Progress
    ) -> None:
        """Add to the journal the vectors of the passages, and then each text's pooled vector."""
        plain = replace(self._extractor, passage_length=0)
        texts = list({text.digest: text for text in texts}.values())
        total = sum(len(text.spans) for text in texts)
        done = 0
        for group in _groups(texts):
            count = sum(len(text.spans) for text in group)
            passages, owners = self._lacking(group, items)
            # Passages of like length share a batch, which saves a network's padding.
            tasks = {key: [plain] for key in sorted(passages, key=lambda key: len(passages[key]))}
            part = progress.part(done / total, (done + count) / total, "Describing passages")
            for key, result in pool.examine_all(items.medium, passages, tasks, part):
                if result.vectors:
                    self._journal.add(key, {self._key: result.vectors[plain.name]})
                self.seconds += sum(result.seconds.values())
                self.skipped += [Skipped(owners[key], cause) for cause in result.faults.values()]
            self.skipped = list({entry.id: entry for entry in self.skipped}.values())
            failed = {entry.id for entry in self.skipped}
            for text in (text for text in group if text.name not in failed):
                vector = self._extractor.pooled(self.vectors(text.digest, text.spans), text.spans)
                spans = text.spans.astype(np.int32)
                self._journal.add(text.digest, {f"{self._key} spans": spans, self._key: vector})
            done += count

    def _lacking(
        self, texts: Sequence[LongText], items: Items
    ) -> tuple[dict[str, str], dict[str, str]]:
        """Return the passages that the journal lacks by their keys, and the item of each."""
        passages, owners = {}, {}
        for text in texts:
            try:
                content = items.medium.load(items.sources[text.name])
                if not same_as_read(content.digest, text.digest):
                    raise ItemError("It changed while it was read; build again.")
            except ItemError as error:
                self.skipped.append(Skipped(text.name, explain(error)))
                continue
            whole = items.medium.prepare(content)
            for start, end in text.spans.tolist():
                key = f"{text.digest} {start} {end}"
                if not self._journal.has(key, self._key):
                    passages[key] = whole[start:end]
                    owners[key] = text.name
        return passages, owners

    def vectors(self, digest: str, spans: IntArray) -> FloatArray:
        keys = [f"{digest} {start} {end}" for start, end in spans.tolist()]
        return self._journal.vectors(keys, self._key)

    def spans(self, digest: str) -> IntArray | None:
        key = f"{self._key} spans"
        if not self._journal.has(digest, key):
            return None
        return self._journal.array(digest, key, np.int32).reshape(-1, 2)


def _groups(texts: Sequence[LongText]) -> Iterator[list[LongText]]:
    group: list[LongText] = []
    characters = 0
    for text in texts:
        group.append(text)
        characters += int(text.spans[-1, 1])
        if characters >= _CHARACTERS_AT_ONCE:
            yield group
            group, characters = [], 0
    if group:
        yield group


def gathered_parts(
    digests: Sequence[str],
    vectors: FloatArray,
    old: Space | None,
    places: Mapping[str, int],
    new: PassageVectors | None,
) -> PartIndex | None:
    """Return the passages of the texts that have these `vectors`; None if none has several.

    Those with `places` in the `old` space keep theirs, and the others have `new` ones.
    """
    kept = old and old.parts

    def spans_of(digest: str) -> IntArray:
        if digest in places:
            spans = kept.spans[kept.of(places[digest])] if kept else None
        else:
            spans = new.spans(digest) if new else None
        return np.array([[0, TO_THE_END]], np.int32) if spans is None else spans

    def vectors_of(place: int, digest: str) -> FloatArray:
        if len(spans[place]) == 1:
            return vectors[place : place + 1]
        if kept and kept.vectors is not None and digest in places:
            return kept.vectors[kept.of(places[digest])]
        assert new
        return new.vectors(digest, spans[place])

    if not (new or (kept and kept.vectors is not None)):
        return None
    spans = list(map(spans_of, digests))
    starts = np.cumsum([0, *map(len, spans)])
    if starts[-1] == len(digests):
        return None
    shape = int(starts[-1]), vectors.shape[1]
    stacked = stack_rows((vectors_of(*each) for each in enumerate(digests)), shape)
    return PartIndex(starts, np.vstack(spans), stacked)

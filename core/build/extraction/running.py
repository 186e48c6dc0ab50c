"""Running extractors over many items.

Workers read the items and run the built-in extractors. Networks, services and plug-ins are
deferred: they stay in this process, which holds their models and their users' state, and get their
inputs in batches of their own size. On a cluster, each worker runs everything.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from ...media.extractor import Extractor
from ...media.intensity import IntensityWindows
from ...media.medium import Medium, Source
from ...media.mesh.mesh import Direction
from ...media.pretrained.chunking import is_built_in
from ...media.registry import TEXT
from ...progress import Progress
from ...workers import Workers
from .examining import Deferred, Examined, examine, finish
from .prepared_items import PreparedItems

_ANSWER_SECONDS = 10  # for a service after a cancel: longer loses less, but keeps the user waiting
_TEXTS_AT_ONCE = 512  # from a table: a word is analysed once for each batch that has it
# Batches never depend on the number of workers, since a network's last digits depend on them.
_FEWEST_BATCHES = 16

_Named = list[tuple[str, Examined]]


class _Batch(NamedTuple):
    """The items `names`, which need the same `extractors`."""

    names: list[str]
    sources: list[Source]
    ups: list[Direction | None]
    extractors: tuple[str, ...]


@dataclass(frozen=True)
class Examiner:
    """The `workers` of a build, and any items that are `kept` in memory."""

    workers: Workers
    kept: PreparedItems | None = None

    def examine_all(
        self,
        medium: Medium,
        sources: Mapping[str, Source],
        tasks: Mapping[str, Sequence[Extractor]],
        progress: Progress,
        levels: IntensityWindows = IntensityWindows(),
        up_of: Callable[[str], Direction | None] = lambda name: None,
    ) -> Iterator[tuple[str, Examined]]:
        """Yield results as they finish. Few files are under way at once, so memory stays flat."""
        if not tasks:
            return
        extractors = {each.name: each for wanted in tasks.values() for each in wanted}
        deferred = [
            each
            for each in extractors.values()
            if not (self.workers.client or is_built_in(medium, each))
        ]
        sent = extractors | {each.name: Deferred(each.name, each.to_input) for each in deferred}
        is_table = all(isinstance(sources[name], str) for name in tasks)
        size = _TEXTS_AT_ONCE if is_table and not self.workers.client else medium.batch
        batches = list(_batches(sources, tasks, up_of, _batch_size(size, len(tasks))))
        is_remote = any(each.is_remote for each in extractors.values())
        grace = _ANSWER_SECONDS if is_remote else 0  # a paid answer is kept, also after a cancel
        # Documents are parsed in processes of their own, and are remembered in this one.
        stays = self.kept or (medium is TEXT and not (is_table and len(deferred) < len(sent)))
        step = partial(_examine_batch, medium, sent, levels, self.kept)
        examined = self.workers.run(
            step, batches, progress, is_portable=not stays, grace=0 if deferred else grace
        )
        with closing(examined):
            groups: Iterable[_Named] = ([*zip(batch.names, found)] for batch, found in examined)
            if deferred:
                size = min(each.batch or medium.batch for each in deferred)
                size = size if is_remote else _batch_size(size, len(tasks))  # requests are limited
                groups = _regrouped(groups, batches, size)
                groups = self._finished(medium, deferred, groups, progress, grace)
            done = 0
            for group in groups:
                yield from group
                done += len(group)
                if not progress.stop.is_set():
                    progress.report(done / len(tasks), f"{done:,}/{len(tasks):,}")

    def _finished(
        self,
        medium: Medium,
        extractors: list[Extractor],
        groups: Iterable[_Named],
        progress: Progress,
        grace: float,
    ) -> Iterator[_Named]:
        def step(group: _Named) -> None:
            finish(medium, extractors, [result for _, result in group])

        for group, _ in self.workers.run(step, groups, progress, is_portable=False, grace=grace):
            yield group


def _examine_batch(
    medium: Medium,
    extractors: Mapping[str, Extractor | Deferred],
    levels: IntensityWindows,
    kept: PreparedItems | None,
    batch: _Batch,
) -> list[Examined]:
    wanted = [extractors[name] for name in batch.extractors]
    return examine(medium, batch.sources, wanted, levels, batch.ups, kept)


def _batch_size(most: int, items: int) -> int:
    return min(most, math.ceil(items / _FEWEST_BATCHES))


def _batches(
    sources: Mapping[str, Source],
    tasks: Mapping[str, Sequence[Extractor]],
    up_of: Callable[[str], Direction | None],
    size: int,
) -> Iterator[_Batch]:
    groups = defaultdict(list)
    for name, extractors in tasks.items():
        groups[tuple(each.name for each in extractors)].append(name)
    for wanted, group in groups.items():
        for start in range(0, len(group), size):
            names = group[start : start + size]
            yield _Batch(names, [sources[name] for name in names], [*map(up_of, names)], wanted)


def _regrouped(found: Iterable[_Named], batches: list[_Batch], size: int) -> Iterator[_Named]:
    """Yield the results in groups of `size`, which are the same in whatever order they came."""
    names = [name for batch in batches for name in batch.names]
    places = {name: place for place, name in enumerate(names)}
    filling: dict[int, dict[str, Examined]] = defaultdict(dict)
    for results in found:
        for name, result in results:
            start = places[name] // size * size
            group = filling[start]
            group[name] = result
            if len(group) == min(size, len(names) - start):
                del filling[start]
                yield [(each, group[each]) for each in names[start : start + size]]

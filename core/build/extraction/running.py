"""Running extractors over files, on local threads or a Dask cluster."""

import math
import os
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, islice
from pathlib import Path
from time import perf_counter, thread_time
from typing import Any

from threadpoolctl import threadpool_limits

from ...arrays import FloatArray, IntArray
from ...errors import Cancelled, ServiceError, ShapescopeError, explain, import_extra
from ...media.extractor import Extractor, PartlyRefused, variant
from ...media.intensity import IntensityWindows, ValueRange
from ...media.medium import EncodedFile, Medium, Source
from ...media.mesh.mesh import Direction
from ...media.mesh.size import Size
from ...media.pretrained.chunking import base_name
from ...media.registry import MEDIA
from ...media.settings import split_id
from ...parallel import cores, threads
from ...progress import Progress
from .describing import describe
from .prepared_items import PreparedItems

_CONNECT_SECONDS = 3
_WORKER_SECONDS = 20
_ANSWER_SECONDS = 10  # for a service after a cancel: longer loses less, but keeps the user waiting


@dataclass(frozen=True)
class Examined:
    """The result for one file. Without a `digest` it was unreadable, and `faults[""]` says why.

    `refused` means that the read was denied or lacked an extra, so the content may be fine.
    A `note` says how the file was read, if that took a guess. By an extractor's name, a long text
    has its `passages` in place of a vector, and `seconds` is the item's share of a batch's time.
    """

    digest: str = ""
    vectors: dict[str, FloatArray] = field(default_factory=dict)
    faults: dict[str, str] = field(default_factory=dict)
    refused: bool = False
    size: Size | None = None
    note: str = ""
    span: ValueRange | None = None
    passages: dict[str, IntArray] = field(default_factory=dict)
    seconds: dict[str, float] = field(default_factory=dict)


def examine(
    medium_name: str,
    sources: Sequence[Source],
    extractors: Sequence[Extractor | str],
    levels: IntensityWindows = IntensityWindows(),
    ups: Sequence[Direction | None] = (),
    kept: PreparedItems | None = None,
) -> list[Examined]:
    """Load and describe `sources` on a worker. Built-in extractors come by name, to save bytes.

    `ups` has, for each mesh, the up that the user has set. Items that are `kept` are not read.
    """
    medium = MEDIA[medium_name]
    results = []
    items: list[Any] = []
    for source, up in zip(sources, ups or [None] * len(sources)):
        try:
            load = partial(_read, medium, source, levels, up, prepare=bool(extractors))
            result, item = (
                kept.get(medium, source, (levels, up), load) if kept and extractors else load()
            )
            results.append(result)
            items.append(item)
        except Cancelled:
            raise
        except Exception as error:  # decoders raise anything, and one file must not end a build
            cause = explain(error).removeprefix(
                f"{source}: " if isinstance(source, Path | EncodedFile) else ""
            )
            if not isinstance(error, ShapescopeError | OSError | MemoryError):
                cause = f"it cannot be read ({cause}); save it again."
            outside = OSError | ImportError | MemoryError
            refused = isinstance(error, outside) or isinstance(error.__cause__, outside)
            results.append(Examined(faults={"": cause}, refused=refused))
    read = [result for result in results if result.digest]
    for entry in extractors if items else ():
        extractor = (
            variant(medium.built_in[split_id(entry)[0]], entry) if isinstance(entry, str) else entry
        )
        assert isinstance(extractor, Extractor)
        clock = clock_for(extractor, medium)
        started = clock()
        _add_vectors(extractor, items, read)
        for result in read:
            result.seconds[extractor.name] = (clock() - started) / len(read)
    return results


def _read(
    medium: Medium, source: Source, levels: IntensityWindows, up: Direction | None, *, prepare: bool
) -> tuple[Examined, Any]:
    content = medium.with_levels(medium.load(source), levels)
    if up:
        content = replace(content, up=up)
    item = medium.prepare(content) if prepare else None
    size = medium.measure(content) if medium.measure else None
    note = getattr(content, "note", "")
    return Examined(content.digest, size=size, span=medium.span(content), note=note), item


def clock_for(extractor: Extractor, medium: Medium) -> Callable[[], float]:
    """Return the thread's own clock, which other programs do not disturb, where it can be used.

    Any but a built-in extractor may work outside the thread. On Windows it ticks too slowly.
    """
    is_built_in = base_name(medium, extractor.name) in medium.built_in and not extractor.is_remote
    return thread_time if is_built_in and sys.platform != "win32" else perf_counter


def _add_vectors(extractor: Extractor, items: list[Any], results: list[Examined]) -> None:
    """Add to each result its item's vector, the passages of a long text, or else the fault."""
    name = extractor.name
    if isinstance(items[0], str) and not extractor.reads_whole:
        for item, result in zip(items, results):
            if len(spans := extractor.passages(item)) > 1:
                result.passages[name] = spans

    def compute(batch: Mapping[int, Any]) -> Iterable[tuple[int, FloatArray | str]]:
        try:
            return zip(batch, extractor.describe_passages(list(batch.values())))
        except PartlyRefused as refused:  # the other vectors may have been paid for
            return zip(batch, refused.results)

    short = {place: item for place, item in enumerate(items) if name not in results[place].passages}
    faults: dict[int, str] = {}
    for place, found in chain.from_iterable(describe(compute, short, faults)):
        if isinstance(found, str):
            faults[place] = f"it has no vector in '{name}'. {found}"
        else:
            results[place].vectors[name] = found
    for place, cause in faults.items():
        results[place].faults[name] = cause


@dataclass(frozen=True)
class Workers:
    """A pool of workers. `share` sends an extractor to all of them once, and returns a handle."""

    executor: Executor
    count: int
    share: Callable[[Extractor], Any] = lambda extractor: extractor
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
        waiting = self._batches(medium, tasks)
        done = 0
        running: dict[Future[list[Examined]], list[str]] = {}
        try:
            while done < len(tasks):
                for names, extractors in islice(waiting, 8 * self.count - len(running)):
                    batch = [sources[name] for name in names]
                    ups = list(map(up_of, names))
                    future = self.executor.submit(
                        examine, medium.name, batch, extractors, levels, ups, self.kept
                    )
                    running[future] = names
                for future in wait(running, 0.05, FIRST_COMPLETED).done:
                    done += len(running[future])
                    yield from zip(running.pop(future), future.result())
                progress.report(done / len(tasks), f"{done:,}/{len(tasks):,}")
        except (Cancelled, ServiceError, KeyboardInterrupt):
            # What a service has been sent is paid for, so its answers are awaited and kept.
            if any(each.is_remote for extractors in tasks.values() for each in extractors):
                sent = [future for future in running if not future.cancel()]
                for future in wait(sent, _ANSWER_SECONDS).done:
                    if not future.exception():
                        yield from zip(running[future], future.result())
            raise

    def _batches(
        self, medium: Medium, tasks: Mapping[str, Sequence[Extractor]]
    ) -> Iterator[tuple[list[str], list[Any]]]:
        """Yield batches of items that need the same extractors, small enough for all workers."""
        groups = defaultdict(list)
        handles = {}
        for name, extractors in tasks.items():
            groups[tuple(each.name for each in extractors)].append(name)
            for each in extractors:
                if each.name not in handles:
                    by_name = each.name if split_id(each.name)[0] in medium.built_in else each
                    handles[each.name] = self.share(each) if each.fit else by_name
        size = min(medium.batch, math.ceil(len(tasks) / self.count))
        for wanted, names in groups.items():
            for start in range(0, len(names), size):
                yield names[start : start + size], [handles[name] for name in wanted]


@contextmanager
def workers(
    jobs: int | None, scheduler: str | None, progress: Progress, kept: PreparedItems | None = None
) -> Iterator[Workers]:
    if scheduler:
        with _cluster(scheduler, progress) as cluster:
            yield cluster
        return
    count = jobs or cores()
    with threads(count, "extract", progress) as pool:
        yield Workers(pool, count, kept=kept)


def _one_blas_thread(client_process: int) -> None:
    if os.getpid() != client_process:  # a cluster of threads must not slow its own client for good
        threadpool_limits(1)


@contextmanager
def _cluster(address: str, progress: Progress) -> Iterator[Workers]:
    distributed = import_extra("distributed", extra="cluster", purpose="A scheduler")
    try:
        client = progress.wait_for(
            lambda: distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        )
    except (OSError, ValueError) as error:
        message = f"The Dask scheduler at {address} cannot be reached"
        raise ShapescopeError(f"{message}; check the address and that it runs.") from error
    with client:
        try:
            progress.wait_for(client.wait_for_workers, 1, _WORKER_SECONDS)
            client.run(_one_blas_thread, os.getpid())
        except TimeoutError as error:
            message = f"The scheduler at {address} has no workers; start some."
            raise ShapescopeError(message) from error
        except ImportError as error:
            raise ShapescopeError("The Dask workers lack Shapescope; install it there.") from error
        share = partial(client.scatter, broadcast=True, hash=False)
        yield Workers(client.get_executor(pure=False), sum(client.nthreads().values()), share)

"""What a worker does with a batch of items: it reads them, and runs extractors on them."""

import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain
from pathlib import Path
from time import perf_counter, thread_time
from typing import Any

from ...arrays import FloatArray, IntArray
from ...errors import Cancelled, ShapescopeError, explain
from ...media.extractor import Extractor, PartlyRefused
from ...media.intensity import IntensityWindows, ValueRange
from ...media.medium import EncodedFile, Medium, Source
from ...media.mesh.mesh import Direction
from ...media.mesh.size import Size
from ...media.pretrained.chunking import is_built_in
from .describing import describe
from .prepared_items import PreparedItems


@dataclass(frozen=True)
class Examined:
    """The result for one file. Without a `digest` it was unreadable, and `faults[""]` says why.

    `refused` means that the read was denied or lacked an extra, so the content may be fine.
    A `note` says how the file was read, if that took a guess. By an extractor's name, a long text
    has its `passages` in place of a vector, and `seconds` is the item's share of a batch's time.
    `inputs` has what the deferred extractors are still to be given.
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
    inputs: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Deferred:
    """Stands in for the extractor `name`, which runs later, on what `to_input` makes of an item."""

    name: str
    to_input: Callable[[Any], Any] | None


def examine(
    medium: Medium,
    sources: Sequence[Source],
    extractors: Sequence[Extractor | Deferred],
    levels: IntensityWindows = IntensityWindows(),
    ups: Sequence[Direction | None] = (),
    kept: PreparedItems | None = None,
) -> list[Examined]:
    """Load and describe `sources`.

    `ups` has, for each mesh, the up that the user has set. Items that are `kept` are not read.
    """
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
    for each in extractors if items else ():
        if isinstance(each, Deferred):
            _add_inputs(each, items, read)
        else:
            _add_timed(each, medium, items, read)
    return results


def finish(medium: Medium, extractors: Iterable[Extractor], results: Sequence[Examined]) -> None:
    """Run the deferred `extractors` on the inputs that the `results` hold."""
    for extractor in extractors:
        if waiting := [result for result in results if extractor.name in result.inputs]:
            inputs = [result.inputs.pop(extractor.name) for result in waiting]
            _add_timed(replace(extractor, to_input=None), medium, inputs, waiting)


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
    return (
        thread_time if is_built_in(medium, extractor) and sys.platform != "win32" else perf_counter
    )


def _add_inputs(deferred: Deferred, items: list[Any], results: list[Examined]) -> None:
    name = deferred.name
    for item, result in zip(items, results):
        started = perf_counter()
        try:
            result.inputs[name] = deferred.to_input(item) if deferred.to_input else item
        except Cancelled:
            raise
        except Exception as error:  # one item must not end a build
            result.faults[name] = f"extractor '{name}' failed: {explain(error)}"
        result.seconds[name] = perf_counter() - started


def _add_timed(
    extractor: Extractor, medium: Medium, items: list[Any], results: list[Examined]
) -> None:
    clock = clock_for(extractor, medium)
    started = clock()
    _add_vectors(extractor, items, results)
    share = (clock() - started) / len(results)
    for result in results:
        result.seconds[extractor.name] = result.seconds.get(extractor.name, 0) + share


def _add_vectors(extractor: Extractor, items: list[Any], results: list[Examined]) -> None:
    """Add to each result its item's vector, the passages of a long text, or else the fault."""
    name = extractor.name
    if isinstance(items[0], str) and not extractor.reads_whole:
        for spans, result in zip(extractor.passages_of(items), results):
            if len(spans) > 1:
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

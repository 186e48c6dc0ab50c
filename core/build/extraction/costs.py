"""Timing extractors, so that their cost can stand beside their quality."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace
from heapq import nsmallest
from statistics import median
from time import perf_counter

from ...errors import ShapescopeError
from ...media.extractor import Extractor
from ...media.medium import Medium
from ...media.registry import TEXT
from ...model.recipes import Cost, Extracted
from ...model.study import Study
from ...progress import Progress
from ..items.sources import Items
from .examining import clock_for
from .vector_cache import VectorCache

TIMING_SHARE = 0.015  # of a build's time: more gives steadier times, and a slower build
_FEWEST_ROUNDS = 3  # by the wall clock, so that the median ignores one interruption
_MOST_ROUNDS = 15
_SLOW = 1.0  # seconds; rounds that took this long are not repeated just to have the fewest
_QUESTION = "Which of these documents explains how the results were measured?"


def warm_up(study: Study, extractors: Mapping[str, Extractor], medium: Medium) -> None:
    """Run the new batched extractors once, so that their timed batches hold no first call."""
    for name, extractor in extractors.items():
        if extractor.batched and not extractor.is_remote and not _recipe(study, name, extractor):
            _seconds(extractor, medium.example(), perf_counter)


def new_costs(
    study: Study,
    extractors: Mapping[str, Extractor],
    items: Items,
    vectors: VectorCache,
    budget: float,
    progress: Progress,
) -> dict[str, Cost]:
    """Return the costs that the `study` lacks, unless the build has changed no vector.

    A batched extractor's time for an item is that of the build. Any other is timed here, on a
    sample, in about `budget` seconds. A query is one item alone or, among texts, a short question.
    """
    has_new_space = not all(_recipe(study, name, each) for name, each in extractors.items())
    if not (vectors.computed or has_new_space):
        return {}
    return progress.wait_for(_measured, study, extractors, items, vectors, budget, progress)


def _measured(
    study: Study,
    extractors: Mapping[str, Extractor],
    items: Items,
    vectors: VectorCache,
    budget: float,
    progress: Progress,
) -> dict[str, Cost]:
    medium = items.medium
    untimed = {
        name: extractor
        for name, extractor in extractors.items()
        if _needs_timing(_recipe(study, name, extractor), extractor, name in vectors.seconds)
    }
    takes_questions = medium is TEXT
    sampled = {
        name: extractor
        for name, extractor in untimed.items()
        if not (extractor.is_remote or takes_questions)
    }
    sample = _sample(items, vectors.digests)
    alone = _seconds_alone(sampled, medium, sample, budget, progress) if sampled else {}
    costs = {}
    for name, extractor in progress.over(untimed.items()):
        item = vectors.seconds.get(name, alone.get(name))
        query = _question_seconds(extractor, medium) if takes_questions else alone.get(name)
        if item is not None and query is not None:
            costs[name] = Cost(item, query)
    return costs


def with_costs(study: Study, costs: Mapping[str, Cost]) -> Study:
    """Return the study with those costs in its recipes. Derived spaces stay as they are."""
    for space, recipe in study.extracted.items():
        if space.name in costs:
            study = study.replacing(replace(space, recipe=replace(recipe, cost=costs[space.name])))
    return study


def _recipe(study: Study, name: str, extractor: Extractor) -> Extracted | None:
    """Return the recipe of the space `name`, if this version of the extractor made it."""
    recipe = study.space(name).extracted if name in study.names else None
    return recipe if recipe and recipe.version == extractor.key else None


def _needs_timing(recipe: Extracted | None, extractor: Extractor, has_run: bool) -> bool:
    if extractor.batched or extractor.is_remote:
        # The few items that are added to a space would say little about whole batches.
        return has_run and recipe is None
    return recipe is None or recipe.cost is None


def _sample(items: Items, digests: Mapping[str, str]) -> Iterator[object]:
    """Yield prepared items in the order of their digests, which is as good as random."""
    readable = {digest: name for name, digest in digests.items() if digest}
    for digest in nsmallest(_MOST_ROUNDS, readable):
        with suppress(ShapescopeError, OSError):  # it has changed meanwhile
            yield items.prepared(readable[digest])


def _seconds_alone(
    extractors: Mapping[str, Extractor],
    medium: Medium,
    sample: Iterator[object],
    budget: float,
    progress: Progress,
) -> dict[str, float]:
    """Return each extractor's median time for one item of the `sample`, once it is warm."""
    start = perf_counter()
    example = medium.example()
    for extractor in progress.over(extractors.values()):
        _seconds(extractor, example, perf_counter)
    clocks = {name: clock_for(extractor, medium) for name, extractor in extractors.items()}
    fewest = _FEWEST_ROUNDS if perf_counter in clocks.values() else 1
    times = defaultdict(list)
    for rounds, item in enumerate(sample, 1):
        for name, extractor in progress.over(extractors.items()):
            # An item keeps the work that extractors share, so each gets a fresh copy.
            if (seconds := _seconds(extractor, deepcopy(item), clocks[name])) is not None:
                times[name].append(seconds)
        spent = perf_counter() - start
        if spent > budget and (rounds >= fewest or spent > _SLOW):
            break
    return {name: median(each) for name, each in times.items()}


def _question_seconds(extractor: Extractor, medium: Medium) -> float | None:
    """Return the time for a short question. A service is asked once, as each call may be paid."""
    extractor = replace(extractor, compute=extractor.for_questions or extractor.compute)
    clock = clock_for(extractor, medium)
    if extractor.is_remote:
        return _seconds(extractor, _QUESTION, clock)
    _seconds(extractor, _QUESTION, clock)
    times = [_seconds(extractor, _QUESTION, clock) for _ in range(_FEWEST_ROUNDS)]
    known = [each for each in times if each is not None]
    return median(known) if known else None


def _seconds(extractor: Extractor, item: object, clock: Callable[[], float]) -> float | None:
    """Return the time to describe `item`, or None if that fails: a time is not worth a build."""
    start = clock()
    try:
        extractor.describe([item])
    except ShapescopeError:
        return None
    return clock() - start

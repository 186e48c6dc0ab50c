"""Describing a batch of items, so that one bad item does not cost the others their vectors."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, TypeVar

from ...errors import ServiceError, ShapescopeError

Key = TypeVar("Key")
Result = TypeVar("Result")


def describe(
    compute: Callable[[Mapping[Key, Any]], Result], items: Mapping[Key, Any], faults: dict[Key, str]
) -> Iterator[Result]:
    """Yield what `compute` returns for the `items`, and add the cause of each failure to `faults`.

    A failed batch is retried item by item. No item is to blame if a service fails, so that raises.
    """
    try:
        if items:
            yield compute(items)
    except ServiceError:
        raise
    except ShapescopeError as error:
        if len(items) == 1:
            faults[next(iter(items))] = str(error)
            return
        for key, item in items.items():
            yield from describe(compute, {key: item}, faults)

"""A query that is kept for a talk."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Bookmark:
    """An item's id, a text, or both; with the ids that were marked `good` and `bad`."""

    item: str = ""
    text: str = ""
    good: tuple[str, ...] = ()
    bad: tuple[str, ...] = ()

"""The result of an operation that changes a study."""

from typing import NamedTuple

from .study import Study


class Outcome(NamedTuple):
    """The new `study`, and `notes` that tell the user what was done and what was left out."""

    study: Study
    notes: list[str]

"""A distortion of an item, which tests the robustness of a space."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

Make = Callable[[Any, float, np.random.Generator], bytes | str]


@dataclass(frozen=True)
class Change:
    """`make` takes an item's content, a strength and a generator, and returns the bytes of a file
    or a text. At strength 0 it changes nothing.

    `strengths` ascend, and `pattern` is the format string that describes one. `noun` completes
    "this space ignores ...", and `trait` completes "this space depends on ...".
    """

    name: str
    title: str
    make: Make
    strengths: tuple[float, ...]
    pattern: str
    noun: str
    trait: str

    @property
    def usual(self) -> float:
        """The strength that stands for the change: the middle one."""
        return self.strengths[len(self.strengths) // 2]

    def words(self, strength: float) -> str:
        return self.pattern.format(strength) if strength else "unchanged"

    def apply(self, content: Any, strength: float) -> bytes | str:
        """Return the changed item. The content gives the seed, which all strengths share."""
        seed = [int(content.digest[:16], 16), *self.name.encode()]
        return self.make(content, strength, np.random.default_rng(seed))


def turn_change(make: Make) -> Change:
    return Change(
        "turn",
        "Turned",
        make,
        (15, 90, 180),
        "turned by {:.0f}°",
        noun="turns",
        trait="orientation",
    )


def mirror_change(make: Make) -> Change:
    return Change(
        "mirror", "Mirrored", make, (1,), "mirrored", noun="mirroring", trait="handedness"
    )

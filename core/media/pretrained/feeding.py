"""Giving a network batches that suit its device, and smaller ones if memory runs out."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from ...arrays import FloatArray
from .devices import present_device


def by_device(*, processor: int, accelerator: int) -> int:
    """Return the size for the chosen device. An accelerator is idle between small batches."""
    return processor if present_device() == "cpu" else accelerator


@dataclass
class Feeder:
    """Cuts a network's inputs into batches. `room` is the size of one, which only ever shrinks."""

    room: int

    def feed(self, run: Callable[[slice], FloatArray], sizes: Sequence[int]) -> FloatArray:
        """Return what `run` gives for slices of the inputs, whose `sizes` descend."""
        outputs = []
        start = 0
        while start < len(sizes):
            count = min(max(1, self.room // sizes[start]), len(sizes) - start)
            try:
                outputs.append(run(slice(start, start + count)))
                start += count
            except RuntimeError as error:  # Apple's GPU has no error class of its own for this
                if count == 1 or "out of memory" not in str(error):
                    raise
                self.room = min(self.room, count // 2 * sizes[start])
        return np.concatenate(outputs)

"""Columns that hold bits, as a space that was shrunk to bits exports them."""

from collections.abc import Sequence

import numpy as np

from ..table import VectorColumn


def byte_names(count: int) -> tuple[str, ...]:
    """Return the names of `count` columns that hold eight bits each."""
    return tuple(f"bits {8 * place + 1}-{8 * place + 8}" for place in range(count))


def are_bits(components: Sequence[str]) -> bool:
    numbered = all(name == f"bit {number}" for number, name in enumerate(components, 1))
    return numbered and len(components) % 8 == 0


def unpacked(space: VectorColumn) -> VectorColumn:
    """Return the space with a component for each bit, if its columns are bytes of bits."""
    count = len(space.components)
    if space.components != byte_names(count) or not np.isin(space.vectors, range(256)).all():
        return space
    bits = np.unpackbits(space.vectors.astype(np.uint8), axis=1).astype(np.float32)
    return VectorColumn(space.name, bits, tuple(f"bit {n + 1}" for n in range(8 * count)))

"""Points packed into 1, 2, 4 or 8 bits an axis, and searched without unpacking them.

As in RaBitQ (Gao and Long), the axes are mixed, and each item keeps two more numbers: a scale, and
its product with the one direction in which rounding would do the most harm.
"""

from dataclasses import dataclass, replace

import numpy as np

from ...arrays import ByteArray, FloatArray, IntArray, unit_rows
from ...kernels import kernel
from ...lazy import cached_property

NUMBERS = 2  # the bytes that come first in a code: its scale, and its shift
# For each number of bits: the step between even levels that suits a standard normal value best,
# and the mean squared error that it leaves (Max, 1960).
STEPS = {8: 0.0308, 4: 0.335, 2: 0.996, 1: 1.596}
ERRORS = {8: 0.0001, 4: 0.0115, 2: 0.119, 1: 0.363}
_BLOCK_VALUES = 400_000  # these stay in the processor's cache
_NEAR = 1e-3
# For more queries or fewer codes, unpacking them is quicker than looking each byte up.
_MANY_QUERIES, _FEW_CODES = 24, 20_000


def rounded(values: FloatArray, bits: int) -> FloatArray:
    """Return the number of each value's nearest level."""
    return np.clip(np.floor(values / np.float32(STEPS[bits])) + 2 ** (bits - 1), 0, 2**bits - 1)


def level(numbers: np.ndarray, bits: int) -> FloatArray:
    return ((numbers - (2**bits - 1) / 2) * STEPS[bits]).astype(np.float32)


def _places(bits: int) -> IntArray:
    """Return how far each number is shifted within its byte. The first is the highest."""
    return np.arange(8 - bits, -1, -bits)


_LEVELS = {b: level((np.arange(256)[:, None] >> _places(b)) % 2**b, b) for b in STEPS}


@kernel(fastmath={"reassoc"})
def _looked_up(tables: FloatArray, codes: ByteArray, first: int) -> FloatArray:
    """Return the sums (Q, N) of the entries in `tables` (Q, B, 256) for each code's bytes."""
    sums = np.empty((len(tables), len(codes)), np.float32)
    for start in range(0, len(codes), 512):  # these codes stay in the cache for all queries
        for query in range(len(tables)):
            for row in range(start, min(start + 512, len(codes))):
                total, code, table = np.float32(0), codes[row, first:], tables[query]
                for place in range(len(code)):
                    total += table[place, code[place]]
                sums[query, row] = total
    return sums


def weighted_bits(queries: FloatArray, codes: np.ndarray) -> FloatArray:
    """Return Hamming distances (Q, N) in which a bit counts by how far the query's is from a half.

    Queries of noughts and ones get the plain distance.
    """
    weights = (1 - 2 * queries).astype(np.float32)
    sums = _products(weights / STEPS[1], codes, [(1, codes.shape[1])])
    return np.maximum(sums + np.abs(weights).sum(axis=1, keepdims=True) / 2, 0)


def _levels(codes: ByteArray, groups: list[tuple[int, int]]) -> FloatArray:
    parts = np.split(codes, np.cumsum([count for _, count in groups])[:-1], axis=1)
    found = (_LEVELS[bits].take(part, axis=0) for (bits, _), part in zip(groups, parts))
    return np.hstack([each.reshape(len(codes), -1) for each in found])


def _products(
    weights: FloatArray,
    codes: ByteArray,
    groups: list[tuple[int, int]],
    squares: FloatArray | None = None,
) -> FloatArray:
    """Return the products (Q, N) of `weights` with the levels in which the codes end; with
    `squares`, a last row has their products with the squared levels.

    Each of the `groups` is a number of bits, and its number of bytes.
    """
    first = codes.shape[1] - sum(count for _, count in groups)
    sides = [(weights, 1)] if squares is None else [(weights, 1), (squares[None], 2)]
    if len(weights) >= _MANY_QUERIES or len(codes) < _FEW_CODES:
        step = max(1, _BLOCK_VALUES // weights.shape[1])
        parts = (_levels(codes[i : i + step, first:], groups) for i in range(0, len(codes), step))
        return np.hstack([np.vstack([w @ part.T**power for w, power in sides]) for part in parts])
    tables, start = [], 0
    for bits, count in groups:
        own = slice(start, start := start + count * 8 // bits)
        by_byte = ((rows[:, own].reshape(len(rows), count, -1), power) for rows, power in sides)
        tables.append(np.vstack([rows @ _LEVELS[bits].T ** power for rows, power in by_byte]))
    return _looked_up(np.hstack(tables).astype(np.float32), np.asarray(codes), first)


@dataclass(frozen=True, eq=False)
class Codebook:
    """A code stands for `scales[byte 0] * levels @ axes + shifts[byte 1] * direction + mean`.

    Its other bytes hold the levels: `counts` of them with 8, 4, 2 and 1 bits an axis. The rows of
    `axes` are at right angles to each other and to the `direction`.

    If there are `stretches`, the points are the directions of centred vectors, and have no shift.
    The two numbers then restore the vector as it was before: see `plain`. That codebook `is_unit`:
    its points estimate vectors of length 1, so their own lengths are only noise.
    """

    counts: IntArray
    axes: FloatArray
    scales: FloatArray
    shifts: FloatArray
    direction: FloatArray
    mean: FloatArray
    stretches: FloatArray | None = None
    is_unit: bool = False

    def __post_init__(self) -> None:
        axes = sum(count * 8 // bits for bits, count in self._groups)
        tables = self.scales.shape == self.shifts.shape == (256,)
        if not tables or self.axes.shape != (axes, len(self.direction)):
            raise ValueError("the parts of this codebook do not fit together")

    @property
    def _groups(self) -> list[tuple[int, int]]:
        return [(bits, count) for bits, count in zip(STEPS, self.counts.tolist()) if count]

    @property
    def bytes(self) -> int:
        return NUMBERS + int(self.counts.sum())

    @cached_property
    def _squares(self) -> FloatArray:
        return np.square(self.axes).sum(axis=1)

    @cached_property
    def plain(self) -> "Codebook":
        """The codebook of the uncentred vectors, which questions search."""
        assert self.stretches is not None
        axes = self.axes * self.stretches
        axes -= np.outer(axes @ self.direction, self.direction)
        return replace(self, axes=axes, stretches=None, is_unit=True)

    def measured(self, points: FloatArray, vectors: FloatArray) -> tuple[ByteArray, FloatArray]:
        """Return the packed levels of the `points` of `vectors`, and their two numbers (2, N)."""
        points = points - self.mean
        values: FloatArray = points @ self.axes.T / np.maximum(self._squares, 1e-30)
        values = unit_rows(values) * np.float32(np.sqrt(np.count_nonzero(self._squares)))
        parts, start = [], 0
        for bits, count in self._groups:
            numbers = rounded(values[:, start : (start := start + count * 8 // bits)], bits)
            parts.append(numbers.reshape(len(points), count, -1) @ 2.0 ** _places(bits))
        packed = np.hstack(parts).astype(np.uint8)
        levels = _levels(packed, self._groups)
        whole = points if self.stretches is None else unit_rows(vectors).astype(np.float32)
        shifts = whole @ self.direction
        rest = whole - np.outer(shifts, self.direction)
        squares = np.square(rest).sum(axis=1)
        if self.stretches is None:  # the point keeps its length
            scales = np.sqrt(squares / np.maximum(np.square(levels) @ self._squares, 1e-30))
        else:  # the product with the vector itself is exact, so others are without bias
            products = (levels * (rest @ self.plain.axes.T)).sum(axis=1)
            scales = squares / np.maximum(products, 1e-30) * (products > 0)
        return packed, np.stack([scales, shifts])

    def encode(self, points: FloatArray, vectors: FloatArray) -> ByteArray:
        """Return the codes. A point at the mean, such as a vector of zeros, has only zeros."""
        packed, numbers = self.measured(points, vectors)
        places = [
            1 + np.searchsorted((table[1:-1] + table[2:]) / 2, values)
            for table, values in zip((self.scales, self.shifts), numbers)
        ]
        codes = np.column_stack([*places, packed]).astype(np.uint8)
        codes[(points == self.mean).all(axis=1)] = 0
        return codes

    def _numbers(self, codes: ByteArray) -> tuple[FloatArray, FloatArray]:
        shifts = self.shifts if self.stretches is None else np.zeros_like(self.shifts)
        return self.scales.take(codes[:, 0]), shifts.take(codes[:, 1])

    def decode(self, codes: ByteArray) -> FloatArray:
        scales, shifts = self._numbers(codes)
        rest = scales[:, None] * _levels(codes[:, NUMBERS:], self._groups) @ self.axes
        return rest + np.outer(shifts, self.direction) + self.mean

    def distances(self, points: FloatArray, codes: np.ndarray, metric: str) -> FloatArray:
        """Return the L2 or cosine distances (Q, N) from `points` to what the codes stand for."""
        points = points - self.mean
        scales, shifts = self._numbers(codes)
        lengths = None if self.is_unit else self._squares
        sums = _products(points @ self.axes.T, codes, self._groups, lengths)
        products = sums[: len(points)] * scales + np.outer(points @ self.direction, shifts)
        if self.is_unit:
            found = 1 - products
            near = found < _NEAR  # an estimate may fall below 0; these stay above it, and in order
            found[near] = _NEAR**2 / (2 * _NEAR - found[near])
            return found
        squares = sums[-1] * np.square(scales) + np.square(shifts)
        if metric == "l2":
            own = np.square(points).sum(axis=1, keepdims=True)
            return np.sqrt(np.maximum(own + squares - 2 * products, 0))
        return np.maximum(1 - products / np.sqrt(np.maximum(squares, 1e-30)), 0)

"""The tokeniser behind every text format: lines of numbers, each after an optional keyword."""

import codecs
from dataclasses import dataclass

import numpy as np

from ....arrays import ByteArray, FloatArray, IntArray
from ....errors import MeshError
from ....kernels import kernel

_POWERS = np.array([float(f"1e{power}") for power in range(309)])


@dataclass(frozen=True)
class Lines:
    """Line i holds `values[starts[i]:][:counts[i]]`. A token that is no number reads as NaN."""

    keywords: IntArray
    starts: IntArray
    counts: IntArray
    values: FloatArray

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, which: slice | IntArray) -> "Lines":
        return Lines(self.keywords[which], self.starts[which], self.counts[which], self.values)

    def where(self, keyword: str) -> IntArray:
        """Return the numbers of the lines that start with `keyword`, in any letter case."""
        return np.flatnonzero(self.keywords == int.from_bytes(keyword.encode()))

    def points(self) -> FloatArray:
        """Return the first three values of each line."""
        if len(self) and self.counts.min() < 3:
            raise MeshError("a vertex has fewer than three coordinates; the file may be truncated")
        return self.values[self.starts[:, None] + np.arange(3)]


def to_utf8(data: bytes) -> bytes:
    """Return UTF-16 text as UTF-8, and anything else unchanged."""
    wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return data.decode("utf-16", "replace").encode() if wide else data


def scan(data: bytes) -> Lines:
    """Split text into lines at any line ending, without blank lines and `#` comments."""
    text = np.frombuffer(data.removeprefix(codecs.BOM_UTF8), np.uint8)
    keywords, bounds, values = _scan(text, _POWERS)
    return Lines(keywords, bounds[:-1], np.diff(bounds), values)


def whole_numbers(values: FloatArray) -> IntArray:
    numbers = values.astype(np.int64)
    if (numbers != values).any():
        raise MeshError("a face holds something other than whole numbers; export the file again")
    return numbers


def ranges(starts: IntArray, counts: IntArray) -> IntArray:
    """Return the concatenation of `range(start, start + count)` for each pair."""
    ends = np.cumsum(counts)
    return np.repeat(starts - ends + counts, counts) + np.arange(counts.sum())


@kernel(inline="always")
def _number(text: ByteArray, at: int, powers: FloatArray) -> tuple[float, int]:
    """Return the number at `at`, and where it ends. A comma serves as a decimal point."""
    end, negative = len(text), text[at] == ord("-")
    if negative or text[at] == ord("+"):
        at += 1
    mantissa, exponent, digits, fraction = 0, 0, 0, 0
    while at < end:
        digit = np.int64(text[at]) - ord("0")
        if 0 <= digit <= 9:
            digits += 1
            if mantissa < 10**17:
                mantissa, exponent = mantissa * 10 + int(digit), exponent - fraction
            else:
                exponent += 1 - fraction
        elif not fraction and (text[at] == ord(".") or text[at] == ord(",")):
            fraction = 1
        else:
            break
        at += 1
    if at < end and text[at] | 32 == ord("e"):
        at += 1
        sign = -1 if at < end and text[at] == ord("-") else 1
        if at < end and (text[at] == ord("-") or text[at] == ord("+")):
            at += 1
        power, first = 0, at
        while at < end and ord("0") <= text[at] <= ord("9"):
            power, at = min(power * 10 + int(text[at]) - ord("0"), 9999), at + 1
        exponent, digits = exponent + sign * power, digits if at > first else 0
    # A slash starts the texture and normal indices of an OBJ corner.
    if digits == 0 or (
        at < end and text[at] > 32 and text[at] != ord("/") and text[at] != ord("#")
    ):
        return np.nan, at
    scale = powers[abs(exponent)] if abs(exponent) < len(powers) else np.inf
    value = mantissa / scale if exponent < 0 else mantissa * scale
    return -value if negative else value, at


@kernel()
def _scan(text: ByteArray, powers: FloatArray) -> tuple[IntArray, IntArray, FloatArray]:
    end, tokens, breaks = len(text), 1, 2
    for at in range(1, end):
        tokens += (text[at] > 32) & (text[at - 1] <= 32)
        breaks += (text[at] >= 32) & (text[at - 1] < 32)
    keywords, bounds = np.zeros(breaks, np.int64), np.empty(breaks + 1, np.int64)
    values = np.empty(tokens)
    at, lines, count, at_line_start = 0, 0, 0, True
    while at < end:
        byte = text[at]
        if byte <= 32:
            at_line_start |= byte == 10 or byte == 13
            at += 1
        elif byte == ord("#"):
            while at < end and text[at] != 10 and text[at] != 13:
                at += 1
        elif byte == ord("\\") and at + 1 < end and (text[at + 1] == 10 or text[at + 1] == 13):
            at += 3 if at + 2 < end and text[at + 1] == 13 and text[at + 2] == 10 else 2
        else:
            if at_line_start:
                bounds[lines] = count
                lines += 1
            if at_line_start and ord("a") <= byte | 32 <= ord("z"):
                for place in range(at, min(at + 7, end)):
                    if text[place] <= 32:
                        break
                    keywords[lines - 1] = keywords[lines - 1] << 8 | text[place] | 32
            else:
                values[count], at = _number(text, at, powers)
                count += 1
            at_line_start = False
            while at < end and text[at] > 32 and text[at] != ord("#"):
                at += 1
    bounds[lines] = count
    return keywords[:lines], bounds[: lines + 1], values[:count]

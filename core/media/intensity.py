"""The intensity window for images of more than 8 bits, which a whole collection shares."""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

_FULL_SCALES = (1, 255, 1023, 4095, 16383, 65535)
_FILLED = 1 / 3  # share of a standard range: higher stretches more images, lower leaves more dull
_OVERSHOOT = 0.1  # of a full scale, as sharpening and resampling leave it in floats
_OUTLIER_RANGES = 4  # times the usual range: a picture further out would darken all the others


class ValueRange(NamedTuple):
    """The range of a picture's values, which are "integer" or "float" by `kind`."""

    kind: str
    low: float
    high: float

    def rounded(self) -> "ValueRange":
        """Return the standard range that this one fills, such as 0 to 4095, or else round it."""
        width = self.high - self.low
        for scale in _FULL_SCALES:
            margin = _OVERSHOOT * scale if self.kind == "float" else 0
            fits = -margin <= self.low and self.high <= scale + margin
            if fits and (width >= _FILLED * scale or not width):
                return ValueRange(self.kind, 0, scale)
        # Round ends seldom move when pictures are added, so the others keep their vectors.
        step = 2.0 ** math.floor(math.log2(width or abs(self.high)) - 3)
        low = math.floor(self.low / step) * step
        return ValueRange(self.kind, low, max(math.ceil(self.high / step) * step, low + step))


@dataclass(frozen=True)
class IntensityWindows:
    """A collection's intensity windows: one for integer images, and one for float images."""

    windows: tuple[ValueRange, ...] = ()

    @classmethod
    def of(cls, spans: Iterable[ValueRange | None]) -> "IntensityWindows":
        kinds = defaultdict(list)
        for span in set(filter(None, spans)):
            kinds[span.kind].append((span.low, span.high))
        windows = []
        for kind, ends in sorted(kinds.items()):
            lows, highs = np.array(ends).T
            low = np.quantile(lows, 0.25, method="higher")
            high = np.quantile(highs, 0.75, method="lower")
            reach = _OUTLIER_RANGES * (high - low) if high > low else np.inf
            low, high = lows[lows >= low - reach].min(), highs[highs <= high + reach].max()
            windows.append(ValueRange(kind, float(low), float(high)).rounded())
        return cls(tuple(windows))

    def window(self, span: ValueRange) -> ValueRange:
        """Return the collection's window, or the image's own if its values lie far from that."""
        for window in self.windows:
            width = window.high - window.low
            shown = min(span.high, window.high) - max(span.low, window.low)
            is_tiny = span.kind == "float" and 0 < max(-span.low, span.high) < width / 128
            if window.kind == span.kind and shown >= (span.high - span.low) / 2 and not is_tiny:
                return window
        return span.rounded()

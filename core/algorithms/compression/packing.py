"""Fitting a codebook: which principal axes get how many bits, and how they are mixed."""

from dataclasses import replace

import numpy as np

from ...arrays import FloatArray, IntArray, unit_rows
from ..distances.axes import principal_axes
from ..distances.codebook import ERRORS, NUMBERS, STEPS, Codebook, level, rounded
from ..distances.metric import Metric

MOST_AXES = 1024
_UNSEEN = 0.1  # of the median variance; more keeps bits for axes on which only later items vary
_TURNS, _MOST_TURNED = 8, 512  # more of either rounds a little better, and fits more slowly


class Packer:
    """It finds the axes of a `sample` of vectors once, for codebooks of any size."""

    def __init__(self, sample: FloatArray, metric: Metric) -> None:
        self._sample, self._points = sample, metric.apply(sample)
        rows, width = self._points.shape
        self._mean = np.zeros(width, np.float32)
        if metric.name != "cosine":
            self._mean = self._points.mean(axis=0)
        points = self._points - self._mean
        self._stretches = None
        centre = metric.offset if metric.centre is None else metric.centre
        if metric.name == "cosine" and centre is not None and not metric.roots:
            stretches = np.ones(width) if metric.factors is None else 1 / metric.factors
            self._stretches = (stretches / stretches.max()).astype(np.float32)
            centre = centre if metric.centre is None else centre * self._stretches
            self._direction = unit_rows(centre).astype(np.float32)
        axes, deviations = principal_axes(points, min(MOST_AXES, rows), passes=1)
        variances = np.square(deviations)
        unseen = _UNSEEN * np.median(variances) * min(1, width / rows) if len(variances) else 0
        if rows <= width <= MOST_AXES:  # the sample cannot span every axis
            rest = np.linalg.qr(axes, "complete")[0][:, axes.shape[1] :]
            axes, variances = np.hstack([axes, rest]), np.pad(variances, (0, rest.shape[1]))
        variances = variances + unseen
        if self._stretches is None:
            self._direction = axes[:, :1].sum(axis=1)
            axes, variances = axes[:, 1:], variances[1:]
        self._axes, self._variances, self._values = axes, variances, points @ axes

    @property
    def most_bytes(self) -> int:
        """A code is narrower than a vector, by which a metric tells the two apart."""
        return min(NUMBERS + self._axes.shape[1], len(self._axes) - 1)

    def _counts(self, room: int) -> IntArray:
        """Return the bytes for each number of bits that leave the least squared error."""
        steps = np.unique(np.linspace(0, room, 33).astype(int))
        finer = np.stack(np.meshgrid(steps, steps, steps), axis=-1).reshape(-1, 3)
        finer = finer[finer.sum(axis=1) <= room]
        counts = np.column_stack([finer, room - finer.sum(axis=1)])
        ends = np.minimum(np.cumsum(counts * 8 // list(STEPS), axis=1), len(self._variances))
        totals = np.append(0, np.cumsum(self._variances, dtype=float))
        saved = np.diff(totals[ends], prepend=0) @ (1 - np.array(list(ERRORS.values())))
        return counts[saved.argmax()]

    def fit(self, size: int) -> Codebook:
        counts, groups, start = self._counts(size - NUMBERS), [], 0
        for bits, count in zip(STEPS, counts):
            own = slice(start, start := start + count * 8 // bits)
            group = np.zeros((own.stop - own.start, len(self._axes)), np.float32)
            if len(variances := self._variances[own]):
                mixed = self._axes[:, own] @ _mixing(self._values[:, own], bits)
                group[: len(variances)] = mixed.T * np.sqrt(variances.mean() / self._variances[0])
            groups.append(group)
        unset = np.zeros(256, np.float32)
        codebook = Codebook(
            counts=counts,
            axes=np.vstack(groups),
            scales=unset,
            shifts=unset,
            direction=self._direction,
            mean=self._mean,
            stretches=self._stretches,
        )
        scales, shifts = codebook.measured(self._points, self._sample)[1]
        return replace(codebook, scales=_table(scales, 0), shifts=_table(shifts, -np.inf))


def _table(values: FloatArray, least: float) -> FloatArray:
    """Return 0, and 255 rising values: dense where `values` are, with room for later items."""
    usual = np.quantile(values, np.linspace(0, 1, 255))
    margin = (usual[-1] - usual[0]) / 4
    even = np.linspace(max(usual[0] - margin, least), usual[-1] + margin, 255)
    return np.append(0, np.sort([*usual[1::2], *even[::2]])).astype(np.float32)


def _mixing(values: FloatArray, bits: int) -> FloatArray:
    """Return a rotation after which the values round well: iterative quantisation (Gong and
    Lazebnik), for any number of bits. With many bits, a random one is as good."""
    width = values.shape[1]
    values = unit_rows(values) * np.float32(np.sqrt(width))
    mixing = np.linalg.qr(np.random.default_rng(0).standard_normal((width, width), np.float32))[0]
    for _ in range(_TURNS if bits <= 2 and width <= _MOST_TURNED else 0):
        left, _, right = np.linalg.svd(values.T @ level(rounded(values @ mixing, bits), bits))
        mixing = left @ right
    return mixing

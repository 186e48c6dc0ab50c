"""Metrics and fitted steps as JSON values and arrays, for studies and for exported recipes."""

from typing import Any, Protocol

import numpy as np

from ..algorithms.compression.pruning import Merge
from ..algorithms.manifold.learning import Projection
from ..algorithms.manifold.linear import Linear
from ..algorithms.manifold.rbf import RbfNetwork
from ..algorithms.metrics.codebook import Codebook
from ..algorithms.metrics.distances import HAMMING, METRICS
from ..algorithms.metrics.encoding import Encoding
from ..algorithms.metrics.metric import Metric

Entry = dict[str, Any]
Step = Merge | Projection | Encoding
_CODEBOOK = ("counts", "axes", "scales", "shifts", "direction", "mean", "stretches")


class Store(Protocol):
    """Storage for arrays: `write` returns a JSON value, from which `read` restores the array."""

    def write(self, array: np.ndarray) -> Any: ...
    def read(self, name: Any) -> np.ndarray: ...


class StepWriter:
    def __init__(self, store: Store) -> None:
        self._write = store.write

    def _optional(self, array: np.ndarray | None) -> Any:
        return None if array is None else self._write(array)

    def metric(self, metric: Metric) -> Entry:
        entry = {
            "name": metric.name,
            "scaling": metric.scaling,
            "offset": self._optional(metric.offset),
            "factors": self._optional(metric.factors),
            "limits": self._optional(metric.limits),
            "roots": metric.roots,
            "centre": self._optional(metric.centre),
        }
        if codebook := metric.codebook:
            entry["codebook"] = {key: self._optional(getattr(codebook, key)) for key in _CODEBOOK}
        return entry

    def linear(self, linear: Linear) -> Entry:
        return {
            "metric": self.metric(linear.metric),
            "root": linear.root,
            "mean": self._write(linear.mean),
            "axes": self._optional(linear.axes),
        }

    def step(self, step: Step) -> Entry:
        write = self._write
        match step:
            case Merge(sources, weights, starts):
                arrays = {"sources": sources, "weights": weights, "starts": starts}
                return {"kind": "prune"} | {key: write(array) for key, array in arrays.items()}
            case Projection(linear, network):
                units = network and {
                    "centres": write(network.centres),
                    "sigma": network.sigma,
                    "weights": write(network.weights),
                }
                return {"kind": "learn", "linear": self.linear(linear), "network": units}
            case Encoding():
                return {
                    "kind": "encode",
                    "metric": self.metric(step.metric),
                    "precision": step.precision,
                    "centre": write(step.centre),
                    "scale": step.scale,
                }


class StepReader:
    """Rebuilds steps from their entries. A file cannot name the class to be created."""

    def __init__(self, store: Store) -> None:
        self._read = store.read

    def _optional(self, name: Any) -> np.ndarray | None:
        return None if name is None else self._read(name)

    def metric(self, entry: Entry) -> Metric:
        if entry["name"] not in (*METRICS, HAMMING):
            raise ValueError("unknown metric")
        codebook = None
        if parts := entry.get("codebook"):
            arrays: Entry = {key: self._optional(parts[key]) for key in _CODEBOOK}
            codebook = Codebook(**arrays)
        return Metric(
            name=entry["name"],
            scaling=str(entry["scaling"]),
            offset=self._optional(entry["offset"]),
            factors=self._optional(entry["factors"]),
            limits=self._optional(entry["limits"]),
            roots=bool(entry["roots"]),
            centre=self._optional(entry["centre"]),
            codebook=codebook,
        )

    def linear(self, entry: Entry) -> Linear:
        mean, axes = self._read(entry["mean"]), self._optional(entry["axes"])
        return Linear(self.metric(entry["metric"]), bool(entry["root"]), mean, axes)

    def merge(self, entry: Entry) -> Merge:
        return Merge(*(self._read(entry[key]) for key in ("sources", "weights", "starts")))

    def projection(self, entry: Entry) -> Projection:
        read, units = self._read, entry["network"]
        network = units and RbfNetwork(
            read(units["centres"]), float(units["sigma"]), read(units["weights"])
        )
        return Projection(self.linear(entry["linear"]), network)

    def reduction(self, entry: Entry) -> Merge | Projection:
        if entry["kind"] not in ("prune", "learn"):
            raise ValueError("unknown step")
        return self.merge(entry) if entry["kind"] == "prune" else self.projection(entry)

    def encoding(self, entry: Entry) -> Encoding:
        metric, centre = self.metric(entry["metric"]), self._read(entry["centre"])
        return Encoding(metric, entry["precision"], centre, float(entry["scale"]))

    def step(self, entry: Entry) -> Step:
        return self.encoding(entry) if entry["kind"] == "encode" else self.reduction(entry)

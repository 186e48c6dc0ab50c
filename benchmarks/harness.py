"""The data that benchmarks share, and their clocks."""

import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from shapescope.core import api
from shapescope.core.build.annotations.labelling import relabel
from shapescope.core.tables.table import FeatureTable

COMMAND = [sys.executable, "-m", "shapescope.cli"]
EMBEDDED = ("agnews", "banking77", "caltech101", "cifar10")
NETWORKS = ("multiview", "dinov2", "resnet", "e5", "minilm", "multiqa")
CLASSIFICATIONS = {
    "train": "classification/v1/base/train.cla",
    "train-a": "halves/train-a.cla",
    "train-b": "halves/train-b.cla",
}


@dataclass(frozen=True)
class Bench:
    data: Path
    work: Path

    @property
    def psb(self) -> Path:
        return self.data / "psb-train"

    def study(self, name: str) -> api.Study:
        """`demo`, `mfeat`, a PSB classification or a sample with embeddings; built only once."""
        path = self.work / f"{name}.study"
        if not path.exists():
            if name == "demo":
                command("demo", path)
            elif name == "mfeat":
                command(
                    "import", path, *sorted(self.data.glob("mfeat/*.csv")), "--label-column", "-1"
                )
            elif name in EMBEDDED:
                folder = self.data / "embeddings" / name
                command("import", path, *sorted(folder.glob("*.npz")))
                api.save_study(relabel(api.open_study(path), folder / "labels.csv").study, path)
            elif name == "train-multiview":
                table = api.read_table(self.data / "embeddings/psb-train/multiview.npz")
                api.save_study(api.add_table(self.study("train"), table).study, path)
            else:
                command("build", path, self.psb, "--labels", self.psb / CLASSIFICATIONS[name])
        return api.open_study(path)

    def stretched_sprh(self, count: int) -> np.ndarray:
        """SPRH of `count` randomly stretched PSB models: a corpus of the paper's size."""
        from shapescope.core.media.mesh.descriptors.sprh import SPRH
        from shapescope.core.media.mesh.mesh import make_mesh

        path = self.work / f"stretched-{count}.npy"
        if not path.exists():
            collection, rng, vectors = self.study("train").collection, np.random.default_rng(0), []
            for row, copies in enumerate(np.array_split(np.arange(count), len(collection))):
                mesh = collection.load(row)
                for _ in copies:
                    stretched = make_mesh(mesh.vertices * rng.uniform(0.7, 1.4, 3), mesh.faces)
                    vectors.append(SPRH.describe([api.Shape(stretched)])[0])
            np.save(path, vectors)
        return np.load(path)


def originals(study: api.Study, least_width: int = 0) -> list[str]:
    return [s.name for s in study.spaces if not s.parents and s.dimensions >= least_width]


def with_vectors(study: api.Study, name: str, vectors: np.ndarray, metric: str) -> api.Study:
    table = FeatureTable(Path(name), np.float32(vectors), tuple(map(str, range(vectors.shape[1]))))
    return api.add_table(study, table, name=name, metric=metric, scale="none", fuse=False).study


def command(*arguments: object) -> tuple[float, float, float]:
    """Run `shapescope`, and give its seconds, its peak GiB, and that without mapped files (Linux).

    Memory is read from /proc, because a child's `ru_maxrss` starts at its parent's.
    """
    start, peaks, quiet = time.perf_counter(), {"VmHWM": 0, "RssAnon": 0}, subprocess.DEVNULL
    child = subprocess.Popen([*COMMAND, *map(str, arguments)], stdout=quiet, stderr=quiet)
    while child.poll() is None:
        status = Path(f"/proc/{child.pid}/status").read_text()
        for name, size in re.findall(r"(VmHWM|RssAnon):\s*(\d+)", status):
            peaks[name] = max(peaks[name], int(size))
        time.sleep(0.02)
    if child.returncode:
        raise subprocess.CalledProcessError(child.returncode, arguments)
    return time.perf_counter() - start, peaks["VmHWM"] / 2**20, peaks["RssAnon"] / 2**20


def seconds(function: Callable[[], object], repeats: int = 5) -> float:
    """The median time of `function`."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        function()
        times.append(time.perf_counter() - start)
    return float(np.median(times))


def table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print()
    for row in (headers, ["---"] * len(headers), *rows):
        cells = (f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in row)
        print(f"| {' | '.join(cells)} |", flush=True)

"""Time and memory from 10,000 items to 100,000, and of builds from 2,000 meshes to 20,000."""

import shutil
from functools import partial
from pathlib import Path

import faiss
import numpy as np
from sklearn.neighbors import NearestNeighbors

from shapescope.core import api
from shapescope.core.algorithms.distances.neighbours import approximate_nearest, shared_share
from shapescope.core.algorithms.distances.pairwise import distances, smallest
from shapescope.core.arrays import sample_rows
from shapescope.core.media.mesh.demo.synthetic import CLASSES, write_collection
from shapescope.core.search.answering import answer
from shapescope.core.search.engine import Batch, search
from shapescope.core.search.queries.item import ItemQuery

from ..harness import Bench, command, seconds, table, with_vectors


def write_tables(folder: Path, count: int) -> list[Path]:
    """Three noisy, bent views of the same points, which lie in classes of 50 in 16 dimensions."""
    rng, labels = np.random.default_rng(0), np.arange(count) % (count // 50)
    hidden = rng.normal(size=(count // 50, 16))[labels] + 0.5 * rng.normal(size=(count, 16))
    for name, noise in zip("abc", (0.2, 0.5, 0.9)):
        vectors = np.tanh(hidden @ rng.normal(size=(16, 256)) / 4) + noise * rng.normal(
            size=(count, 256)
        )
        np.savez(
            folder / f"{name}.npz", ids=np.arange(count), labels=labels, vectors=np.float32(vectors)
        )
    return [folder / f"{name}.npz" for name in "abc"]


def commands(bench: Bench) -> None:
    measured = []
    for count in (10_000, 10_000, 100_000):  # the first round only compiles kernels
        path = bench.work / f"{count}.study"
        shutil.rmtree(path, ignore_errors=True)
        steps = {
            "import": [*write_tables(bench.work, count), "--no-fuse"],
            "compare": [],
            "learn": ["a", "--name", "l"],
            "fuse": [],
        }
        measured.append([command(name, path, *arguments) for name, arguments in steps.items()])
    small, large = np.array(measured[1:])
    rows = [
        *zip(steps, small[:, 0], *large.T[:2]),
        ("all four", small[:, 0].sum(), large[:, 0].sum(), large[:, 1].max()),
    ]
    table(
        ["Three spaces of 256", "Seconds at 10,000", "At 100,000", "Ratio", "Peak GiB"],
        (
            [name, f"{a:.1f}", f"{b:.1f}", f"{b / a:.1f}x", f"{peak:.2f}"]
            for name, a, b, peak in rows
        ),
    )


def query(study: api.Study, metric: str) -> list[object]:
    study = api.regauge(study, "a", metric, "none")
    space, examples = study.space("a"), iter(range(10**6))
    vectors = np.array(space.vectors)
    peer = NearestNeighbors(n_neighbors=21, algorithm="brute", metric=metric).fit(vectors)
    flat = faiss.IndexFlat(
        256,
        {"l1": faiss.METRIC_L1, "l2": faiss.METRIC_L2, "cosine": faiss.METRIC_INNER_PRODUCT}[
            metric
        ],
    )
    flat.add(space.points)
    assert (
        answer(study, ItemQuery("0"), space, 20).rows.tolist()
        == peer.kneighbors(vectors[:1])[1][0, 1:].tolist()
    )
    ours = seconds(lambda: answer(study, ItemQuery(str(next(examples))), space, 20), 41)
    theirs = [
        seconds(lambda find=find: find(vectors[next(examples)][None], 21), 41)
        for find in (peer.kneighbors, flat.search)
    ]
    return [metric, f"{1000 * ours:.1f}", *(f"{time / ours:.1f}x" for time in theirs)]


def batches() -> None:
    rng, rows = np.random.default_rng(0), []
    vectors, asked = (rng.standard_normal((n, 384), np.float32) for n in (100_000, 1000))
    for metric, flat in (("l2", faiss.IndexFlatL2(384)), ("cosine", faiss.IndexFlatIP(384))):
        space = with_vectors(api.Study(), "a", vectors, metric).space("a")
        flat.add(space.points)
        ours = partial(search, space, Batch(vectors=asked), 10)
        theirs = partial(flat.search, space.metric.apply(asked), 10)
        assert (ours().rows == theirs()[1]).mean() > 0.999  # faiss rounds near ties otherwise
        times = seconds(ours), seconds(theirs)
        rows.append([metric, *times, f"{times[0] / times[1]:.2f}x"])
    table(["Top 10 for 1,000 queries of 100,000 x 384", "Seconds", "faiss", "Ratio"], rows)


def queries(bench: Bench) -> None:
    batches()
    study = api.open_study(bench.work / "100000.study")
    table(
        ["Top 20 of 100,000 x 256", "ms", "Over scikit-learn", "Over faiss flat"],
        (query(study, m) for m in ("l1", "l2", "cosine")),
    )
    vectors = study.space("fused").vectors
    rows = sample_rows(len(vectors), 500)
    exact = smallest(distances(vectors[rows], vectors, "l2"), 11)[:, 1:]
    recall = shared_share(exact, approximate_nearest(vectors, 40)[rows]).mean()
    print(f"\nRecall of the 10 nearest in fusion's index: {recall:.3f}")


def builds(bench: Bench) -> None:
    rows = []
    for count in (2000, 20_000):
        folder, path = bench.work / f"meshes-{count}", bench.work / f"meshes-{count}.study"
        if not folder.exists():
            write_collection(folder, per_class=count // len(CLASSES))
        shutil.rmtree(path, ignore_errors=True)
        time, *peaks = command("build", path, folder)
        rows.append(
            [f"{count:,}", f"{1000 * time / count:.1f}", *(f"{peak:.2f}" for peak in peaks)]
        )
    table(["Generated meshes", "ms a mesh", "Peak GiB", "Without mapped files"], rows)


def run(bench: Bench) -> None:
    for part in (commands, queries, builds):
        part(bench)

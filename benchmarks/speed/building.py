"""The time of a default build of PSB train, against trimesh only reading it."""

import shutil

import numpy as np
import trimesh

from ..harness import CLASSIFICATIONS, Bench, command, seconds, table


def run(bench: Bench) -> None:
    ids, path = (
        bench.study("train").collection.ids,
        bench.work / "timed.study",
    )  # compiles the kernels
    arguments = "build", path, bench.psb, "--labels", bench.psb / CLASSIFICATIONS["train"]

    def cold(*options: object) -> float:
        shutil.rmtree(path, ignore_errors=True)
        return command(*arguments, *options)[0]

    peer = seconds(
        lambda: [trimesh.load_mesh(bench.psb / name, process=False).faces.shape for name in ids], 1
    )
    one, two = np.median([(cold("--jobs", 1), cold("--jobs", 2)) for _ in range(3)], axis=0)
    again = seconds(lambda: command(*arguments), 3)
    changed = command("robustness", path)[0]
    table(
        ["Figure", "Ratio", "Seconds"],
        [
            ["Cold build, over trimesh's reading", two / peer, f"{two:.1f} / {peer:.1f}"],
            ["Rebuild with nothing changed, over the cold build", again / two, f"{again:.2f}"],
            ["Speed-up from one worker to two", one / two, f"{one:.1f} / {two:.1f}"],
            ["`robustness`, over the cold build", changed / two, f"{changed:.1f}"],
        ],
    )

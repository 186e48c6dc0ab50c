"""The time of a default build of PSB train, against trimesh only reading it."""

import shutil

import trimesh

from ..harness import CLASSIFICATIONS, Bench, command, seconds, table


def run(bench: Bench) -> None:
    ids, path = bench.study("train").collection.ids, bench.work / "timed.study"
    arguments = "build", path, bench.psb, "--labels", bench.psb / CLASSIFICATIONS["train"]

    def cold() -> None:
        shutil.rmtree(path, ignore_errors=True)
        command(*arguments)

    peer = seconds(
        lambda: [trimesh.load_mesh(bench.psb / name, process=False).faces.shape for name in ids], 1
    )
    ours, again = seconds(cold, 3), seconds(lambda: command(*arguments), 3)
    table(
        ["Figure", "Ratio", "Seconds"],
        [
            ["Cold build, over trimesh's reading", ours / peer, f"{ours:.1f} / {peer:.1f}"],
            ["Rebuild with nothing changed, over the cold build", again / ours, f"{again:.2f}"],
        ],
    )

"""What a second core gains, and what that predicts for sixteen. It needs Linux and py-spy."""

import os
import shutil
import subprocess
from collections.abc import Callable

import numpy as np

from ..harness import CLASSIFICATIONS, COMMAND, Bench, command, table
from . import inputs

_ROUNDS = 3
_SAMPLES_A_SECOND = 100


def on_cores(count: int, work: Callable[[], float]) -> float:
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(cores)[:count])
    try:
        return work()
    finally:
        os.sched_setaffinity(0, cores)


def locked_seconds(bench: Bench, arguments: list) -> float:
    """For how long the command holds the interpreter lock, outside steps that processes take."""
    samples = bench.work / "samples.txt"
    spy = ["py-spy", "record", "--gil", "--nonblocking", "--format", "raw", "--output", samples]
    subprocess.run([*spy, "--", *COMMAND, *arguments], capture_output=True, check=False)
    stacks = (line.rpartition(" ") for line in samples.read_text().splitlines())
    return sum(int(n) for stack, _, n in stacks if "_run_chunk" not in stack) / _SAMPLES_A_SECOND


def run(bench: Bench) -> None:
    path = bench.work / "timed.study"
    train = bench.work / "train.study"
    bench.study("train")
    jobs = {
        "Build PSB train": [
            "build",
            path,
            bench.psb,
            "--labels",
            bench.psb / CLASSIFICATIONS["train"],
        ],
        "Build 2,000 photos": ["build", path, inputs.photos(bench, 2000)],
        "Build 20,000 short texts": ["build", path, inputs.texts(bench, 20_000)],
        "`compare`, PSB train": ["compare", train],
        "`robustness`, PSB train": ["robustness", train],
    }

    def afresh() -> None:
        for folder in (path, train / "cache"):
            shutil.rmtree(folder, ignore_errors=True)

    rows = []
    for name, arguments in jobs.items():

        def timed(arguments: list = arguments) -> float:
            afresh()
            return command(*arguments)[0]

        rounds = _ROUNDS if arguments[0] == "build" else 1
        one, two = np.median([[on_cores(n, timed) for n in (1, 2)] for _ in range(rounds)], axis=0)
        afresh()
        serial, locked = max(0, 2 * two / one - 1), locked_seconds(bench, arguments) / one
        share = max(serial, locked)
        sixteen = 1 / (share + (1 - share) / 16)
        rows.append(
            [
                name,
                f"{one:.1f} / {two:.1f}",
                f"{one / two:.2f}",
                f"{serial:.0%}",
                f"{locked:.0%}",
                f"{sixteen:.1f}",
            ]
        )
    table(["Work", "Seconds", "Two over one", "Serial", "Locked", "Predicted on 16"], rows)

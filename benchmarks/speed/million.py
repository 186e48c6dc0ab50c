"""Time and memory of whole commands on three spaces of 1,000,000 x 384."""

import shutil

import numpy as np

from ..harness import Bench, command, table

ROWS, WIDTH = 1_000_000, 384


def run(bench: Bench) -> None:
    rng, study = np.random.default_rng(0), bench.work / "million.study"
    hidden = rng.normal(size=(ROWS // 50, 16))[np.arange(ROWS) % (ROWS // 50)]
    hidden = np.float32(hidden + 0.5 * rng.normal(size=hidden.shape))
    tables = [bench.work / f"{name}.npy" for name in "abc"]
    for path, noise in zip(tables, (0.2, 0.5, 0.9)):
        if not path.exists():
            vectors = np.tanh(hidden @ rng.standard_normal((16, WIDTH), np.float32) / 4)
            np.save(path, vectors + noise * rng.standard_normal((ROWS, WIDTH), np.float32))
    for path in (study, unfused := bench.work / "unfused.study"):
        shutil.rmtree(path, ignore_errors=True)
    steps = {
        "import --no-fuse": ["import", unfused, *tables, "--no-fuse"],
        "import": ["import", study, *tables],
        "compare": ["compare", study],
        "prune --bytes 32": ["prune", study, "a", "--bytes", 32, "--name", "small"],
        "query": ["query", study, "7", "--space", "a"],
        "query, its 32-byte child": ["query", study, "7", "--space", "small"],
        "export its recipe": ["export", study, "small", bench.work / "small.json"],
        "apply that": ["apply", bench.work / "small.json", tables[0], bench.work / "small.npz"],
        "fuse": ["fuse", study],
    }
    table(
        ["Three spaces of 1,000,000 x 384", "Seconds", "Peak GiB, without mapped files"],
        (
            [name, *(f"{x:.2f}" for x in command(*arguments)[::2])]
            for name, arguments in steps.items()
        ),
    )

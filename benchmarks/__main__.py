"""Run the benchmarks, and print their figures as Markdown tables."""

import argparse
import importlib
import os
import platform
import subprocess
import sys
import warnings
from pathlib import Path

from shapescope.core import api

from .harness import Bench

PARTS = (
    "building",
    "cores",
    "starting",
    "everything",
    "retrieval",
    "verdict",
    "fusion",
    "joining",
    "settings",
    "judging",
    "ranking",
    "shrinking",
    "duplicates",
    "duplicate_meshes",
    "duplicate_images",
    "duplicate_sounds",
    "duplicate_texts",
    "pieces",
    "upright",
    "maps",
    "learning",
    "tables",
    "media",
    "scale",
    "million",
    "window",
    "linking",
    "page",
    "pruning",
    "engineering",
    "talk",
)
WITH_DOWNLOADS = ("neural", "sketches", "networks", "questions", "documents", "explanations")


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument(
        "parts", nargs="*", help=f"by default {', '.join(PARTS)}; also {', '.join(WITH_DOWNLOADS)}"
    )
    parser.add_argument(
        "--work", type=Path, default=Path("build/benchmarks"), help="where studies are kept"
    )
    options = parser.parse_args()
    if "SHAPESCOPE_DATA" not in os.environ:
        parser.error("set SHAPESCOPE_DATA to the folder that holds psb-train and mfeat")
    if unknown := set(options.parts) - {*PARTS, *WITH_DOWNLOADS}:
        parser.error(f"there is no part {unknown.pop()}")
    if len(options.parts) == 1:
        print(f"\n## {options.parts[0]} ({os.cpu_count()} cores, {platform.machine()})", flush=True)
        warnings.simplefilter("ignore", api.NoteWarning)
        options.work.mkdir(parents=True, exist_ok=True)
        bench = Bench(Path(os.environ["SHAPESCOPE_DATA"]), options.work.resolve())
        (file,) = Path(__file__).parent.glob(f"*/{options.parts[0]}.py")
        importlib.import_module(f".{file.parent.name}.{file.stem}", __package__).run(bench)
        return
    for part in options.parts or PARTS:  # each in its own process, so that none warms another
        subprocess.run(
            [sys.executable, "-m", __package__, part, "--work", options.work], check=True
        )


main()

"""Every command, API function and view, on a small and a large input of each medium.

It needs a display. A cell has a command's seconds, and in brackets those inside the API.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from shapescope.core import api

from ..harness import CLASSIFICATIONS, Bench, table
from . import inputs

# The real command, which also prints the time inside the API's functions.
_TIMED = """
import atexit, inspect, sys, time
from shapescope.cli.main import main
from shapescope.core import api
spent, find = [0.0], api.__getattr__

def timed(name):
    if not inspect.isfunction(found := find(name)):
        return found
    def call(*arguments, **keywords):
        start = time.perf_counter()
        try:
            return found(*arguments, **keywords)
        finally:
            spent[0] += time.perf_counter() - start
    return call

api.__getattr__ = timed
atexit.register(lambda: print(spent[0]))
main()
"""
_VIEWS = """
import json, sys, time
from pathlib import Path
from benchmarks.speed.window import wait
from shapescope.qtapp.launch import application
from shapescope.qtapp.window import MainWindow
app, window, found = application(), MainWindow(), {}
window.show()

def timed(name, action):
    start = time.perf_counter()
    action()
    busy = [time.perf_counter()]
    def is_idle():
        if window.bench.tasks.busy:
            busy[0] = time.perf_counter()
        return time.perf_counter() - busy[0] > 0.15
    wait(is_idle)
    found[name] = busy[0] - start

compare = window.compare
timed("Open, with Side by side", lambda: window.files.open_paths([Path(sys.argv[1])]))
pages = {"All maps": compare.wall, "Scores": compare.scores, "Head to head": compare.head_to_head}
for name, page in pages.items():
    timed(name, lambda: compare.turn_to(page))
timed("Explorer", lambda: compare._explore(window.bench.study.names[0]))
for view in ("extract", "prune", "learn", "retrieve", "judge"):
    timed(view.capitalize(), lambda: window.go(view))
print(json.dumps(found), flush=True)
import os; os._exit(0)
"""


def sources(bench: Bench) -> dict[str, list]:
    """The arguments that make each study."""
    collections = bench.data / "collections"
    return {
        "66 parts": ["build", bench.data / "prusa-parts"],
        "904 meshes": ["build", bench.psb, "--labels", bench.psb / CLASSIFICATIONS["train"]],
        "300 photos": ["build", inputs.photos(bench, 300)],
        "2,000 photos": ["build", inputs.photos(bench, 2000)],
        "600 texts": ["build", bench.data / "media/agnews.csv"],
        "20,000 texts": ["build", inputs.texts(bench, 20_000)],
        "Drums": ["build", collections / "drums"],
        "3,000 sounds": ["build", inputs.sounds(bench, 3000)],
        "2,000 vectors": ["import", *sorted(bench.data.glob("mfeat/*.csv")), "--label-column", -1],
        "50,000 vectors": ["import", *inputs.vectors(bench, 50_000)],
    }


def commands(path: Path, source: list) -> dict[str, list]:
    study = api.open_study(path)
    space, other = (each.name for each in study.originals[:2])
    first, second = study.collection.ids[:2]
    out = path.with_name("out")
    found = {
        "info": ["info", path],
        "compare": ["compare", path],
        "compare again": ["compare", path],
        "evaluate": ["evaluate", path],
        "versus": ["versus", path, space, other],
        "query": ["query", path, first],
        "duplicates": ["duplicates", path],
        "report": ["report", path, out.with_suffix(".html")],
        "figure": ["figure", path, "side-by-side", out.with_suffix(".png")],
        "export": ["export", path, space, out.with_suffix(".parquet"), "--ready"],
        "export a recipe": ["export", path, space, out.with_suffix(".json")],
        "sizes": ["sizes", path, space],
    }
    if study.collection.medium:
        setting = api.settings_of(study, space).record["settings"][0]
        found |= {
            "build again": [source[0], path, *source[1:]],
            "explain": ["explain", path, first, second],
            "robustness": ["robustness", path],
            "apply": ["apply", out.with_suffix(".json"), source[1], out.with_suffix(".npz")],
            "vary": ["vary", path, space, setting["name"], setting["suggested"][0]],
        }
    return found | {
        "prune": ["prune", path, space, "--keep", 0.5],
        "learn": ["learn", path, space, "--name", "learned"],
        "join": ["join", path, "--name", "joined"],
        "fuse": ["fuse", path],
    }


def timed(arguments: list) -> str:
    start = time.perf_counter()
    line = [sys.executable, "-c", _TIMED, *map(str, arguments)]
    done = subprocess.run(line, capture_output=True, text=True, check=False)
    if done.returncode:
        print(done.stderr.splitlines()[-1], file=sys.stderr)
        return "refused"
    return f"{time.perf_counter() - start:.1f} ({float(done.stdout.split()[-1]):.1f})"


def run(bench: Bench) -> None:
    path, cells = bench.work / "timed.study", defaultdict(dict)
    chosen = os.environ.get("INPUTS", "")
    studies = {name: each for name, each in sources(bench).items() if chosen in name}
    for name, source in studies.items():
        shutil.rmtree(path, ignore_errors=True)
        cells["`build`, `import`"][name] = timed([source[0], path, *source[1:]])
        with tempfile.TemporaryDirectory() as folder:  # the window keeps what it finds
            copy = shutil.copytree(path, Path(folder, path.name))
            line = [sys.executable, "-c", _VIEWS, copy]
            views = subprocess.check_output(line, text=True, timeout=300)
        for command, arguments in commands(path, source).items():
            cells[re.sub(r"^\w+", r"`\g<0>`", command)][name] = timed(arguments)
        for view, seconds in json.loads(views.splitlines()[-1]).items():
            cells[view][name] = f"{seconds:.1f}"
        print(name, {work: row.get(name) for work, row in cells.items()}, file=sys.stderr)
    table(
        ["", *studies],
        [[work, *(row.get(name, "") for name in studies)] for work, row in cells.items()],
    )

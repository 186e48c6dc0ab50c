import os
import subprocess
import sys
import threading
import time
from itertools import count

import numpy as np
import psutil
import pytest
from media_samples import write_images, write_texts

from shapescope.core import api, workers
from shapescope.core.duplicates import finding
from shapescope.core.errors import Cancelled
from shapescope.core.media import plugins
from shapescope.core.memo import Memo
from shapescope.core.progress import SILENT, Progress
from shapescope.core.workers import Workers

UNGUARDED = """
import os, time
from shapescope.core import workers
from shapescope.core.progress import SILENT
print("script", flush=True)
workers._Job._gains_by_processes = lambda job: True
parent = os.getpid()

def step(_):
    time.sleep(0.01)
    return os.getpid()

for _, pid in workers.Workers(2).run(step, range(100_000), SILENT):
    if pid != parent:
        print(pid, flush=True)
        time.sleep(60)
"""


@pytest.fixture
def in_processes(monkeypatch):
    """Processes take each job that may leave this one. The list gets the chunks that they do."""
    done, fill, finished = [], workers._Job.fill, workers._Job.finished

    def fill_once_started(job):
        if job._may_spawn and job._left > 0:
            job._spawn()
            while not all(process.has_started for process in job._processes):
                time.sleep(0.01)
        return fill(job)

    def counted(job):
        sent = {call for call, (_, process) in job._running.items() if process}
        found = finished(job)
        done.extend(call for call in sent - job._running.keys() if not call.exception())
        return found

    monkeypatch.setattr(workers._Job, "fill", fill_once_started)
    monkeypatch.setattr(workers._Job, "finished", counted)
    monkeypatch.setattr(workers, "allowed_workers", lambda: 2)
    return done


def children():
    """The living workers. An ended child, such as one that compiled kernels, has no command."""
    found = psutil.Process().children()
    commands = (each.as_dict(["cmdline"], ad_value=[])["cmdline"] for each in found)
    return [each for each, words in zip(found, commands) if "popen_loky" in " ".join(words)]


def test_a_small_job_starts_no_process_and_reads_few_items_ahead():
    taken = count()
    items = (next(taken) for _ in range(1000))
    for done, (_, pid) in enumerate(Workers(3).run(lambda _: os.getpid(), items, SILENT), 1):
        assert pid == os.getpid() and not children()
        if done == 10:
            break
    assert next(taken) <= 10 + 3 * 6


def test_a_long_job_moves_to_processes_which_end_with_it(monkeypatch):
    monkeypatch.setattr(workers, "LONG_SECONDS", 0.01)
    stop, seen = threading.Event(), set()

    def step(number):
        time.sleep(0.005)
        return number**2, os.getpid()

    with pytest.raises(Cancelled):
        for number, (square, pid) in Workers(2).run(step, range(10**5), Progress(stop=stop)):
            assert square == number**2
            seen.add(pid)
            if len(seen) == 2:
                stop.set()
    assert not children()


def test_a_thread_does_the_work_of_a_process_that_dies(in_processes):
    parent = os.getpid()

    def step(number):
        return -number if os.getpid() == parent else os._exit(1)

    assert dict(Workers(2).run(step, range(20), SILENT)) == {n: -n for n in range(20)}


def test_a_steps_error_reaches_the_caller_as_it_is(in_processes):
    with pytest.raises(ZeroDivisionError):
        list(Workers(2).run(lambda number: 1 / number, range(20), SILENT))


def test_a_script_needs_no_main_guard_and_leaves_no_worker_when_it_is_killed(tmp_path):
    (script := tmp_path / "script.py").write_text(UNGUARDED)
    with subprocess.Popen([sys.executable, script], stdout=subprocess.PIPE, text=True) as parent:
        assert parent.stdout.readline() == "script\n"
        worker = psutil.Process(int(parent.stdout.readline()))
        parent.kill()
    deadline = time.monotonic() + 10
    with pytest.raises(psutil.NoSuchProcess):  # a zombie has no command line either
        while worker.cmdline() and time.monotonic() < deadline:
            time.sleep(0.05)


@pytest.mark.slow
@pytest.mark.parametrize("medium", ["meshes", "images", "texts"])
def test_processes_give_what_one_thread_does(medium, meshes, tmp_path, monkeypatch, request):
    folder = meshes if medium == "meshes" else write_images(tmp_path / "images")
    if medium == "texts":
        texts = [path.read_text() for path in write_texts(tmp_path / "texts").rglob("*.txt")]
        rows = [f'"{text}"' for text in [*texts, texts[0] + " Also."]]
        (folder := tmp_path / "texts.csv").write_text("\n".join(["text", *rows]))

    def results(name, jobs):
        monkeypatch.setattr(finding, "_found", Memo(1))
        study = api.build(api.Study(), folder, jobs=jobs).study
        api.export(study, study.names[1], recipe := tmp_path / f"{name}.json")
        api.apply(recipe, folder, applied := tmp_path / f"{name}.csv")
        changed = api.robustness(study, study.names[:2], items=3)
        copies = api.listing(study, api.duplicates(study)).record
        others = applied.read_text(), api.listing(study, changed).record, copies
        return [space.vectors for space in study.spaces], others

    monkeypatch.setattr(workers, "allowed_workers", lambda: 1)
    alone = results("alone", 1)
    done = request.getfixturevalue("in_processes")
    spread = results("spread", 3)
    assert done
    assert all(map(np.array_equal, alone[0], spread[0]))
    assert alone[1] == spread[1]


@pytest.mark.slow
def test_a_notebooks_extractor_keeps_its_state_while_processes_read(
    meshes, in_processes, monkeypatch
):
    monkeypatch.setattr(plugins, "_plugins", {})
    seen = []

    @api.register(name="from-a-cell")
    def from_a_cell(shape):
        seen.append(shape.mesh.digest)
        return shape.radii[:4]

    study = api.build(api.Study(), meshes, descriptors=["d2", "from-a-cell"], jobs=2).study
    assert in_processes
    assert {file.digest for file in study.collection.files.values()} <= set(seen)

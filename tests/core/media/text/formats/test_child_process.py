import re
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from os import _exit, getpid
from unittest import mock

import psutil
import pytest

from shapescope.core import api
from shapescope.core.errors import Cancelled, ItemError
from shapescope.core.jobs import JobRunner
from shapescope.core.media.text import reading
from shapescope.core.media.text.formats.child_process import Limits, OverLimit, call_capped
from shapescope.core.parallel import threads
from shapescope.core.progress import Progress

AMPLE = Limits(seconds=600, memory=2**31)


def stuck(marker):
    """Return the arguments of a call that writes its process's id to `marker`, and never ends."""
    return (
        exec,
        f"import os, time; open({str(marker)!r}, 'w').write(str(os.getpid())); time.sleep(1e6)",
    )


def started(marker):
    while not (marker.exists() and marker.read_text()):
        time.sleep(0.01)
    return psutil.Process(int(marker.read_text()))


def has_ended(process):
    for _ in range(3000):
        try:
            if process.status() == psutil.STATUS_ZOMBIE:
                return True
        except psutil.NoSuchProcess:
            return True
        time.sleep(0.01)
    process.kill()
    return False


def test_a_child_is_reused_after_an_error_and_replaced_once_it_has_died():
    first = call_capped(getpid, limits=AMPLE)
    with pytest.raises(ValueError, match="invalid literal"):
        call_capped(int, "x", limits=AMPLE)
    assert call_capped(getpid, limits=AMPLE) == first != getpid()
    child = psutil.Process(first)
    child.kill()
    assert has_ended(child)
    assert call_capped(getpid, limits=AMPLE) != first


@pytest.mark.parametrize(
    ("call", "limits", "cause"),
    [
        ((re.match, "(a+)+b", "a" * 99), Limits(0.3, 2**31), "seconds"),
        ((exec, "held = b'x' * 2**28\nwhile True: pass"), Limits(600, 2**27), "GiB of memory"),
        ((bytes, 2**60), AMPLE, "out of memory"),
        ((_exit, 3), AMPLE, "crash"),
    ],
)
def test_a_call_over_a_limit_has_its_cause_and_spares_the_next(call, limits, cause):
    with pytest.raises(OverLimit, match=cause):
        call_capped(*call, limits=limits)
    assert call_capped(len, "next", limits=AMPLE) == 4


def test_threads_get_their_own_answers():
    with ThreadPoolExecutor(9) as pool:
        found = pool.map(lambda number: call_capped(abs, -number, limits=AMPLE), range(200))
        assert list(found) == list(range(200))


@pytest.mark.parametrize("interrupt", [KeyboardInterrupt, Cancelled])
def test_stopping_a_pool_ends_its_reads(tmp_path, interrupt):
    progress = Progress(stop=threading.Event())
    with pytest.raises(interrupt), threads(1, "test", progress) as pool:
        call = pool.submit(call_capped, *stuck(tmp_path / "id"), limits=AMPLE)
        child = started(tmp_path / "id")
        if interrupt is Cancelled:
            progress.stop.set()
        raise interrupt
    assert has_ended(child)
    assert isinstance(call.exception(), Cancelled)


def test_cancelling_a_job_ends_its_read(tmp_path):
    runner = JobRunner(lambda callback: None)
    runner.submit("a", lambda _: call_capped(*stuck(tmp_path / "id"), limits=AMPLE), print, print)
    child = started(tmp_path / "id")
    runner.cancel()
    assert has_ended(child)
    runner.close()


def test_a_script_needs_no_main_guard_and_its_child_dies_with_it(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "from shapescope.core.media.text.formats.child_process import Limits, call_capped\n"
        "print('ran', flush=True)\n"
        f"call_capped(exec, {stuck(tmp_path / 'id')[1]!r}, limits=Limits(600, 2**31))\n"
    )
    with subprocess.Popen([sys.executable, script], stdout=subprocess.PIPE, text=True) as parent:
        child = started(tmp_path / "id")
        parent.send_signal(signal.SIGTERM)
        assert has_ended(child)
        assert parent.stdout.read() == "ran\n"


def test_a_build_skips_a_page_over_its_limit_and_tries_it_once(tmp_path):
    (tmp_path / "log.html").write_text("<div>entry " * 200_000)
    (tmp_path / "bread.html").write_text("<p>Bake the bread with flour and yeast.")
    with (
        mock.patch.object(reading, "_limits", return_value=Limits(1, 2**31)),
        mock.patch.object(reading, "call_capped", wraps=call_capped) as calls,
    ):
        study = api.build(api.Study(), tmp_path, descriptors=["bm25"]).study
        with pytest.raises(ItemError, match=r"log\.html: it takes over .* split it"):
            reading.read_text(tmp_path / "log.html")
    assert list(study.collection.ids) == ["bread.html"]
    assert [each.id for each in study.collection.skipped] == ["log.html"]
    assert calls.call_count == 2

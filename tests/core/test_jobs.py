import queue
import threading

import pytest

from shapescope.core.jobs import JobRunner


@pytest.fixture
def runner():
    posted = queue.Queue()
    runner = JobRunner(posted.put)

    def drain(until=lambda: not runner.jobs):
        while not until():
            posted.get(timeout=10)()

    runner.drain = drain
    yield runner
    runner.close()


def endless(progress):
    while True:
        progress.report(0.5)


def test_the_latest_request_for_a_slot_wins_even_over_a_finished_one(runner):
    heard, finished = [], threading.Event()
    runner.submit("slot", lambda _: finished.set() or "stale", heard.append, heard.append)
    finished.wait()
    runner.submit("slot", endless, heard.append, heard.append)
    runner.submit("slot", lambda _: "latest", heard.append, heard.append)
    runner.drain()
    assert heard == ["latest"]


def test_a_query_does_not_wait_for_a_build(runner):
    heard = []
    runner.submit("build", endless, heard.append, heard.append)
    runner.submit(
        "query", lambda _: threading.current_thread(), heard.append, heard.append, lane="query"
    )
    runner.drain(lambda: heard)
    assert runner.running("build") and heard[0] is not threading.current_thread()


def test_a_failure_is_reported_and_the_lane_lives_on(runner):
    results, errors = [], []
    runner.submit("a", lambda _: 1 / 0, results.append, errors.append)
    runner.submit("b", lambda _: 2, results.append, errors.append)
    runner.drain()
    assert results == [2] and isinstance(errors[0], ZeroDivisionError)

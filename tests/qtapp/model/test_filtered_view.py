"""The window's model: the filter on a worker, and a fusion that waits."""

import threading

import numpy as np
import pytest
from driving import click, drop, menu, settle, shown_rows, until
from samples import clusters

from shapescope.core import api
from shapescope.core.build.annotations.tagging import tagged
from shapescope.core.model import study as study_module
from shapescope.core.model.study import Outcome
from shapescope.core.transforms import refresh
from shapescope.qtapp.retrieve import workspace


@pytest.fixture
def filter_threads(monkeypatch):
    """The thread of each evaluation of a filter."""
    threads, filtered = [], study_module.filtered

    def recording(collection, expression):
        if expression:
            threads.append(threading.current_thread())
        return filtered(collection, expression)

    monkeypatch.setattr(study_module, "filtered", recording)
    return threads


def tag(window, rows):
    def work(study, progress):
        return Outcome(tagged(study, np.array(rows), "picked", adding=False), [])

    window.bench.edits.run("Tagging", work)
    settle(window)


def passing(bench):
    mask = bench.study.collection.mask
    return None if mask is None else np.flatnonzero(mask).tolist()


@pytest.mark.slow
def test_only_workers_filter_and_views_never_see_a_stale_mask(opened, filter_threads):
    bench, seen = opened.bench, []
    first, second = list(range(20)), list(range(30, 60))
    tag(opened, first)
    bench.view.filter_by("picked")
    settle(opened)
    bench.document.changed.connect(lambda: seen.append(passing(bench)))

    bench.view.caption_by("picked")
    bench.view.count_once([(0, 1)])
    bench.view.count_once([])
    bench.history.apply("Pruning", api.prune(bench.document.study, "d2", name="less"))
    menu(opened, "Undo")
    settle(opened)
    assert len(filter_threads) == 1 and seen == [first, [0, *first[2:]], first, first, first]

    seen.clear()
    tag(opened, second)
    menu(opened, "Undo")
    assert passing(bench) == second and bench.document.study.collection.column("picked").values[59]
    settle(opened)
    menu(opened, "Redo")
    settle(opened)
    assert seen == [second, first, second] and not opened.failures
    assert len(filter_threads) > 1 and threading.main_thread() not in filter_threads


@pytest.mark.slow
def test_two_quick_undos_both_land_and_a_filter_ends_with_its_column(opened, filter_threads):
    tag(opened, range(20))
    tag(opened, range(30, 60))
    opened.bench.view.filter_by("picked")
    settle(opened)
    menu(opened, "Undo")
    menu(opened, "Undo")
    settle(opened)
    assert not opened.bench.history.past and passing(opened.bench) is None
    assert "no column 'picked'" in opened.filter_bar.state.text()
    assert threading.main_thread() not in filter_threads


@pytest.fixture
def waiting(window, tmp_path, monkeypatch):
    monkeypatch.setattr(refresh, "FUSE_AT_ONCE", 10)
    study = api.from_arrays({"one": clusters(seed=1)[0], "two": clusters(seed=2)[0]})
    api.save_study(study, tmp_path / "large.study")
    drop(window, tmp_path / "large.study")
    settle(window)
    assert window.bench.study.fusion_waits
    return window


@pytest.mark.slow
def test_retrieve_makes_the_fusion_that_waited(waiting):
    click(waiting.tabs["retrieve"])
    settle(waiting)
    assert shown_rows(waiting, "fused") and not waiting.bench.study.fusion_waits
    menu(waiting, "Undo")
    settle(waiting)
    assert waiting.bench.study.names == ["one", "two"] and not waiting.failures


@pytest.mark.slow
def test_other_spaces_answer_while_fusing_and_a_cancel_holds(waiting, monkeypatch):
    starts = []

    def endless(study, progress):
        starts.append(study)
        while True:
            progress.stop.wait(0.01)
            progress.check()

    monkeypatch.setattr(workspace, "with_fused", endless)
    click(waiting.tabs["retrieve"])
    until(lambda: starts and len(waiting.search.rankings) == 2)
    until(waiting.job_bar.cancel.isVisible)
    click(waiting.job_bar.cancel)
    click(waiting.retrieve.random)
    assert not waiting.bench.edits.queue
    settle(waiting)
    assert len(starts) == 1 and shown_rows(waiting, "one")

import threading

import numpy as np
import pytest
from driving import emissions, finish_jobs

from shapescope.core import api
from shapescope.core.build.annotations.tagging import with_tag
from shapescope.core.model import study as study_module
from shapescope.core.model.study import Outcome

FIRST, SECOND = list(range(20)), list(range(30, 48))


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


def tag(bench, rows):
    def work(study, progress):
        return Outcome(with_tag(study, np.array(rows), "picked", adding=False), [])

    bench.edits.run("Tagging", work)
    finish_jobs(bench)


def filter_by(bench, expression):
    bench.view.filter_by(expression)
    finish_jobs(bench)


def passing(bench):
    mask = bench.study.collection.mask
    return None if mask is None else np.flatnonzero(mask).tolist()


def test_only_workers_filter_and_views_never_see_a_stale_mask(bench, filter_threads):
    tag(bench, FIRST)
    filter_by(bench, "picked")
    seen = []
    bench.document.changed.connect(lambda: seen.append(passing(bench)))

    bench.view.caption_by("picked")
    bench.view.count_once([(0, 1)])
    bench.view.count_once([])
    bench.history.apply("Pruning", api.prune(bench.document.study, "clear", name="less"))
    bench.history.undo()
    finish_jobs(bench)
    assert len(filter_threads) == 1 and seen == [FIRST, [0, *FIRST[2:]], FIRST, FIRST, FIRST]

    seen.clear()
    tag(bench, SECOND)
    bench.history.undo()
    assert passing(bench) == SECOND and bench.document.study.collection.column("picked").values[47]
    finish_jobs(bench)
    bench.history.redo()
    finish_jobs(bench)
    assert seen == [SECOND, FIRST, SECOND] and not bench.failures
    assert len(filter_threads) > 1 and threading.main_thread() not in filter_threads


def test_two_quick_undos_both_land_and_a_filter_ends_with_its_column(bench, filter_threads):
    tag(bench, FIRST)
    tag(bench, SECOND)
    filter_by(bench, "picked")
    refused = emissions(bench.view.refused)
    bench.history.undo()
    bench.history.undo()
    finish_jobs(bench)
    assert not bench.history.past and passing(bench) is None and not bench.view.expression
    assert "no column 'picked'" in refused[0][0]
    assert threading.main_thread() not in filter_threads


def test_a_faulty_filter_leaves_the_last_one_in_force(bench):
    filter_by(bench, "class == kind1")
    refused = emissions(bench.view.refused)
    filter_by(bench, "colour == red")
    assert "no column 'colour'" in refused[0][0]
    assert bench.view.expression == "class == kind1" and passing(bench) == list(range(1, 48, 4))


def test_another_document_starts_unfiltered(bench, open_bench, vectors):
    filter_by(bench, "class == kind1")
    open_bench(vectors)
    assert passing(bench) is None and not bench.view.expression

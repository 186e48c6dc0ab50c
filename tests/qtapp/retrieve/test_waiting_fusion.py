"""The fusion of a large study, which waits until Retrieve needs it."""

import pytest
from driving import click, drop, menu, settle, shown_rows, until
from samples import clusters

from shapescope.core import api
from shapescope.core.transforms import refresh
from shapescope.qtapp.retrieve import workspace


@pytest.fixture
def waiting(window, tmp_path, monkeypatch):
    monkeypatch.setattr(refresh, "FUSE_AT_ONCE", 10)
    study = api.from_arrays({"one": clusters(seed=1)[0], "two": clusters(seed=2)[0]})
    api.save_study(study, tmp_path / "large.study")
    drop(window, tmp_path / "large.study")
    settle(window)
    assert window.bench.study.fusion_waits
    return window


def test_retrieve_makes_the_fusion_that_waited(waiting):
    click(waiting.tabs["retrieve"])
    settle(waiting)
    assert shown_rows(waiting, "fused") and not waiting.bench.study.fusion_waits
    menu(waiting, "Undo")
    settle(waiting)
    assert waiting.bench.study.names == ["one", "two"] and not waiting.failures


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

import threading

from driving import button_called, click, drop, menu, pick_space, settle, until

from shapescope.core import api
from shapescope.core.model.study import Outcome


def add_pruned(window, gate=None):
    def work(study, progress):
        while gate and not gate.wait(0.01):
            progress.check()
        return Outcome(api.prune(study, "d2", name="late"), [])

    window.bench.edits.run("Pruning", work)


def test_closing_asks_before_work_is_lost(opened, saved, user):
    add_pruned(opened)
    settle(opened)
    assert not opened.close() and "unsaved changes" in user.questions[0]
    user.answers = ["Save"]
    opened.close()
    until(opened.isHidden)
    assert "late" in api.open_study(saved).names


def test_a_pruning_that_was_not_kept_counts_as_unsaved(opened, user):
    click(opened.tabs["prune"])
    click(opened.prune.components.suggest)
    settle(opened)
    assert not opened.close() and "was not kept" in user.questions[0]


def test_a_failed_save_shows_its_cause_and_keeps_the_work_open(opened, user, tmp_path):
    add_pruned(opened)
    (tmp_path / "file").touch()
    user.paths = [tmp_path / "file/inside.study"]
    menu(opened, "Save As…")
    settle(opened)
    assert opened.banner.isVisible() and "cannot be written" in opened.banner.text.text()
    assert "late" in opened.bench.study.names and opened.bench.saving.modified


def test_a_result_is_never_applied_to_a_study_that_has_changed(opened, user):
    gate, user.answers = threading.Event(), ["Remove"]
    pick_space(opened, "ray")
    add_pruned(opened, gate)
    menu(opened, "Remove")
    gate.set()
    settle(opened)
    assert "ray" not in opened.bench.study.names and "late" in opened.bench.study.names


def test_a_job_whose_parent_was_deleted_fails_and_says_why(opened, user):
    gate, user.answers = threading.Event(), ["Remove"]
    pick_space(opened, "d2")
    add_pruned(opened, gate)
    menu(opened, "Remove")
    gate.set()
    settle(opened)
    assert "no space 'd2'" in opened.banner.text.text() and "late" not in opened.bench.study.names


def test_closing_during_a_build_asks_first_and_is_safe(window, meshes, user):
    drop(window, meshes)
    until(lambda: any(job.fraction > 0.1 for job in window.bench.tasks.shown))
    user.answers = ["Stop it and go on"]
    assert window.close() and not window.failures and len(user.questions) == 1


def test_the_notice_of_missing_files_goes_once_they_are_found(window, own_meshes, user, tmp_path):
    api.save_study(api.build(api.Study(), own_meshes, descriptors=["d2"]).study, tmp_path / "s")
    user.paths = [own_meshes.rename(tmp_path / "elsewhere")]
    drop(window, tmp_path / "s")
    settle(window)
    assert button_called(window, "Relink…")
    menu(window, "Relink Files…")
    settle(window)
    assert window.banner.isHidden()


def test_a_job_is_cancelled_from_the_job_bar(opened):
    add_pruned(opened, threading.Event())
    until(opened.job_bar.cancel.isVisible)
    click(opened.job_bar.cancel)
    settle(opened)
    assert not opened.bench.saving.modified and not opened.failures

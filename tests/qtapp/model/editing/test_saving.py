from driving import finish_jobs

from shapescope.core import api
from shapescope.core.storage.folder import StudyFolder


def test_undoing_the_only_edit_leaves_nothing_to_save(bench, vectors):
    bench.history.apply("Removing", vectors.without("noisy"))
    assert bench.saving.modified
    bench.history.undo()
    assert not bench.saving.modified


def test_a_saved_study_takes_the_name_of_its_folder(bench, vectors, tmp_path):
    bench.history.apply("Removing", vectors.without("noisy"))
    bench.saving.save(StudyFolder(tmp_path / "kept.study"))
    finish_jobs(bench)
    assert not bench.saving.modified and bench.document.title == "kept"
    assert api.open_study(tmp_path / "kept.study").names == ["clear"]


def test_an_edit_during_the_save_stays_unsaved(bench, vectors, tmp_path):
    bench.saving.save(StudyFolder(tmp_path / "kept.study"))
    bench.history.apply("Removing", vectors.without("noisy"))
    finish_jobs(bench)
    assert bench.saving.modified
    assert api.open_study(tmp_path / "kept.study").names == ["noisy", "clear"]


def test_a_save_that_ends_late_does_not_claim_the_next_document(
    bench, open_bench, vectors, tmp_path
):
    bench.saving.save(StudyFolder(tmp_path / "kept.study"))
    open_bench(vectors.without("noisy"))
    assert bench.saving.folder is None and bench.document.title == "sample"
    assert api.open_study(tmp_path / "kept.study").names == ["noisy", "clear"]

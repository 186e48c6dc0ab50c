from driving import finish_jobs


def test_a_views_job_ends_with_its_study_and_other_jobs_do_not(bench, vectors):
    results = []
    bench.compute("view", lambda _: "stale", results.append, lane="query")
    bench.tasks.run("export", lambda _: "written", results.append, lane="files")
    bench.history.apply("Removing", vectors.without("noisy"))
    finish_jobs(bench)
    assert results == ["written"]


def test_a_completed_study_has_nothing_to_undo_or_save(bench, vectors):
    bench.history.apply("Completing", vectors.without("noisy"))
    bench.treat_as_just_opened()
    assert not bench.history.past and not bench.saving.modified

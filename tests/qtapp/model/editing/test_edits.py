from dataclasses import replace

from driving import finish_jobs, until

from shapescope.core.errors import ShapescopeError
from shapescope.core.model.study import Outcome


def adding_term(term, inputs=None):
    """Return an edit that extends the vocabulary, and lists its studies in `inputs`."""

    def edit(study, progress):
        if inputs is not None:
            inputs.append(study)
        return Outcome(replace(study, vocabulary=(*study.vocabulary, term)), [f"Added {term}."])

    return edit


def test_each_edit_starts_from_the_result_of_the_last(bench):
    seen = []
    bench.edits.run("First", adding_term("a"), lambda: seen.append(bench.study.vocabulary))
    bench.edits.run("Second", adding_term("b"))
    finish_jobs(bench)
    assert seen == [("a",)] and bench.study.vocabulary == ("a", "b")
    assert [step.title for step in bench.history.past] == ["First", "Second"]
    assert bench.posted == ["Added a.", "Added b."]


def test_a_failed_edit_is_reported_and_the_next_one_runs(bench):
    def failing(study, progress):
        raise ShapescopeError("The file is gone.")

    bench.edits.run("First", failing)
    bench.edits.run("Second", adding_term("b"))
    finish_jobs(bench)
    assert bench.failures == ["The file is gone."] and bench.study.vocabulary == ("b",)


def test_an_edit_runs_again_if_the_spaces_changed_meanwhile(bench, vectors):
    inputs = []
    bench.edits.run("Adding", adding_term("a", inputs))
    bench.history.apply("Removing", vectors.without("noisy"))
    finish_jobs(bench)
    assert len(inputs) == 2
    assert bench.study.names == ["clear"] and bench.study.vocabulary == ("a",)


def test_a_mark_made_meanwhile_is_kept_without_running_the_edit_again(bench):
    inputs = []
    bench.edits.run("Adding", adding_term("a", inputs))
    bench.selection.ask_by(0)
    bench.selection.mark(4, good=True)
    finish_jobs(bench)
    assert len(inputs) == 1
    assert len(bench.study.judgements) == 1 and bench.study.vocabulary == ("a",)


def test_stopping_drops_the_running_edit_and_the_waiting_ones(bench, vectors):
    def endless(study, progress):
        progress.stop.wait()
        return Outcome(study.without("noisy"), [])

    bench.edits.run("First", endless)
    bench.edits.run("Second", adding_term("b"))
    until(lambda: bench.tasks.shown[0].started)
    bench.tasks.stop()
    finish_jobs(bench)
    assert bench.document.study is vectors and not bench.edits.queue

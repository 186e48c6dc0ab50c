from driving import finish_jobs
from samples import clusters, study_of


def test_the_comparison_ranks_and_maps_the_shown_spaces(bench):
    analysis = bench.analysis
    assert analysis.finished and analysis.comparison.ranking.best == "clear"
    bench.selection.hide(frozenset({"clear"}))
    assert analysis.comparison is None and not analysis.finished
    finish_jobs(bench)
    assert list(analysis.comparison.maps) == ["noisy"]


def test_with_no_space_shown_there_is_nothing_to_wait_for(bench):
    bench.selection.hide(frozenset({"clear", "noisy"}))
    assert bench.analysis.finished and not bench.tasks.running("compare")


def test_a_cancelled_comparison_says_so(bench):
    bench.analysis.restart()
    bench.tasks.stop()
    finish_jobs(bench)
    assert bench.analysis.finished and bench.analysis.comparison is None
    assert bench.analysis.trouble == "The comparison was cancelled."


def test_judgements_restart_the_comparison_only_when_it_catches_up(bench):
    bench.analysis.catch_up()
    bench.selection.ask_by(0)
    bench.selection.mark(4, good=True)
    assert bench.analysis.finished
    bench.analysis.catch_up()
    assert not bench.analysis.finished


def test_only_new_labels_decide_again_after_labels_were_set_aside(bench, vectors):
    bench.analysis.decide_by_labels(False)
    bench.history.apply("Removing", vectors.without("noisy"))
    assert not bench.analysis.use_labels
    points, labels = clusters(48, classes=6)
    bench.history.apply("Labelling", study_of({"clear": points}, labels))
    assert bench.analysis.use_labels

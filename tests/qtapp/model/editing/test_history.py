from dataclasses import replace

from driving import emissions

from shapescope.core.model.study import Study


def test_undo_takes_back_the_last_step_of_any_kind_and_says_which(bench, vectors):
    bench.history.apply("Removing", vectors.without("noisy"))
    bench.selection.ask_by(0)
    bench.selection.mark(4, good=True)
    changed = emissions(bench.document.changed)
    bench.history.undo()
    assert not bench.selection.query.good and not bench.study.judgements
    assert bench.study.names == ["clear"] and not changed
    assert bench.posted == ["Undone: Marking item4 good."]
    bench.history.undo()
    assert bench.document.study is vectors


def test_redo_repeats_a_step_until_a_new_one_is_taken(bench, vectors):
    smaller = vectors.without("noisy")
    bench.history.apply("Removing", smaller)
    bench.history.undo()
    bench.history.redo()
    assert bench.document.study is smaller
    bench.history.undo()
    bench.history.apply("Removing the other", vectors.without("clear"))
    bench.history.redo()
    assert bench.study.names == ["noisy"]


def test_undo_never_leads_to_an_empty_study_or_an_earlier_document(bench, open_bench, vectors):
    bench.history.apply("Removing", vectors.without("noisy"))
    open_bench(Study())
    bench.history.apply("Building", vectors)
    assert not bench.history.past


def test_many_light_steps_are_kept_but_few_sets_of_spaces(bench, vectors):
    for _ in range(100):
        bench.history.record("Marking")
    assert len(bench.history.past) == 100
    for _ in range(100):
        bench.history.apply("Editing", replace(vectors, spaces=(*vectors.spaces,)))
    assert len(bench.history.past) == 40

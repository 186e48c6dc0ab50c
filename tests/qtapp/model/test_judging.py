import pytest
from driving import finish_jobs

from shapescope.qtapp.model.judging import Judging


@pytest.fixture
def judging(bench):
    judging = Judging(bench)
    judging.start()
    finish_jobs(bench)
    return judging


def test_an_answer_judges_every_candidate_and_brings_another_screen(bench, judging):
    first = judging.question
    judging.toggle(first.candidates[0])
    judging.answer()
    finish_jobs(bench)
    assert len(bench.study.judgements) == len(first.candidates) and judging.answers == 1
    assert judging.question not in (None, first) and not judging.marked


def test_undo_brings_the_screen_back_as_it_was_marked(bench, judging):
    first = judging.question
    judging.toggle(first.candidates[1])
    judging.answer()
    judging.undo()
    finish_jobs(bench)
    assert judging.question == first and judging.marked == {first.candidates[1]}
    assert not bench.study.judgements and not judging.can_undo


def test_a_skipped_query_is_neither_judged_nor_asked_again(bench, judging):
    skipped = judging.question.query
    judging.skip()
    finish_jobs(bench)
    assert judging.question.query != skipped
    assert not bench.study.judgements and judging.answers == 0 and judging.can_undo


def test_undo_after_the_run_withdraws_the_judgements_and_starts_no_screen(bench, judging):
    judging.answer()
    judging.end()
    bench.history.undo()
    assert not bench.study.judgements and not bench.tasks.running("judging")

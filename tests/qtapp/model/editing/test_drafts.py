from shapescope.core.transforms.renaming import rename

TWO, ONE = ((0,), (1, 2)), ((0,),)


def test_each_plan_is_a_step_to_undo_and_leaves_the_study_alone(bench, vectors):
    space = vectors.space("clear")
    for plan in (TWO, TWO, ONE):
        bench.drafts.push(space, plan)
    assert bench.drafts.unfinished() == {"clear": ONE} and not bench.saving.modified
    bench.history.undo()
    assert bench.drafts.unfinished() == {"clear": TWO}
    bench.history.undo()
    assert not bench.drafts.unfinished() and not bench.history.past


def test_a_kept_draft_ends_unless_the_user_went_on_with_it(bench, vectors):
    space = vectors.space("clear")
    bench.drafts.push(space, TWO)
    bench.drafts.push(space, ONE)
    bench.drafts.finish(space, TWO)
    assert bench.drafts.unfinished() == {"clear": ONE}
    bench.drafts.finish(space, ONE)
    assert not bench.drafts.unfinished()


def test_drafts_end_with_their_document(bench, open_bench, vectors):
    bench.drafts.push(vectors.space("clear"), TWO)
    open_bench(vectors)
    assert not bench.drafts.unfinished()


def test_a_draft_follows_its_space_to_a_new_name_and_back(bench, vectors):
    bench.drafts.push(vectors.space("clear"), TWO)
    bench.history.apply("Renaming", rename(bench.document.study, "clear", "plain"))
    assert bench.drafts.unfinished() == {"plain": TWO}
    bench.history.undo()
    assert bench.drafts.unfinished() == {"clear": TWO}

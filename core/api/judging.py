"""Recording what the user finds alike."""

from collections.abc import Iterable

from ..errors import ShapescopeError
from ..evaluation.judging import item_judging, question_judging
from ..evaluation.judging.item_judging import Question
from ..model.judgements import RELATIONS, Judgement, Relation
from ..model.study import Study
from ..transforms.fuse.fusing import refit_to_judgements
from ..wording import as_list

__all__ = ["Question", "answer", "judge", "next_question"]


_SCREENS_A_FIT = 5  # fitting more often slows the answers, and changes the weights little


_QUICK_FIT_ITEMS = 5000  # above this, fitting `fused` would hold up an answer for seconds


def judge(study: Study, first: str, second: str, relation: Relation = "alike") -> Study:
    """Return `study` with a judgement on the items whose ids are `first` and `second`.

    `relation` is "alike" or "unlike". For duplicates, it is "copy" or "distinct".
    """
    pair = [study.collection.ids[row] for row in study.collection.rows([first, second])]
    if relation not in RELATIONS or pair[0] == pair[1]:
        raise ShapescopeError(f"Name two different items, and one of {', '.join(RELATIONS)}.")
    return study.judging(Judgement(pair[0], pair[1], relation, source="script"))


def next_question(
    study: Study,
    seed: int = 0,
    *,
    names: Iterable[str] | None = None,
    skip: Iterable[str] = (),
    queries: str | None = None,
    where: str | None = None,
) -> Question:
    """Return the screen of blind judging that best tells the spaces called `names` apart.

    Its query is drawn with `seed` from the items, or from the query set called `queries`. The ids
    in `skip` are never drawn.
    """
    view = study.where(where)
    return question_judging.ask(
        view, question_judging.assess_singles(view, names, queries), seed, as_list(skip)
    )


def answer(study: Study, question: Question, alike: Iterable[str] = ()) -> Study:
    """Return `study` with the user's answer to a `question` from `next_question`.

    The candidates whose ids are in `alike` are judged alike to the query, and the rest unlike. If
    the query belongs to a query set, they become its answers. Otherwise, in a study of up to 5,000
    items, `fused` is fitted again after a choice between camps and after every fifth answer. `fuse`
    does that at any time.
    """
    study = item_judging.answered(study, question, as_list(alike))
    if question.queries:
        return study
    screens = {each.first for each in study.judgements if each.source == item_judging.SCREEN}
    is_due = question.choices or len(screens) % _SCREENS_A_FIT == 0
    return (
        refit_to_judgements(study)
        if is_due and len(study.collection) <= _QUICK_FIT_ITEMS
        else study
    )

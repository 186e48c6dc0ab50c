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
    """Return `study` with the `relation` of the items `first` and `second` recorded.

    That is "alike" or "unlike" or, for duplicates, "copy" or "distinct".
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

    `seed` draws its query, which is none of the ids in `skip`, from the items or the set `queries`.
    """
    view = study.where(where)
    return question_judging.ask(
        view, question_judging.assess_singles(view, names, queries), seed, as_list(skip)
    )


def answer(study: Study, question: Question, alike: Iterable[str] = ()) -> Study:
    """Return `study` with the candidates `alike` to the query of `question`, and the rest unlike.

    For a question, those are its answers. Otherwise, up to 5,000 items, a choice between camps and
    every fifth answer also fit `fused` anew. `fuse` does so at any time.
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

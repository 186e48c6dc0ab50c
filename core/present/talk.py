"""A talk's steps in words, and what would keep each from playing."""

from dataclasses import dataclass
from typing import NamedTuple

from ..errors import ShapescopeError
from ..evaluation.verdict.default_space import space_to_search
from ..model.collection import Collection
from ..model.queries.query import Query
from ..model.space import Space
from ..model.study import Study
from ..model.talk import RESULTS, TalkStep
from ..progress import SILENT, Progress
from ..search.answering import answer
from ..search.encoding import missing_models, withheld
from ..search.known_answers import look_up
from ..search.queries.description import Description
from ..search.word_search import find_text_encoder
from ..tables.writing import Table
from ..wording import counted, listed

_ALONE, _IN_A_DUEL = 12, 8


def shown_results(spaces: int) -> int:
    """Return how many results the stage shows for each of so many spaces."""
    return _ALONE if spaces < 2 else _IN_A_DUEL


def step_title(step: TalkStep, collection: Collection) -> str:
    """Return what the step shows: its query, or else its view."""
    if step.view == RESULTS and step.query:
        return step.query.text or step.query.name(collection)
    return step.view.replace("-", " ").capitalize()


def step_spaces(step: TalkStep) -> str:
    return (" against " if step.view == RESULTS else ", ").join(step.spaces)


class Problem(NamedTuple):
    """What is missing for the step of that `number`, counted from 1."""

    number: int
    cause: str

    def __str__(self) -> str:
        return f"Step {self.number}: {self.cause}"


@dataclass(frozen=True)
class TalkCheck:
    """The talk's `steps`, and the `problems` that would show when it is presented."""

    steps: tuple[TalkStep, ...]
    problems: tuple[Problem, ...]

    @property
    def summary(self) -> str:
        if not self.steps:
            return "The study has no talk yet."
        if broken := len({each.number for each in self.problems}):
            return f"{broken} of {counted(len(self.steps), 'step')} cannot play in full."
        return f"The talk has {counted(len(self.steps), 'step')}, and nothing is missing."

    def table(self, collection: Collection) -> Table:
        rows = [
            (number, step_title(step, collection), step_spaces(step), step.caption)
            for number, step in enumerate(self.steps, 1)
        ]
        return Table("The talk", ["Step", "Shows", "Spaces", "Caption"], rows)


def check_talk(study: Study, *, progress: Progress = SILENT) -> TalkCheck:
    """Try each step of the talk, and name every space, file, model or plug-in that is missing.

    It downloads nothing, and calls no service or plug-in that the user has not allowed.
    """
    problems = [
        Problem(number, cause)
        for number, (step, part) in enumerate(progress.split(study.talk), 1)
        for cause in dict.fromkeys(_causes(study, step, part))
    ]
    return TalkCheck(study.talk, tuple(problems))


def _causes(study: Study, step: TalkStep, progress: Progress) -> list[str]:
    names = [*step.spaces, *filter(None, [step.maps.reference])]
    causes = [f"The space '{name}' is missing." for name in names if name not in study.names]
    try:
        query = step.query and step.query.among(study.collection)
        if query and step.view == RESULTS:
            spaces = [study.space(name) for name in step.spaces if name in study.names]
            spaces = spaces or [space_to_search(study, None, query)]
            for space in spaces:
                causes += _search_causes(study, query, space, shown_results(len(spaces)), progress)
    except ShapescopeError as error:
        causes.append(str(error))
    return causes


def _search_causes(
    study: Study, query: Query, space: Space, count: int, progress: Progress
) -> list[str]:
    """A fusion searches without a member that is withheld, but then with other results."""
    collection, known = study.collection, look_up(study, query)
    models = missing_models(study, space, query, known.asked)
    if (query.words or isinstance(query, Description)) and not find_text_encoder(study):
        absent = find_text_encoder(study, may_download=True)  # words would only search the names
        models += [str(absent.model)] if absent else []
    if models:
        return [f"The model {listed(models)} is not on this computer; build the study again."]
    if query.source and not known.asked:
        reasons = (withheld(study, origin) for origin in study.origins(space))
        if causes := list(filter(None, reasons)):
            return causes
    rows = answer(study, query, space, count, known=known, progress=progress).rows.tolist()
    if (own := query.row(collection)) is not None:
        rows.insert(0, own)
    lost = [
        collection.ids[row]
        for row in rows
        if collection.file(row) and not collection.is_as_built(row)
    ]
    return [f"These files are missing or have changed: {listed(lost, 3)}."] if lost else []

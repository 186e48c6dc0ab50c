"""A simulated user, who answers from the labels and is wrong one time in twenty."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product

import numpy as np

from shapescope.core import api
from shapescope.core.analysis.judging import PairAssessment, answered, ask, assess
from shapescope.core.analysis.questioning import assess_singles
from shapescope.core.quality.preference import Beliefs
from shapescope.core.search.scoring import score

from .harness import EMBEDDED, Bench, table
from .media import built

SCREENS, SLIPS, TUNING_RUNS, RUNS = 20, 0.05, 8, 5
BELIEFS = [Beliefs(*each) for each in product((2, 4), (1, 1.5))]


@dataclass(frozen=True, eq=False)
class Task:
    name: str
    collection: str
    labelled: api.Study

    @cached_property
    def blind(self) -> api.Study:
        collection = replace(self.labelled.collection, columns=(), labels=None, label_sources=())
        return replace(self.labelled, collection=collection)

    @cached_property
    def losses(self) -> dict[str, float]:
        names = [space.name for space in self.labelled.originals]
        tiers = np.array([api.evaluate(self.labelled, name)["first_tier"] for name in names])
        return dict(zip(names, 1 - tiers / tiers.max()))

    def alike(self, question: api.Question, rng: np.random.Generator) -> list[str]:
        collection = self.labelled.collection
        own = collection.label(collection.row(question.query))
        truths = {
            name: collection.label(collection.row(name)) == own for name in question.candidates
        }
        return [name for name, truth in truths.items() if truth != (rng.random() < SLIPS)]

    def tried(self, beliefs: Beliefs, seed: int) -> list[float]:
        """The last loss; whether it stops, at which screen, and whether that loses a tenth."""
        study, rng, spaces = self.blind, np.random.default_rng(seed), self.blind.originals
        steps: list[PairAssessment] = []
        for _ in range(SCREENS + 1):
            steps.append(assess(study, spaces, spaces[0].rows, beliefs))
            question = ask(study, steps[-1], seed)
            study = answered(study, question, self.alike(question, rng))
        ended = [screen for screen, step in enumerate(steps) if step.outcome != "open"]
        worst = max((self.losses[steps[screen].contenders[0]] for screen in ended), default=0)
        first = ended[0] if ended else np.nan
        return [self.losses[steps[-1].contenders[0]], bool(ended), first, worst > 0.1]

    def shipped(self, seed: int) -> list[float]:
        """Through the API: the loss, and `fused` over what it was, on the items never shown."""
        study, rng = self.blind, np.random.default_rng(seed)
        for _ in range(SCREENS):
            question = api.next_question(study, seed)
            study = api.answer(study, question, self.alike(question, rng))
        collection = self.labelled.collection
        shown = {collection.row(name) for j in study.judgements for name in (j.first, j.second)}
        rest = np.setdiff1d(np.arange(len(collection)), list(shown))
        before, after = (
            score(each, each.space("fused"), rest).means()["first_tier"]
            for each in (self.blind, study)
        )
        return [self.losses[assess_singles(study).contenders[0]], after / before]


def tasks(bench: Bench) -> list[Task]:
    digits = built(bench, "digits")
    return [
        *(Task(name, name, bench.study(name)) for name in ("train", "mfeat", *EMBEDDED)),
        *(
            Task(f"digits, by {m}", "digits", api.relabel(digits, m).study)
            for m in ("digit", "speaker")
        ),
    ]


def run(bench: Bench) -> None:
    every = tasks(bench)
    runs = {
        (beliefs, task): np.array([task.tried(beliefs, seed) for seed in range(TUNING_RUNS)])
        for task, beliefs in product(every, BELIEFS)
    }
    rows = []
    for task in every:
        others = [each for each in every if each.collection != task.collection]
        chosen = min(BELIEFS, key=lambda b: sum(runs[b, each][:, 0].mean() for each in others))
        estimated = task.losses[
            api.compare(task.blind, task.losses, api.MapSettings(seeds=1)).ranking.best
        ]
        shipped = np.mean([task.shipped(100 + seed) for seed in range(RUNS)], axis=0)
        rows.append([estimated, *np.nanmean(runs[chosen, task], axis=0), *shipped])
    headers = ["No answers", "Loss, left out", "Stops", "At screen", "Stops, lost 10%"]
    table(
        ["Data", *headers, "Loss, as shipped", "Fused"],
        (
            [name, *row]
            for name, row in zip(
                [*(t.name for t in every), "mean"], [*rows, np.nanmean(rows, axis=0)]
            )
        ),
    )

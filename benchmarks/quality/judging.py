"""A simulated user, who answers from the labels and is wrong one time in twenty."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product

import numpy as np

from shapescope.core import api
from shapescope.core.algorithms.preference.preference import Beliefs
from shapescope.core.evaluation.judging.item_judging import PairAssessment, answered, ask, assess
from shapescope.core.evaluation.scoring import score

from ..harness import Bench, table
from .labelled import DEFAULT_BUILDS, default_build, left_out

FEW_SCREENS, SCREENS, SLIPS = 3, 20, 0.05
TUNING_SEEDS, EARLY_SEEDS, LONG_SEEDS = range(24), range(100, 130), range(200, 204)
BELIEFS = [Beliefs(*each) for each in product((12, 8, 4), (1, 0.75), (1, 0))]


@dataclass(frozen=True, eq=False)
class Task:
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

    def assessments(self, beliefs: Beliefs, seed: int, screens: int) -> list[PairAssessment]:
        """The assessment before any screen, and after each."""
        study, rng, spaces = self.blind, np.random.default_rng(seed), self.blind.originals
        steps = [assess(study, spaces, study.shared_rows(spaces), beliefs)]
        for _ in range(screens):
            question = ask(study, steps[-1], seed)
            study = answered(study, question, self.alike(question, rng))
            steps.append(assess(study, spaces, study.shared_rows(spaces), beliefs))
        return steps

    def early_loss(self, beliefs: Beliefs, seeds: range) -> float:
        runs = (self.assessments(beliefs, seed, FEW_SCREENS) for seed in seeds)
        return float(np.mean([self.losses[steps[-1].contenders[0]] for steps in runs]))

    def tried(self, beliefs: Beliefs, seed: int) -> list[float]:
        """The last loss; whether it stops, at which screen, and whether that loses a tenth."""
        steps = self.assessments(beliefs, seed, SCREENS)
        ended = [screen for screen, step in enumerate(steps) if step.outcome != "open"]
        worst = max((self.losses[steps[screen].contenders[0]] for screen in ended), default=0)
        first = ended[0] if ended else np.nan
        return [self.losses[steps[-1].contenders[0]], bool(ended), first, worst > 0.1]

    def fusion_gain(self, seed: int) -> float:
        """`fused` after judging through the API over what it was, on the items never shown."""
        study, rng = self.blind, np.random.default_rng(seed)
        for _ in range(SCREENS):
            question = api.next_question(study, seed)
            study = api.answer(study, question, self.alike(question, rng))
        collection = self.labelled.collection
        shown = {collection.row(name) for j in study.judgements for name in (j.first, j.second)}
        rest = np.setdiff1d(np.arange(len(collection)), list(shown))
        before, after = (
            score(self.labelled, each.space("fused"), rest).means()["first_tier"]
            for each in (api.fuse(self.blind), study)
        )
        return after / before


def run(bench: Bench) -> None:
    tasks = {name: Task(default_build(bench, name)) for name in DEFAULT_BUILDS}
    costs: dict[Beliefs, dict[str, float]] = {beliefs: {} for beliefs in BELIEFS}
    for (name, task), beliefs in product(tasks.items(), BELIEFS):
        costs[beliefs][name] = task.early_loss(beliefs, TUNING_SEEDS)
    chosen = {name: left_out(name, costs) for name in tasks}
    tasks["digits, by speaker"] = Task(api.relabel(tasks["digits"].labelled, "speaker").study)
    chosen["digits, by speaker"] = chosen["digits"]
    rows = [
        [
            task.early_loss(chosen[name], EARLY_SEEDS),
            task.early_loss(Beliefs(), EARLY_SEEDS),
            *np.nanmean([task.tried(Beliefs(), seed) for seed in LONG_SEEDS], axis=0),
            task.fusion_gain(LONG_SEEDS[0]),
        ]
        for name, task in tasks.items()
    ]
    mean = ["mean of the default builds", *np.nanmean(rows[: len(DEFAULT_BUILDS)], axis=0)]
    headers = [f"Loss after {FEW_SCREENS}, left out", "As shipped", f"After {SCREENS}", "Stops"]
    headers += ["At screen", "Stops, lost 10%", "Fused"]
    table(["Data", *headers], [*([name, *row] for name, row in zip(tasks, rows)), mean])

"""Items that can be alike in two ways, each of which one space sees, and a user who means one."""

import numpy as np
from samples import study_of

from shapescope.core import api

COUNT = 300
MEANINGS = {"shape": np.arange(COUNT) % 10, "colour": np.arange(COUNT) // 30}


def space_of(meaning, seed, width=24, noise=1.1):
    rng = np.random.default_rng(seed)
    centres = rng.normal(size=(10, width))
    return centres[MEANINGS[meaning]] + noise * rng.normal(size=(COUNT, width))


def two_meanings(labels=None):
    noise = np.random.default_rng(3).normal(size=(COUNT, 24))
    spaces = {"shape": space_of("shape", 1), "colour": space_of("colour", 2), "noise": noise}
    return api.fuse(study_of(spaces, labels))


def alike(question, meaning):
    classes = MEANINGS[meaning]
    own = classes[int(question.query.removeprefix("item"))]
    return [name for name in question.candidates if classes[int(name.removeprefix("item"))] == own]


def judged(study, meaning, screens=10, slips=0.05, seed=0):
    rng = np.random.default_rng(seed)
    for _ in range(screens):
        question = api.next_question(study, seed)
        slipped = {name for name in question.candidates if rng.random() < slips}
        study = api.answer(study, question, alike=set(alike(question, meaning)) ^ slipped)
    return study

"""Learned spaces, and the search for their settings."""

from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ...algorithms.manifold import learning
from ...algorithms.manifold.learning import LearningRun, Settings
from ...arrays import FloatArray
from ...errors import ShapescopeError
from ...evaluation.scoring import score
from ...model.collection import usable_queries
from ...model.space import Space
from ...model.study import Study
from ...progress import SILENT, Progress
from ...tables.columns.components import find_components
from ..prune.transform import check_prunable
from ..reduction import as_parent
from .transform import Learn, fit_of


@dataclass(frozen=True, eq=False)
class Corpus:
    """The vectors to learn from. `source` is their study's folder, or None for the parent."""

    vectors: FloatArray
    source: Path | None = None


def find_corpus(parent: Space, other: Study | None) -> Corpus:
    """The other study's space of the same name, or its only imported one of that width."""
    if other is None:
        return Corpus(parent.vectors)
    home = next(reversed(other.revisions), Path("an unsaved study"))
    as_wide = [s for s in other.originals if s.dimensions == parent.dimensions]
    found = [space for space in as_wide if space.name == parent.name]
    found = found or [space for space in as_wide if space.imported]
    recipes = [space.extracted for space in (parent, *found) if space.extracted]
    if len(found) != 1 or not all(each.agrees_with(recipes[0]) for each in recipes):
        raise ShapescopeError(
            f"The corpus has no extracted or imported space like '{parent.name}', with "
            f"{parent.dimensions} components; build or import it there first."
        )
    places = find_components(parent.components, found[0].components, "The corpus")
    in_order = np.array_equal(places, np.arange(len(places)))
    return Corpus(found[0].vectors if in_order else found[0].vectors[:, places], home)


def learned(
    parent: Space, corpus: Corpus, settings: Settings, name: str, progress: Progress = SILENT
) -> tuple[Space, LearningRun]:
    if parent.index:
        check_prunable(parent)
    run = learning.learn(corpus.vectors, parent.vectors, parent.metric, settings, progress)
    fit = fit_of(run, corpus.source)
    return Learn(settings=settings).applied(name, parent, fit, vectors=run.vectors), run


class Learning(NamedTuple):
    """The study with the new space, the run that made it, and what to tell the user."""

    study: Study
    run: LearningRun
    notes: list[str]


def learn(
    study: Study,
    space: str,
    *,
    name: str,
    corpus: Study | None = None,
    settings: Settings | None = None,
    tuned: bool = False,
    progress: Progress = SILENT,
) -> Learning:
    """Add a space learned from the study `corpus`, or from its own items.

    No label is read, unless its settings are to be `tuned`.
    """
    study.check_new_name(name)
    parent, notes = as_parent(study, space), []
    if tuned:
        tuning = tune(study, space, corpus=corpus, settings=settings, progress=progress)
        settings = tuning.settings
        notes.append(str(tuning))
    source = find_corpus(parent, corpus)
    child, run = learned(parent, source, settings or Settings(), name, progress)
    return Learning(study.adding(child), run, [f"{name}: {describe_run(run)}", *notes])


def describe_run(result: LearningRun) -> str:
    used = result.settings
    if used.embedding == "pca":
        return f"{used.dimensions} principal axes."
    pieces = ""
    if result.pieces > 1:
        pieces = f" The neighbour graph has {result.pieces} separate pieces."
    return (
        f"{result.samples:,} samples, {used.neighbours} neighbours, {used.dimensions} "
        f"dimensions, bandwidth {used.bandwidth:g}.{pieces}"
    )


def describe_change(parent_map: float, learned_map: float) -> str:
    change = learned_map / parent_map - 1
    word = "worse than" if change < 0 else "better than" if change > 0 else "as good as"
    return (
        f"The learned space is {word} its parent: "
        f"MAP {learned_map:.3f} against {parent_map:.3f} ({change:+.0%})."
    )


@dataclass(frozen=True)
class Tuning:
    """The best `settings`, with MAP on the classes that had no say in choosing them.

    `parent_map` is the MAP of the space that was learned from. `default_map` is that of the learned
    space with the default settings, and `tuned_map` that with the best.
    """

    settings: Settings
    parent_map: float
    default_map: float
    tuned_map: float

    def __str__(self) -> str:
        return (
            f"Tuned with the labels of half the classes. "
            f"MAP on the other half: {self.tuned_map:.3f} "
            f"tuned, {self.default_map:.3f} with the defaults, "
            f"{self.parent_map:.3f} for the parent."
        )


def tune(
    study: Study,
    space: str,
    *,
    corpus: Study | None = None,
    settings: Settings | None = None,
    progress: Progress = SILENT,
) -> Tuning:
    """Search for the `settings` with which `learn` does best on `space` and `corpus`.

    Neighbours, dimensions and bandwidth are chosen on half of the classes, and scored on the rest.
    """
    collection, parent = study.collection, as_parent(study, space)
    source, settings = find_corpus(parent, corpus), settings or Settings()
    classes = collection.classes[parent.rows]
    usable = np.unique(classes[usable_queries(classes)])
    if len(usable) < 4:
        raise ShapescopeError(
            "Tuning needs labels, with four classes of three items or more; add labels."
        )
    order = np.random.default_rng(settings.seed).permutation(usable)
    tuning, judging = (parent.rows[np.isin(classes, order[half::2])] for half in (0, 1))

    def maps(space: Space) -> tuple[float, ...]:
        return tuple(
            score(study, space, rows, progress=progress.quiet()).means()["map"]
            for rows in (tuning, judging)
        )

    default, run = learned(
        parent, source, settings, "default", progress.part(0, 0.05, "Tuning").quiet()
    )
    samples = run.samples or np.inf
    pca = settings.embedding == "pca"
    grid = product(
        [None] if pca else [10, 20, 60], [30, 80, 256], [2.0] if pca else [1.0, 2.0, 4.0]
    )
    trials = [
        replace(settings, neighbours=k, dimensions=d, bandwidth=b)
        for k, d, b in grid
        if max(k or 0, d) < samples
    ]
    found = {settings: maps(default)}
    for trial, part in progress.part(0.05, 1).split(trials, "Tuning"):
        found[trial] = maps(learned(parent, source, trial, "trial", part.quiet())[0])
    best = max(found, key=lambda trial: found[trial][0])
    return Tuning(best, maps(parent)[1], found[settings][1], found[best][1])

"""Making spaces from spaces."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..algorithms.compression.pruning import Plan
from ..algorithms.fusion.joining import DIMENSIONS
from ..algorithms.manifold.learning import Settings
from ..errors import ShapescopeError
from ..evaluation.scoring import quick_score
from ..model.study import FUSED, Study
from ..present.charts import size_charts
from ..present.charts.retrieval_charts import sweep_charts
from ..present.json_records import sweep_record
from ..present.tables.summaries import sweep_table
from ..progress import SILENT, Progress
from ..storage.folder import as_study
from ..tables.writing import as_lines
from ..transforms.fuse.tuning import fuse_and_tune
from ..transforms.join import joining
from ..transforms.learn import learning, sweeping
from ..transforms.learn.learning import Tuning
from ..transforms.learn.sweeping import Sweep
from ..transforms.metric_change import regauge
from ..transforms.refresh import remove
from ..transforms.registry import TRANSFORMS
from ..transforms.renaming import rename
from ..transforms.shrink import shrinking
from ..transforms.shrink.size_curve import TradeOff, trade_off
from ..wording import as_list
from .listings import Listing, listing_of
from .notes import issue_notes

__all__ = [
    "Settings",
    "derive",
    "fuse",
    "join",
    "learn",
    "learning_gain",
    "prune",
    "regauge",
    "remove",
    "rename",
    "sweep",
    "trade_off",
    "tune",
]


def prune(
    study: Study,
    space: str,
    *,
    name: str | None = None,
    keep: float | None = None,
    plan: Plan | None = None,
    bytes: int | None = None,
    method: str | None = None,
    precision: str | None = None,
    queries: str | None = None,
    classes_only: bool = False,
    progress: Progress = SILENT,
) -> Study:
    """Return `study` with a smaller version of `space`, called `name`.

    Give at most one of `keep`, `plan` and `bytes`. No label is used to choose what is kept.

    - `keep` is the share of the components that remain, by default a quarter.
    - `plan` lists groups of component numbers. Each group is summed into one new component.
    - `bytes` is the most that an item may take.
    - `method` and `precision` say how that size is reached. By default the best are chosen.
    - `queries` names a query set for which that choice is made, and `classes_only` makes it without
      regard to exact neighbours. By default it is safe for both classes and questions.
    """
    study, notes = shrinking.reduce_space(
        study,
        space,
        name=name,
        keep=keep,
        plan=plan,
        budget=bytes,
        method=method,
        precision=precision,
        queries=queries,
        classes_only=classes_only,
        progress=progress,
    )
    issue_notes(notes)
    return study


def learn(
    study: Study,
    space: str,
    *,
    name: str,
    corpus: Study | str | Path | None = None,
    settings: Settings | None = None,
    tune: bool = False,
    progress: Progress = SILENT,
) -> Study:
    """Return `study` with a new space called `name`, whose distance is learned from `space`.

    It learns without labels, as the `settings` say. `corpus` is another study, or its folder, to
    learn from in the place of this study's items. With `tune`, the labels first choose the
    neighbours, the dimensions and the bandwidth.
    """
    study, _, notes = learning.learn(
        study,
        space,
        name=name,
        corpus=as_study(corpus),
        settings=settings,
        tuned=tune,
        progress=progress,
    )
    issue_notes(notes)
    return study


def tune(
    study: Study,
    space: str,
    *,
    corpus: Study | str | Path | None = None,
    settings: Settings | None = None,
    progress: Progress = SILENT,
) -> Tuning:
    """Return the settings with which `learn` does best on `space`, and their scores.

    It starts from `settings`, and learns from `corpus` if that is given. The neighbours, dimensions
    and bandwidth are chosen on half of the classes, and are scored on the other half.
    """
    return learning.tune(
        study, space, corpus=as_study(corpus), settings=settings, progress=progress
    )


def sweep(
    study: Study,
    space: str,
    *,
    corpus: Study | str | Path | None = None,
    sizes: Sequence[int] | None = None,
    trials: int = 5,
    settings: Settings | None = None,
    progress: Progress = SILENT,
) -> Sweep:
    """Run the sample-reduction experiment of Endoh, Yanagimachi and Ohbuchi on `space`.

    `sizes` are the numbers of samples to try, and `trials` is the number of runs for each size and
    reduction. `corpus` and `settings` are as for `learn`. To keep the result for the window and the
    report, pass it to `study.with_experiment`.
    """
    return sweeping.sweep(
        study,
        space,
        corpus=as_study(corpus),
        sizes=sizes,
        trials=trials,
        settings=settings,
        progress=progress,
    )


def derive(
    study: Study,
    kind: str,
    spaces: Iterable[str],
    *,
    name: str,
    progress: Progress = SILENT,
    **parameters: Any,
) -> Study:
    """Return `study` with the space `name`, which a transform of that `kind` makes of `spaces`.

    Copy as Python writes this call, with the transform's own `parameters`, where no other function
    would make exactly the same space.
    """
    kinds = {each.kind: each for each in TRANSFORMS}
    if kind not in kinds:
        raise ShapescopeError(f"There is no transform '{kind}'; choose {', '.join(kinds)}.")
    study.check_new_name(name)
    transform = kinds[kind](parents=tuple(as_list(spaces)), **parameters)
    return study.adding(transform.derive(study, name, progress))


def fuse(
    study: Study,
    spaces: Iterable[str] | None = None,
    *,
    name: str = FUSED,
    weights: Mapping[str, float] | None = None,
    rerank: bool = True,
    use_judgements: bool = True,
    queries: str | None = None,
    progress: Progress = SILENT,
) -> Study:
    """Return `study` with a fusion called `name`, which replaces any fusion of that name.

    - `spaces` are its members. By default they are chosen from all extracted and imported spaces,
      without labels.
    - `weights` gives the members' weights by their names. By default they are chosen too.
    - `use_judgements` fits the chosen weights to any judgements.
    - `rerank` re-ranks the results by diffusion.
    - `queries` names a query set, whose answers tune the weights for queries from outside.
    """
    choices = {"weights": weights, "rerank": rerank, "use_judgements": use_judgements}
    study, notes = fuse_and_tune(study, spaces, name, queries, progress, **choices)
    issue_notes(notes)
    return study


def join(
    study: Study,
    spaces: Iterable[str] | None = None,
    *,
    name: str,
    dimensions: int = DIMENSIONS,
    weights: Mapping[str, float] | None = None,
    components: Mapping[str, Sequence[int | str]] | None = None,
    progress: Progress = SILENT,
) -> Study:
    """Return `study` with a space called `name`, which joins `spaces` into one vector.

    `dimensions` is the length of that vector. By default the members and their `weights` are those
    that `fuse` would choose. To use only some components of a member, let `components` map its name
    to their names or numbers. Unlike a fusion, a join can be shrunk and exported ready to index.
    """
    study, notes = joining.join(
        study,
        spaces,
        name=name,
        dimensions=dimensions,
        weights=weights,
        components=components,
        progress=progress,
    )
    issue_notes(notes)
    return study


def learning_gain(study: Study, name: str) -> str:
    """Return a sentence that compares the learned space called `name` with its parent, by MAP.

    The sentence is empty if the study has no labels.
    """
    child = study.space(name)
    pair = [study.parents(child)[0], child]
    if not study.collection.can_score(child.rows):
        return ""
    return learning.describe_change(*(quick_score(study, each).means()["map"] for each in pair))


@listing_of.register
def _trade_off_listing(curve: TradeOff, study: Study, top: int) -> Listing:
    best = size_charts.trade_off_table(replace(curve, points=tuple(curve.best)))
    return Listing(
        table=size_charts.trade_off_table(curve),
        record=size_charts.trade_off_record(curve),
        lines=[*as_lines(best), curve.summary],
        charts=[size_charts.trade_off_chart(curve)],
        width=5.5,
    )


@listing_of.register
def _sweep_listing(found: Sweep, study: Study, top: int) -> Listing:
    table = sweep_table(found)
    baselines = [f"MAP, {name}: {value:.3f}" for name, value in found.baselines.items()]
    lines = [*as_lines(table), *baselines]
    return Listing(table, sweep_record(found), lines, charts=sweep_charts(found.space, found))

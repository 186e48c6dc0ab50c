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

    It has the share `keep` of the components, by default a quarter; or the sums of the groups in
    `plan`; or at most so many `bytes` an item, by the best `method` and `precision` or those given.
    The best is for the set `queries`, for `classes_only`, or else safe for classes and questions.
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
    """Return `study` with a distance learned from `space` by those `settings`, called `name`.

    It learns without labels, from its own items or from the study or study folder `corpus`. With
    `tune`, labels choose its neighbours, dimensions and bandwidth first.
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
    """Search for the `settings` with which `learn` does best on `space` and `corpus`.

    Neighbours, dimensions and bandwidth are chosen on half of the classes, and scored on the rest.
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

    It learns from `corpus` with `settings`, `trials` times for each reduction and the `sizes`.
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
    """Return `study` with a fusion of `spaces` called `name`, in place of any such fusion.

    Members are by default chosen from all extracted and imported spaces, without labels but with
    any judgements if `use_judgements`. `weights` fixes them instead. `rerank` adds diffusion. The
    answers of the set `queries` tune it for outside queries.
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
    """Return `study` with `spaces` joined into one vector of so many `dimensions`, called `name`.

    By default the members and their `weights` are those that `fuse` would choose. `components`
    maps a space to the names or places of its only components to use. Unlike a fusion, a join can
    be shrunk and exported ready to index.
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
    """Return a sentence on how the learned space called `name` does against its parent's MAP.

    It is empty without labels.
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

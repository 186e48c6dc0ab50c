"""The sample-reduction experiment of Endoh, Yanagimachi and Ohbuchi."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np

from ...algorithms.distances.metric import Metric
from ...algorithms.manifold.learning import STAGES, Settings
from ...algorithms.manifold.reduction import reduce_samples
from ...errors import ShapescopeError
from ...evaluation.scoring import score, score_as_fitted
from ...model.space import Space
from ...model.study import Study
from ...model.sweep import Sweep, fingerprint
from ...progress import SILENT, Progress
from ..reduction import as_parent
from ..shrink.fidelity import reference_for
from .learning import Corpus, find_corpus, learned
from .transform import REDUCTION_TITLES


def raw_baselines(study: Study, space: Space, progress: Progress = SILENT) -> dict[str, float]:
    versions = {
        f"raw {metric.upper()}": replace(space, metric=replace(space.metric, name=metric))
        for metric in ("l2", "l1")
    }
    if space.vectors.min() >= 0:
        versions["square root, L2"] = replace(
            space, vectors=np.sqrt(space.vectors), metric=Metric("l2")
        )
    return {
        name: score(study, version, progress=progress).means()["map"]
        for name, version in versions.items()
    }


def sweep(
    study: Study,
    space: str,
    *,
    corpus: Study | Corpus | None = None,
    sizes: Sequence[int] | None = None,
    trials: int = 5,
    settings: Settings | None = None,
    progress: Progress = SILENT,
) -> Sweep:
    """Run the sample-reduction experiment of Endoh, Yanagimachi and Ohbuchi on `space`.

    As in the paper, each trial learns once from exactly that many samples, and all items then
    search the space that it made.
    """
    collection, parent = study.collection, as_parent(study, space)
    source = corpus if isinstance(corpus, Corpus) else find_corpus(parent, corpus)
    top = min(3 * len(source.vectors) // 4, 2000)
    sizes = sorted(
        set(sizes or [size for size in (top // 6, top // 3, 2 * top // 3, top) if size >= 8])
    )
    if not sizes or sizes[0] < 8 or sizes[-1] >= len(source.vectors) or trials < 1:
        raise ShapescopeError(
            f"A sweep needs sizes from 8 to below the corpus's "
            f"{len(source.vectors):,} rows, and a trial."
        )
    labelled, settings = collection.can_score(parent.rows), settings or Settings()
    if settings.embedding == "pca":
        raise ShapescopeError("PCA uses no samples; sweep LLE or the diffusion map.")
    for method in REDUCTION_TITLES:  # loading its code is no part of any method's time
        progress.wait_for(partial(reduce_samples, np.eye(4, dtype=np.float32), method, count=2))
    runs = list(product(REDUCTION_TITLES, sizes, range(trials)))
    measured = []
    for (method, size, trial), part in progress.part(0, 0.97).split(runs, "Sweep"):
        chosen = replace(
            settings, reduce=method, samples=size, min_size=None, seed=settings.seed + trial
        )
        child, result = learned(parent, source, chosen, "trial", part.quiet())
        if labelled:
            quality = score_as_fitted(study, child, part.quiet()).means()["map"]
        else:
            quality = reference_for(collection.classes, parent).of(child).neighbours_kept
        measured.append((quality, result.seconds[STAGES[1]], sum(result.seconds.values())))
    qualities, reduction, total = np.array(measured).T.reshape(
        3, len(REDUCTION_TITLES), len(sizes), trials
    )
    baselines = {}
    if labelled:
        own = score(study, parent, progress=progress.quiet()).means()["map"]
        baselines = {"as it is": own} | raw_baselines(study, parent, progress.quiet())
    return Sweep(
        space=space,
        sizes=list(map(int, sizes)),
        labelled=bool(labelled),
        quality=qualities,
        reduction_seconds=reduction,
        total_seconds=total,
        baselines=baselines,
        embedding=settings.embedding,
        corpus=source.source.name if source.source else "",
        items=len(collection.kept(parent.rows)),
        fingerprint=fingerprint(parent, collection),
    )

"""Making a fused space."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np

from ..arrays import sample_rows
from ..errors import ShapescopeError
from ..parallel import spread
from ..progress import SILENT, Progress
from ..retrieval.fusion import SAMPLE_ROWS, choose_weights, fit_fusion, fit_member
from ..retrieval.gauge import Gauge
from ..space import Recipe, Space
from ..study import FUSED, Study, shared_rows
from .ranking import rank

_SHORTLIST = 10


def as_parent(study: Study, name: str) -> Space:
    space = study.space(name)
    if space.fusion:
        raise ShapescopeError(
            f"'{name}' is fused, and is fitted anew whenever its items change; start from one of "
            f"its members, such as '{space.recipe.parents[0]}'."
        )
    return space


def fuse(
    study: Study,
    spaces: Iterable[str] | None = None,
    *,
    name: str = FUSED,
    weights: Mapping[str, float] | None = None,
    rerank: bool = True,
    by_build: bool = False,
    progress: Progress = SILENT,
) -> Space:
    """One space from `spaces` (by default every extracted and imported one), without labels.

    Given `weights`, exactly those spaces are used. `by_build` lets later builds choose afresh.
    """
    study.space()
    names = list(
        dict.fromkeys(weights or spaces or [s.name for s in study.spaces if not s.recipe.parents])
    )
    candidates = [as_parent(study, candidate) for candidate in names]
    rows = shared_rows(candidates)
    if weights:
        shares = np.array([weights[space.name] for space in candidates], float)
        if not (np.isfinite(shares).all() and shares.min() >= 0 and shares.max() > 0):
            raise ShapescopeError("Weights must be 0 or more, and one of them above 0.")
    else:
        estimates = rank(study, names, progress.part(0, 0.2)).estimates
        ranked = [study.space(name) for name in estimates]
        varied = [space for space in ranked if np.ptp(space.vectors, axis=0).any()]
        candidates = ([s for s in varied if estimates[s.name].credible] or varied or ranked)[
            :_SHORTLIST
        ]
    members = spread(lambda s: fit_member(s.vectors, s.gauge), candidates, progress.part(0.2, 0.3))
    if not weights:
        sample = rows[sample_rows(len(rows), SAMPLE_ROWS)]
        shares = choose_weights(
            [m.directions(space.vectors_of(sample)) for m, space in zip(members, candidates)],
            np.array([estimates[space.name].consensus or 0 for space in candidates]),
        )
    used = [i for i in np.argsort(-shares, kind="stable") if shares[i] > 0]
    fusion, vectors = fit_fusion(
        [candidates[i].vectors_of(rows) for i in used],
        [members[i] for i in used],
        shares[used] / shares.sum(),
        progress.part(0.3, 1),
    )
    parents = tuple(candidates[i].name for i in used)
    components = tuple(
        f"{parent}, axis {axis + 1}"
        for parent, width in zip(parents, np.diff(fusion.bounds))
        for axis in range(width)
    )
    parameters = {"candidates": names, "weights": weights and dict(weights), "by_build": by_build}
    recipe = Recipe("fuse", parameters, parents)
    return Space(
        name, rows, vectors, components, Gauge("l2"), recipe, replace(fusion, rerank=rerank)
    )


def fuse_again(study: Study, space: Space, progress: Progress = SILENT) -> Space:
    """`space` by its own recipe, on the items and candidates that `study` has now."""
    assert space.fusion
    parameters = space.recipe.parameters
    return fuse(
        study,
        [name for name in parameters["candidates"] if name in study.names],
        name=space.name,
        weights={
            name: w for name, w in (parameters["weights"] or {}).items() if name in study.names
        },
        rerank=space.fusion.rerank,
        by_build=parameters["by_build"],
        progress=progress,
    )


def with_fusion(study: Study, space: Space) -> Study:
    """Add a fused space, in place of an earlier fusion of the same name."""
    replaces = space.name in study.names and study.space(space.name).fusion
    return (study.without(space.name) if replaces else study).adding(space)


def with_reranking(space: Space, rerank: bool) -> Space:
    assert space.fusion
    return replace(space, transform=replace(space.fusion, rerank=rerank))

"""Making a fused space."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np

from ...errors import ShapescopeError
from ...evaluation.verdict.pseudo_labels import varies
from ...memo import Memo
from ...model.recipes import Fused, FusionRequest
from ...model.space import Space, fused_space
from ...model.study import FUSED, Study
from ...progress import SILENT, Progress
from ...wording import as_list
from .members import JUDGEMENTS_TO_FIT, choose_members

_waited: Memo[Space] = Memo(1)


def as_parent(study: Study, name: str) -> Space:
    """The space called `name`, which must not be a fusion."""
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
    use_judgements: bool = True,
    progress: Progress = SILENT,
) -> Study:
    """The study with a fusion of `spaces` for like items, in the place of any of that name."""
    if name in study.names and study.space(name).fusion:
        study = study.without(name)
    study.check_new_name(name)
    request = FusionRequest(
        tuple(dict.fromkeys(as_list(spaces))), dict(weights or {}), rerank, use_judgements
    )
    return study.adding(fulfil(study, name, request, progress))


def default_fusion(study: Study, progress: Progress) -> Space:
    return fulfil(study, FUSED, FusionRequest(), progress.part(0, 1, "Fusing spaces"))


def with_fused(study: Study, progress: Progress = SILENT) -> Study:
    """The study with `fused` made, if that was waiting. The last one made is remembered."""
    if not study.fusion_waits:
        return study
    key = (*study.originals, study.judgements)
    return study.adding(_waited.get(key, lambda: default_fusion(study.whole(), progress)))


def with_spaces(study: Study, names: object, progress: Progress = SILENT) -> Study:
    """The study, ready for a use of the spaces called `names`."""
    return with_fused(study, progress) if FUSED in as_list(names) else study


def fulfil(study: Study, name: str, request: FusionRequest, progress: Progress = SILENT) -> Space:
    """The fused space that the request asks for."""
    wanted = request.weights or request.candidates or [space.name for space in study.originals]
    candidates = [as_parent(study, space.name) for space in study.chosen(wanted)]
    judgements = 0
    if request.weights:
        shares = np.array(list(request.weights.values()), float)
        if not (np.isfinite(shares).all() and shares.min() >= 0 and shares.max() > 0):
            raise ShapescopeError("Weights must be 0 or more, and one of them above 0.")
        used = {space: share for space, share in zip(candidates, shares) if share > 0}
    else:
        chooser = study if request.judged else replace(study, judgements=())
        used, judgements = choose_members(chooser, candidates, progress.part(0, 0.3))
    members = sorted(used, key=lambda space: -used[space])
    weights = np.array([used[space] for space in members]) / sum(used.values())
    by_name = {space.name: space for space in members}
    fitted = Fused.fit(by_name, weights, request, judgements, progress.part(0.3, 1))
    return fused_space(name, fitted)


def refitted(study: Study, progress: Progress = SILENT) -> Study:
    """The study with each fusion that chooses its own weights fitted to the judgements again."""
    for space in study.spaces:
        recipe = space.recipe
        if not isinstance(recipe, Fused) or recipe.request.weights or not recipe.request.judged:
            continue
        if len(study.likenesses) >= JUDGEMENTS_TO_FIT or recipe.judgements:
            wanted = tuple(name for name in recipe.request.candidates if name in study.names)
            fused = fulfil(study, space.name, replace(recipe.request, candidates=wanted), progress)
            study = study.without(space.name).adding(fused)  # after its members
    return study


def can_fuse(study: Study) -> bool:
    """Whether `fused` is made by default: for built items always, and for two tables or more."""
    varied = [space for space in study.originals if varies(space.vectors)]
    return len(varied) > 1 or any(map(study.describes_files, varied))

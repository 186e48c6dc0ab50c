"""Making a fused space."""

from collections.abc import Iterable, Mapping

from ...evaluation.verdict.pseudo_labels import varies
from ...memo import Memo
from ...model.space import Space
from ...model.study import FUSED, Study
from ...progress import SILENT, Progress
from ...wording import as_list
from .members import JUDGEMENTS_TO_FIT
from .transform import Fuse

_waited: Memo[Space] = Memo(1)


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
    transform = Fuse(
        candidates=tuple(dict.fromkeys(as_list(spaces))),
        weights=dict(weights or {}),
        rerank=rerank,
        judged=use_judgements,
    )
    return study.adding(transform.derive(study, name, progress))


def default_fusion(study: Study, progress: Progress) -> Space:
    return Fuse().derive(study, FUSED, progress.part(0, 1, "Fusing spaces"))


def with_fused(study: Study, progress: Progress = SILENT) -> Study:
    """The study with `fused` made, if that was waiting. The last one made is remembered."""
    if not study.fusion_waits:
        return study
    key = (*study.originals, study.judgements)
    return study.adding(_waited.get(key, lambda: default_fusion(study.whole(), progress)))


def with_spaces(study: Study, names: object, progress: Progress = SILENT) -> Study:
    """The study, ready for a use of the spaces called `names`."""
    return with_fused(study, progress) if FUSED in as_list(names) else study


def refit_to_judgements(study: Study, progress: Progress = SILENT) -> Study:
    """Return the study with each fusion that chooses its own weights fitted to the judgements."""
    for name, recipe in study.recipes(Fuse).items():
        has_enough = len(study.likenesses) >= JUDGEMENTS_TO_FIT or recipe.judgements
        if name in study.names and recipe.judged and not recipe.weights and has_enough:
            fused = recipe.choose_again(study, name, progress)
            study = study.without(name).adding(fused)  # after its members
    return study


def can_fuse(study: Study) -> bool:
    """Whether `fused` is made by default: for built items always, and for two tables or more."""
    varied = [space for space in study.originals if varies(space.vectors)]
    return len(varied) > 1 or any(map(study.describes_files, varied))

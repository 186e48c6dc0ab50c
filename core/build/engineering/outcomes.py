"""How a descriptor's variants and versions score."""

from ...comparison.variation import VERSION, Variation, variation
from ...evaluation.verdict.ranking import Ranking
from ...media.settings import spelled
from ...model.recipes import versions_of
from ...model.space import Space
from ...model.study import Study
from .varying import Descriptor


def by_setting(
    study: Study, ranking: Ranking, descriptor: Descriptor, setting: str
) -> Variation | None:
    """Return the variants along one setting, held against its default."""
    spaces, default = descriptor.variants(study, setting), descriptor.setting(setting).default
    labels = {space.name: spelled(value) for value, space in spaces.items()}
    baseline = spaces[default].name if default in spaces else ""
    return variation(study, ranking, setting, labels, baseline)


def by_version(study: Study, ranking: Ranking, space: Space) -> Variation | None:
    """Return a plug-in's versions, from the first on, held against the last but one."""
    versions = versions_of(study.spaces, space) or [space]
    labels = {each.name: each.name.removeprefix(f"{versions[-1].name}-") for each in versions}
    labels[versions[-1].name] = "latest"
    return variation(study, ranking, VERSION, labels, versions[-2:][0].name)

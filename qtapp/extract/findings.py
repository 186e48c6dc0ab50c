"""What the workspace shows of the chosen descriptor. A worker finds it."""

from contextlib import suppress
from dataclasses import dataclass, field, replace

from shapescope.core.build.engineering.outcomes import by_setting, by_version
from shapescope.core.build.engineering.varying import Descriptor
from shapescope.core.comparison.variation import VERSION, Variation
from shapescope.core.errors import ShapescopeError
from shapescope.core.evaluation.verdict.ranking import Ranking
from shapescope.core.media.plugin_files import PluginFile
from shapescope.core.media.settings import Setting, spelled, split_id
from shapescope.core.model.recipes import descriptor_of, heads
from shapescope.core.model.space import Space
from shapescope.core.model.study import Study
from shapescope.core.present.charts.variation_charts import setting_words, version_words

_MOST_MAPS = 6  # of versions, which are the latest and the best; more would be too small to read


@dataclass(frozen=True)
class Findings:
    """The variants of `space` along an `axis`, which is one of its `settings` or the version.

    `titles` has a space's name for each map, and `ticks` the values along the axis. If there is
    `trouble` with a plug-in, `file` is what would run.
    """

    space: Space
    settings: tuple[Setting, ...] = ()
    axis: str = VERSION
    variation: Variation | None = None
    words: tuple[str, str] = ("", "")
    titles: dict[str, str] = field(default_factory=dict)
    ticks: tuple[str, ...] = ()
    trouble: str = ""
    file: PluginFile | None = None

    @property
    def plugin(self) -> PluginFile | None:
        return self.space.extracted.plugin if self.space.extracted else None


def subject(study: Study, chosen: str) -> Space | None:
    """Return the extracted space behind the `chosen` one, or else any."""
    origins = study.origins(study.space(chosen)) if chosen in study.names else []
    return next((space for space in (*origins, *study.spaces) if space.extracted), None)


def find(study: Study, ranking: Ranking, space: Space, axis: str) -> Findings:
    """An `axis` that the descriptor lacks gives way to the one that suits the `space`."""
    recipe = space.extracted
    assert recipe
    if recipe.is_earlier:
        space, axis = heads(study.spaces)[space], VERSION
    try:
        descriptor = Descriptor.of(study, space.name)
    except ShapescopeError as error:
        return replace(_versions(study, ranking, space), trouble=str(error), file=_file_now(space))
    axes = [VERSION] if recipe.plugin or not descriptor.settings else []
    axes += [each.name for each in descriptor.settings]
    if axis not in axes:
        axis = next(reversed(split_id(recipe.extractor)[1]), axes[0])
    if axis == VERSION:
        return replace(_versions(study, ranking, space), settings=descriptor.settings)
    setting, spaces = descriptor.setting(axis), descriptor.variants(study, axis)
    values = list(spaces) if len(spaces) > 1 else sorted({*spaces, *setting.suggested})
    titles = {}
    for value in values:
        title = f"{axis} = {spelled(value)}{', the default' if value == setting.default else ''}"
        titles[title] = spaces[value].name if value in spaces else ""
    variation = by_setting(study, ranking, descriptor, axis)
    headline, line = (
        setting_words(variation, descriptor_of(space)) if variation else _unscored(space)
    )
    if len(spaces) == 1:
        line = f"{space.summary} {line}"
    ticks = tuple(map(spelled, values))
    return Findings(space, descriptor.settings, axis, variation, (headline, line), titles, ticks)


def _versions(study: Study, ranking: Ranking, space: Space) -> Findings:
    if not (variation := by_version(study, ranking, space)):
        return Findings(space, words=_unscored(space))
    latest = list(reversed(variation.labels))[: _MOST_MAPS - 1]
    titles = {name: name for name in (*latest, variation.best)}
    if len(titles) == 1 and space.extracted and space.extracted.plugin:
        titles["Save the file, and this version moves here"] = ""
    return Findings(space, variation=variation, words=version_words(variation), titles=titles)


def _unscored(space: Space) -> tuple[str, str]:
    return f"{space.name} has no score.", "Tick it on the left, or choose another basis."


def _file_now(space: Space) -> PluginFile | None:
    plugin = space.extracted.plugin if space.extracted else None
    with suppress(ShapescopeError, OSError):
        if plugin and plugin.path.is_file():
            return PluginFile.read(plugin.path)
    return None

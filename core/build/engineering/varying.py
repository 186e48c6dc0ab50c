"""Adding variants of a descriptor: the same extractor with other values of one setting."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass

from ...errors import ShapescopeError
from ...media.extractor import Extractor, Fittable
from ...media.medium import Medium
from ...media.plugins import ModelChoice, is_model
from ...media.pretrained.chunking import base_name, find_in_passages, without_length
from ...media.settings import Setting, Value, setting_named, values_of, variant_id
from ...model.recipes import Extracted
from ...model.space import Space
from ...model.study import Outcome, Study
from ...progress import SILENT, Progress
from ...wording import in_bytes, listed
from ..query_sets.vectors import with_described_sets
from .new_spaces import Means, medium_to_describe, new_spaces

_MOST_VALUES = 24  # in one step; each becomes a space that every comparison maps
_MOST_BYTES = 4_000_000_000


@dataclass(frozen=True)
class Descriptor:
    """The extractor behind a space, which has the `recipe`, with its `settings`."""

    medium: Medium
    recipe: Extracted
    settings: tuple[Setting, ...]

    @classmethod
    def of(cls, study: Study, name: str) -> "Descriptor":
        """This runs a plug-in's file, if the user has agreed to that."""
        space = study.space(name)
        if not (recipe := space.extracted):
            remedy = f"vary {listed(s.name for s in study.origins(space))}"
            if not study.describes_files(space):
                remedy = "only a descriptor can be varied"
            raise ShapescopeError(f"No extractor made '{name}', so it has no settings; {remedy}.")
        medium = medium_to_describe(study)
        if is_model(medium, recipe.extractor):
            return cls(medium, recipe, ())
        if reason := recipe.missing_code(medium):
            raise ShapescopeError(reason, option=getattr(reason, "option", ""))
        default = cls(medium, recipe, ()).find(base_name(medium, recipe.extractor))
        return cls(medium, recipe, default.settings)

    def find(self, extractor: str) -> Extractor | Fittable:
        return find_in_passages(self.medium, extractor, ModelChoice(plugin=self.recipe.plugin))

    def setting(self, name: str) -> Setting:
        return setting_named(self.settings, name, base_name(self.medium, self.recipe.extractor))

    def values(self, extractor: str = "") -> dict[str, Value]:
        """Return the value of each setting in the id `extractor`, by default its own."""
        plain = without_length(self.medium, extractor or self.recipe.extractor)
        return values_of(plain, self.settings)

    def id_with(self, setting: str, value: Value) -> str:
        own = self.recipe.extractor
        length = own.removeprefix(without_length(self.medium, own))
        values = self.values() | {setting: value}
        return variant_id(base_name(self.medium, own), self.settings, values) + length

    def variants(self, study: Study, setting: str) -> dict[Value, Space]:
        """Return the spaces that differ from this one in that `setting` alone, by its value."""
        self.setting(setting)
        found = {}
        for space, recipe in study.extracted.items():
            with suppress(ShapescopeError):  # it has another descriptor's settings
                value = self.values(recipe.extractor)[setting]
                if recipe.extractor == self.id_with(setting, value) and not recipe.is_earlier:
                    found[value] = space
        return dict(sorted(found.items()))

    def checked(self, setting: str, values: Iterable[object] | None) -> list[Value]:
        """Return the `values` that were given for a setting, or else the suggested ones."""
        chosen = self.setting(setting)
        found = list(dict.fromkeys(map(chosen.checked, values or ()))) or list(chosen.suggested)
        if not 0 < len(found) <= _MOST_VALUES:
            raise ShapescopeError(f"Give 1 to {_MOST_VALUES} values for '{setting}'.")
        return found


def vary(
    study: Study,
    name: str,
    setting: str,
    values: Iterable[object] | None = None,
    progress: Progress = SILENT,
    means: Means = Means(),
) -> Outcome:
    """Add the variants that the study lacks, and the default to hold them against."""
    study = study.whole()
    descriptor = progress.wait_for(Descriptor.of, study, name)
    wanted = [descriptor.setting(setting).default, *descriptor.checked(setting, values)]
    present = descriptor.variants(study, setting)
    ids = dict.fromkeys(descriptor.id_with(setting, each) for each in wanted if each not in present)
    chosen = {study.free_name(each): progress.wait_for(descriptor.find, each) for each in ids}
    if not chosen:
        return Outcome(study, ["The study has all those variants already."])
    _check_size(chosen, len(study.collection))
    metric = study.space(name).metric.choice
    for space in new_spaces(study, chosen, progress.part(0, 0.95), means):
        study = study.adding(space.measured_by(*metric))
    notes = [f"Added {listed(chosen, len(chosen))}."]
    return Outcome(with_described_sets(study, notes, progress.part(0.95, 1), means.jobs), notes)


def _check_size(chosen: Mapping[str, Extractor | Fittable], items: int) -> None:
    """A fitted extractor's width is not known yet, and is bounded by the limits of its settings."""
    width = sum(len(each.components) for each in chosen.values() if isinstance(each, Extractor))
    if (size := 4 * width * items) > _MOST_BYTES:
        raise ShapescopeError(
            f"Those variants would take {in_bytes(size)}, and the limit is "
            f"{in_bytes(_MOST_BYTES)}; give fewer or smaller values."
        )

"""Deciding how a build runs a network or a service, and whether its space keeps its vectors."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from ...errors import ServiceError, ShapescopeError
from ...journal import Journal
from ...media.extractor import Extractor
from ...media.medium import Medium
from ...media.plugins import ModelChoice
from ...media.pretrained.chunking import find_in_passages
from ...media.pretrained.weights import latest
from ...media.text.pretrained.probe import Probe
from ...media.text.pretrained.prompts import Prompts
from ...model.recipes import Extracted
from ...model.study import Study
from ...progress import Progress
from ...wording import Note

_SAME_COSINE = 0.998  # higher would take bfloat16's rounding for other weights
_PROBES = "probes"  # in the journal, in place of an item's digest


class GivenPrompts(NamedTuple):
    """The prompts that the user gives to a build. None leaves a prompt as it is."""

    query: str | None = None
    document: str | None = None


@dataclass(frozen=True)
class ModelSpace:
    """The space `name` of a network or a service. A new one has no `recipe` yet."""

    study: Study
    medium: Medium
    name: str
    recipe: Extracted | None

    def present_extractor(
        self, given: GivenPrompts, journal: Journal, notes: list[str], progress: Progress
    ) -> Extractor:
        """Return the model as it is now, and note why the space is described anew, if it is."""
        present = progress.wait_for(self._latest)
        choice = ModelChoice(
            weights=present.weights,
            prompts=self._prompts(present, given),
            probe=present.probe and self._known_probe(present.probe, journal),
        )
        if self.recipe:
            extractor = progress.wait_for(self._compared, self.recipe, choice, notes)
        else:
            extractor = progress.wait_for(self._find, choice)
        if not self.recipe or extractor.key != self.recipe.version:
            notes += self._prompt_notes(extractor)
        return extractor

    def _prompt_notes(self, extractor: Extractor) -> list[str]:
        """Say which prompts a model gets, or that a folder or a service may lack its own."""
        if extractor.prompts:
            return [f"{self.name}: {extractor.prompts.describe()}"]
        is_unknown = extractor.is_remote or (extractor.weights and extractor.weights.folder)
        if is_unknown and extractor.prompts == Prompts():
            text = f"No prompts are known for '{self.name}'; set any that its makers ask for."
            return [Note(text, "prompts")]
        return []

    def _find(self, choice: ModelChoice) -> Extractor:
        wanted = self.recipe.extractor if self.recipe else self.name
        extractor = find_in_passages(self.medium, wanted, choice)
        assert isinstance(extractor, Extractor)
        return extractor

    def _latest(self) -> Extractor:
        recorded = self.recipe.model(self.medium) if self.recipe else None
        return self._find(ModelChoice(weights=latest(recorded) if recorded else None))

    def _prompts(self, present: Extractor, given: GivenPrompts) -> Prompts | None:
        """Return the prompts that are given now, or that were earlier, or else the model's own."""
        if present.prompts is None:
            return None
        recorded = self.recipe.prompts if self.recipe else None
        prompts = recorded if recorded is not None and recorded.are_chosen else present.prompts
        return prompts.overridden(given.query, given.document)

    def _known_probe(self, present: Probe, journal: Journal) -> Probe:
        """Return the space's probe or an interrupted build's, if the `present` one matches it.

        A server's last digits vary, and vectors are kept under the probe's exact values.
        """
        known = [self.recipe.probe] if self.recipe and self.recipe.probe else []
        if journal.has(_PROBES, self.name):
            known.append(Probe.of(journal.vector(_PROBES, self.name)))
        if matching := next(filter(present.matches, known), None):
            return matching
        journal.add(_PROBES, {self.name: present.vector})
        return present

    def _compared(self, recipe: Extracted, choice: ModelChoice, notes: list[str]) -> Extractor:
        """Return the extractor of that `choice`, under the space's key if its vectors hold."""
        is_same_model = self._is_same_model(recipe, choice)
        has_new_prompts = (
            is_same_model
            and choice.prompts is not None
            and choice.prompts.digest != recipe.used_prompts(self.medium).digest
        )
        if is_same_model and not has_new_prompts:
            choice = replace(choice, saved_key=recipe.version)
        extractor = self._find(choice)
        if extractor.key != recipe.version:
            if has_new_prompts:
                cause = "its prompts have"
            elif recipe.version in extractor.query_keys and (is_same_model or not recipe.weights):
                cause = "the descriptor has"
            else:
                cause = f"the model {choice.weights or 'of the service'} has"
            notes.append(f"Described anew, as {cause} changed: {self.name}.")
        return extractor

    def _is_same_model(self, recipe: Extracted, choice: ModelChoice) -> bool:
        if recipe.weights and choice.weights:
            return recipe.weights.revision == choice.weights.revision
        if recipe.probe:
            return recipe.probe == choice.probe
        if self.name not in self.study.names:
            return False
        as_before = self._find(replace(choice, prompts=recipe.used_prompts(self.medium)))
        return self._gives_same_vectors(as_before)

    def _gives_same_vectors(self, extractor: Extractor) -> bool:
        """Try a few items, where no model was recorded. Those that cannot be read prove nothing."""
        space = self.study.space(self.name)
        if space.dimensions != len(extractor.components):
            return False
        for place in range(0, len(space.rows), len(space.rows) // 4 + 1):
            try:
                item = self.medium.prepare(self.study.collection.load(int(space.rows[place])))
                stored = space.vectors[place]
                if space.parts and space.parts.vectors is not None:  # one passage is enough
                    first = space.parts.starts[place]
                    item = item[slice(*space.parts.spans[first])]
                    stored = space.parts.vectors[first]
                if extractor.describe_passages([item])[0] @ stored < _SAME_COSINE:
                    return False
            except ServiceError:
                raise
            except ShapescopeError:
                continue
        return True

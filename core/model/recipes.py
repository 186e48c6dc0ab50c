"""How a space was made: by an extractor, from a table, or by a `Transform` of other spaces."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, NamedTuple

from ..errors import ShapescopeError
from ..lazy import cached_property
from ..media.extractor import Extractor, Fit, Fittable
from ..media.medium import Medium
from ..media.plugin_files import PluginFile
from ..media.plugins import PROBE_MARK, PROMPTS_MARK, ModelChoice, is_plugin, missing_plugin
from ..media.pretrained import networks
from ..media.pretrained.chunking import base_name, find_in_passages
from ..media.pretrained.weights import Weights, exact
from ..media.registry import TEXT
from ..media.settings import split_id
from ..media.text.descriptors.bm25 import TermIndex
from ..media.text.pretrained.probe import Probe
from ..media.text.pretrained.prompts import Prompts, former_prompts
from ..wording import listed
from .parts import PartIndex
from .table_options import TableOptions

if TYPE_CHECKING:
    from .space import Space


class Recipe(ABC):
    """How a space was made. Its `kind` is a verb, and its tag in a saved study."""

    kind: ClassVar[str]

    @abstractmethod
    def describe(self) -> str:
        """Return one line on where the space came from."""

    def details(self, parents: "list[Space]") -> str:
        """Return what else a report should say of the method."""
        return ""


class Cost(NamedTuple):
    """The seconds that an extractor took for an item and for a query, where it was built."""

    item: float
    query: float


@dataclass(frozen=True)
class Extracted(Recipe):
    """By the extractor with that id and, if it is fitted, that `fit`.

    Vectors of one `version` are comparable. An `index` answers questions in their place. A
    network has its `weights`, a service its `probe`, and a text model its `prompts`, unless it was
    saved before those were recorded. Texts longer than `passage_length`, if that is set, are
    described in `parts`. A user's own extractor has the file `plugin` as it was then, and the
    recipe `is_earlier` once a later version of that has taken its place.
    """

    extractor: str
    version: str
    summary: str
    fit: Fit | None = field(default=None, compare=False)
    index: TermIndex | None = field(default=None, compare=False)
    weights: Weights | None = field(default=None, compare=False)
    cost: Cost | None = field(default=None, compare=False)
    passage_length: int = field(default=0, compare=False)
    parts: PartIndex | None = field(default=None, compare=False)
    prompts: Prompts | None = field(default=None, compare=False)
    probe: Probe | None = field(default=None, compare=False)
    plugin: PluginFile | None = field(default=None, compare=False)
    is_earlier: bool = False
    kind = "extract"

    def describe(self) -> str:
        return f"{self.summary} An earlier version." if self.is_earlier else self.summary

    @classmethod
    def by(cls, extractor: Extractor) -> "Extracted":
        return cls(
            extractor.name,
            extractor.key,
            extractor.summary,
            extractor.fit,
            weights=extractor.weights,
            passage_length=extractor.passage_length,
            prompts=extractor.prompts,
            probe=extractor.probe,
            plugin=extractor.plugin,
        )

    def agrees_with(self, other: "Extracted") -> bool:
        """Whether their vectors are comparable. A version may or may not name the weights."""
        if self.weights and other.weights and self.weights.revision != other.weights.revision:
            return False
        if self.probe and other.probe and not self.probe.matches(other.probe):
            return False
        if (self.prompts or Prompts()).document != (other.prompts or Prompts()).document:
            return False
        return self._bare_version == other._bare_version

    @property
    def _bare_version(self) -> list[str]:
        marks = [PROBE_MARK, PROMPTS_MARK]
        if self.weights:
            marks.append(self.weights.revision[:12])
        return [each for each in self.version.split() if not each.startswith(tuple(marks))]

    def model(self, medium: Medium) -> Weights | None:
        """The network's weights, as far as they are known; None for any other extractor."""
        name = medium.model_of(self.extractor)
        return (self.weights or Weights(name)) if name else None

    def needs_download(self, medium: Medium) -> bool:
        """Whether describing an item would first have to fetch a network's weights."""
        model = self.model(medium)
        return bool(model and networks.needs_download(model))

    def used_prompts(self, medium: Medium) -> Prompts:
        """The prompts that made the vectors. If none are recorded, this may download the model."""
        if self.prompts is not None:
            return self.prompts
        model = self.model(medium)
        return former_prompts(exact(model)) if model and medium is TEXT else Prompts()

    def fitted(self, fittable: Fittable) -> Extractor | None:
        """With the fit that is kept here, unless the code has changed since."""
        same_code = self.version.startswith(f"{fittable.name} {fittable.version} ")
        if not (self.fit and same_code):
            return None
        if fittable not in self._extractors:
            self._extractors[fittable] = fittable.fitted(self.fit)
        return self._extractors[fittable]

    @cached_property
    def _extractors(self) -> dict[Fittable, Extractor]:
        """Kept, since unpacking a vocabulary takes longer than describing a question."""
        return {}

    def missing_code(self, medium: Medium) -> str:
        """Why its plug-in cannot make more such vectors; "" if it can, or there is none."""
        if self.is_earlier:
            return (
                f"An earlier version of '{self.extractor}' only keeps its vectors; use the latest."
            )
        if not is_plugin(medium, self.extractor):
            return ""
        return missing_plugin(medium, base_name(medium, self.extractor), self.plugin)

    def find(self, medium: Medium) -> Extractor:
        """The extractor, as long as it still gives the same vectors."""
        if self.is_earlier:
            raise ShapescopeError(self.missing_code(medium))
        choice = ModelChoice(
            weights=self.model(medium),
            prompts=self.used_prompts(medium),
            probe=self.probe,
            saved_key=self.version,
            plugin=self.plugin,
        )
        found = find_in_passages(medium, self.extractor, choice)
        extractor = self.fitted(found) if isinstance(found, Fittable) else found
        if extractor is None or self.version not in extractor.query_keys:
            raise ShapescopeError(
                f"The descriptor '{self.extractor}' has changed; build the study again."
            )
        return replace(extractor, passage_length=self.passage_length)


@dataclass(frozen=True)
class Imported(Recipe):
    """From the vector `column` of `file`, if it has several. Without ids, it joined `by_order`.

    Further rows came from the tables that were `appended`. Once there are any, each table has the
    `ids` of the rows that it gave, unless an old study did not keep those.
    """

    file: Path
    options: TableOptions = TableOptions()
    keep_labels: bool = True
    column: str | None = None
    by_order: bool = False
    appended: "tuple[Imported, ...]" = ()
    ids: tuple[str, ...] | None = None
    kind = "import"

    @property
    def tables(self) -> "tuple[Imported, ...]":
        return (self, *self.appended)

    def describe(self) -> str:
        return f"Imported from {listed(part.file.name for part in self.tables)}."

    def details(self, parents: "list[Space]") -> str:
        options = self.options
        phrases = {
            f"ids from column {options.id_column}": options.id_column,
            f"classes from column {options.label_column}": options.label_column,
            f"empty cells filled with the {options.fill}": options.fill,
            f"'{options.decimal}' as the decimal mark": options.decimal,
            f"{'a' if options.header else 'no'} header": options.header,
            f"the sheet {options.sheet}": options.sheet,
            f"the encoding {options.encoding}": options.encoding,
        }
        parts = [words for words, given in phrases.items() if given is not None]
        parts += [f"{column} as {role}" for column, role in options.roles.items()]
        return f"Read with {', '.join(parts)}." if parts else ""


def descriptor_of(space: "Space") -> str:
    """Return the id of the space's extractor without any settings; "" if it has no extractor."""
    return split_id(space.extracted.extractor)[0] if space.extracted else ""


def heads(spaces: "Iterable[Space]") -> "dict[Space, Space]":
    """Return for each space the one that stands for its descriptor, which is usually itself.

    That is the present version with the default settings, or else the first of the others.
    """

    def precedence(space: "Space") -> tuple[bool, bool]:
        recipe = space.extracted
        assert recipe
        return recipe.is_earlier, recipe.extractor != descriptor_of(space)

    spaces = list(spaces)
    first: dict[str, Space] = {}
    for space in sorted(filter(descriptor_of, spaces), key=precedence):
        first.setdefault(descriptor_of(space), space)
    return {space: first.get(descriptor_of(space), space) for space in spaces}


def one_of_each(spaces: "Iterable[Space]") -> "list[Space]":
    """Return the spaces without those that another one of their descriptor stands for."""
    return [space for space, head in heads(spaces).items() if space is head]


def versions_of(spaces: "Iterable[Space]", space: "Space") -> "list[Space]":
    """Return the versions of the space's descriptor with default settings, the present one last."""
    descriptor = descriptor_of(space)
    own = {s: s.extracted for s in spaces if s.extracted and s.extracted.extractor == descriptor}
    return sorted(own, key=lambda each: not own[each].is_earlier)

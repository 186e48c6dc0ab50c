"""What the engine needs to know of one kind of item, such as meshes."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple, Protocol

from ..arrays import ByteArray
from .change import Change
from .copies import CopyCheck
from .extractor import Extractor, Fittable
from .files import file_stamp
from .inputs import ShowInput
from .intensity import IntensityWindows, ValueRange
from .mesh.size import Size
from .pretrained.weights import Weights
from .regions import Regions
from .text.pretrained.probe import Probe


class EncodedFile(NamedTuple):
    """A text's file, and the `encoding` that it has unless it is in Unicode."""

    path: Path
    encoding: str

    def __str__(self) -> str:
        return str(self.path)


Source = Path | EncodedFile | bytes | str  # a file, the bytes of one, or a text itself


def file_source(path: Path, encoding: str | None) -> Source:
    return EncodedFile(path, encoding) if encoding else path


class Content(Protocol):
    @property
    def digest(self) -> str:
        """Equal for files that hold the same item, whatever they are called.

        If a part of the file is not read, a plus sign and a digest of that part follow.
        """


def digest_of_read(digest: str) -> str:
    """Return the part of a content's digest that covers what is read, which decides its vectors."""
    return digest.partition("+")[0]


def same_as_read(digest: str, saved: str) -> bool:
    """Return whether a content is the `saved` one. Older digests cover only what was read."""
    return saved in (digest, digest_of_read(digest))


class Network(NamedTuple):
    """A pretrained `model` that is offered by a short name, and the size of its download."""

    model: str
    megabytes: int
    summary: str
    english_only: bool = False


@dataclass(frozen=True)
class Display:
    """How views show an item. A "surface" is a `Mesh`, which goes to the 3D viewer."""

    form: Literal["surface", "picture", "text"]
    large: Callable[[Any, int], ByteArray | str]  # a text, or RGBA of about that many pixels a side
    caption: Callable[[Any], str] = lambda content: ""  # follows the item's name
    plays: bool = False  # whether the item's file can be played as a sound
    tile_share: float = 0.8  # of a map tile's side; an opaque picture must let the map show


@dataclass(frozen=True, eq=False)
class Medium:
    """`load` reads an item's content, and `prepare` turns that into what the extractors take.

    `name` is saved in studies, and is the word for one item. A worker takes `batch` items at a
    time. `example` makes a prepared item on which a plug-in can be tried. Texts have no `preview`,
    and only meshes have a real size to `measure`. `changes` test the robustness of a space.

    `regions` divides a content, to explain a match. `inputs` show what built-in descriptors see.

    `load_network` makes an extractor from its name and a model: one of the `networks`, or any that
    is named behind `network_prefix` and a colon. `load_service` makes one from a name that holds a
    model's address and from any recorded probe, and returns None for other names.

    `question_priors` say how much each built-in extractor counts for a typed question. Words that
    describe an item are put into each of the `phrases`, for a model that knows captions.

    The pattern `signature` matches the start of a file's bytes, where a table holds those.

    Files that end in one of `deep_suffixes` may have more than 8 bits, and then `span` returns the
    range of their values. Those ranges give the collection's intensity windows, its
    `IntensityWindows`, which `with_levels` applies to a content.

    A file that ends in one of `with_side_files` may change while its own size and times stay the
    same. Raising a suffix's number in `reader_versions` makes the next build read it again.
    """

    name: str
    suffixes: tuple[str, ...]
    load: Callable[[Any], Content]
    prepare: Callable[[Any], Any]
    preview: Callable[[Any, int], ByteArray] | None
    example: Callable[[], Any]
    built_in: Mapping[str, Extractor | Fittable]
    networks: Mapping[str, Network]
    load_network: Callable[[str, Weights], Extractor]
    copies: CopyCheck
    display: Display
    order: int = 100  # where files of two media go together, the lower is the item
    network_hint: str = ""
    network_prefix: str = "network"
    load_service: Callable[[str, Probe | None], Extractor | None] = lambda name, probe: None
    batch: int = 1
    changes: tuple[Change, ...] = ()
    regions: Callable[[Any], Regions] | None = None
    inputs: Mapping[str, ShowInput] = field(default_factory=dict)
    measure: Callable[[Any], Size] | None = None
    signature: bytes = b""
    deep_suffixes: tuple[str, ...] = ()
    span: Callable[[Any], ValueRange | None] = lambda content: None
    with_levels: Callable[[Any, IntensityWindows], Any] = lambda content, levels: content
    question_priors: Mapping[str, float] = field(default_factory=dict)
    phrases: tuple[str, ...] = ()
    with_side_files: tuple[str, ...] = ()
    reader_versions: Mapping[str, int] = field(default_factory=dict)

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process has its own of that name."""
        from .registry import medium_named

        return medium_named, (self.name,)

    def reads(self, path: str | Path) -> bool:
        return Path(path).suffix.lower() in self.suffixes

    def recognises(self, data: bytes) -> bool:
        return bool(self.signature and re.match(self.signature, data, re.DOTALL))

    def model_of(self, extractor: str) -> str | None:
        """Return the hub name or folder of a network's model, without an ending such as `@7`."""
        start, _, layer = extractor.rpartition("@")
        name = start if start and layer.isdecimal() else extractor
        if name in self.networks:
            return self.networks[name].model
        prefix, _, model = name.partition(":")
        return model if prefix == self.network_prefix and model else None

    def stamp(self, path: Path) -> str:
        """Return a key that changes with the file, or "" if only reading it can show a change."""
        if path.suffix.lower() in self.with_side_files:
            return ""
        try:
            stamp = " ".join(map(str, file_stamp(path)))
        except OSError:
            return ""
        version = self.reader_versions.get(path.suffix.lower())
        return f"{stamp} {version}" if version else stamp

    def has_current_reader(self, stamp: str, path: Path) -> bool:
        """Return whether the file's `stamp` was made with the present version of its reader."""
        version = self.reader_versions.get(path.suffix.lower())
        return not version or stamp.split()[3:] == [str(version)]

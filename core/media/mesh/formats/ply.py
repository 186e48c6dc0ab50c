"""Stanford PLY: text, or binary in either byte order."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from ....arrays import ByteArray, FloatArray, IntArray
from ....errors import MeshError
from ....kernels import kernel
from ..mesh import check_count
from .polygons import strip_triangles, triangulate
from .text import ranges, scan, to_utf8, whole_numbers

_TYPES = {
    "char": "i1",
    "uchar": "u1",
    "short": "i2",
    "ushort": "u2",
    "int": "i4",
    "uint": "u4",
    "float": "f4",
    "double": "f8",
    "float32": "f4",
    "float64": "f8",
    **{f"{kind}{8 * n}": f"{kind[0]}{n}" for kind in ("int", "uint") for n in (1, 2, 4, 8)},
}
_ORDERS = {"ascii": "", "binary_little_endian": "<", "binary_big_endian": ">"}
_END = re.compile(rb"(?<=[\r\n])[ \t]*end_header[ \t]*", re.IGNORECASE)
_LINE_END = re.compile(rb"\r{0,2}\n|\r|")


@dataclass(frozen=True)
class _Element:
    """`properties` maps a name to its type and, for a list, the type of its length."""

    name: str
    count: int
    properties: dict[str, tuple[str, str | None]] = field(default_factory=dict)


class _Body:
    """The data after the header, as a stream of bytes or, for text, of numbers."""

    def __init__(self, data: bytes, order: str) -> None:
        self.order = order
        self.at = 0
        self.bytes = np.frombuffer(data, np.uint8)
        self.numbers: FloatArray = np.empty(0)
        if not order:
            lines = scan(data)
            if lines.keywords.any():
                raise MeshError("a value is non-finite or not a number; export the file again")
            self.numbers = lines.values

    def width(self, kind: str | None) -> int:
        if kind is None:
            return 0
        return int(kind[1]) if self.order else 1

    def read(self, element: _Element, wanted: list[str]) -> list[tuple[FloatArray, IntArray]]:
        """Advance over `element`, and return the values and list lengths of `wanted` properties."""
        widths = np.array(
            [[self.width(kind) for kind in kinds] for kinds in element.properties.values()]
        )
        size = len(self.bytes) if self.order else len(self.numbers)
        names = list(element.properties)
        truncated = element.count * len(widths) > size
        if element.count and len(widths) and not truncated:
            columns = np.array([names.index(name) for name in wanted], np.int64)
            stream = self.bytes, self.numbers, bool(self.order), self.order == ">"
            starts, lengths, self.at = _walk(*stream, self.at, element.count, widths, columns)
        else:
            starts = lengths = np.empty((len(wanted), 0), np.int64)
        if truncated or self.at > size:
            raise MeshError("it holds less than the header says; it is truncated, so copy it again")
        return [
            (self._values(element.properties[name][0], starts[i], lengths[i]), lengths[i])
            for i, name in enumerate(wanted)
        ]

    def _values(self, kind: str, starts: IntArray, lengths: IntArray) -> FloatArray:
        if not self.order:
            return self.numbers[ranges(starts, lengths)]
        # Every byte offset seen as the start of a value, so that no bytes need gathering.
        width = self.width(kind)
        count = max(len(self.bytes) - width + 1, 0)
        anywhere = np.ndarray(count, self.order + kind, self.bytes, strides=1)
        steps = ranges(np.zeros_like(starts), lengths)
        return anywhere[np.repeat(starts, lengths) + width * steps].astype(np.float64)


def read_ply(data: bytes, path: Path) -> tuple[FloatArray, IntArray]:
    data = to_utf8(data)
    end = _END.search(data)
    if end is None:
        raise MeshError("its header has no end; the file is truncated, or not a PLY file")
    order, elements = _read_header(data[: end.start()].decode("latin-1").lower())
    rest = data[end.end() :]
    if not order:
        return _read_body(_Body(rest, order), elements)
    if data[end.start() - 1] == ord("\r") and rest.startswith(b"\r\n"):
        # Where lines end in CR, this LF may be the first byte of the data. The length tells.
        body = _Body(rest[1:], order)
        with suppress(MeshError):
            found = _read_body(body, elements)
            if rest[1 + body.at :] in (b"", b"\r"):
                return found
    return _read_body(_Body(_LINE_END.sub(b"", rest, count=1), order), elements)


def _read_body(body: _Body, elements: list[_Element]) -> tuple[FloatArray, IntArray]:
    vertices = np.empty((0, 3))
    polygons = None
    strips = None
    for element in elements:
        lists = [n for n in element.properties if n in ("vertex_indices", "vertex_index")][:1]
        if element.name == "vertex":
            if any(element.properties.get(axis, ("", "list"))[1] for axis in "xyz"):
                raise MeshError("its vertices lack x, y or z; export the file again")
            vertices = np.stack([values for values, _ in body.read(element, list("xyz"))], axis=1)
        elif element.name == "face" and lists and element.count:
            (polygons,) = body.read(element, lists)
        elif element.name == "tristrips" and lists:
            ((strips, _),) = body.read(element, lists)
        else:
            body.read(element, [])
    if polygons is not None:
        return vertices, triangulate(vertices, whole_numbers(polygons[0]), polygons[1])
    if strips is not None:
        parts = np.split(whole_numbers(strips), np.flatnonzero(strips == -1))
        return vertices, np.concatenate([strip_triangles(part[part != -1]) for part in parts])
    raise MeshError("it is a point cloud with no faces; reconstruct a surface first")


def _read_header(header: str) -> tuple[str, list[_Element]]:
    order = None
    elements = []
    for line in header.splitlines():
        try:
            match line.split():
                case ["format", name, *_]:
                    order = _ORDERS[name]
                case ["element", name, count]:
                    check_count(int(count), "faces" if name == "face" else "vertices")
                    elements.append(_Element(name, int(count)))
                case ["property", "list", length, kind, name]:
                    elements[-1].properties[name] = (_TYPES[kind], _TYPES[length])
                case ["property", kind, name]:
                    elements[-1].properties[name] = (_TYPES[kind], None)
                case ["element" | "property", *_]:
                    raise ValueError(line)
        except (LookupError, ValueError) as error:
            raise MeshError(f"its header line {line[:60]!r} is not valid PLY") from error
    if order is None:
        raise MeshError("its header names no format; export the file again")
    return order, elements


@kernel()
def _walk(
    data: ByteArray,
    numbers: FloatArray,
    binary: bool,
    big_endian: bool,
    at: int,
    count: int,
    widths: IntArray,
    columns: IntArray,
) -> tuple[IntArray, IntArray, int]:
    """Return where each record's wanted properties start, their lengths, and the element's end."""
    starts = np.zeros((len(columns), count), np.int64)
    lengths = np.zeros((len(columns), count), np.int64)
    size = len(data) if binary else len(numbers)
    for record in range(count):
        for column in range(len(widths)):
            length, prefix = 1.0, widths[column, 1]
            if at + prefix > size:
                return starts, lengths, size + 1
            if prefix and binary:
                length = 0.0
                for byte in range(prefix):
                    length = length * 256 + data[at + (byte if big_endian else prefix - 1 - byte)]
            elif prefix:
                length = numbers[at]
            if not 0 <= length <= size:
                return starts, lengths, size + 1
            for place in range(len(columns)):
                if columns[place] == column:
                    starts[place, record], lengths[place, record] = at + prefix, int(length)
            at += prefix + int(length) * widths[column, 0]
    return starts, lengths, at

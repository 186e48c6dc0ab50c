"""STEP, tessellated by OpenCASCADE."""

import re
import threading
from pathlib import Path

from ....arrays import FloatArray, IntArray
from ....errors import MeshError, import_extra
from .gltf import read_gltf

_TOLERANCE = 0.002  # of each edge's and face's size: smaller is more exact, with more triangles
# SI prefixes in steps of a thousand, then the others. STEP writes "$" for none.
_PREFIXES = b"ATTO FEMTO PICO NANO MICRO MILLI $ KILO MEGA GIGA TERA PETA EXA".split()
_POWERS_OF_TEN = dict(zip(_PREFIXES, range(-18, 19, 3)))
_POWERS_OF_TEN |= {b"CENTI": -2, b"DECI": -1, b"DECA": 1, b"HECTO": 2}
_TEXT_OR_COMMENT = re.compile(rb"'[^']*'|/\*.*?\*/", re.DOTALL)
_ASSIGNED_UNITS = re.compile(rb"GLOBAL_UNIT_ASSIGNED_CONTEXT\([^()]*\(([^()]*)\)")
_SI_LENGTH = re.compile(rb"SI_UNIT\((?:\*,)?\.?(\$|[A-Z]+)\.?,\.METRE\.")
_CONVERTED = re.compile(rb"CONVERSION_BASED_UNIT\([^()]*(#\d+)\)")
_MEASURE = re.compile(rb"MEASURE_WITH_UNIT\((?:\w+\()?([-+]?\d+\.?\d*(?:E[-+]?\d+)?)\)?,(#\d+)")
_READER_LOCK = threading.Lock()  # OpenCASCADE's reader keeps global state


def read_step(data: bytes, path: Path) -> tuple[FloatArray, IntArray, float]:
    cascadio = import_extra("cascadio", extra="cad", purpose="reading STEP")
    if b"END-ISO-10303-21" not in data.upper():
        raise MeshError("it is truncated, or not a STEP file; copy or export it again")
    with _READER_LOCK:
        converted = cascadio.load(data, file_type="step", tol_linear=_TOLERANCE, tol_relative=True)
    if not converted:
        raise MeshError("it holds no surface that can be tessellated; export it as STL")
    vertices, faces, _ = read_gltf(converted, path)
    metres = _length_unit(data)
    return vertices / metres, faces, 1000 * metres


def _length_unit(data: bytes) -> float:
    """Return, in metres, the first length unit assigned to geometry; a millimetre by default.

    A unit's name is free text, so only its definition counts.
    """
    text = _TEXT_OR_COMMENT.sub(b"", data).translate(None, b" \t\r\n").upper()
    for context in _ASSIGNED_UNITS.finditer(text):
        for reference in context[1].split(b","):
            if metres := _metres(text, reference):
                return metres
    return 1e-3


def _metres(text: bytes, reference: bytes) -> float | None:
    """Return a unit's length, following its definition through others; None if not a length."""
    factor = 1.0
    for _ in range(8):  # a damaged file may define a unit by itself
        unit = _entity(text, reference)
        if metric := _SI_LENGTH.search(unit):
            return factor * 10.0 ** _POWERS_OF_TEN.get(metric[1], 0)
        converted = _CONVERTED.search(unit)
        measure = _MEASURE.search(_entity(text, converted[1])) if converted else None
        if not measure:
            break
        factor *= float(measure[1])
        reference = measure[2]
    return None


def _entity(text: bytes, reference: bytes) -> bytes:
    start = text.find(reference + b"=")
    return text[start : text.find(b";", start)] if start >= 0 else b""

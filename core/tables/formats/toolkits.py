"""The text formats of other toolkits: ARFF, libsvm, word2vec and GloVe, SOM_PAK and ESOM."""

import io
import re
from collections.abc import Callable

import numpy as np

from ...errors import TableError
from ..columns.cells import counts_up
from ..frame import Field, Frame, check_size, matrix_field, objects

_FLOAT = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_LIBSVM = re.compile(rf"{_FLOAT}(?:,\d+)*(?:\s+qid:\d+)?(?:\s+\d+:{_FLOAT})+\s*(?:#.*)?")
_WORD_VECTOR = re.compile(rf"\S+((?: {_FLOAT}){{2,}}) ?")
_SOM_PAK = re.compile(r"(\d+)(?:\s+(?:hexa|rect)\s+\d+\s+\d+\s+\w+)?")


def toolkit_reader(head: list[str], suffix: str) -> Callable[[str], Frame] | None:
    """Return the reader for the format that a text's first lines are in, if any."""
    lines = [line.rstrip("\r\n") for line in head if line.strip()]
    content = [line.strip() for line in lines if not line.lstrip().startswith(("%", "#"))]
    if suffix == ".arff" or (content and content[0].lower().startswith("@relation")):
        return _read_arff
    if not content:
        return None
    if re.fullmatch(r"%\s*\d+\s*", lines[0]):
        return _read_esom
    if 2 * sum(bool(_LIBSVM.fullmatch(line)) for line in content) > len(content):
        return _read_libsvm
    if (found := _SOM_PAK.fullmatch(content[0])) and content[1:]:
        widths = [len(line.split()) for line in content[1:]]
        if min(widths) >= int(found[1]) > 0 and max(widths) > 1:
            return _read_som_pak
    counts = re.fullmatch(r"\d+ (\d+) ?", lines[0])
    if counts and lines[1:] and all(len(line.split()) > int(counts[1]) > 1 for line in lines[1:]):
        return _read_word_vectors
    matches = [_WORD_VECTOR.fullmatch(line) for line in lines]
    if all(matches) and len({len(each[1].split()) for each in matches if each}) == 1:
        tokens = [line.partition(" ")[0] for line in lines]
        quoted = all(len(token) > 2 and token[0] == token[-1] == '"' for token in tokens)
        worded = not all(re.fullmatch(rf"{_FLOAT},?|nan", token.lower()) for token in tokens)
        if worded and not quoted and not counts_up(lines[0].split()[1:]):
            return _read_word_vectors
    return None


def _lines(text: str) -> list[str]:
    """Return the non-empty lines. Only a line feed ends one, as a token may be any other code."""
    return [line.rstrip("\r ") for line in text.split("\n") if line.strip()]


def _read_word_vectors(text: str) -> Frame:
    lines = _lines(text)
    counts = re.fullmatch(r"(\d+) (\d+)", lines[0])
    if counts:
        lines = lines[1:]
        width = int(counts[2])
        if len(lines) != int(counts[1]):
            raise TableError(f"it has {len(lines):,} vectors, but its first line says {counts[1]}")
    else:
        width = lines[0].count(" ")
    check_size(len(lines), width)
    tokens, rests = [], []
    for number, line in enumerate(lines, 1 + bool(counts)):
        parts = line.split(" ", max(1, line.count(" ") - width + 1))
        too_many = any(re.fullmatch(r"-?\d+\.\d+", part) for part in parts[1:-1])
        if too_many or line.count(" ") < width:
            raise TableError(f"line {number} does not have {width} values; make them equal")
        tokens.append(" ".join(parts[:-1]))
        rests.append(parts[-1])
    vectors = np.loadtxt(rests, comments=None, ndmin=2)
    return Frame([Field("id", objects(tokens), "id"), matrix_field("vectors", vectors)])


def _read_libsvm(text: str) -> Frame:
    from sklearn.datasets import load_svmlight_file

    matrix, labels = load_svmlight_file(io.BytesIO(text.encode()))
    check_size(*matrix.shape)
    role = "label" if (labels % 1 == 0).all() else "metadata"  # a regression's target is no class
    return Frame([Field("target", labels, role), matrix_field("vectors", matrix.toarray())])


def _read_arff(text: str) -> Frame:
    import arff

    content = arff.loads(text)
    attributes, rows = content["attributes"], content["data"]
    check_size(len(rows), len(attributes))
    fields = []
    for place, ((name, kind), cells) in enumerate(zip(attributes, zip(*rows))):
        role = None
        if isinstance(kind, list):  # by Weka's custom, a last nominal attribute is the class
            role = "label" if place == len(attributes) - 1 else "category"
        fields.append(Field(name, objects(cells, len(rows)), role))
    return Frame(fields)


def _read_som_pak(text: str) -> Frame:
    """Read SOM_PAK: the width, then each row's values, with x for a missing one, and labels."""
    lines = [line.split() for line in _lines(text)]
    first, *rows = (words for words in lines if not words[0].startswith("#"))
    width = int(first[0])
    if short := [place for place, row in enumerate(rows) if len(row) < width]:
        raise TableError(f"row {short[0] + 1} has fewer than {width} values; make them equal")
    names = next((words[1:] for words in lines if words[0] == "#n"), [])
    cells = [["nan" if cell == "x" else cell for cell in row[:width]] for row in rows]
    fields = [matrix_field("vectors", np.array(cells, float))]
    if len(names) == width:
        fields = [Field("vectors", fields[0].values, components=names)]
    labels = [" ".join(word for word in row[width:] if "=" not in word) for row in rows]
    if any(labels):
        role = "id" if len(set(labels)) == len(rows) else "label"
        fields.append(Field("label", objects(labels), role))
    return Frame(fields)


def _read_esom(text: str) -> Frame:
    """Read ESOM. The header of .lrn has the size, column types and names; .cls only the size."""
    lines = [line for line in _lines(text) if not line.startswith("#")]
    header = [line[1:].strip() for line in lines if line.startswith("%")]
    rows = [line.split("\t" if "\t" in line else None) for line in lines if line[0] != "%"]
    if len(rows) != int(header[0]):
        raise TableError(f"it has {len(rows):,} rows, but its first line says {header[0]}")
    kinds, names = ["9", "3"], ["key", "class"]
    if len(header) > 3 and header[1].isdigit():
        kinds, names = header[2].split(), header[3].split("\t" if "\t" in header[3] else None)
    if uneven := [i for i, row in enumerate(rows) if not len(row) == len(kinds) == len(names)]:
        raise TableError(f"row {uneven[0] + 1} does not have the header's {len(kinds)} columns")
    roles = {"9": "id", "1": "feature", "3": "label"}
    columns = zip(names, map(objects, zip(*rows)), kinds)
    return Frame([Field(name, cells, roles.get(kind, "metadata")) for name, cells, kind in columns])

"""Detecting a file's format from its content, and refusing files that are not tables."""

import codecs
import io
import re
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

from ...decoding import checked_text, decode, find_encoding
from ...errors import Cancelled, TableError
from ...media.registry import TEXT, medium_of
from ...model.table_options import TableOptions
from ...progress import Progress
from ...wording import one
from ..frame import MAX_BYTES, PART_BYTES, Frame
from ..shards import in_order, shard_notes, stacked
from . import arrays, arrow
from .delimited import read_delimited
from .hdf5 import read_hdf5
from .matlab import read_matlab
from .records import read_json
from .toolkits import toolkit_reader
from .vecs import VALUE_TYPES, read_vecs
from .workbook import read_workbook

Reader = Callable[[Path, TableOptions, Progress], Frame]
TABLE_SUFFIXES = (
    *(".csv", ".tsv", ".txt", ".tab", ".dat", ".data", ".xlsx", ".xlsm", ".parquet", ".pq"),
    *(".feather", ".arrow", ".npy", ".npz", ".json", ".jsonl", ".ndjson", ".h5", ".hdf5", ".hdf"),
    *(".mat", ".safetensors", ".arff", ".libsvm", ".svm", ".vec", ".emb", ".lrn", ".cls"),
    *(".h5ad", *VALUE_TYPES),
)
_BINARY_SUFFIXES = (
    *(".npy", ".npz", ".parquet", ".feather", ".arrow", ".xlsx", ".h5", ".hdf5", ".h5ad", ".mat"),
    ".safetensors",
)
_HEAD_BYTES = 2**22
_READERS: dict[bytes, Reader] = {
    rb"\x93NUMPY": arrays.read_npy,
    rb"PAR1": arrow.read_parquet,
    rb"ARROW1": arrow.read_feather,
    rb"\xff{4}.{3}\0": arrow.read_stream,
    rb"(.{512})?\x89HDF": read_hdf5,
    rb"MATLAB 5": read_matlab,
    rb'.{4}\0{4}\{"': arrays.read_safetensors,
}
_PICKLE = (
    "a pickle, which could run code and is never loaded; if you trust it, convert it with "
    "numpy.savez('t.npz', vectors=pickle.load(open({name!r}, 'rb')))"
)
_TORCH = (
    "a PyTorch file, which could run code and is never loaded; convert it with "
    "numpy.savez('t.npz', vectors=torch.load({name!r}, weights_only=True).float().numpy())"
)
_STORE = "A database's own folder cannot be read, so export its table as Parquet"
_OTHERS = {
    rb"\x80[\x02-\x05]": _PICKLE,
    rb"\x1f\x8b|BZh[1-9]1|\xfd7zXZ|\x28\xb5\x2f\xfd|7z\xbc\xaf": "compressed; unpack it first",
    rb"\xd0\xcf\x11\xe0": "an old Office file; save it as .xlsx or .csv",
    rb"SQLite format 3": "an SQLite database; export its table as .csv",
    rb"I[xwH]\w\w..\0\0": "a FAISS index; save its vectors as .npy",
    rb"%PDF-": "a PDF document, not a table",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP": "an image, not a table",
    rb"RIFF....WAVE|fLaC|OggS|ID3[\x02-\x04]": "a sound, not a table",
    rb"RD[XA][23]\n": "R data; save it with write.csv",
    rb"version https://git-lfs": "a Git LFS pointer, not the table; run 'git lfs pull'",
    rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype|html|\?xml)": "a web page or XML, not the table itself",
    rb"\d+ \d+\n\S+ [^\n]{0,40}[\0-\x08]": "binary word2vec; save it with binary=False",
}


def read_frame(path: Path, options: TableOptions, progress: Progress) -> Frame:
    """Read the file, with the rows of any other shards that the `options` name."""
    paths = in_order(path, options.shards or ())
    frames = {}
    for each, part in progress.split(paths):
        try:
            with _explained(each):
                frames[each] = _reader(each)(each, options, part)
        except TableError as error:
            if each == path:
                raise
            raise TableError(f"its shard {each.name}: {error}", option=error.option) from error
    frame = stacked(frames)
    return replace(frame, notes=[*shard_notes(paths), *frame.notes])


def plain_text(path: Path) -> tuple[str | None, list[str]]:
    """Return the file's text and a note on its encoding; None for JSON and binary formats."""
    with _explained(path):
        if _reader(path) is not _read_text:
            return None, []
        data = path.read_bytes()
        encoding, notes = find_encoding(data)
        content = decode(data, encoding)
    if _is_json(content, path.suffix.lower()):
        return None, []
    return content, list(map(str.strip, notes))


def _is_json(start: str, suffix: str) -> bool:
    return suffix in (".json", ".jsonl", ".ndjson") or bool(
        re.match(r'\s*(\{\s*"|\[\s*[\[{])', start)
    )


def read_frames(path: Path, options: TableOptions, progress: Progress) -> Iterator[Frame]:
    """Yield the file's rows in parts if it is large and its format allows, or else all at once."""
    with _explained(path):
        reader = _reader(path)
        is_large = path.stat().st_size > PART_BYTES
        if is_large and reader is arrow.read_parquet:
            yield from arrow.parquet_parts(path, progress)
        elif is_large and reader in (arrays.read_npy, arrays.read_npz, read_hdf5):
            yield from arrays.array_parts(path, reader, options, progress)
        elif is_large and reader is _read_text:
            yield from _text_parts(path, options, progress)
        else:
            yield reader(path, options, progress)


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    if path.is_dir():
        tables = (each for each in path.iterdir() if each.suffix.lower() in TABLE_SUFFIXES)
        largest = max(filter(Path.is_file, tables), key=lambda f: f.stat().st_size, default=None)
        example = f", such as {largest.name} in it" if largest else ""
        raise TableError(f"it is a folder; give a file{example}. {_STORE}")
    if not path.is_file():
        raise TableError("there is no such file; check the path")
    try:
        yield
    except (TableError, Cancelled, MemoryError, PermissionError):
        raise
    except Exception as error:  # each format's library has its own kinds
        cause = (str(error).strip() or type(error).__name__).splitlines()[0][:200]
        raise TableError(f"it is damaged ({cause}); save it again") from error


def _reader(path: Path) -> Reader:
    with path.open("rb") as file:
        start = file.read(1024)
    suffix = path.suffix.lower()
    if suffix in (".pt", ".pth", ".ckpt"):
        raise TableError(f"it is {_TORCH.format(name=path.name)}")
    if suffix in (".pkl", ".pickle", ".joblib"):
        raise TableError(f"it is {_PICKLE.format(name=path.name)}")
    if suffix == ".lance":
        raise TableError(f"it is a part of a Lance table. {_STORE}")
    if not start:
        raise TableError("it is an empty file; copy or save it again")
    if suffix in VALUE_TYPES and not start.startswith(b"version https://git-lfs"):
        return read_vecs  # these have no signature, and their lengths may look like one
    for signature, reader in _READERS.items():
        if re.match(signature, start, re.DOTALL):
            return reader
    for signature, kind in _OTHERS.items():
        if re.match(signature, start, re.DOTALL):
            raise TableError(f"it seems to be {kind.format(name=path.name)}")
    if (medium := medium_of(path)) and medium is not TEXT:
        raise TableError(f"it seems to be {one(medium.name)}, not a table; build from its folder")
    if start.startswith(b"PK\x03\x04"):
        return _archive_reader(path)
    if suffix in _BINARY_SUFFIXES:
        raise TableError(f"it does not start as a {suffix} file does; save it again")
    return _read_text


def _archive_reader(path: Path) -> Reader:
    with zipfile.ZipFile(path) as archive:
        names = archive.namelist()
    if "xl/workbook.xml" in names:
        return read_workbook
    if all(name.endswith(".npy") for name in names):
        return arrays.read_npz
    if any(name.endswith("data.pkl") for name in names):
        raise TableError(f"it is {_TORCH.format(name=path.name)}")
    if path.suffix.lower() in (".ods", ".numbers"):
        raise TableError(f"{path.suffix} files cannot be read; save it as .xlsx or .csv")
    raise TableError("it seems to be a zip archive; unpack it first")


def _read_text(path: Path, options: TableOptions, progress: Progress) -> Frame:
    if path.stat().st_size > MAX_BYTES:
        raise TableError(f"it is over the limit of {MAX_BYTES >> 30} GiB; save it as .npy")
    return _text_frame(path.read_bytes(), path.suffix.lower(), options, progress)


def _text_parts(path: Path, options: TableOptions, progress: Progress) -> Iterator[Frame]:
    """Yield a text file in parts of whole lines, parsing each below a copy of the header."""
    suffix = path.suffix.lower()
    size = path.stat().st_size
    with path.open("rb") as file:
        data = _whole_lines(file)
        is_records = re.match(rb'[^\n]{0,3}\{".*\}\s*\n\s*\{', data) is not None
        encoding, guessed = find_encoding(data, options.encoding)
        is_plain = not re.match(rb"\W*[\[{]", data[:9]) and b"\0" not in data[:99] and b"\n" in data
        is_plain = is_plain and not toolkit_reader(decode(data, encoding).splitlines()[:60], suffix)
        if not (is_records or is_plain):
            yield _read_text(path, options, progress)
            return
        yield (first := _text_frame(data, suffix, options, progress.quiet()))
        above = first.lines[0] - 1 if first.lines else 0
        heading = b"".join(data.splitlines(keepends=True)[:above])
        passed = data.count(b"\n") - above
        mark = options.decimal or next(iter(first.marks), None)
        options = replace(options, header=first.named, decimal=mark)
        if guessed:
            options = replace(options, encoding=encoding)
        while (data := _whole_lines(file)).strip():
            progress.report(file.tell() / size)
            frame = _text_frame(heading + data, suffix, options, progress.quiet())
            yield replace(frame, lines=frame.lines and [line + passed for line in frame.lines])
            passed += data.count(b"\n")


def _whole_lines(file: BinaryIO) -> bytes:
    """Read about `PART_BYTES`, up to the end of a line that is not inside quotes."""
    parts = [file.read(PART_BYTES) + file.readline()]
    quotes = parts[0].count(b'"') - parts[0].count(b'\\"')
    while quotes % 2 and len(parts) < 10_000 and (line := file.readline()):
        parts.append(line)
        quotes += line.count(b'"') - line.count(b'\\"')
    return b"".join(parts)


def _text_frame(data: bytes, suffix: str, options: TableOptions, progress: Progress) -> Frame:
    encoding, notes = find_encoding(data, options.encoding)
    start = codecs.getincrementaldecoder(encoding)("replace").decode(data[:_HEAD_BYTES])
    lines = io.StringIO(checked_text(start), newline="").readlines()
    if len(data) > _HEAD_BYTES:  # the last line is cut; very long ones are read whole
        whole = len(lines) > 8
        lines = lines[:-1] if whole else io.StringIO(decode(data, encoding), newline="").readlines()
    if _is_json(start, suffix):
        frame = read_json(decode(data, encoding), by_line=suffix in (".jsonl", ".ndjson"))
    elif reader := toolkit_reader(lines[:60], suffix):
        frame = reader(decode(data, encoding))
    else:
        frame = read_delimited(data, encoding, lines, options, progress)
    return replace(frame, notes=notes + frame.notes)

"""The files of a folder that are not read: naming them, and refusing what only goes with them."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from ...errors import ShapescopeError
from ...media.files import file_type
from ...media.medium import Medium
from ...media.recognition import (
    POINT_CLOUDS,
    UNREAD_MODELS,
    is_note,
    media_among,
    without_page_parts,
)
from ...media.registry import IMAGE, MESH, TEXT, medium_of
from ...media.text.reading import PLAIN_SUFFIXES
from ...tables.reading import is_table_file
from ...wording import counted, listed, plural

# Unsupported formats that a user may expect to be read, and that a note therefore always names.
_EXPECTED = (
    *(".dng", ".cr2", ".cr3", ".nef", ".arw", ".svg", ".wma"),
    *(".doc", ".odt", ".rtf", ".epub", ".pptx", ".mht", ".mhtml"),
    *UNREAD_MODELS,
)
_NOTABLE_SHARE = 0.2  # of the items: a rarer kind of unknown file is not worth a note
_MOST_TEXTURES = 10  # a model: more refuses photos beside a stray model, fewer builds textures
_TRIED_TEXTS = 40
_NUMBER = rb"[-+]?(?:[\d.]+(?:[eE][-+]?\d+)?|nan)"
_NUMBERS = re.compile(rb"%b(?:[\s,;]+%b){2,}[,;]?" % (_NUMBER, _NUMBER))
_CLOUD_REMEDY = "point clouds are not read, so make meshes of them, or import their vectors"


def counts_by_type(names: Sequence[str]) -> str:
    counts = Counter(map(file_type, names))
    return listed(
        counted(count, f"{suffix} file") if suffix else f"{counted(count, 'file')} without a type"
        for suffix, count in counts.most_common()
    )


def unsupported_notes(files: Sequence[str], items: Sequence[str], medium: Medium) -> list[str]:
    """Return a note on the kinds of file that are not items, apart from the items' side files."""
    files = without_page_parts(files) if medium is TEXT else files
    rest = sorted({*files} - {*items})
    stems = {name.rpartition(".")[0] for name in items}
    unknown = [
        name
        for name in rest
        if file_type(name) and not medium_of(name) and not is_table_file(Path(name))
        if name.rpartition(".")[0] not in stems
    ]
    counts = Counter(map(file_type, unknown))
    notable = {kind for kind, count in counts.items() if count > _NOTABLE_SHARE * len(items)}
    named = {*_EXPECTED, *notable}
    # Meshes nearly always come with pictures and notes.
    others = [n for n in rest if file_type(n) in named or (medium is not MESH and medium_of(n))]
    return [f"Passed over: {counts_by_type(others)}."] if others else []


def conversion_advice(suffix: str) -> str:
    """Return what to do with files of a type that is not read."""
    if suffix in POINT_CLOUDS:
        return _CLOUD_REMEDY
    remedy = "convert the files"
    if suffix in UNREAD_MODELS:
        remedy = "export the models as .glb, .obj or .stl"
    elif suffix in (".doc", ".odt", ".rtf"):
        remedy = "save the files as .docx or .pdf"
    return f"{suffix} is not a format that is read, so {remedy}"


def file_size(path: Path) -> int:
    with suppress(OSError):
        return path.stat().st_size
    return 0


def main_table(folder: Path, files: Sequence[str]) -> str | None:
    """Return the largest table among the files. JSON beside another format only describes that."""
    tables = [name for name in files if is_table_file(Path(name))]
    tables = [name for name in tables if file_type(name) != ".json"] or tables
    return max(tables, key=lambda name: file_size(folder / name), default=None)


def media_of_items(folder: Path, files: Sequence[str], texts: Sequence[str]) -> dict[Medium, int]:
    """Return `media_among` the files, or nothing if those only describe others, as a README does.

    Raise if they may be the textures of unread models, or are point clouds that are kept as text.
    """
    found = media_among(files, texts)
    readable = [*filter(medium_of, files), *texts]
    has_unread = any(file_type(name) and not medium_of(name) for name in files)
    if has_unread and all(map(is_note, readable)):
        return {}
    models = [name for name in files if file_type(name) in UNREAD_MODELS]
    if models and found and MESH not in found:
        _check_not_textures(folder, models, found)
    plain = [name for name in readable if file_type(name) in ("", *PLAIN_SUFFIXES)]
    if TEXT in found and 2 * len(plain) > found[TEXT]:
        _check_not_numbers(folder, [name for name in plain if not is_note(name)])
    return found


def _check_not_textures(folder: Path, models: list[str], found: dict[Medium, int]) -> None:
    most = {IMAGE: _MOST_TEXTURES * len(models)}
    if all(count <= most.get(medium, 2 * len(models)) for medium, count in found.items()):
        commonest = Counter(map(file_type, models)).most_common(1)[0][0]
        kinds = " or ".join(plural(medium.name) for medium in found)
        raise ShapescopeError(
            f"{folder} holds {counts_by_type(models)}, and {kinds} that seem to belong to them; "
            f"{conversion_advice(commonest)}. If the {kinds} are the items, say so.",
            option="medium",
        )


def _check_not_numbers(folder: Path, names: list[str]) -> None:
    tried = names[:: max(1, len(names) // _TRIED_TEXTS)]
    numeric = [name for name in tried if _is_rows_of_numbers(folder / name)]
    if 2 * len(numeric) > len(tried):
        raise ShapescopeError(
            f"{folder} holds rows of numbers, as in {numeric[0]}, which seem to be point clouds or "
            f"tables; {_CLOUD_REMEDY}. If they are texts, say so.",
            option="medium",
        )


def _is_rows_of_numbers(path: Path) -> bool:
    """Return whether the file starts with rows of three or more numbers, below any header."""
    start = b""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                start = file.read(4096).replace(b"\0", b"")
    lines = [line.strip() for line in start.splitlines() if line.strip()]
    rows = sum(bool(_NUMBERS.fullmatch(line)) for line in lines)
    return rows >= 3 and 3 * rows >= 2 * len(lines)

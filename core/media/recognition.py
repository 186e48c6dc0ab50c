"""Detecting which medium a folder holds, and which of its files are the items."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from ..progress import SILENT, Progress
from .files import file_type, may_be_text
from .medium import Medium
from .registry import IMAGE, MEDIA, MESH, TEXT, medium_of
from .text.reading import DOCUMENT_SUFFIXES, HTML_SUFFIXES, PLAIN_SUFFIXES

POINT_CLOUDS = (".xyz", ".xyzn", ".xyzrgb", ".pts", ".ptx", ".pcd", ".las", ".laz", ".e57")
# Formats of 3D models that are not read. Their textures and previews are no collection.
UNREAD_MODELS = (
    *(".fbx", ".dae", ".3ds", ".blend", ".max", ".ma", ".mb", ".c4d", ".lwo", ".abc", ".skp"),
    *(".usd", ".usda", ".usdc", ".usdz", ".x3d", ".wrl", ".vrml", ".vrm", ".amf", ".kmz", ".drc"),
    *(".md2", ".md3", ".md5mesh", ".b3d", ".pmx", ".ztl", ".vox", ".binvox", ".vtk", ".vtp"),
    *(".iges", ".igs", ".3dm", ".brep", ".x_t", ".sat", ".jt", ".ifc", ".sldprt", ".sldasm"),
    *(".ipt", ".iam", ".f3d", ".catpart", ".prt", ".fcstd", ".scad", ".rfa", ".rvt"),
    *POINT_CLOUDS,
)
_MOST_COMPANIONS = 40  # of one item: its views, textures and notes
_STRAYS = 0.2  # a medium with less than this share of the files is no part of the collection
_NOTES = re.compile(r"readme|licen[cs]e|copying|changelog|credits|labels?|classes|cover|folder")
_PICTURE_FOLDERS = re.compile(r"(texture|thumb|thumbnail|preview|render|screenshot|view)s?")
_THUMBNAILS = re.compile(r"_*thumbnails?|_+thumbs?")
_PROJECT_FILES = re.compile(r"notice|authors|version|manifest|(make|docker)file|(md5|sha\d+)sums?")
# What browsers and Word, in their languages, add to a saved page's name for its folder.
_PAGE_FOLDER = re.compile(
    r"[-_.](files|dateien|fichiers|archivos|arquivos|ficheiros|bestanden|filer|file|pliki"
    r"|soubory|tiedostot|elemei|dosyalar|fld)/",
    re.IGNORECASE,
)
# Where a site's generator keeps the pages' sources, their pictures and the theme.
_SITE_FOLDER = re.compile(r"(?:^|(?<=/))_(?:sources|static|images|modules)/")
_SITE_INDEXES = ("genindex", "search", "py-modindex")


def is_note(name: str) -> bool:
    """Return whether the file describes its folder, as a README does."""
    start = PurePosixPath(name.casefold()).name.partition(".")[0]
    return bool(_NOTES.fullmatch(start) or start.startswith("readme")) and TEXT.reads(name)


def item_files(
    folder: Path, names: Sequence[str], medium: Medium, progress: Progress = SILENT
) -> list[str]:
    """Return those of the files below `folder` that are items of `medium`."""
    if medium is TEXT:
        typed = filter(TEXT.reads, without_page_parts(names))
        return sorted([*typed, *untyped_texts(folder, names, progress)])
    own = [name for name in names if medium.reads(name)]
    return _without_thumbnails(own) if medium is IMAGE else own


def without_page_parts(names: Sequence[str]) -> Sequence[str]:
    """Return the files without the pictures, frames, sources and indexes of pages and sites."""
    pages = {name.rpartition(".")[0] for name in names if name.lower().endswith(HTML_SUFFIXES)}
    if not pages:
        return names

    homes = {page[: page.rfind("/") + 1] for page in pages}
    sites = {name[: mark.start()] for name in names for mark in _SITE_FOLDER.finditer(name)} & homes
    indexes = {site + n + end for site in sites for n in _SITE_INDEXES for end in ("", "/index")}

    def is_part(name: str) -> bool:
        if any(name[: mark.start()] in sites for mark in _SITE_FOLDER.finditer(name)):
            return True
        if name.removesuffix(".html") in indexes:
            return True
        return any(name[: mark.start()] in pages for mark in _PAGE_FOLDER.finditer(name))

    return [name for name in names if not is_part(name)]


def untyped_texts(folder: Path, names: Sequence[str], progress: Progress = SILENT) -> list[str]:
    """Return the texts that have no file type, unless they are few among those with one."""

    def is_item(name: str) -> bool:
        last = name.rpartition("/")[2].casefold()
        is_usual = _NOTES.fullmatch(last) or _PROJECT_FILES.fullmatch(last)
        return not is_usual and may_be_text(folder / name)

    types = {name: file_type(name) for name in without_page_parts(names)}
    found = list(filter(is_item, progress.over([name for name in types if not types[name]])))
    typed = sum(suffix in PLAIN_SUFFIXES for suffix in types.values())
    return found if len(found) >= _STRAYS * (len(found) + typed) else []


def _without_thumbnails(names: list[str]) -> list[str]:
    """Return the pictures outside folders of thumbnails, if there are any."""
    folders = {name.rpartition("/")[0] for name in names}

    def holds_thumbnails(folder: str) -> bool:
        parent, _, last = folder.rpartition("/")
        # Among other folders, and not among pictures, `thumbs` may be a class.
        beside_pictures = last.casefold() == "thumbs" and parent in folders
        return beside_pictures or any(map(_THUMBNAILS.fullmatch, folder.casefold().split("/")))

    small = set(filter(holds_thumbnails, folders))
    return [name for name in names if name.rpartition("/")[0] not in small] or names


def media_among(names: Sequence[str], texts: Sequence[str] = ()) -> dict[Medium, int]:
    """Return the media that these files may be a collection of, with their numbers of files.

    A file that goes with another, such as a mesh's preview or a photo's caption, does not count.
    Nor do documents, such as manuals and invoices, unless they outnumber the other media's items.
    `texts` are those of the files that are texts without a file type.
    """
    paths: dict[Medium, list[PurePosixPath]] = {medium: [] for medium in MEDIA.values()}
    for name in without_page_parts(names):
        if medium := medium_of(name):
            paths[medium].append(PurePosixPath(name.casefold()))
    paths[TEXT] += [PurePosixPath(name.casefold()) for name in texts]
    counts = {medium: len(own) for medium, own in paths.items() if own}
    if MESH in counts:  # the textures of the models that are not read are companions too
        paths[MESH] += [PurePosixPath(n.casefold()) for n in names if file_type(n) in UNREAD_MODELS]
    items: dict[Medium, list[PurePosixPath]] = {}
    for medium, own in paths.items():
        others = _without_companions(own, items)
        # Photos that are named like a few stray meshes are still the collection.
        too_many = len(own) - len(others) > _MOST_COMPANIONS * sum(map(len, items.values()))
        items[medium] = own if too_many and any(items.values()) else others
    plain = [path for path in items[TEXT] if path.suffix not in DOCUMENT_SUFFIXES]
    not_texts = sum(len(own) for medium, own in items.items() if medium is not TEXT)
    if len(items[TEXT]) - len(plain) <= not_texts:
        items[TEXT] = plain
    total = sum(map(len, items.values()))
    found = [medium for medium, own in items.items() if own and len(own) >= _STRAYS * total]
    return {medium: counts[medium] for medium in found or counts}


def _without_companions(
    paths: list[PurePosixPath], items: dict[Medium, list[PurePosixPath]]
) -> list[PurePosixPath]:
    stems = {path.stem for own in items.values() for path in own}
    meshes = Counter(path.parent for path in items.get(MESH, ()))
    own_folders = {folder for folder, count in meshes.items() if count <= 2 and folder.name}
    # In ShapeNet a model's pictures lie beside its folder, and not in it.
    own_folders |= {f.parent for f in own_folders if f.name == "models" and f.parent.name}

    def is_companion(path: PurePosixPath) -> bool:
        starts = (path.name[: mark.start()] for mark in re.finditer(r"[-_. ]", path.name))
        if _NOTES.fullmatch(path.stem) or not stems.isdisjoint(starts):
            return True
        in_picture_folder = any(map(_PICTURE_FOLDERS.fullmatch, path.parts[:-1]))
        return bool(meshes) and (in_picture_folder or not own_folders.isdisjoint(path.parents))

    return [path for path in paths if not is_companion(path)]

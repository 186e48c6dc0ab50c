"""3D Manufacturing Format, including objects kept in other parts of the package."""

import io
import posixpath
import zipfile
import zlib
from functools import cache
from pathlib import Path
from urllib.parse import unquote
from xml.etree import ElementTree

import numpy as np

from ....arrays import FloatArray, IntArray
from ....errors import MeshError
from ..mesh import MAX_FILE_BYTES
from .scene import Group, Part
from .slicers import SETTINGS, is_cura_helper, printed_components, printed_faces

_PATH = "{http://schemas.microsoft.com/3dmanufacturing/production/2015/06}path"
_LINKS = "/_rels/.rels"
_MILLIMETRES = {"micron": 1e-3, "millimeter": 1.0, "centimeter": 10.0, "meter": 1000.0}
_MILLIMETRES |= {"inch": 25.4, "foot": 304.8}
_SLICED = "it is sliced, and holds G-code but no mesh; use the slicer's project or the model"
_MALFORMED = (
    *(zipfile.BadZipFile, zlib.error, EOFError, OSError, ElementTree.ParseError),
    *(LookupError, ValueError, OverflowError, RuntimeError),
)


def read_3mf(data: bytes, path: Path) -> tuple[FloatArray, IntArray, float | None]:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            package = _Package(archive)
            model = package.document(package.root)
            part = package.group(model.findall("{*}build/{*}item"), package.root).flattened
    except _MALFORMED as error:
        raise MeshError("it is truncated or not a valid 3MF package; export it again") from error
    if not len(part.faces) and any(name.endswith(("gcode", ".gco")) for name in package.names):
        raise MeshError(_SLICED)
    return part.vertices, part.faces, _MILLIMETRES.get((model.get("unit") or "millimeter").lower())


class _Package:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        if sum(entry.file_size for entry in archive.infolist()) > MAX_FILE_BYTES:
            raise MeshError(f"it unpacks to over {MAX_FILE_BYTES >> 30} GiB; simplify it")
        self.archive = archive
        self.names = {_part_name(name): name for name in archive.namelist()}
        self.document = cache(self._document)
        self.objects = cache(self._objects)
        self.object = cache(self._object)
        self.root = self.start_part()
        self.settings = {
            entry.get("id"): entry
            for name in SETTINGS
            if name in self.names
            for entry in self.document(name).iterfind("{*}object")
        }

    def start_part(self) -> str:
        """Return the name of the model that the package points to, or else the usual name."""
        links = list(self.document(_LINKS)) if _LINKS in self.names else []
        for link in links:
            target = _part_name(link.get("Target", ""))
            if link.get("Type", "").endswith("/3dmodel") and target in self.names:
                return target
        return "/3d/3dmodel.model"

    def group(self, references: list[ElementTree.Element], document: str) -> Group:
        children = []
        for reference in references:
            matrix = np.eye(4)
            if transform := reference.get("transform"):
                matrix[:3] = np.array(transform.split(), float).reshape(4, 3).T
            owner = _part_name(reference.get(_PATH, document))
            number = reference.attrib["objectid"]
            element = self.objects(owner)[number]
            # The type "other" marks a helper, unless there is nothing else.
            is_helper = element.get("type") == "other" and len(references) > 1
            if not is_helper and not is_cura_helper(element):
                children.append((self.object(owner, number), matrix[None]))
        return Group(children)

    def _document(self, name: str) -> ElementTree.Element:
        return ElementTree.fromstring(self.archive.read(self.names[name]))

    def _objects(self, document: str) -> dict[str | None, ElementTree.Element]:
        found = self.document(document).iterfind("{*}resources/{*}object")
        return {element.get("id"): element for element in found}

    def _object(self, document: str, number: str) -> Part | Group:
        element = self.objects(document)[number]
        settings = self.settings.get(number) if document == self.root else None
        if components := element.findall("{*}components/{*}component"):
            if settings is not None:
                components = printed_components(components, settings)
            return self.group(components, document)
        vertices = [[float(v.attrib[k]) for k in "xyz"] for v in element.iterfind(".//{*}vertex")]
        corners = [
            [int(t.attrib[f"v{k}"]) for k in "123"] for t in element.iterfind(".//{*}triangle")
        ]
        faces: IntArray = np.array(corners, np.int64).reshape(-1, 3)
        if settings is not None:
            faces = printed_faces(faces, settings)
        return Part(np.array(vertices).reshape(-1, 3), faces)


def _part_name(name: str) -> str:
    """Return the canonical spelling of a name in the package."""
    return posixpath.normpath("/" + unquote(name).lower().replace("\\", "/").lstrip("/"))

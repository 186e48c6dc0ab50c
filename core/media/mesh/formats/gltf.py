"""glTF 2.0 and GLB: the default scene at rest, with every visible instance in its place."""

import base64
import json
import struct
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np

from ....arrays import FloatArray, IntArray
from ....errors import MeshError, import_extra
from ....lazy import cached_property
from ..mesh import MAX_FILE_BYTES, check_count
from .polygons import strip_triangles
from .scene import IDENTITY, Group, Part

_TYPES = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC3": 3, "VEC4": 4, "MAT4": 16}
_TRIANGLES, _STRIP, _FAN = 4, 5, 6
_MALFORMED = (LookupError, TypeError, ValueError, AttributeError, ArithmeticError, struct.error)


def read_gltf(data: bytes, path: Path) -> tuple[FloatArray, IntArray, float]:
    """Return vertices, faces, and the unit in millimetres. In glTF it is always the metre."""
    try:
        part = _Asset(data, path.parent).scene().flattened
    except (*_MALFORMED, RecursionError) as error:
        raise MeshError("it is truncated or not valid glTF 2.0; export it again") from error
    return part.vertices, part.faces, 1000.0


class _Asset:
    def __init__(self, data: bytes, folder: Path) -> None:
        self.folder = folder
        self.embedded = b""
        if data.startswith(b"glTF"):
            _, length, text_length = struct.unpack_from("<3I", data, 4)
            if length > len(data):
                raise MeshError("it is truncated; copy it again")
            self.embedded = data[28 + text_length : length]
            data = data[20 : 20 + text_length]
        self.tree = json.loads(data)
        if any("meshopt" in name for name in self.tree.get("extensionsRequired", [])):
            raise MeshError("it uses meshopt compression; export it uncompressed")
        self.buffer = cache(self._buffer)
        self.mesh = cache(self._mesh)
        self.node = cache(self._node)
        self.world = cache(self._world)
        self.skinned: list[Group] = []  # placed by their joints, not by their own nodes

    @cached_property
    def parents(self) -> dict[int, int]:
        nodes = enumerate(self.tree.get("nodes", []))
        return {child: number for number, node in nodes for child in node.get("children", [])}

    def scene(self) -> Group:
        nodes = self.tree.get("nodes", [])
        if self.tree.get("scenes"):
            roots = self.tree["scenes"][self.tree.get("scene", 0)].get("nodes", [])
        elif nodes:
            roots = [number for number in range(len(nodes)) if number not in self.parents]
        else:
            return Group([(self.mesh(i), IDENTITY) for i in range(len(self.tree["meshes"]))])
        placed = [self.node(number) for number in roots]
        return Group([*placed, *((group, IDENTITY) for group in self.skinned)])

    def _node(self, number: int) -> tuple[Group, FloatArray]:
        node = self.tree["nodes"][number]
        extensions = node.get("extensions", {})
        if not extensions.get("KHR_node_visibility", {}).get("visible", True):
            return Group([]), IDENTITY
        children = [self.node(child) for child in node.get("children", [])]
        if "mesh" in node:
            weights = tuple(node.get("weights", ()))
            instances = self.instances(extensions.get("EXT_mesh_gpu_instancing", {}))
            if "skin" in node and self.has_joints(node["mesh"]):
                skinned = self.mesh(node["mesh"], weights, node["skin"])
                self.skinned.append(Group([(skinned, instances)]))
            else:
                children.append((self.mesh(node["mesh"], weights), instances))
        return Group(children), _transform(node)

    def instances(self, instancing: dict[str, Any]) -> FloatArray:
        attributes = instancing.get("attributes", {})
        present = attributes.keys() & {"TRANSLATION", "ROTATION", "SCALE"}
        return _transforms({name.lower(): self.accessor(attributes[name]) for name in present})

    def _world(self, number: int) -> FloatArray:
        own = _transform(self.tree["nodes"][number])[0]
        return self.world(self.parents[number]) @ own if number in self.parents else own

    def has_joints(self, mesh: int) -> bool:
        primitives = self.tree["meshes"][mesh]["primitives"]
        return any("JOINTS_0" in primitive["attributes"] for primitive in primitives)

    def _mesh(self, number: int, weights: tuple[float, ...] = (), skin: int | None = None) -> Group:
        """Return a mesh's primitives. A node's morph `weights` replace the mesh's own."""
        mesh = self.tree["meshes"][number]
        parts = []
        weights = weights or mesh.get("weights", ())
        for primitive in mesh["primitives"]:
            attributes = primitive["attributes"]
            if primitive.get("mode", _TRIANGLES) < _TRIANGLES or "POSITION" not in attributes:
                continue
            part, attribute = self.primitive(primitive)
            vertices = part.vertices
            for weight, target in zip(weights, primitive.get("targets", ())):
                if weight and "POSITION" in target:
                    vertices = vertices + weight * self.displacements(target["POSITION"])
            if skin is not None:
                sets = [name[7:] for name in attributes if name.startswith("JOINTS_")]
                influences = [(attribute(f"JOINTS_{n}"), attribute(f"WEIGHTS_{n}")) for n in sets]
                vertices = _skin(vertices, self.joint_matrices(skin), influences)
            parts.append((Part(vertices, part.faces), IDENTITY))
        return Group(parts)

    def displacements(self, number: int) -> FloatArray:
        """Return a morph target's offsets, which are zero if it has no data."""
        has_data = self.tree["accessors"][number].keys() & {"bufferView", "sparse"}
        return self.accessor(number) if has_data else np.zeros(3)

    def joint_matrices(self, number: int) -> FloatArray:
        skin = self.tree["skins"][number]
        matrices = np.array([self.world(joint) for joint in skin["joints"]])
        if "inverseBindMatrices" not in skin:
            return matrices
        unbind = self.accessor(skin["inverseBindMatrices"]).reshape(-1, 4, 4).transpose(0, 2, 1)
        return matrices @ unbind[: len(matrices)]

    def primitive(self, primitive: dict[str, Any]) -> tuple[Part, Callable[[str], FloatArray]]:
        """Return the stored triangles, and a function that reads an attribute by name."""

        def attribute(name: str) -> FloatArray:
            return self.accessor(primitive["attributes"][name])

        if draco := primitive.get("extensions", {}).get("KHR_draco_mesh_compression"):
            return self.decompress(draco, attribute)
        vertices = attribute("POSITION")
        corners: IntArray = np.arange(len(vertices))
        if "indices" in primitive:
            corners = self.accessor(primitive["indices"]).astype(np.int64).ravel()
        return Part(vertices, _triangles(corners, primitive.get("mode"))), attribute

    def decompress(
        self, draco: dict[str, Any], uncompressed: Callable[[str], FloatArray]
    ) -> tuple[Part, Callable[[str], FloatArray]]:
        library = import_extra("DracoPy", extra="cad", purpose="Draco compression")
        try:
            decoded = library.decode(bytes(self.view(draco["bufferView"])))
        except library.FileTypeException as error:
            raise MeshError("its Draco data is damaged; export it again") from error

        def attribute(name: str) -> FloatArray:
            if name not in draco["attributes"]:
                return uncompressed(name)
            found = decoded.get_attribute_by_unique_id(draco["attributes"][name])
            return np.asarray(found["data"], float)

        faces = np.asarray(decoded.faces, np.int64)
        return Part(np.asarray(decoded.points, float), faces), attribute

    def accessor(self, number: int) -> FloatArray:
        accessor = self.tree["accessors"][number]
        count = accessor["count"]
        width = _WIDTHS[accessor["type"]]
        kind = np.dtype(_TYPES[accessor["componentType"]])
        check_count(count, "vertices")
        sparse = accessor.get("sparse")
        if sparse and "bufferView" not in accessor:
            values = np.zeros((count, width))
        else:
            values = self.rows(accessor, kind, count, width)
        if sparse:
            index_kind = np.dtype(_TYPES[sparse["indices"]["componentType"]])
            rows = self.rows(sparse["indices"], index_kind, sparse["count"], 1).astype(int)
            values[rows.ravel()] = self.rows(sparse["values"], kind, sparse["count"], width)
        if accessor.get("normalized"):
            return np.maximum(values / np.iinfo(kind).max, -1)
        return values

    def rows(self, source: dict[str, Any], kind: np.dtype, count: int, width: int) -> FloatArray:
        view = source["bufferView"]
        packed = width * kind.itemsize
        strides = (max(self.tree["bufferViews"][view].get("byteStride", 0), packed), kind.itemsize)
        data = self.view(view)[source.get("byteOffset", 0) :]
        if (count - 1) * strides[0] + packed > len(data):
            raise MeshError("it holds less data than it says; it is truncated, so copy it again")
        return np.ndarray((count, width), kind, data, strides=strides).astype(np.float64)

    def view(self, number: int) -> memoryview:
        view = self.tree["bufferViews"][number]
        return self.buffer(view["buffer"])[view.get("byteOffset", 0) :][: view["byteLength"]]

    def _buffer(self, number: int) -> memoryview:
        uri = self.tree["buffers"][number].get("uri")
        if uri is None:
            return memoryview(self.embedded)
        if uri.startswith("data:"):
            return memoryview(base64.b64decode(uri.partition(",")[2]))
        name = Path(unquote(uri).replace("\\", "/"))
        if name.anchor or not (self.folder / name).is_file():
            raise MeshError(f"its buffer file {uri} is missing; put it beside the model")
        if (self.folder / name).stat().st_size > MAX_FILE_BYTES:
            raise MeshError(f"its buffer file {uri} is over the size limit; simplify the model")
        return memoryview((self.folder / name).read_bytes())


def _triangles(corners: IntArray, mode: int | None) -> IntArray:
    if mode == _STRIP:
        return strip_triangles(corners)
    if mode == _FAN:
        hub = np.full_like(corners[2:], corners[0])
        return np.stack([hub, corners[1:-1], corners[2:]], axis=1)
    return corners.reshape(-1, 3)


def _skin(
    vertices: FloatArray, matrices: FloatArray, influences: list[tuple[FloatArray, FloatArray]]
) -> FloatArray:
    """Return vertices after linear blend skinning by pairs of joints (V, 4) and weights (V, 4)."""
    moved, total = np.zeros_like(vertices), np.zeros((len(vertices), 1))
    for joints, weights in influences:
        for joint, weight in zip(joints.T.astype(np.int64), weights.T):
            chosen = matrices[np.where(weight > 0, joint, 0), :3]
            placed = np.einsum("vij,vj->vi", chosen[:, :, :3], vertices) + chosen[:, :, 3]
            moved += weight[:, None] * placed
            total += weight[:, None]
    return np.divide(moved, total, out=vertices.copy(), where=total > 0)


def _transform(node: dict[str, Any]) -> FloatArray:
    if "matrix" in node:
        return np.array(node["matrix"], float).reshape(4, 4).T[None]
    return _transforms(node)


def _transforms(fields: dict[str, Any]) -> FloatArray:
    """Return (K, 4, 4) transforms from translations, rotations and scales, one or K of each."""
    from scipy.spatial.transform import Rotation

    turn = Rotation.from_quat(np.reshape(fields.get("rotation", [0, 0, 0, 1]), (-1, 4))).as_matrix()
    linear = turn * np.reshape(fields.get("scale", [1, 1, 1]), (-1, 1, 3))
    shift = np.reshape(fields.get("translation", [0, 0, 0]), (-1, 3))
    matrices = np.tile(np.eye(4), (max(len(linear), len(shift)), 1, 1))
    matrices[:, :3, :3], matrices[:, :3, 3] = linear, shift
    return matrices

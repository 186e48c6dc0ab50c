import base64
import json

import numpy as np
import pytest
import trimesh
from samples import CASES

from shapescope.core.errors import MeshError
from shapescope.core.media.mesh.reading import read_mesh

MORE = CASES / "more-meshes"
CUBE = trimesh.creation.box(bounds=[[0, 0, 0], [1, 1, 1]])


def case(name):
    return json.loads((MORE / f"{name}.gltf").read_text())


def add_view(tree, data):
    uri = f"data:;base64,{base64.b64encode(data).decode()}"
    tree["buffers"].append({"byteLength": len(data), "uri": uri})
    tree["bufferViews"].append({"buffer": len(tree["buffers"]) - 1, "byteLength": len(data)})
    return len(tree["bufferViews"]) - 1


def add_accessor(tree, values, kind):
    view = add_view(tree, np.asarray(values, "<f4").tobytes())
    tree["accessors"].append(
        {"bufferView": view, "componentType": 5126, "count": len(values), "type": kind}
    )
    return len(tree["accessors"]) - 1


def read_tree(folder, tree):
    (folder / "a.gltf").write_text(json.dumps(tree))
    return read_mesh(folder / "a.gltf")


def test_each_node_may_have_its_own_morph_weights(tmp_path):
    tree = case("morph")
    tree["nodes"] = [{"mesh": 0, "weights": [0]}, {"mesh": 0, "weights": [0.5]}, {"mesh": 0}]
    tree["scenes"] = [{"nodes": [0, 1, 2]}]
    assert read_tree(tmp_path, tree).area == pytest.approx(6 + 10 + 14)


def test_a_hidden_node_hides_its_children(tmp_path):
    tree = case("hidden_node")
    tree["nodes"][1]["children"] = [2]
    tree["nodes"].append({"mesh": 0, "extensions": {"KHR_node_visibility": {"visible": True}}})
    assert read_tree(tmp_path, tree).area == pytest.approx(6)


def test_a_skin_blends_its_joints_through_their_parents_and_bind_matrices(tmp_path):
    tree = case("skin")
    tree["nodes"] = [
        {"mesh": 0, "skin": 0, "scale": [5, 1, 1]},
        {"translation": [4, 0, 0]},
        {"children": [0, 1], "scale": [1, 3, 1]},
    ]
    tree["scenes"] = [{"nodes": [2]}]
    unbind = np.tile(np.eye(4), (2, 1, 1))
    unbind[0, 3, 0] = -2  # column-major
    tree["skins"] = [{"joints": [1, 2], "inverseBindMatrices": add_accessor(tree, unbind, "MAT4")}]
    half = add_accessor(tree, [[0.5, 0, 0, 0]] * 8, "VEC4")
    second = add_accessor(tree, [[1, 0, 0, 0]] * 8, "VEC4")
    attributes = tree["meshes"][0]["primitives"][0]["attributes"]
    attributes |= {"WEIGHTS_0": half, "JOINTS_1": second, "WEIGHTS_1": half}
    mesh = read_tree(tmp_path, tree)
    assert mesh.vertices.min(axis=0) == pytest.approx([1, 0, 0])
    assert mesh.extents == pytest.approx([1, 3, 1])


def test_a_skin_applies_to_a_compressed_mesh(tmp_path):
    draco = pytest.importorskip("DracoPy")
    pulls = {5: np.zeros((8, 4), np.uint8), 6: np.tile(np.float32([1, 0, 0, 0]), (8, 1))}
    data = draco.encode(CUBE.vertices, CUBE.faces, generic_attributes=pulls)
    tree = case("skin")
    packed = {"bufferView": add_view(tree, data), "attributes": {"JOINTS_0": 5, "WEIGHTS_0": 6}}
    tree["meshes"][0]["primitives"][0]["extensions"] = {"KHR_draco_mesh_compression": packed}
    assert read_tree(tmp_path, tree).extents == pytest.approx([1, 2, 1], abs=1e-3)


def test_a_joint_that_is_its_own_ancestor_is_refused(tmp_path):
    tree = case("skin")
    tree["nodes"][1]["children"] = [1]
    with pytest.raises(MeshError, match="not valid"):
        read_tree(tmp_path, tree)

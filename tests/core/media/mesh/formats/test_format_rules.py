"""What each format's own rules say is surface, where it lies, and in which unit."""

import base64
import csv
import json
import re
import shutil
import zipfile

import numpy as np
import pytest
import trimesh
from samples import CASES

from shapescope.core import api
from shapescope.core.errors import MeshError
from shapescope.core.media.mesh.reading import READER_VERSIONS, READERS, read_mesh

MORE = CASES / "more-meshes"
with (MORE / "expected.tsv").open() as file:
    EXPECTED = list(csv.DictReader(file, delimiter="\t"))
CUBE = trimesh.creation.box(bounds=[[0, 0, 0], [1, 1, 1]])


@pytest.mark.parametrize("row", EXPECTED, ids=lambda row: row["file"])
def test_each_case_gives_its_area_and_extents(row):
    mesh = read_mesh(MORE / row["file"])
    assert mesh.area == pytest.approx(float(row["area"]))
    assert mesh.extents == pytest.approx([*map(float, row["extents"].split())])


def edited_3mf(folder, name, *changes):
    """A case with each (old, new) replaced in all its parts, and in their names."""

    def edit(text):
        for old, new in changes:
            text = text.replace(old, new)
        return text

    with zipfile.ZipFile(MORE / name) as source, zipfile.ZipFile(folder / name, "w") as target:
        for part in source.namelist():
            target.writestr(edit(part), edit(source.read(part).decode()))
    return read_mesh(folder / name)


@pytest.mark.parametrize("role", ["NegativeVolume", "ParameterModifier", "SupportEnforcer"])
def test_no_prusa_helper_is_surface(tmp_path, role):
    assert edited_3mf(tmp_path, "prusa_modifier.3mf", ("SupportBlocker", role)).area == 600


def test_prusa_volumes_without_a_type_count_unless_marked_as_modifiers(tmp_path):
    typed = 'key="volume_type" value="SupportBlocker"'
    marked = edited_3mf(tmp_path, "prusa_modifier.3mf", (typed, 'key="modifier" value="1"'))
    plain = edited_3mf(tmp_path, "prusa_modifier.3mf", (typed, 'key="name" value="lid"'))
    assert (len(marked.faces), len(plain.faces)) == (12, 24)


@pytest.mark.parametrize("role", ["negative_part", "support_blocker", "support_enforcer"])
def test_no_bambu_helper_is_surface(tmp_path, role):
    mesh = edited_3mf(tmp_path, "bambu_modifier_typed_model.3mf", ("modifier_part", role))
    assert mesh.area == pytest.approx(22)


def test_one_mesh_may_be_both_a_part_and_a_modifier(tmp_path):
    changes = ('objectid="2"', 'objectid="1"'), ('part id="2"', 'part id="1"')
    assert len(edited_3mf(tmp_path, "bambu_modifier_typed_model.3mf", *changes).faces) == 12


def test_a_component_of_the_type_other_needs_no_settings(tmp_path):
    assert edited_3mf(tmp_path, "bambu_modifier.3mf", ("model_settings", "unknown")).area == 600


def test_a_cura_blocker_is_not_surface(tmp_path):
    start = '<object id="2" type="model">'
    mark = '<metadatagroup><metadata name="cura:anti_overhang_mesh">True</metadata></metadatagroup>'
    changes = ("model_settings", "unknown"), (start, start + mark)
    assert len(edited_3mf(tmp_path, "bambu_modifier_typed_model.3mf", *changes).faces) == 12


def test_the_start_part_may_be_relative_and_escaped(tmp_path):
    changes = ('"/3D/main.model"', '"./3D/My%20Part.model"'), ("3D/main", "3D/my part")
    assert edited_3mf(tmp_path, "startpart.3mf", *changes).area == 600


def test_a_build_reads_a_file_again_once_its_reader_has_changed(tmp_path, monkeypatch):
    for name in ("prusa_modifier.3mf", "lf_last.ply"):
        shutil.copy(MORE / name, tmp_path)
    with monkeypatch.context() as earlier:
        earlier.setitem(READER_VERSIONS, ".3mf", 1)
        earlier.setitem(READERS, ".3mf", lambda data, path: (CUBE.vertices, CUBE.faces))
        study = api.build(api.Study(), tmp_path, descriptors=["d2"]).study
    collection = api.build(study, tmp_path).study.collection
    assert collection.load(collection.ids.index("prusa_modifier.3mf")).area == 600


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


@pytest.mark.parametrize("first_byte", b"\x00\n\r")
@pytest.mark.parametrize(
    ("ends", "last"),
    [
        *((ends, last) for ends in (b"\n", b"\r\n", b"\r") for last in (b"\n", b"\r\n")),
        (b"\r", b"\r"),
        (b"\r\r\n", b"\r\r\n"),
    ],
)
def test_binary_ply_may_end_its_header_lines_in_any_way(tmp_path, ends, last, first_byte):
    header, body = CUBE.export(file_type="ply").split(b"end_header\n")
    body = bytes([first_byte]) + body[1:]
    (tmp_path / "a.ply").write_bytes(header.replace(b"\n", ends) + b"end_header" + last + body)
    assert read_mesh(tmp_path / "a.ply").area == pytest.approx(6)


BOX = (CASES / "meshes/step_box_mm.step").read_text()
MILLIMETRE = "(LENGTH_UNIT() NAMED_UNIT(*) SI_UNIT(.MILLI.,.METRE.))"


def converted(name, measure, base=MILLIMETRE):
    return (
        f"(CONVERSION_BASED_UNIT('{name}',#901) LENGTH_UNIT() NAMED_UNIT(#903));\n"
        f"#901=LENGTH_MEASURE_WITH_UNIT(LENGTH_MEASURE({measure}),#902);\n#902={base};\n"
        "#903=DIMENSIONAL_EXPONENTS(1.,0.,0.,0.,0.,0.,0.)"
    )


def read_step(folder, text):
    pytest.importorskip("cascadio")
    (folder / "a.step").write_text(text)
    return read_mesh(folder / "a.step")


UNITS = {
    **{p: MILLIMETRE.replace(".MILLI.", p) for p in ("$", ".DECI.", ".KILO.", ".MICRO.")},
    "spread out": "( LENGTH_UNIT ( )\nNAMED_UNIT ( * ) SI_UNIT ( /* cm */ .CENTI. ,\n.METRE. ) )",
    "inch": converted("inch", "25.4"),
    "IN": converted("IN", "2.54E0", MILLIMETRE.replace("MILLI", "CENTI")),
    "Zoll": converted("Zoll (in)", "2.54E-2", MILLIMETRE.replace(".MILLI.", "$")),
    "yard": converted("YARD", "914.4"),
    "named metre": converted("METRE", "1000."),
    "unused inch": f"{MILLIMETRE};\n#900={converted('INCH', '25.4')}",
}


@pytest.mark.parametrize("unit", UNITS)
def test_step_keeps_its_unit_however_it_is_spelled(tmp_path, unit):
    mesh = read_step(tmp_path, BOX.replace(MILLIMETRE, UNITS[unit]))
    assert mesh.extents == pytest.approx([1, 2, 3], rel=1e-5)


def ball(radius):
    solid = f"""#1=CARTESIAN_POINT('',(0.,0.,0.));
#2=AXIS2_PLACEMENT_3D('',#1,$,$);
#3=SPHERICAL_SURFACE('',#2,{radius:.4f});
#4=CARTESIAN_POINT('',(0.,0.,-{radius:.4f}));
#5=VERTEX_POINT('',#4);
#6=VERTEX_LOOP('',#5);
#7=FACE_BOUND('',#6,.T.);
#8=ADVANCED_FACE('',(#7),#3,.T.);
#9=CLOSED_SHELL('',(#8));
#132=MANIFOLD_SOLID_BREP('',#9);
"""
    return re.sub(r"#1=.*(?=#133=)", solid, BOX, flags=re.DOTALL)


def test_step_is_meshed_as_finely_at_every_size(tmp_path):
    meshes = {radius: read_step(tmp_path, ball(radius)) for radius in (0.05, 5, 5000)}
    counts = [len(mesh.faces) for mesh in meshes.values()]
    assert max(counts) < 1.2 * min(counts) < 10_000
    for radius, mesh in meshes.items():
        assert mesh.area == pytest.approx(4 * np.pi * radius**2, rel=0.01)

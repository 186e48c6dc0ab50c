import contextlib
import csv
import re
import struct
import sys

import numpy as np
import pytest
import trimesh
from hypothesis import given
from hypothesis import strategies as st
from samples import CASES

from shapescope.core.errors import MeshError
from shapescope.core.media.files import find_files
from shapescope.core.media.mesh.reading import read_mesh
from shapescope.core.media.registry import MESH

MESHES = CASES / "meshes"
with (MESHES / "expected.tsv").open() as file:
    EXPECTED = {row["file"]: row for row in csv.DictReader(file, delimiter="\t")}
GOOD = [name for name, row in EXPECTED.items() if not row["area"].startswith("refuse")]
SOLID = trimesh.creation.icosphere(1).apply_scale([1, 2, 3])


def exported(kind):
    options = {"encoding": "ascii"} if kind == "ply_ascii" else {}
    data = SOLID.export(file_type="ply" if options else kind, **options)
    return data if isinstance(data, bytes) else data.encode()


def read_bytes(folder, kind, data):
    path = folder / f"mesh.{kind[:3]}"
    path.write_bytes(data)
    return read_mesh(path)


@pytest.mark.parametrize("name", GOOD)
def test_each_case_gives_its_area_and_extents(name):
    mesh = read_mesh(MESHES / name)
    assert mesh.area == pytest.approx(float(EXPECTED[name]["area"]), rel=1e-3)
    assert mesh.extents == pytest.approx([*map(float, EXPECTED[name]["extents"].split())], abs=2e-3)


@pytest.mark.parametrize("name", sorted(EXPECTED.keys() - GOOD))
def test_each_bad_case_is_refused_with_file_cause_and_remedy(name):
    with pytest.raises(MeshError, match=rf"{re.escape(name)}: .+; .+\.$"):
        read_mesh(MESHES / name)


@pytest.mark.parametrize("kind", ["off", "obj", "stl", "stl_ascii", "ply", "ply_ascii", "glb"])
def test_what_trimesh_writes_is_read_back(tmp_path, kind):
    mesh = read_bytes(tmp_path, kind, exported(kind))
    assert (len(mesh.faces), mesh.area) == (len(SOLID.faces), pytest.approx(SOLID.area, rel=1e-5))


@pytest.mark.parametrize("kind", ["off", "obj", "stl_ascii", "ply_ascii"])
@pytest.mark.parametrize(
    "retype",
    [
        lambda text: text.replace(b"\n", b"\r\n"),
        lambda text: text.replace(b"\n", b"\r"),
        lambda text: text.replace(b" ", b"\t"),
        lambda text: text.replace(b"\n", b"\n   "),
        lambda text: text.replace(b"\n", b"\n\n"),
        lambda text: b"\xef\xbb\xbf" + text,
        lambda text: text.decode().encode("utf-16"),
        bytes.upper,
        bytes.lower,
    ],
    ids=["crlf", "cr", "tabs", "indent", "blank", "bom", "utf16", "upper", "lower"],
)
def test_typing_habits_change_nothing_in_any_text_format(tmp_path, kind, retype):
    clean = read_bytes(tmp_path, kind, exported(kind))
    assert read_bytes(tmp_path, kind, retype(exported(kind))).digest == clean.digest


@pytest.mark.parametrize("kind", ["off", "stl", "stl_ascii", "ply", "ply_ascii", "glb"])
@pytest.mark.parametrize("share", [0.3, 0.62, 0.9])
def test_a_truncated_file_never_passes(tmp_path, kind, share):
    data = exported(kind)
    with pytest.raises(MeshError):
        read_bytes(tmp_path, kind, data[: int(len(data) * share)])


@given(st.lists(st.floats(0.2, 2), min_size=5, max_size=14), st.sampled_from(["off", "obj", "ply"]))
def test_a_concave_polygon_has_its_shoelace_area(tmp_path_factory, radii, kind):
    count, angles = len(radii), np.linspace(0, 2 * np.pi, len(radii), endpoint=False)
    x, y = radii * np.cos(angles), radii * np.sin(angles)
    points = [f"{a} {0.6 * b} {0.8 * b}" for a, b in zip(x, y)]
    face = " ".join(map(str, [count, *range(count)]))
    properties = [f"property double {axis}" for axis in "xyz"]
    lines = {
        "off": ["OFF", f"{count} 1 0", *points, face],
        "obj": [
            *(f"v {point}" for point in points),
            "f " + " ".join(str(i + 1) for i in range(count)),
        ],
        "ply": [
            *("ply", "format ascii 1.0", f"element vertex {count}", *properties, "element face 1"),
            *("property list uchar int vertex_indices", "end_header", *points, face),
        ],
    }[kind]
    mesh = read_bytes(tmp_path_factory.mktemp("polygon"), kind, "\n".join([*lines, ""]).encode())
    assert mesh.area == pytest.approx((x @ np.roll(y, -1) - y @ np.roll(x, -1)) / 2)


@pytest.mark.parametrize(
    ("kind", "data"),
    [
        ("off", b"OFF\n3 99999999999 0\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n"),
        ("stl", bytes(80) + struct.pack("<I", 4_000_000_000) + bytes(50)),
        ("ply", exported("ply").replace(b"element face 80", b"element face 99999999999")),
    ],
    ids=["off", "stl", "ply"],
)
def test_a_header_that_claims_too_much_is_refused(tmp_path, kind, data):
    with pytest.raises(MeshError, match=r"limit|truncated"):
        read_bytes(tmp_path, kind, data)


@pytest.mark.parametrize("name", [n for n in GOOD if "step" not in n and "draco" not in n])
def test_a_mangled_file_is_a_valid_mesh_or_a_clear_error(tmp_path, name):
    original, rng = (MESHES / name).read_bytes(), np.random.default_rng(list(name.encode()))
    words = [
        b"-1",
        b"9999999999",
        b"nan",
        b"1e999",
        b"\n",
        b" ",
        b"\0",
        b"\xff\xff\xff\x7f",
        b"0",
        b"/",
        b"[]",
    ]
    for _ in range(60):
        data = bytearray(original)
        for _ in range(rng.integers(1, 4)):
            at, word = rng.integers(len(data)), words[rng.integers(len(words))]
            data[at : at + rng.choice([0, len(word), 9])] = word
        (tmp_path / name).write_bytes(data)
        with contextlib.suppress(MeshError):
            mesh = read_mesh(tmp_path / name)
            assert np.isfinite(mesh.vertices).all() and 0 < mesh.area < np.inf
            assert 0 <= mesh.faces.min() <= mesh.faces.max() < len(mesh.vertices)


@pytest.mark.parametrize(
    ("module", "name"), [("cascadio", "step_box_mm.step"), ("DracoPy", "glb_draco.glb")]
)
def test_without_the_cad_extra_the_message_names_it(monkeypatch, module, name):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(MeshError, match="'cad' extra"):
        read_mesh(MESHES / name)


def test_hidden_and_side_files_are_ignored(tmp_path):
    for name in [
        "a.STL",
        "sub/b.obj",
        "sub/b.mtl",
        "._a.STL",
        ".git/c.off",
        "__MACOSX/d.off",
        "notes.txt",
    ]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert find_files(tmp_path, MESH.reads).files == ["a.STL", "sub/b.obj"]

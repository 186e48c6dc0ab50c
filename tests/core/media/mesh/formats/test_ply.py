import pytest
import trimesh

from shapescope.core.media.mesh.reading import read_mesh

CUBE = trimesh.creation.box(bounds=[[0, 0, 0], [1, 1, 1]])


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

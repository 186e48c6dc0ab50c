import zlib

import numpy as np
import trimesh

from shapescope.core.present.report.coarse_mesh import packed_mesh


def unpacked(packed):
    data = zlib.decompress(packed)
    count, rest = int.from_bytes(data[:4], "little"), np.frombuffer(data[4:], np.uint8).astype(int)
    low, high = rest[: 6 * count].reshape(2, 3, count)
    steps = low + 256 * high
    steps[0] = steps[0].cumsum()
    return (rest[6 * count :].reshape(3, -1).cumsum(axis=1) % 256).T / 127.5 - 1, steps.cumsum(0).T


def test_a_small_mesh_keeps_its_faces_and_its_area():
    ball = trimesh.creation.icosphere(2)
    copy = trimesh.Trimesh(*unpacked(packed_mesh(ball.vertices, ball.faces, 900)))
    assert len(copy.faces) == len(ball.faces) and abs(copy.area / ball.area - 1) < 0.01


def test_a_wire_on_a_fine_ball_stays_as_a_line():
    wire = trimesh.creation.cylinder(0.001, segment=[[0, 0, 0.4], [0, 0, 1]])
    mesh = trimesh.creation.icosphere(5, 0.5) + wire
    vertices, faces = unpacked(packed_mesh(mesh.vertices, mesh.faces, 900))
    (line,) = faces[faces[:, 1] == faces[:, 2]]
    assert 450 < len(faces) <= 900 and vertices[line, 2].max() == 1

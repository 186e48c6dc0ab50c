"""Machine parts with known copies and revisions."""

import numpy as np
import trimesh
from manifold3d import Manifold
from scipy.spatial.transform import Rotation


def pin(radius, at, sides=24, length=60):
    return Manifold.cylinder(length, radius, radius, sides, True).translate(at)


def bracket(sides=32, bore=4.0, thickness=4.0):
    part = Manifold.cube((60, 30, thickness)) + Manifold.cube((5, 20, 25))
    return part - pin(bore, (45, 10, 0), sides) - pin(2, (20, 22, 0), sides)


def flange(sides=48):
    part = pin(30, (0, 0, 0), sides, 6) + pin(12, (0, 0, 8), sides, 14) - pin(7, (0, 0, 0), sides)
    for bolt in range(5):
        part -= pin(2.5, (22, 0, 0), sides // 2).rotate((0, 0, 72 * bolt))
    return part


def fan(sides=24):
    """Its leaning blades make it differ from its mirror image."""
    blade = Manifold.cube((20, 8, 1), True).rotate((30, 0, 0)).translate((14, 0, 0))
    return sum((blade.rotate((0, 0, 120 * n)) for n in range(3)), pin(6, (0, 0, 0), sides, 8))


def as_mesh(solid, seed=None):
    """With a `seed`, in a pose of its own."""
    raw = solid.to_mesh()
    vertices = np.array(raw.vert_properties[:, :3], float)
    if seed is not None:
        rng = np.random.default_rng(seed)
        vertices = Rotation.random(rng=rng).apply(vertices) + rng.normal(size=3) * np.ptp(vertices)
    return trimesh.Trimesh(np.float32(vertices), np.array(raw.tri_verts), process=False)


def write_parts(folder):
    """Five brackets, two flanges and two parts that are alone."""
    folder.mkdir(exist_ok=True)
    as_mesh(bracket()).export(folder / "bracket.stl")
    parts = {
        "bracket_drilled.stl": bracket() - pin(1.5, (32, 20, 0)),
        "bracket_inch.ply": bracket().scale([1 / 25.4] * 3),
        "bracket_left.obj": bracket().mirror((1, 0, 0)),
        "bracket_meshed.off": bracket(64),
        "flange.stl": flange(),
        "flange_copy.ply": flange(),
        "fan.stl": fan(),
        "shaft.stl": pin(4, (0, 0, 0), 32, 200),
    }
    for seed, (name, solid) in enumerate(parts.items()):
        as_mesh(solid, seed).export(folder / name)
    return folder


def strap(length=126, bore=4.2, sides=8, shift=0.0):
    """An angle with two holes, of which one has the diameter `bore` and is moved by `shift`."""
    part = Manifold.cube((length, 20, 4)) + Manifold.cube((4, 14, 18))
    return part - pin(bore / 2, (length - 10 + shift, 8, 0), sides) - pin(1.5, (12, 12, 0), 24)

"""Seeded copies of meshes, photos and sounds, whose relation to their original is known."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import manifold3d
import numpy as np
import soundfile
import trimesh
from PIL import Image, ImageDraw, ImageEnhance, ImageOps
from scipy.spatial.transform import Rotation

from shapescope.core.media.sound.reading import resampled

Copies = Iterator[tuple[str, str, Path]]  # how it was made, its relation, and its file


def _solid(mesh: trimesh.Trimesh) -> manifold3d.Manifold:
    """Empty if the mesh is not closed."""
    raw = manifold3d.Mesh(np.float32(mesh.vertices), np.uint32(mesh.faces))
    raw.merge()
    with suppress(manifold3d.ManifoldError):
        return manifold3d.Manifold(raw)
    return manifold3d.Manifold()


def _mesh(solid: manifold3d.Manifold) -> trimesh.Trimesh:
    raw = solid.to_mesh()
    return trimesh.Trimesh(raw.vert_properties[:, :3], raw.tri_verts, process=False)


def _edited(mesh: trimesh.Trimesh, rng: np.random.Generator, hole: bool) -> trimesh.Trimesh | None:
    """With a blind hole or a stud, 1 to 3% of the diagonal wide and as long.

    None for an open mesh.
    """
    solid, radius = _solid(mesh), mesh.scale * rng.uniform(0.005, 0.015)
    for _ in range(0 if solid.is_empty() else 20):
        (point,), (face,) = trimesh.sample.sample_surface(mesh, 1, seed=rng)
        ends = point + np.outer([-2, 2], radius * mesh.face_normals[face])
        pin = _solid(trimesh.creation.cylinder(radius, segment=ends, sections=24))
        edited = solid - pin if hole else solid + pin
        if abs(edited.volume() - solid.volume()) > 0.2 * pin.volume():
            return _mesh(edited)
    return None


def mesh_copies(path: Path, folder: Path, rng: np.random.Generator) -> Copies:
    """Each in a pose of its own."""
    mesh = trimesh.load_mesh(path)
    solid, factor = _solid(mesh), rng.choice([25.4, 1 / 25.4, 1000, 10, 0.5, 1.05])
    made = {
        ("moved", "same"): mesh.copy(),
        ("subdivided", "same"): mesh.subdivide(),
        ("simplified", "same"): None
        if solid.is_empty()
        else _mesh(solid.simplify(2e-4 * mesh.scale)),
        ("scaled", "scaled"): mesh.copy().apply_scale(factor),
        ("mirrored", "mirrored"): mesh.copy().apply_scale([-1, 1, 1]),
        ("hole", "revised"): _edited(mesh, rng, hole=True),
        ("stud", "revised"): _edited(mesh, rng, hole=False),
    }
    for (how, relation), copy in made.items():
        if copy is not None:
            copy.vertices = Rotation.random(rng=rng).apply(np.array(copy.vertices))
            copy.apply_translation(rng.normal(size=3) * copy.scale)
            target = folder / f"{rng.integers(2**60):x}.{rng.choice(['stl', 'ply', 'obj', 'off'])}"
            copy.export(target)
            yield how, relation, target


def is_own_mirror_image(path: Path, mirrored: Path, pose: np.ndarray) -> bool:
    """By trimesh's own distances, if the turn and shift `pose` lays the one on the other."""
    original, copy = trimesh.load_mesh(path), trimesh.load_mesh(mirrored)
    points = copy.triangles_center[:: len(copy.faces) // 300 + 1] @ pose[:, :3].T + pose[:, 3]
    gaps = [trimesh.proximity.closest_point_naive(original, [point])[1] for point in points]
    return np.linalg.det(pose[:, :3]) > 0 and np.max(gaps) < 0.005 * original.scale


def photo_copies(path: Path, folder: Path, rng: np.random.Generator) -> Copies:
    """One, of a kind that is drawn at random."""
    photo = Image.open(path).convert("RGB")
    how = rng.choice(["resized", "re-encoded"] * 2 + ["mirrored", "cropped", "lit", "stamped"])
    relation, quality = "revised", 85
    if how == "resized":
        photo, relation = ImageOps.scale(photo, rng.choice([0.3, 0.5, 0.75, 2])), "scaled"
    elif how == "re-encoded":
        relation, quality = "same", int(rng.integers(20, 80))
    elif how == "mirrored":
        photo, relation = ImageOps.mirror(photo), "mirrored"
    elif how == "cropped":
        cuts = rng.uniform(0.02, 0.07, 4) * [1, 1, -1, -1] + [0, 0, 1, 1]
        photo = photo.crop(tuple(cuts * (photo.size * 2)))
    elif how == "lit":
        photo = ImageEnhance.Brightness(photo).enhance(rng.choice([0.75, 1.2]))
    else:
        ImageDraw.Draw(photo).text((6, 6), "Sample", "red", font_size=20)
    target = folder / f"{rng.integers(2**60):x}.{rng.choice(['jpg', 'webp'])}"
    photo.save(target, quality=quality)
    yield str(how), relation, target


def sound_copies(path: Path, folder: Path, rng: np.random.Generator) -> Copies:
    samples, rate = soundfile.read(path, dtype="float32")
    how = rng.choice(["mp3", "ogg", "flac", "padded"])
    if how == "padded":
        samples = np.pad(samples, (rate // 2, 0))
    target = folder / f"{rng.integers(2**60):x}.{'wav' if how == 'padded' else how}"
    soundfile.write(target, resampled(samples, rate, 22050) * rng.uniform(0.3, 0.9), 22050)
    yield str(how), "same", target

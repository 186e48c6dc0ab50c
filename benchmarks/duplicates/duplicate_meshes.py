"""Meshes that differ slightly and must not be called copies, and copies that must be."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from manifold3d import CrossSection, Manifold
from scipy.spatial.transform import Rotation

from shapescope.core import api
from shapescope.core.media.mesh.mesh import make_mesh
from shapescope.core.media.mesh.registration.alignment import match_meshes
from shapescope.core.media.mesh.registration.surface import Surface

from ..harness import Bench, table
from . import copies

Pairs = Iterator[tuple[str, Manifold, Manifold]]
Outcomes = Iterator[tuple[str, str]]  # how a pair was made, and the relation that it is given
LENGTHS, SIDES = (30, 126, 600), (6, 8, 12, 16, 32)
RELATIONS = ("same", "scaled", "mirrored", "revised", "none")


def _rod(diameter: float, length: float, sides: int) -> Manifold:
    return Manifold.cylinder(length, diameter / 2, diameter / 2, sides, True)


def _angle(length: float, bore: float, sides: int, shift: float = 0, wall: float = 4) -> Manifold:
    body = Manifold.cube((length, 20, 4)) + Manifold.cube((wall, 14, 18))
    return body - _rod(bore, 20, sides).translate((length - 10 + shift, 8, 0))


def _chamfered(part: Manifold, size: float) -> Manifold:
    side = size * 2**0.5
    return part - Manifold.cube((2000, side, side), True).rotate((45, 0, 0)).translate((0, 20, 4))


def _curved(sides: int) -> Iterator[Manifold]:
    block, corners = Manifold.cube((40, 24, 10)), product((0, 40), (0, 20))
    yield Manifold.sphere(15, sides)
    yield _rod(8, 100, sides)
    yield Manifold.cylinder(30, 12, 4, sides)
    yield CrossSection.circle(4, sides).translate((15, 0)).revolve(sides)
    yield Manifold.batch_hull([_rod(10, 8, sides).translate((x, y, 0)) for x, y in corners])
    yield block - Manifold.sphere(6, sides).translate((12, 10, 10))
    yield block - Manifold.cylinder(12, 2, 6, sides).translate((12, 10, -1))
    yield block - _rod(6, 60, sides).rotate((25, 15, 0)).translate((12, 10, 5))
    yield _rod(20, 50, sides) - _rod(8, 40, sides).rotate((90, 0, 0)).translate((0, 0, 9))


def different(rng: np.random.Generator) -> Pairs:
    for length, sides in product(LENGTHS, SIDES):
        bore = rng.uniform(3, 9)
        part = _angle(length, bore, sides)
        for wider in (0.1, 0.2, 0.5):
            yield "hole widened", part, _angle(length, bore + wider, sides)
            other = int(rng.choice([each for each in SIDES if each != sides]))
            yield "hole widened and re-faceted", part, _angle(length, bore + wider, other)
        yield "hole moved", part, _angle(length, bore, sides, shift=0.3)
    for length in LENGTHS:
        bore = rng.uniform(3, 9)
        part = _angle(length, bore, 32)
        yield "hexagonal hole", part, _angle(length, bore, 6)
        for step in (0.1, 0.3):
            yield "wall", part, _angle(length, bore, 32, wall=4 + step)
            yield "chamfer", _chamfered(part, 1), _chamfered(part, 1 + step)
            mark = Manifold.cube((3, 1, 2 * step), True).translate((10, 15, 4))
            yield "embossed", part, part + mark
            yield "embossed", _chamfered(part, 1), _chamfered(part, 1) - mark
        for one, other in combinations((6, 8, 12, 48), 2):
            yield "prism", _rod(10, length, one), _rod(10, length, other)
        for growth in (1.001, 1.003, 1.01):
            box, rod = Manifold.cube((length, 22, 14)), _rod(20, length, 48)
            for plain, axis in product((box, rod), ([growth, 1, 1], [1, 1, growth])):
                yield "plain box or cylinder", plain, plain.scale(axis)


def refaceted(rng: np.random.Generator) -> Pairs:
    for length, sides in product(LENGTHS, SIDES[1:]):
        bore, finer = rng.uniform(3, 7), sides + int(rng.integers(3, 60))
        yield "hole", _angle(length, bore, sides), _angle(length, bore, finer)
    for sides in (24, 32, 48):
        for one, other in zip(_curved(sides), _curved(sides + 4 * int(rng.integers(2, 12)))):
            yield "curved part", one, other
            yield "curved part, subdivided", one.refine(2), other


def _posed(solid: Manifold, rng: np.random.Generator) -> Surface:
    raw = solid.to_mesh64()
    vertices = Rotation.random(rng=rng).apply(np.array(raw.vert_properties[:, :3]))
    vertices += rng.normal(size=3) * 50
    return Surface(make_mesh(vertices.astype(np.float32).astype(float), np.array(raw.tri_verts)))


def _relation(first: Surface, second: Surface) -> str:
    match = match_meshes(first, second, favoured=True)
    return match.relation if match else "none"


def generated(pairs: Pairs, rng: np.random.Generator) -> Outcomes:
    for how, first, second in pairs:
        yield how, _relation(_posed(first, rng), _posed(second, rng))


def copied(paths: Sequence[Path], rng: np.random.Generator) -> Outcomes:
    """Each seeded copy is set against its original directly, without the search for candidates."""
    for path in paths:
        original = Surface(api.read_mesh(path))
        with TemporaryDirectory() as folder:
            for how, _, copy in copies.mesh_copies(path, Path(folder), rng):
                yield how, _relation(original, Surface(api.read_mesh(copy)))


def report(title: str, outcomes: Iterable[tuple[str, str]]) -> None:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for how, relation in outcomes:
        counts[how][relation] += 1
    rows = [[how, *(given[each] for each in RELATIONS)] for how, given in counts.items()]
    table([title, *RELATIONS], rows)


def run(bench: Bench, seed: int = 1) -> None:
    rng, parts = np.random.default_rng(seed), sorted(bench.data.glob("prusa-parts/*/*.stl"))
    report("Different parts", generated(different(rng), rng))
    report("Re-faceted copies", generated(refaceted(rng), rng))
    report("Copies of prusa", copied(parts, rng))
    report("Copies of train", copied(sorted(bench.psb.rglob("*.off"))[::9], rng))
    ends = {path: Surface(api.read_mesh(path)) for path in parts if "x-end" in path.stem}
    outcomes = (
        ("one part" if a.stem == b.stem else "motor and idler", _relation(ends[a], ends[b]))
        for a, b in combinations(ends, 2)
    )
    report("Ends of the x axis", outcomes)

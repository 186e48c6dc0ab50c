"""The demo's synthetic collection: everyday objects with random proportions, parts and poses."""

from collections.abc import Callable
from itertools import product
from pathlib import Path

import numpy as np
import trimesh
from numpy.random import Generator

from ....arrays import FloatArray
from ....progress import SILENT, Progress
from .solids import Solid, arc, ball, box, circle, lathe, rod, slab, tube, turned

_X, _Y, _Z = np.eye(3)
_CORNERS = list(product((-1, 1), repeat=2))


def _legs(rng: Generator, width: float, depth: float, height: float) -> list[Solid]:
    style, radius, splay = rng.random(), rng.uniform(0.025, 0.06), rng.uniform(0.42, 0.55)
    if style < 0.2:
        feet = [rod((0, 0, 0.1), (*end, 0), radius) for end in circle(5, depth / 2)]
        return [rod((0, 0, 0.1), (0, 0, height), 1.6 * radius), *feet]
    tops = [(x * width * 0.42, y * depth * 0.42, height) for x, y in _CORNERS]
    feet = [(x * width * splay, y * depth * splay, 0) for x, y in _CORNERS]
    return [rod(top, foot, radius, 4 if style < 0.6 else 12) for top, foot in zip(tops, feet)]


def _seat(rng: Generator, width: float) -> list[Solid]:
    depth, height, back = rng.uniform([0.8, 0.7, 0.7], [1.1, 1.1, 1.4])
    rest = [box((width, 0.08, back * rng.uniform(0.2, 0.9)), (0, depth / 2, height + back * 0.7))]
    for x in np.linspace(-0.45, 0.45, rng.integers(2, 7)) * width:
        rest.append(rod((x, depth / 2, height), (x, depth / 2, height + back), 0.035))
    lean = rng.uniform(0, 0.3)
    parts = [turned(part, -lean, _X, (0, depth / 2, height)) for part in rest]
    if rng.random() < 0.45:  # it has arms
        for x in (-width / 2, width / 2):
            front = (x, -depth / 3, height + 0.4)
            parts += tube([(x, -depth / 3, height), front, (x, depth / 2, height + 0.4)], 0.04)
    seat = box((width, depth, rng.uniform(0.06, 0.22)), (0, 0, height))
    return [*parts, seat, *_legs(rng, width, depth, height)]


def chair(rng: Generator) -> list[Solid]:
    return _seat(rng, rng.uniform(0.8, 1.3))


def bench(rng: Generator) -> list[Solid]:
    return _seat(rng, rng.uniform(1.9, 3.6))


def table(rng: Generator) -> list[Solid]:
    width, depth, height, thick = rng.uniform([1.2, 0.9, 0.6, 0.05], [2.6, 1.4, 1.3, 0.14])
    top = box((width, depth, thick), (0, 0, height))
    if rng.random() < 0.3:
        top = slab(circle(28) * [width * 0.65, depth * 0.65], thick, (0, 0, height))
    parts = [top, *_legs(rng, width, depth, height)]
    if rng.random() < 0.25:
        parts.append(box((width * 0.85, depth * 0.85, 0.04), (0, 0, height * 0.3)))
    return parts


def bookcase(rng: Generator) -> list[Solid]:
    width, depth, height = rng.uniform([0.8, 0.25, 1.0], [2.0, 0.6, 2.4])
    levels = np.linspace(0, height, rng.integers(3, 8))
    boards = [box((width, depth, 0.04), (0, 0, z)) for z in levels]
    sides = [box((0.04, depth, height), (x * width / 2, 0, height / 2)) for x in (-1, 1)]
    if rng.random() < 0.6:
        sides.append(box((width, 0.02, height), (0, depth / 2, height / 2)))
    return boards + sides


def _wing(span: float, chord: float, sweep: float, x: float) -> Solid:
    tip = [(x - sweep, span), (x - sweep - chord * 0.35, span)]
    return slab([(x, 0), *tip, (x - chord, 0), *[(a, -b) for a, b in tip[::-1]]], 0.04)


def _fin(size: float, x: float) -> Solid:
    outline = [(x, 0), (x - size, size), (x - size * 1.3, size), (x - size * 1.1, 0)]
    return turned(slab(outline, 0.03), np.pi / 2, _X)


def aircraft(rng: Generator) -> list[Solid]:
    girth, span, chord, sweep = rng.uniform([0.1, 0.8, 0.35, 0], [0.22, 1.8, 0.9, 0.8])
    parts = [ball((1.4, girth, girth)), _wing(span, chord, sweep, 0.45), _fin(0.4, -0.9)]
    parts.append(_wing(span * 0.35, 0.3, sweep * 0.4, -1.0))
    for y in [0.4, -0.4, 0.7, -0.7][: 2 * rng.integers(3)]:
        parts.append(ball((0.22, 0.07, 0.07), (0.35 - sweep * abs(y), y * span, -0.08)))
    return parts


def helicopter(rng: Generator) -> list[Solid]:
    length, girth, tail, rotor = rng.uniform([0.5, 0.22, 1.2, 0.9], [0.9, 0.4, 1.9, 1.6])
    blades, phase = rng.integers(2, 6), rng.uniform(0, np.pi)
    parts = [ball((length, girth, girth)), rod((0, 0, 0.05), (-tail, 0, 0.1), 0.06)]
    parts += [rod((0, 0, 0), (0, 0, girth + 0.15), 0.04), _fin(0.35, 0.15 - tail)]
    for blade in range(blades):
        plank = box((rotor, 0.1, 0.015), (rotor / 2, 0, girth + 0.15))
        parts.append(turned(plank, phase + 2 * np.pi * blade / blades, _Z))
    for y in (-girth, girth):
        parts += tube([(0.5, y, -girth - 0.1), (-0.4, y, -girth - 0.1), (0, 0, 0)], 0.02)
    return parts


def rocket(rng: Generator) -> list[Solid]:
    radius, height, nose, fin = rng.uniform([0.15, 1.4, 0.4, 0.2], [0.35, 3.0, 0.9, 0.6])
    count = rng.integers(3, 5)
    tip = [(radius * 0.7, height + nose / 2), (0, height + nose)]
    outline = [(0, 0), (radius + fin, -0.2), (radius + fin, 0.2), (0, 0.9)]
    fins = [
        turned(turned(slab(outline, 0.03), np.pi / 2, _X), 2 * np.pi * i / count, _Z)
        for i in range(count)
    ]
    return [lathe([(0, 0), (radius, 0), (radius, height), *tip]), *fins]


def car(rng: Generator) -> list[Solid]:
    length, width, roof, wheel, rear = rng.uniform(
        [1.6, 1.3, 0.8, 0.28, 0.3], [2.4, 1.9, 1.5, 0.45, 0.95]
    )
    side = [(-1, 0), (1, 0), (1, 0.4), (0.5, 0.55), (0.25, roof), (-rear, roof), (-1, 0.55)]
    body = turned(slab(np.multiply(side, [length, 1]), width), np.pi / 2, _X)
    hubs = [np.array([x * length * 0.62, y * width / 2, 0]) for x, y in _CORNERS]
    return [body, *(rod(hub - 0.12 * _Y, hub + 0.12 * _Y, wheel, 18) for hub in hubs)]


def gear(rng: Generator) -> list[Solid]:
    teeth = int(rng.integers(7, 24))
    root, thick, hub = rng.uniform([0.68, 0.1, 0.12], [0.88, 0.6, 0.4])
    wheel = slab(circle(4 * teeth, np.tile([root, root, 1, 1], teeth)), thick)
    return [wheel, rod((0, 0, -thick * 0.7), (0, 0, thick * rng.uniform(0.7, 2)), hub, 18)]


def wheel(rng: Generator) -> list[Solid]:
    tyre, spoke = rng.uniform([0.05, 0.02], [0.25, 0.07])
    spokes = [rod((0, 0, 0), (*end, 0), spoke) for end in circle(int(rng.integers(3, 13)))]
    rim = lathe(np.vstack([circle(10, tyre), [tyre, 0]]) + np.array([1, 0]))
    return [rim, rod(-0.2 * _Z, 0.2 * _Z, 0.13), *spokes]


def mug(rng: Generator) -> list[Solid]:
    foot, height, grip = rng.uniform([0.6, 1.3, 0.5], [1.0, 2.9, 0.95])
    cup = lathe([(0, 0), (foot, 0), (1, height), (0.92, height), (foot - 0.08, 0.1), (0, 0.1)])
    handle = arc(-1.6, 1.6, grip, height * 0.3, ((1 + foot) / 2, 0, height / 2))
    return [cup, *tube(handle, rng.uniform(0.07, 0.14))]


def teapot(rng: Generator) -> list[Solid]:
    height, spout = rng.uniform([0.6, 1.4], [1.3, 1.9])
    handle = arc(1.4, 4.9, 0.7, height * 0.55, (-0.85, 0, 0))
    if rng.random() < 0.35:
        handle = arc(0, np.pi, 0.7, 1.0, (0, 0, height * 0.65))
    pipe = tube([(0.8, 0, -0.2), (spout - 0.3, 0, 0.1), (spout, 0, height * 0.7)], 0.13)
    return [ball((1, 1, height)), ball(0.15, (0, 0, height + 0.1)), *tube(handle, 0.07), *pipe]


def bottle(rng: Generator) -> list[Solid]:
    body, shoulder, neck, mouth = rng.uniform([1.5, 0.4, 0.4, 0.22], [4.5, 1.6, 2.0, 0.45])
    top = body + shoulder + neck
    curve = [(1, body), (0.8, body + shoulder / 2), (mouth, body + shoulder)]
    return [lathe([(0, 0), (1, 0), *curve, (mouth, top), (0, top)])]


def vase(rng: Generator) -> list[Solid]:
    height, swell, waves, phase = rng.uniform([2.2, 0.2, 4, -0.8], [4.5, 0.5, 8, 0.6])
    along = np.linspace(0, 1, 16)
    wall = np.stack([0.85 + swell * np.sin(waves * along + phase), height * along], axis=1)
    return [lathe(np.vstack([(0, 0), wall]))]


def goblet(rng: Generator) -> list[Solid]:
    foot, stem, bowl, rim = rng.uniform([0.55, 0.6, 0.9, 0.7], [0.95, 2.2, 2.2, 1.3])
    wall = [(0.1, stem), (0.7, stem + bowl * 0.2), (1, stem + bowl * 0.55), (rim, stem + bowl)]
    return [lathe([(0, 0), (foot, 0), (0.1, 0.15), *wall])]


def lamp(rng: Generator) -> list[Solid]:
    foot, stem, shade, top = rng.uniform([0.4, 1.0, 0.7, 0.25], [0.8, 3.5, 1.4, 0.9])
    stand = [(0, 0), (foot, 0), (foot, 0.1), (0.08, 0.2), (rng.uniform(0.06, 0.45), stem * 0.4)]
    base = lathe([*stand, (0.06, stem), (0, stem + shade)])
    return [base, lathe([(1, stem), (top, stem + shade)])]


def bolt(rng: Generator) -> list[Solid]:
    length, head, cap = rng.uniform([2.5, 0.75, 0.4], [7, 1.2, 0.9])
    thread = [(0.5 - 0.1 * (i % 2), z) for i, z in enumerate(np.linspace(0, length * 0.65, 20))]
    shank = lathe([(0, 0), *thread, (0.5, length)], sides=16)
    return [shank, rod(length * _Z, (length + cap) * _Z, head, 6 if rng.random() < 0.6 else 20)]


def hammer(rng: Generator) -> list[Solid]:
    length, reach, girth, grip = rng.uniform([2.0, 0.4, 0.14, 0.07], [3.6, 0.8, 0.38, 0.14])
    top = length * _Z
    parts = [rod((0, 0, 0), top, grip), rod(top, top + reach * _X, girth, rng.choice([4, 14]))]
    if rng.random() < 0.5:
        return parts + tube(arc(1.5, 2.9, reach, 0.35, top - 0.35 * _Z), girth * 0.5)
    return [*parts, rod(top, top - reach * _X, girth)]


def animal(rng: Generator) -> list[Solid]:
    length, girth, leg, neck, limb = rng.uniform(
        [0.7, 0.25, 0.6, 0.2, 0.05], [1.2, 0.5, 1.4, 1.2, 0.13]
    )
    head = np.array([length + 0.2, 0, neck])
    parts = [ball((length, girth, girth)), rod((length * 0.6, 0, 0), head, girth * 0.4)]
    parts += [ball((0.33, 0.16, 0.17), head + 0.15 * _X)]
    parts += [rod((-length * 0.9, 0, 0), (-length - 0.5, 0, rng.uniform(-0.5, 0.5)), 0.04)]
    for x, y in _CORNERS:
        hip = np.array([x * length * 0.6, y * girth * 0.55, 0])
        parts.append(rod(hip, hip + np.array([rng.uniform(-0.3, 0.3), 0, -leg]), limb))
    return parts


def figure(rng: Generator) -> list[Solid]:
    girth, limb = rng.uniform([0.24, 0.07], [0.42, 0.13])
    parts = [ball((girth, girth * 0.65, 0.6)), ball(0.2, (0, 0, 0.8))]
    for side in (-1, 1):
        lift, stride, step = rng.uniform([-1.3, 0.12, -0.4], [0.9, 0.6, 0.4])
        shoulder = np.array([side * girth * 0.6, 0, 0.4])
        hand = shoulder + np.array([side * np.cos(lift), step, np.sin(lift)])
        parts.append(rod(shoulder, hand, limb))
        parts.append(rod((side * 0.12, 0, -0.4), (side * stride, -step, -1.7), limb * 1.25))
    return parts


CLASSES: tuple[Callable[[Generator], list[Solid]], ...] = (
    *(aircraft, animal, bench, bolt, bookcase, bottle, car, chair, figure, gear),
    *(goblet, hammer, helicopter, lamp, mug, rocket, table, teapot, vase, wheel),
)


def example(kind: int, number: int, seed: int = 0) -> tuple[Solid, FloatArray]:
    """Return a solid of one of the `CLASSES`, and its true up."""
    rng = np.random.default_rng([seed, kind, number])
    solid = trimesh.util.concatenate(CLASSES[kind](rng))
    solid.apply_scale(rng.uniform(0.8, 1.25, 3) * np.exp(rng.normal()))
    # Any heading, then a tilt from y-up that still lets the eye recognise a thumbnail.
    turned(turned(solid, rng.uniform(0, 2 * np.pi), _Z), -np.pi / 2, _X)
    tilt = trimesh.transformations.rotation_matrix(
        rng.uniform(0, 0.4), rng.normal(size=3), (0, 0, 0)
    )
    solid.apply_transform(tilt)
    solid.apply_translation(rng.normal(size=3))
    return solid, tilt[:3, 1]


def write_collection(
    folder: Path, *, per_class: int = 20, seed: int = 0, progress: Progress = SILENT
) -> None:
    """Write `per_class` PLY files of each class, one folder a class."""
    for kind, number in progress.over(list(product(range(len(CLASSES)), range(per_class)))):
        name = CLASSES[kind].__name__
        (folder / name).mkdir(parents=True, exist_ok=True)
        example(kind, number, seed)[0].export(folder / name / f"{name}-{number + 1:02}.ply")

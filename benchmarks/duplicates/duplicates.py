"""How many seeded copies are found, with which relation, and how long the search takes."""

import shutil
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from shapescope.core import api
from shapescope.core.media.mesh.demo.synthetic import CLASSES, write_collection
from shapescope.core.media.mesh.registration.alignment import align
from shapescope.core.media.mesh.registration.surface import Surface

from ..harness import Bench, command, table
from . import copies


def found_pairs(folder: Path) -> dict[frozenset[str], str]:
    study = api.build(api.Study(), folder, labels="none").study
    api.save_study(study, folder.with_suffix(".study"))
    return {frozenset((pair.a, pair.b)): pair.relation for pair in api.duplicates(study).pairs}


def is_symmetric(original: Path, mirrored: Path) -> bool:
    """Then its mirror image is the same part. We propose the turn, and trimesh checks it."""
    first, second = (Surface(api.read_mesh(path)) for path in (original, mirrored))
    pose = align(first, second).pose
    turn = pose[:, :3] * first.radius / second.radius
    shift = first.centre + first.radius * pose[:, 3] - turn @ second.centre
    return copies.is_own_mirror_image(original, mirrored, np.column_stack([turn, shift]))


def seeded(
    name: str, originals: Sequence[Path], make: Callable[..., copies.Copies], work: Path, seed: int
) -> None:
    """Under names that say nothing. A pair of unrelated originals' files counts as false."""
    folder, rng = work / f"copies-{name}", np.random.default_rng(seed)
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    origins, wanted = {}, []
    for path in originals:
        own = Path(shutil.copy(path, folder / f"{rng.integers(2**60):x}{path.suffix}"))
        made = list(make(path, folder, rng))
        origins |= dict.fromkeys([own.name, *(copy.name for *_, copy in made)], path)
        wanted += [(how, relation, own, copy) for how, relation, copy in made]
    pairs, made, found, right = found_pairs(folder), Counter(), Counter(), Counter()
    for how, relation, own, copy in wanted:
        given = pairs.get(frozenset((own.name, copy.name)))
        if (relation, given) == ("mirrored", "same") and make is copies.mesh_copies:
            relation = "same" if is_symmetric(own, copy) else relation
        for key in (how, "all"):
            made[key] += 1
            found[key] += bool(given)
            right[key] += given == relation
    rows = [[how, made[how], found[how] / made[how], right[how] / made[how]] for how in made]
    table([name, "Copies", "Found", "Right relation"], sorted(rows, key=lambda r: r[0] == "all"))
    others = {(*sorted(origins[n] for n in p), given) for p, given in pairs.items()}
    others = sorted(each for each in others if each[0] != each[1])
    across = sum(len({origins[name] for name in pair}) > 1 for pair in pairs)
    print(f"\n{across} of {len(pairs)} pairs join different originals:")
    for first, second, given in others:
        print(f"  {first.parent.name}/{first.stem}, {second.parent.name}/{second.stem}: {given}")


def revisions(parts: Sequence[Path], work: Path) -> None:
    """The files that have one name in both revisions and differ, under names that say nothing."""
    folder, named = work / "hidden", defaultdict(list)
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    for number, path in zip(np.random.default_rng(0).permutation(len(parts)), parts):
        named[path.stem.replace("_", "-")].append(Path(shutil.copy(path, folder / f"{number}.stl")))
    pairs = found_pairs(folder)
    rows = [
        [name, pairs.get(frozenset(file.name for file in files), "not paired")]
        for name, files in named.items()
        if len({file.read_bytes() for file in files}) == 2
    ]
    table([f"Changed part, of {len(pairs)} pairs found", "Relation"], rows)


def speed(bench: Bench) -> None:
    generated, rows = bench.work / "meshes-20000", []
    if not generated.exists():
        write_collection(generated, per_class=20_000 // len(CLASSES))
    for name, folder in (("train", bench.psb), ("20,000 generated meshes", generated)):
        path = bench.work / "timed.study"
        shutil.rmtree(path, ignore_errors=True)
        cold = command("build", path, folder)[0]
        time, _, peak = command("duplicates", path)
        again = command("duplicates", path)[0]
        rows.append([name, time / cold, f"{time:.1f} / {cold:.1f}", again / time, f"{peak:.2f}"])
    heads = ["Ratio", "Seconds", "A second search over the first", "Peak GiB"]
    table(["Duplicates over a cold build", *heads], rows)


def run(bench: Bench, seed: int = 1) -> None:
    media, parts = bench.data / "media", sorted(bench.data.glob("prusa-parts/*/*.stl"))
    revisions(parts, bench.work)
    seeded("prusa", parts, copies.mesh_copies, bench.work, seed)
    seeded("train", sorted(bench.psb.rglob("*.off"))[::9], copies.mesh_copies, bench.work, seed)
    for name, make in (("caltech101", copies.photo_copies), ("digits", copies.sound_copies)):
        seeded(name, sorted((media / name).rglob("*.*")), make, bench.work, seed)
    speed(bench)

"""Images, texts and sounds with no download: retrieval, and the time and memory of builds."""

import shutil
from pathlib import Path

import numpy as np
from PIL import Image
from skimage.feature import hog

from shapescope.core import api

from ..harness import EMBEDDED, Bench, command, seconds, table

CLASSIC = (
    *("char-svd", "tfidf-raw", "tfidf-svd"),
    *("colour-moments", "gist", "hog", "hsv-hist", "lbp", "pixels"),
)


def built(bench: Bench, name: str, descriptors: str = "default") -> api.Study:
    path, source = bench.work / f"{name}-{descriptors}.study", bench.data / "media" / name
    if not path.exists():
        source = source if source.is_dir() else source.with_suffix(".csv")
        command("build", path, source, "--descriptors", descriptors)
        if name == "digits":
            command("import", path, source.with_suffix(".csv"), "--label-column", "digit")
    return api.open_study(path)


def first_tiers(study: api.Study) -> dict[str, float]:
    return {name: api.evaluate(study, name)["first_tier"] for name in study.names}


def best_classic(bench: Bench, name: str) -> float:
    """The best first tier among the collection's classic spaces in `embeddings`."""
    study = bench.study(name)
    classic = [each for each in study.names if each in CLASSIC]
    for each in classic:
        study = api.regauge(study, each, "cosine", "centred")
    return max(api.evaluate(study, each)["first_tier"] for each in classic)


def summary(study: api.Study) -> list[object]:
    tiers = first_tiers(study)
    fused, named = tiers.pop("fused"), api.compare(study, use_labels=False).ranking
    listing = ", ".join(f"{name} {tier:.2f}" for name, tier in tiers.items())
    return [listing, f"{named.best}{'' if named.sure else ', not sure'}", fused]


def retrieval(bench: Bench) -> None:
    rows = []
    for name in (*EMBEDDED, "digits"):
        rows.append([name, *summary(built(bench, name))])
        rows[-1].append(rows[-1][-1] / best_classic(bench, name) if name in EMBEDDED else "")
    table(["Data", "First tier", "Named without labels", "Fused", "Over the best classic"], rows)


def photo_build(bench: Bench) -> None:
    folder, path = bench.data / "media/caltech101", bench.work / "timed.study"

    def peer() -> None:
        for file in folder.glob("*/*"):
            with Image.open(file) as image:
                hog(np.asarray(image.convert("L").resize((128, 128))))

    def cold() -> float:
        shutil.rmtree(path, ignore_errors=True)
        return command("build", path, folder)[0]

    ours, theirs = np.median([(cold(), seconds(peer, 1)) for _ in range(5)], axis=0)
    table(
        ["Figure", "Ratio", "Seconds"],
        [["Cold build of caltech101, over HOG", ours / theirs, f"{ours:.1f} / {theirs:.1f}"]],
    )


def write_crops(bench: Bench, folder: Path, count: int) -> None:
    """So many different photos, cut at random from caltech101's."""
    rng, files = np.random.default_rng(0), sorted(bench.data.glob("media/caltech101/*/*"))
    folder.mkdir()
    for number in range(count):
        with Image.open(files[number % len(files)]) as image:
            box = np.tile(image.size, 2) * rng.uniform([0, 0, 0.8, 0.8], [0.2, 0.2, 1, 1])
            image.crop(tuple(box)).save(folder / f"{number}.jpg")


def growth(bench: Bench) -> None:
    rows = []
    for count in (2000, 20_000):
        folder, path = bench.work / f"photos-{count}", bench.work / "timed.study"
        if not folder.exists():
            write_crops(bench, folder, count)
        shutil.rmtree(path, ignore_errors=True)
        time, *peaks = command("build", path, folder)
        rows.append([f"{count:,}", 1000 * time / count, *peaks])
    table(["Photos", "ms a photo", "Peak GiB", "Without mapped files"], rows)


def run(bench: Bench) -> None:
    for part in (retrieval, photo_build, growth):
        part(bench)

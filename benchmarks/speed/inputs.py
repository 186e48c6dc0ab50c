"""Large collections for timing, made from the small real ones. Each is written once."""

import csv
from pathlib import Path

import numpy as np
import soundfile
from PIL import Image

from ..harness import Bench


def photos(bench: Bench, count: int) -> Path:
    """A folder of JPEGs of 500 x 375: crops of Caltech's photos, with a sensor's noise."""
    folder = bench.work / f"photos-{count}"
    if not folder.exists():
        files = sorted((bench.data / "media/caltech101").glob("*/*"))
        rng = np.random.default_rng(0)
        noise = rng.normal(0, 4, (375, 500, 3))
        for number in range(count):
            file = files[number % len(files)]
            image = Image.open(file).convert("RGB")
            box = np.tile(image.size, 2) * (rng.uniform(0, 0.2, 4) + np.array([0, 0, 0.8, 0.8]))
            pixels = np.asarray(image.resize((500, 375), box=tuple(box))) + noise
            path = folder / file.parent.name / f"{number}.jpg"
            path.parent.mkdir(parents=True, exist_ok=True)
            Image.fromarray(np.uint8(pixels.clip(0, 255))).save(path, quality=90)
    return folder


def texts(bench: Bench, count: int) -> Path:
    """A table of short texts: each is two runs of 8 to 16 words from one BBC article."""
    path = bench.work / f"texts-{count}.csv"
    if not path.exists():
        with (bench.data / "collections/bbc.csv").open(encoding="utf-8", newline="") as file:
            articles = [(row["class"], row["text"].split()) for row in csv.DictReader(file)]
        rng = np.random.default_rng(0)
        with path.open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(["id", "class", "text"])
            for number in range(count):
                label, words = articles[number % len(articles)]
                starts, lengths = rng.integers(len(words) - 8, size=2), rng.integers(8, 17, 2)
                runs = (" ".join(words[s : s + n]) for s, n in zip(starts, lengths))
                writer.writerow([f"t{number}", label, ". ".join(runs)])
    return path


def sounds(bench: Bench, count: int) -> Path:
    """A folder of WAV files: each is three spoken digits, by the first one's class."""
    folder = bench.work / f"sounds-{count}"
    if not folder.exists():
        files = sorted(path for path in (bench.data / "media/digits").rglob("*") if path.is_file())
        clips = [soundfile.read(file) for file in files]
        rng = np.random.default_rng(0)
        for number in range(count):
            chosen = rng.integers(len(files), size=3)
            path = folder / files[chosen[0]].name[0] / f"{number}.wav"
            path.parent.mkdir(parents=True, exist_ok=True)
            soundfile.write(path, np.concatenate([clips[i][0] for i in chosen]), clips[0][1])
    return folder


def vectors(bench: Bench, count: int) -> list[Path]:
    """Three tables of 128 columns, which show the same 200 classes with more and more noise."""
    paths = [bench.work / f"vectors-{count}-{noise}.npz" for noise in (1, 2, 3)]
    rng = np.random.default_rng(0)
    classes = rng.integers(200, size=count)
    for noise, path in enumerate(paths, 1):
        if not path.exists():
            values = rng.normal(size=(200, 128))[classes] + rng.normal(0, noise, (count, 128))
            np.savez(path, ids=np.arange(count), labels=classes, vectors=np.float32(values))
    return paths

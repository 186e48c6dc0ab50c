"""Whether different images are ever called copies, and how many turned or dark copies are found."""

import io
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, ImageDraw, ImageOps

from shapescope.core.media.image.copies.check import Miniature, match_images
from shapescope.core.media.image.reading import read_image

from ..harness import Bench, table
from . import copies
from .duplicates import seeded

Pairs = Iterator[tuple[str, bytes, bytes]]  # the kind of pair, and its two files
_OUTCOMES = ("same", "scaled", "mirrored", "revised", "nothing")
_EDITS = (("1234.50", "1284.50"), ("12.50", "1250"), ("10.5", "10,5"), ("66", "68"), ("1.5", "1 5"))


def encoded(image: Image.Image, quality: int | None = None) -> bytes:
    """As JPEG, or without a quality as PNG."""
    file = io.BytesIO()
    if quality:
        image.save(file, "JPEG", quality=int(quality))
    else:
        image.save(file, "PNG", compress_level=1)
    return file.getvalue()


def dimmed(photo: Image.Image, gain: float, offset: float = 0) -> Image.Image:
    return photo.point(lambda level: round(level * gain + offset))


def page(size: tuple[int, int], font: int, number: str, seed: int) -> Image.Image:
    rng, image = np.random.default_rng(seed), Image.new("L", size, 255)
    draw = ImageDraw.Draw(image)
    for line in range(2, 22):
        words = " ".join(rng.choice(["order", "Total", "net", "shipped", "to", "VAT", "2024"], 9))
        text = f"Amount due {number}" if line == 12 else words
        draw.text((3 * font, 2 * line * font), text, 0, font_size=font)
    return image


def different_pages(rng: np.random.Generator) -> Pairs:
    sizes = {"screenshot": ((800, 600), 12), "page": ((1240, 1754), 20), "A4": ((2480, 3508), 40)}
    for name, (size, font) in sizes.items():
        for edit in _EDITS[: 2 if name == "A4" else None]:
            seed = int(rng.integers(2**30))
            first, second = (page(size, font, number, seed) for number in edit)
            yield f"{name}, PNG", encoded(first), encoded(second)
            yield f"{name}, JPEG", encoded(first, 90), encoded(second, rng.integers(30, 90))
            yield f"{name}, one quality", encoded(first, 40), encoded(second, 40)
            smaller = ImageOps.scale(second, rng.choice([0.25, 0.5, 0.75]))
            yield f"{name}, resized", encoded(first), encoded(smaller, 85)
            if name != "A4":
                yield f"{name}, faint", *(encoded(dimmed(e, 0.3, 150), 75) for e in (first, second))


def different_photos(photo: Image.Image, other: Image.Image, rng: np.random.Generator) -> Pairs:
    both = photo, other.resize(photo.size)
    yield "darkened", *(encoded(dimmed(each, 0.04), 85) for each in both)
    yield "flattened", *(encoded(dimmed(each.convert("L"), 0.05, 120), 85) for each in both)
    yield "deep", *(encoded(Image.fromarray(np.uint16(e.convert("L")) + 30000)) for e in both)
    texture = dimmed(photo.convert("L").resize((800, 800)), 0.3, 90)
    yield "crops", *(encoded(texture.crop((x, 300, x + 200, 500)), 85) for x in (225, 375))
    shots = (np.asarray(photo) + rng.normal(0, 6, (photo.height, photo.width, 1)) for _ in both)
    yield (
        "two noisy shots",
        *(encoded(Image.fromarray(np.uint8(s.clip(0, 255))), 95) for s in shots),
    )
    marked = [dimmed(each, 0.1) for each in both]
    clocks = [photo.copy() for _ in both]
    for dark, clock, time in zip(marked, clocks, ("12:03:16", "12:03:18")):
        ImageDraw.Draw(dark).text((30, 40), "CAMERA 1", "white", font_size=24)
        ImageDraw.Draw(clock).text(
            (8, 8), time, "white", font_size=14, stroke_width=1, stroke_fill=0
        )
    yield "dark, one watermark", *(encoded(each, 85) for each in marked)
    yield "another clock time", *(encoded(each, 80) for each in clocks)
    masks, grounds, frames = [], [], []
    x, y = rng.integers(10, min(photo.size) - 30, 2).tolist()
    for step, each in enumerate(both):
        mask = Image.new("L", (256, 256))
        ImageDraw.Draw(mask).ellipse((*rng.integers(60, 66, 2), *rng.integers(170, 176, 2)), 255)
        masks.append(encoded(mask, 90 if x % 2 else None))
        ground = Image.new("RGB", (400, 300), (235, 235, 230))
        ground.paste(each.resize((28, 28)), (x % 300, y % 200))
        grounds.append(encoded(ground, 85))
        frame = photo.copy()
        frame.paste(ImageOps.invert(photo.crop((x, y, x + 6, y + 6))), (x + 5 * step, y))
        ImageDraw.Draw(frame).rectangle((x + 5 * step, y, x + 5 * step + 5, y + 5), outline="black")
        frames.append(encoded(frame, rng.integers(70, 95)))
    if masks[0] != masks[1]:
        yield "masks", *masks
    yield "small objects on one ground", *grounds
    yield "burst frames", *frames
    tinted = Image.fromarray(np.uint8(np.asarray(photo) * [1, 0.95, 0.8]))
    yield "another colour", encoded(photo, 85), encoded(tinted, 85)
    alpha = Image.new("L", photo.size, 255)
    alpha.paste(128, (x, y, x + 8, y + 8))
    holed = Image.merge("RGBA", (*photo.split(), alpha))
    yield "another alpha", encoded(photo, 95), encoded(holed)


def outcomes(title: str, pairs: Pairs) -> None:
    counts = defaultdict(Counter)
    for kind, *files in pairs:
        match = match_images(*(Miniature(read_image(file)) for file in files))
        counts[kind][match.relation if match else "nothing"] += 1
    table([title, *_OUTCOMES], [[kind, *(c[o] for o in _OUTCOMES)] for kind, c in counts.items()])


def hard_negatives(photos: Sequence[Path], rng: np.random.Generator) -> Pairs:
    for paths in zip(photos[::2], photos[1::2]):
        photo, other = (Image.open(path).convert("RGB") for path in paths)
        yield from different_photos(photo, other, rng)
    yield from different_pages(rng)


def turned_copies(path: Path, folder: Path, rng: np.random.Generator) -> copies.Copies:
    """One, of a kind that is drawn at random."""
    photo, exif = Image.open(path).convert("RGB"), Image.Exif()
    how, relation = str(rng.choice(["turned", "other EXIF", "turned, resized", "flipped"])), "same"
    if how == "other EXIF":
        exif[ExifTags.Base.Orientation] = int(rng.choice([3, 6, 8]))
    else:
        photo = photo.rotate(90 * rng.integers(1, 4), expand=True)
    if how == "turned, resized":
        photo, relation = ImageOps.scale(photo, 0.5), "scaled"
    elif how == "flipped":
        photo, relation = ImageOps.mirror(photo), "mirrored"
    target = folder / f"{rng.integers(2**60):x}.jpg"
    photo.save(target, quality=85, exif=exif)
    yield how, relation, target


def darkened(photos: Sequence[Path], folder: Path) -> list[Path]:
    folder.mkdir(exist_ok=True)
    targets = [folder / f"{path.parent.name}-{path.stem}.jpg" for path in photos]
    for path, target in zip(photos, targets):
        dimmed(Image.open(path).convert("RGB"), 0.12).save(target, quality=92)
    return targets


def run(bench: Bench, seed: int = 1) -> None:
    photos = sorted((bench.data / "media/caltech101").rglob("*.*"))
    outcomes("Different images", hard_negatives(photos[::4], np.random.default_rng(seed)))
    seeded("turned", photos, turned_copies, bench.work, seed)
    dark = darkened(photos[::2], bench.work / "dark-photos")
    seeded("dark", dark, copies.photo_copies, bench.work, seed)

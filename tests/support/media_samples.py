"""Small generated collections of images, texts and sounds, each in a few plain classes."""

import csv

import numpy as np
import soundfile
from PIL import Image, ImageDraw
from scipy.ndimage import gaussian_filter

TOPICS = {
    "cooking": "oven flour butter sugar recipe bake dough whisk pastry yeast simmer garlic",
    "sailing": "harbour mast keel anchor rudder tide regatta hull spinnaker buoy helm knot",
    "banking": "account loan interest transfer card overdraft deposit fee branch credit cash rate",
}


def drawing(kind, seed, size=(96, 72)):
    rng = np.random.default_rng(seed)
    image = Image.new("RGB", size, tuple(rng.integers(190, 250, 3).tolist()))
    pen, ink = ImageDraw.Draw(image), tuple(rng.integers(0, 110, 3).tolist())
    x, y = (np.array(size) * rng.uniform(0.42, 0.58, 2)).tolist()
    reach = min(size) * rng.uniform(0.28, 0.38)
    if kind == "disc":
        pen.circle((x, y), reach, fill=ink)
    elif kind == "wedge":
        pen.polygon([(x - reach, y + reach), (x + reach, y + reach), (x - reach, y - reach)], ink)
    else:
        for step in range(-3, 4):
            pen.line([(x + step * reach / 2.5, 0), (x + step * reach / 2.5, size[1])], ink, 4)
    return image


def photo(seed):
    noise = np.random.default_rng(seed).normal(size=(150, 200, 3))
    field = gaussian_filter(noise, (12, 12, 0.5)) * 20 + gaussian_filter(noise, (3, 3, 0.5))
    return Image.fromarray(np.uint8(np.clip(128 + 110 * field, 0, 255)))


def write_images(folder, each=8):
    for number, kind in enumerate(("disc", "stripes", "wedge")):
        (folder / kind).mkdir(parents=True)
        for i in range(each):
            drawing(kind, 100 * number + i).save(folder / kind / f"{kind}-{i}.png")
    return folder


def sentence(topic, seed):
    rng = np.random.default_rng(seed)
    return f"The {' and '.join(rng.choice(TOPICS[topic].split(), 5, replace=False))}, no. {seed}."


def text_rows(each=10):
    return [
        [f"{topic[0]}{i}", topic, sentence(topic, 100 * number + i)]
        for number, topic in enumerate(TOPICS)
        for i in range(each)
    ]


def write_rows(path, rows, header=("id", "class", "text"), encoding="utf-8", **dialect):
    with path.open("w", newline="", encoding=encoding) as file:
        csv.writer(file, **dialect).writerows([header, *rows] if header else rows)
    return path


def write_texts(folder, each=10):
    for name, topic, text in text_rows(each):
        (folder / topic).mkdir(parents=True, exist_ok=True)
        (folder / topic / f"{name}.txt").write_text(text)
    return folder


def tune(kind, seed, rate=16000):
    """The same seed gives the same sound at any rate."""
    rng = np.random.default_rng(seed)
    seconds, pitch = rng.uniform(0.5, 0.9), rng.uniform(0.92, 1.08)
    time = np.arange(round(seconds * rate)) / rate
    share = time / seconds
    hertz = {"rising": 300 + 900 * share, "falling": 1200 - 900 * share, "beeps": 700 + 0 * share}
    phase = 2 * np.pi * np.cumsum(hertz[kind] * pitch) / rate
    beat = np.sin(2 * np.pi * 3 * time) ** 2 if kind == "beeps" else 1
    return 0.3 * (np.sin(phase) + 0.4 * np.sin(2 * phase)) * beat * np.sin(np.pi * share) ** 0.5


def write_sounds(folder, each=6):
    for number, kind in enumerate(("beeps", "falling", "rising")):
        (folder / kind).mkdir(parents=True)
        for i in range(each):
            soundfile.write(folder / kind / f"{kind}-{i}.wav", tune(kind, 100 * number + i), 16000)
    return folder


WRITERS = {"image": write_images, "text": write_texts, "sound": write_sounds}

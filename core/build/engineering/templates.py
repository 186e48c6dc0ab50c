"""The file that a new extractor starts from, for each medium."""

import keyword
import re
from pathlib import Path

from ...errors import ShapescopeError, file_problem
from ...media.medium import Medium
from ...media.plugins import is_taken

_FILE = '''"""Save this file, and Shapescope shows its map and its score."""

{imports}import numpy as np

from shapescope.core import api


# Keywords with defaults are settings that you can vary.
# The metric is l1, l2 or cosine.
@api.register(medium="{medium}", metric="l1")
def {name}{rest}'''

_FUNCTIONS = {
    "mesh": '''(shape: api.Shape, bins=16):
    """How much surface lies in each slice along each axis."""
    # A shape is centred, on its principal axes, with a mean radius
    # of 1. It has surface points with their normals and radii,
    # vertices, faces, and depth_images(cameras, size, reach).
    points = np.abs(shape.points[:4096])
    counts = [np.histogram(x, bins, (0, 2.5))[0] for x in points.T]
    return np.sqrt(np.concatenate(counts) / len(points))
''',
    "image": '''(picture: api.Picture, bins=8):
    """How much of it has each level of red, green and blue."""
    # A picture has a Pillow image. rgb(size) and grey(size)
    # give arrays from 0 to 1.
    pixels = picture.rgb(32).reshape(-1, 3)
    counts = [np.histogram(x, bins, (0, 1))[0] for x in pixels.T]
    return np.sqrt(np.concatenate(counts) / len(pixels))
''',
    "text": '''(text: str, columns=256, letters=5):
    """Which starts of words it has, hashed into columns."""
    starts = {word[:letters] for word in text.lower().split()}
    codes = [crc32(ascii(start).encode()) for start in starts]
    counts = np.bincount(np.int64(codes) % columns, None, columns)
    return counts / max(len(starts), 1)
''',
    "sound": '''(sound: api.Recording, steps=4):
    """The level of each band of pitch, in each stretch of time."""
    # A recording has samples at a rate, and the spectrograms
    # power and mel, with a row a frame.
    frames = np.linspace(0, len(sound.mel) - 1, 16 * steps).astype(int)
    return sound.mel[frames].reshape(steps, 16, -1).mean(axis=1)
''',
}
_OF_ANY_MEDIUM = '''(item, length=2):
    """Say here what the numbers mean."""
    return np.zeros(length)
'''


def write_template(path: Path, medium: Medium) -> None:
    """Write a file with one working extractor, which is named after the file."""
    name = re.sub(r"\W+", "_", path.stem, flags=re.ASCII).strip("_").lower()
    is_usable = name.isidentifier() and not keyword.iskeyword(name) and name not in ("np", "api")
    if not is_usable or is_taken(medium, name.replace("_", "-")):
        name = f"my_{name or 'extractor'}"
    rest = _FUNCTIONS.get(medium.name, _OF_ANY_MEDIUM)
    imports = "from zlib import crc32\n\n" if "crc32" in rest else ""
    text = _FILE.format(imports=imports, medium=medium.name, name=name, rest=rest)
    try:
        path.write_text(text, "utf-8")
    except OSError as error:
        raise ShapescopeError(f"{path}: {file_problem(error)}.") from error

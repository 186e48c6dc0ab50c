"""Pictures, meshes and sounds as text that a page can hold."""

import base64
import io
import zlib

import numpy as np

from ...arrays import ByteArray, FloatArray, IntArray
from ...media.mesh.render.clay import CLAY, matcap
from ...media.mesh.render.cutting import coarse
from ...media.sound.reading import RATE, SoundFile
from .contents import ITEM_PIXELS, MOST_FACES, SOUND_SECONDS

_LIGHT_STEP = 8  # flat faces need only every so many entries of the clay's table


def as_base64(data: bytes) -> str:
    return base64.b64encode(data).decode()


def picture_uri(rgba: ByteArray, *, lossless: bool = False, quality: int = 70) -> str:
    from PIL import Image

    output = io.BytesIO()
    # Few levels of opacity save a third of an item's bytes, but band the shadow of a larger one.
    levels = 50 if len(rgba) <= ITEM_PIXELS else 100
    Image.fromarray(rgba).save(
        output, "webp", lossless=lossless, quality=quality, alpha_quality=levels, method=2
    )
    return f"data:image/webp;base64,{as_base64(output.getvalue())}"


def packed_mesh(vertices: FloatArray, faces: IntArray) -> str:
    """Return a coarse copy of a mesh in the unit sphere, as `viewer.js` reads it.

    Deflated, it has the count of corners (uint32), each corner's vertex as a step from the one
    before (int16), and a byte for each x, then each y, then each z.
    """
    vertices, faces = coarse(vertices, faces, MOST_FACES)
    places = np.round((vertices + 1) * 127.5).astype(np.int64) @ [2**16, 2**8, 1]
    places, corners = np.unique(places[faces], return_inverse=True)
    # The viewer lights both sides, so corners may be sorted, which makes the steps small.
    faces = np.unique(np.sort(corners.reshape(-1, 3), axis=1), axis=0)
    steps = np.diff(faces.ravel(), prepend=0).astype("<i2")
    coordinates = (places >> np.array([[16], [8], [0]])).astype(np.uint8)
    data = len(steps).to_bytes(4, "little") + steps.tobytes() + coordinates.tobytes()
    return as_base64(zlib.compress(data))


def clay_table() -> str:
    """Return the clay's colours (32, 32, 3) for a normal's y and x, each from -1 to 1."""
    light = matcap()[_LIGHT_STEP // 2 :: _LIGHT_STEP, _LIGHT_STEP // 2 :: _LIGHT_STEP]
    colours = np.minimum(light[..., :3] * CLAY + light[..., 3:], 255)
    return as_base64(colours.astype(np.uint8).tobytes())


def sound_uri(sound: SoundFile) -> str:
    """Return the start of a sound as MP3, which every browser plays."""
    import soundfile

    samples = np.clip(sound.samples()[: SOUND_SECONDS * RATE], -1, 1)
    soundfile.write(output := io.BytesIO(), samples, RATE, format="MP3")
    return f"data:audio/mpeg;base64,{as_base64(output.getvalue())}"

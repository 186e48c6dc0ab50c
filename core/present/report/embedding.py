"""Pictures and sounds as text that a page can hold."""

import base64
import io

import numpy as np

from ...arrays import ByteArray
from ...media.mesh.render.clay import CLAY, matcap
from ...media.sound.reading import RATE, SoundFile
from .contents import ITEM_PIXELS, SOUND_SECONDS

_LIGHT_STEP = 8  # flat faces need only every so many entries of the clay's table


def as_base64(data: bytes) -> str:
    return base64.b64encode(data).decode()


def picture_uri(rgba: ByteArray, *, lossless: bool = False, quality: int = 70) -> str:
    from PIL import Image

    output = io.BytesIO()
    # Few levels of opacity save a third of an item's bytes, but band the shadow of a larger one.
    levels = 50 if len(rgba) <= ITEM_PIXELS else 100
    Image.fromarray(rgba).save(
        output, "webp", lossless=lossless, quality=quality, alpha_quality=levels
    )
    return f"data:image/webp;base64,{as_base64(output.getvalue())}"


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

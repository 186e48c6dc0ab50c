"""Every medium, by the name that studies save."""

from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from pkgutil import iter_modules

from ..errors import ShapescopeError
from .image.medium import IMAGE
from .medium import Medium
from .mesh.medium import MESH
from .sound.medium import SOUND
from .text.medium import TEXT

__all__ = ["IMAGE", "MEDIA", "MESH", "SOUND", "TEXT", "medium_named", "medium_of"]


def discover() -> dict[str, Medium]:
    """Return the media that the `medium.py` of each folder here defines, by `order` and name."""
    folders = [
        each.name for each in iter_modules(import_module(__package__).__path__) if each.ispkg
    ]
    names = [f"{__package__}.{folder}.medium" for folder in folders]
    values = [v for name in names if find_spec(name) for v in vars(import_module(name)).values()]
    media = [value for value in values if isinstance(value, Medium)]
    return {each.name: each for each in sorted(media, key=lambda each: (each.order, each.name))}


MEDIA = discover()
_OTHER_NAMES = {"meshes": "mesh", "photo": "image", "picture": "image", "audio": "sound"}


def medium_of(path: str | Path) -> Medium | None:
    return next((medium for medium in MEDIA.values() if medium.reads(path)), None)


def medium_named(name: str) -> Medium:
    word = name.strip().lower()
    for spelling in (word, word.removesuffix("s")):
        if medium := MEDIA.get(_OTHER_NAMES.get(spelling, spelling)):
            return medium
    raise ShapescopeError(f"There is no medium '{name}'; choose from {', '.join(MEDIA)}.")

"""Paths as a study saves them: relative, so that they can move and reveal no user's name."""

import hashlib
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from platformdirs import user_state_path

Place = dict[str, Any]


class Places:
    """A place is a path from the study's folder `home`, and a key to where it was on this computer.

    The key finds the file again if the study moves without it, and means nothing anywhere else.
    """

    def __init__(self, home: Path) -> None:
        self._home = home
        self._known = user_state_path("shapescope") / "places"
        self.former: dict[str, Path] = {}

    def write(self, path: Path) -> Place:
        key = place_key(path)
        with suppress(OSError):  # without a home folder, relinking still works
            self._known.mkdir(parents=True, exist_ok=True, mode=0o700)
            (self._known / key).write_bytes(os.fsencode(path))
        user = Path(os.path.expanduser("~"))  # noqa: PTH111  (it never raises)
        in_user_folder = len(user.parts) > 1 and path.is_relative_to(user)
        if in_user_folder and not self._home.is_relative_to(user):
            return {"path": f"~/{path.relative_to(user).as_posix()}", "key": key}
        return {"path": relative(path, self._home), "key": key}

    def read(self, place: Place, fits: Callable[[Path], bool] = os.path.exists) -> Path:
        """Return the path relative to the study if it `fits`, or else where it was when saved."""
        text, key = str(place["path"]), str(place["key"])
        start = os.path.expanduser("~") if text.startswith("~/") else self._home  # noqa: PTH111
        beside = Path(os.path.normpath(Path(start, text.removeprefix("~/"))))
        if fits(beside):
            return beside
        earlier = self.former.get(key)
        if earlier is None and key.isalnum():
            with suppress(OSError):
                earlier = Path(os.fsdecode((self._known / key).read_bytes()))
        return earlier if earlier and fits(earlier) else beside


def place_key(path: Path) -> str:
    return hashlib.sha256(os.fsencode(path)).hexdigest()[:24]


def relative(path: Path, home: Path) -> str:
    """Return `path` relative to `home`, or just its name if it is on another drive."""
    try:
        text = Path(os.path.relpath(path, home)).as_posix()
    except ValueError:
        text = path.name
    return f"./{text}" if text.startswith("~/") else text

"""Compiling the kernels in a second process, as one process can only compile one at a time.

The window then finds them in the cache. They are compiled in the order in which it will need them,
leaving out those that it starts to compile by itself.
"""

import os
import subprocess
import sys
import zlib
from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_path


def _mark() -> Path:
    """Return the file whose presence says that this installation's kernels are compiled."""
    installation = (
        f"{__file__} {Path(__file__).stat().st_mtime} {os.environ.get('NUMBA_CACHE_DIR')}"
    )
    return user_cache_path("shapescope") / f"compiled-{zlib.crc32(os.fsencode(installation))}"


def start() -> subprocess.Popen[bytes] | None:
    if _mark().exists():
        return None
    quiet = subprocess.DEVNULL
    return subprocess.Popen(
        [sys.executable, "-P", "-m", __name__], stdin=quiet, stdout=quiet, stderr=quiet
    )


def _compile() -> None:
    import numpy as np

    from shapescope.core import api
    from shapescope.core.media.extractor import Fittable
    from shapescope.core.media.registry import MESH

    rng = np.random.default_rng(0)
    groups = np.eye(8)[np.arange(60) % 4]
    study = api.from_arrays({name: groups + rng.random((60, 8)) / 3 for name in "ab"}, fuse=False)
    api.compare(study, settings=api.MapSettings(seeds=1))
    api.query(study, "0", space="a")
    shape = MESH.example()
    assert MESH.preview
    MESH.preview(shape.mesh, 8)
    for extractor in MESH.built_in.values():
        assert not isinstance(extractor, Fittable)
        extractor.describe([shape])
    api.query(api.fuse(study), "0")


if __name__ == "__main__":
    _compile()
    with suppress(OSError):
        _mark().parent.mkdir(parents=True, exist_ok=True)
        _mark().touch()

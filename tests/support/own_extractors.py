"""A user's file of extractors, which leaves a marker file whenever it runs."""

CODE = """from pathlib import Path

import numpy as np

from shapescope.core import api

Path(__file__).with_suffix(".ran").touch()


@api.register
def slices(shape, bins=12):
    values = {values}
    return np.sqrt(np.histogram(values, bins, (0, 3))[0])
"""
RADII, HEIGHTS = "shape.radii", "np.abs(shape.points[:, 1])"
LINE_OF_VALUES = 12


def write_plugin(path, values=RADII):
    """Replace the file, as many editors do."""
    draft = path.with_suffix(".new")
    draft.write_text(CODE.format(values=values))
    return draft.replace(path)


def has_run(path):
    """Whether the file has run since this was last asked."""
    marker = path.with_suffix(".ran")
    found = marker.exists()
    marker.unlink(missing_ok=True)
    return found


def failing_on(mesh):
    return f"shape.radii / (1 if shape.mesh.digest != {mesh.digest!r} else int('x'))"

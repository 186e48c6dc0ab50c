"""Print `resources/kernels.txt`: the kernels that a user's first minute calls, in their order."""

import re
import tempfile
from pathlib import Path

import trimesh
from media_samples import write_images, write_sounds, write_texts
from numba import typeof

from shapescope.core import api, kernels, parallel
from shapescope.core.media.registry import MESH
from shapescope.core.present.scenes.previews import face

HEADER = "# Written by: python tests/support/kernel_list.py > resources/kernels.txt"


def first_minute(folder):
    demo = api.demo(folder / "demo")
    api.compare(demo)
    face(demo, 0, 128)
    api.query(demo, demo.collection.ids[0])
    for write in (write_images, write_texts, write_sounds):
        study = api.build(api.Study(), write(folder / write.__name__)).study
        api.compare(study)
        api.query(study, study.collection.ids[0])
    for suffix in ("stl", "obj", "ply"):
        trimesh.creation.icosphere(2).export(folder / f"ball.{suffix}")
        MESH.load(folder / f"ball.{suffix}")


def main():
    lines, call = {HEADER: None}, kernels._Kernel.__call__

    def recorded(kernel, *arguments):
        signature = "".join(f"{typeof(each)!r}, " for each in arguments).strip()
        signature = re.sub(r"\bbool\b", "boolean", signature.replace(", aligned=True", ""))
        signature = signature.replace("NumPyRandomGeneratorType", "npy_rng")
        lines[f"{kernel.py_func.__module__}:{kernel.py_func.__name__} ({signature})"] = None
        return call(kernel, *arguments)

    kernels._Kernel.__call__ = recorded
    parallel.cores = lambda: 1  # so that all calls are made here, and in one order
    with tempfile.TemporaryDirectory() as folder:
        first_minute(Path(folder))
    print("\n".join(lines))


if __name__ == "__main__":
    main()

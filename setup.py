"""Two steps of the build: one adds the manual, and one compiles the kernels of the first minute.

If compiling fails, or on another processor or numba, kernels are compiled at their first use.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from setuptools import setup
from setuptools.command.build_py import build_py

_COMPILE = "from shapescope.core.kernel_cache import compile_listed; compile_listed()"
_MANUAL = ("*.md", "LICENSE", "CITATION.cff", "docs/**/*.md", "docs/images/*")


class Build(build_py):
    def run(self) -> None:
        super().run()
        target = Path() if self.editable_mode else Path(self.build_lib, "shapescope")
        if not self.editable_mode:
            self.add_manual(target)
        self.add_kernels(target)

    def add_manual(self, target: Path) -> None:
        for pattern in _MANUAL:
            for file in Path().glob(pattern):
                (target / file).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file, target / file)

    def add_kernels(self, target: Path) -> None:
        with tempfile.TemporaryDirectory() as folder:
            package = Path(folder, "shapescope")
            for name in ("core", "resources"):
                shutil.copytree(name, package / name)
            paths = os.pathsep.join(filter(None, [folder, os.environ.get("PYTHONPATH")]))
            environment = os.environ | {"PYTHONPATH": paths, "NUMBA_CACHE_DIR": ""}
            subprocess.run([sys.executable, "-P", "-c", _COMPILE], env=environment, check=False)
            # numba knows a cached kernel by its source's content, wherever that lies.
            for file in package.rglob("*.nb[ic]"):
                (copy := target / file.relative_to(package)).parent.mkdir(exist_ok=True)
                shutil.copyfile(file, copy)


setup(cmdclass={"build_py": Build})

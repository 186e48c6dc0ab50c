import os
import subprocess
import sys
from pathlib import Path
from pkgutil import resolve_name

import pytest
from numba import types

from shapescope.core.kernel_cache import listed

SUPPORT = Path(__file__).parents[1] / "support"
ADDER = """
from shapescope.core.kernels import kernel

@kernel()
def total(values):
    return values.sum()
"""


def start(script, folder):
    paths = os.pathsep.join([str(folder), str(SUPPORT)])
    settings = os.environ | {"NUMBA_CACHE_DIR": str(folder / "kernels"), "PYTHONPATH": paths}
    return subprocess.Popen(
        [sys.executable, "-c", script], env=settings, stdout=subprocess.PIPE, text=True
    )


def printed(process):
    output = process.communicate()[0]
    assert process.returncode == 0
    return output.strip()


def test_the_list_names_kernels_with_their_arguments():
    for name, signatures in listed().items():
        for signature in signatures:
            arguments = eval(signature, dict(vars(types)))
            assert len(arguments) == resolve_name(name).py_func.__code__.co_argcount


@pytest.mark.slow
def test_processes_that_compile_at_once_keep_each_signatures_own_code(tmp_path):
    (tmp_path / "adder.py").write_text(ADDER)
    kinds = ("int16", "float32", "float64", "int16")
    script = "import numpy, adder; print(adder.total(numpy.arange(5, dtype='{}')), {})"
    misses = "len(adder.total.stats.cache_misses)"
    racing = [start(script.format(kind, misses), tmp_path) for kind in kinds]
    assert sum(int(printed(each).split()[1]) for each in racing) == 3
    for kind in kinds[:3]:
        found, missed = printed(start(script.format(kind, misses), tmp_path)).split()
        assert (float(found), missed) == (10, "0")


@pytest.mark.slow
def test_the_first_minute_compiles_nothing_that_the_list_lacks(tmp_path):
    """If this fails, write the list again; its first line says how."""
    printed(start("from shapescope.core import kernel_cache as k; k.compile_listed()", tmp_path))
    script = f"""
import pathlib, kernel_list
from numba.core import event
with event.install_recorder("numba:compile") as compiled:
    kernel_list.first_minute(pathlib.Path({str(tmp_path)!r}))
print(*{{each.data["dispatcher"].py_func.__name__ for _, each in compiled.buffer}})
"""
    assert printed(start(script, tmp_path)) == ""

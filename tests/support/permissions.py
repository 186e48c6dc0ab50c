"""Real refusals by the file system, also where the tests run as root."""

import ctypes
import os
import sys
from contextlib import contextmanager

import pytest

needs_permissions = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX permissions")
_OVERRIDES = 0b110  # Linux's CAP_DAC_OVERRIDE and CAP_DAC_READ_SEARCH


@contextmanager
def as_a_user():
    """Give up root's right to read everything, in this thread and in those that it starts."""
    if os.geteuid():
        yield
        return
    library = ctypes.CDLL(None)
    header, sets = (ctypes.c_uint32 * 2)(0x20080522, 0), (ctypes.c_uint32 * 6)()
    assert library.capget(header, sets) == 0
    effective = sets[0]
    sets[0] &= ~_OVERRIDES
    assert library.capset(header, sets) == 0
    try:
        yield
    finally:
        sets[0] = effective
        library.capset(header, sets)


@contextmanager
def with_modes(modes):
    before = {path: path.stat().st_mode for path in modes}
    try:
        for path, mode in modes.items():
            path.chmod(mode)
        with as_a_user():
            yield
    finally:
        for path, mode in before.items():
            path.chmod(mode)


def unreadable(*paths):
    return with_modes(dict.fromkeys(paths, 0))


def read_only(folder):
    paths = [folder, *folder.rglob("*")]
    return with_modes({path: path.stat().st_mode & ~0o222 for path in paths})

"""Loading Qt without PySide's hook into every later import."""

import builtins
from importlib import import_module


def load_qt_without_hook() -> None:
    """Load Qt, and put Python's own `import` back. Only a process of our own may do that.

    PySide reads the source of each module that is imported after it, to look for
    `from __feature__ import …`. That takes a tenth of the window's start.
    """
    plain_import = builtins.__import__
    import_module("PySide6.QtCore")
    builtins.__import__ = plain_import

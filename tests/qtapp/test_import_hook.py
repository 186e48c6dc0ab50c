import subprocess
import sys

SCRIPT = """
import builtins
from shapescope.qtapp.import_hook import load_qt_without_hook
plain = builtins.__import__
load_qt_without_hook()
import shapescope.qtapp.launch
assert builtins.__import__ is plain
"""


def test_no_later_part_of_qt_hooks_into_imports_again():
    subprocess.run([sys.executable, "-c", SCRIPT], check=True)

import subprocess
import sys

from driving import button_called, click, settle

CRASH = """
import os, sys
from pathlib import Path
from driving import pause, settle
from shapescope.core import api
from shapescope.qtapp.launch import application
from shapescope.qtapp.window import MainWindow
app, window = application(), MainWindow()
window.files.open_paths([Path(sys.argv[1])])
settle(window)
window.bench.history.apply("Pruning", api.prune(window.bench.study, "d2", name="precious"))
pause(window.autosave.pause.interval() + 200)
settle(window)
os._exit(9)
"""


def test_unsaved_work_is_offered_back_after_a_crash(new_window, saved, pytestconfig):
    assert (
        subprocess.run(
            [sys.executable, "-c", CRASH, saved], cwd=pytestconfig.rootpath / "tests/support"
        ).returncode
        == 9
    )
    window = new_window()
    settle(window)
    click(button_called(window, "Restore"))
    settle(window)
    assert "precious" in window.bench.study.names and window.bench.saving.modified
    other = new_window()
    settle(other)
    assert not other.offers.isVisible()

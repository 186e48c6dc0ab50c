import configparser
import json
import os
import plistlib
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from driving import menu, settle
from PIL import Image
from samples import run

from shapescope.core.errors import ShapescopeError
from shapescope.qtapp.system_menu import add_entry, entry_path, remove_entry

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it would change the real menu")
STARTS = ["-P", "-m", "shapescope.cli", "open"]


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    for name in ("HOME", "XDG_DATA_HOME", "APPDATA"):
        monkeypatch.setenv(name, str(tmp_path / "home"))


def script(path, body):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path


@pytest.fixture
def heard(tmp_path, monkeypatch):
    """The interpreter has an awkward path, and writes its arguments to the returned file."""
    file = tmp_path / "heard"
    python = script(tmp_path / 'Zoë\'s "new" $HOME' / "python", f"echo $@ >{file}")
    monkeypatch.setattr(sys, "executable", str(python))
    return file


def desktop_entry():
    parser = configparser.ConfigParser(interpolation=None)
    parser.read(entry_path(), "utf-8")
    return parser["Desktop Entry"]


def test_the_window_adds_the_entry_and_the_command_removes_it(window):
    menu(window, "Add Shapescope to the System's Menu")
    settle(window)
    entry = desktop_entry()
    assert entry["Terminal"] == "false"
    assert Image.open(entry["Icon"]).getpixel((256, 20)) == (0x1F, 0x66, 0xD0, 255)
    assert run("menu", "--remove").returncode == 0
    assert not entry_path().exists()
    assert "not in the system's menu" in run("menu", "--remove").stderr


@pytest.mark.skipif(not shutil.which("gio"), reason="needs GLib's gio")
def test_a_desktop_starts_the_entry(heard):
    # Its output is read to the end, so this also waits for what gio starts.
    subprocess.run(["gio", "launch", add_entry()], check=True, capture_output=True)
    assert heard.read_text().split() == STARTS


def test_the_entry_runs_without_a_console():
    code = (
        "import runpy, sys; sys.stdout = sys.stderr = None;"
        "runpy.run_module('shapescope.cli', run_name='__main__')"
    )
    assert subprocess.run([sys.executable, "-c", code, "--version"]).returncode == 0


def test_a_mac_gets_a_bundle_that_starts_the_window(heard):
    contents = add_entry("darwin") / "Contents"
    properties = plistlib.loads((contents / "Info.plist").read_bytes())
    assert Image.open(contents / "Resources" / properties["CFBundleIconFile"]).format == "ICNS"
    subprocess.run([contents / "MacOS" / properties["CFBundleExecutable"]], check=True)
    assert heard.read_text().split() == STARTS
    assert not remove_entry("darwin").exists()


def test_windows_is_asked_for_a_shortcut_to_pythonw(tmp_path, monkeypatch):
    dump = f"import json, os; json.dump(dict(os.environ), open('{tmp_path}/told', 'w'))"
    shell = script(tmp_path / "bin" / "powershell", f'{sys.executable} -c "{dump}"')
    monkeypatch.setenv("PATH", f"{shell.parent}:{os.environ['PATH']}")
    link = add_entry("win32")
    told = json.loads((tmp_path / "told").read_text())
    assert (told["LINK"], Path(told["TARGET"]).name) == (str(link), "pythonw.exe")
    assert Image.open(told["ICON"]).format == "ICO"
    script(shell, "echo Denied >&2; exit 1")
    with pytest.raises(ShapescopeError, match="Denied"):
        add_entry("win32")

"""Shapescope's entry in the system's menu, for this user. It starts without a console."""

import os
import plistlib
import re
import shlex
import shutil
import subprocess
import sys
from importlib import resources
from pathlib import Path

from PIL import Image
from platformdirs import user_data_path
from PySide6.QtCore import QSize
from PySide6.QtGui import QImage, QImageReader

from shapescope.core.errors import ShapescopeError

_NAME = "Shapescope"
_PURPOSE = "Compare feature extractors, and see what they retrieve"
_ARGUMENTS = ["-P", "-m", "shapescope.cli", "open"]
# Its values come from the environment, where no path needs quoting.
_MAKE_SHORTCUT = (
    "$link = (New-Object -ComObject WScript.Shell).CreateShortcut($env:LINK);"
    "$link.TargetPath = $env:TARGET; $link.Arguments = $env:ARGUMENTS;"
    "$link.IconLocation = $env:ICON; $link.Description = $env:PURPOSE; $link.Save()"
)


def entry_path(system: str = sys.platform) -> Path:
    if system == "win32":
        return Path(os.environ["APPDATA"], "Microsoft/Windows/Start Menu/Programs", f"{_NAME}.lnk")
    if system == "darwin":
        return Path.home() / "Applications" / f"{_NAME}.app"
    return user_data_path() / "applications" / "shapescope.desktop"


def add_entry(system: str = sys.platform) -> Path:
    """Write an entry that starts this installation, in place of any earlier one."""
    path = entry_path(system)
    path.parent.mkdir(parents=True, exist_ok=True)
    writers = {"win32": _write_shortcut, "darwin": _write_bundle}
    writers.get(system, _write_desktop_file)(path)
    return path


def remove_entry(system: str = sys.platform) -> Path:
    path = entry_path(system)
    if not path.exists():
        raise ShapescopeError(f"{_NAME} is not in the system's menu.")
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink()
    return path


def _save_icon(path: Path) -> Path:
    """The suffix of `path` chooses the format."""
    reader = QImageReader(str(resources.files("shapescope.resources") / "icon.svg"))
    reader.setScaledSize(QSize(512, 512))
    picture = reader.read().convertToFormat(QImage.Format.Format_RGBA8888)
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.frombytes("RGBA", (512, 512), bytes(picture.constBits())).save(path)
    return path


def _write_desktop_file(path: Path) -> None:
    # The Desktop Entry Specification escapes a quoted argument, and then the whole value.
    python = re.sub(r'["`$\\]', r"\\\g<0>", sys.executable).replace("\\", "\\\\").replace("%", "%%")
    lines = [
        "[Desktop Entry]",
        "Type=Application",
        f"Name={_NAME}",
        f"Comment={_PURPOSE}",
        f'Exec="{python}" {" ".join(_ARGUMENTS)} %f',
        f"Icon={_save_icon(user_data_path('shapescope') / 'icon.png')}",
        "Terminal=false",
        "Categories=Science;DataVisualization;",
        "StartupWMClass=shapescope",
    ]
    path.write_text("\n".join(lines) + "\n", "utf-8")


def _write_bundle(path: Path) -> None:
    contents = path / "Contents"
    _save_icon(contents / "Resources" / "icon.icns")
    script = contents / "MacOS" / _NAME
    script.parent.mkdir(exist_ok=True)
    script.write_text(f"#!/bin/sh\nexec {shlex.join([sys.executable, *_ARGUMENTS])}\n", "utf-8")
    script.chmod(0o755)
    properties = {
        "CFBundleName": _NAME,
        "CFBundleIdentifier": "local.shapescope",
        "CFBundlePackageType": "APPL",
        "CFBundleExecutable": _NAME,
        "CFBundleIconFile": "icon.icns",
        "NSHighResolutionCapable": True,
    }
    (contents / "Info.plist").write_bytes(plistlib.dumps(properties))


def _write_shortcut(path: Path) -> None:
    values = {
        "LINK": str(path),
        "TARGET": str(Path(sys.executable).with_name("pythonw.exe")),
        "ARGUMENTS": " ".join(_ARGUMENTS),
        "ICON": str(_save_icon(user_data_path("shapescope") / "icon.ico")),
        "PURPOSE": _PURPOSE,
    }
    done = subprocess.run(
        ["powershell", "-NoProfile", "-NonInteractive", "-Command", _MAKE_SHORTCUT],
        env=os.environ | values,
        capture_output=True,
        text=True,
        errors="replace",
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
    if done.returncode:
        raise ShapescopeError(f"Windows did not make the shortcut: {done.stderr.strip()}")

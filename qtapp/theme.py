"""The light and dark themes."""

from functools import cache
from importlib import resources
from string import Template
from typing import TypeVar

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QGuiApplication, QIcon, QPalette
from PySide6.QtWidgets import QWidget

from shapescope.core.present.colours import DARK, LIGHT
from shapescope.core.present.tokens import FONT_FILES, RADIUS, TYPE, TYPEFACE

THEMES = ("System", "Light", "Dark")
T = TypeVar("T")
_FILES = resources.files("shapescope.resources")
_ROLES = {
    "ground": ("Window", "AlternateBase"),
    "paper": ("Base", "Button", "ToolTipBase"),
    "ink": ("WindowText", "Text", "ButtonText", "ToolTipText", "HighlightedText"),
    "muted": ("PlaceholderText",),
    "soft": ("Highlight",),
    "accent": ("Accent", "Link"),
    "line": ("Mid", "Midlight", "Light", "Dark"),
}
colours = dict(LIGHT)


def colour(role: str) -> QColor:
    """A role of the theme in use, or `#rrggbb`."""
    return QColor(colours.get(role, role))


def for_theme(light: T, dark: T | None) -> T:
    return dark if dark is not None and colours == DARK else light


def sized(font: QFont, size: str, *, bold: bool = False) -> QFont:
    """Return the font in one of the sizes of `TYPE`, for a view that paints its own text."""
    made = QFont(font)
    made.setPixelSize(TYPE[size])
    made.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    return made


@cache
def _use_typeface() -> None:
    for path in FONT_FILES:
        QFontDatabase.addApplicationFont(path)
    font = QFont(TYPEFACE)
    font.setHintingPreference(QFont.HintingPreference.PreferVerticalHinting)
    QGuiApplication.setFont(font)


def icon() -> QIcon:
    return QIcon(str(_FILES / "icon.svg"))


def apply_theme(window: QWidget, name: str) -> None:
    _use_typeface()
    system_is_dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
    colours.update(DARK if name == "Dark" or (name == "System" and system_is_dark) else LIGHT)
    palette = QPalette()
    for role, targets in _ROLES.items():
        for target in targets:
            palette.setColor(QPalette.ColorRole[target], colour(role))
    QGuiApplication.setPalette(palette)
    sheet = Template((_FILES / "theme.qss").read_text("utf-8"))
    sizes = {name: f"{pixels}px" for name, pixels in (TYPE | {"radius": RADIUS}).items()}
    folder = str(_FILES).replace("\\", "/")
    window.setStyleSheet(sheet.substitute(colours | sizes, files=folder))
